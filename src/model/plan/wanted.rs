//! What a post's file asks for, field by field, and how that differs from what the site was given.

use chrono::SubsecRound;

use crate::model::content::{Featured, Post, Timing};
use crate::model::fields::{Field, Fields, Mark, Marks, Seo, Status, rest_date};
use crate::model::ids::PostId;
use crate::model::ledger::{About, Binding, History, Ledger, SlotKind};
use crate::model::render;
use crate::support::clock::Time;
use crate::support::hash::digest;

/// The post's time, with `slot: now` fixed by the first record that meant to publish it.
pub fn instant(post: &Post, history: &History, now: Time) -> Option<Time> {
    match post.timing {
        Timing::Now if post.goes_live() => {
            let recorded = history.about().filter(|about| about.timing == Some(SlotKind::Now));
            recorded.and_then(|about| about.slot).or(history.live_since()).or(Some(now.trunc_subsecs(0)))
        }
        timing => timing.instant(),
    }
}

/// Whether the post must not be live without a password.
pub fn needs_password(post: &Post) -> bool {
    post.is_protected && post.named_status() == Status::Publish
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

/// Every field that this file could be setting.
pub fn fields_of(post: &Post) -> impl Iterator<Item = Field> {
    let custom = post.terms.keys().map(|taxonomy| Field::of_taxonomy(taxonomy));
    let custom = custom.filter(|field| matches!(field, Field::Terms(_)));
    let meta = post.meta.keys().map(|key| Field::meta(key)).chain(post.plugin_fields.keys().cloned());
    Field::built_in().chain(custom).chain(meta)
}

/// What a file says of one field.
pub(super) enum Filed {
    Nothing,
    /// The very value to send.
    Value(serde_json::Value),
    /// The value takes rendering or a look-up on the site. This is the mark of what it is made from, so
    /// that a new renderer or a renamed term rewrites nothing by itself.
    Source(String),
}

/// The status is left to the step, since it depends on the time.
pub(super) fn filed(field: &Field, post: &Post, slot: Option<Time>, ledger: &Ledger) -> Filed {
    let terms = |taxonomy: &str| {
        let terms = post.terms.get(taxonomy)?;
        let mut names: Vec<_> = terms.iter().map(|term| term.0.join("\t").to_lowercase()).collect();
        names.sort();
        Some(Filed::Source(digest(names.join("\n"))))
    };
    let text = |text: &str| Filed::Value(render::text(text).into());
    let filed = match field {
        Field::Title => Some(text(&post.title)),
        Field::Excerpt => post.excerpt.as_deref().map(text),
        Field::Content => Some(Filed::Source(post.source_hash.clone())),
        Field::Slug => Some(Filed::Value(post.slug.as_str().into())),
        Field::Status => None,
        Field::Date => slot.map(|slot| Filed::Value(rest_date(slot).into())),
        Field::Author => {
            post.mapped_author().or(post.author.as_deref()).map(|name| Filed::Source(name.to_lowercase()))
        }
        Field::Parent => {
            let parent = post.parent.as_ref().and_then(|parent| ledger.binding(parent));
            parent.map(|parent| Filed::Value(parent.remote_id.into()))
        }
        Field::Image => featured(post, ledger).map(|image| filed_image(image, post)),
        Field::Tags | Field::Categories | Field::Terms(_) => field.taxonomy().and_then(terms),
        // Hashed as JSON, since `false` and `0` are worth sending: a registered field's default may differ.
        Field::Meta(key) => post.meta.get(&**key).map(|value| Filed::Source(digest(value.to_string()))),
        Field::Acf(_) => post.plugin_fields.get(field).map(|it| Filed::Source(digest(it.to_string()))),
        Field::Seo(_) => post.plugin_fields.get(field).map(|value| Filed::Value(Seo::to_site(value))),
        Field::Setting(setting) => {
            post.setting(*setting).map(|value| Filed::Value(setting.describe().notation.to_site(value)))
        }
    };
    filed.unwrap_or(Filed::Nothing)
}

/// Whether the post is to be live by `now`, given its [`instant`].
pub fn is_due(post: &Post, slot: Option<Time>, now: Time) -> bool {
    post.goes_live_at(now) && slot.is_some_and(|slot| slot <= now)
}

/// A file of a type that the site would refuse counts only if the site has taken it before.
pub(super) fn featured<'a>(post: &'a Post, ledger: &Ledger) -> Option<&'a Featured> {
    post.image.as_ref().filter(|image| match image {
        Featured::File(asset) => {
            ledger.media(&asset.hash).map_or(!asset.is_refused, |media| !media.is_archive_of(&asset.path))
        }
        Featured::Media(_) => true,
    })
}

/// Its alt text and caption are part of the mark, so that a change to them gives the post a step.
fn filed_image(image: &Featured, post: &Post) -> Filed {
    let texts = [&post.image_alt, &post.image_caption].map(|text| text.as_deref().unwrap_or_default());
    let texts = (texts != [""; 2]).then(|| format!(" {}", &digest(texts.join("\n"))[..16]));
    match (image, texts) {
        (Featured::File(asset), texts) => Filed::Source(asset.hash.clone() + &texts.unwrap_or_default()),
        (Featured::Media(id), Some(texts)) => Filed::Source(format!("{id}{texts}")),
        (Featured::Media(id), None) => Filed::Value((*id).into()),
    }
}

/// The marks of every field that the file sets, but for the status.
pub fn file_marks(post: &Post, slot: Option<Time>, ledger: &Ledger) -> Marks {
    let mut marks = Marks::default();
    for field in fields_of(post) {
        match filed(&field, post, slot, ledger) {
            Filed::Nothing => {}
            Filed::Value(value) => marks.set(&field, Mark::of(&field, &value)),
            Filed::Source(mark) => marks.set_text(&field, &mark),
        }
    }
    marks
}

/// The fields, but for the status, whose value in the file the site has not been given.
pub fn changed(file: &Marks, binding: &Binding, ledger: &Ledger) -> Fields {
    let all = file.fields().chain(binding.file.fields()).filter(|&field| *field != Field::Status);
    let mut changed: Fields =
        all.filter(|&field| file.get(field) != binding.file.get(field)).cloned().collect();
    let has_moved = |(target, address): (&PostId, &String)| {
        let link = ledger.binding(target).and_then(|target| target.link.as_ref());
        !address.is_empty() && link.is_some_and(|link| link != address)
    };
    if binding.links.iter().any(has_moved) {
        changed.insert(Field::Content);
    }
    changed
}

/// Whether all that the site lacks of this field is terms that may not be created yet.
pub fn lacks_only_new_terms(field: &Field, file: &Marks, binding: &Binding) -> bool {
    matches!(binding.file.get(field), Mark::WithoutNewTerms(names) if names == file.get(field).text())
}
