//! `plan --comment`.

use http::Method;

use super::on_every_forge;
use super::rig::{Fault, Rig};

on_every_forge!(the_plan_is_one_comment);

fn the_plan_is_one_comment(r: Rig) {
    const MARKER: &str = "<!-- slotpress plan -->";
    const LOOK_ALIKES: usize = 35;
    r.s.post("tea", "title: First");
    let number = r.propose("tea");
    let (place, plan) = (r.on_pull(number), format!("plan --base origin/main --comment {number}"));
    for _ in 0..LOOK_ALIKES {
        r.comment("eve", &place, MARKER);
    }
    let own = || {
        let comments = r.comments(&place);
        assert!(comments.len() == LOOK_ALIKES + 1 && comments[0].text == MARKER, "{comments:?}");
        comments[LOOK_ALIKES].text.clone()
    };

    // A job's checkout has one commit of one branch.
    let checkout = r.s.checkout().join("job");
    let remote = format!("file://{}", r.s.remote.display());
    r.s.git(&r.s.writer, &["clone", "--depth=1", "--branch=tea", &remote, checkout.to_str().unwrap()]);
    r.once(Method::POST, r.word("/notes", "/comments"), Fault::LoseReply);
    r.run_in(&checkout, &plan).exits(0).says("First");
    r.assert_faults_happened();
    assert!(own().contains("First"));

    r.comment("bot", &place, &format!("{MARKER}\n\nFrom a job that ran at the same time"));
    r.s.post("tea", "slot: teatime");
    r.run_in(&r.s.writer, &format!("{plan} --check failure")).exits(1);
    assert!(own().contains("The check failed") && !own().contains("First"));

    r.s.write("slotpress.toml", "timezone = ");
    r.run_in(&r.s.writer, &plan).exits(1);
    assert!(own().contains("slotpress.toml:1"), "{}", own());
}
