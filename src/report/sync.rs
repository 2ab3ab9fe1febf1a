//! What `sync`, `import` and `pull` say they did.

use std::borrow::Borrow;

use crate::jobs::sync::{Bound, Imported, LeftOut, Pulled, Synced};
use crate::model::fields::{self, Fields};
use crate::support::problem::Problem;
use crate::support::text::some_of;
use crate::support::text::{NOTICE, count, paint};

/// Fewer posts with one trouble than this are shown one by one.
pub(super) const CROWD: usize = 5;

const SETTLING: &str = "\
Nothing is sent to these: once this is merged, the next run holds them as drift. To settle them:
  slotpress pull POST...                             take WordPress's version
  slotpress pull --all                               ... for all of them
  slotpress resolve POST... --keep-git --reason TEXT send git's version, after that run
  slotpress resolve --run RUN --keep-git --reason TEXT
                                                     ... for all that it held (`slotpress status` names RUN)
";

pub fn imported(imported: &Imported) -> String {
    let total = count(imported.decisions.len(), "post");
    format!("{total} imported\n{}{}", left_out(&imported.left_out), unbound_or_renamed(imported))
}

fn unbound_or_renamed(Imported { to_bind, stand_ins, .. }: &Imported) -> String {
    [
        listed(to_bind, "post", "left out, since a file has the slug; bind with `slotpress import --bind`"),
        listed(stand_ins, "file", "with a slug that only stands in for the site's, which stays as it is"),
    ]
    .concat()
}

pub fn bound(bound: &Bound) -> String {
    let differing: Vec<_> = bound.decisions.iter().filter(|decision| !decision.differs.is_empty()).collect();
    let (all, same) = (count(bound.decisions.len(), "file"), bound.decisions.len() - differing.len());
    let lines = differing
        .iter()
        .map(|it| format!("  {}: {}\n", paint(NOTICE, &it.post), fields::listed(&it.differs)));
    [
        format!("{all} bound: {same} the same as on the site, {} different\n", differing.len()),
        lines.collect(),
        if differing.is_empty() { "" } else { SETTLING }.to_owned(),
        listed(&bound.unmatched, "file", "with no post of that slug; `publish` will create them"),
        counted(bound.unfiled, "on the site without a file; `slotpress import` writes them"),
        left_out(&bound.left_out),
    ]
    .concat()
}

pub fn pulled(pulled: &Pulled) -> String {
    let refused =
        pulled.conflicts.len() + pulled.lost.len() + pulled.confidential.len() + pulled.problems.len();
    if pulled.fields.is_empty() && refused == 0 { "Nothing to pull\n".to_owned() } else { changes(pulled) }
}

pub fn synced(Synced { pulled, imported, unsettled }: &Synced) -> String {
    let new = imported.texts.keys().map(|path| format!("{path}: new\n"));
    let conflicts = pulled.conflicts.iter().map(|it| {
        format!(
            "{} {}: left out, since both git and WordPress changed its {}\n  {}  # to merge them by hand\n",
            paint(NOTICE.bold(), "conflict"),
            it.path,
            fields::listed(&it.fields),
            it.command
        )
    });
    let private = Vec::from_iter(pulled.confidential.iter().map(|(post, _)| post.as_str()));
    let taken = match (pulled.decisions.len(), imported.decisions.len()) {
        (0, 0) => "Nothing to commit\n".to_owned(),
        (changed, new) => format!("{} changed in WordPress, {new} new\n", count(changed, "post")),
    };
    [
        changes(pulled),
        new.collect(),
        conflicts.collect(),
        listed(
            &private,
            "post",
            "left out for edits to private or protected text; --include-private takes them",
        ),
        listed(unsettled, "post", "left out until a run has settled a write to them"),
        left_out(&LeftOut { already_bound: 0, ..imported.left_out }),
        unbound_or_renamed(imported),
        taken,
    ]
    .concat()
}

/// A problem for each post whose row is lost or turned back, or one for all if there are many.
pub fn lost(pulled: &Pulled) -> Vec<Problem> {
    if pulled.lost.len() < CROWD {
        return pulled.lost.iter().map(|(_, problem)| problem.clone()).collect();
    }
    let ids = Vec::from_iter(pulled.lost.iter().map(|(post, _)| post.as_str()));
    let cause = format!(
        "the site has lost {}, or has earlier versions of them: {}",
        count(ids.len(), "post"),
        some_of(ids.iter().copied(), CROWD)
    );
    vec![Problem::new(cause).hint("after a restored backup or a staging refresh, run `slotpress rebind`")]
}

fn changes(pulled: &Pulled) -> String {
    let lines = pulled.fields.iter().map(|(post, (theirs, unsent))| {
        let part = |words: &str, fields: Fields| {
            (!fields.is_empty()).then(|| format!("{words} {}", fields::listed(&fields)))
        };
        let parts = [
            theirs.is_empty().then(|| "the site is as recorded, so the hold ends".to_owned()),
            part("took WordPress's", theirs - unsent),
            part("both sides changed its", theirs & unsent),
            part("the next run sends the file's", unsent.clone()),
        ];
        format!("{post}: {}\n", Vec::from_iter(parts.into_iter().flatten()).join("; "))
    });
    lines.collect()
}

fn left_out(left_out: &LeftOut) -> String {
    [
        counted(left_out.already_bound, "already bound"),
        counted(left_out.confidential, "left out as private or protected; --include-private takes them too"),
        counted(left_out.unfinished, "left out as unfinished; --include-drafts takes them too"),
        counted(left_out.hidden, "left out that this user may not edit; an editor can import them"),
        counted(left_out.strays, "left out as stray copies; see `slotpress status`"),
        counted(left_out.handed_over, "left out that the plugin is to publish for a file that is not here"),
    ]
    .concat()
}

fn counted(posts: usize, what: &str) -> String {
    if posts == 0 { String::new() } else { format!("{} {what}\n", count(posts, "post")) }
}

pub(super) fn listed(names: &[impl Borrow<str>], noun: &str, what: &str) -> String {
    const SHOWN: usize = 20;
    match names.len() {
        0 => String::new(),
        all => {
            format!("{} {what}:\n  {}\n", count(all, noun), some_of(names.iter().map(Borrow::borrow), SHOWN))
        }
    }
}
