//! Text that an editor has typed, and that only the autosave has.

use std::time::Duration;

use serde_json::json;
use slotpress::sandbox::User;

use super::HELD;
use crate::support::{Scenario, on_real_site};

on_real_site!(
    unsaved_text_holds_a_write_of_text_until_it_is_overruled,
    another_write_goes_ahead_and_keeps_the_text_on_record,
    the_hold_ends_when_the_editor_saves,
    an_autosave_is_found_among_many_drafts,
);

fn autosave(s: &Scenario, slug: &str, content: &str) {
    std::thread::sleep(Duration::from_millis(1100));
    let route = format!("/wp/v2/posts/{}/autosaves", s.site.post(slug).id);
    s.site.user(User::Admin).post(&route, json!({"content": content})).is(200);
}

fn unsaved_text_holds_a_write_of_text_until_it_is_overruled(s: Scenario) {
    s.publish_tea();
    autosave(&s, "tea", "An hour of work.");
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(HELD).says("+ An hour of work.");
    s.assert_at_rest(HELD);
    s.resolve(&["tea", "--keep-git"]);
    autosave(&s, "tea", "Two hours of work.");
    s.publish().exits(HELD);
    assert!(s.site.post("tea").content.contains("All on"));
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    assert!(s.site.post("tea").content.contains("More on"));
}

fn another_write_goes_ahead_and_keeps_the_text_on_record(s: Scenario) {
    s.publish_tea();
    autosave(&s, "tea", "An hour of work.");
    s.edit("tea", "title:", "draft: true\ntitle:");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["tea draft"]);
    s.ci(&["log", "tea"]).exits(0).says("+ An hour of work.");
}

fn the_hold_ends_when_the_editor_saves(s: Scenario) {
    s.publish_tea();
    autosave(&s, "tea", "A false start.");
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(HELD);
    std::thread::sleep(Duration::from_millis(1100));
    s.by_hand("tea", json!({}));
    s.publish().exits(0);
}

fn an_autosave_is_found_among_many_drafts(s: Scenario) {
    let names = ["a", "b", "c", "d", "e", "f"];
    names.iter().for_each(|name| s.post(name, "draft: true"));
    s.merge_and_publish().exits(0);
    autosave(&s, "c", "An hour of work.");
    names.iter().for_each(|name| s.edit(name, "All on", "More on"));
    s.merge_and_publish().exits(HELD);
    assert_eq!(
        names.map(|name| s.site.post(name).content.contains("More on")),
        [true, true, false, true, true, true]
    );
    assert_eq!(s.status_of("c")["stop"]["reason"], "autosave");
}
