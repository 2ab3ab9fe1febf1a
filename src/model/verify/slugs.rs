//! Whether a post's slug is free. If it is not, WordPress would add a suffix, or the post may exist already.

use std::collections::BTreeSet;

use crate::model::content::Post;
use crate::model::fields::{Field, Status};
use crate::model::ids::Nonce;
use crate::model::ledger::{Action, Evidence, History, Kind, Ledger, Reason};
use crate::model::plan::Step;
use crate::model::site::{Row, slug};

/// Whether a step sends the post's slug or its parent, or makes WordPress look at the slug again: every save of
/// a public post gives it a suffix if any other row, even a draft, has come to share its slug.
///
/// `recent` has the attempts of this pass. The slug was proved free before each that sent it.
pub fn needs_proof(step: &Step, post: &Post, history: &History, recent: &BTreeSet<Nonce>) -> bool {
    let has_it = history.binding().is_some_and(|binding| binding.stored.slug() == post.slug)
        && !history.accepted().has(&Field::Slug);
    let mut attempts =
        history.operations().filter(|it| it.sent.has(&Field::Slug)).flat_map(|it| &it.attempts);
    let is_just_proved = attempts.any(|attempt| recent.contains(&attempt.nonce));
    let is_public = step.is_public(history.binding()) && step.kind != Kind::Unpublish;
    step.fields.contains(&Field::Slug)
        || (has_it && step.fields.contains(&Field::Parent))
        || (is_public && has_it && !is_just_proved)
}

/// A post with no records may be one whose records were lost, and which an editor has since trashed.
pub fn to_look_up(post: &Post, ledger: &Ledger) -> Vec<String> {
    let history = ledger.history(&post.id);
    let was_known = history.operations().next().is_some()
        || history.binding().is_some()
        || history.decisions().iter().any(|decision| decision.action == Action::Forget);
    [post.slug.clone()].into_iter().chain((!was_known).then(|| slug::trashed(&post.slug))).collect()
}

/// The other built-in type. WordPress lets a post and a top-level page share a slug, and where they then
/// share an address it serves only the page.
pub fn rival_type(post: &Post) -> Option<&'static str> {
    match post.post_type.as_str() {
        "post" => Some("page"),
        "page" if post.parent.is_none() => Some("post"),
        _ => None,
    }
}

/// Whether a row of the rival type would hide this post or be hidden by it, given the same address. Even a
/// draft page hides a post.
pub fn is_rival(post: &Post, row: &Row) -> bool {
    let counts =
        if post.post_type == "post" { row.status() != Status::Trash } else { row.status().is_released() };
    counts && row.slug() == post.slug && row.marks.parent().is_none()
}

/// An address with another slug as its last part.
pub fn with_slug(address: &str, old: &str, new: &str) -> String {
    let start = address.trim_end_matches('/').strip_suffix(old).filter(|start| start.ends_with('/'));
    start.map_or(address.to_owned(), |start| format!("{start}{new}/"))
}

pub fn shared_address(post: &Post, rival: &Row, address: &str) -> Evidence {
    let rival_type = rival_type(post).unwrap_or_default();
    Evidence {
        subject: Some(post.slug.clone()),
        detail: Some(format!(
            "{rival_type} {} has the same address, {address}, where WordPress serves only the page",
            rival.id
        )),
        ..Evidence::new(Reason::SlugTaken)
    }
}

/// The evidence that other rows hold the post's slug. `hidden` counts those that this user may not see.
pub fn taken(post: &Post, ledger: &Ledger, rows: &[Row], hidden: usize) -> Option<Evidence> {
    let history = ledger.history(&post.id);
    let slugs = to_look_up(post, ledger);
    let parent = post.parent.as_ref().and_then(|parent| Some(ledger.binding(parent)?.remote_id));
    // A row that someone has moved stays there through a write that does not send its parent.
    let seen = history.finding(Reason::Drift).map(|it| &it.evidence.seen);
    let moved = seen.into_iter().chain([history.accepted()]).find(|it| it.has(&Field::Parent));
    let own_id = history.binding().map(|binding| binding.remote_id);
    let is_holder = |row: &&Row| {
        let is_excused =
            row.slug() != post.slug && history.accepted_rows(Reason::SlugTaken).any(|id| id == row.id);
        slugs.iter().any(|slug| slug == row.slug())
            && (row.marks.parent() == parent || moved.is_some_and(|it| it.parent() == row.marks.parent()))
            && Some(row.id) != own_id
            && !is_excused
    };
    let candidates: Vec<_> = rows.iter().filter(is_holder).map(|row| row.as_candidate(Vec::new())).collect();
    (hidden > 0 || !candidates.is_empty()).then(|| Evidence {
        subject: Some(post.slug.clone()),
        detail: (hidden > 0).then(|| "by a post that this user may not edit".to_owned()),
        candidates,
        ..Evidence::new(Reason::SlugTaken)
    })
}
