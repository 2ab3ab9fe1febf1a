//! What slotpress writes on a forge around its reports, and what it says of that in the job's log.

use super::markdown::{clipped, fenced, fitting};
use crate::jobs::draft::Draft;
use crate::jobs::forge::{Kept, Proposed};
use crate::support::problem::Problem;
use crate::support::text::{count, without_controls};

const BLOCK_BYTES: usize = 20_000;
const FAILURE: [&str; 2] = ["The last `", "` failed, and the ledger does not say why. Its log does."];

/// `run` is the address of the job's page.
pub fn plan_comment(plan: &str, has_check_failed: bool, run: Option<&str>) -> String {
    let check = has_check_failed.then(|| "**The check failed.** The log of the job says why.".to_owned());
    let link = run.map(|run| format!("[Preview and log]({run})"));
    paragraphs([Some(without_controls(plan)), check, link])
}

pub fn issue(matters: &str, run: Option<&str>) -> String {
    let link = run.map(|run| format!("[Last run]({run}). ")).unwrap_or_default();
    paragraphs([Some(without_controls(matters)), Some(format!("{link}This issue closes itself."))])
}

pub fn failure(command: &str) -> String {
    FAILURE.join(command)
}

/// The command that an issue blames, if it was opened for a [`failure`].
pub fn failed_command(issue: &str) -> Option<&str> {
    let first_line = issue.lines().skip(1).find(|line| !line.is_empty())?;
    first_line.strip_prefix(FAILURE[0])?.strip_suffix(FAILURE[1])
}

/// The reason stays out, as it does of the commit's message: a forge would obey a `fixes #1` in it.
pub fn decision_pull_request(draft: &Draft, by: &str, issue: &str) -> String {
    let lead = format!("{by} decided this in a comment on {issue}. It takes effect once merged.");
    paragraphs([Some(lead), quoted(&draft.report)])
}

pub fn proposed_reply(by: &str, pull_request: &str, problems: &[Problem]) -> String {
    let lead = format!("{by}, that is now {pull_request}. It takes effect once merged.");
    paragraphs([Some(lead), quoted(&listed(problems))])
}

pub fn refusing_reply(by: &str, report: &str, problems: &[Problem]) -> String {
    let why = format!("{report}{}", listed(problems));
    paragraphs([Some(format!("{by}, that made no pull request.")), quoted(&why)])
}

pub fn edits_pull_request(draft: &Draft, is_shared: bool) -> String {
    let lead = "These changes were made in WordPress. Merge this to take them into git.";
    let upkeep = match is_shared {
        true => "A person has added to this branch, so slotpress only adds to it too. The last addition:",
        false => "slotpress keeps this up to date, and keeps any commit that you add.",
    };
    let problems = (!draft.problems.is_empty()).then(|| {
        format!("The job's log has {} about posts left out.", count(draft.problems.len(), "message"))
    });
    paragraphs([Some(format!("{lead} {upkeep}")), quoted(&draft.report), problems])
}

pub fn kept(site: &str, kept: &Kept) -> String {
    match kept {
        Kept::Open { url } => format!("{site} needs attention: {url}\n"),
        Kept::Closed => format!("{site} needs nobody, so its issue is closed\n"),
        Kept::Absent => format!("{site} needs nobody\n"),
    }
}

pub fn proposed(proposed: &Proposed) -> String {
    match proposed {
        Proposed::Opened(url) => format!("Opened {url}\n"),
        Proposed::Updated(url) => format!("Updated {url}\n"),
        Proposed::Unchanged(url) => format!("Left {url} as it is\n"),
        Proposed::Closed(url) => format!("Closed {url}, since nothing is left\n"),
        Proposed::Nothing => String::new(),
    }
}

fn listed(problems: &[Problem]) -> String {
    problems.iter().map(|problem| format!("{problem}\n")).collect()
}

/// A command's output as code. The margin keeps a line from reading as one of GitLab's quick actions.
fn quoted(output: &str) -> Option<String> {
    let output = anstream::adapter::strip_str(output).to_string();
    let (shown, mut text) = fitting(output.lines().map(|line| format!("  {}\n", clipped(line))), BLOCK_BYTES);
    if shown < output.lines().count() {
        text += "  … and more: see the job's log\n";
    }
    (shown > 0).then(|| fenced("text", &text))
}

fn paragraphs<const N: usize>(parts: [Option<String>; N]) -> String {
    Vec::from_iter(parts.iter().flatten().map(|part| part.trim())).join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_an_issue_blames_a_command() {
        let page = |matters: &str| format!("<!-- marker -->\n\n{}", issue(matters, None));
        assert_eq!(failed_command(&page(&failure("reconcile"))), Some("reconcile"));
        assert_eq!(failed_command(&page(&format!("1 thing\n{}", failure("reconcile")))), None);
    }

    #[test]
    fn a_reply_quotes_users_text_as_code() {
        let reply = refusing_reply("@ann", "", &[Problem::new("no post\n```\n/close @all")]);
        assert!(reply.ends_with("````text\n  no post\n  ```\n  /close @all\n````"), "{reply}");
    }
}
