//! Setting a blog up, and writing and reviewing posts before they are merged.

use insta::assert_snapshot;

use super::transcript::Transcript;
use super::{FUTURE, PAST};
use crate::support::{Scenario, png};

#[test]
fn a_new_blog() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    let blog = s.writer.with_file_name("blog");
    s.git(&s.writer, &["init", "--initial-branch=main", blog.to_str().unwrap()]);
    t.run_in(&blog, "check");
    t.run_in(&blog, "init --url https://blog.example.com --timezone Asia/Kuala_Lumpur --ci github");
    t.run_in(&blog, r#"new "Morning brief" --slot "2099-03-05 07:30""#);
    t.run_in(&blog, r#"new "Evening brief" --slot "2099-03-05 07:30""#);
    t.run_in(&blog, "check");
    assert_snapshot!(t.text());
}

#[test]
fn posts_with_errors() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("tea", PAST);
    s.post("rice", "slot: soon");
    s.post_with("milk", FUTURE, "![A cup](cup.png)");
    t.run("check");
    t.run("check --format json");
    t.run("plan");
    t.run("status");
    t.run("log tee");
    assert_snapshot!(t.text());
}

#[test]
fn a_pull_request() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post_with("tea", PAST, "Steep the leaves for three minutes, then pour.");
    s.merge();
    t.ci("publish");
    t.note("A branch edits the live post, and adds one with an image.");
    s.edit("tea", "three minutes", "four minutes");
    s.write("content/cup.png", png(1));
    s.post_with("milk", &format!("{FUTURE}\ntags: [dairy]"), "Warm it first.\n\n![A cup](cup.png)");
    s.commit();
    t.run("check --base origin/main");
    t.run("plan");
    t.run("plan --format markdown");
    t.note("The branch also changes the config.");
    s.configure("approvals = 1", "attempts = 2");
    s.commit();
    t.run("plan --base origin/main");
    t.run("plan --base origin/main --format markdown");
    assert_snapshot!(t.text());
}

#[test]
fn the_calendar() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.configure("slots = ['07:30']", "");
    s.post("tea", PAST);
    s.post("milk", FUTURE);
    s.post("rice", "slot: 2099-03-05 18:00\ndraft: true");
    t.run("calendar --month 2024-03");
    t.run("calendar --month 2099-03");
    assert_snapshot!(t.text());
}

#[test]
fn the_doctor() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.configure("", "timeout = '30s'\nsettle = '1m'");
    s.post("tea", PAST);
    s.merge();
    t.run("doctor");
    t.note("A post has an error, and the config names a variable that is not set.");
    s.configure("", "password_env = 'BLOG_PASSWORD'");
    s.post("rice", "slot: soon");
    t.run("doctor");
    t.run("doctor --format json");
    assert_snapshot!(t.text());
}

#[test]
fn wide_characters_keep_the_columns_straight() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    s.post("绿茶", PAST);
    s.post("oolong", FUTURE);
    t.run("status");
    assert_snapshot!(t.text());
}
