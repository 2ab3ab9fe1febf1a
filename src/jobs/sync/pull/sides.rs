//! Pure: what each side has changed since the last write, and the binding once they are merged.

use crate::jobs::publish::values::Resolver;
use crate::jobs::sync::comparison::{Comparison, Pair};
use crate::model::content::Status;
use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::{Binding, History, Kind, Operation, Reason, UNSENT};
use crate::model::plan::{compare, wanted};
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
    pub fn of(pair: Pair, binding: &Binding, resolver: &Resolver) -> Self {
        let Pair { post, row, .. } = pair;
        let base = as_last_sent(binding, resolver.ledger.history(&post.id));
        let mut ours = wanted::changed(&pair.file_marks(resolver), &base, resolver.ledger);
        // An editor may also have filled in what the file leaves out.
        let unwatched = row.marks.fields().filter(|field| !fields::is_meta(field)).map(str::to_owned);
        let mut theirs = compare::drifted(&base, &Marks::default(), &unwatched.collect(), &row.marks);
        if row.status() == status::TRASH {
            theirs.remove(fields::SLUG);
        }
        let is_out = |status: &str| status::is_live(status) || status == status::FUTURE;
        if theirs.contains(fields::STATUS) && is_out(row.status()) && !base.is_live() {
            theirs.insert(fields::DATE.to_owned());
        }
        let has_other_status = match base.is_live() {
            true => wanted::named_status(post) != base.status(),
            false => base.is_scheduled() && post.status != Status::Publish,
        };
        ours.extend(has_other_status.then(|| fields::STATUS.to_owned()));
        Self { base, ours, theirs }
    }

    /// The binding for the merged file, and the fields in which that is still ahead of the site.
    pub fn rebind(&self, pair: Pair, resolver: &Resolver, is_by_hand: bool) -> Result<(Binding, Fields)> {
        let mut file = pair.file_marks(resolver);
        let Comparison { differing, resolved } = pair.compare(&self.theirs, resolver);
        for field in self.ours.iter().filter(|field| *field != fields::STATUS) {
            let source = if self.theirs.contains(field) { &resolved.file } else { &self.base.file };
            file.set(field, source.get(field));
        }
        for field in &differing {
            let is_ahead = self.ours.contains(field) || is_by_hand;
            match field.as_str() {
                fields::STATUS if is_ahead => {}
                _ if is_ahead => file.set(field, UNSENT),
                // The merge has checked the body, and a key that is left out leaves the field to the site.
                fields::CONTENT => {}
                fields::AUTHOR | fields::PARENT | fields::TEMPLATE if !file.has(field) => {}
                _ => return Err(Problem::new(format!("front matter cannot spell its {field}"))),
            }
        }
        if !self.theirs.contains(fields::STATUS) {
            file.set(fields::STATUS, self.base.file.get(fields::STATUS));
        }
        let mut binding = pair.binding(file);
        let has_same_body = self.theirs.contains(fields::CONTENT) && !differing.contains(fields::CONTENT);
        binding.links = if has_same_body { resolved.links } else { self.base.links.clone() };
        let unsent = wanted::changed(&pair.file_marks(resolver), &binding, resolver.ledger);
        Ok((binding, unsent))
    }
}

/// The binding had the site kept the last write as sent. What it altered or undid is then its own change.
fn as_last_sent(binding: &Binding, history: &History) -> Binding {
    let mut binding = binding.clone();
    let mut apply = |operation: &Operation, fields: Vec<&str>| {
        let mut file = operation.sent.clone();
        operation.file.iter().for_each(|(field, mark)| file.set(field, mark));
        binding.stored.update(&operation.sent.only(fields.iter().copied()));
        binding.file.update(&file.only(fields));
    };
    if let Some(altered) = history.altered() {
        apply(altered, altered.altered.iter().map(String::as_str).collect());
    }
    let nonce = history.finding(Reason::Undone).and_then(|finding| finding.evidence.subject.as_ref());
    match nonce.and_then(|nonce| history.operations().find(|operation| operation.attempt(nonce).is_some())) {
        Some(undone) if undone.kind == Kind::Update => apply(undone, undone.sent.fields().collect()),
        Some(undone) => apply(undone, vec![fields::STATUS]),
        None => {}
    }
    binding
}
