//! Finds the rows of posts whose ids no longer name them, as on a staging site that was cloned afresh.

use std::collections::BTreeMap;

use super::identity::{Identity, RowIndex};
use crate::model::fields::Status;
use crate::model::ids::RowId;
use crate::model::site::Row;

/// A stranger's post may well have the same slug, or the same title.
pub const ENOUGH_SHARED: usize = 2;

/// A post without a row.
pub struct Seeker<'a> {
    pub identity: Identity,
    /// The slug of its parent, which tells pages of one name apart.
    pub parent: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Whereabouts {
    At(RowId),
    /// Several rows fit it equally, or one that fits another post as well.
    Unsure(Vec<RowId>),
    Nowhere,
}

/// The answer for each seeker, in order. `rows` belong to no post, and `slugs` has those of their parents.
pub fn relocate(seekers: &[Seeker], rows: &[&Row], slugs: &BTreeMap<RowId, &str>) -> Vec<Whereabouts> {
    let fit = |seeker: &Seeker, row: &Row| {
        let shared = Some(seeker.identity.shared_with(row)).filter(|&shared| shared >= ENOUGH_SHARED)?;
        let is_sibling = row.marks.parent().and_then(|id| slugs.get(&id).copied()) == seeker.parent;
        Some((row.status() != Status::Trash, is_sibling, shared, row.status().is_released()))
    };
    let index = RowIndex::of(rows.iter().copied());
    let fits = |seeker: &Seeker| {
        Vec::from_iter(
            index.like(&seeker.identity).into_iter().filter_map(|(id, row)| Some((id, fit(seeker, row)?))),
        )
    };
    let mut fits = Vec::from_iter(seekers.iter().map(fits));
    let mut best = BTreeMap::new();
    for &(id, fit) in fits.iter().flatten() {
        best.entry(id).and_modify(|known| *known = fit.max(*known)).or_insert(fit);
    }
    let mut takers = BTreeMap::<RowId, usize>::new();
    for fits in &mut fits {
        fits.retain(|(id, fit)| best[id] == *fit);
        let own_best = fits.iter().map(|&(_, fit)| fit).max();
        fits.retain(|&(_, fit)| Some(fit) == own_best);
        fits.iter().for_each(|&(id, _)| *takers.entry(id).or_default() += 1);
    }
    let answers = fits.iter().map(|fits| match fits.as_slice() {
        [] => Whereabouts::Nowhere,
        [(id, _)] if takers[id] == 1 => Whereabouts::At(*id),
        several => Whereabouts::Unsure(several.iter().map(|&(id, _)| id).collect()),
    });
    answers.collect()
}

#[cfg(test)]
mod tests {
    use super::Whereabouts::*;
    use super::*;
    use crate::model::testing::{marks, row};

    fn found(seekers: &[(&str, Option<&str>)], rows: &[&str]) -> Vec<Whereabouts> {
        let seekers = seekers
            .iter()
            .map(|&(it, parent)| Seeker { identity: Identity::default().with(&marks(it)), parent });
        let rows = Vec::from_iter(rows.iter().zip(1..).map(|(text, id)| row(id, text)));
        relocate(&Vec::from_iter(seekers), &Vec::from_iter(&rows), &[(RowId(9), "about")].into())
    }

    #[test]
    fn one_thing_in_common_is_not_enough() {
        let tea = [("slug=tea title=a content=b", None)];
        assert_eq!(found(&tea, &["slug=tea title=x content=y", "slug=memo title=a"]), [Nowhere]);
        assert_eq!(found(&tea, &["slug=memo title=a", "slug=green title=a content=b"]), [At(RowId(2))]);
        assert_eq!(found(&tea, &["slug=tea title=a"; 2]), [Unsure(vec![RowId(1), RowId(2)])]);
    }

    #[test]
    fn a_row_goes_to_the_post_that_it_fits_best() {
        let (team, row) = ("slug=team title=a", ["slug=team title=a parent=9"]);
        assert_eq!(found(&[(team, Some("shop")), (team, Some("about"))], &row), [Nowhere, At(RowId(1))]);
        assert_eq!(found(&[(team, None); 2], &row), [Unsure(vec![RowId(1)]), Unsure(vec![RowId(1)])]);
    }
}
