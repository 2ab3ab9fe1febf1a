//! What `import` and `pull` say they did.

use std::borrow::Borrow;

use crate::jobs::sync::{Bound, Imported, LeftOut, Pulled};
use crate::model::fields::{self, Fields};
use crate::support::text::{NOTICE, count, paint};

const SETTLING: &str = "\
Nothing is sent to these: once this is merged, the next run holds them as drift. To settle them:
  slotpress pull POST...                             take WordPress's version
  slotpress pull --all                               ... for all of them
  slotpress resolve POST... --keep-git --reason TEXT send git's version, after that run
  slotpress resolve --run RUN --keep-git --reason TEXT
                                                     ... for all that it held (`slotpress status` names RUN)
";

pub fn imported(imported: &Imported) -> String {
    let Imported { decisions, to_bind, stand_ins, .. } = imported;
    [
        format!("{} imported\n", count(decisions.len(), "post")),
        left_out(&imported.left_out),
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
    match pulled.fields.is_empty() && pulled.conflicts.is_empty() && pulled.problems.is_empty() {
        true => "Nothing to pull\n".to_owned(),
        false => lines.collect(),
    }
}

fn left_out(left_out: &LeftOut) -> String {
    [
        counted(left_out.already_bound, "already bound"),
        counted(left_out.confidential, "left out as private or protected; --include-private takes them too"),
        counted(left_out.hidden, "left out that this user may not edit; an editor can import them"),
        counted(left_out.strays, "left out as stray copies; see `slotpress status`"),
    ]
    .concat()
}

fn counted(posts: usize, what: &str) -> String {
    if posts == 0 { String::new() } else { format!("{} {what}\n", count(posts, "post")) }
}

fn listed(names: &[impl Borrow<str>], noun: &str, what: &str) -> String {
    const SHOWN: usize = 20;
    let more = if names.len() > SHOWN { ", …" } else { "" };
    match &names[..names.len().min(SHOWN)] {
        [] => String::new(),
        shown => format!("{} {what}:\n  {}{more}\n", count(names.len(), noun), shown.join(", ")),
    }
}
