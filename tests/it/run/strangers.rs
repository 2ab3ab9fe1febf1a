//! After a restored backup, WordPress gives our ids to other people's posts.

use std::time::Duration;

use serde_json::json;
use slotpress::sandbox::{Call, Canned, Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, in_seconds, on_real_site, png};

on_real_site!(
    a_strangers_post_is_never_overwritten_or_pulled,
    a_strangers_post_is_not_unscheduled,
    a_strangers_post_is_neither_linked_to_nor_a_parent,
    a_post_that_was_rewritten_bit_by_bit_is_still_ours,
    adopting_says_that_it_is_ours_after_all,
    the_plugin_tells_a_look_alike_from_our_row,
    an_id_that_goes_to_our_own_next_post_stops_only_the_lost_one,
    a_lost_create_is_found_under_the_id_of_a_lost_post,
    a_create_from_before_a_restore_keeps_the_id_that_it_gets_after_it,
    no_upload_is_attached_to_a_strangers_post,
    no_upload_is_attached_to_a_page_that_cannot_be_read,
    a_forget_that_waits_for_a_lost_upload_says_so,
);

/// Puts a colleague's post in the place of ours, under the same id.
fn replace_with_memo(s: &Scenario, slug: &str) {
    let id = s.site.post(slug).id;
    s.site.wordpress().sql(&format!(
        "UPDATE wp_posts SET post_name = 'secret-memo-{id}', post_title = 'Secret memo',
         post_content = 'Secret words.' WHERE ID = {id}; DELETE FROM wp_postmeta WHERE post_id = {id}"
    ));
}

/// The next post gets this id again, a second later by the records' clock.
fn restore_to_before(s: &Scenario, id: u64) {
    let sql = format!("DELETE FROM wp_posts WHERE ID >= {id}; ALTER TABLE wp_posts AUTO_INCREMENT = {id}");
    s.site.wordpress().sql(&sql);
    std::thread::sleep(Duration::from_secs(1));
}

fn assert_no_secret_in_git(s: &Scenario) {
    assert!(!s.git(&s.remote, &["log", "--all", "--patch"]).to_lowercase().contains("secret"));
}

fn a_strangers_post_is_never_overwritten_or_pulled(s: Scenario) {
    s.publish_tea();
    replace_with_memo(&s, "tea");
    let before = s.site.posts();
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(HELD).says("now names another post");
    s.pull();
    s.run(&["resolve", "tea", "--keep-git", "--reason", "ours"]).exits(1).says("--forget");
    s.run(&["pull", "tea"]).exits(1).says("another post");
    s.edit("tea", "title:", "draft: true\ntitle:");
    s.merge_and_publish().exits(HELD);
    assert_eq!(s.site.posts(), before);
    assert_no_secret_in_git(&s);

    s.edit("tea", "draft: true\n", "");
    s.merge();
    s.resolve(&["tea", "--forget"]);
    s.publish().exits(0);
    assert_eq!((&s.site.posts()[0], s.site.post("tea").status.as_str()), (&before[0], "publish"));
}

fn a_strangers_post_is_not_unscheduled(s: Scenario) {
    s.configure("", "release = 'wordpress'");
    s.post("tea", &format!("slot: {}", in_seconds(86_400)));
    s.merge_and_publish().exits(0);
    replace_with_memo(&s, "tea");
    s.decide(&["hold", "tea", "--reason", "wait"]);
    s.publish().exits(HELD);
    assert_eq!(s.site.posts()[0].status, "future");
    s.assert_at_rest(HELD);
}

fn a_strangers_post_is_neither_linked_to_nor_a_parent(s: Scenario) {
    s.post("tea", "");
    s.post("about", "type: page");
    s.merge_and_publish().exits(0);
    ["tea", "about"].iter().for_each(|slug| replace_with_memo(&s, slug));
    s.post_with("soup", "", "With [tea](tea.md).");
    s.post("team", "type: page\nparent: about");
    s.merge_and_publish().exits(HELD);
    assert!(
        s.site.post("soup").content.contains("<p>With tea.</p>") && s.site.post("soup").status == "publish"
    );
    assert_eq!((s.site.posts().len(), &s.status_of("team")["stop"]["reason"]), (3, &json!("waiting")));
    assert_no_secret_in_git(&s);
}

fn a_post_that_was_rewritten_bit_by_bit_is_still_ours(s: Scenario) {
    s.publish_tea();
    s.by_hand("tea", json!({"title": "Green", "content": "Leaves."}));
    s.ci(&["reconcile"]).exits(HELD);
    s.by_hand("tea", json!({"slug": "green"}));
    s.ci(&["reconcile"]).exits(HELD).says("someone changed its content, slug, title");
}

