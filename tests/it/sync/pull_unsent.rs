//! `pull` while the site lacks something of the file: an address, or a change that was merged.

use serde_json::json;
use slotpress::sandbox::{Fault, User, WriteKind};

use super::{assert_at_rest, editor_replaces, editor_sets, existing, publish, token};
use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(
    paths_that_were_not_filled_in_stay_paths,
    a_path_in_a_block_that_markdown_cannot_spell_is_still_filled_in,
    a_body_whose_paths_were_not_filled_in_cannot_be_accepted,
    a_withheld_link_survives_in_a_body_that_was_accepted,
    a_correction_whose_write_was_lost_survives,
    a_take_down_whose_write_was_lost_survives,
    a_publish_that_was_lost_or_undone_is_a_conflict,
    a_correction_that_the_site_altered_is_a_conflict,
    a_title_only_edit_makes_no_conflict,
    a_title_only_edit_of_an_imported_post_makes_no_conflict,
    a_title_only_edit_after_an_unsent_merge_makes_no_conflict
);

/// The next run's writes by id never arrive, and then an editor retitles the post.
fn lose_and_retitle(s: &Scenario) {
    s.merge();
    s.proxy.set_rule(|call| call.has(WriteKind::Update).then_some(Fault::Swallow));
    s.ci(&["publish"]).exits(3);
    s.proxy.heal();
    s.settle();
    editor_sets(s, "tea", json!({"title": "Better"}));
    s.ci(&["reconcile"]).exits(3);
    s.pull();
}

/// A draft that has the address of `milk`, and its other paths as they are written.
fn half_filled_draft(s: &Scenario) {
    s.post("milk", "");
    publish(s);
    s.write("content/red kite.png", png(1));
    s.post("soup", "");
    s.post_with(
        "tea",
        "",
        "A wrod on [soup](soup.md) and [milk](milk.md).\n\n![Kite](<red kite.png>)\n\nEdn.",
    );
    lose_and_retitle(s);
    assert!(s.site.post("tea").content.contains("\"soup.md\""));
}

#[track_caller]
fn assert_goes_live_whole(s: &Scenario) {
    publish(s);
    let tea = s.site.post("tea");
    assert_eq!(tea.status, "publish");
    assert!(!tea.content.contains(".md") && !tea.content.contains("src=\"red"), "{}", tea.content);
    assert_at_rest(s);
}

fn paths_that_were_not_filled_in_stay_paths(s: Scenario) {
    half_filled_draft(&s);
    let mut expected = s.read("content/tea.md").replace("About tea", "Better");
    s.decide(&["pull", "tea"]);
    for (old, new) in [("wrod", "word"), ("Kite", "A kite"), ("Edn", "End")] {
        editor_replaces(&s, "tea", old, new);
        s.decide(&["pull", "tea"]);
        expected = expected.replace(old, new);
        assert_eq!(s.read("content/tea.md"), expected);
    }
    assert_goes_live_whole(&s);
}

fn a_path_in_a_block_that_markdown_cannot_spell_is_still_filled_in(s: Scenario) {
    half_filled_draft(&s);
    let centred = "{\"align\":\"center\"} -->\n<p class=\"has-text-align-center\">A wrod";
    editor_replaces(&s, "tea", "-->\n<p>A wrod", centred);
    s.decide(&["pull", "tea"]);
    assert_goes_live_whole(&s);
    assert!(s.site.post("tea").content.contains("has-text-align-center"));
}

fn a_body_whose_paths_were_not_filled_in_cannot_be_accepted(s: Scenario) {
    half_filled_draft(&s);
    for (old, new) in [("wrod", "word"), ("Edn", "End")] {
        editor_replaces(&s, "tea", old, new);
        s.ci(&["reconcile"]).exits(3);
        s.pull();
        s.run(&["resolve", "tea", "--accept", "--reason", "checked"]).exits(1).says("slotpress pull tea");
        s.decide(&["pull", "tea"]);
    }
    assert_goes_live_whole(&s);
}

fn a_withheld_link_survives_in_a_body_that_was_accepted(s: Scenario) {
    s.post("deal", "slot: 2041-03-05 07:30");
    s.post_with("tea", "", "See [the news](deal.md).\n\nSoon.");
    publish(&s);
    let filed = s.read("content/tea.md");
    editor_replaces(&s, "tea", "Soon", "Very soon");
    s.ci(&["reconcile"]).exits(3);
    s.decide(&["resolve", "tea", "--accept", "--reason", "checked"]);
    s.decide(&["pull", "tea"]);
    assert_eq!(s.read("content/tea.md"), filed.replace("Soon", "Very soon"));
}

