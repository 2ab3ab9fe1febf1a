//! The posts that need a person, as the text of an issue.

use super::explain::Explanation;
use super::markdown::{MAX_BYTES, append_section, clipped, code, fenced, fitting};
use super::status::{Crowd, PostStatus, SiteStatus};
use crate::model::fields;
use crate::support::problem::Problem;
use crate::support::text::{count, local_time, one_line, visible};

/// The limit on each code block, so that no post crowds out the others.
const BLOCK_BYTES: usize = 4_000;

/// The commands that a comment can give.
const FOR_COMMENTS: [&str; 5] = ["resolve", "hold", "release", "pull", "rebind"];

/// Where the reader is to give a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Medium {
    Terminal,
    Comment,
}

/// Empty if no post needs a person or a `sync`.
pub fn markdown(sites: &[SiteStatus]) -> String {
    page(sites, Medium::Terminal)
}

/// As [`markdown`], with the remedies as comments to paste.
pub fn issue(sites: &[SiteStatus]) -> String {
    page(sites, Medium::Comment)
}

impl Medium {
    fn advice(self) -> &'static str {
        match self {
            Self::Terminal => {
                "In an up-to-date clone, mend the file or run one of the commands, then push or merge."
            }
            Self::Comment => {
                "Mend the file, or paste one of the `/slotpress` lines as a comment here, with your reason in \
                 place of WHY. If you may write to this repository, it becomes a pull request."
            }
        }
    }

    /// Each command comes with when to choose it, or with nothing. One that was cut short could name another
    /// post, so each is whole or left out.
    fn remedies<'a>(self, commands: impl Iterator<Item = (&'a str, &'a str)>) -> String {
        let (mut comments, mut lines) = (Vec::new(), Vec::new());
        for (when, run) in commands {
            let words = run.trim_start_matches("git pull && ").strip_prefix("slotpress ");
            let is_for_comments =
                |words: &&str| words.split(' ').next().is_some_and(|it| FOR_COMMENTS.contains(&it));
            match words.filter(is_for_comments).filter(|_| self == Self::Comment) {
                // A block of its own has a button that copies it.
                Some(words) => comments.push(format!(
                    "\n{}:\n\n{}",
                    format!("Comment {when}").trim_end(),
                    fenced("text", &format!("/slotpress {}\n", visible(words)))
                )),
                None if when.is_empty() => lines.push(visible(run)),
                None => lines.push(format!("# {when}\n{}", visible(run))),
            }
        }
        fitting(comments.into_iter(), BLOCK_BYTES).1 + &block("sh", lines.into_iter())
    }
}

fn page(sites: &[SiteStatus], medium: Medium) -> String {
    let (mut crowded, mut posts) = (Vec::new(), Vec::new());
    for site in sites {
        let (crowds, rest) = site.crowds();
        crowded.extend(crowds.iter().map(|crowd| crowd_section(site, crowd, medium)));
        posts.extend(rest.into_iter().filter(|post| post.needs_person()).map(|post| (site, post)));
    }
    let damaged = Vec::from_iter(sites.iter().filter(|site| !site.problems.is_empty()));
    let edited = Vec::from_iter(sites.iter().filter_map(|site| site_changes(site, medium)));
    let all = crowded.len() + posts.len() + damaged.len() + edited.len();
    if all == 0 {
        return String::new();
    }
    let ledgers = damaged
        .iter()
        .map(|site| format!("\n### The ledger of {}\n{}", code(&site.site), errors(&site.problems)));
    let sections = ledgers
        .chain(crowded)
        .chain(posts.iter().map(|(site, post)| section(site, post, medium)))
        .chain(edited);
    let mut page = String::new();
    let shown = append_section(
        &mut page,
        &format!("{} to look at. {}\n", count(all, "thing"), medium.advice()),
        sections,
        MAX_BYTES,
    );
    if shown < all {
        page +=
            &format!("\n**Left out to fit**: {} more. See `slotpress status --attention`.\n", all - shown);
    }
    page.trim_start().to_owned()
}

/// They hold nothing, but `reconcile` exits 3 for them, and its issue must say why.
fn site_changes(site: &SiteStatus, medium: Medium) -> Option<String> {
    let changed =
        Vec::from_iter(site.posts.iter().filter_map(|it| Some((&it.id, it.site_changes.as_ref()?))));
    let lines = changed
        .iter()
        .map(|(id, it)| format!("  {}", clipped(&format!("{id}: {}", fields::listed(&it.fields)))));
    let pull = (medium == Medium::Comment).then_some(("to take them now", "slotpress pull --all"));
    let remedies = pull.into_iter().chain([("", changed.first()?.1.remedy.as_str())]);
    Some(format!(
        "\n### {} changed in WordPress on {}\n\nNothing waits for this.\n{}{}",
        count(changed.len(), "post"),
        code(&site.site),
        block("text", lines),
        medium.remedies(remedies),
    ))
}

