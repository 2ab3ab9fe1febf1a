//! Alt text and captions in the media library.
//!
//! Editors and other posts share a media item. So a post fills in a text that is empty, changes one that it
//! put there itself, and leaves every other alone.

use std::collections::BTreeMap;

use super::{Step, World};
use crate::model::content::{Featured, Post, Reference, one_line};
use crate::model::fields::{Field, entities};
use crate::model::ids::RowId;
use crate::model::ledger::{Fate, History, Kind, Ledger, Operation, UploadedFile};
use crate::model::render::html::{self, Token};
use crate::model::render::{self, Target};
use crate::support::files::Files;
use crate::support::hash::digest;
use crate::support::problem::Result;

pub const ALT: &str = "alt_text";
pub const CAPTION: &str = "caption";

/// Plain texts, or in a record their marks, under the REST API's keys.
pub type Texts = BTreeMap<String, String>;

/// What the library has for an item.
#[derive(Clone, Debug)]
pub struct Present {
    pub texts: Texts,
    pub attached_to: RowId,
}

/// What a post's file says of its images, by the hash of each file. A missing text is empty.
#[derive(Debug, Default)]
pub struct Wanted(BTreeMap<String, Texts>);

/// The texts of one item that a post has not yet given it.
#[derive(Clone, Debug)]
pub struct Description {
    pub item: RowId,
    /// `None` for a featured image that is given by its id.
    pub file: Option<UploadedFile>,
    pub texts: Texts,
}

pub fn marks(texts: &Texts) -> Texts {
    texts.iter().map(|(key, text)| (key.clone(), mark(text))).collect()
}

fn mark(text: &str) -> String {
    if text.is_empty() { String::new() } else { digest(text) }
}

/// A text as it is sent.
pub fn spelled(key: &str, text: &str) -> String {
    if key == CAPTION {
        return render::text(text);
    }
    // WordPress drops what looks like a percent-encoded byte.
    let escaped = entities::for_text_field(text);
    let mut pieces = escaped.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let is_byte = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        done + if is_byte { "&#37;" } else { "%" } + piece
    })
}

/// The inverse of [`spelled`].
pub fn plain(stored: &str) -> String {
    one_line(&entities::decoded(stored))
}

fn featured_texts(post: &Post) -> impl Iterator<Item = (String, String)> {
    let texts = [(ALT, &post.image_alt), (CAPTION, &post.image_caption)];
    texts.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text.clone()?)))
}

impl Wanted {
    /// `None` for a step that neither sends the post's images nor first shows them.
    pub fn of(post: &Post, step: &Step, files: &dyn Files) -> Result<Option<Self>> {
        let sends = [Field::Content, Field::Image].iter().any(|field| step.fields.contains(field));
        if !(matches!(step.kind, Kind::Publish | Kind::Schedule) || (step.kind == Kind::Update && sends)) {
            return Ok(None);
        }
        let mut wanted = Self::default();
        if post.references.values().any(|reference| matches!(reference, Reference::File(_))) {
            wanted.take_alts(post, &post.markdown_in(files)?);
        }
        if let Some(Featured::File(asset)) = &post.image {
            wanted.0.entry(asset.hash.clone()).or_default().extend(featured_texts(post));
        }
        Ok(Some(wanted))
    }

    /// Reads the rendered body, so that every way to write an image counts. A file's first alt text stands.
    fn take_alts(&mut self, post: &Post, body: &str) {
        let by_hash = |destination: &str| match post.references.get(destination)? {
            Reference::File(asset) => Some(Target::new(asset.hash.clone(), None)),
            Reference::Post { .. } => None,
        };
        for (token, _) in html::tokens(&render::blocks(body, &by_hash)) {
            if let Token::Start { name, attributes, .. } = token
                && name == "img"
                && let Some((hash, alt)) = attributes.get("src").zip(attributes.get("alt"))
                // The word joiner only keeps shortcodes from running in a body.
                && let Some(alt) = Some(one_line(&alt.replace('\u{2060}', ""))).filter(|alt| !alt.is_empty())
            {
                self.0.entry(hash.clone()).or_insert_with(|| [(ALT.to_owned(), alt)].into());
            }
        }
    }

    /// What goes with a file's upload. Longer texts would not fit its URL, and follow in a write of their own.
    pub fn for_upload(&self, hash: &str) -> Texts {
        const MAX_BYTES: usize = 600;
        let size = |texts: &Texts| texts.iter().map(|(key, text)| spelled(key, text).len()).sum::<usize>();
        self.0.get(hash).filter(|texts| size(texts) <= MAX_BYTES).cloned().unwrap_or_default()
    }

