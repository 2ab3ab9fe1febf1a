//! Diffs and the comment, from files in memory. `tests/it/review` holds plans to what runs really do.

use std::collections::HashSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;
use crate::model::config::Config;
use crate::model::content::Content;
use crate::model::ledger::Ledger;
use crate::support::clock::SystemClock;
use crate::support::files::MemoryFiles;

const CONFIG: &str = "timezone = 'Asia/Kuala_Lumpur'\nsites.blog.url = 'https://blog.example.com'\n";

/// What would act in a comment, each with the letter that our own words never use.
const TRAPS: [&str; 22] = [
    "`",
    "```",
    "~~~",
    "\n",
    "\n\n",
    " ",
    "|",
    "\\|",
    "\\",
    "@Ω",
    "Ω#1",
    "<b>Ω",
    "</code></summary>Ω",
    "</details>Ω",
    "[Ω](x:y)",
    "![Ω](https://example.com/)",
    "<!--",
    "-->",
    "\n/Ω",
    "\n::Ω",
    "##[Ω",
    "\u{202e}Ω",
];

fn seeded() -> Runs {
    Runs { rng_seed: RngSeed::Fixed(730), cases: 64, failure_persistence: None, ..Runs::default() }
}

fn lines(old: &str, new: &str) -> Vec<String> {
    words::lines(&words::diff(old, new)).collect()
}

fn file(name: &str, title: &str, body: &str) -> (String, String) {
    let front = crate::model::convert::yaml(&[
        ("title", title.into()),
        ("author", title.into()),
        ("date", "2031-03-05".into()),
    ]);
    (format!("content/{name}.md"), front + body)
}

/// The comment on a change that adds these files, and a decision on the first with this reason.
fn comment(files: Vec<(String, String)>, reason: &str) -> String {
    let config = Config::parse(CONFIG).unwrap();
    let files = MemoryFiles::from_iter(files);
    let (content, ledger) = (Content::load(&files, &config).unwrap(), Ledger::empty("blog"));
    let world = World::new(&config, &config.sites["blog"], &content, &ledger, Time::default());
    let first = world.ids().first().map_or("", |id| id);
    let absent = Decision::new(Action::Absent, &first.into(), Vec::new(), reason, &SystemClock);
    let base = Base {
        commit: "0".repeat(40),
        files: Arc::new(MemoryFiles::default()),
        config: config.clone(),
        content: Content::default(),
        untouched: HashSet::new(),
        added_decisions: [(
            ("blog".into(), first.into()),
            vec![Decision { reason: Some(reason.into()), ..absent }],
        )]
        .into(),
        touched_records: vec![reason.to_owned()],
    };
    markdown::render(&Plan::since(&base, &[world], &files))
}

/// Fails if a parser finds any of the users' text outside code, or any markup that is not ours.
#[track_caller]
fn assert_inert(comment: &str) {
    let summary = regex::Regex::new(r"^<details( open)?><summary><code>[^<>@]*</code></summary>$").unwrap();
    let mut in_block = false;
    for event in Parser::new_ext(comment, Options::all()) {
        let is_inert = match &event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_block = !in_block;
                true
            }
            Event::Text(text) => in_block || !text.contains(['Ω', '`']),
            Event::Html(html) => html.trim() == "</details>" || summary.is_match(html.trim()),
            Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => false,
            _ => true,
        };
        assert!(is_inert, "{event:?} in\n{comment}");
    }
    assert!(!comment.contains("##[") && !comment.contains('\u{202e}'), "{comment}");
    assert!(!comment.lines().any(|line| line.trim_start().starts_with("::") || line.starts_with('/')));
    assert!(comment.len() < 63_000, "{} bytes", comment.len());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_breaks_out_of_the_comment(
        texts in prop::array::uniform4(prop::collection::vec(prop::sample::select(&TRAPS[..]), 1..12)),
    ) {
        let [name, title, body, reason] = texts.map(|pieces| pieces.concat());
        let files = vec![file(&format!("a{}", name.replace('/', "")), &title, &body), file("b", &title, &format!("````\n{body}\n````"))];
        assert_inert(&comment(files, &reason));
    }

    #[test]
    fn a_diff_accounts_for_every_character(old in "[ab茶 \n<]{0,40}", new in "[ab茶 \n<]{0,40}") {
        // `<` keeps line ends significant, so that the spans hold both texts exactly.
        let (old, new) = (format!("<{old}<"), format!("<{new}<"));
        let spans = words::diff(&old, &new);
        prop_assume!(!spans.iter().any(|span| matches!(span, words::Span::Skipped(_))));
        let side = |is_old: bool| -> String {
            spans.iter().map(|span| match *span {
                words::Span::Same(text) => text,
                words::Span::Removed(text) if is_old => text,
                words::Span::Added(text) if !is_old => text,
                _ => "",
            }).collect()
        };
        prop_assert!((old == new && spans.is_empty()) || (side(true), side(false)) == (old.clone(), new.clone()));
    }
}

