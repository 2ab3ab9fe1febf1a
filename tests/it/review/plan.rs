//! Plans, held to what the runs then do.

use serde_json::{Value, json};

use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(
    the_next_run_makes_the_writes_that_the_plan_names,
    a_new_id_with_a_removed_posts_body_is_an_alert
);

fn plan(s: &Scenario) -> Value {
    s.run(&["plan", "--base", "origin/main", "--format", "json"]).exits(0).json()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn texts(values: &Value, key: &str) -> Vec<String> {
    list(values).iter().map(|value| value[key].as_str().unwrap().to_owned()).collect()
}

pub fn publish(s: &Scenario) {
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
}

/// Publishes, and compares each post's new records with the steps that were planned for the merge.
#[track_caller]
fn assert_comes_true(s: &Scenario, plan: &Value) {
    let before = s.tip();
    publish(s);
    let added = s.git(&s.writer, &["diff", "--name-only", "--diff-filter=A", &before, "--", "ledger"]);
    let names = added.lines().map(|path| Vec::from_iter(path.rsplit('/').next().unwrap().split('.')));
    let mut made: Vec<_> = names.map(|name| format!("{} {}", name[0], name[2])).collect();
    // Which terms are new only the site knows.
    made.retain(|write| !write.ends_with(" term") && !write.ends_with(" hold"));
    let mut planned = Vec::new();
    for post in list(&plan["posts"]) {
        let now = list(&post["steps"]).iter().filter(|step| step["at"].is_null());
        planned.extend(now.map(|step| format!("{} {}", post["id"], step["kind"]).replace('"', "")));
    }
    for writes in [&mut made, &mut planned] {
        writes.sort_by_key(|write| write.split(' ').next().map(str::to_owned));
    }
    assert_eq!(planned, made);
}

fn the_next_run_makes_the_writes_that_the_plan_names(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.post("plain", "tags: [tea]");
    s.post_with("pictured", "", "![A cup](cup.png)");
    s.post_with("ping", "", "See [pong](pong.md).");
    s.post_with("pong", "", "See [ping](ping.md).");
    s.post("later", "slot: 2031-03-05 07:30");
    s.post("sketch", "draft: true");
    s.post("top", "type: page");
    s.post("under", "type: page\nparent: top");
    assert_comes_true(&s, &plan(&s));

    s.write("content/cup.png", png(2));
    s.edit("plain", "tags:", "draft: true\ntags:");
    s.edit("later", "All on", "More on");
    s.edit("sketch", "draft: true\n", "");
    s.git(&s.writer, &["rm", "content/under.md"]);
    let plan = plan(&s);
    assert_eq!(texts(&plan["posts"], "id"), ["plain", "pictured", "sketch", "later", "under"]);
    assert_eq!(texts(&plan["posts"], "outcome"), ["take-down", "update", "publish", "publish", "removed"]);
    assert_eq!(plan["alerts"], json!([{"what": "A live post is taken down", "detail": "plain"}]));
    assert_eq!(texts(&plan["posts"][1]["files"], "name"), ["content/cup.png"]);
    assert_comes_true(&s, &plan);
    s.run(&["plan", "--base", "origin/main"]).exits(0).says("No post changes.");
}

#[test]
fn a_post_shows_its_whole_way_and_its_time_in_both_zones() {
    let s = Scenario::new();
    s.post("rice", "slot: 2031-03-05 07:30");
    s.run(&["plan"])
        .exits(0)
        .says("At merge: create a draft. At its slot: publish.")
        .says("goes live: 2031-03-05 07:30 +08 (2031-03-04 23:30 UTC)");
    s.configure("approvals = 2", "release = \"wordpress\"");
    s.run(&["plan"])
        .exits(0)
        .says("Once approved: hand it to WordPress's scheduler.")
        .says("approvals: 0 of 2");
    s.write("slotpress.toml", "timezone = 'UTC'");
    s.run(&["plan"]).exits(0).says("No site is configured").says("At its slot: publish.");
    assert!(s.proxy.calls().is_empty());
}

#[test]
fn a_post_is_shown_when_a_change_to_another_file_reaches_it_and_only_then() {
    let s = Scenario::new();
    s.write("content/cup.png", png(1));
    s.post_with("first", "", "![A cup](cup.png)");
    s.post_with("second", "", "After [the first](first.md).");
    s.post_with("third", "", "After [the second](second.md).");
    s.post("top", "type: page");
    s.post("deep/under", "type: page\nparent: top");
    s.merge();
    let shown_after = |change: &dyn Fn()| {
        s.git(&s.writer, &["reset", "--hard"]);
        change();
        let posts = &plan(&s)["posts"];
        // `+` marks a post without two versions to compare.
        let mark = |post: &Value| if post["compared"] == true { "" } else { "+" };
        Vec::from_iter(
            list(posts).iter().map(|post| format!("{}{}", mark(post), post["id"].as_str().unwrap())),
        )
    };
    assert_eq!(shown_after(&|| s.write("content/cup.png", png(2))), ["first"]);
    assert_eq!(shown_after(&|| s.edit("third", "After", "Since")), ["third"]);
    assert_eq!(shown_after(&|| s.edit("deep/under", "All", "More")), ["under"]);
    assert_eq!(
        shown_after(&|| s.edit("second", "title:", "id: other\ntitle:")),
        ["+other", "third", "+second"]
    );
    assert_eq!(shown_after(&|| s.write("content/deep/_index.md", "---\ndraft: true\n---\n")), ["under"]);
}

#[test]
fn without_a_base_the_diff_is_against_what_the_site_has() {
    let s = Scenario::new();
    s.post("tea", "");
    s.post("rice", "");
    publish(&s);
    s.edit("tea", "All on", "Some on");
    s.commit();
    s.edit("tea", "Some on", "Plenty on");
    std::fs::create_dir(s.writer.join("content/old")).unwrap();
    s.git(&s.writer, &["mv", "content/tea.md", "content/old/"]);
    let posts = &s.run(&["plan", "--format", "json"]).exits(0).json()["posts"];
    assert_eq!(texts(posts, "id"), ["tea"]);
    assert_eq!(posts[0]["body"], json!([{"removed": "All"}, {"added": "Plenty"}, {"same": " on tea."}]));
    s.merge();
    s.ci(&["plan"]).exits(0).says("update the live post").says("no earlier version was found");
}

#[test]
fn a_branch_is_planned_with_the_records_that_its_base_has_gained() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.git(&s.writer, &["fetch"]);
    s.edit("tea", "All on", "Plenty on");
    assert_eq!(texts(&plan(&s)["posts"], "outcome"), ["update"]);
}