    /// What differs from the texts that this post last gave each item.
    pub fn unsent(&self, post: &Post, ledger: &Ledger) -> Vec<Description> {
        let mut all = BTreeMap::new();
        for asset in post.assets() {
            if let Some(media) = ledger.media(&asset.hash) {
                let file =
                    Some(UploadedFile { path: asset.path.clone(), hash: asset.hash.clone(), zipped: false });
                let texts = self.0.get(&asset.hash).cloned().unwrap_or_default();
                all.insert(media.id, Description { item: media.id, file, texts });
            }
        }
        if let Some(Featured::Media(item)) = post.image {
            let described = all.entry(item).or_insert(Description { item, file: None, texts: Texts::new() });
            described.texts.extend(featured_texts(post));
        }
        let given = Given::of(ledger.history(&post.id));
        for Description { item, texts, .. } in all.values_mut() {
            [ALT, CAPTION].into_iter().for_each(|key| _ = texts.entry(key.to_owned()).or_default());
            texts.retain(|key, text| given.last(*item, key) != mark(text));
        }
        all.into_values().filter(|description| !description.texts.is_empty()).collect()
    }
}

/// A post's writes of texts, oldest first, by item.
pub struct Given<'a>(BTreeMap<RowId, Vec<&'a Operation>>);

impl<'a> Given<'a> {
    pub fn of(history: &'a History) -> Self {
        let mut writes = BTreeMap::<_, Vec<_>>::new();
        for write in history.operations().filter(|write| !write.texts.is_empty()) {
            write.remote_id.into_iter().for_each(|item| writes.entry(item).or_default().push(write));
        }
        Self(writes)
    }

    /// The marks that the item may have from this post, newest first, each with whether it surely got it.
    fn marks(&self, item: RowId, key: &str) -> impl Iterator<Item = (&'a str, bool)> {
        // An upload's outcome has a note if a look-up found the file, which may be from before.
        let is_sure = |write: &Operation| {
            let mut ends = write.attempts.iter().filter_map(|attempt| attempt.end());
            ends.any(|end| end.result == Fate::Confirmed && (write.upload.is_none() || end.detail.is_none()))
        };
        let writes = self.0.get(&item).into_iter().flatten().rev();
        writes.filter_map(move |write| Some((write.texts.get(key)?.as_str(), is_sure(write))))
    }

    fn last(&self, item: RowId, key: &str) -> &'a str {
        self.marks(item, key).find(|(_, is_sure)| *is_sure).map_or("", |(mark, _)| mark)
    }

    fn owns(&self, item: RowId, key: &str, text: &str) -> bool {
        let mut unsure = self.marks(item, key).take_while(|(_, is_sure)| !is_sure);
        self.last(item, key) == mark(text) || unsure.any(|(sent, _)| sent == mark(text))
    }
}

impl Description {
    /// Drops the texts that the item has already, and takes out those that somebody else's stand in the way of.
    pub fn yield_to(&mut self, present: &Present, given: &Given) -> Texts {
        let theirs = |key: &str| present.texts.get(key).map_or("", String::as_str);
        self.texts.retain(|key, text| theirs(key) != text);
        self.texts.extract_if(.., |key, _| !given.owns(self.item, key, theirs(key))).collect()
    }

    /// Whether the front matter asks for this text, where a body's alt text is only copied.
    pub fn is_asked_for(&self, post: &Post, key: &str) -> bool {
        let is_featured = match &post.image {
            Some(Featured::File(asset)) => self.file.as_ref().is_some_and(|file| file.hash == asset.hash),
            image => *image == Some(Featured::Media(self.item)),
        };
        is_featured && featured_texts(post).any(|(asked, _)| asked == key)
    }

    /// Until a post is live, its words may go only to an item that visitors cannot see.
    pub fn is_timely(&self, step: &Step, present: &Present, world: &World) -> bool {
        let Some(binding) = world.ledger.binding(&step.post) else { return false };
        let is_shown = || {
            let live = world.posts().filter(|it| world.ledger.binding(&it.id).is_some_and(|it| it.is_live()));
            live.flat_map(Post::assets).any(|it| self.file.as_ref().is_none_or(|file| file.hash == it.hash))
        };
        binding.is_live()
            || step.kind == Kind::Publish
            || (present.attached_to == binding.remote_id && !is_shown())
    }
}
