//! `slotpress approve`.

use crate::support::{Scenario, png};

fn become_user(s: &Scenario, email: &str) {
    s.git(&s.writer, &["config", "user.email", email]);
}

/// The writer has merged `tea`, which shows an image, and a reviewer has taken over the clone.
fn awaiting(approvals: usize) -> Scenario {
    let s = Scenario::new();
    s.configure(&format!("approvals = {approvals}"), "");
    s.write("content/cup.png", png(1));
    s.post_with("tea", "slot: 2024-02-01 07:30", "All on tea. ![A cup](cup.png)");
    s.merge();
    become_user(&s, "ann@example.com");
    s
}

#[test]
fn a_post_goes_live_with_enough_different_people() {
    let s = awaiting(2);
    s.run(&["approve", "tea"]).exits(0).says("tea now has 1 of 2 approvals on blog");
    become_user(&s, "ANN@example.com");
    s.run(&["approve", "tea"]).exits(1).says("already approved");
    s.merge();
    s.ci(&["publish"]).exits(3);
    assert_eq!(s.site.states(), ["tea draft"]);
    become_user(&s, "bob@example.com");
    s.decide(&["approve", "content/tea.md"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn whoever_last_changed_the_file_or_an_image_may_not() {
    let s = awaiting(1);
    s.write("content/cup.png", png(2));
    s.commit();
    s.run(&["approve", "tea"]).exits(1).says("the last to change");
    become_user(&s, "writer@example.com");
    s.edit("tea", "All on", "More on");
    s.commit();
    become_user(&s, "Writer@Example.com");
    s.run(&["approve", "tea"]).exits(1).says("the last to change");
}

#[test]
fn only_committed_and_sound_content_is_approved() {
    let s = awaiting(1);
    let refuses = |words: &str| {
        s.run(&["approve", "tea"]).exits(1).says(words);
        s.git(&s.writer, &["checkout", "."]);
    };
    s.edit("tea", "All on", "More on");
    refuses("content/tea.md: uncommitted");
    s.write("content/cup.png", png(2));
    refuses("content/cup.png: uncommitted");
    s.write("slotpress.toml", s.read("slotpress.toml").replace("Asia/Kuala_Lumpur", "UTC"));
    refuses("slotpress.toml: uncommitted");
    s.edit("tea", "2024-02-01", "soon");
    refuses("cannot be approved with an error");
    s.post("rice", "");
    s.run(&["approve", "tea", "rice"]).exits(1).says("content/rice.md: uncommitted");
    assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD"]), s.tip());
    s.run(&["approve", "tea"]).exits(0);
}

#[test]
fn a_base_stands_for_every_post_that_the_branch_changes() {
    let s = awaiting(1);
    let approve = || s.run(&["approve", "--base", "origin/main"]);
    approve().exits(1).says("no commit since");
    become_user(&s, "writer@example.com");
    s.post("rice", "");
    s.commit();
    become_user(&s, "ann@example.com");
    assert!(!approve().exits(0).says("rice now has 1 of 1").stdout.contains("tea"));
    approve().exits(1).says("already approved");

    become_user(&s, "writer@example.com");
    s.write("content/cup.png", png(2));
    s.commit();
    become_user(&s, "ann@example.com");
    assert!(!approve().exits(0).says("tea now has 1 of 1").stdout.contains("rice"));
}
