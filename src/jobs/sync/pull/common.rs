//! Pure: the version that both sides started from, after a write that did not end as it was sent.
//!
//! A write that was lost or undone is no part of it. What that write carried is still git's unsent change.

use crate::model::fields::{Field, Mark};
use crate::model::ledger::{Binding, History, Kind, Operation, Reason, Record};

/// The binding to merge against.
///
/// Where the site altered a change from git, that is the field as it was before, so that the change survives
/// or conflicts. Where it altered anything else, it is the field as sent, so that the site's value is taken.
pub fn ancestor(binding: &Binding, history: &History) -> Binding {
    let mut binding = binding.clone();
    // Accepting a body unties its links, but the merge must know which of them were sent as plain text.
    if binding.links.is_empty() {
        binding.links.clone_from(history.accepted_links());
    }
    let Some(write) = history.altered() else { return binding };
    for field in write.altered.iter().filter(|it| **it != Field::Status || write.kind != Kind::Unpublish) {
        let sent = (filed(write, field), write.sent.get(field));
        let is_changed = |(file, _): &(&Mark, &Mark)| match file {
            Mark::Value(_) => *field != Field::Status && *file != sent.0,
            // These are first sent after the create, though the file had them all along.
            Mark::Unset => !field.is_meta() && !matches!(field, Field::Status | Field::Date),
            _ => false,
        };
        let (file, stored) = before(write, field, history).filter(is_changed).unwrap_or(sent);
        binding.file.update(&[(field, file)].into_iter().collect());
        binding.stored.update(&[(field, stored)].into_iter().collect());
    }
    binding
}

/// Whether a publish got no reply and does not show, and the post was saved since.
pub fn may_have_been_published(history: &History) -> bool {
    let nonce = history.finding(Reason::Undone).and_then(|finding| finding.evidence.subject.as_ref());
    nonce.is_some_and(|nonce| {
        let nonce = nonce.as_str().into();
        history.operations().any(|write| write.kind == Kind::Publish && write.attempt(&nonce).is_some())
    })
}

fn filed<'a>(write: &'a Operation, field: &Field) -> &'a Mark {
    if write.file.has(field) { write.file.get(field) } else { write.sent.get(field) }
}

/// The file's and the site's marks of a field before a write; `None` for the write that made the post.
fn before<'a>(mut write: &'a Operation, field: &Field, history: &'a History) -> Option<(&'a Mark, &'a Mark)> {
    let of_binding = |binding: &'a Binding| (binding.file.get(field), binding.stored.get(field));
    // The bound only matters for damaged records, which could name each other in a ring.
    for _ in history.records() {
        if write.kind == Kind::Create {
            return None;
        }
        if let Some(decision) = history.decisions().iter().find(|decision| decision.id == write.after) {
            return decision.binding.as_ref().map(of_binding);
        }
        write = match &history.records().iter().rfind(|it| *it.record.id() == write.after)?.record {
            Record::Operation(earlier) => earlier,
            Record::Observation(observation) => return Some(of_binding(&observation.binding)),
            Record::Finding(_) | Record::Review(_) => return None,
        };
        if write.sent.has(field) || write.kind == Kind::Create {
            return Some((filed(write, field), write.stored.get(field)));
        }
    }
    None
}
