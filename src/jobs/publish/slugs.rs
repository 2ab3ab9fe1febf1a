//! Proving that a slug is free, in every status, before it is sent.

use std::collections::BTreeMap;

use super::{Engine, by_type};
use crate::io::wordpress::{Client, SitePost};
use crate::model::content::Post;
use crate::model::fields::{self, Fields};
use crate::model::ledger::{Action, Candidate, Evidence, Kind, Ledger, Reason};
use crate::model::plan::Step;
use crate::support::problem::Result;

/// A slug as WordPress cuts it, between encoded characters, to make room for a suffix.
pub(super) fn cut(slug: &str, limit: usize) -> &str {
    let decoded = percent_encoding::percent_decode_str(slug).decode_utf8_lossy();
    let ends = decoded.chars().scan(0, |end, c| {
        *end += if c.is_ascii() { 1 } else { 3 * c.len_utf8() };
        Some(*end)
    });
    slug[..slug.floor_char_boundary(ends.take_while(|&end| end <= limit).last().unwrap_or(0))]
        .trim_end_matches('-')
}

pub(super) fn trashed(slug: &str) -> String {
    format!("{}__trashed", cut(slug, 191))
}

pub(super) fn candidate(row: &SitePost, differs: Vec<String>) -> Candidate {
    Candidate { id: row.id, slug: row.slug().to_owned(), status: row.status().to_owned(), differs }
}

/// The evidence for each post whose slug something else on the site holds.
pub(super) async fn holders(
    client: &Client,
    ledger: &Ledger,
    posts: &[&Post],
) -> Result<BTreeMap<String, Evidence>> {
    let fields = Fields::from([fields::SLUG, fields::STATUS, fields::PARENT].map(str::to_owned));
    let mut taken = BTreeMap::new();
    for (post_type, posts) in by_type(posts.iter().copied(), |post| &post.post_type) {
        if client.misfit(post_type, &[]).await?.is_some() {
            continue;
        }
        let mut groups = vec![posts.as_slice()];
        while let Some(group) = groups.pop() {
            let slugs: Vec<_> = group.iter().flat_map(|post| slugs_to_check(post, ledger)).collect();
            let (rows, hidden) = client.posts_by_slug(post_type, &slugs, &fields).await?;
            // An author is not shown other people's posts, only how many there are. Halving finds whose slug it is.
            if hidden > 0 && group.len() > 1 {
                groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
                continue;
            }
            for post in group {
                // What is hidden may be only in someone's trash, so ask for the slug itself.
                let own = std::slice::from_ref(&post.slug);
                let is_hidden = hidden > 0 && client.posts_by_slug(post_type, own, &fields).await?.1 > 0;
                taken.extend(evidence(post, ledger, &rows, is_hidden).map(|found| (post.id.clone(), found)));
            }
        }
    }
    Ok(taken)
}

/// A post with no records may be one whose records were lost, and which an editor has since trashed.
fn slugs_to_check(post: &Post, ledger: &Ledger) -> Vec<String> {
    let history = ledger.history(&post.id);
    let was_known = history.operations().next().is_some()
        || history.binding().is_some()
        || history.decisions().iter().any(|decision| decision.action == Action::Forget);
    [post.slug.clone()].into_iter().chain((!was_known).then(|| trashed(&post.slug))).collect()
}

fn evidence(post: &Post, ledger: &Ledger, rows: &[SitePost], is_hidden: bool) -> Option<Evidence> {
    let history = ledger.history(&post.id);
    let slugs = slugs_to_check(post, ledger);
    let parent = post.parent.as_ref().and_then(|parent| ledger.binding(parent));
    let parent = parent.map(|parent| parent.remote_id.to_string()).unwrap_or_default();
    let own_id = history.binding().map(|binding| binding.remote_id);
    let is_holder = |row: &&SitePost| {
        let is_excused =
            row.slug() != post.slug && history.accepted_rows(Reason::SlugTaken).any(|id| id == row.id);
        slugs.iter().any(|slug| slug == row.slug())
            && row.marks.get(fields::PARENT) == parent
            && Some(row.id) != own_id
            && !is_excused
    };
    let candidates: Vec<_> = rows.iter().filter(is_holder).map(|row| candidate(row, Vec::new())).collect();
    (is_hidden || !candidates.is_empty()).then(|| Evidence {
        subject: Some(post.slug.clone()),
        detail: is_hidden.then(|| "by a post that this user may not edit".to_owned()),
        candidates,
        ..Evidence::new(Reason::SlugTaken)
    })
}

impl Engine<'_> {
    /// Whether a step sends the post's slug, or makes WordPress look at it again: every save of a
    /// public post gives it a suffix if any other row, even a draft, has come to share its slug.
    pub(super) fn needs_slug(&self, step: &Step, post: &Post) -> bool {
        let history = self.journal.ledger().history(&post.id);
        let has_it = history.binding().is_some_and(|binding| binding.stored.get(fields::SLUG) == post.slug)
            && !history.accepted().has(fields::SLUG);
        let mut attempts =
            history.operations().filter(|it| it.sent.has(fields::SLUG)).flat_map(|it| &it.attempts);
        let is_just_proved = attempts.any(|attempt| self.pass.nonces.contains(&attempt.nonce));
        let is_public = step.is_public(history.binding()) && step.kind != Kind::Unpublish;
        step.fields.contains(fields::SLUG) || (is_public && has_it && !is_just_proved)
    }

    /// Ends the hold on each slug that has become free.
    pub(super) async fn recheck_taken_slugs(&mut self) -> Result<()> {
        let (content, ledger) = (self.journal.content(), self.journal.ledger());
        let held = ledger.histories().filter_map(|(id, history)| {
            let slug = history.finding(Reason::SlugTaken)?.evidence.subject.as_ref()?;
            content.posts.get(id).filter(|post| post.slug == *slug && post.is_for(ledger.site()))
        });
        let held: Vec<_> = held.collect();
        if held.is_empty() {
            return Ok(());
        }
        self.client.account().await?;
        let holders = holders(&self.client, ledger, &held).await?;
        self.note_holders(&held, holders);
        Ok(())
    }

    /// Holds the posts whose slugs are taken, and no others.
    pub(super) fn note_holders(&mut self, posts: &[&Post], mut holders: BTreeMap<String, Evidence>) {
        for post in posts {
            match holders.remove(&post.id) {
                // The holder may be the very create that is to be replayed; closing its key will tell.
                Some(_) if self.journal.ledger().history(&post.id).has_open_operation() => {}
                Some(evidence) => drop(self.journal.find(&post.id, evidence)),
                None => self.journal.end_finding(&post.id, Reason::SlugTaken),
            }
        }
    }
}
