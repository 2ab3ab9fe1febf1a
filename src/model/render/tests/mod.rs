mod blocks;
pub mod generate;
mod properties;
mod scan;

use super::Target;

pub const SAMPLE: &str = include_str!("../../../../tests/blocks/sample.md");

/// A site that has one image and one other post.
pub fn resolve(destination: &str) -> Option<Target> {
    let (url, media_id) = match destination {
        "red kite.png" | "red%20kite.png" => ("https://example.com/uploads/kite.png", Some(7)),
        "soup.md#stock" => ("https://example.com/soup/#stock", None),
        _ => return None,
    };
    Some(Target { url: url.to_owned(), media_id })
}