fn adopting_says_that_it_is_ours_after_all(s: Scenario) {
    let id = s.publish_tea();
    s.by_hand("tea", json!({"title": "Green", "content": "Leaves.", "slug": "green"}));
    s.ci(&["reconcile"]).exits(HELD).says("now names another post");
    s.resolve(&["tea", "--adopt", &id.to_string()]);
    s.publish().exits(HELD).says("differ in content, slug, title");
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    s.assert_tea_published_once();
}

fn the_plugin_tells_a_look_alike_from_our_row(s: Scenario) {
    s.site.wordpress().install_plugin("slotpress", &s.run(&["plugin"]).exits(0).stdout);
    s.post("milk", "");
    let id = s.publish_tea();
    s.by_hand("milk", json!({"title": "Cream", "content": "Thick.", "slug": "cream"}));
    s.site.wordpress().sql(&format!("DELETE FROM wp_postmeta WHERE post_id = {id}"));
    s.ci(&["reconcile"]).exits(HELD);
    assert_eq!(s.status_of("milk")["site_changes"]["fields"], json!(["content", "slug", "title"]));
    assert_eq!(s.status_of("tea")["stop"]["reason"], "foreign");
}

fn an_id_that_goes_to_our_own_next_post_stops_only_the_lost_one(s: Scenario) {
    let id = s.publish_tea();
    restore_to_before(&s, id);
    s.post_with("soup", "", "All on tea.");
    s.merge_and_publish().exits(1).says("the site has lost `tea`");
    assert_eq!((s.site.post("soup").id, s.site.states()), (id, vec!["soup publish".to_owned()]));
    s.resolve(&["tea", "--forget"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["soup publish", "tea publish"]);
    s.pull();
    s.run(&["audit"]).exits(0);
}

fn a_lost_create_is_found_under_the_id_of_a_lost_post(s: Scenario) {
    let id = s.publish_tea();
    restore_to_before(&s, id);
    s.proxy.once(WriteKind::Create, Fault::LoseReply);
    s.post_with("soup", "", "All on tea.");
    s.merge_and_publish().exits(1).says("the site has lost `tea`");
    assert_eq!((s.site.post("soup").id, s.site.states()), (id, vec!["soup publish".to_owned()]));
}

fn a_create_from_before_a_restore_keeps_the_id_that_it_gets_after_it(s: Scenario) {
    let refuse_soup = |call: &Call| {
        let is_soup = call.writes.iter().any(|write| write.body["slug"] == "soup");
        is_soup.then(|| Fault::Reply(Canned::html(429)))
    };
    s.configure("", "attempts = 1");
    s.proxy.set_rule(refuse_soup);
    s.post("soup", "");
    let _ = s.merge_and_publish();
    s.decide(&["hold", "soup", "--reason", "later"]);
    s.proxy.heal();
    std::thread::sleep(Duration::from_secs(1));
    let id = s.publish_tea();
    restore_to_before(&s, id);
    s.decide(&["release", "soup"]);
    s.publish().exits(1).says("the site has lost `tea`");
    assert_eq!((s.site.post("soup").id, s.site.states()), (id, vec!["soup publish".to_owned()]));
}

fn no_upload_is_attached_to_a_strangers_post(s: Scenario) {
    s.publish_tea();
    replace_with_memo(&s, "tea");
    s.write("content/cup.png", png(1));
    s.edit("tea", "All on tea.", "![Cup](cup.png)");
    s.merge_and_publish().exits(HELD).says("now names another post");
    assert_eq!(s.site.media(), []);
}

fn no_upload_is_attached_to_a_page_that_cannot_be_read(s: Scenario) {
    s.post("about", "type: page");
    s.merge_and_publish().exits(0);
    replace_with_memo(&s, "about");
    s.write("content/cup.png", png(1));
    s.edit("about", "All on about.", "![Cup](cup.png)");
    s.post("tea", "");
    s.proxy.set_rule(|call| call.route.starts_with("/wp/v2/pages").then(|| Fault::Reply(Canned::html(403))));
    s.merge_and_publish().exits(1).says("about.md");
    assert_eq!((s.site.media(), &*s.site.post("tea").status), (vec![], "publish"));
}

fn a_forget_that_waits_for_a_lost_upload_says_so(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.post_with("tea", "", "![Cup](cup.png)");
    s.proxy.once(WriteKind::Upload, Fault::Swallow);
    let _ = s.merge_and_publish();
    restore_to_before(&s, s.site.post("tea").id);
    s.post("soup", "");
    s.merge_and_publish().exits(1).says("the site has lost `tea`");
    s.resolve(&["tea", "--forget"]);
    s.settle();
    s.publish().exits(HELD).says("--absent");
    s.resolve(&["tea", "--absent"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["soup publish", "tea publish"]);
}
