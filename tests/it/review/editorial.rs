//! What plans and calendars tell an editor: whose post it is, where it goes, and who will see it.

use super::plan::{publish, texts};
use crate::support::{Scenario, on_both_sites};

on_both_sites!(a_private_post_is_never_called_published);

const FOR_PEOPLE: [&[&str]; 5] = [
    &["plan"],
    &["plan", "--format", "markdown"],
    &["calendar"],
    &["calendar", "--format", "html"],
    &["calendar", "--format", "ics"],
];

#[test]
fn every_form_has_the_title_and_the_author() {
    let s = Scenario::new();
    s.post("tea", "slot: 2031-03-05 07:30\nauthor: Ann <b>Lee");
    for args in FOR_PEOPLE {
        s.run(args).exits(0).says("About tea").says("Ann ");
    }
    assert!(!s.run(&["calendar", "--format", "html"]).stdout.contains("<b>"));
    for (command, list) in [("plan", "posts"), ("calendar", "slots"), ("status", "posts")] {
        assert_eq!(texts(&s.run(&[command, "--format", "json"]).json()[list], "author"), ["Ann <b>Lee"]);
    }
    let long = "tea ".repeat(30) + "leaves";
    s.edit("tea", "About tea", &long);
    s.run(&["plan"]).says(&long);
    s.run(&["status"]).says("tea…, by Ann");
}

#[test]
fn a_timed_draft_is_told_from_an_untimed_one() {
    let s = Scenario::new();
    s.post("tea", "slot: 2031-03-05 07:30");
    s.post("sketch", "slot: 2031-03-05 08:30\ndraft: true");
    s.write("content/idea.md", "---\ntitle: An idea\n---\nSome day.");
    let plan = s.run(&["plan"]);
    plan.says("It has no time, so it stays a draft.").says("It stays a draft, even when its time comes.");
    plan.says("3 posts: 1 to publish later, 2 to stay in draft.");
    publish(&s);
    s.run(&["calendar"]).says(
        "Wed 2031-03-05  07:30  timed      tea  About tea
                08:30  draft      sketch  About sketch  (stays a draft)
No time yet            draft      idea  An idea\n",
    );
    s.run(&["calendar", "--format", "html"]).says("No time yet").says("An idea");
    let json = s.run(&["calendar", "--format", "json"]).json();
    assert_eq!(texts(&json["slots"], "state"), ["draft", "draft"]);
    assert_eq!([0, 1].map(|slot| json["slots"][slot]["goes_live"].is_string()), [true, false]);
    assert_eq!(texts(&json["untimed"], "id"), ["idea"]);
}

fn a_private_post_is_never_called_published(s: Scenario) {
    let assert_private = |text: String| {
        assert!(text.contains("private") && !text.contains("publish") && !text.contains("live"), "{text}");
    };
    s.post("memo", "status: private\nslot: 2024-03-05 07:30");
    assert_private(s.run(&["plan"]).stdout);
    s.merge();
    assert_private(s.ci(&["publish"]).stdout);
    s.pull();
    s.edit("memo", "All on", "More on");
    for args in [&["plan"][..], &["status"], &["status", "--all"], &["calendar", "--month", "2024-03"]] {
        assert_private(s.run(args).stdout);
    }
    s.run(&["log", "memo"]).says("Now private");
    let post = &s.run(&["status", "--format", "json"]).json()["posts"][0];
    assert_eq!((post["state"].as_str(), post["private"].as_bool()), (Some("published"), Some(true)));
    s.edit("memo", "status: private\n", "");
    s.run(&["plan"]).says("make the private post public").says("goes live: at once\n");
}

#[test]
fn a_correction_does_not_go_live_again() {
    let s = Scenario::new();
    s.post("tea", "date: 2007-03-05");
    publish(&s);
    s.edit("tea", "All on", "More on");
    let assert_undated = || {
        for args in &FOR_PEOPLE[..2] {
            let shown = s.run(args).stdout;
            assert!(
                shown.contains("More") && !shown.contains("goes live") && !shown.contains("2007"),
                "{shown}"
            );
        }
    };
    assert_undated();
    s.commit();
    s.run(&["hold", "tea", "--reason", "legal"]).exits(0);
    assert_undated();
}

