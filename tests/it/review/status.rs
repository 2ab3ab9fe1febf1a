//! `status`: its overview and its filters.

use serde_json::json;

use super::plan::{publish, texts};
use crate::support::{Scenario, on_both_sites};

on_both_sites!(an_editors_change_is_noted_and_is_no_hold);

/// A post in each state that needs no fault, and one with errors.
fn newsroom() -> Scenario {
    let s = Scenario::new();
    s.post("tea", "");
    s.post("memo", "status: private");
    s.post("rice", "slot: 2031-03-05 07:30");
    s.post("sketch", "draft: true\nslot: 2031-03-06 07:30");
    publish(&s);
    s.post("milk", "slot: 2031-03-04 00:30\nauthor: Ann Lee");
    s.post("soup", "slot: 2031-03-07 07:30\nauthor: Ann Lee\nimage: gone.png");
    s
}

#[test]
fn it_leads_with_what_needs_a_person_then_what_is_coming() {
    let s = newsroom();
    s.edit("tea", "All on", "More on");
    let shown = s.run(&["status"]);
    shown.exits(3).says(
        "Coming
next run              changes    tea   About tea
2031-03-04 00:30 +08  goes live  milk  About milk, by Ann Lee
2031-03-05 07:30 +08  goes live  rice  About rice

blog: 1 published, 1 private, 1 timed, 1 draft, 2 new, 1 with errors\n",
    );
    let start = "Needs a person\nerror  soup  2031-03-07 07:30 +08  About soup, by Ann Lee\n";
    assert!(shown.stdout.starts_with(start) && !shown.stdout.contains("memo"), "{}", shown.stdout);
    s.configure("approvals = 1", "");
    s.run(&["status"]).says("About rice  (if approved)");
}

#[test]
fn filters_narrow_the_list_the_json_and_the_exit_code() {
    let s = newsroom();
    for (filter, ids, code) in [
        ("", "tea memo milk rice sketch soup", 3),
        ("--attention", "soup", 3),
        ("--state published", "tea", 0),
        ("--state private,error", "memo soup", 3),
        ("--state timed", "milk rice", 0),
        ("--state untimed", "sketch", 0),
        ("--state draft", "rice sketch", 0),
        ("--author ann", "milk soup", 3),
        ("--author ann --state timed", "milk", 0),
        ("--from 2031-03-04 --to 2031-03-05", "milk rice", 0),
        ("ABOUT content/ri", "rice", 0),
        ("nothing", "", 0),
    ] {
        let run =
            |more: &[&str]| s.run(&[&["status"], more, &Vec::from_iter(filter.split_whitespace())].concat());
        assert_eq!(texts(&run(&["--format", "json"]).exits(code).json()["posts"], "id").join(" "), ids);
        let text = run(&["--all"]).stdout;
        let rows = text.lines().filter(|line| line.contains("About "));
        assert_eq!(Vec::from_iter(rows.filter_map(|row| row.split_whitespace().nth(1))).join(" "), ids);
    }
    s.run(&["status", "--state", "live"]).exits(2).says("published");
    s.run(&["status", "--from", "soon"]).exits(2).says("2027-03-05");
}

#[test]
fn the_overview_of_600_posts_fits_a_page_and_says_where_the_rest_is() {
    let s = Scenario::new();
    for number in 0..200 {
        s.post(&format!("due-{number}"), "");
        s.post(&format!("later-{number}"), &format!("date: {}-01-01", 2100 + number));
        s.post(&format!("broken-{number}"), "image: gone.png");
    }
    let shown = s.run(&["status"]);
    for command in ["status --attention", "plan", "calendar"] {
        shown.says(&format!("… and 185 more in `slotpress {command}`"));
    }
    assert!(shown.stdout.lines().count() < 110, "{}", shown.stdout);
    assert_eq!(texts(&s.run(&["status", "--format", "json"]).json()["posts"], "id").len(), 600);
}

fn an_editors_change_is_noted_and_is_no_hold(s: Scenario) {
    s.post("tea", "");
    s.post("rice", "");
    publish(&s);
    s.site.editor().update("posts", s.site.post("tea").id, json!({"title": "A better title"}));
    s.ci(&["reconcile"]).exits(3);
    s.pull();
    let note = "Changed in WordPress\ntea  title  About tea\n  slotpress sync  #";
    s.run(&["status"]).exits(0).says("Nothing needs a person.").says(note).says("blog: 2 published\n");
    s.run(&["status", "--state", "edited"]).says(note).says("blog: 1 published\n");
    assert_eq!(
        s.run(&["status", "--format", "markdown"]).exits(0).stdout,
        "1 thing to look at. In an up-to-date clone, mend the file or run one of the commands, then push or merge.\n\n\
         ### 1 post changed in WordPress on `blog`\n\nNothing waits for this.\n\n\
         ```text\n  tea: title\n```\n\n```sh\nslotpress sync\n```\n"
    );
    let tea = &s.run(&["status", "--format", "json"]).json()["posts"][0];
    assert_eq!(
        json!([tea["state"], tea["concern"], tea["stop"], tea["site_changes"]]),
        json!(["published", "none", null, {"fields": ["title"], "remedy": "slotpress sync"}])
    );

    s.edit("tea", "About tea", "On tea");
    assert!(!s.run(&["status"]).exits(3).says("held tea").stdout.contains("Changed in WordPress"));
}
