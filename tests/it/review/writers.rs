//! `new` and `calendar` with many writers, people or programs.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use chrono::{DateTime, Datelike, Weekday};
use serde_json::Value;

use crate::support::Scenario;

fn with_grid(slots: &str) -> Scenario {
    let s = Scenario::new();
    s.configure(&format!("slots = [{slots}]"), "");
    s.merge();
    s
}

fn new(s: &Scenario, args: &[&str]) -> Value {
    s.run(&[&["new", "--format", "json"], args].concat()).exits(0).json()
}

#[test]
fn a_fetched_branch_keeps_its_slot_and_its_id_until_it_is_merged() {
    let s = with_grid("'07:30'");
    s.git(&s.writer, &["switch", "--create", "tea"]);
    let tea = new(&s, &["Tea", "--id", "t-1"]);
    s.commit();
    s.git(&s.writer, &["push", "origin", "tea"]);
    s.git(&s.writer, &["switch", "main"]);
    s.git(&s.writer, &["branch", "--delete", "--force", "tea"]);

    s.run(&["calendar"]).exits(0).says("07:30  proposed   t-1  Tea  (on origin/tea)");
    s.run(&["new", "Rice", "--slot", tea["slot"].as_str().unwrap()]).exits(1).says("is taken");
    let again = new(&s, &["Tea", "--id", "t-1"]);
    assert_eq!((&again["created"], &again["branch"]), (&false.into(), &"origin/tea".into()));
    assert_ne!(new(&s, &["Rice"])["slot"], tea["slot"]);

    s.git(&s.writer, &["merge", "--squash", "origin/tea"]);
    s.post_with("tea", "id: t-1\nslot: 2040-01-01 07:30", "Moved.");
    s.commit();
    assert_eq!(new(&s, &["Soup"])["slot"], tea["slot"]);
}

#[test]
fn a_program_gives_the_body_on_stdin_and_may_repeat_itself() {
    let s = with_grid("'07:30'");
    let ask = |title: &str, body: &str| {
        let mut command =
            s.command(&s.writer, &["new", title, "--id", "0305", "--body", "-", "--format", "json"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(body.as_bytes()).unwrap();
        serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout).unwrap()
    };
    let (first, second) = (ask("Rates", "---\nslot: now\n---\r\nUp."), ask("Rates again", "Down."));
    assert_eq!((&first["created"], &second["created"]), (&true.into(), &false.into()));
    assert_eq!((&second["file"], &second["slot"]), (&"content/rates.md".into(), &first["slot"]));
    assert!(s.read("content/rates.md").ends_with("\n---\n\n---\nslot: now\n---\nUp.\n"));
    assert_eq!(std::fs::read_dir(s.writer.join("content")).unwrap().count(), 1);
    s.run(&["new", "Other", "--id", "a\nslot: now"]).exits(1).says("cannot have this id");
}

#[test]
fn writers_at_the_same_moment_get_different_slots_on_the_grids_weekdays() {
    let s = with_grid("'Tue, Thu 07:30'");
    let runs =
        ["a", "b", "c", "d"].map(|it| s.start(&mut s.command(&s.writer, &["new", it, "--format", "json"])));
    let slot = |json: Value| DateTime::parse_from_rfc3339(json["slot_local"].as_str().unwrap()).unwrap();
    let slots = BTreeSet::from(runs.map(|run| slot(run.finish().exits(0).json())));
    assert_eq!(slots.len(), 4);
    assert!(slots.iter().all(|slot| matches!(slot.weekday(), Weekday::Tue | Weekday::Thu)));
}
