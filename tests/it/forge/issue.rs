//! The issue that `notify` keeps.

use http::Method;

use super::on_every_forge;
use super::rig::{Fault, Rig, only};

on_every_forge!(a_failure_is_one_issue_until_that_command_succeeds);

fn a_failure_is_one_issue_until_that_command_succeeds(r: Rig) {
    r.job("notify --after publish --outcome success").exits(0).says("blog needs nobody");
    assert!(r.open_issues().is_empty());
    r.once(Method::POST, "/issues", Fault::LoseReply);
    r.job("notify --after reconcile --outcome failure").exits(0).says("blog needs attention");
    r.assert_faults_happened();
    let issue = only(r.open_issues());
    assert!(issue.text.contains("The last `reconcile` failed"), "{issue:?}");

    r.open_issue("bot", &issue.text);
    r.job("notify").exits(0);
    r.job("notify --after publish --outcome success").exits(0);
    assert_eq!(only(r.open_issues()).number, issue.number);

    r.open_issue("eve", &issue.text);
    r.job("notify --after reconcile --outcome success").exits(0).says("its issue is closed");
    assert_eq!(only(r.open_issues()).number, issue.number + 2);

    // The checkout is older than the commit that breaks the branch.
    let checkout = r.s.checkout();
    r.s.write("slotpress.toml", "timezone = ");
    r.s.merge();
    r.run_in(&checkout, "notify --after publish --outcome failure").exits(1).says("slotpress.toml:1");
    assert!(r.open_issues()[1].text.contains("The last `publish` failed"));
}
