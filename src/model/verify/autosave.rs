//! Whether an editor has work that exists only as an autosave. WordPress discards an autosave that is older
//! than its post, and every write makes the post newer.

use crate::model::fields::{Field, rest_date};
use crate::model::ledger::{Evidence, Reason};
use crate::model::site::{Autosave, Row};
use crate::support::clock::Time;
use crate::support::diff;

pub const TEXTS: [Field; 3] = [Field::Title, Field::Content, Field::Excerpt];

/// Whether the autosave was made after the row's last save. A new draft's `modified_gmt` copies its date,
/// and one in the future says nothing.
pub fn is_newer(autosave: &Autosave, saved: Option<&str>, now: Time) -> bool {
    saved.is_none_or(|saved| autosave.text.modified.as_deref() >= Some(saved) || *saved > *rest_date(now))
}

pub fn unsaved_work(row: &Row, autosaves: &[Autosave], now: Time) -> Option<Evidence> {
    let (mut names, mut lines) = (Vec::new(), Vec::new());
    for autosave in autosaves.iter().filter(|it| is_newer(it, row.modified.as_deref(), now)) {
        let Autosave { author, text } = autosave;
        let changed = |field: &&Field| text.marks.get(field) != row.marks.get(field);
        let modified = text.modified.as_deref().unwrap_or_default();
        for field in TEXTS.iter().filter(changed) {
            names.push(format!("{} {}", text.id, text.marks.get(field)));
            lines.push(format!("{field}, as user {author} had it at {modified} UTC:"));
            match row.is_confidential() {
                true => lines.push("(not shown, since the post is private or protected)".to_owned()),
                false => lines.extend(diff::excerpt(
                    &field.spelling(row.value(field)),
                    &field.spelling(text.value(field)),
                )),
            }
        }
    }
    (!names.is_empty()).then(|| Evidence {
        subject: Some(names.join(", ")),
        detail: Some(lines.join("\n")),
        ..Evidence::new(Reason::Autosave)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ids::UserId;
    use crate::model::testing::{at, row};

    #[test]
    fn only_newer_and_other_text_is_unsaved_work() {
        let saved = |clock, text| Row { modified: Some(rest_date(at(clock))), ..row(7, text) };
        for (post_saved, autosaved, text, is_work) in [
            ("07:00:00", "07:10:00", "title=a content=more", true),
            ("07:00:00", "07:10:00", "title=a content=b", false),
            ("07:20:00", "07:10:00", "title=a content=more", false),
            ("23:00:00", "07:10:00", "title=a content=more", true),
        ] {
            let autosaves = [Autosave { author: UserId(1), text: saved(autosaved, text) }];
            let found = unsaved_work(&saved(post_saved, "title=a content=b"), &autosaves, at("07:30:00"));
            assert_eq!(found.is_some(), is_work, "{post_saved} {autosaved} {text}");
        }
    }
}
