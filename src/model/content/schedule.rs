//! The keys that decide whether, when and where a post goes live.

use chrono_tz::Tz;

use super::keys::Keys;
use super::{Status, Timing, layout};
use crate::model::config::Config;
use crate::model::document::{Field, suggest};
use crate::support::problem::{Problem, Result};
use crate::support::typed_time::parse_time;

/// In order of precedence. Hugo publishes at `publishDate`, whatever `date` says.
const DATE_KEYS: [&str; 8] = [
    "slot",
    "publishdate",
    "pubdate",
    "pubdatetime",
    "publisheddate",
    "publishedat",
    "datepublished",
    "date",
];

pub struct Schedule {
    pub timing: Timing,
    pub line: usize,
    pub status: Status,
}

/// `name` is the file's, or its bundle's.
pub fn read(keys: &mut Keys, name: &str, zone: Tz) -> Schedule {
    let errors_before = keys.notes.errors.len();
    // Hugo also takes `published` for a date.
    let (published, published_on) = match keys.take("published") {
        Some(field) if field.scalar().is_some_and(|text| parse_time(text, zone).is_ok()) => {
            (None, Some(field))
        }
        field => (field, None),
    };
    let keyed = keys.read(&DATE_KEYS, |field| timing(field, zone).map(Some));
    let published_on = published_on.and_then(|field| timing(&field, zone).ok());
    let in_path = keys.read(&["path"], |field| Ok(date_in_path(field, zone)));
    let keyed =
        keyed.into_iter().chain(published_on).reduce(|keyed, published_on| match (keyed.0, published_on.0) {
            (Timing::Date(date), Timing::Date(later)) if later > date => published_on,
            _ => keyed,
        });
    let dated = keyed.or_else(|| keys.notes.keep(date_in_name(name, zone)?)).or(in_path);
    let (timing, line) = dated.unwrap_or((Timing::Undated, 1));

    let is_draft = is_draft(keys, published);
    let stated = keys.read(&["status"], |field| Ok(Some((status(field)?, field.line))));
    let status = if is_draft { Status::Draft } else { stated.map_or(Status::Publish, |(status, _)| status) };
    let is_sound = keys.notes.errors.len() == errors_before;
    if let (Some((_, line)), Status::Publish, Timing::Undated, true) = (stated, status, timing, is_sound) {
        let problem = Problem::new("`status` asks to publish, but the post has no time").at_line(line);
        keys.notes.errors.push(problem.hint("add `slot: now`, or a `slot` with a date"));
    }
    if status == Status::Publish {
        refuse_unkept_promises(keys);
    }
    Schedule { timing, line, status }
}

fn timing(field: &Field, zone: Tz) -> Result<(Timing, usize)> {
    let is_slot = field.key.to_lowercase().contains("slot");
    let text =
        field.scalar().ok_or_else(|| field.must_be("one date").hint("write it as `2027-03-05 07:30`"))?;
    let timing = match (is_slot, text.eq_ignore_ascii_case("now")) {
        (true, true) => Timing::Now,
        (false, true) => return Err(field.must_be("a date").hint("to publish at once, write `slot: now`")),
        (_, false) => {
            let time = parse_time(text, zone).map_err(|problem| problem.at_line(field.line))?;
            if is_slot { Timing::Slot(time) } else { Timing::Date(time) }
        }
    };
    Ok((timing, field.line))
}

fn date_in_name(name: &str, zone: Tz) -> Option<Result<(Timing, usize)>> {
    let time = parse_time(layout::split_date(name)?.0, zone).map_err(|problem| {
        Problem::new(format!("in the file's name, {}", problem.cause))
            .at_line(1)
            .hint("rename it, or add a `date`")
    });
    Some(time.map(|time| (Timing::Date(time), 1)))
}

/// Some Zola blogs date a post only by its address: `path = "2019/04/02/tea"`.
fn date_in_path(field: &Field, zone: Tz) -> Option<(Timing, usize)> {
    const SHAPE: &str = "0000/00/00/";
    let path = field.scalar()?;
    let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    let start = starts.find(|&start| layout::after(&path[start..], SHAPE).is_some())?;
    Some((Timing::Date(parse_time(&path[start..start + SHAPE.len()], zone).ok()?), field.line))
}

/// Any one generator's way to keep a post back is enough.
fn is_draft(keys: &mut Keys, published: Option<Field>) -> bool {
    let switches = [
        (keys.take("draft"), true),
        (keys.take("headless"), true),
        (published, false),
        (keys.take("publish"), false),
        (keys.take("render"), false),
    ];
    let mut is_draft = false;
    for (field, keeps_back) in switches {
        let Some(field) = field else { continue };
        let flag = field.flag().ok_or_else(|| field.must_be("true or false").hint("a time goes in `slot`"));
        is_draft |= keys.notes.keep(flag) == Some(keeps_back);
    }
    is_draft
}

fn status(field: &Field) -> Result<Status> {
    match field.text()?.to_lowercase().as_str() {
        "publish" | "published" | "future" | "scheduled" => Ok(Status::Publish),
        "private" => Ok(Status::Private),
        "pending" => Ok(Status::Pending),
        "draft" => Ok(Status::Draft),
        other => Err(field
            .problem(format!("WordPress has no status `{other}`"))
            .hint(suggest(other, &["publish", "private", "pending", "draft"]))),
    }
}

/// Passing these over as a theme's keys would show the world what its author keeps from it.
fn refuse_unkept_promises(keys: &mut Keys) {
    for name in ["password", "private", "expirydate", "unpublishdate"] {
        let Some(field) = keys.take(name).filter(|field| field.flag() != Some(false)) else { continue };
        let cause = format!("`{}` has no effect, so the post would be public for good", field.key);
        keys.notes
            .errors
            .push(field.problem(cause).hint("remove it, or add `status: private` or `draft: true`"));
    }
}

/// Sorted; empty means every site.
pub fn sites(keys: &mut Keys, config: &Config) -> Vec<String> {
    let Some(field) = keys.take_any("sites") else { return Vec::new() };
    let mut names = Vec::new();
    for item in field.items() {
        for name in item.scalar().unwrap_or_default().split(',') {
            let site = config.site(name.trim()).map_err(|problem| problem.at_line(item.line));
            names.extend(keys.notes.keep(site).map(|site| site.name.clone()));
        }
    }
    if field.scalar().is_none() && field.items().next().is_none() {
        let problem = field.problem("an empty list of `sites` is ambiguous: it could mean all or none");
        keys.notes.errors.push(problem.hint("remove it for every site, or add `draft: true`"));
    }
    names.sort();
    names.dedup();
    names
}
