//! `slotpress show`, and what it and `log` say of edits in wp-admin.

use std::time::Duration;

use serde_json::{Value, json};
use slotpress::sandbox::{Fault, User};

use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site};

on_both_sites!(each_time_has_its_text_commit_and_approvers, an_import_is_known_back_to_its_last_save);
on_real_site!(
    an_edit_is_named_with_its_author_until_git_overwrites_it,
    a_pull_ends_an_edit_that_no_run_had_seen,
    an_edit_outlasts_writes_that_leave_it_in_place,
    revisions_that_cannot_be_read_stop_nothing,
    a_sync_keeps_who_edited_and_when,
    an_edit_is_live_no_longer_than_its_post,
    a_post_that_wordpress_scheduled_is_live_from_its_time,
);

const UNAPPROVED: &str = "an edit from wp-admin that nobody approved";

/// A second in which nothing happens.
fn quiet_second() -> String {
    std::thread::sleep(Duration::from_millis(1100));
    let now = in_seconds(0);
    std::thread::sleep(Duration::from_millis(1100));
    now
}

fn publish(s: &Scenario) {
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
}

fn shown(s: &Scenario, post: &str, at: &str) -> Value {
    s.run(&["show", post, "--at", at, "--format", "json"]).exits(0).json()["posts"][0].take()
}

fn has_text(shown: &Value, words: &str) -> bool {
    shown["text"].as_str().is_some_and(|text| text.contains(words))
}

fn edit_as_admin(s: &Scenario, slug: &str, fields: Value) {
    s.site.user(User::Admin).post(&format!("/wp/v2/posts/{}", s.site.post(slug).id), fields).is(200);
}

fn each_time_has_its_text_commit_and_approvers(s: Scenario) {
    s.post_with("rates", "# live", "We pay five percent.");
    s.merge();
    let written = s.tip();
    s.git(&s.writer, &["config", "user.email", "chief@example.com"]);
    s.decide(&["approve", "rates"]);
    let source = s.tip();
    s.ci(&["publish"]).exits(0);
    let first = quiet_second();
    s.edit("rates", "five", "nine");
    publish(&s);
    let second = quiet_second();
    s.edit("rates", "# live", "draft: true");
    publish(&s);
    s.git(&s.writer, &["rm", "content/rates.md"]);
    s.merge();

    let then = shown(&s, "content/rates.md", &first);
    assert!(has_text(&then, "five percent"), "{then}");
    assert_eq!([&then["commit"], &then["last_change"]["commit"]], [&source, &written]);
    assert_eq!((&then["approvals"][0]["by"], &then["edits"]), (&json!("chief@example.com"), &json!([])));
    s.run(&["show", "rates", "--at", &first]).exits(0).says("was live").says("by chief@example.com");
    s.run(&["show", "rates", "--at", &second]).exits(0).says("nine percent").says("by nobody on record");
    s.run(&["show", "rates"]).exits(0).says("was not live: its status was `draft`");
    let before = shown(&s, "rates", "5 March 2024, 2 pm");
    assert_eq!((&before["live"], &before["text"]), (&json!(false), &Value::Null));
    s.ci(&["show", "rates", "--at", &first]).exits(1).says(&source).says("this shallow clone lacks");
}

#[test]
fn a_shallow_clone_shows_a_file_that_has_not_changed_and_bad_times_are_refused() {
    let s = Scenario::new();
    s.post("tea", "");
    s.run(&["show", "tea"]).exits(0).says("no record of it");
    publish(&s);
    s.ci(&["show", "tea"]).exits(0).says("All on tea.");
    s.run(&["show", "tea", "--at", "soon"]).exits(1).says("is not a date");
    s.run(&["show", "tea", "--at", "2099-01-01"]).exits(1).says("has not come yet");
    s.run(&["show", "tae"]).exits(1).says("did you mean `tea`?");
}

#[test]
fn a_scheduled_post_is_not_live_before_its_slot() {
    let s = Scenario::new();
    s.configure("", "release = \"wordpress\"");
    s.post("tea", "slot: 2099-03-05 07:30");
    publish(&s);
    s.run(&["show", "tea"]).exits(0).says("its status was `future`");
}

