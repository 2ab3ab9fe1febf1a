//! The publishing branch on the remote.

use std::rc::Rc;
use std::sync::Arc;

use slotpress::io::git::Change;
use slotpress::model::ledger::file::{self, Name, Parsed};
use slotpress::model::ledger::{Attempt, Decision, Record};
use slotpress::support::files::MemoryFiles;

use crate::people::article::{self, Articles};
use crate::setup::SITE;

/// What a commit changes.
#[derive(Clone, Default, PartialEq)]
pub struct Proposal {
    /// Ledger files, each with what it says.
    pub changes: Vec<(Change, Parsed)>,
    /// All the posts, if an author has changed any.
    pub articles: Option<Rc<Articles>>,
}

#[derive(Default)]
pub struct Commit {
    pub number: usize,
    pub proposal: Proposal,
    pub articles: Rc<Articles>,
    pub files: Arc<MemoryFiles>,
}

pub struct Repository {
    pub commits: Vec<Rc<Commit>>,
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
        let mut files = MemoryFiles::clone(&tip.files);
        if let Some(articles) = &proposal.articles {
            files.0.retain(|path, _| path.starts_with(file::ROOT));
            files.0.extend(article::files(articles));
        }
        files.0.extend(proposal.changes.iter().map(|(it, _)| (it.path.clone(), it.text.clone().into())));
        let articles = Rc::clone(proposal.articles.as_ref().unwrap_or(&tip.articles));
        self.commits.push(Rc::new(Commit {
            number: tip.number + 1,
            proposal,
            articles,
            files: files.into(),
        }));
        self.tip()
    }
}

impl Proposal {
    pub fn of_changes(changes: &[Change]) -> Self {
        let parse = |change: &Change| {
            let name = Name::of(&change.path).expect("a runner commits only records");
            (change.clone(), name.parse(&change.text).expect("a runner's record can be read"))
        };
        Self { changes: changes.iter().map(parse).collect(), articles: None }
    }

    pub fn of_decision(decision: Decision) -> Self {
        let change = Change { path: file::decision_path(SITE, &decision), text: file::text(&decision) };
        Self { changes: vec![(change, Parsed::Decision(decision.into()))], articles: None }
    }

    pub fn describe(&self) -> String {
        let articles = self.articles.iter().flat_map(|articles| articles.iter());
        let articles = articles.map(|(id, article)| format!("{id} = {article:?}"));
        let lines = articles.chain(self.changes.iter().map(|(_, parsed)| describe(parsed)));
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
            };
            format!("{}.{number} {} {:.6}: {detail}", record.post(), record.kind_name(), record.id())
        }
    }
}
