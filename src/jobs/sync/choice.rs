//! Which of the site's posts a person has asked for, and may be given.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::ControlFlow;

use super::Sources;
use crate::io::wordpress::Visible;
use crate::jobs::look_up;
use crate::model::fields::{Field, Fields};
use crate::model::ids::RowId;
use crate::model::ledger::Reason;
use crate::model::site::Directory;
use crate::model::site::Row;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

const LISTED: [Field; 6] =
    [Field::Title, Field::Slug, Field::Status, Field::Date, Field::Author, Field::Parent];

/// An empty list asks for no particular ones.
#[derive(Default)]
pub struct Filter {
    pub types: BTreeSet<String>,
    pub statuses: Vec<String>,
    pub authors: Vec<String>,
    /// At or after.
    pub after: Option<Time>,
    pub before: Option<Time>,
    pub includes_private: bool,
    pub skips_drafts: bool,
    /// Posts with these slugs are passed over.
    pub except_slugs: BTreeSet<String>,
    /// Rows that have files, and need not even be counted.
    pub bound_rows: Vec<RowId>,
}

/// How many posts were passed over, and why.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeftOut {
    /// This user may not edit them.
    pub hidden: usize,
    pub confidential: usize,
    pub already_bound: usize,
    /// Drafts, and posts that are pending review.
    pub unfinished: usize,
    /// Second copies of our own posts.
    pub strays: usize,
    /// The plugin is to publish them for a file that is not here.
    pub handed_over: usize,
}

impl Sources<'_> {
    /// Where most posts are to be read anyway, this saves listing them first. It reads those of a type with these
    /// fields and hands them to `keep`, unless the filter is narrow or the site has more than `most`.
    ///
    /// Gives their list if it has proved whole. After any trouble, a list and reads by id find the cause.
    pub(super) async fn read_ahead(
        &self,
        post_type: &str,
        filter: &Filter,
        fields: &Fields,
        most: usize,
        mut keep: impl FnMut(Vec<Row>),
    ) -> Option<Vec<Row>> {
        if filter.is_narrow() {
            return None;
        }
        self.doing(&format!("reading every {post_type}"));
        let (listed, mut list, mut is_whole) = (Fields::from(LISTED), BTreeMap::new(), false);
        let take = |rows: Vec<Row>, total: usize| {
            list.extend(rows.iter().map(|row| (row.id, row.only(&listed))));
            is_whole = list.len() == total;
            keep(rows);
            self.count(list.len(), total);
            if total <= most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.client.each_page_of_posts(post_type, &(fields | &listed), take).await.ok()?;
        is_whole.then(|| list.into_values().collect())
    }

    /// The posts of a type that pass the filter and belong to no file, without their bodies. Trash too.
    /// `list` is what [`Self::read_ahead`] gave.
    pub(super) async fn unbound(
        &self,
        post_type: &str,
        list: Option<Vec<Row>>,
        filter: &Filter,
        left_out: &mut LeftOut,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Row>> {
        let authors = self.author_ids(&filter.authors).await?;
        let (Visible { mut rows, hidden }, unread) = match list {
            Some(rows) => (Visible { rows, hidden: 0 }, Vec::new()),
            None => {
                self.doing(&format!("listing every {post_type}"));
                self.client.all_posts(post_type, &Fields::from(LISTED), &filter.bound_rows).await?
            }
        };
        problems.extend(
            unread
                .into_iter()
                .map(|it| Problem { cause: format!("a {post_type} was left out: {}", it.cause), ..it }),
        );
        rows.retain(|row| filter.admits(row, &authors));
        let findings =
            self.world.ledger.histories().filter_map(|(_, history)| history.finding(Reason::Stray));
        let strays: HashSet<_> =
            findings.flat_map(|it| &it.evidence.candidates).map(|stray| stray.id).collect();
        let owners = self.world.ledger.owners();
        left_out.hidden += hidden;
        left_out.already_bound += rows.extract_if(.., |row| owners.contains_key(&row.id)).count();
        left_out.strays += rows.extract_if(.., |row| strays.contains(&row.id)).count();
        Ok(rows)
    }

    async fn author_ids(&self, names: &[String]) -> Result<Vec<String>> {
        let mut directory = Directory::default();
        if !names.is_empty() {
            look_up::authors(&mut directory, self.client).await?;
        }
        let map = &self.world.config.authors;
        let mapping = |name: &str| map.of(name).filter(|mapping| mapping.user().is_some());
        names.iter().map(|name| Ok(directory.author(name, mapping(name).as_ref())?.to_string())).collect()
    }
}

impl Filter {
    /// Whether it may pass over most of the site.
    fn is_narrow(&self) -> bool {
        !(self.statuses.is_empty() && self.authors.is_empty() && self.bound_rows.is_empty())
            || self.after.or(self.before).is_some()
    }

    fn admits(&self, row: &Row, authors: &[String]) -> bool {
        let is_among = |wanted: &[String], field| {
            wanted.is_empty() || wanted.iter().any(|it| it == row.marks.get(field).text())
        };
        is_among(&self.statuses, &Field::Status)
            && !self.except_slugs.contains(row.slug())
            && is_among(authors, &Field::Author)
            && self.after.is_none_or(|after| row.date().is_some_and(|date| date >= after))
            && self.before.is_none_or(|before| row.date().is_some_and(|date| date < before))
    }
}
