//! What a post read from the site proves, held against the records.

use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::{Binding, Operation};

/// The fields to read when checking a write: those it sends, and those watched for drift.
pub fn fields_to_read(operation: &Operation, binding: Option<&Binding>) -> Fields {
    let mut fields = binding.unwrap_or(&Binding::default()).watched();
    fields.extend(operation.sent.fields().chain(operation.file.fields()).map(str::to_owned));
    fields
}

/// The sent fields that the site holds otherwise.
pub fn not_as_sent(sent: &Marks, seen: &Marks) -> Vec<String> {
    // What a cleared date or meta field falls back to is the site's choice.
    let is_sites_choice =
        |field, mark: &str| mark.is_empty() && (field == fields::DATE || fields::is_meta(field));
    let differs = |&(field, mark): &(&str, &str)| !fields::agrees(field, mark, seen.get(field));
    sent.iter()
        .filter(differs)
        .filter(|&(field, mark)| !is_sites_choice(field, mark))
        .map(|(field, _)| field.to_owned())
        .collect()
}

/// The site holds exactly what the write would send.
pub fn is_already_so(sent: &Marks, seen: &Marks) -> bool {
    // A meta field's mark does not tell `false` or `0` from not set.
    sent.iter().all(|(field, mark)| seen.get(field) == mark && !(mark.is_empty() && fields::is_meta(field)))
}

/// The fields that someone else has changed: watched ones, and those that a write would take over.
///
/// A difference that a person accepted is no drift until a write would undo it.
pub fn drifted(binding: &Binding, accepted: &Marks, writing: &Fields, seen: &Marks) -> Fields {
    let is_never_empty =
        |field: &str| matches!(field, fields::DATE | fields::AUTHOR | fields::COMMENTS | fields::PINGS);
    let mut fields = binding.watched();
    fields.extend(writing.iter().filter(|field| !is_never_empty(field)).cloned());
    fields.retain(|field| {
        let is_accepted =
            accepted.has(field) && accepted.get(field) == seen.get(field) && !writing.contains(field);
        !is_accepted && !fields::agrees(field, binding.stored.get(field), seen.get(field))
    });
    fields
}

/// The marks to remember of a post found by reading. Where the site disagrees, they are the expected
/// ones, so that the difference is drift and never passes for our own work.
pub fn expected_or_seen<'a>(
    fields: impl IntoIterator<Item = &'a str>,
    expected: &Marks,
    seen: &Marks,
) -> Marks {
    let pick = |field| match fields::agrees(field, expected.get(field), seen.get(field)) {
        false if expected.has(field) || fields::ALWAYS_WATCHED.contains(&field) => {
            (field, expected.get(field))
        }
        _ => (field, seen.get(field)),
    };
    fields.into_iter().map(pick).collect()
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

/// A scheduled post that WordPress has published by itself.
pub fn went_live(binding: &Binding, seen: &Marks) -> bool {
    binding.is_scheduled()
        && seen.get(fields::STATUS) == status::PUBLISH
        && seen.get(fields::DATE) == binding.stored.get(fields::DATE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(pairs: &[(&str, &str)]) -> Marks {
        pairs.iter().copied().collect()
    }

    fn bound(stored: &[(&str, &str)]) -> Binding {
        Binding { file: marks(stored), stored: marks(stored), ..Binding::default() }
    }

    #[test]
    fn an_editors_value_is_protected_when_the_file_takes_a_field_over() {
        let (binding, seen) = (bound(&[]), marks(&[("excerpt", "theirs"), ("author", "3")]));
        assert!(drifted(&binding, &Marks::default(), &Fields::new(), &seen).is_empty());
        let writing = Fields::from(["excerpt".to_owned(), "author".to_owned()]);
        assert_eq!(
            drifted(&binding, &Marks::default(), &writing, &seen),
            Fields::from(["excerpt".to_owned()])
        );
    }

    #[test]
    fn an_accepted_difference_returns_when_a_write_would_undo_it() {
        let (binding, theirs) = (bound(&[("title", "ours")]), marks(&[("title", "theirs")]));
        let title = Fields::from(["title".to_owned()]);
        assert!(drifted(&binding, &theirs, &Fields::new(), &theirs).is_empty());
        assert_eq!(drifted(&binding, &theirs, &title, &theirs), title);
    }

    #[test]
    fn suffixes_are_wordpresss_own() {
        assert!(
            is_suffixed("tea", "tea-2") && is_suffixed(&"a".repeat(200), &format!("{}-2", "a".repeat(198)))
        );
        assert!(
            !is_suffixed("tea", "tea")
                && !is_suffixed("tea", "tea-time")
                && !is_suffixed("tea-time", "tea-2")
        );
    }
}
