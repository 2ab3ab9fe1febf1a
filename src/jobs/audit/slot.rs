//! Whether a recorded claim to a slot still stood when another post was given that slot.

use super::tenure::Overlap;
use super::version::FileVersion;
use crate::io::git::Repository;
use crate::model::config::Config;
use crate::model::content::{self, Content, Post};
use crate::model::ids::PostId;
use crate::model::ledger::{Ledger, Operation};
use crate::support::clock::Time;

/// Whether the earlier post still owned the slot, by an open operation or by its file, when the later post
/// was given it. `commit` is the one that recorded the later claim.
pub fn claim_stood(
    repository: &Repository,
    ledger: &Ledger,
    (earlier, later): &Overlap<Time>,
    commit: &str,
) -> bool {
    let (Some(write), Ok(then)) = (later.write(), repository.tree(commit)) else { return false };
    let records = ledger.history(earlier.post).records().iter();
    let mut records_then = records.filter_map(|filed| FileVersion::read(&*then, &filed.path));
    let is_claiming =
        |operation: &Operation| operation.is_open() && operation.about.claim() == Some(later.owned);
    let claim = Claim { repository, site: ledger.site(), post: earlier.post, slot: later.owned };
    // Read posts at the commit that the run read, since a ledger branch has none. After a rebase that commit
    // is gone, and the record's own commit has to do.
    let source = repository.resolve(&write.source).unwrap_or_else(|_| commit.to_owned());
    let was_given_up = || earlier.write().and_then(|first| claim.is_given_up(&first.source, &source));
    records_then.any(|record| record.operation().is_some_and(is_claiming))
        || (was_given_up() != Some(true) && claim.is_in_file_at(&source) == Some(true))
}

/// One post's claim to one slot, to be looked for in past commits. Methods give `None` if a commit cannot be
/// read.
struct Claim<'a> {
    repository: &'a Repository,
    site: &'a str,
    post: &'a PostId,
    slot: Time,
}

impl Claim<'_> {
    fn is_made_by(&self, post: &Post) -> bool {
        post.id == *self.post && post.is_for(self.site) && post.timing.claim() == Some(self.slot)
    }

    /// Whether the post's file dropped the slot between two commits. It reads only the files that changed,
    /// which is enough for the usual case: a post was moved or cancelled.
    fn is_given_up(&self, from: &str, to: &str) -> Option<bool> {
        let (before, after) = (self.repository.tree(from).ok()?, self.repository.tree(to).ok()?);
        let config = Config::load(&*after).ok()?;
        let changes = self.repository.changes(from, to, &config.content).ok()?;
        let is_among = |files, others: &[String]| {
            let paths = changes.changed.iter().chain(others).filter(|path| content::is_markdown(path));
            paths
                .filter_map(|path| content::read_alone(files, &config, path))
                .any(|post| self.is_made_by(&post))
        };
        Some(is_among(&*before, &changes.removed) && !is_among(&*after, &changes.added))
    }

    /// Whether the post's file asks for the slot at `commit`. This loads every post, so it is asked last.
    fn is_in_file_at(&self, commit: &str) -> Option<bool> {
        let files = self.repository.tree(commit).ok()?;
        let content = Content::load(&*files, &Config::load(&*files).ok()?).ok()?;
        Some(self.is_made_by(content.posts.get(self.post)?))
    }
}