#[test]
fn a_post_is_listed_once_for_the_sites_of_the_branch_at_hand() {
    let s = Scenario::new();
    let others = "[sites.news]\nurl = 'https://news.example.com'\n\
                  [sites.staging]\nurl = 'https://staging.example.com'\nbranch = 'next'";
    s.configure("", others);
    s.merge();
    s.git(&s.writer, &["push", "origin", "main:next"]);
    s.git(&s.writer, &["switch", "--create", "feature"]);
    s.post("tea", "slot: 2031-03-05 07:30");
    for args in FOR_PEOPLE {
        let shown = s.run(args);
        shown.exits(0).says("--site staging");
        let once = if args.contains(&"markdown") { "| `tea on blog, news` |" } else { "About tea" };
        assert_eq!(shown.stdout.matches(once).count(), 1, "{}", shown.stdout);
        assert!(shown.stdout.contains("news") && !shown.stdout.contains("staging"), "{}", shown.stdout);
    }
    let sites = |args: &[&str], target: &str| {
        let mut plan = s.command(&s.writer, &[&["plan"], args].concat());
        let shown = s.start(plan.env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", target)).finish().stdout;
        shown.lines().next().unwrap().replace("  About tea", "")
    };
    assert_eq!(sites(&["--base", "origin/next"], ""), "tea on staging");
    assert_eq!(sites(&["--base", "origin/main"], ""), "tea on blog, news");
    assert_eq!(sites(&["--base", &s.tip()], "next"), "tea on staging");
    assert_eq!(sites(&["--base", &s.tip()], ""), "tea on blog, news, staging");
    assert_eq!(sites(&["--site", "staging"], ""), "tea on staging");
    s.git(&s.writer, &["switch", "next"]);
    assert_eq!(sites(&[], ""), "tea on staging");
    let json = s.run(&["plan", "--format", "json"]).json();
    assert_eq!(texts(&json["posts"], "site"), ["blog", "news", "staging"]);
}

#[test]
fn an_expiry_shows_in_every_form_and_takes_no_slot() {
    let s = Scenario::new();
    s.configure("slots = ['18:00']", "");
    s.post("offer", "expires: 2031-03-12 18:00");
    let expires = "expires: 2031-03-12 18:00 +08 (2031-03-12 10:00 UTC)";
    s.run(&["plan"]).says("publish. It comes down when it expires.").says(expires);
    publish(&s);
    for args in &FOR_PEOPLE[..2] {
        s.run(args).exits(0).says("1 post: 1 to expire.").says(expires);
    }
    s.run(&["status"]).says("Coming\n2031-03-12 18:00 +08  expires  offer  About offer\n");
    s.run(&["calendar"])
        .says("Wed 2031-03-12  18:00  expires    offer  About offer\n                18:00  free");
    s.run(&["calendar", "--format", "html"]).says("<span class=\"state\">expires</span>");
    s.run(&["calendar", "--format", "ics"]).says("SUMMARY:Expires: About offer").says("20310312T100000Z");
    for (command, list) in [("plan", "posts"), ("calendar", "expiries"), ("status", "posts")] {
        let json = s.run(&[command, "--format", "json"]).json();
        assert_eq!(texts(&json[list], "expires"), ["2031-03-12T10:00:00Z"]);
    }

    s.edit("offer", "2031-03", "2024-03");
    let plan = s.run(&["plan"]);
    plan.says("take the live post down").says("expired: 2024-03-12 18:00");
    plan.says("expires: 2031-03-12 18:00 +08 → 2024-03-12 18:00 +08");
    s.run(&["status"]).says("next run  comes down  offer");
    publish(&s);
    s.run(&["status", "--state", "expired"]).says("expired  offer").says("blog: 1 expired");
    s.run(&["plan"]).says("Nothing to do.");
}
