//! What WordPress does to slugs, and which slug a file can have for a row.

use percent_encoding::percent_decode_str;

use super::Row;
use crate::model::content::{is_reserved_slug, slugify};
use crate::model::fields::Field;

const TRASHED: &str = "__trashed";
/// How much of a slug goes before the row's id, in one that is made unique.
const NUMBERED_START_BYTES: usize = 40;

/// A slug as WordPress cuts it, between encoded characters, to make room for a suffix.
pub fn cut(slug: &str, limit: usize) -> &str {
    let decoded = percent_decode_str(slug).decode_utf8_lossy();
    let ends = decoded.chars().scan(0, |end, c| {
        *end += if c.is_ascii() { 1 } else { 3 * c.len_utf8() };
        Some(*end)
    });
    slug[..slug.floor_char_boundary(ends.take_while(|&end| end <= limit).last().unwrap_or(0))]
        .trim_end_matches('-')
}

/// The slug that a post gets in the trash.
pub fn trashed(slug: &str) -> String {
    format!("{}{TRASHED}", cut(slug, 191))
}

/// The slug that a post has, or had before it was trashed.
pub fn untrashed(slug: &str) -> &str {
    slug.split_once(TRASHED).map_or(slug, |(slug, _)| slug)
}

/// Whether WordPress could have made `stored` of `wanted`, to keep it unique.
pub fn is_suffixed(wanted: &str, stored: &str) -> bool {
    const LONGEST_UNCUT: usize = 190;
    stored.rsplit_once('-').is_some_and(|(start, number)| {
        let is_cut =
            wanted.len() > LONGEST_UNCUT && start.len() > LONGEST_UNCUT - 12 && wanted.starts_with(start);
        number.parse::<u32>().is_ok_and(|number| number > 1) && (start == wanted || is_cut)
    })
}

/// Whether a file can have exactly this slug.
pub fn is_fileable(slug: &str, post_type: &str) -> bool {
    !slug.is_empty() && slugify(slug) == slug && !is_reserved_slug(slug, post_type)
}

/// The slug for a row's file, and one with the row's id for when that is taken. If no file can have the
/// row's own slug, both only stand in for it.
pub fn for_file(row: &Row, post_type: &str) -> [String; 2] {
    let title = || row.prose(&Field::Title).unwrap_or_default();
    let own = Some(slugify(untrashed(row.slug()))).filter(|slug| !slug.is_empty());
    let slug = own.unwrap_or_else(|| slugify(&title()));
    let words = readable(&slug);
    let start = &words[..words.floor_char_boundary(NUMBERED_START_BYTES)];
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::fields::{Marks, Values};
    use crate::model::ids::RowId;

    fn row(slug: &str, title: &str) -> Row {
        let values = Values::from([(Field::Slug, json!(slug)), (Field::Title, json!(title))]);
        Row { id: RowId(7), marks: Marks::of(&values), values, ..Row::default() }
    }

    #[test]
    fn suffixes_are_wordpresss_own() {
        assert!(is_suffixed("tea", "tea-2"));
        assert!(is_suffixed(&"a".repeat(200), &format!("{}-2", "a".repeat(198))));
        for (wanted, stored) in [("tea", "tea"), ("tea", "tea-time"), ("tea-time", "tea-2")] {
            assert!(!is_suffixed(wanted, stored), "{stored}");
        }
    }

    #[test]
    fn a_slug_that_no_file_can_have_gets_a_stand_in() {
        assert_eq!(for_file(&row("tea__trashed", ""), "post"), ["tea", "tea-7"]);
        assert_eq!(for_file(&row("", "Green &amp; black"), "post")[0], "green-black");
        assert_eq!(for_file(&row("", "!!!"), "post")[0], "post-7");
        assert_eq!(for_file(&row("2020", ""), "post")[0], "post-2020-7");
        let [long, numbered] = for_file(&row(&"%e8%8c%b6".repeat(22), ""), "post");
        assert!(long.len() == 198 && numbered.ends_with("-7"));
    }
}
