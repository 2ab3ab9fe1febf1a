//! Rival runners, signals, and pushes that go wrong.

use std::time::Duration;

use slotpress::sandbox::{Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites};

on_both_sites!(rival_runners_create_each_post_once);

fn rival_runners_create_each_post_once(s: Scenario) {
    s.configure("", "settle = \"10m\"");
    (0..12).for_each(|number| s.post(&format!("p{number:02}"), "tags: [shared]"));
    s.merge();
    let checkouts = [(); 5].map(|()| s.checkout());
    for runner in checkouts.map(|checkout| s.start(&mut s.command(&checkout, &["publish"]))) {
        let finished = runner.finish();
        assert!(matches!(finished.code, Some(0 | HELD)), "{finished}");
    }
    s.publish().exits(0);
    assert_eq!(s.site.states(), Vec::from_iter((0..12).map(|number| format!("p{number:02} publish"))));
    assert_eq!([WriteKind::Create, WriteKind::Term].map(|kind| s.count(kind)), [12, 1]);
}

#[test]
fn a_killed_runners_create_is_waited_for() {
    let s = Scenario::new();
    s.merge_tea();
    let sent = s.catch(WriteKind::Create, Fault::Park);
    let runner = s.start(&mut s.command(&s.checkout(), &["publish"]));
    sent();
    runner.signal("KILL");
    s.proxy.heal();
    s.publish().exits(HELD);
    s.proxy.deliver();
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_signal_records_the_rest_as_never_sent() {
    for signal in ["INT", "TERM"] {
        let s = Scenario::new();
        s.configure("", "settle = \"10m\"");
        (0..130).for_each(|number| s.post(&format!("p{number}"), ""));
        s.merge();
        let sent = s.catch(WriteKind::Create, Fault::DelayReply(Duration::from_secs(10)));
        let runner = s.start(&mut s.command(&s.checkout(), &["publish"]));
        sent();
        runner.signal(signal);
        runner.finish().exits(1).says("interrupted");
        assert_eq!(s.status_of("p129")["state"], "new");
        s.proxy.heal();
        s.publish().exits(0).says("130 published");
        assert_eq!(s.count(WriteKind::Create), 130);
    }
}

#[test]
fn a_refused_push_means_no_write() {
    let s = Scenario::new();
    s.merge_tea();
    s.hook("pre-receive", "echo protected branch >&2; exit 1");
    s.publish().exits(1).says("protected branch").says("1 new");
    assert!(s.proxy.writes().is_empty());
    s.hook("pre-receive", "");
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_push_that_lands_without_a_reply_is_known_by_its_nonce() {
    let s = Scenario::new();
    s.merge_tea();
    s.hook("reference-transaction", "[ \"$1\" != committed ] || kill -KILL $PPID");
    s.publish().exits(0);
    s.assert_tea_published_once();
    assert!(!s.git(&s.remote, &["grep", "-h", "result", "main", "--", "ledger"]).contains("not-sent"));
}

#[test]
fn outcomes_that_could_not_be_pushed_are_found_by_the_next_run() {
    let s = Scenario::new();
    s.merge_tea();
    s.hook("pre-receive", "[ ! -e accepted-one ] && touch accepted-one");
    s.publish().exits(1).says("not recorded");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.hook("pre-receive", "");
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_write_is_not_sent_once_half_of_settle_has_passed() {
    let s = Scenario::new();
    s.configure("", "settle = \"2s\"");
    s.merge_tea();
    s.hook("post-receive", "sleep 1.1");
    s.publish().exits(HELD).says("stopped early");
    assert!(s.proxy.writes().is_empty());
    assert_eq!(s.status_of("tea")["state"], "new");
}
