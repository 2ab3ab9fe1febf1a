//! `new`: the file of a post, with a free slot, id and slug.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::proposed;
use super::workspace::Workspace;
use crate::io::git::Repository;
use crate::model::content::{MAX_POST_BYTES, Post, Timing};
use crate::model::convert;
use crate::model::plan::grid;
use crate::support::clock::Time;
use crate::support::files::{FileKind, composed, too_large};
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::local_time;
use crate::support::typed_time;

/// What a writer asks for.
pub struct Request<'a> {
    pub title: &'a str,
    /// As a person typed it.
    pub slot: Option<&'a str>,
    /// With this, the request can be repeated.
    pub id: Option<&'a str>,
    pub body: &'a str,
}

pub struct Outcome {
    pub post: Post,
    /// False if a post had the id already, and nothing was written.
    pub is_new: bool,
    /// The other branch that has the post.
    pub branch: Option<String>,
}

/// Waits until no other `new` is at work in this work tree, and keeps the others waiting while the file lives.
pub fn take_turn(repository: &Repository) -> Result<File> {
    let file = File::create(repository.git_folder().join("slotpress-new"));
    file.and_then(|file| file.lock().map(|()| file)).context("cannot lock the repository")
}

/// Writes the file, unless there is a post with the id that was asked for.
pub fn create(workspace: &Workspace, request: &Request) -> Result<Outcome> {
    let (broken, proposed) = (workspace.broken_posts(), proposed::posts(workspace)?);
    let here = workspace.content.posts.values().chain(&broken).map(|post| (post, None));
    let mut known = here.chain(proposed.iter().map(|it| (&it.post, Some(&it.branch))));
    let id = request.id.map(|id| composed(id.trim()));
    if let Some((post, branch)) = known.find(|(post, _)| Some(post.id.as_str()) == id.as_deref()) {
        return Ok(Outcome { post: post.clone(), is_new: false, branch: branch.cloned() });
    }
    let taken = workspace.worlds().flat_map(|world| grid::taken(&world, &broken));
    let taken = taken.chain(proposed.iter().filter_map(|it| it.post.timing.claim())).collect();
    let timing = timing(request.slot, workspace, &taken)?;
    let (head, post) = convert::fresh(request.title, id.as_deref(), timing, &workspace.config)?;
    refuse_collision(&post, workspace, &broken)?;
    if workspace.files.kind(&post.path) == Some(FileKind::Symlink) {
        return Err(Problem::new("the path is or runs through a symbolic link").in_file(&post.path));
    }
    let text = with_body(head, request.body)?;
    write(&workspace.repository.root().join(&post.path), &text)
        .map_err(|problem| problem.in_file(&post.path))?;
    Ok(Outcome { post, is_new: true, branch: None })
}

fn with_body(head: String, body: &str) -> Result<String> {
    let body = body.trim_start_matches('\n').trim_end();
    let text = if body.is_empty() { head } else { format!("{head}{body}\n") };
    if text.len() as u64 > MAX_POST_BYTES {
        return Err(too_large("the body", MAX_POST_BYTES));
    }
    Ok(text)
}

/// The slot that was asked for, or else the next free one.
fn timing(asked: Option<&str>, workspace: &Workspace, taken: &BTreeSet<Time>) -> Result<Timing> {
    let (config, zone) = (&workspace.config, workspace.config.timezone);
    let free = grid::next_free(config, workspace.now, taken);
    let slot = match asked {
        None => return Ok(free.map_or(Timing::Undated, Timing::Slot)),
        Some(text) if text.trim().eq_ignore_ascii_case("now") => return Ok(Timing::Now),
        Some(text) => typed_time::parse_time(text, zone)?,
    };
    if taken.contains(&slot) {
        let next = free.map(|free| format!("the next free one is {}; ", local_time(free, zone)));
        return Err(Problem::new(format!("the slot {} is taken", local_time(slot, zone)))
            .hint(format!("{}`slotpress calendar` shows what has it", next.unwrap_or_default())));
    }
    Ok(Timing::Slot(slot))
}

/// Refuses an id or slug that is in use. Records count too: a post whose file is gone is still on the site.
fn refuse_collision(new: &Post, workspace: &Workspace, broken: &[Post]) -> Result<()> {
    let files = workspace.content.posts.values().chain(broken);
    let filed = files.map(|post| (&post.id, &post.slug, &post.post_type, post.path.clone()));
    let recorded =
        workspace.ledgers.iter().flat_map(|(_, ledger)| ledger.histories()).filter_map(|(id, it)| {
            let about = it.about()?;
            Some((id, &about.slug, &about.post_type, format!("`{id}` in the ledger")))
        });
    let unread = workspace.content.broken.get(&new.id).and_then(|problems| problems.first()?.file.clone());
    let unread = unread.map(|path| (&new.id, &new.slug, &new.post_type, path));
    for (id, slug, post_type, owner) in filed.chain(recorded).chain(unread) {
        let cause = match (*id == new.id, (slug, post_type) == (&new.slug, &new.post_type)) {
            (true, _) => format!("the id `{id}` is already that of {owner}"),
            (_, true) => format!("the slug `{slug}` is already that of {owner}"),
            _ => continue,
        };
        return Err(Problem::new(cause).hint("choose another title; you can edit it in the file afterwards"));
    }
    Ok(())
}

fn write(file: &Path, text: &str) -> Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all).context("cannot make the folder")?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(Problem::new("the file exists, and is left as it is").hint("choose another title"))
        }
        opened => {
            opened.and_then(|mut file| file.write_all(text.as_bytes())).context("cannot write the file")
        }
    }
}
