//! What the state of its media items means for a post: images to mend, and records that visitors must not
//! be able to list.

use std::collections::BTreeMap;

use crate::model::content::{Featured, Post, Reference};
use crate::model::fields::{Field, Mark, Marks, Status};
use crate::model::ids::RowId;
use crate::model::ledger::{Action, Binding, History, Ledger, UploadedFile};
use crate::model::plan::World;
use crate::model::site::{Directory, MediaItem, Row};

/// A change to a media item that must come before a post's release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub file: UploadedFile,
    pub item: RowId,
    /// The post to show it with. `None` hides it.
    pub shown_with: Option<RowId>,
}

/// What an `attach` sends. Its `parent` is the post that the item is shown with.
pub fn attached_marks(shown_with: Option<RowId>) -> Marks {
    let mut marks = Marks::default();
    match shown_with {
        Some(post) => marks.set_text(&Field::Parent, &post.to_string()),
        None => marks.set(&Field::Status, Status::Private.into()),
    }
    marks
}

/// Whether a media item is as an `attach` was to leave it.
pub fn is_attached_as(item: &MediaItem, sent: &Marks) -> bool {
    attached_marks(Some(item.attached_to).filter(|_| !item.is_hidden)) == *sent
}

/// The binding with each field marked as unsent that shows an upload which the site has lost or moved, and
/// the path of one such file. A field that somebody has edited is left to the search for drift.
pub fn mended(post: &Post, row: &Row, history: &History, ledger: &Ledger) -> Option<(Binding, String)> {
    let mut binding = history.binding()?.clone();
    let is_ours = |binding: &Binding, field| !binding.is_unsent(field) && !history.accepted().has(field);
    let mut broken = None;
    if is_ours(&binding, &Field::Content)
        && binding.stored.get(&Field::Content) == row.marks.get(&Field::Content)
    {
        let html = row.html(&Field::Content);
        broken = post.references.values().find_map(|reference| {
            let Reference::File(asset) = reference else { return None };
            // One address can start another, as `a.png` does `a.png.webp`.
            let is_shown = |url: &str| ["\"", "#"].iter().any(|end| html.contains(&format!("{url}{end}")));
            ledger.dead_addresses(&asset.hash).any(is_shown).then_some(asset)
        });
        broken.iter().for_each(|_| binding.file.set(&Field::Content, Mark::Unsent));
    }
    if let Some(Featured::File(asset)) = &post.image
        && is_ours(&binding, &Field::Image)
        && binding.file.get(&Field::Image).text().starts_with(&asset.hash)
        && ledger.dead_addresses(&asset.hash).next().is_some()
    {
        let (sent, seen) = (binding.stored.get(&Field::Image), row.marks.get(&Field::Image));
        // WordPress clears the featured image of every post when it deletes the item.
        if sent.ids().next() != ledger.media(&asset.hash).map(|media| media.id)
            && (seen == sent || !seen.is_set())
        {
            binding.stored.update(&row.marks.only([&Field::Image]));
            binding.file.set(&Field::Image, Mark::Unsent);
            broken = Some(asset);
        }
    }
    broken.map(|asset| (binding, asset.path.clone()))
}

/// The files that may be attached to a post's row, and that its file does not have: those that were uploaded or
/// shown for it, and for an adopted row those of every post that has left a row behind.
pub fn dropped_files<'a>(post: &'a Post, ledger: &'a Ledger) -> impl Iterator<Item = &'a UploadedFile> {
    let has = |history: &History, action| history.decisions().iter().any(|it| it.action == action);
    let own = ledger.history(&post.id);
    let row = own.binding().map(|binding| binding.remote_id);
    let is_adopted =
        row.is_some() && own.decisions().iter().any(|it| it.action == Action::Adopt && it.remote_id == row);
    let others = is_adopted.then(|| ledger.histories()).into_iter().flatten();
    let others = others
        .map(|(_, history)| history)
        .filter(move |it| has(it, Action::Forget) || has(it, Action::Adopt));
    unshown_files(post, others.chain([own]))
}

/// The files of the pages below a draft. When one is deleted, WordPress attaches its uploads to its parent.
pub fn inherited_files<'a>(post: &'a Post, ledger: &'a Ledger) -> impl Iterator<Item = &'a UploadedFile> {
    unshown_files(post, pages_below(ledger.history(&post.id), ledger).into_iter())
}

fn unshown_files<'a>(
    post: &'a Post,
    histories: impl Iterator<Item = &'a History>,
) -> impl Iterator<Item = &'a UploadedFile> {
    let writes = histories.flat_map(History::operations);
    let files = writes.filter_map(|it| it.upload.as_ref().or(it.media.as_ref()));
    files.filter(|file| post.assets().all(|asset| asset.hash != file.hash))
}

fn pages_below<'a>(own: &History, ledger: &'a Ledger) -> Vec<&'a History> {
    let draft = own.binding().filter(|it| !it.is_live() && it.about.post_type != "post");
    let (mut rows, mut below) = (Vec::from_iter(draft.map(|it| it.remote_id)), BTreeMap::new());
    while let Some(row) = rows.pop() {
        for (id, history) in ledger.children(row).map(|id| (id, ledger.history(id))) {
            if history.about().is_some() && below.insert(id, history).is_none() {
                rows.extend(history.operations().filter_map(|it| it.remote_id));
            }
        }
    }
    below.into_values().collect()
}

/// Visitors can list every media item that is attached to a live post. So before a draft goes live, the
/// items that it no longer shows are hidden; and a post that shows a hidden one takes it over.
pub fn attachments(post: &Post, world: &World, directory: &Directory) -> Vec<Attachment> {
    let history = world.ledger.history(&post.id);
    let Some(binding) = history.binding() else { return Vec::new() };
    let item = |hash: &str| directory.media.get(hash)?.as_ref();
    let is_shown_live = |hash: &str| {
        let is_live = |other: &&Post| {
            world
                .ledger
                .binding(&other.id)
                .is_some_and(|it| it.is_live() && it.about.content_hash == other.content_hash)
        };
        world.posts().filter(is_live).flat_map(Post::assets).any(|asset| asset.hash == hash)
    };
    let unshown = dropped_files(post, world.ledger).chain(inherited_files(post, world.ledger));
    let to_hide = unshown.filter(|_| !binding.is_live()).filter_map(|file| {
        let item =
            item(&file.hash).filter(|item| item.attached_to == binding.remote_id && !item.is_hidden)?;
        (!is_shown_live(&file.hash)).then(|| Attachment {
            file: file.clone(),
            item: item.media.id,
            shown_with: None,
        })
    });
    let to_show = post.assets().filter_map(|asset| {
        let item = item(&asset.hash).filter(|item| item.is_hidden)?;
        let file = UploadedFile { path: asset.path.clone(), hash: asset.hash.clone(), zipped: false };
        Some(Attachment { file, item: item.media.id, shown_with: Some(binding.remote_id) })
    });
    let mut all = Vec::from_iter(to_hide.chain(to_show));
    all.sort_by_key(|attachment| attachment.item);
    all.dedup_by_key(|attachment| attachment.item);
    all
}
