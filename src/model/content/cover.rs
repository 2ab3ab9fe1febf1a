//! The featured image with its alt text and caption, under our keys or a theme's.

use super::assets::{self, Assets};
use super::destination::{Finder, Meaning};
use super::header::{cut_short, prose};
use super::keys::{Keys, Notes, is_declared, normal};
use super::{Featured, Post, refused};
use crate::model::document::Member;
use crate::model::fields::Field;
use crate::model::render::Usage;
use crate::support::problem::Problem;

pub const ALT_KEYS: &[&str] = &["image_alt", "featured_image_alt"];
pub const CAPTION_KEYS: &[&str] = &["image_caption", "featured_image_caption"];

/// In order of precedence. Zola's and Hugo's `extra` and `params` hold a theme's keys, and so come last.
pub const THEMES_COVER_KEYS: &[&str] = &[
    "cover",
    "cover_image",
    "cover_img",
    "feature_image",
    "featured_img",
    "hero",
    "hero_image",
    "header",
    "header_image",
    "header_img",
    "banner",
    "banner_image",
    "banner_img",
    "thumbnail",
    "images",
    "extra",
    "params",
];
const THEMES_ALT_KEYS: &[&str] =
    &["cover_alt", "cover_image_alt", "feature_image_alt", "hero_alt", "hero_image_alt", "banner_alt"];

/// The keys of a map that hold its image's path.
const PATH_KEYS: &[&str] = &["path", "src", "url"];
const THEMES_PATH_KEYS: &[&str] = &["image", "featured_image", "feature", "overlay_image", "teaser"];

/// Fills in the post's `image`, `image_alt` and `image_caption`.
pub fn read(post: &mut Post, keys: &mut Keys, finder: &Finder, assets: &Assets) {
    let reader = Reader { finder, assets };
    let own = keys.read(Field::Image.describe().keys, |member| {
        let is_path = member.scalar_or(PATH_KEYS).is_some_and(|name| name != "true");
        Ok((is_path || reader.themes_file(member).is_some()).then(|| member.clone()))
    });
    let (image, member, themes_alt) = match own {
        Some(member) => (reader.own(&member, keys.notes), member, None),
        None => {
            let found = keys.read(THEMES_COVER_KEYS, |member| {
                let is_ours = !is_declared(&member.key, finder.config);
                Ok(is_ours.then(|| reader.themes_file(member)).flatten())
            });
            let Some((image, member)) = found else { return };
            (Some(image), member, Some(THEMES_ALT_KEYS))
        }
    };
    if image.is_some() {
        let inner = |key| member.map().and(member.scalar_or(&[key])).map(prose);
        post.image_alt = text(keys, ALT_KEYS).or_else(|| inner("alt")).or_else(|| text(keys, themes_alt?));
        post.image_caption = text(keys, CAPTION_KEYS).or_else(|| inner("caption"));
        post.image = image;
    }
}

fn text(keys: &mut Keys, names: &[&'static str]) -> Option<String> {
    let member = keys.read(names, |member| Ok(member.scalar().map(|_| member.clone())))?;
    keys.notes.warnings.extend(member.is_cut.then(|| cut_short(&member)));
    member.scalar().map(prose)
}

struct Reader<'a> {
    finder: &'a Finder<'a>,
    assets: &'a Assets<'a>,
}

impl Reader<'_> {
    /// The image that our own key names: a media id, or a file. `false` says that there is none.
    fn own(&self, member: &Member, notes: &mut Notes) -> Option<Featured> {
        let name = match member.scalar_or(PATH_KEYS) {
            Some("false" | "0") => return None,
            Some(name) => name,
            None => return self.themes_file(member).map(|(image, _)| image),
        };
        if let Ok(id) = name.parse() {
            return Some(Featured::Media(id));
        }
        let problem =
            |cause: &str| member.problem(cause).hint("give a committed image's path, or a media id");
        let placed = |problem: Problem| problem.at_line(member.line);
        match notes.keep(self.finder.meaning(name, Usage::Image).map_err(placed))? {
            Meaning::File(path) if assets::is_image(&path) => {
                let asset = notes.keep(self.assets.get(path).map_err(placed))?;
                let refusal =
                    asset.is_refused.then(|| refused::warning(&asset.path, "cannot be the featured image"));
                notes.warnings.extend(refusal.or_else(|| assets::version_warning(&asset.path)).map(placed));
                return Some(Featured::File(asset));
            }
            Meaning::File(_) => notes.errors.push(problem("the featured image is not an image file")),
            _ => notes.warnings.push(problem("a URL cannot be the featured image, so it has no effect")),
        }
        None
    }

    /// The file that a theme's key names, and the member that has its path. Only one that every site takes
    /// counts, since a key that was never meant for WordPress must not stop a post.
    fn themes_file(&self, member: &Member) -> Option<(Featured, Member)> {
        let member = member.items().next()?;
        let Some(inner) = member.map() else {
            let Meaning::File(path) = self.finder.meaning(member.scalar()?, Usage::Image).ok()? else {
                return None;
            };
            let is_taken = assets::is_image(&path)
                && assets::is_stock_type(&path)
                && assets::version_warning(&path).is_none();
            let asset = is_taken.then(|| self.assets.get(path))?.ok()?;
            return Some((Featured::File(asset), member.clone()));
        };
        let names = [PATH_KEYS, THEMES_PATH_KEYS, THEMES_COVER_KEYS].concat().into_iter().map(normal);
        let inner = Vec::from_iter(inner.iter().map(|it| (normal(&it.key), it)));
        let mut named = names.filter_map(|name| inner.iter().find(|(key, _)| *key == name));
        let (image, holder) = named.find_map(|(_, it)| self.themes_file(it))?;
        Some((image, if holder.map().is_some() { holder } else { member.clone() }))
    }
}
