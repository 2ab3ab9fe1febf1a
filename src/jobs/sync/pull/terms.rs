//! Pure: lists of terms merge as sets, so each side's additions and removals stand.

use std::collections::BTreeSet;

use super::Case;
use super::merge::Merge;
use crate::model::fields::Field;
use crate::model::ids::RowId;

/// The site's terms, spelled as the file does where it has them.
pub fn theirs(merge: &Merge, case: &Case, field: &Field, taxonomy: &str) -> Vec<String> {
    let ids = case.row.term_ids(field).collect();
    named(merge, taxonomy, ids, filed(merge, case, taxonomy), false)
}

/// `None` if a name that the site lacks may as well be a term that was deleted there as one that git added.
pub fn merged(merge: &Merge, case: &Case, field: &Field, taxonomy: &str) -> Option<Vec<String>> {
    let filed = filed(merge, case, taxonomy);
    let base: BTreeSet<RowId> = case.sides.base.stored.get(field).ids().collect();
    let ours: BTreeSet<RowId> = filed.iter().filter_map(|(id, _)| *id).collect();
    let theirs: BTreeSet<RowId> = case.row.term_ids(field).collect();
    let has_new_names = filed.iter().any(|(id, _)| id.is_none());
    if has_new_names && base.iter().any(|id| !ours.contains(id) && !theirs.contains(id)) {
        return None;
    }
    let stays = |id: &&RowId| !base.contains(id) || (ours.contains(id) && theirs.contains(id));
    Some(named(merge, taxonomy, ours.union(&theirs).filter(stays).copied().collect(), filed, true))
}

/// The file's terms, each with its id if the site has it.
fn filed(merge: &Merge, case: &Case, taxonomy: &str) -> Vec<(Option<RowId>, String)> {
    let terms = case.post.terms.get(taxonomy).into_iter().flatten();
    terms.map(|term| (merge.composer.directory.term(taxonomy, term), term.0.join(" > "))).collect()
}

fn named(
    merge: &Merge,
    taxonomy: &str,
    mut ids: BTreeSet<RowId>,
    mut filed: Vec<(Option<RowId>, String)>,
    keeps_new_names: bool,
) -> Vec<String> {
    filed.retain(|(id, _)| id.map_or(keeps_new_names, |id| ids.remove(&id)));
    let added = ids.into_iter().filter_map(|id| merge.names.term(taxonomy, id));
    filed.into_iter().map(|(_, name)| name).chain(added).collect()
}
