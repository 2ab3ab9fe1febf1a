//! The warnings and annotations of `slotpress check`.

use crate::support::Finished;
use crate::support::Scenario;

fn in_actions(s: &Scenario, args: &[&str]) -> Finished {
    s.start(s.command(&s.writer, args).env("GITHUB_ACTIONS", "true")).finish()
}

#[test]
fn errors_become_annotations_in_actions_only() {
    let s = Scenario::new();
    s.post("tea, hot", "slot: soon");
    assert!(!s.run(&["check"]).exits(1).stdout.contains("::error"));
    in_actions(&s, &["check"]).exits(1).says("::error file=content/tea%2C hot.md,line=3,title=slotpress::");
    assert_eq!(in_actions(&s, &["check", "--format", "json"]).json()["errors"][0]["line"], 3);
}

#[test]
fn a_broken_config_is_annotated_too() {
    let s = Scenario::new();
    s.configure("aprovals = 1", "");
    in_actions(&s, &["check"]).exits(1).says("::error file=slotpress.toml,line=2,");
    assert_eq!(s.run(&["check", "--format", "json"]).exits(1).json()["errors"][0]["file"], "slotpress.toml");
}

#[test]
fn an_unknown_base_is_one_error_among_the_others() {
    let s = Scenario::new();
    s.post("tea", "slot: soon");
    s.run(&["check", "--base", "nowhere"]).exits(1).says("`nowhere` names no commit").says("2 errors");
}

#[test]
fn warnings_fail_nothing() {
    let s = Scenario::new();
    s.post("tea", "slot: 2024-02-01 07:30");
    s.post("rice", "");
    s.merge();
    s.run(&["publish"]).exits(0);
    s.edit("tea", "2024", "2094");
    s.git(&s.writer, &["rm", "content/rice.md"]);
    s.post("menu", "type: page\nslot: 2094-01-01 08:00");
    s.post("soup", "type: page\nparent: menu");
    s.post_with("map", "", "<iframe src=\"https://example.com\"></iframe>");
    s.post_with("code", "", "Write `<script>` here.");
    let check = s.run(&["check"]);
    check.exits(0).says("content/tea.md:3: `tea` is live on blog and stays so");
    check.says("their files are gone: rice").says("`timeout` (1m) is over half of `settle` (4s)");
    check
        .says("content/soup.md: this is due before its parent")
        .says("content/map.md: WordPress strips <iframe>");
    assert_eq!(check.stdout.matches("warning:").count(), 5);
}

#[test]
fn the_columns_of_status_line_up() {
    let s = Scenario::new();
    s.post("tea", "slot: 2090-01-01 07:30:15");
    s.post("pie", "draft: true");
    let table = s.run(&["status", "--all"]).stdout;
    let columns: Vec<_> = table.lines().filter_map(|row| row.find("next:")).collect();
    assert_eq!(columns, [columns[0]; 2], "{table}");
}

#[test]
fn no_control_character_reaches_an_annotation_or_a_comment() {
    let s = Scenario::new();
    s.post_with("a\x1b[31mb", "slot: \"\\e[31m\\a\"", "[a](<\x1b[0m\x07.md>)");
    for args in [&["check"][..], &["plan", "--format", "markdown"], &["status", "--format", "markdown"]] {
        let shown = in_actions(&s, args).stdout;
        assert!(!shown.is_empty() && !shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

#[test]
fn unknown_keys_are_named_with_their_files_until_the_config_declares_them() {
    let s = Scenario::new();
    (0..7).for_each(|number| s.post(&format!("p{number}"), "layout: wide\nShow-Toc: true"));
    s.post("tea", "tgas: [green]\ntype: blog");
    s.post("ink", "drafts: 3");
    let check = s.run(&["check"]);
    check.exits(1).says("content/tea.md: keys with no effect: tgas, type").says("unknown key `drafts`");
    check.says("Show-Toc, layout; in content/p0.md, content/p1.md").says("content/p4.md and 2 more");

    s.configure("theme_keys = ['layout', 'show_toc', 'type', 'drafts', 'draft']", "");
    s.post("sketch", "draft: true");
    let check = s.run(&["check"]);
    check.exits(0).says("content/tea.md: keys with no effect: tgas\n");
    assert_eq!(check.stdout.matches("no effect").count(), 1);
    // A key of slotpress's own keeps its meaning.
    s.run(&["status", "--state", "untimed"]).says("sketch");

    s.configure("theme_keys = ['og_*']", "");
    s.run(&["check"]).exits(1).says("slotpress.toml:2: `theme_keys` must be a list of names");
}
