//! Stock WordPress refuses to store SVG files, since one can hold scripts. A browser runs none in an image,
//! so a body's SVG goes into its `<img>` as a `data:` address.

use std::collections::BTreeMap;

use super::keys::Notes;
use super::{Featured, Post, Reference};
use crate::model::render::{Destination, Usage};
use crate::support::files::Files;
use crate::support::path::extension;
use crate::support::problem::Problem;

/// The most that one body holds, counting a file each time that it is shown.
const MAX_INLINE_BYTES: u64 = 1 << 20;

pub fn is_svg(path: &str) -> bool {
    extension(path) == "svg"
}

/// The warning for an SVG file that has to be uploaded, with the reason for that.
pub fn refusal(path: &str, why: &str) -> Option<Problem> {
    is_svg(path).then(|| {
        Problem::new(format!("stock WordPress refuses SVG files, and {path} must be uploaded, since {why}"))
            .hint("use PNG or JPEG, or allow the type on the site")
    })
}

/// Fills in the post's `inline_images`, and warns of the other SVG files in its body.
pub fn choose_inline(
    post: &mut Post,
    destinations: &[Destination],
    files: &dyn Files,
    notes: &mut Notes,
    line_at: &dyn Fn(usize) -> usize,
) {
    let mut uses = BTreeMap::<_, (_, Vec<_>)>::new();
    for found in destinations {
        if let Some(Reference::File(asset)) = post.references.get(&found.text)
            && is_svg(&asset.path)
        {
            uses.entry(&asset.hash).or_insert((&asset.path, Vec::new())).1.push(found);
        }
    }
    let mut room = MAX_INLINE_BYTES;
    for (hash, (path, uses)) in uses {
        let times = uses.len() as u64;
        let why = match &post.image {
            Some(Featured::File(featured)) if featured.hash == *hash => continue,
            _ if uses.iter().any(|found| found.usage != Usage::Image) => {
                "it is the target of a link".to_owned()
            }
            _ if let Ok(bytes) = files.read(path, room / times) => {
                room -= bytes.len() as u64 * times;
                post.inline_images.insert(hash.clone());
                post.filtered_tags.insert("img src=\"data:…\"".to_owned());
                continue;
            }
            _ => format!("a body holds at most {} MiB of them", MAX_INLINE_BYTES >> 20),
        };
        notes.warnings.extend(refusal(path, &why).map(|it| it.at_line(line_at(uses[0].offset))));
    }
}
