//! Files of a type that the site would refuse, such as SVG or source code. One that a body shows goes into
//! the body as a `data:` address, where a browser runs no script of an SVG. One that it links to, or that is
//! too large for that, is uploaded inside a ZIP archive.

use std::collections::BTreeMap;

use super::assets::{is_image, is_stock_type};
use super::keys::Notes;
use super::{Asset, Post, Reference};
use crate::model::render::{Destination, Usage};
use crate::support::files::Files;
use crate::support::path::extension;
use crate::support::problem::Problem;

/// The most that one body holds, counting a file each time that it is shown.
const MAX_INLINE_BYTES: u64 = 1 << 20;

/// Says what becomes of such a file.
pub fn warning(path: &str, outcome: &str) -> Problem {
    let kind = extension(path);
    let (files, hint) = match kind.as_str() {
        "" => ("files without an extension".to_owned(), "give the file an extension".to_owned()),
        _ => (
            format!("{} files", kind.to_uppercase()),
            format!("if the site takes them, add \"{kind}\" to `upload_types` in slotpress.toml"),
        ),
    };
    Problem::new(format!("stock WordPress refuses {files}, so {path} {outcome}")).hint(hint)
}

/// Fills in the post's `inline_files` and `zipped_files`, and says what was chosen.
pub fn place(
    post: &mut Post,
    destinations: &[Destination],
    files: &dyn Files,
    notes: &mut Notes,
    line_at: &dyn Fn(usize) -> usize,
) {
    let mut room = MAX_INLINE_BYTES;
    for (asset, uses) in uses(&post.references, destinations) {
        let times_shown = uses.iter().filter(|found| found.usage == Usage::Image).count();
        let shown = (times_shown > 0).then(|| files.read(&asset.path, room / times_shown as u64));
        // Even if the site takes the type now, it may have these bytes in an archive from before.
        if let Some(Ok(bytes)) = &shown {
            room -= (bytes.len() * times_shown) as u64;
            post.inline_files.insert(asset.hash.clone());
        }
        if !asset.is_refused {
            continue;
        }
        if matches!(shown, Some(Ok(_))) && is_image(&asset.path) {
            post.filtered_tags.insert("img src=\"data:…\"".to_owned());
        }
        let (outcome, is_zipped) = match shown {
            Some(Err(_)) if is_image(&asset.path) => (too_large("becomes a link to a ZIP archive"), true),
            Some(Err(_)) => (too_large("is not loaded by the page"), true),
            _ if times_shown < uses.len() => ("is offered inside a ZIP archive".to_owned(), true),
            _ if is_image(&asset.path) => continue,
            _ => ("goes into the post itself".to_owned(), false),
        };
        post.zipped_files.extend(is_zipped.then(|| asset.hash.clone()));
        notes.warnings.push(warning(&asset.path, &outcome).at_line(line_at(uses[0].offset)));
    }
}

fn too_large(outcome: &str) -> String {
    format!("{outcome}: a body holds at most {} MiB of such files", MAX_INLINE_BYTES >> 20)
}

/// Each such file with its uses, in the order in which they get room: images first, then as in the body.
fn uses<'a>(
    references: &'a BTreeMap<String, Reference>,
    destinations: &'a [Destination],
) -> Vec<(&'a Asset, Vec<&'a Destination>)> {
    let mut by_hash = BTreeMap::<_, (_, Vec<_>)>::new();
    for found in destinations {
        if let Some(Reference::File(asset)) = references.get(&found.text)
            && !is_stock_type(&asset.path)
        {
            by_hash.entry(&asset.hash).or_insert((asset, Vec::new())).1.push(found);
        }
    }
    let mut all = Vec::from_iter(by_hash.into_values());
    all.sort_by_key(|(asset, uses)| (!is_image(&asset.path), uses[0].offset));
    all
}
