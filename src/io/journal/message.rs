//! The message of a ledger commit.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::config::Config;
use crate::model::ledger::{Filed, Ledger, Record, file};
use crate::model::plan::Idle;

const MAX_LISTED: usize = 50;

/// Names posts by their file stems, so that no text of a post's reaches the message.
pub fn describe(ledger: &Ledger, config: &Config, agent: &str, idle: Option<Idle>) -> String {
    let changes: Vec<_> =
        ledger.unsaved().map(|filed| (file::stem(filed.record.post()), change(filed))).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    changes.iter().for_each(|(_, change)| *counts.entry(change).or_default() += 1);
    let summary: Vec<_> = match changes.as_slice() {
        [(first, _), .., (last, _)] if first != last => {
            counts.iter().map(|(what, n)| format!("{what} ×{n}")).collect()
        }
        [] => vec!["labels for wp-admin".to_owned()],
        _ => counts.keys().map(|&what| what.to_owned()).collect(),
    };
    let subject = match changes.as_slice() {
        [(first, _), .., (last, _)] if first != last => ledger.site().to_owned(),
        [(post, _), ..] => format!("{}/{post}", ledger.site()),
        [] => ledger.site().to_owned(),
    };
    let mut body: Vec<_> =
        changes.iter().take(MAX_LISTED).map(|(post, change)| format!("{post}: {change}")).collect();
    body.extend(changes.is_empty().then(|| "No post has changed.".to_owned()));
    if changes.len() > MAX_LISTED {
        body.push(format!("and {} more", changes.len() - MAX_LISTED));
    }
    let idle = idle.map(|idle| super::idle::trailers(ledger.site(), idle)).unwrap_or_default();
    let skip = skip_ci(config);
    format!("{subject}: {}\n\n{}\n\n{skip}Agent: {agent}\n{idle}", summary.join(", "), body.join("\n"))
}

/// The paragraph that spares the team's CI a run, unless one publishing branch may be merged into another. There
/// it would also stop that pull request's review, and the `publish` after a squash that quotes it.
pub fn skip_ci(config: &Config) -> &'static str {
    let branches = BTreeSet::from_iter(config.sites.values().map(|site| &site.branch));
    if branches.len() > 1 && config.ledger_branch.is_none() { "" } else { "[skip ci]\n\n" }
}

fn change(filed: &Filed) -> String {
    match &filed.record {
        Record::Operation(operation) => {
            let last = operation.attempts.iter().flat_map(|attempt| attempt.outcomes.last()).next_back();
            let is_intent = operation.open_attempt().is_some_and(|attempt| attempt.outcomes.is_empty());
            let fate = last.filter(|_| !is_intent).map_or("intended", |outcome| outcome.result.name());
            format!("{} {fate}", operation.kind.name())
        }
        Record::Finding(finding) => {
            format!(
                "{} {}",
                finding.evidence.reason.name(),
                if finding.ended.is_some() { "ended" } else { "found" }
            )
        }
        Record::Observation(_) => "verified".to_owned(),
        Record::Review(review) if review.withdrawn.is_some() => "review withdrawn".to_owned(),
        Record::Review(_) => "review found".to_owned(),
    }
}
