//! Short ways to make rows and records for table tests.

use serde_json::Value;

use super::fields::{Field, Fields, Marks, Values, parse_rest_date};
use super::ids::RowId;
use super::ledger::{About, Attempt, Binding, Kind, Operation};
use super::site::Row;
use crate::support::clock::Time;

/// A time of day, such as `07:30:00`, on the day of every test.
pub fn at(clock: &str) -> Time {
    parse_rest_date(&format!("2031-03-05T{clock}")).unwrap()
}

fn pairs(text: &str) -> impl Iterator<Item = (Field, &str)> {
    text.split_whitespace()
        .map(|pair| pair.split_once('=').unwrap())
        .map(|(name, it)| (name.parse().unwrap(), it))
}

/// From `title status`.
pub fn fields(text: &str) -> Fields {
    text.split_whitespace().map(|name| name.parse().unwrap()).collect()
}

/// From `slug=tea status=draft`. Each value is its own mark.
pub fn marks(text: &str) -> Marks {
    let mut marks = Marks::default();
    pairs(text).for_each(|(field, mark)| marks.set_text(&field, mark));
    marks
}

pub fn row(id: u64, text: &str) -> Row {
    let values: Values = pairs(text).map(|(field, value)| (field, Value::from(value))).collect();
    Row { id: RowId(id), values, marks: marks(text), ..Row::default() }
}

pub fn binding(text: &str) -> Binding {
    Binding { remote_id: RowId(7), file: marks(text), stored: marks(text), ..Binding::default() }
}

/// An open write of the post `tea`, recorded at 07:30, which settles at 07:40.
pub fn operation(kind: Kind, sent: &str) -> Operation {
    let attempt = Attempt {
        agent: "run".to_owned(),
        nonce: "n1".into(),
        at: at("07:30:00"),
        settles: at("07:40:00"),
        guarded_until: None,
        outcomes: Vec::new(),
    };
    let about = About { post_type: "post".to_owned(), slug: "tea".to_owned(), ..About::default() };
    Operation {
        kind,
        post: "tea".into(),
        about,
        sent: marks(sent),
        attempts: vec![attempt],
        ..Operation::default()
    }
}
