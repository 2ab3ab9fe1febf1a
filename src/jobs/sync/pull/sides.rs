//! Pure: what each side has changed since the last write, and the binding once they are merged.

use crate::model::content::FiledStatus;
use crate::model::fields::{Field, Fields, Mark, Marks, Setting, Status};
use crate::model::ledger::{Binding, History, Kind, Operation, Reason};
use crate::model::plan::Composer;
use crate::model::plan::wanted;
use crate::model::verify::{Pair, compare};
use crate::support::problem::{Problem, Result};

pub struct Sides {
    /// What both sides started from.
    pub base: Binding,
    /// The fields that were changed in git, and not sent yet.
    pub ours: Fields,
    /// The fields that were changed in WordPress.
    pub theirs: Fields,
}

impl Sides {
    pub fn of(pair: Pair, binding: &Binding, composer: &Composer) -> Self {
        let Pair { post, row, .. } = pair;
        let base = as_last_sent(binding, composer.ledger.history(&post.id));
        let mut ours = wanted::changed(&pair.file_marks(composer), &base, composer.ledger);
        // An editor may also have filled in what the file leaves out.
        let unwatched = row.marks.fields().filter(|field| !field.is_meta()).cloned();
        let mut theirs = compare::drifted(&base, &Marks::default(), &unwatched.collect(), &row.marks);
        if row.status() == Status::Trash {
            theirs.remove(&Field::Slug);
        }
        if theirs.contains(&Field::Status) && row.status().is_released() && !base.is_live() {
            theirs.insert(Field::Date);
        }
        let has_other_status = match base.is_live() {
            true => post.named_status() != base.status(),
            false => base.is_scheduled() && post.status != FiledStatus::Publish,
        };
        ours.extend(has_other_status.then_some(Field::Status));
        Self { base, ours, theirs }
    }

    /// The binding for the merged file, and the fields in which that is still ahead of the site.
    pub fn rebind(&self, pair: Pair, composer: &Composer, is_by_hand: bool) -> Result<(Binding, Fields)> {
        let mut file = pair.file_marks(composer);
        let comparison = pair.compare(&self.theirs, composer);
        let (differing, composed) = (comparison.differing(), comparison.composed);
        for field in self.ours.iter().filter(|field| **field != Field::Status) {
            let source = if self.theirs.contains(field) { &composed.file } else { &self.base.file };
            file.set(field, source.get(field).clone());
        }
        for field in &differing {
            let is_ahead = self.ours.contains(field) || is_by_hand;
            match field {
                Field::Status if is_ahead => {}
                _ if is_ahead => file.set(field, Mark::Unsent),
                // The merge has checked the body. And a file without one of these keys leaves that field to the site.
                Field::Content => {}
                Field::Author | Field::Parent | Field::Setting(Setting::Template) if !file.has(field) => {}
                _ => return Err(Problem::new(format!("front matter cannot spell its {field}"))),
            }
        }
        if !self.theirs.contains(&Field::Status) {
            file.set(&Field::Status, self.base.file.get(&Field::Status).clone());
        }
        let mut binding = pair.binding(file);
        let has_same_body = self.theirs.contains(&Field::Content) && !differing.contains(&Field::Content);
        binding.links = if has_same_body { composed.links } else { self.base.links.clone() };
        let unsent = wanted::changed(&pair.file_marks(composer), &binding, composer.ledger);
        Ok((binding, unsent))
    }
}

/// The binding as it would be if the site had kept the last write as sent. Against that, whatever the site
/// altered or undid counts as a change made in WordPress.
fn as_last_sent(binding: &Binding, history: &History) -> Binding {
    let mut binding = binding.clone();
    let mut apply = |operation: &Operation, fields: Vec<&Field>| {
        let mut file = operation.sent.clone();
        operation.file.iter().for_each(|(field, mark)| file.set(field, mark.clone()));
        binding.stored.update(&operation.sent.only(fields.iter().copied()));
        binding.file.update(&file.only(fields));
    };
    if let Some(altered) = history.altered() {
        apply(altered, altered.altered.iter().collect());
    }
    let nonce = history.finding(Reason::Undone).and_then(|finding| finding.evidence.subject.as_ref());
    match nonce.and_then(|nonce| {
        history.operations().find(|operation| operation.attempt(&nonce.as_str().into()).is_some())
    }) {
        Some(undone) if undone.kind == Kind::Update => apply(undone, undone.sent.fields().collect()),
        Some(undone) => apply(undone, vec![&Field::Status]),
        None => {}
    }
    binding
}
