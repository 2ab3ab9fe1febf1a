//! Runs, the holds that they place, and the decisions that end those.

use insta::assert_snapshot;
use serde_json::json;
use slotpress::sandbox::{Fault, WriteKind};

use super::transcript::Transcript;
use super::{FUTURE, PAST};
use crate::support::Scenario;

#[test]
fn a_clean_run() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.post("milk", FUTURE);
    s.merge();
    t.run("status");
    t.ci("publish");
    t.ci("publish");
    t.ci("reconcile");
    t.run("status");
    t.run("status --format json");
    t.run("log tea");
    t.run("audit");
    assert_snapshot!(t.text());
}

#[test]
fn a_drift_hold() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.merge();
    t.ci("publish");
    t.note("An editor and a writer both change the title.");
    s.site.editor().update("posts", s.site.post("tea").id, json!({"title": "The editor's tea"}));
    s.edit("tea", "About tea", "The writer's tea");
    s.merge();
    t.ci("publish");
    t.ci("reconcile");
    t.run("status");
    t.run("status --format markdown");
    t.wait_a_second();
    t.run(r#"resolve tea --keep-git --reason "agreed with the editor""#);
    t.wait_a_second();
    t.run("plan --base origin/main");
    s.merge();
    t.ci("publish");
    t.run("log tea");
    assert_snapshot!(t.text());
}

#[test]
fn a_pending_create() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.configure("", "settle = '10m'");
    s.post("tea", PAST);
    s.merge();
    t.note("The create is slow to reach the site, and a gateway answers 504.");
    s.proxy.once(WriteKind::Create, Fault::Park);
    t.ci("publish");
    t.note("The create lands.");
    s.proxy.deliver();
    t.ci("publish");
    assert_snapshot!(t.text());
}

#[test]
fn an_unproved_create() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.merge();
    t.note("A run's create never reaches the site, and the time that it is given to land passes.");
    s.proxy.once(WriteKind::Create, Fault::Swallow);
    // Left out of the transcript: on a slow machine this run already finds the time passed.
    s.ci(&["publish", "--agent", "first"]).exits(3);
    s.settle();
    t.ci("publish");
    t.run("status");
    t.wait_a_second();
    t.run(r#"resolve tea --absent --reason "not in the access log""#);
    t.run("log tea");
    s.merge();
    t.ci("publish");
    assert_snapshot!(t.text());
}

#[test]
fn a_persons_hold() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.merge();
    t.run(r#"hold tea --reason "legal check""#);
    s.merge();
    t.ci("publish");
    t.run("status");
    t.run("release tea");
    t.run("release tea");
    s.merge();
    t.ci("publish");
    t.run(r#"hold content/tea.md --reason "second thoughts""#);
    assert_snapshot!(t.text());
}

#[test]
fn an_approval() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.configure("approvals = 1", "");
    s.post("tea", PAST);
    s.merge();
    t.ci("publish");
    t.run("approve tea");
    t.note("Someone other than the writer takes over.");
    s.git(&s.writer, &["config", "user.email", "ann@example.com"]);
    t.run("approve tea");
    s.merge();
    t.ci("publish");
    assert_snapshot!(t.text());
}

#[test]
fn a_removed_record() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.merge();
    t.ci("publish");
    t.note("A branch removes the post's first record.");
    s.git(&s.writer, &["rm", "ledger/blog/0001/tea.1.create.toml"]);
    s.commit();
    t.run("check --base origin/main");
    s.merge();
    t.run("audit");
    assert_snapshot!(t.text());
}