#[test]
fn a_huge_change_fits_and_says_what_it_left_out() {
    let body = "##[ Ω 茶 words\n".repeat(1500);
    let long = (0..3).map(|n| file(&format!("a{n}"), &"\u{202e}".repeat(5000), &body));
    let comment = comment(long.chain((0..400).map(|n| file(&format!("p{n}"), "Ω", "Ω"))).collect(), &body);
    assert_inert(&comment);
    for words in
        ["403 posts: 403 to publish later.", "rest of this diff is left out", "the rows of", "the details of"]
    {
        assert!(comment.contains(words), "no {words:?} in\n{comment}");
    }
}

#[test]
fn an_index_of_many_new_posts_is_planned_to_its_end() {
    let links: String = (0..50).map(|n| format!("- [A post](p{n}.md)\n")).collect();
    let posts = (0..50).map(|n| file(&format!("p{n}"), "A post", "[Back](all.md)"));
    let comment = comment(posts.chain([file("all", "All", &links)]).collect(), "");
    let row =
        "| `all` | `All` by `All` | At merge: create a draft, complete the draft. At its slot: publish. |";
    assert!(comment.contains("51 posts: 51 to publish later.") && comment.contains(row), "{comment}");
}

#[test]
fn a_diff_shows_the_words_with_their_neighbours() {
    let text = |word| format!("{}the {word} figure{}", "before ".repeat(50), " after".repeat(50));
    let lines = lines(&text("wrong"), &text("right"));
    assert_eq!([&lines[0], &lines[2], &lines[3], &lines[5]], ["  …", "- wrong", "+ right", "  …"]);
    assert!(lines[1].ends_with("before the") && lines[4].starts_with("  figure after"));
    assert_eq!(self::lines("我喜欢绿茶", "我喜欢红茶"), ["  我喜欢", "- 绿", "+ 红", "  茶"]);
}

#[test]
fn a_diff_hides_nothing_but_the_wrapping_of_prose() {
    assert!(lines("one two\nthree", "one\ntwo three").is_empty());
    assert_eq!(lines("```\nls\nrm\n```", "```\nls rm\n```")[2..4], ["- ↵", "+ ·"]);
    assert_eq!(lines("pay", "p\u{200b}ay"), ["- pay", r"+ p\u{200b}ay"]);
    assert_eq!(lines("one\ntwo", "one\n\ntwo"), ["  one", "+ ↵", "  two"]);
}

#[test]
fn settings_that_weaken_or_redirect_are_alerts_and_the_rest_are_listed() {
    let changes = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|more| Config::parse(&format!("{CONFIG}{more}")).unwrap());
        let (alerts, others) = alerts::of_config(&old, &new);
        (Vec::from_iter(alerts.into_iter().map(|alert| alert.detail)).join("; "), others.len())
    };
    assert_eq!(changes("approvals = 2", "approvals = 1"), ("approvals: 2 → 1".into(), 0));
    assert_eq!(changes("", "approvals = 1\nslots = ['07:30']"), (String::new(), 2));
    assert_eq!(changes("", "sites.blog.token_env = 'GITHUB_TOKEN'").0, "sites.blog.token_env: GITHUB_TOKEN");
    assert_eq!(changes("", "sites.b.url = 'https://example.com'").0, "sites.b.url: https://example.com/");
}

#[test]
fn a_line_of_wide_characters_is_wrapped_by_its_columns() {
    assert_eq!(lines("", &"茶".repeat(50)), [format!("+ {}", "茶".repeat(48)), "+ 茶茶".to_owned()]);
}
