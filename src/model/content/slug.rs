//! Slugs as WordPress's `sanitize_title` makes them, so that the site stores exactly what is sent.

use std::sync::LazyLock;

use percent_encoding::{CONTROLS, utf8_percent_encode};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// WordPress's limit on a slug, counted after percent-encoding.
const MAX_BYTES: usize = 200;

/// The characters that WordPress turns into a hyphen.
const DASHES: &str = "\u{a0}–—\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\u{2007}\u{2008}\u{2009}\
                      \u{200a}\u{2028}\u{2029}\u{202f}";
/// The characters that WordPress leaves out.
const DROPPED: &str = "\u{ad}¡¿«»‹›‘’“”‚‛„‟•©®°…™´ˊ\u{301}\u{341}\u{300}\u{304}\u{30c}\u{200b}\u{200c}\u{200d}\
                       \u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{feff}\u{fffc}";

/// The slug that an English-language site makes of `text`. A site in any language stores that slug unchanged.
pub fn slugify(text: &str) -> String {
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    if text.len() <= MAX_BYTES && text.bytes().all(is_plain) && !text.contains("---") {
        return join_words(text);
    }
    // Repeat until nothing changes: dropping one character can join the octets of another that must go.
    let mut slug = sanitize(text);
    loop {
        let again = sanitize(&slug);
        if again == slug {
            return slug;
        }
        slug = again;
    }
}

/// Whether WordPress would add `-2` to the slug, since an address like it means something else.
pub fn is_reserved(slug: &str, post_type: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    matches!(slug, "feed" | "rdf" | "rss" | "rss2" | "atom" | "embed")
        || (post_type == "post" && is_number(slug))
        || (post_type == "page" && is_number(slug.strip_prefix("page").unwrap_or(slug)))
}

/// One round of `sanitize_title`.
fn sanitize(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            "%([[:xdigit:]]{2})",
            "---([[:xdigit:]]{2})---",
            "&(?:nbsp|#160|ndash|#8211|mdash|#8212);|/",
            "&.+?;",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [octet, shielded_octet, dash, entity] = &*PATTERNS;
    let text = strip_tags(&remove_accents(text));
    let text = octet.replace_all(&text, "---$1---").replace('%', "");
    let text = encode(&shielded_octet.replace_all(&text, "%$1"));
    let text = replace_punctuation(dash.replace_all(&text, "-").into_owned());
    let mut text = entity.replace_all(&text, "").replace(['.', ' '], "-");
    text.retain(|letter| letter.is_ascii_alphanumeric() || "%_-".contains(letter));
    join_words(&text)
}

/// Removes tags as PHP's `strip_tags` does, apart from `<!` and `<?`: tags nest, quotes hide a `>`, and `< `
/// starts nothing. An HTML parser would give other slugs than WordPress's.
fn strip_tags(text: &str) -> String {
    let (mut kept, mut depth, mut quote) = (String::new(), 0, None);
    for (index, letter) in text.char_indices() {
        match (letter, quote) {
            ('<', None) if !text[index + 1..].starts_with(|next: char| next.is_ascii_whitespace()) => {
                depth += 1
            }
            _ if depth == 0 => kept.push(letter),
            ('>', None) => depth -= 1,
            ('"' | '\'', None) => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            _ => {}
        }
    }
    kept
}

fn join_words(text: &str) -> String {
    text.split('-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn octets(letter: char) -> String {
    if letter.is_ascii() {
        return letter.into();
    }
    utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), CONTROLS).to_string().to_ascii_lowercase()
}

/// `text` in lower case and percent-encoded, cut to [`MAX_BYTES`] between two characters.
fn encode(text: &str) -> String {
    let mut length = 0;
    let pieces = text.chars().flat_map(char::to_lowercase).map(octets);
    let fitting = pieces.take_while(|piece| {
        length += piece.len();
        length <= MAX_BYTES
    });
    fitting.collect()
}

fn replace_punctuation(mut text: String) -> String {
    static TABLE: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
        let groups = [(DASHES, "-"), (DROPPED, ""), ("×", "x")];
        groups
            .iter()
            .flat_map(|&(letters, with)| letters.chars().map(move |letter| (octets(letter), with)))
            .collect()
    });
    for (encoded, with) in TABLE.iter() {
        if text.contains(encoded) {
            text = text.replace(encoded, with);
        }
    }
    text
}

/// Strips accents in the Latin ranges that WordPress's own table covers. Other letters get percent-encoded.
fn remove_accents(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.nfc() {
        match (spelled_out(letter), letter) {
            (Some(letters), _) => plain.push_str(letters),
            (None, 'À'..='ſ' | 'Ơ' | 'ơ' | 'Ư' | 'ư' | 'Ǎ'..='ǜ' | 'Ș'..='ț' | 'Ạ'..='ỹ') => {
                plain.extend(std::iter::once(letter).nfkd().take(1));
            }
            (None, _) => plain.push(letter),
        }
    }
    plain
}

/// Letters that Unicode does not take apart into a base and an accent.
fn spelled_out(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ª' | 'ɑ' => "a",
        'Æ' | 'æ' => "ae",
        'Ð' | 'ð' | 'Đ' | 'đ' => "d",
        '€' => "e",
        'Ħ' | 'ħ' => "h",
        'ı' => "i",
        'Ĳ' | 'ĳ' => "ij",
        'ĸ' => "k",
        'Ł' | 'ł' => "l",
        'ŉ' | 'Ŋ' | 'ŋ' => "n",
        'º' | 'Ø' | 'ø' => "o",
        'Œ' | 'œ' => "oe",
        'ß' => "s",
        'Ŧ' | 'ŧ' => "t",
        'Þ' | 'þ' => "th",
        '£' => "",
        _ => return None,
    })
}
