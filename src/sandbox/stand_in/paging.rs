//! One page of a list.

use serde_json::Value;

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;

pub struct Paging {
    page: usize,
    per_page: usize,
    /// The index of the page's first row. The `offset` parameter wins over `page`.
    pub start: usize,
    /// `None` if the request names no order.
    order: Option<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

impl Paging {
    pub fn read(request: &ApiRequest) -> ApiResult<Self> {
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
        let order = request.one_of("order", &["asc", "desc"])?;
        let order = order.map(|name| if name == "desc" { Order::Descending } else { Order::Ascending });
        Ok(Self { page, per_page, start, order })
    }

    /// Puts ascending `rows` into the order asked for.
    pub fn order<T>(&self, rows: &mut [T], default: Order) {
        if self.order.unwrap_or(default) == Order::Descending {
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