#[test]
fn decisions_and_a_deleted_hold_are_shown() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.run(&["hold", "tea", "--reason", "ask @legal"]).exits(0);
    let post = &plan(&s)["posts"][0];
    assert_eq!((&post["outcome"], &post["decisions"][0]["reason"]), (&json!("held"), &json!("ask @legal")));
    s.merge();
    s.run(&["release", "tea"]).exits(0);
    assert_eq!(texts(&plan(&s)["alerts"], "what"), ["A hold is released"]);
    s.git(&s.writer, &["rm", "-r", "ledger"]);
    assert_eq!(texts(&plan(&s)["alerts"], "what"), ["The ledger is changed other than by new decisions"]);
}

#[test]
fn a_setting_brings_in_the_unchanged_posts_that_it_affects() {
    let s = Scenario::new();
    s.post("rice", "");
    publish(&s);
    s.configure("approvals = 1", "");
    s.post("tea", "");
    s.merge();
    s.write("slotpress.toml", "timezone = 'Asia/Kuala_Lumpur'\nsites.blog.url = 'https://other.example.com'");
    let plan = plan(&s);
    assert_eq!(texts(&plan["posts"], "id"), ["tea"]);
    let alerts = texts(&plan["alerts"], "detail").join("\n");
    assert!(
        alerts.contains("approvals: 1 → 0") && alerts.contains("→ https://other.example.com/"),
        "{alerts}"
    );
}

#[test]
fn errors_fail_the_plan_and_still_make_a_comment() {
    let s = Scenario::new();
    let comment = || s.run(&["plan", "--base", "origin/main", "--format", "markdown"]);
    s.post("tea", "slot: 2031-03-05 07:30");
    s.merge();
    s.post("rice", "slot: 2031-03-05 07:30");
    s.post("fine", "");
    comment().exits(1).says("3 posts: 2 with errors, 1 to publish.").says("content/tea.md:3");
    s.write("slotpress.toml", "timezone = 'Mars'");
    assert!(comment().exits(1).stdout.contains("There is no plan"));
}

fn a_new_id_with_a_removed_posts_body_is_an_alert(s: Scenario) {
    const ALERT: &str = "A new id has the body of a removed post";
    s.post("tea", "");
    publish(&s);
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.post_with("chai", "id: chai", "All on tea.");
    s.post("milk", "");
    assert_eq!(texts(&plan(&s)["alerts"], "detail"), ["chai, as tea had"]);
    for format in ["text", "json", "markdown"] {
        s.run(&["plan", "--format", format]).exits(0).says(ALERT);
        s.run(&["plan", "--format", format, "--base", "origin/main"]).exits(0).says(ALERT);
    }
}