fn an_import_is_known_back_to_its_last_save(s: Scenario) {
    let post = json!({"slug": "old", "title": "Old", "content": "From long ago.", "status": "publish"});
    s.site.editor().post("/wp/v2/posts", post).is(201);
    let before_import = quiet_second();
    s.decide(&["import"]);
    for at in [&before_import, "now"] {
        let then = shown(&s, "old", at);
        assert!(has_text(&then, "From long ago.") && then["from_site"] == true, "{then}");
        assert_eq!((&then["commit"], &then["unsent"]), (&json!(s.tip()), &json!([])));
    }
    assert_eq!(shown(&s, "old", "2020-01-01")["live"], Value::Null);
    s.ci(&["show", "old"]).exits(0).says("From long ago.");
}

fn an_edit_is_named_with_its_author_until_git_overwrites_it(s: Scenario) {
    s.site
        .wordpress()
        .sql(r"UPDATE wp_users SET display_name = 'Ann\n::error::\'\'\' \e' WHERE user_login = 'admin'");
    s.post_with("rates", "", "We pay five percent.");
    publish(&s);
    let before = quiet_second();
    edit_as_admin(&s, "rates", json!({"content": "We pay fifty percent."}));
    let during = quiet_second();
    s.ci(&["reconcile"]).exits(3);
    s.decide(&["resolve", "rates", "--keep-git", "--reason", "wrong"]);
    let decided = quiet_second();
    publish(&s);

    for at in [&before, "now"] {
        assert_eq!(shown(&s, "rates", at)["edits"], json!([]), "{at}");
    }
    for at in [&during, &decided] {
        let edit = shown(&s, "rates", at)["edits"][0].take();
        assert_eq!((&edit["fields"], &edit["saves"][0]["user"]), (&json!(["content"]), &json!(1)), "{edit}");
        assert!((&*before..&*during).contains(&edit["saves"][0]["at"].as_str().unwrap()));
    }
    s.run(&["show", "rates", "--at", &during]).exits(0).says(UNAPPROVED).says("fifty").says("five percent");
    let log = s.run(&["log", "rates"]);
    log.exits(0).says(UNAPPROVED).says("saved by Ann");
    assert!(log.text().lines().all(|line| !line.trim_start().starts_with("::")));
    s.run(&["audit"]).exits(0);
}

fn a_pull_ends_an_edit_that_no_run_had_seen(s: Scenario) {
    s.post_with("rates", "", "We pay five percent.");
    publish(&s);
    edit_as_admin(&s, "rates", json!({"title": "Better rates"}));
    let during = quiet_second();
    s.decide(&["pull", "rates"]);

    s.run(&["show", "rates", "--at", &during])
        .exits(0)
        .says(UNAPPROVED)
        .says("title: About rates")
        .says("saved by admin");
    let now = shown(&s, "rates", "now");
    assert!(has_text(&now, "Better rates") && now["edits"] == json!([]), "{now}");
    s.run(&["log", "rates"]).exits(0).says(UNAPPROVED);
}

fn an_edit_outlasts_writes_that_leave_it_in_place(s: Scenario) {
    s.post_with("tea", "tags: [green]", "It costs 12.");
    publish(&s);
    let tag = s.site.editor().post("/wp/v2/tags", json!({"name": "hot"})).id();
    edit_as_admin(&s, "tea", json!({"title": "Theirs", "tags": [tag]}));
    quiet_second();
    s.edit("tea", "12", "21");
    s.edit("tea", "[green]", "[green, leaf]");
    publish(&s);
    s.ci(&["reconcile"]).exits(3);
    s.pull();

    let now = shown(&s, "tea", "now");
    let edits = now["edits"].as_array().unwrap();
    let told = edits.iter().map(|it| json!([it["fields"], it["saves"].as_array().unwrap().len()]));
    assert_eq!(Value::from_iter(told), json!([[["tags"], 0], [["title"], 1]]), "{now}");
    assert!(has_text(&now, "It costs 21."));
    let story = s.run(&["log", "tea", "--format", "json"]).json();
    assert_eq!(story["posts"][0]["edits"], now["edits"]);
}

