//! `new`: the file of a post, with a free slot, id and slug.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::workspace::Workspace;
use crate::model::content::{Post, Timing};
use crate::model::convert;
use crate::model::plan::grid;
use crate::support::clock::Time;
use crate::support::files::FileKind;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::local_time;
use crate::support::typed_time;

/// Writes the file, and gives the post that it holds. `slot` is as a person typed it.
pub fn create(workspace: &Workspace, title: &str, slot: Option<&str>) -> Result<Post> {
    let broken = workspace.broken_posts();
    let taken = workspace.worlds().flat_map(|world| grid::taken(&world, &broken)).collect();
    let (text, post) = convert::fresh(title, timing(slot, workspace, &taken)?, &workspace.config)?;
    refuse_collision(&post, workspace, &broken)?;
    if workspace.files.kind(&post.path) == Some(FileKind::Symlink) {
        return Err(Problem::new("the path is or runs through a symbolic link").in_file(&post.path));
    }
    write(&workspace.repository.root().join(&post.path), &text)
        .map_err(|problem| problem.in_file(&post.path))?;
    Ok(post)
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
