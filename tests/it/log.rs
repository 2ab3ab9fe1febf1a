//! `slotpress log`.

use serde_json::json;
use slotpress::sandbox::{Fault, WriteKind};

use crate::support::Scenario;

#[test]
fn the_story_is_in_time_order_and_ends_with_the_state() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.decide(&["hold", "tea", "--reason", "legal check"]);
    s.decide(&["release", "tea"]);
    s.proxy.once(WriteKind::Create, Fault::LoseReply);
    s.ci(&["publish", "--agent", "first-run"]).exits(0);
    let id = s.site.post("tea").id;
    s.site.editor().post(&format!("/wp/v2/posts/{id}"), json!({"title": "The editor's title"}));
    s.ci(&["reconcile", "--agent", "sweep"]).exits(3);
    s.pull();

    let story = s.run(&["log", "content/tea.md", "--format", "json"]).exits(0).json();
    let events = story["posts"][0]["events"].as_array().unwrap();
    let events: Vec<_> = events.iter().map(|event| event["event"].as_str().unwrap()).collect();
    // A draft that is found by reading has its default category verified.
    let expected =
        ["hold", "release", "intent", "unknown", "confirmed", "verified", "intent", "confirmed", "drift"];
    assert_eq!(events, expected);
    let log = s.run(&["log", "tea"]);
    log.exits(0).says("\"legal check\"").says(&format!("the create made post {id} [first-run]"));
    log.says("The editor's title").says("Now published");
}

#[test]
fn a_post_without_records_and_a_mistyped_one() {
    let s = Scenario::new();
    s.post("tea", "");
    s.run(&["log", "tea"]).exits(0).says("Nothing is recorded").says("Now new");
    s.run(&["log", "tae"]).exits(1).says("did you mean `tea`?");
}