fn revisions_that_cannot_be_read_stop_nothing(s: Scenario) {
    s.post("tea", "");
    publish(&s);
    edit_as_admin(&s, "tea", json!({"title": "Theirs"}));
    let before_found = quiet_second();
    s.proxy.set_rule(|call| call.route.ends_with("/revisions").then_some(Fault::DropReply));
    s.ci(&["reconcile"]).exits(3);
    s.pull();
    s.run(&["show", "tea"])
        .exits(0)
        .says(&format!("post held {UNAPPROVED}: title"))
        .says("no revision on record");
    s.run(&["show", "tea", "--at", &before_found]).exits(0).says("may have held");
}

fn a_sync_keeps_who_edited_and_when(s: Scenario) {
    s.post_with("rates", "", "We pay five percent.");
    s.post("tea", "");
    publish(&s);
    let before = quiet_second();
    edit_as_admin(&s, "tea", json!({"title": "Theirs"}));
    s.ci(&["reconcile"]).exits(3);
    edit_as_admin(&s, "rates", json!({"content": "We pay fifty percent."}));
    let during = quiet_second();
    s.decide(&["sync"]);

    for (post, field, now_has) in [("rates", "content", "fifty percent"), ("tea", "title", "Theirs")] {
        assert_eq!(shown(&s, post, &before)["edits"], json!([]));
        let then = shown(&s, post, &during);
        let [edit] = &then["edits"].as_array().unwrap()[..] else { panic!("{then}") };
        assert_eq!(
            (&edit["fields"], &edit["saves"][0]["name"]),
            (&json!([field]), &json!("admin")),
            "{then}"
        );
        assert!(!has_text(&then, now_has), "{then}");
        let now = shown(&s, post, "now");
        assert!(has_text(&now, now_has) && now["edits"] == json!([]) && now["commit"] == s.tip(), "{now}");
        s.run(&["log", post]).exits(0).says(UNAPPROVED).says("saved by admin");
    }
}

fn a_post_that_wordpress_scheduled_is_live_from_its_time(s: Scenario) {
    let post = json!({"slug": "tea", "title": "Tea", "content": "All on tea.", "status": "future", "date": "2099-01-01T00:00:00"});
    s.site.editor().post("/wp/v2/posts", post).is(201);
    // The API schedules nothing that is less than a minute away.
    let (before, slot) = (quiet_second(), in_seconds(15));
    let date = slot.replace('T', " ").replace('Z', "");
    s.site
        .wordpress()
        .sql(&format!("UPDATE wp_posts SET post_date_gmt = '{date}', post_modified_gmt = '2020-01-01'"));
    s.decide(&["sync"]);
    s.run(&["show", "tea"]).exits(0).says("its status was `future`");
    while in_seconds(0) <= slot {
        std::thread::sleep(Duration::from_millis(200));
    }
    s.site.wordpress().sql("UPDATE wp_posts SET post_status = 'publish'");
    for _ in 0..2 {
        let then = shown(&s, "tea", &slot);
        assert!(has_text(&then, "All on tea.") && then["edits"] == json!([]), "{then}");
        assert_eq!(shown(&s, "tea", &before)["live"], json!(false));
        assert!(!s.run(&["log", "tea"]).exits(0).text().contains(UNAPPROVED));
        s.ci(&["reconcile"]).exits(0);
        s.pull();
    }
}

fn an_edit_is_live_no_longer_than_its_post(s: Scenario) {
    s.post("tea", "# live");
    publish(&s);
    edit_as_admin(&s, "tea", json!({"title": "Theirs"}));
    let during = quiet_second();
    s.edit("tea", "# live", "draft: true");
    publish(&s);
    let down = quiet_second();
    s.decide(&["sync"]);

    let then = shown(&s, "tea", &during);
    let [edit] = &then["edits"].as_array().unwrap()[..] else { panic!("{then}") };
    assert!((&*during..&*down).contains(&edit["until"].as_str().unwrap()), "{then}");
    edit_as_admin(&s, "tea", json!({"author": 1}));
    s.ci(&["reconcile"]).exits(3).says("its author");
}
