mod blocks;
mod dialects;
pub mod generate;
mod layout;
mod properties;
mod scan;

use super::Target;

pub const SAMPLE: &str = include_str!("../../../../tests/blocks/sample.md");

/// A site that has one image, one video and one other post.
pub fn resolve(destination: &str) -> Option<Target> {
    let (url, media_id) = match destination {
        "red kite.png" | "red%20kite.png" => ("https://example.com/uploads/kite.png", Some(7)),
        "soup.md#stock" | "Soup#stock" => ("https://example.com/soup/#stock", None),
        "clip.mp4" => ("https://example.com/uploads/clip.mp4", Some(8)),
        _ => return None,
    };
    Some(Target::new(url.to_owned(), media_id))
}
