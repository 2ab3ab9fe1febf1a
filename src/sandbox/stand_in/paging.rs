//! One page of a list.

use serde_json::Value;

use super::reply::{Outcome, Reply};
use super::request::ApiRequest;

pub struct Paging {
    page: usize,
    per_page: usize,
    /// Of the first row. The `offset` parameter wins over `page`.
    pub start: usize,
    descending: Option<bool>,
}

impl Paging {
    pub fn read(request: &ApiRequest) -> Outcome<Self> {
        let number = |name, default: usize, range: std::ops::RangeInclusive<usize>| {
            let given = request.integer(name)?.map_or(Some(default), |number| number.try_into().ok());
            given
                .filter(|number| range.contains(number))
                .ok_or_else(|| Reply::invalid_param(name, "is out of range"))
        };
        let (page, per_page) = (number("page", 1, 1..=usize::MAX)?, number("per_page", 10, 1..=100)?);
        let start = match number("offset", 0, 0..=usize::MAX)? {
            0 => (page - 1).saturating_mul(per_page),
            offset => offset,
        };
        let descending = request.one_of("order", &["asc", "desc"])?.map(|order| order == "desc");
        Ok(Self { page, per_page, start, descending })
    }

    /// Puts ascending `rows` into the order asked for.
    pub fn order<T>(&self, rows: &mut [T], descending_by_default: bool) {
        if self.descending.unwrap_or(descending_by_default) {
            rows.reverse();
        }
    }

    pub fn is_past_the_end(&self, total: usize) -> bool {
        total > 0 && self.page > total.div_ceil(self.per_page)
    }

    /// Rows that `show` withholds are still counted, and leave a gap in their page.
    pub fn reply<T>(&self, rows: &[T], show: impl Fn(&T) -> Option<Value>) -> Reply {
        Reply::ok(rows.iter().skip(self.start).take(self.per_page).filter_map(show).collect())
            .header("X-WP-Total", rows.len())
            .header("X-WP-TotalPages", rows.len().div_ceil(self.per_page))
    }
}
