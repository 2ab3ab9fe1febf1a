//! Pure: which posts a pull of everything reads, and which of their differences are no editor's work.

use crate::model::fields::{Field, Fields, Marks};
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, History};
use crate::model::plan::World;
use crate::model::site::{Revisions, Row};
use crate::model::verify::rollback::{Signs, Versions};
use crate::model::verify::{compare, keeping};

pub enum Change {
    /// All that differs is what a person has accepted, or that WordPress has published it on schedule.
    NobodysEdit,
    /// A restore has turned the row back. Pulling it would undo later work in git.
    Rollback,
    MaybeAnEdit,
}

/// Every post with a file and a row, but for those with a write under way, which a run must settle first.
pub fn bound_posts<'a>(world: &World<'a>) -> Vec<&'a PostId> {
    let bound = world.ledger.histories().filter(|(id, it)| it.binding().is_some() && !world.is_removed(id));
    bound.filter(|(_, history)| !history.has_open_operation()).map(|(id, _)| id).collect()
}

/// Whether the plugin has published the row or taken it down, with no record of that yet.
pub fn lacks_plugins_work(history: &History, row: &Row) -> bool {
    keeping::next_turn(history, row).is_some_and(|turn| turn.in_place_of.is_some())
}

impl Change {
    pub fn of(history: &History, binding: &Binding, row: &Row, revisions: Option<&Revisions>) -> Self {
        // A run must record the plugin's work first, or that would pass for an editor's.
        if lacks_plugins_work(history, row) {
            return Self::NobodysEdit;
        }
        let drifted = |accepted: &Marks| compare::drifted(binding, accepted, &Fields::new(), &row.marks);
        let mut changed = drifted(history.accepted());
        if compare::went_live(binding, &row.marks) {
            changed.remove(&Field::Status);
        }
        if changed.is_empty() {
            let is_explained = !drifted(&Marks::default()).is_empty() && !history.has_site_finding();
            return if is_explained { Self::NobodysEdit } else { Self::MaybeAnEdit };
        }
        let versions = Versions::of(history, binding);
        let is_recorded = |field: &Field| versions.have_had(field, row.marks.get(field));
        let turned_back =
            versions.turned_back(row, &changed, Signs { revisions, ..Signs::default() }, is_recorded);
        match turned_back.iter().any(|field| field.is_prose() || versions.are_ahead_of(row)) {
            true => Self::Rollback,
            false => Self::MaybeAnEdit,
        }
    }
}