fn crowd_section(site: &SiteStatus, crowd: &Crowd, medium: Medium) -> String {
    format!(
        "\n### Held on {}: {}\n{}{}",
        code(&site.site),
        crowd.summary,
        block("text", [format!("  {}", clipped(&crowd.some_ids()))].into_iter()),
        medium.remedies([("", crowd.command.as_str())].into_iter()),
    )
}

fn section(site: &SiteStatus, post: &PostStatus, medium: Medium) -> String {
    let state = if post.problems.is_empty() { post.label().name() } else { "has errors" };
    let slot = post.slot.map(|slot| format!(", slot {}", local_time(slot, site.zone))).unwrap_or_default();
    let explanations: String =
        post.stop.iter().chain(&post.stray).map(|it| explanation(it, medium)).collect();
    format!(
        "\n### {} on {}: {state}{slot}\n{}{explanations}",
        code(&post.id),
        code(&site.site),
        errors(&post.problems)
    )
}

fn errors(problems: &[Problem]) -> String {
    block("text", problems.iter().map(|problem| format!("error: {}", clipped(&one_line(problem)))))
}

fn explanation(explanation: &Explanation, medium: Medium) -> String {
    // The margin keeps a line that starts with `/` from ever reading as one of GitLab's quick actions.
    let margin = |line: &str| if line.starts_with(['-', '+']) { "" } else { "  " };
    let evidence = explanation.evidence.iter().map(|line| format!("{}{}", margin(line), clipped(line)));
    let commands = explanation.commands.iter().map(|command| (command.when, command.run.as_str()));
    format!("\n{}\n{}{}", code(&explanation.summary), block("diff", evidence), medium.remedies(commands))
}

fn block(language: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let all = lines.len();
    let (shown, mut text) = fitting(lines.map(|line| line + "\n"), BLOCK_BYTES);
    if shown < all {
        text += &format!("# and {} more: see `slotpress status --attention`\n", all - shown);
    }
    if all == 0 { String::new() } else { format!("\n{}", fenced(language, &text)) }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};

    use super::*;
    use crate::model::plan::State;
    use crate::report::explain::{Command, plain};
    use crate::report::status::Concern;

    fn post(text: &str, state: State, concern: Concern) -> PostStatus {
        let stop = Explanation {
            evidence: vec![text.to_owned(); 9],
            commands: vec![Command { run: format!("slotpress resolve {text}"), when: "to end it" }],
            ..plain("drift", text.to_owned())
        };
        PostStatus {
            id: text.into(),
            site: "blog".to_owned(),
            state,
            slot: None,
            remote_id: None,
            title: None,
            file: None,
            link: None,
            next: None,
            stop: Some(stop),
            stray: None,
            problems: vec![Problem::new(text).in_file(text)],
            concern,
            site_changes: None,
            editorial: Default::default(),
        }
    }

    fn page(posts: Vec<PostStatus>) -> String {
        markdown(&[SiteStatus { site: "blog".to_owned(), zone: chrono_tz::UTC, posts, problems: Vec::new() }])
    }

    #[test]
    fn a_persons_hold_and_a_settling_write_need_nobody() {
        let posts =
            vec![post("a", State::Held, Concern::None), post("b", State::Pending, Concern::Attention)];
        assert_eq!(page(posts), "");
    }

    #[test]
    fn users_text_stays_inside_code() {
        for text in
            ["@evil", "` @evil", "\n```\n@evil", "````\r/evil", "/evil", "</code><img src=evil>\n\n# evil"]
        {
            let page = page(vec![post(text, State::Held, Concern::Attention)]);
            assert!(page.contains("evil") && !page.contains("\n/"), "{page}");
            let mut is_code = false;
            for event in Parser::new(&page) {
                match event {
                    Event::Start(Tag::CodeBlock(_)) => is_code = true,
                    Event::End(TagEnd::CodeBlock) => is_code = false,
                    Event::Code(_) => {}
                    event => assert!(is_code || !format!("{event:?}").contains("evil"), "{page}"),
                }
            }
        }
    }

    #[test]
    fn a_comment_can_give_only_some_commands() {
        let commands = [
            ("if so", "slotpress pull '```'"),
            ("", "git pull && slotpress rebind"),
            ("else", "slotpress approve a"),
        ];
        assert_eq!(
            Medium::Comment.remedies(commands.into_iter()),
            "\nComment if so:\n\n````text\n/slotpress pull '```'\n````\n\nComment:\n\n```text\n/slotpress rebind\n```\n\
             \n```sh\n# else\nslotpress approve a\n```\n"
        );
    }

    #[test]
    fn the_text_fits_an_issue_and_says_what_is_left_out() {
        for (length, posts) in [(10, 3000), (100_000, 30)] {
            let page = page(vec![post(&"é".repeat(length), State::Failed, Concern::Error); posts]);
            assert!((40_000..63_000).contains(&page.len()), "{}", page.len());
            assert!(page.starts_with(&format!("{posts} things")) && page.contains("**Left out to fit**"));
        }
    }
}
