//! Plain text in places where character references, such as `&amp;`, stand for their characters.

use std::borrow::Cow;

/// Longer than any reference.
const MAX_REFERENCE_BYTES: usize = 40;

/// With each complete reference as its character. `AT&T` stays as it is.
pub fn decoded(text: &str) -> Cow<'_, str> {
    html_escape::decode_html_entities(text)
}

/// The inverse of [`decoded`], which escapes only an `&` that would start a reference.
pub fn protected(text: &str) -> String {
    let mut pieces = text.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let name = piece.split_once(';').map(|(name, _)| name).filter(|it| it.len() < MAX_REFERENCE_BYTES);
        let is_reference = name.map(|name| format!("&{name};")).is_some_and(|it| decoded(&it) != it);
        done + if is_reference { "&amp;" } else { "&" } + piece
    })
}

/// For a field of plain text in WordPress, which would take `<` for a tag and drop a backslash.
pub fn for_text_field(text: &str) -> String {
    protected(text).replace('<', "&lt;").replace('\\', "&#92;")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn only_what_would_be_misread_is_escaped() {
        assert_eq!(protected("AT&T; Q & A; &amp; &#65;"), "AT&T; Q & A; &amp;amp; &amp;#65;");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_comes_back(text in r"(&|amp|lt|#|x|6|5|;|<|\\| ){0,12}") {
            prop_assert_eq!(decoded(&protected(&text)).into_owned(), text.as_str());
            prop_assert_eq!(decoded(&for_text_field(&text)).into_owned(), text);
        }
    }
}
