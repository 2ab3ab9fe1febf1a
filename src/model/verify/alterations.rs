//! Names the kinds of change that a site makes on saving, so that a filter which a person has accepted once
//! is known again in another text, and a new kind of change is not mistaken for it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::fields::Field;
use crate::support::hash::digest;

/// A filter that changes more kinds of word than this is known again only by changing the very same ones.
const MAX_KINDS: usize = 32;

/// A hash for each word, tag, attribute or id that the site added or dropped, wherever and however often.
pub fn between(field: &Field, sent: &Value, stored: &Value) -> Vec<String> {
    let (sent, stored) = (field.spelling(sent), field.spelling(stored));
    let mut balance: BTreeMap<&str, isize> = BTreeMap::new();
    for (text, weight) in [(&sent, -1), (&stored, 1)] {
        let words = text.split(|c: char| c.is_whitespace() || matches!(c, '<' | '>' | ','));
        words.filter(|word| !word.is_empty()).for_each(|word| *balance.entry(word).or_default() += weight);
    }
    let changed = balance.iter().filter(|(_, count)| **count != 0);
    let mut kinds = Vec::from_iter(changed.map(|(word, count)| format!("{} {word}", count.signum())));
    if kinds.is_empty() || kinds.len() > MAX_KINDS {
        kinds = vec![if kinds.is_empty() { format!("{sent}\n{stored}") } else { kinds.join("\n") }];
    }
    kinds.iter().map(|kind| digest(format!("{field} {kind}"))[..16].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of_body(sent: &str, stored: &str) -> Vec<String> {
        between(&Field::Content, &sent.into(), &stored.into())
    }

    #[test]
    fn a_filter_has_the_same_name_in_any_text() {
        let nofollow = |html: &str| html.replace("<a ", r#"<a rel="nofollow" "#);
        let [one, other] =
            [r#"<a href="/a">A</a>"#, r#"<p>See <a href="/b">B</a> and <a href="/c">C</a>.</p>"#];
        assert_eq!(of_body(one, &nofollow(one)), of_body(other, &nofollow(other)));
        let tagged = |sent, stored| between(&Field::Tags, &sent, &stored);
        assert_eq!(tagged(json!([1]), json!([1, 9])), tagged(json!([2, 3]), json!([2, 3, 9])));
    }

    #[test]
    fn another_change_has_another_name() {
        let known = of_body("<p>A</p>", "<p>A</p> Advert");
        for (sent, stored) in
            [("<p>A</p><iframe></iframe>", "<p>A</p> Advert"), ("A Advert", "A"), ("A B", "B A")]
        {
            assert!(of_body(sent, stored).iter().any(|kind| !known.contains(kind)), "{sent}");
        }
    }
}
