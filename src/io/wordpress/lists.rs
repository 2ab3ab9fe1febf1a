//! Collections, read page by page.

use std::collections::BTreeSet;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use percent_encoding::utf8_percent_encode;
use serde_json::Value;

use super::client::{Client, EXCLUDE, IN_QUERY, PAGE_SIZE, Query, READS_AT_ONCE};
use super::reply::Reply;
use crate::model::ids::RowId;
use crate::support::problem::{Problem, Result};

/// Longer lists in a URL overflow servers' header buffers, since the reply's `Link` repeats them.
const MAX_LIST_BYTES: usize = 2500;
/// What to ask for in turn, on a site that refuses a page as too long.
const SMALLER_PAGES: [usize; 5] = [50, 20, 10, 5, 1];
/// Tied dates break paging.
const BY_ID: [(&str, &str); 2] = [("orderby", "id"), ("order", "asc")];

/// One page of a collection, or all of it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub rows: Vec<Value>,
    /// Includes the rows that this user may not see.
    pub total: Option<usize>,
    /// How many pages the reply says that there are.
    pages: Option<usize>,
    /// The size of page that was asked for.
    asked: usize,
}

impl Client {
    /// Empty past the last page.
    pub async fn page(&self, route: &str, query: Query<'_>, number: usize) -> Result<Listing> {
        loop {
            let size = self.page_size.get();
            let reply = self.ask_for_page(route, query, number, size).await?;
            let is_too_long =
                reply.json.as_ref().is_some_and(|it| it["data"]["params"]["per_page"].is_string());
            match SMALLER_PAGES.into_iter().find(|&smaller| is_too_long && smaller < size) {
                Some(smaller) => self.page_size.set(smaller.min(self.page_size.get())),
                None => return self.listing(route, reply, number, size),
            }
        }
    }

    async fn ask_for_page(&self, route: &str, query: Query<'_>, number: usize, size: usize) -> Result<Reply> {
        let (size, number) = (size.to_string(), number.to_string());
        self.ask(route, &[query, &BY_ID, &[("per_page", &size), ("page", &number)]].concat()).await
    }

    fn listing(&self, route: &str, reply: Reply, number: usize, asked: usize) -> Result<Listing> {
        let [total, pages] = ["x-wp-total", "x-wp-totalpages"].map(|name| reply.header(name)?.parse().ok());
        match reply {
            _ if number > 1 && reply.error_code() == Some("rest_post_invalid_page_number") => {
                Ok(Listing::default())
            }
            Reply { json: Some(Value::Array(rows)), .. }
                if reply.is_success() && rows.iter().all(|row| row["id"].is_u64()) =>
            {
                Ok(Listing { rows, total, pages, asked })
            }
            _ => Err(self.unreadable(route, &reply)),
        }
    }

    /// A failure is `OnePost` if the rest of the site answers.
    pub async fn list(&self, route: &str, query: Query<'_>) -> Result<Listing> {
        self.on_route(route, self.all_pages(route, query)).await
    }

    async fn all_pages(&self, route: &str, query: Query<'_>) -> Result<Listing> {
        let first = self.page(route, query, 1).await?;
        self.list_after(first, route, query).await
    }

    /// Completes a listing from its first page.
    pub(super) async fn list_after(
        &self,
        mut listing: Listing,
        route: &str,
        query: Query<'_>,
    ) -> Result<Listing> {
        let mut seen = BTreeSet::from_iter(listing.rows.iter().map(|row| row["id"].as_u64()));
        let mut is_new = |row: &Value| seen.insert(row["id"].as_u64());
        if listing.total.is_some() {
            let rest = self.later_pages(&listing, route, query).try_concat().await?;
            listing.rows.extend(rest.into_iter().filter(is_new));
            return Ok(listing);
        }
        // Early output from PHP loses the headers; then only a page with nothing new ends the list.
        let size = listing.rows.len().min(listing.asked);
        for number in (2..).take_while(|_| size > 0) {
            let (rows, before) = (self.rows_of_page(route, query, number, size).await?, listing.rows.len());
            let is_last = rows.len() < size;
            listing.rows.extend(rows.into_iter().filter(&mut is_new));
            match listing.rows.len() == before {
                true if !is_last && size == listing.asked => {
                    return Err(Problem::new(format!("{} ignores paging on {route}", self.home)));
                }
                has_nothing_new if has_nothing_new || is_last => break,
                _ => {}
            }
        }
        Ok(listing)
    }

