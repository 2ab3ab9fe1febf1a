//! Finds how far a failed read reaches: to one row, to one route, or to the whole site.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::client::{Client, PAGE_SIZE, Query, READS_AT_ONCE};
use super::reply::Reply;
use crate::model::ids::RowId;
use crate::support::problem::{Problem, ProblemKind, Result};

/// A query that tries a collection's route and matches nothing.
pub(super) const NO_ROW: [(&str, &str); 2] = [("include", "2147483647"), ("_fields", "id")];
/// After this many rows in a row have failed alone, the fault is not theirs, and splitting stops.
const MAX_CULPRITS_IN_A_ROW: usize = 20;
/// After this many failures in a row, rows' own routes are taken to be of no help.
const MAX_OWN_FAILURES_IN_A_ROW: usize = 3;

/// A result for each id that the site has. An id that is missing is gone, as its own route has said.
pub type ById<T> = BTreeMap<RowId, Result<T>>;

/// What a client has learned from failed reads.
#[derive(Default)]
pub(super) struct Trouble {
    /// The last reply was a 429, so looking further would only make it worse.
    pub is_rate_limited: Cell<bool>,
    /// By route: how many rows in a row have failed alone.
    culprits: RefCell<BTreeMap<String, usize>>,
    /// The routes whose groups are being split just now, once for each.
    splitting: RefCell<Vec<String>>,
}

impl Trouble {
    pub fn is_splitting(&self, route: &str) -> bool {
        self.splitting.borrow().iter().any(|it| it == route)
    }
}

/// Counts a route as being split, until it is dropped.
struct Splitting<'a>(&'a Trouble, &'a str);

impl Drop for Splitting<'_> {
    fn drop(&mut self) {
        let mut routes = self.0.splitting.borrow_mut();
        if let Some(index) = routes.iter().position(|it| it == self.1) {
            routes.swap_remove(index);
        }
    }
}

impl Client {
    /// Makes a read's failure `OnePost`, if the site answers otherwise.
    pub async fn narrow(&self, problem: Problem) -> Problem {
        let is_narrow = problem.kind == ProblemKind::OnePost
            || (!self.trouble.is_rate_limited.get()
                && self.account().await.is_ok()
                && self.is_answering().await);
        if is_narrow { problem.of_kind(ProblemKind::OnePost) } else { problem }
    }

    /// Awaits a read whose failure should stop only the posts that need `route`.
    pub(super) async fn on_route<T>(&self, route: &str, read: impl Future<Output = Result<T>>) -> Result<T> {
        match read.await {
            Ok(value) => Ok(value),
            Err(problem) => Err(self.confined(problem, &route_hint(route)).await?),
        }
    }

    /// The problem as `OnePost`, with this hint. It is the error instead if the whole site is failing.
    async fn confined(&self, problem: Problem, hint: &str) -> Result<Problem> {
        let problem = self.narrow(problem).await;
        if problem.kind == ProblemKind::OnePost { Ok(problem.hint(hint)) } else { Err(problem) }
    }

    /// Reads `keys` from a collection. A group that fails is halved until the culprits stand alone, so this
    /// gives groups that cover the keys, each with its result. It fails only if the whole site does.
    pub(super) async fn in_groups<'k, K, T>(
        &self,
        route: &str,
        keys: &'k [K],
        read: impl AsyncFn(&'k [K]) -> Result<T>,
    ) -> Result<Vec<(&'k [K], Result<T>)>> {
        const ROW_HINT: &str = "the site answers for other posts: look in its error log and its firewall's. \
            Mend or shorten this post in wp-admin, or delete it there for good; the next run reads it again";
        let (mut results, mut groups, mut splitting) = (Vec::new(), vec![keys], None);
        let culprits = || self.trouble.culprits.borrow().get(route).copied().unwrap_or(0);
        while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
            let mut problem = match read(group).await {
                Ok(found) => {
                    self.trouble.culprits.borrow_mut().remove(route);
                    results.push((group, Ok(found)));
                    continue;
                }
                Err(problem) => problem,
            };
            let is_last = group.len() == 1 || culprits() >= MAX_CULPRITS_IN_A_ROW;
            if splitting.is_none() || is_last || self.trouble.is_rate_limited.get() {
                problem = self.confined(problem, ROW_HINT).await?;
            }
            if splitting.is_none() {
                if self.get(route, &NO_ROW).await.is_err() {
                    return Ok(vec![(
                        keys,
                        Err(self.confined(problem.of_kind(ProblemKind::Passing), &route_hint(route)).await?),
                    )]);
                }
                self.trouble.splitting.borrow_mut().push(route.to_owned());
                splitting = Some(Splitting(&self.trouble, route));
            }
            if is_last {
                *self.trouble.culprits.borrow_mut().entry(route.to_owned()).or_default() += 1;
                results.push((group, Err(problem)));
            } else {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }
        Ok(results)
    }

