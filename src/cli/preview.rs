//! `slotpress preview`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Exit, terminal, workspace};
use crate::report::preview::Preview;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::count;

/// In git's own folder, where `git add` never looks.
const DEFAULT_NAME: &str = "slotpress-preview.html";

#[derive(clap::Args)]
pub struct Args {
    /// Posts' ids, or the paths of their files; without these or --base, every post
    #[arg(value_name = "POST")]
    posts: Vec<String>,
    /// Show the posts that changed since the merge base with this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The page to write [default: .git/slotpress-preview.html]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (workspace, base) = match &args.base {
        Some(rev) => workspace::open_with_base(rev, None).map(|(workspace, base)| (workspace, Some(base)))?,
        None if args.posts.is_empty() => (workspace::open_posts()?, None),
        None => (workspace::open(None)?, None),
    };
    let named: BTreeSet<_> = args.posts.iter().map(|name| workspace.post_id(name)).collect::<Result<_>>()?;
    let content = &workspace.content;
    if let Some(id) =
        named.iter().find(|&id| !content.posts.contains_key(id) && !content.broken.contains_key(id))
    {
        return Err(Problem::new(format!("the file of `{id}` is gone, so there is nothing to show")));
    }
    let is_wanted = |post| base.as_ref().map_or(named.is_empty(), |base| base.differs(post));
    let posts =
        Vec::from_iter(content.posts.values().filter(|post| named.contains(&post.id) || is_wanted(post)));
    let broken = content.broken.iter().filter(|(id, _)| named.is_empty() || named.contains(*id));
    let errors = Vec::from_iter(broken.flat_map(|(_, problems)| problems));
    errors.iter().for_each(|problem| terminal::error(problem));
    let (shown, exit) =
        (count(posts.len(), "post"), if errors.is_empty() { Exit::Done } else { Exit::Error });

    let path = args.out.clone().unwrap_or_else(|| workspace.repository.git_folder().join(DEFAULT_NAME));
    let preview = Preview::new(posts, errors, workspace.config.timezone, &*workspace.files);
    let warning = write(preview, &path).map_err(|problem| problem.in_file(path.display().to_string()))?;
    warning.iter().for_each(terminal::warning);
    terminal::print(&format!("{}\n", path.display()));
    terminal::progress(&format!("The preview shows {shown}; open it in a browser."));
    Ok(exit)
}

fn write(preview: Preview, path: &Path) -> Result<Option<Problem>> {
    // In CI, a pull request could have put a link at the path.
    if path.is_symlink() {
        return Err(
            Problem::new("this is a symbolic link, which is never followed").hint("give another path")
        );
    }
    let is_page = mime_guess::from_path(path).first_or_octet_stream() == mime_guess::mime::TEXT_HTML;
    if !is_page && path.metadata().is_ok_and(|found| found.is_dir() || found.len() > 0) {
        return Err(
            Problem::new("this exists, and is not a page").hint("give a file name that ends in `.html`")
        );
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).context("cannot make the folder")?;
    let mut out = BufWriter::new(File::create(path).context("cannot write the preview")?);
    preview
        .write(&mut out)
        .and_then(|warning| out.flush().map(|()| warning))
        .context("cannot write the preview")
}