    /// The pages that a first one says are to follow.
    pub(super) fn later_pages<'a>(
        &'a self,
        first: &Listing,
        route: &'a str,
        query: Query<'a>,
    ) -> impl Stream<Item = Result<Vec<Value>>> + use<'a> {
        let sees_all = query.iter().all(|(key, _)| *key != "context")
            || self.account.get().is_some_and(|account| account.can("edit_others_posts"));
        let total = first.total.unwrap_or(0);
        let (size, pages) = paging(first.asked, first.rows.len(), total, first.pages, sees_all);
        let pages = stream::iter(2..=pages).map(move |number| self.rows_of_page(route, query, number, size));
        pages.buffered(READS_AT_ONCE)
    }

    async fn rows_of_page(
        &self,
        route: &str,
        query: Query<'_>,
        number: usize,
        size: usize,
    ) -> Result<Vec<Value>> {
        Ok(self.listing(route, self.ask_for_page(route, query, number, size).await?, number, size)?.rows)
    }

    /// The rows whose `filter` is any of `values`. A failure is `OnePost` if the rest of the site answers.
    pub async fn list_any(
        &self,
        route: &str,
        query: Query<'_>,
        filter: &str,
        values: &[String],
    ) -> Result<Listing> {
        self.on_route(route, self.filtered(route, query, filter, values)).await
    }

    pub(super) async fn filtered(
        &self,
        route: &str,
        query: Query<'_>,
        filter: &str,
        values: &[String],
    ) -> Result<Listing> {
        let lists = stream::iter(url_sized(values)).map(|list| async move {
            self.all_pages(route, &[query, &[(filter, list.as_str())]].concat()).await
        });
        let merge = |mut all: Listing, part: Listing| async move {
            all.rows.extend(part.rows);
            Ok(Listing { total: all.total.zip(part.total).map(|(a, b)| a + b), ..all })
        };
        lists.buffered(READS_AT_ONCE).try_fold(Listing { total: Some(0), ..Listing::default() }, merge).await
    }

    /// A whole collection, and a problem for each row that the site cannot serve. Such a row's id cannot be
    /// read, so it is singled out by its place in the list.
    ///
    /// The site is asked to leave out the `known` rows if that saves requests. It may list them all the same.
    pub(super) async fn list_around(
        &self,
        route: &str,
        query: Query<'_>,
        known: &[RowId],
    ) -> Result<(Listing, Vec<Problem>)> {
        if known.len() > PAGE_SIZE {
            let ids = Vec::from_iter(known.iter().map(RowId::to_string)).join(",");
            // A firewall may refuse so long a value.
            if let Ok(listing) = self.all_pages(route, &[query, &[(EXCLUDE, &ids)]].concat()).await {
                return Ok((listing, Vec::new()));
            }
        }
        let failure = match self.all_pages(route, query).await {
            Ok(listing) => return Ok((listing, Vec::new())),
            Err(failure) => failure,
        };
        let read = async |places: &[usize]| {
            let (offset, size) = (places[0].to_string(), places.len().to_string());
            let query = [query, &BY_ID, &[("offset", &offset), ("per_page", &size)]].concat();
            self.listing(route, self.ask(route, &query).await?, 1, places.len())
        };
        let (mut all, mut unread, size) = (Listing::default(), Vec::new(), self.page_size.get());
        for start in (0..).step_by(size) {
            let (places, before) = (Vec::from_iter(start..start + size), all.rows.len());
            for (group, found) in self.in_groups(route, &places, read).await? {
                match found {
                    Ok(part) => {
                        all.total = all.total.max(part.total);
                        all.rows.extend(part.rows);
                    }
                    Err(_) if group.len() > 1 => return Err(self.narrow(failure).await),
                    Err(problem) => unread.push(problem),
                }
            }
            if all.total.map_or(all.rows.len() == before, |total| total <= start + size) {
                break;
            }
        }
        Ok((all, unread))
    }
}

/// The size to ask for, and the number of pages, after a first page that had `given` rows.
///
/// A site may force a smaller page, with or without saying so in `pages`. But a page is also short when rows
/// are withheld from a user, which cannot be if the user `sees_all`.
fn paging(asked: usize, given: usize, total: usize, pages: Option<usize>, sees_all: bool) -> (usize, usize) {
    match pages {
        _ if given >= total => (asked, 1),
        _ if sees_all && (1..asked).contains(&given) => (given, total.div_ceil(given)),
        Some(pages) => (asked, pages.min(total)),
        None => (asked, total.div_ceil(asked.max(1))),
    }
}

/// Comma-separated lists that each fit a URL and a page. None is empty, which would mean "no filter".
fn url_sized(values: &[String]) -> Vec<String> {
    let mut lists: Vec<Vec<&str>> = Vec::new();
    let mut bytes = 0;
    for value in values.iter().filter(|value| !value.is_empty()) {
        let size = utf8_percent_encode(value, IN_QUERY).map(str::len).sum::<usize>() + 1;
        bytes += size;
        match lists.last_mut() {
            Some(list) if list.len() < PAGE_SIZE && bytes <= MAX_LIST_BYTES => list.push(value),
            _ => {
                lists.push(vec![value]);
                bytes = size;
            }
        }
    }
    lists.iter().map(|list| list.join(",")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reply_says_how_to_page() {
        for (given, total, pages, sees_all, expected) in [
            (14, 14, Some(1), true, (100, 1)),
            (100, 250, Some(3), true, (100, 3)),
            (100, 250, None, true, (100, 3)),
            (250, 250, Some(3), true, (100, 1)),
            (10, 25, Some(3), true, (10, 3)),
            (10, 25, Some(1), true, (10, 3)),
            (4, 25, Some(3), false, (100, 3)),
            (1, 250, Some(3), false, (100, 3)),
        ] {
            assert_eq!(paging(100, given, total, pages, sees_all), expected, "{given} of {total}");
        }
    }
}
