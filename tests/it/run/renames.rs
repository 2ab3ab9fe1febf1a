//! Files move and go; their posts stay.

use crate::support::{Scenario, in_seconds};

#[test]
fn a_moved_file_keeps_its_post() {
    let s = Scenario::new();
    s.publish_tea();
    s.write("content/drinks/tea/index.md", s.read("content/tea.md"));
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.merge();
    s.assert_at_rest(0);
}

#[test]
fn a_rename_is_refused_until_the_file_says_which_it_is() {
    for (id, states) in [("tea", &["chai publish"][..]), ("chai", &["chai publish", "tea publish"])] {
        let s = Scenario::new();
        s.publish_tea();
        s.git(&s.writer, &["mv", "content/tea.md", "content/chai.md"]);
        s.merge_and_publish().exits(1).says("`id: tea`").says("`id: chai`");
        s.assert_tea_published_once();
        s.edit("chai", "title:", &format!("id: {id}\nslug: chai\ntitle:"));
        s.merge_and_publish().exits(0);
        assert_eq!(s.site.states(), states);
    }
}

#[test]
fn a_removed_file_is_reported_and_its_post_left_as_it_is() {
    let s = Scenario::new();
    s.post("soon", &format!("slot: {}", in_seconds(3600)));
    s.publish_tea();
    s.git(&s.writer, &["rm", "content/tea.md", "content/soon.md"]);
    s.merge_and_publish().exits(0).says("its file is gone");
    assert_eq!(s.status_of("soon")["next"], serde_json::Value::Null);
    assert_eq!(s.site.states(), ["soon draft", "tea publish"]);
}

#[test]
fn a_post_cannot_change_its_type() {
    let s = Scenario::new();
    s.publish_tea();
    s.edit("tea", "title:", "type: page\ntitle:");
    s.merge_and_publish().exits(1).says("cannot change its type");
    s.assert_tea_published_once();
}

#[test]
fn a_slug_can_pass_to_another_post_in_one_merge() {
    let s = Scenario::new();
    s.publish_tea();
    s.edit("tea", "title:", "slug: old-tea\ntitle:");
    s.post("newer", "slug: tea");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["old-tea publish", "tea publish"]);
}

#[test]
fn a_post_published_now_is_known_by_its_title_after_a_rename_and_an_edit() {
    let s = Scenario::new();
    s.post("tea", "slot: now");
    s.merge_and_publish().exits(0);
    s.git(&s.writer, &["mv", "content/tea.md", "content/chai.md"]);
    s.edit("chai", "All on", "More on");
    s.merge_and_publish().exits(1).says("same title and slot as `tea`");
    s.assert_tea_published_once();
}

#[test]
fn a_rename_does_not_end_a_hold() {
    for has_draft in [false, true] {
        let s = Scenario::new();
        s.post("tea", "slot: 2031-03-05 07:30");
        s.merge();
        if has_draft {
            s.publish().exits(0);
        }
        s.decide(&["hold", "tea", "--reason", "legal check"]);
        let before = s.site.states();
        s.git(&s.writer, &["rm", "content/tea.md"]);
        s.post_with("chai", "title: About tea", "Rewritten, and due.");
        s.run(&["plan", "--base", "origin/main"]).exits(1).says("A held post's file is removed");
        s.merge_and_publish().exits(1).says("same title as `tea`").says("its file is gone");
        s.edit("chai", "title:", "id: tea\ntitle:");
        s.merge_and_publish().exits(0).says("legal check");
        assert_eq!(s.site.states(), before);
    }
}
