//! A ledger of format 1 must open whole in every later version.
//!
//! `format-1/` was written by real runs against a test site. Never regenerate it: add a folder for a new format.

use std::path::Path;
use std::process::Command;

use slotpress::model::ledger::file::{self, Name, Parsed};

use crate::support::Scenario;

fn with_format_1() -> Scenario {
    let s = Scenario::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/format-1/.");
    assert!(Command::new("cp").arg("-R").arg(fixture).arg(&s.writer).status().unwrap().success());
    s.commit();
    s
}

#[test]
fn its_posts_keep_their_states_and_need_no_write() {
    let report = with_format_1().run(&["status", "--format", "json"]).exits(3).json();
    let line = |post: &serde_json::Value| {
        assert_eq!((&post["next"], &post["problems"]), (&serde_json::Value::Null, &serde_json::json!([])));
        format!("{} {} {}", post["id"], post["state"], post["stop"]["reason"]).replace('"', "")
    };
    let lines: Vec<_> = report["posts"].as_array().unwrap().iter().map(line).collect();
    let expected = [
        "tea published null",
        "rice published null",
        "milk held drift",
        "lost held unproved",
        "later held person",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn writing_a_record_again_loses_no_fact() {
    let s = with_format_1();
    let paths = s.git(&s.writer, &["ls-files", "ledger"]);
    assert!(paths.lines().count() > 15);
    for path in paths.lines() {
        let written = match Name::of(path).unwrap().parse(&s.read(path)).unwrap() {
            Parsed::Record(_, record) => file::record_text(&record),
            Parsed::Decision(decision) => file::text(&decision),
        };
        assert_eq!(written.parse::<toml::Table>(), s.read(path).parse(), "{path}");
    }
}