fn a_correction_whose_write_was_lost_survives(s: Scenario) {
    s.post_with("tea", "excerpt: Up 12%", "Profit was 12%.");
    publish(&s);
    s.write("content/tea.md", s.read("content/tea.md").replace("12%", "21%"));
    let merged = s.read("content/tea.md");
    lose_and_retitle(&s);
    s.decide(&["pull", "tea"]);
    assert_eq!(s.read("content/tea.md"), merged.replace("About tea", "Better"));
    publish(&s);
    assert!(s.site.post("tea").content.contains("21%"));
    assert_at_rest(&s);
}

fn a_take_down_whose_write_was_lost_survives(s: Scenario) {
    s.post("tea", "");
    publish(&s);
    s.edit("tea", "title:", "draft: true\ntitle:");
    lose_and_retitle(&s);
    s.decide(&["pull", "tea"]);
    publish(&s);
    assert_eq!(s.site.states(), ["tea draft"]);
}

fn a_publish_that_was_lost_or_undone_is_a_conflict(s: Scenario) {
    s.post("tea", "");
    lose_and_retitle(&s);
    let conflict = s.run(&["pull", "tea"]);
    conflict.exits(1).says("status");
    let (marked, markers) =
        (s.read("content/tea.md"), "<<<<<<< git\n=======\ndraft: true\n>>>>>>> WordPress\n");
    assert!(marked.contains(markers), "{marked}");
    s.write("content/tea.md", marked.replace(markers, ""));
    s.run(&["pull", "tea", "--resolved", token(&conflict)]).exits(0);
    publish(&s);
    assert_eq!(s.site.states(), ["tea publish"]);
}

fn a_correction_that_the_site_altered_is_a_conflict(mut s: Scenario) {
    s.user = User::Author;
    s.post_with("tea", "", "Profit was 12%.");
    publish(&s);
    s.edit("tea", "12%", "<span onclick=\"more()\">21%</span>");
    s.merge();
    s.ci(&["publish"]).exits(3);
    s.pull();
    s.run(&["pull", "tea"]).exits(1).says("changed its content");
    assert!(s.read("content/tea.md").contains("onclick"));
}

/// An editor changes the title, and the save respells the body. Pulling that touches only the title.
#[track_caller]
fn pull_new_title(s: &Scenario, path: &str, title: &str, (old, new): (&str, &str)) {
    let (before, was) = (s.read(path), s.site.post("tea").title);
    editor_replaces(s, "tea", old, new);
    editor_sets(s, "tea", json!({"title": title}));
    let pulled = s.run(&["pull", "tea"]);
    pulled.exits(0).says("took WordPress's title");
    assert!(!pulled.stdout.contains("both sides"), "{pulled}");
    assert_eq!(s.read(path), before.replace(&was, title));
}

fn a_title_only_edit_makes_no_conflict(s: Scenario) {
    s.write("content/dot.png", png(1));
    s.post("milk", "");
    s.post_with("tea", "", "*One* on [milk](milk.md).\n\n![dot](dot.png)\n\n**Two**.");
    publish(&s);
    s.edit("tea", "Two", "Second");
    s.merge();
    pull_new_title(&s, "content/tea.md", "Better", ("<em>One</em>", "<i>One</i>"));
    pull_new_title(&s, "content/tea.md", "Best", ("<strong>Two</strong>", "<b>Two</b>"));
    editor_replaces(&s, "tea", "One", "First");
    s.run(&["pull", "tea"]).exits(0);
    publish(&s);
    assert!(["First", "Second"].iter().all(|word| s.site.post("tea").content.contains(word)));
    assert_at_rest(&s);
}

fn a_title_only_edit_of_an_imported_post_makes_no_conflict(s: Scenario) {
    existing(&s, "posts", "tea", json!({"content": "<p><b>One</b>.</p>\n<p>Two.</p>"}));
    s.decide(&["import"]);
    s.edit("2020/tea", "Two", "Second");
    s.merge();
    pull_new_title(
        &s,
        "content/2020/tea.md",
        "Better",
        ("<p><b>One</b>.</p>\n<p>Two.</p>", "<b>One</b>.\n\nTwo."),
    );
    pull_new_title(&s, "content/2020/tea.md", "Best", ("<b>One</b>", "<strong>One</strong>"));
    publish(&s);
    assert!(s.site.post("tea").content.contains("Second"));
}

fn a_title_only_edit_after_an_unsent_merge_makes_no_conflict(s: Scenario) {
    s.post_with("tea", "", "One.\n\n*Two*.\n\nThree.");
    publish(&s);
    editor_replaces(&s, "tea", "One", "First");
    s.edit("tea", "Three", "Third");
    s.merge();
    s.decide(&["pull", "tea"]);
    pull_new_title(&s, "content/tea.md", "Better", ("<em>Two</em>", "<i>Two</i>"));
    publish(&s);
    assert!(["First", "Third"].iter().all(|word| s.site.post("tea").content.contains(word)));
}
