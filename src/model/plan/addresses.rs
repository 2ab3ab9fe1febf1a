//! Whether a link to a post that is not live yet still has the address that the post will get.

use chrono_tz::Tz;

use crate::model::fields::Field;
use crate::model::ledger::History;

/// `linker` is the post that was sent with the address.
pub fn is_outdated(address: &str, linker: &History, target: &History, zone: Tz) -> bool {
    has_former_slug(address, target) || has_former_date(address, linker, target, zone)
}

/// Whether an address ends with a slug that this post, which is not live, had before its present one.
fn has_former_slug(address: &str, target: &History) -> bool {
    let last = address.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    target.binding().is_some_and(|binding| binding.link.is_none() && binding.stored.slug() != last)
        && target.operations().any(|write| write.stored.has(&Field::Slug) && write.stored.slug() == last)
}

/// The site's zone may differ from the config's, so an address that was read after the date was sent stands.
fn has_former_date(address: &str, linker: &History, target: &History, zone: Tz) -> bool {
    let last_sent = |history: &History, field| {
        let writes = history.operations().filter(|write| write.sent.has(&field) && write.stored.has(&field));
        writes.filter_map(|write| Some(write.attempts.last()?.at)).max()
    };
    let slot = target.binding().filter(|it| it.link.is_none()).and_then(|it| it.about.slot);
    slot.is_some_and(|slot| {
        names_another_day(address, &slot.with_timezone(&zone).format("%Y/%m/%d").to_string())
    }) && last_sent(target, Field::Date) >= last_sent(linker, Field::Content)
}

/// Whether the address has a year and a month, and perhaps a day, that are not those of `day`.
fn names_another_day(address: &str, day: &str) -> bool {
    let has_digits = |part: &str, length| part.len() == length && part.bytes().all(|it| it.is_ascii_digit());
    let folders = Vec::from_iter(address.trim_end_matches('/').split('/').rev().skip(1));
    let mut parts = folders.into_iter().rev().skip_while(|part| !has_digits(part, 4));
    let named =
        Vec::from_iter(parts.next().into_iter().chain(parts.take(2).take_while(|it| has_digits(it, 2))));
    named.len() > 1 && !day.starts_with(&named.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_year_with_a_month_is_a_date() {
        for (path, expected) in [
            ("2027/03/05/tea/", false),
            ("2027/03/04/tea/", true),
            ("news/2027/02/tea", true),
            ("2027/03/12/", false),
            ("2019/tea/", false),
            ("?p=7", false),
        ] {
            assert_eq!(
                names_another_day(&format!("https://example.com/{path}"), "2027/03/05"),
                expected,
                "{path}"
            );
        }
    }
}
