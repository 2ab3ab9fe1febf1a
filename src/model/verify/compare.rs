//! A row's marks, held against those in the records.

use crate::model::fields::{Field, Fields, Mark, Marks, Status, Watch};
use crate::model::ledger::{Binding, Operation};

/// The fields to read when checking a write: those it sends, and those watched for drift. An excerpt that
/// git does not set is left out, since WordPress renders the whole body to give one.
pub fn fields_to_read(operation: &Operation, binding: Option<&Binding>) -> Fields {
    let mut fields = binding.unwrap_or(&Binding::default()).watched();
    if !binding.is_some_and(|it| it.file.has(&Field::Excerpt) || it.stored.has(&Field::Excerpt)) {
        fields.remove(&Field::Excerpt);
    }
    fields.extend(binding.is_none().then_some(Field::Author));
    fields.extend(operation.sent.fields().chain(operation.file.fields()).cloned());
    fields
}

/// The sent fields that the site holds otherwise.
pub fn not_as_sent(sent: &Marks, seen: &Marks) -> Vec<Field> {
    // What a cleared date, meta field or list of categories falls back to is the site's choice.
    let is_sites_choice = |field: &Field, mark: &Mark| {
        let is_one_category = *field == Field::Categories && seen.get(field).ids().count() == 1;
        !mark.is_set() && (*field == Field::Date || field.is_meta() || is_one_category)
    };
    let differs = |&(field, mark): &(&Field, &Mark)| {
        !mark.agrees_with(seen.get(field), field) && !is_sites_choice(field, mark) && !seen.hides(field)
    };
    sent.iter().filter(differs).map(|(field, _)| field.clone()).collect()
}

/// Whether the site holds exactly what a write would send.
pub fn is_already_so(sent: &Marks, seen: &Marks) -> bool {
    // A meta field's mark does not tell `false` or `0` from not set.
    let mut reachable = sent.iter().filter(|(field, _)| !seen.hides(field));
    reachable.all(|(field, mark)| seen.get(field) == mark && (mark.is_set() || !field.is_meta()))
}

/// The fields that someone else has changed: watched ones, and those that a write would take over.
///
/// A difference that a person accepted is no drift until a write would undo it.
pub fn drifted(binding: &Binding, accepted: &Marks, writing: &Fields, seen: &Marks) -> Fields {
    let mut fields = binding.watched();
    fields.extend(writing.iter().filter(|field| field.describe().watch != Watch::WhileSet).cloned());
    fields.retain(|field| {
        let is_accepted =
            accepted.has(field) && accepted.get(field) == seen.get(field) && !writing.contains(field);
        !is_accepted && !seen.hides(field) && !binding.stored.get(field).agrees_with(seen.get(field), field)
    });
    fields
}

/// The marks to remember of a row found by reading. Where the site disagrees, they are the expected
/// ones, so that the difference is drift and never passes for our own work.
pub fn expected_or_seen<'a>(fields: &'a Fields, expected: &Marks, seen: &Marks) -> Marks {
    let pick = |field: &'a Field| {
        let is_expected = expected.has(field) || field.describe().watch == Watch::Always;
        let disagrees =
            is_expected && !seen.hides(field) && !expected.get(field).agrees_with(seen.get(field), field);
        (field, if disagrees { expected.get(field) } else { seen.get(field) })
    };
    fields.iter().map(pick).collect()
}

/// Whether WordPress has published a scheduled post by itself.
pub fn went_live(binding: &Binding, seen: &Marks) -> bool {
    binding.is_scheduled()
        && seen.status() == Status::Publish
        && seen.get(&Field::Date) == binding.stored.get(&Field::Date)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{binding, fields, marks};

    #[test]
    fn an_editors_value_is_protected_when_the_file_takes_a_field_over() {
        let (binding, seen) = (binding("status=publish"), marks("status=publish excerpt=theirs author=3"));
        assert!(drifted(&binding, &Marks::default(), &Fields::new(), &seen).is_empty());
        assert_eq!(drifted(&binding, &Marks::default(), &fields("excerpt author"), &seen), fields("excerpt"));
    }

    #[test]
    fn an_accepted_difference_returns_when_a_write_would_undo_it() {
        let (binding, theirs) = (binding("title=ours"), marks("title=theirs"));
        assert!(drifted(&binding, &theirs, &Fields::new(), &theirs).is_empty());
        assert_eq!(drifted(&binding, &theirs, &fields("title"), &theirs), fields("title"));
    }
}
