//! The document inside a frame: posts' blocks, with their images as data URIs.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use askama::Template;
use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use rayon::prelude::*;
use regex::Regex;

use super::Images;
use crate::model::content::{Asset, Featured, Post, Reference};
use crate::model::render::{self, Target};
use crate::support::files::Files;
use crate::support::problem::Result;

/// This and a file's hash take the place of its address, so that images are read only as the page is written.
const PLACEHOLDER: &str = "slotpress-file-";

#[derive(Template)]
#[template(path = "preview-frame.html")]
pub struct Frame<'a> {
    articles: Vec<WithImages<'a>>,
}

/// Writes HTML with each placeholder replaced by its image or path.
struct WithImages<'a> {
    html: String,
    post: &'a Post,
    images: &'a Images<'a>,
}

impl<'a> Frame<'a> {
    pub fn of(posts: &[&'a Post], bodies: Vec<String>, images: &'a Images<'a>) -> Self {
        let articles = posts.iter().zip(bodies).map(|(post, html)| WithImages { html, post, images });
        Self { articles: articles.collect() }
    }
}

pub fn bodies(posts: &[&Post], files: &dyn Files) -> Result<Vec<String>> {
    posts.par_iter().map(|post| body(post, files)).collect()
}

fn body(post: &Post, files: &dyn Files) -> Result<String> {
    let featured = match &post.image {
        Some(Featured::File(asset)) => {
            format!("<img class=\"featured\" alt=\"Featured image\" src=\"{PLACEHOLDER}{}\">", asset.hash)
        }
        Some(Featured::Media(id)) => format!("<x-block name=\"featured image {id}\"></x-block>"),
        None => String::new(),
    };
    let blocks =
        render::blocks_with(post.math(), &post.markdown_in(files)?, &|destination| target(post, destination));
    Ok(featured + &disarmed(&blocks))
}

fn target(post: &Post, destination: &str) -> Option<Target> {
    match post.references.get(destination)? {
        Reference::File(asset) => Some(Target::new(format!("{PLACEHOLDER}{}", asset.hash), None)),
        Reference::Post { .. } => Some(Target::new(destination.to_owned(), None)),
    }
}

/// Renames the elements that can connect or navigate despite the policy, as `<link rel=preconnect>` does,
/// and makes visible the blocks that only WordPress can fill in.
fn disarmed(html: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?i)<(/?)(link|meta|base|iframe|frame|frameset|object|embed)([\s/>]|$)",
            r"<!-- wp:([a-z][a-z0-9/_-]*) (?:\{[^\n>]*\} )?/-->",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let html = PATTERNS[0].replace_all(html, "<${1}x-$2$3");
    PATTERNS[1].replace_all(&html, "<x-block name=$1></x-block>").into_owned()
}

impl fmt::Display for WithImages<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let assets: HashMap<_, _> = self.post.assets().map(|asset| (asset.hash.as_str(), asset)).collect();
        let mut pieces = self.html.split(PLACEHOLDER);
        let mut before = pieces.next().unwrap_or_default();
        f.write_str(before)?;
        for piece in pieces {
            let (hash, rest) =
                piece.split_at(piece.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(piece.len()));
            match assets.get(hash) {
                Some(asset) => {
                    self.write_address(f, asset, before.trim_end_matches(['"', '\'']).ends_with("href="))?
                }
                None => write!(f, "{PLACEHOLDER}{hash}")?,
            }
            f.write_str(rest)?;
            before = rest;
        }
        Ok(())
    }
}

impl WithImages<'_> {
    /// The bytes of an image that is shown; the path of any other file.
    fn write_address(&self, f: &mut fmt::Formatter<'_>, asset: &Asset, is_link: bool) -> fmt::Result {
        let mime = mime_guess::from_path(&asset.path).first_or_octet_stream();
        match (!is_link && mime.type_() == "image").then(|| self.images.read(asset)).flatten() {
            Some(bytes) => write!(f, "data:{mime};base64,{}", Base64Display::new(&bytes, &BASE64_STANDARD)),
            None => write!(f, "./{}", html_escape::encode_safe(&asset.path)),
        }
    }
}
