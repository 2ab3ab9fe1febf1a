//! Finds the version of a post whose body was last sent.

use super::sides::Sides;
use crate::io::git::UNSHALLOW;
use crate::jobs::sync::Sources;
use crate::model::content::{Content, Post};
use crate::model::fields::{Field, Mark};
use crate::model::plan::wanted;
use crate::support::files::{FileEntry, FileKind, Files};
use crate::support::problem::{Problem, Result};

/// How far back in a file's history to look, when no record names the commit.
const MAX_VERSIONS: usize = 100;

/// The version that the editor started from.
pub struct Base {
    pub post: Post,
    /// `None` if the file still has that body.
    pub other_body: Option<String>,
}

/// `None` if no commit has it, as when the last pull merged in changes that are still unsent.
pub fn find(sources: &Sources, post: &Post, sides: &Sides) -> Result<Option<Base>> {
    let (ledger, repository) = (sources.world.ledger, sources.repository);
    let history = ledger.history(&post.id);
    let last_write =
        history.operations().rfind(|write| write.sent.has(&Field::Content) && write.is_confirmed());
    let is_bound_since =
        |at| history.decisions().iter().any(|decision| decision.rebinds() && decision.at >= at);
    let mark = sides.base.file.get(&Field::Content);
    let body_hash =
        last_write.filter(|write| !is_bound_since(write.attempts[0].at)).map(|it| &it.about.body_hash);
    let is_base = |version: &Post| match mark {
        Mark::Unsent => Some(&version.body_hash) == body_hash,
        Mark::Incomplete(source) => version.source_hash == source.as_str(),
        _ => wanted::file_marks(version, None, ledger).get(&Field::Content) == mark,
    };
    if is_base(post) {
        return Ok(Some(Base { post: post.clone(), other_body: None }));
    }
    if matches!(mark, Mark::Merged(_)) || *mark == Mark::Unsent && body_hash.is_none() {
        return Ok(None);
    }
    let recorded = last_write.map(|write| Ok(write.source.clone()));
    let versions = repository.commits_of(&post.path).take(MAX_VERSIONS);
    for commit in recorded.into_iter().chain(versions) {
        let commit: Result<String> = commit;
        let Ok(files) = repository.tree(&commit?) else { continue };
        if let Some(base) = version_in(sources, &*files, post)?.filter(is_base) {
            let body = base.body_in(&*files)?;
            let has_same_inputs = base.tag_inputs.hashed().eq(post.tag_inputs.hashed());
            let other_body = (body != post.body_in(sources.files)? || !has_same_inputs).then_some(body);
            return Ok(Some(Base { post: base, other_body }));
        }
    }
    if repository.is_shallow() {
        let cause =
            "both sides changed the body, and this shallow clone lacks the version that was last sent";
        return Err(Problem::new(cause).in_file(&post.path).hint(UNSHALLOW));
    }
    Ok(None)
}

/// The other posts are loaded only if this one needs them, or has moved.
fn version_in(sources: &Sources, files: &dyn Files, post: &Post) -> Result<Option<Post>> {
    let load = |files: &dyn Files| Ok(Content::load(files, sources.world.config)?.posts.remove(&post.id));
    match load(&Alone { files, path: &post.path }) {
        Ok(None) => load(files),
        Ok(Some(alone)) if !alone.lenient.is_empty() => load(files),
        found => found,
    }
}

/// Lists one file only.
struct Alone<'a> {
    files: &'a dyn Files,
    path: &'a str,
}

impl Files for Alone<'_> {
    fn list(&self, _: &str) -> Result<Vec<FileEntry>> {
        Ok(Vec::from_iter(self.kind(self.path).map(|kind| FileEntry { path: self.path.to_owned(), kind })))
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.files.kind(path)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        self.files.read(path, limit)
    }
}
