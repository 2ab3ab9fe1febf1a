//! The remote: the publishing branch, the ledger branch if there is one, and the marker.

use std::rc::Rc;
use std::sync::Arc;

use slotpress::io::git::Change;
use slotpress::model::ledger::file::{self, Name, Parsed};
use slotpress::model::ledger::{Attempt, Decision, Record, restore};
use slotpress::support::files::MemoryFiles;

use crate::people::article::{self, Articles};
use crate::setup::SITE;

/// What a commit changes.
#[derive(Clone, Default, PartialEq)]
pub struct Proposal {
    /// Ledger files, each with what it says.
    pub changes: Vec<(Change, Parsed)>,
    /// The log of labels, which is neither a record nor restored.
    pub label_log: Option<Change>,
    /// All the posts, if an author has changed any.
    pub articles: Option<Rc<Articles>>,
    /// Ledger files that a force-push or a revert puts back to an earlier text, or removes.
    pub undone: Vec<(String, Option<Vec<u8>>)>,
    /// The message, if a runner made the commit.
    pub message: Option<String>,
}

/// The remote after one push, to either branch.
#[derive(Default)]
pub struct Commit {
    pub number: usize,
    pub proposal: Proposal,
    pub articles: Rc<Articles>,
    /// The publishing branch, with the ledger branch's records laid over it.
    pub branches: Arc<MemoryFiles>,
    /// Those, with what the marker gives back. Every command sees these.
    pub files: Arc<MemoryFiles>,
    /// The files as of the last push by a runner, which is where the marker points.
    pub marked: Arc<MemoryFiles>,
}

pub struct Repository {
    pub commits: Vec<Rc<Commit>>,
}

impl Commit {
    /// What git would call it.
    pub fn name(&self) -> String {
        format!("{:040}", self.number)
    }
}

impl Repository {
    pub fn new() -> Self {
        Self { commits: vec![Rc::default()] }
    }

    pub fn tip(&self) -> Rc<Commit> {
        Rc::clone(&self.commits[self.commits.len() - 1])
    }

    pub fn add(&mut self, proposal: Proposal) -> Rc<Commit> {
        let tip = self.tip();
        let mut branches = MemoryFiles::clone(&tip.branches);
        if let Some(articles) = &proposal.articles {
            branches.0.retain(|path, _| path.starts_with(file::ROOT));
            branches.0.extend(article::files(articles));
        }
        let changes = proposal.changes.iter().map(|(change, _)| change).chain(&proposal.label_log);
        branches.0.extend(changes.map(|it| (it.path.clone(), it.text.clone().into())));
        for (path, text) in &proposal.undone {
            branches.0.remove(path);
            branches.0.extend(text.clone().map(|text| (path.clone(), text)));
        }
        let branches = Arc::new(branches);
        let files = with_lost_files(&branches, &tip.marked);
        let marked = Arc::clone(if proposal.message.is_some() { &files } else { &tip.marked });
        let articles = Rc::clone(proposal.articles.as_ref().unwrap_or(&tip.articles));
        self.commits.push(Rc::new(Commit {
            number: tip.number + 1,
            proposal,
            articles,
            branches,
            files,
            marked,
        }));
        self.tip()
    }
}

fn with_lost_files(branches: &Arc<MemoryFiles>, marked: &MemoryFiles) -> Arc<MemoryFiles> {
    let is_behind = |(path, text): (&String, &Vec<u8>)| {
        path.starts_with(file::ROOT) && branches.0.get(path).is_none_or(|now| now.len() < text.len())
    };
    if !marked.0.iter().any(is_behind) {
        return Arc::clone(branches);
    }
    let mut files = MemoryFiles::clone(branches);
    let lost = restore::lost(marked, &files, file::ROOT).expect("files in memory can be listed");
    files.0.extend(lost.into_iter().map(|(path, text)| (path, text.into())));
    Arc::new(files)
}

impl Proposal {
    pub fn of_runner(changes: &[Change], message: &str) -> Self {
        let parse = |change: &Change| {
            let name = Name::of(&change.path).expect("a runner commits only records");
            (change.clone(), name.parse(&change.text).expect("a runner's record can be read"))
        };
        let is_log = |change: &&Change| change.path.ends_with("/labels.log");
        Self {
            changes: changes.iter().filter(|it| !is_log(it)).map(parse).collect(),
            label_log: changes.iter().find(is_log).cloned(),
            message: Some(message.to_owned()),
            ..Self::default()
        }
    }

    pub fn of_decision(decision: Decision) -> Self {
        let change = Change { path: file::decision_path(SITE, &decision), text: file::text(&decision) };
        Self { changes: vec![(change, Parsed::Decision(decision.into()))], ..Self::default() }
    }

    pub fn describe(&self) -> String {
        let articles = self.articles.iter().flat_map(|articles| articles.iter());
        let articles = articles.map(|(id, article)| format!("{id} = {article:?}"));
        let lines = articles.chain(self.changes.iter().map(|(_, parsed)| describe(parsed)));
        let lines = lines.chain(self.undone.iter().map(|(path, _)| format!("{path} is undone")));
        let labels = self.label_log.iter().filter_map(|log| log.text.split_whitespace().next_back());
        let lines = lines.chain(labels.map(|mark| format!("labels: {mark}")));
        lines.map(|line| format!("\n{:17}{line}", "")).collect()
    }
}

fn describe(parsed: &Parsed) -> String {
    let attempt = |attempt: &Attempt| {
        let outcomes =
            attempt.outcomes.iter().map(|it| (it.result, it.detail.as_deref().unwrap_or_default()));
        format!("{:.6} {:?}", attempt.nonce, Vec::from_iter(outcomes))
    };
    match parsed {
        Parsed::Decision(it) => format!("{}: {:?} {:?} {:?}", it.post, it.action, it.answers, it.remote_id),
        Parsed::Record(number, record) => {
            let detail = match record {
                Record::Operation(it) => {
                    let attempts = Vec::from_iter(it.attempts.iter().map(attempt)).join(", ");
                    format!("{:?}, row {:?}, {attempts}", Vec::from_iter(it.sent.fields()), it.remote_id)
                }
                Record::Finding(it) => {
                    let (reason, seen) = (it.evidence.reason, &it.evidence.seen);
                    format!("{reason:?} {seen:?} {:?}, ended {:?}", it.evidence.candidates, it.ended)
                }
                Record::Observation(it) => it.detail.clone(),
                Record::Review(it) => it.approval.by.clone(),
            };
            format!("{}.{number} {} {:.6}: {detail}", record.post(), record.kind_name(), record.id())
        }
    }
}
