//! An edit in git to a post that was written on the site.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use slotpress::sandbox::{Fault, PluginMode, WriteKind};

use super::{assert_at_rest, editor_replaces, existing, paragraph, publish};
use crate::plugin::install;
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(
    a_lost_edit_is_replayed_as_it_was,
    edits_and_pulls_change_only_their_words,
    terms_that_share_a_name_go_by_their_slugs,
    a_link_that_is_also_a_file_stays_the_sites_address
);
on_real_site!(the_page_and_its_excerpt_differ_by_the_word_alone);

const CLASSIC: &str = "A <b>first</b> <a href=\"/pricing/\">line</a>.\n\n<h2>Rates</h2>\n\
    <ul><li>One</li><li>Another</li></ul>\n\n<table><tr><th>Term</th><td>Short</td></tr></table>\n\n\
    <blockquote>Quoted, with a wrod.</blockquote>";
const BLOCKS: &str = "<!-- wp:heading -->\n<h2>Rates</h2>\n<!-- /wp:heading -->\n\n\
    <!-- wp:list -->\n<ul><li>A wrod</li></ul>\n<!-- /wp:list -->";

fn edits_and_pulls_change_only_their_words(s: Scenario) {
    existing(&s, "posts", "old", json!({"content": CLASSIC}));
    let mut expected = s.site.post("old").content;
    s.decide(&["import"]);
    editor_replaces(&s, "old", "Another", "Two");
    expected = expected.replace("Another", "Two");
    s.decide(&["pull", "old"]);
    for (old, new) in [("wrod", "word"), ("Short", "Long"), ("word", "wrod"), ("Rates", "Fees")] {
        s.edit("2020/old", old, new);
        publish(&s);
        expected = expected.replace(old, new);
        assert_eq!(s.site.post("old").content, expected);
    }
    assert_at_rest(&s);
}

fn a_link_that_is_also_a_file_stays_the_sites_address(s: Scenario) {
    s.write("content/brochure", "A file.");
    s.write("content/menu", "Another.");
    s.merge();
    let linked = paragraph("See <a href=\"/brochure\">this</a>.");
    existing(
        &s,
        "posts",
        "old",
        json!({"content": format!("{linked}\n\n{}\n\n{}", paragraph("A wrod."), paragraph("Soup."))}),
    );
    s.decide(&["import"]);
    assert!(s.read("content/2020/old.md").ends_with(&format!("{linked}\n\nA wrod.\n\nSoup.\n")));
    editor_replaces(&s, "old", "Soup", "<a href=\"/menu\">Soup</a>");
    s.decide(&["sync"]);
    let expected = s.site.post("old").content.replace("wrod", "word");
    s.edit("2020/old", "wrod", "word");
    publish(&s);
    assert_eq!((s.site.post("old").content, s.site.media().len()), (expected, 0));
    assert_at_rest(&s);
}

fn a_lost_edit_is_replayed_as_it_was(s: Scenario) {
    install(&s.site, PluginMode::Enforce);
    s.configure("", "settle = \"10m\"");
    s.merge();
    existing(&s, "posts", "old", json!({"content": CLASSIC}));
    let expected = s.site.post("old").content.replace("wrod", "word");
    s.decide(&["import"]);
    s.edit("2020/old", "wrod", "word");
    let is_first = AtomicBool::new(true);
    s.proxy.set_rule(move |call| {
        let is_update = call.writes.iter().any(|write| write.kind == WriteKind::Update);
        (is_update && is_first.swap(false, Ordering::Relaxed)).then_some(Fault::Park)
    });
    publish(&s);
    s.proxy.deliver();
    let updates = s.proxy.writes().into_iter().filter(|write| write.kind == WriteKind::Update);
    let keys = Vec::from_iter(updates.map(|write| write.key));
    assert!(keys.len() == 2 && keys[0] == keys[1], "{keys:?}");
    assert_eq!(s.site.post("old").content, expected);
    assert_at_rest(&s);
}

fn the_page_and_its_excerpt_differ_by_the_word_alone(s: Scenario) {
    let ids = [("classic", CLASSIC), ("blocks", BLOCKS)]
        .map(|(slug, content)| existing(&s, "posts", slug, json!({"content": content})));
    let shown = |id| {
        let post = s.site.editor().get(&format!("/wp/v2/posts/{id}")).body;
        format!("{} {}", post["content"]["rendered"], post["excerpt"]["rendered"])
    };
    let expected = ids.map(|id| shown(id).replace("wrod", "word"));
    s.decide(&["import"]);
    assert!(s.read("content/2020/classic.md").contains("[line](/pricing/)"));
    s.edit("2020/classic", "wrod", "word");
    s.edit("2020/blocks", "wrod", "word");
    publish(&s);
    assert_eq!(ids.map(shown), expected);
}

fn terms_that_share_a_name_go_by_their_slugs(s: Scenario) {
    let tags = ["sport-fr", "sport-en"]
        .map(|slug| s.site.editor().create("tags", json!({"name": "Sport", "slug": slug})).id());
    existing(&s, "posts", "match", json!({"tags": [tags[1]]}));
    s.decide(&["import"]);
    assert!(s.read("content/2020/match.md").contains("tags: [sport-en]\n"));
    assert_at_rest(&s);
}

#[test]
fn plan_warns_of_a_block_that_classic_content_cannot_hold() {
    let s = Scenario::new();
    existing(&s, "posts", "old", json!({"content": CLASSIC}));
    s.decide(&["import"]);
    let alerts = || -> Value {
        s.run(&["plan", "--base", "origin/main", "--format", "json"]).exits(0).json()["alerts"].clone()
    };
    s.edit("2020/old", "wrod", "word");
    assert_eq!(alerts(), json!([]));
    s.edit("2020/old", "## Rates", "<!-- wp:latest-posts /-->");
    assert!(alerts().to_string().contains("classic content"));
}

#[test]
fn only_a_body_from_the_site_costs_a_read() {
    let s = Scenario::new();
    existing(&s, "posts", "old", json!({}));
    s.decide(&["import"]);
    s.post_with("own", "", "All on own.");
    publish(&s);
    let [own, old] = ["own", "2020/old"].map(|post| {
        let before = s.proxy.calls().len();
        s.edit(post, "All on", "More on");
        publish(&s);
        s.proxy.calls().len() - before
    });
    assert_eq!(old, own + 1);
}
