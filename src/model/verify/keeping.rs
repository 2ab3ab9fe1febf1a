//! What the plugin's report on a row proves: that it has published the post, taken it down, or will do neither.

use std::collections::BTreeSet;

use serde_json::json;

use crate::model::fields::{Field, Mark, Status};
use crate::model::ids::RowId;
use crate::model::ledger::{Binding, BoundTerm, Custody, History, Kind, Operation, fold};
use crate::model::site::{Keeping, OrderState, Row};
use crate::support::clock::Time;

/// A binding to record, with a sentence that says why.
pub struct Turn {
    pub binding: Binding,
    pub detail: &'static str,
    /// The write that the plugin's work has made needless.
    pub in_place_of: Option<Kind>,
}

/// Whether the row is a draft that was handed over to a plugin which no longer answers. It counts as scheduled
/// until that is withdrawn, since the plugin could come back.
pub fn is_stranded(binding: &Binding, row: &Row) -> bool {
    binding.custody().is_some() && row.keeping.is_none() && row.status() == Status::Draft
}

/// The same, unless the post may have been live, and then been taken down by a person.
pub fn was_never_released(binding: &Binding, row: &Row, now: Time) -> bool {
    is_stranded(binding, row) && (Some(now) < binding.about.slot || row.modified == binding.modified)
}

/// The next thing that the records lack. A post may have gone live and expired between two runs.
pub fn next_turn(history: &History, row: &Row) -> Option<Turn> {
    let binding = history.binding().filter(|_| !history.has_open_operation())?;
    let turn = |binding, detail, in_place_of| Some(Turn { binding, detail, in_place_of });
    let keeping = row.keeping.clone().unwrap_or_default();
    let is_on_record = binding.custody() == Some(&Custody::Order(keeping.id.clone()));
    if is_on_record && keeping.state == OrderState::Done {
        let live = released(binding, history.operation(&keeping.id)?, &keeping)?;
        return turn(live, "the plugin published it at its slot", Some(Kind::Publish));
    }
    if keeping.expired.is_some() && binding.is_live() && row.status() == Status::Draft {
        let down = Binding { link: None, switched: keeping.expired, ..with_status(binding, Status::Draft) };
        return turn(down, "the plugin took it down when it expired", Some(Kind::Unpublish));
    }
    let stands = is_on_record && keeping.state == OrderState::Waiting;
    // An order that the records have moved on from has come back with a restored backup.
    let has_order = keeping.has_order() || binding.custody().is_some();
    let is_known = binding.custody() == Some(&Custody::Void) || binding.is_live();
    // An observation would end the hold on an altered write, which withdraws the order anyway.
    if row.status() != Status::Future || !has_order || stands || is_known || history.altered().is_some() {
        return None;
    }
    let void = Binding { order: Some(Custody::Void), ..with_status(binding, Status::Future) };
    let detail = match row.keeping {
        Some(_) => "its hand-over to the plugin no longer stands",
        None => "the plugin that it was handed over to is gone",
    };
    turn(void, detail, None)
}

fn with_status(binding: &Binding, status: Status) -> Binding {
    let mut binding = binding.clone();
    binding.stored.set(&Field::Status, status.into());
    binding.file.set(&Field::Status, status.into());
    binding
}

/// The binding as the plugin left the row. What an editor has done beside that still shows as drift.
fn released(binding: &Binding, hand_over: &Operation, keeping: &Keeping) -> Option<Binding> {
    let order = hand_over.order.as_ref()?;
    let mut live = with_status(binding, Status::named(&order.status));
    (live.order, live.link, live.switched) = (None, keeping.link.clone(), hand_over.about.slot);
    let made = || order.terms.iter().zip(&keeping.made);
    for field in BTreeSet::from_iter(order.terms.iter().map(|term| Field::of_taxonomy(&term.taxonomy))) {
        let sent = if hand_over.ours.has(&field) { &hand_over.ours } else { &hand_over.sent };
        let of_field = made().filter(|(term, _)| Field::of_taxonomy(&term.taxonomy) == field);
        let ids = sent.get(&field).ids().chain(of_field.filter_map(|(_, ids)| ids.last().copied()));
        live.stored.set(&field, Mark::of(&field, &json!(Vec::from_iter(ids))));
        if let Mark::WithoutNewTerms(names) = binding.file.get(&field) {
            live.file.set_text(&field, names);
        }
    }
    for (term, ids) in made() {
        let parents = [term.parent].into_iter().chain(ids.iter().copied());
        let bound = |((name, parent), &id): ((&String, RowId), &RowId)| BoundTerm {
            taxonomy: term.taxonomy.clone(),
            parent,
            name: fold(name),
            id,
            slug: String::new(),
        };
        live.terms.extend(term.path.iter().zip(parents).zip(ids).map(bound));
    }
    Some(live)
}
