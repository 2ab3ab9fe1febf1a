//! Pure: safe, unique file names and slugs for the site's posts, whatever their own slugs hold.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::keys;
use crate::io::wordpress::SitePost;
use crate::model::content::{is_reserved_slug, slugify};
use crate::model::fields;

const MAX_NAME_BYTES: usize = 80;

/// The slug that the post has, or had before it was trashed.
pub fn own_slug(row: &SitePost) -> &str {
    row.slug().split_once("__trashed").map_or(row.slug(), |(slug, _)| slug)
}

/// Whether a file can have exactly this slug.
pub fn is_fileable(slug: &str, post_type: &str) -> bool {
    !slug.is_empty() && slugify(slug) == slug && !is_reserved_slug(slug, post_type)
}

/// The slug for the post's file, and another for when that is taken. Either may only stand in for the site's.
pub fn slugs(row: &SitePost, post_type: &str) -> [String; 2] {
    let title = || keys::prose(fields::TITLE, row).unwrap_or_default();
    let slug =
        Some(slugify(own_slug(row))).filter(|slug| !slug.is_empty()).unwrap_or_else(|| slugify(&title()));
    let words = readable(&slug);
    let start = &words[..words.floor_char_boundary(MAX_NAME_BYTES / 2)];
    let numbered = match is_fileable(&slug, post_type) {
        true => slugify(&format!("{start}-{}", row.id)),
        false => slugify(&format!("{post_type}-{start}-{}", row.id)),
    };
    [if is_fileable(&slug, post_type) { slug } else { numbered.clone() }, numbered]
}

/// A slug without its percent-encoding, if that means the same.
pub fn readable(slug: &str) -> String {
    let decoded = percent_decode_str(slug).decode_utf8_lossy();
    if slugify(&decoded) == slug { decoded.into_owned() } else { slug.to_owned() }
}

/// One part of a path that every system accepts, and that means nothing special to slotpress.
pub fn file_name(slug: &str, post_type: &str) -> String {
    const SPECIAL: [&str; 10] =
        ["", "index", "readme", "node_modules", "con", "prn", "aux", "nul", "com", "lpt"];
    let text: String = percent_decode_str(slug).decode_utf8_lossy().to_lowercase().nfc().collect();
    let words = text.split(|c: char| !(c.is_alphanumeric() || is_combining_mark(c) || c == '_'));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_matches(['-', '_']);
    // A date at the start of a name would date the post.
    let starts_with_year = name.bytes().take_while(u8::is_ascii_digit).count() == 4;
    match starts_with_year || SPECIAL.contains(&name.trim_end_matches(char::is_numeric)) {
        true => {
            format!("{}-{name}", post_type.trim_start_matches(['-', '_'])).trim_end_matches('-').to_owned()
        }
        false => name.to_owned(),
    }
}

/// Names that are in use, on file systems that ignore case too.
#[derive(Default)]
pub struct Taken(HashSet<String>);

impl Taken {
    /// Says whether the name was free.
    pub fn claim(&mut self, name: &str) -> bool {
        self.0.insert(name.to_uppercase().nfc().collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::fields::{Marks, Values};

    fn row(slug: &str, title: &str) -> SitePost {
        let values = Values::from([("slug".into(), json!(slug)), ("title".into(), json!(title))]);
        SitePost { id: 7, marks: Marks::of(&values), values, ..SitePost::default() }
    }

    #[test]
    fn any_slug_gives_a_plain_name() {
        let names = [
            ("green-tea", "green-tea"),
            ("%e8%8c%b6", "茶"),
            ("..%2f..%2Fetc\\passwd", "etc-passwd"),
            ("..", "post"),
            ("_index", "post-index"),
            ("README", "post-readme"),
            ("com1", "post-com1"),
            ("2020-01-01-tea", "post-2020-01-01-tea"),
            ("%00%ff%e2%80%aea", "a"),
        ];
        for (slug, name) in names {
            assert_eq!(file_name(slug, "post"), name);
        }
        assert_eq!(file_name(&"茶".repeat(99), "post").len(), 78);
    }

    #[test]
    fn a_slug_that_no_file_can_have_gets_a_stand_in() {
        assert_eq!(slugs(&row("tea__trashed", ""), "post"), ["tea", "tea-7"]);
        assert_eq!(slugs(&row("", "Green &amp; black"), "post")[0], "green-black");
        assert_eq!(slugs(&row("", "!!!"), "post")[0], "post-7");
        assert_eq!(slugs(&row("2020", ""), "post")[0], "post-2020-7");
        let [long, numbered] = slugs(&row(&"%e8%8c%b6".repeat(22), ""), "post");
        assert!(long.len() == 198 && numbered.ends_with("-7"));
    }
}
