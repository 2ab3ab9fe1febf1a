//! Pure: a post's fields on the site, as the keys and values of front matter.

use chrono_tz::Tz;
use serde_json::{Map, Value};

use super::lookup::Names;
use crate::io::wordpress::Client;
use crate::model::content::{Post, one_line};
use crate::model::fields::{Field, Fields, entities, rest_date};
use crate::model::site::Row;
use crate::support::clock::Time;
use crate::support::problem::Result;
use crate::support::typed_time::parse_time;

/// Every field that a file can set on this type of post, but for `meta` and `acf`.
pub async fn all_fields(client: &Client, post_type: &str) -> Result<Fields> {
    let built_in = Field::built_in().filter(|field| field.describe().not_on != Some(post_type));
    let taxonomies = client.taxonomies_of(post_type).await?;
    Ok(built_in
        .chain(Field::all_seo())
        .chain(taxonomies.iter().map(|name| Field::of_taxonomy(name)))
        .collect())
}

/// A field's value under its key in front matter. Null if a file has nothing to say, or no way to.
///
/// `None` for the fields whose keys depend on the other posts, or on the rest of the file.
pub fn value(field: &Field, row: &Row, names: &Names, zone: Tz) -> Option<Value> {
    let (mark, stored) = (row.marks.get(field), row.value(field));
    let if_set = |value: Value| Some(if mark.is_set() { value } else { Value::Null });
    match field {
        Field::Title | Field::Excerpt => Some(row.prose(field).as_deref().map(entities::protected).into()),
        Field::Seo(_) | Field::Acf(_) => Some(member(field, row)),
        Field::Date => if_set(row.date().map(|time| time_text(time, zone)).into()),
        Field::Author => if_set(mark.text().parse().ok().and_then(|id| names.author(id)).into()),
        Field::Image => if_set(stored.clone()),
        Field::Setting(setting) => if_set(setting.describe().notation.to_file(stored)),
        Field::Content
        | Field::Slug
        | Field::Status
        | Field::Parent
        | Field::Tags
        | Field::Categories
        | Field::Terms(_)
        | Field::Meta(_) => None,
    }
}

/// The value of a key under `seo` or `acf`. Null if it is not set.
pub fn member(field: &Field, row: &Row) -> Value {
    match row.value(field) {
        stored if !field.is_seo() => {
            if *stored == "" {
                Value::Null
            } else {
                stored.clone()
            }
        }
        _ if !row.marks.get(field).is_set() => Value::Null,
        Value::String(text) => entities::protected(&one_line(&entities::decoded(text))).into(),
        stored => stored.clone(),
    }
}

/// The value of `seo` in a new file.
pub fn seo(row: &Row) -> Value {
    let members =
        Field::all_seo().filter_map(|field| Some((field.name_parts().1?.to_owned(), member(&field, row))));
    Some(Map::from_iter(members.filter(|(_, value)| !value.is_null()))).filter(|it| !it.is_empty()).into()
}

/// Whether a value that an editor gives the field comes into a file that does not set it.
pub fn is_taken_unasked(field: &Field, post: &Post) -> bool {
    match field {
        // Otherwise the file would say it twice.
        Field::Seo(key) => key.meta_keys().iter().all(|meta| !post.meta.contains_key(meta.name)),
        _ => !field.is_meta(),
    }
}

/// The names of a post's terms by taxonomy, sorted.
pub fn terms<'a>(row: &'a Row, names: &Names) -> Vec<(&'a str, Vec<String>)> {
    let named = row.values.keys().filter_map(|field| {
        let taxonomy = field.taxonomy()?;
        let mut terms: Vec<_> = row
            .term_ids(field)
            .filter_map(|id| Some(entities::protected(&names.term(taxonomy, id)?)))
            .collect();
        terms.sort();
        (!terms.is_empty()).then_some((taxonomy, terms))
    });
    named.collect()
}

/// Local time, with an offset only where a clock change makes it ambiguous.
fn time_text(time: Time, zone: Tz) -> String {
    let clock = if time.timestamp() % 60 == 0 { "%F %R" } else { "%F %T" };
    let local = |format: &str| time.with_timezone(&zone).format(format).to_string();
    let mut spellings = [local(clock), local("%FT%T%:z")].into_iter();
    spellings.find(|text| parse_time(text, zone) == Ok(time)).unwrap_or_else(|| rest_date(time) + "Z")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_in_the_repeated_hour_gets_its_offset() {
        let text = |utc| {
            time_text(crate::model::fields::parse_rest_date(utc).unwrap(), chrono_tz::America::New_York)
        };
        assert_eq!(text("2024-07-01T11:30:00"), "2024-07-01 07:30");
        assert_eq!(text("2024-07-01T11:30:05"), "2024-07-01 07:30:05");
        assert_eq!(text("2024-11-03T06:30:00"), "2024-11-03T01:30:00-05:00");
    }
}
