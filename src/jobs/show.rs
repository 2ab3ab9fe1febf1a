//! Finds in git's history the file that a post's site had at some time.

use crate::io::git::{FileCommit, Repository, UNSHALLOW};
use crate::model::config::{ApprovalSource, Config};
use crate::model::content::{self, Content, Post};
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{About, Cause, Version, file};
use crate::model::plan::{World, wanted};
use crate::support::files::read_text;
use crate::support::problem::{Problem, Result};

/// One version of a post's file.
pub struct OldFile {
    /// The commit that the run read, or that bound the file. A shallow clone may not know the latter.
    pub commit: Option<String>,
    pub path: String,
    pub text: String,
    pub about: About,
    /// The commit that made the file so, if this clone can tell.
    pub change: Option<FileCommit>,
    /// The fields in which the file was ahead of the site, as after a pull that merged.
    pub unsent: Fields,
    /// What counted as an approval in that commit.
    pub approvals_from: ApprovalSource,
}

pub fn old_file(repository: &Repository, world: &World, id: &PostId, version: &Version) -> Result<OldFile> {
    let record = match version.cause {
        Cause::Record(filed) => filed.path.clone(),
        Cause::Decision(decision) => file::decision_path(&world.site.name, decision),
    };
    let recorded_in = repository.last_change("HEAD", &[&record]).ok().flatten().map(|it| it.commit);
    let commit = version.write().map(|write| write.source.clone()).or(recorded_in.clone());
    let is_recorded_file = |post: &Post| post.content_hash == version.binding.about.content_hash;
    let has_recorded_values =
        |post: &Post| version.write().is_none() && unsent(post, world, version).is_empty();
    // After a rebase, or in a shallow clone, another commit may hold the very same file.
    let others = recorded_in.iter().map(String::as_str).chain(["HEAD"]).filter_map(|rev| {
        read(repository, rev, world.content, id)
            .filter(|(post, _)| is_recorded_file(post) || has_recorded_values(post))
    });
    let own = commit.as_deref().and_then(|commit| read(repository, commit, world.content, id));
    let (post, text) = own.into_iter().chain(others).next().ok_or_else(|| lacking(repository, &commit))?;
    let resolved = commit.as_deref().and_then(|commit| repository.resolve(commit).ok());
    let config = resolved.as_ref().and_then(|commit| Config::load(&*repository.tree(commit).ok()?).ok());
    let approvals_from = config.as_ref().unwrap_or(world.config).approvals_from;
    let change = resolved.and_then(|commit| repository.last_change(&commit, &[&post.path]).ok().flatten());
    let (about, unsent) = match version.write() {
        Some(write) => (write.about.clone(), Fields::new()),
        None => (wanted::about(&post, post.timing.instant()), unsent(&post, world, version)),
    };
    Ok(OldFile { commit, path: post.path, text, about, change, unsent, approvals_from })
}

/// The post in a commit, wherever its file then was, and that file's text.
fn read(repository: &Repository, rev: &str, today: &Content, id: &PostId) -> Option<(Post, String)> {
    let tree = repository.tree(rev).ok()?;
    let config = Config::load(&*tree).ok()?;
    let mut content = today.few_in(&*tree, &config, &[id.clone()].into()).ok()?;
    // This version of slotpress may find fault with a file that an earlier one sent.
    let post = content
        .posts
        .remove(id)
        .or_else(|| content::read_alone(&*tree, &config, content.broken.get(id)?.first()?.file.as_ref()?))?;
    let text = read_text(&*tree, &post.path, content::MAX_POST_BYTES).ok()?;
    Some((post, text))
}

fn unsent(post: &Post, world: &World, Version { binding, cause, .. }: &Version) -> Fields {
    let file = wanted::file_marks(post, post.timing.instant().or(binding.about.slot), world.ledger);
    // A parent's mark is its id of today.
    let fields = file.fields().chain(binding.file.fields());
    let fields = fields.filter(|field| !matches!(field, Field::Status | Field::Parent));
    let mut unsent = Fields::from_iter(fields.filter(|it| file.get(it) != binding.file.get(it)).cloned());
    if let Cause::Decision(decision) = cause {
        unsent.extend(decision.differs.iter().cloned());
    }
    unsent
}

fn lacking(repository: &Repository, commit: &Option<String>) -> Problem {
    let commit = commit.as_ref().map_or("the commit".to_owned(), |commit| format!("commit {commit}"));
    match repository.is_shallow() {
        true => {
            Problem::new(format!("this shallow clone lacks {commit}, which has the text")).hint(UNSHALLOW)
        }
        false => Problem::new(format!("the text cannot be read from {commit}"))
            .hint("history may have been rewritten: fetch that commit from a clone that has it"),
    }
}