    /// The rows with these ids. A list proves only presence, so each that it lacks is asked for by itself.
    /// `in_list` is what the list's query needs besides `query`.
    pub(super) async fn by_id(
        &self,
        route: &str,
        ids: &[RowId],
        query: Query<'_>,
        in_list: Query<'_>,
    ) -> Result<ById<Value>> {
        let listed = [query, in_list].concat();
        let read = async |ids: &[RowId]| {
            self.filtered(route, &listed, "include", &Vec::from_iter(ids.iter().map(RowId::to_string))).await
        };
        let mut pages = stream::iter(ids.chunks(PAGE_SIZE))
            .map(|page| self.in_groups(route, page, read))
            .buffered(READS_AT_ONCE);
        let mut rows = ById::new();
        while let Some(groups) = pages.next().await {
            for (group, found) in groups? {
                match found {
                    Ok(listing) => rows.extend(
                        listing.rows.into_iter().filter_map(|row| Some((RowId::of(&row["id"])?, Ok(row)))),
                    ),
                    Err(problem) => rows.extend(group.iter().map(|&id| (id, Err(problem.clone())))),
                }
            }
        }
        // A filter can also put rows into a list.
        let wanted = std::collections::BTreeSet::from_iter(ids.iter().copied());
        rows.retain(|id, _| wanted.contains(id));
        let failed = Vec::from_iter(rows.iter().filter(|(_, row)| row.is_err()).map(|(id, _)| *id));
        let unlisted = Vec::from_iter(wanted.into_iter().filter(|id| !rows.contains_key(id)));
        self.one_by_one(route, &unlisted, query, MAX_CULPRITS_IN_A_ROW, &mut rows).await?;
        self.one_by_one(route, &failed, query, MAX_OWN_FAILURES_IN_A_ROW, &mut rows).await?;
        Ok(rows)
    }

    /// Asks each row's own route, until `patience` of them in a row have failed.
    async fn one_by_one(
        &self,
        route: &str,
        ids: &[RowId],
        query: Query<'_>,
        patience: usize,
        rows: &mut ById<Value>,
    ) -> Result<()> {
        const HINT: &str = "see that no plugin or firewall keeps this row from the API";
        let ask = async |id: &RowId| (*id, self.own_row(route, *id, query).await);
        let (mut replies, mut failures) = (stream::iter(ids).map(ask).buffered(READS_AT_ONCE).enumerate(), 0);
        while let Some((index, (id, found))) = replies.next().await {
            failures = if found.is_ok() { 0 } else { failures + 1 };
            match found {
                Ok(Some(row)) => _ = rows.insert(id, Ok(row)),
                Ok(None) => _ = rows.remove(&id),
                Err(problem) => {
                    let problem = self.confined(problem, HINT).await?;
                    let unread = if failures < patience { &ids[index..=index] } else { &ids[index..] };
                    unread.iter().for_each(|&id| _ = rows.entry(id).or_insert_with(|| Err(problem.clone())));
                    if failures == patience {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// `None` if WordPress says that there is no such row, or that it is not this user's to edit.
    async fn own_row(&self, route: &str, id: RowId, query: Query<'_>) -> Result<Option<Value>> {
        let route = format!("{route}/{id}");
        let reply = self.ask(&route, query).await?;
        match (reply.status, reply.error_code()) {
            (404, Some("rest_post_invalid_id" | "rest_term_invalid"))
            | (403, Some("rest_forbidden_context")) => Ok(None),
            _ => match reply {
                Reply { json: Some(row), .. }
                    if reply.is_success()
                        && reply.json.as_ref().is_some_and(|row| RowId::of(&row["id"]) == Some(id)) =>
                {
                    Ok(Some(row))
                }
                _ => Err(self.unreadable(&route, &reply)),
            },
        }
    }
}

fn route_hint(route: &str) -> String {
    format!(
        "the rest of the site answers: see that no plugin or firewall breaks {route}; the next run tries again"
    )
}
