//! Pure: which writes would race with others inside WordPress, and so must have the site to themselves.

use chrono::{Datelike, TimeDelta};

use crate::model::fields::{Field, Setting, Status};
use crate::model::ledger::{Binding, Kind, Operation};
use crate::support::clock::Time;

/// The year and month that name a folder of uploads.
pub type Month = (i32, u32);

pub const STICKY: Field = Field::Setting(Setting::Sticky);

/// Each request rewrites the whole `cron` or `sticky_posts` option from the copy that it began with. Any other
/// request may do so too, as a publish does for its pings, and would undo the change.
pub fn changes_shared_option(operation: &Operation, before: Option<&Binding>) -> bool {
    let is_for_cron = operation.sent.status() == Status::Future && operation.order.is_none();
    let moves_event = is_for_cron || before.is_some_and(Binding::is_scheduled);
    let is_sticky_sent = operation.sent.fields().any(|field| *field == STICKY);
    operation.kind.writes_post() && (moves_event || is_sticky_sent || operation.kind == Kind::Unschedule)
}

/// The month of an upload's folder: newer versions of WordPress take it from the post's date. It is `None`
/// near the turn of a month, where it depends on the site's time zone.
pub fn upload_month(post: Option<&Binding>, now: Time) -> Option<Month> {
    let date = post.filter(|it| it.about.post_type != "page").and_then(|it| it.about.slot).unwrap_or(now);
    let [west, east] =
        [-12, 14].map(|hours| date + TimeDelta::hours(hours)).map(|it| (it.year(), it.month()));
    (west == east).then_some(west)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{binding, operation};

    #[test]
    fn only_schedules_and_sticky_flags_need_the_site_to_themselves() {
        for (kind, sent, before, expected) in [
            (Kind::Publish, "status=publish", "status=draft", false),
            (Kind::Update, "title=a", "status=publish", false),
            (Kind::Upload, "", "status=future", false),
            (Kind::Schedule, "status=future", "status=draft", true),
            (Kind::Unschedule, "status=draft", "status=future", true),
            (Kind::Update, "title=a", "status=future", true),
            (Kind::Publish, "status=publish", "status=future", true),
            (Kind::Update, "sticky=true", "status=publish", true),
        ] {
            let found = changes_shared_option(&operation(kind, sent), Some(&binding(before)));
            assert_eq!(found, expected, "{kind:?} of {sent} on {before}");
        }
    }
}
