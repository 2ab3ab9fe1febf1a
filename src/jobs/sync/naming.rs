//! Pure: safe, unique file names for the site's posts, whatever their own slugs hold.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_NAME_BYTES: usize = 80;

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
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&caseless(name))
    }

    pub fn add(&mut self, name: &str) {
        self.0.insert(caseless(name));
    }
}

fn caseless(name: &str) -> String {
    name.to_uppercase().nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
