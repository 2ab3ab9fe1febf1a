//! How many pushes a run takes, and large waves, which are recorded a part at a time.

use slotpress::sandbox::{Taxonomy, WriteKind};

use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(a_post_with_images_and_new_terms_takes_five_pushes);

/// The subjects of the commits since this one, oldest first.
fn subjects_since(s: &Scenario, commit: &str) -> Vec<String> {
    let log = s.git(&s.remote, &["log", "--reverse", "--format=%s", &format!("{commit}..main")]);
    log.lines().map(str::to_owned).collect()
}

fn merge_drafts(s: &Scenario, number: usize) -> String {
    s.configure("", "settle = \"10m\"");
    (0..number).for_each(|number| s.post(&format!("p{number:03}"), "draft: true"));
    s.merge();
    s.tip()
}

fn a_post_with_images_and_new_terms_takes_five_pushes(s: Scenario) {
    s.configure("", "settle = \"10m\"");
    s.publish_tea();
    (0..3).for_each(|number| s.write(&format!("content/{number}.png"), png(number)));
    s.post_with(
        "walk",
        "image: 0.png\ntags: [moss, rain]\ncategories: [Outside]",
        "![A](1.png) ![B](2.png) [Tea](tea.md)",
    );
    s.merge();
    let merged = s.tip();
    s.publish().exits(0).says("uploading 3 files, adding 3 tags and categories");
    assert_eq!(subjects_since(&s, &merged).len(), 5);
    assert_eq!(s.site.states(), ["tea publish", "walk publish"]);
    assert_eq!(s.site.terms(s.site.post("walk").id, Taxonomy::Tag), ["moss", "rain"]);
    s.assert_at_rest(0);
}

#[test]
fn a_slow_push_is_made_while_the_writes_before_it_are_sent() {
    let s = Scenario::new();
    let merged = merge_drafts(&s, 320);
    s.hook("pre-receive", "sleep 2");
    s.publish().exits(0).says("making 320 drafts");
    let subjects = subjects_since(&s, &merged);
    assert_eq!((subjects.len(), &*subjects[0]), (3, "blog: create intended ×300"), "{subjects:?}");
    assert!(subjects[1].ends_with("intended ×20") && !subjects[1].contains("×300"), "{subjects:?}");
    assert_eq!((s.site.states().len(), s.count(WriteKind::Create)), (320, 320));
}

#[test]
fn a_part_that_the_remote_refuses_is_never_sent() {
    let s = Scenario::new();
    merge_drafts(&s, 320);
    s.hook("pre-receive", "read old new ref; git log -1 --format=%s $new | grep -qv 'intended ×20$'");
    s.publish().exits(1).says("refused the push");
    assert!((1..=300).contains(&s.count(WriteKind::Create)));
    s.hook("pre-receive", "");
    s.publish().exits(0);
    assert_eq!((s.site.states().len(), s.count(WriteKind::Create)), (320, 320));
}

#[test]
fn reconcile_lists_a_large_site_only_if_it_has_posts_that_git_lacks() {
    let s = Scenario::new();
    s.configure("", "settle = \"10m\"");
    (0..210).for_each(|number| s.post(&format!("p{number}"), ""));
    s.merge_and_publish().exits(0);
    let lists = || {
        s.proxy
            .calls()
            .iter()
            .filter(|call| call.route == "/wp/v2/posts" && call.target.contains("status=publish"))
            .count()
    };
    s.ci(&["reconcile"]).exits(0);
    assert_eq!(lists(), 1);
    s.site
        .editor()
        .create("posts", serde_json::json!({"title": "Theirs", "slug": "theirs", "status": "publish"}));
    s.ci(&["reconcile"]).says("only on the site").says("theirs");
}
