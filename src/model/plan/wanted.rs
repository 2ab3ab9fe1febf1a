//! What a post's file asks for, field by field, and how that differs from what the site was given.

use chrono::SubsecRound;
use serde_json::Value;

use crate::model::content::{Featured, Post, Status, Timing};
use crate::model::fields::{self, Fields, Marks, Values, status};
use crate::model::ledger::{About, Binding, History, Ledger, SlotKind};
use crate::model::render;
use crate::support::clock::Time;
use crate::support::hash::digest;

/// Ends the file mark of a taxonomy that was sent without the terms that did not exist yet.
pub const WITHOUT_NEW_TERMS: &str = " (without new terms)";

/// Whether the file asks for the post to go live at its time.
pub fn goes_live(post: &Post) -> bool {
    matches!(post.status, Status::Publish | Status::Private)
}

/// The post's time, with `slot: now` fixed by the first record that meant to publish it.
pub fn instant(post: &Post, history: &History, now: Time) -> Option<Time> {
    match post.timing {
        Timing::Now if goes_live(post) => {
            let fixed = history.about().filter(|about| about.timing == Some(SlotKind::Now));
            fixed.and_then(|about| about.slot).or(Some(now.trunc_subsecs(0)))
        }
        timing => timing.instant(),
    }
}

pub fn about(post: &Post, slot: Option<Time>) -> About {
    About {
        post_type: post.post_type.clone(),
        slug: post.slug.clone(),
        title: post.title.clone(),
        slot,
        timing: match post.timing {
            Timing::Undated => None,
            Timing::Now => Some(SlotKind::Now),
            Timing::Slot(_) => Some(SlotKind::Slot),
            Timing::Date(_) => Some(SlotKind::Date),
        },
        content_hash: post.content_hash.clone(),
        body_hash: post.body_hash.clone(),
    }
}

/// The status that the file names: a live one applies only once the post is due.
pub fn named_status(post: &Post) -> &'static str {
    match post.status {
        Status::Publish => status::PUBLISH,
        Status::Private => status::PRIVATE,
        Status::Pending => status::PENDING,
        Status::Draft => status::DRAFT,
    }
}

/// The values that need neither rendering nor a look-up on the site.
pub fn plain_values(post: &Post, slot: Option<Time>, ledger: &Ledger) -> Values {
    let open = |is_open: bool| Value::from(if is_open { "open" } else { "closed" });
    let parent = post.parent.as_ref().and_then(|parent| ledger.binding(parent));
    let values = [
        (fields::TITLE, Some(render::text(&post.title).into())),
        (fields::SLUG, Some(post.slug.as_str().into())),
        (fields::DATE, slot.map(|slot| fields::date(slot).into())),
        (fields::EXCERPT, post.excerpt.as_ref().map(|excerpt| render::text(excerpt).into())),
        (fields::PARENT, parent.map(|parent| parent.remote_id.into())),
        (fields::STICKY, post.sticky.then_some(true.into())),
        (fields::TEMPLATE, post.template.as_deref().map(Value::from)),
        (fields::COMMENTS, post.comments.map(open)),
        (fields::PINGS, post.pings.map(open)),
    ];
    let meta = post.meta.iter().map(|(key, value)| (format!("{}{key}", fields::META_PREFIX), value.clone()));
    values.into_iter().filter_map(|(field, value)| Some((field.to_owned(), value?))).chain(meta).collect()
}

/// The marks of every field that the file sets, but for the status.
///
/// The body is marked by its source, so a new renderer rewrites nothing by itself.
pub fn file_marks(post: &Post, slot: Option<Time>, ledger: &Ledger) -> Marks {
    let mut marks = Marks::of(&plain_values(post, slot, ledger));
    marks.set(fields::CONTENT, &post.source_hash);
    for (key, value) in &post.meta {
        // `false` and `0` are worth sending: a registered field's default may be otherwise.
        marks.set(&format!("{}{key}", fields::META_PREFIX), digest(value.to_string()));
    }
    if let Some(author) = &post.author {
        marks.set(fields::AUTHOR, author.to_lowercase());
    }
    match &post.image {
        Some(Featured::File(asset)) => marks.set(fields::IMAGE, &asset.hash),
        Some(Featured::Media(id)) => marks.set(fields::IMAGE, id.to_string()),
        None => {}
    }
    for (taxonomy, terms) in &post.terms {
        let mut names: Vec<_> = terms.iter().map(|term| term.0.join("\t").to_lowercase()).collect();
        names.sort();
        marks.set(&fields::of_taxonomy(taxonomy), digest(names.join("\n")));
    }
    marks
}

/// The fields, but for the status, whose value in the file the site has not been given.
pub fn changed(file: &Marks, binding: &Binding, ledger: &Ledger) -> Fields {
    let all = file.fields().chain(binding.file.fields()).filter(|&field| field != fields::STATUS);
    let mut changed: Fields =
        all.filter(|&field| file.get(field) != binding.file.get(field)).map(str::to_owned).collect();
    let has_moved = |(target, address): (&String, &String)| {
        ledger.binding(target).and_then(|target| target.link.as_ref()).is_some_and(|link| link != address)
    };
    if binding.links.iter().any(has_moved) {
        changed.insert(fields::CONTENT.to_owned());
    }
    changed
}

/// Whether all that the site lacks of this field is terms that may not be created yet.
pub fn lacks_only_new_terms(field: &str, file: &Marks, binding: &Binding) -> bool {
    binding.file.get(field).strip_suffix(WITHOUT_NEW_TERMS) == Some(file.get(field))
}
