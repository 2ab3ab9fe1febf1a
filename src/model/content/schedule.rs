//! The keys that decide whether, when and where a post goes live.

use chrono_tz::Tz;

use super::keys::Keys;
use super::{FiledStatus, Timing, layout};
use crate::model::config::Config;
use crate::model::document::{Member, suggest};
use crate::support::clock::Time;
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

/// The keys that keep a post back, each with the value that does so.
pub const DRAFT_SWITCHES: [(&str, bool); 12] = [
    ("draft", true),
    ("headless", true),
    ("published", false),
    ("publish", false),
    ("render", false),
    ("skip_file", true),
    ("ignore_post", true),
    ("save_as_draft", true),
    ("do_not_publish", true),
    ("no_publish", true),
    ("is_published", false),
    ("dg_publish", false),
];

pub struct Schedule {
    pub timing: Timing,
    pub line: usize,
    pub status: FiledStatus,
    pub expires: Option<Time>,
}

/// `name` is the file's, or its bundle's.
pub fn read(keys: &mut Keys, name: &str, zone: Tz) -> Schedule {
    let errors_before = keys.notes.errors.len();
    // Hugo also takes `published` for a date.
    let (published, published_on) = match keys.take("published") {
        Some(member) if member.scalar().is_some_and(|text| parse_time(text, zone).is_ok()) => {
            (None, Some(member))
        }
        member => (member, None),
    };
    let keyed = keys.read(&DATE_KEYS, |member| timing(member, zone).map(Some));
    let published_on = published_on.and_then(|member| timing(&member, zone).ok());
    let in_path = keys.read(&["path"], |member| Ok(date_in_path(member, zone)));
    let keyed =
        keyed.into_iter().chain(published_on).reduce(|keyed, published_on| match (keyed.0, published_on.0) {
            (Timing::Date(date), Timing::Date(later)) if later > date => published_on,
            _ => keyed,
        });
    let dated = keyed.or_else(|| keys.notes.keep(date_in_name(name, zone)?)).or(in_path);
    let (timing, line) = dated.unwrap_or((Timing::Undated, 1));

    let is_draft = is_draft(keys, published);
    let stated = keys.read(&["status"], |member| Ok(Some((status(member)?, member.line))));
    let status =
        if is_draft { FiledStatus::Draft } else { stated.map_or(FiledStatus::Publish, |(status, _)| status) };
    let is_sound = keys.notes.errors.len() == errors_before;
    if let (Some((_, line)), FiledStatus::Publish, Timing::Undated, true) = (stated, status, timing, is_sound)
    {
        let problem = Problem::new("`status` asks to publish, but the post has no time").at_line(line);
        keys.notes.errors.push(problem.hint("add `slot: now`, or a `slot` with a date"));
    }
    if status == FiledStatus::Publish {
        refuse_unkept_promises(keys);
    }
    let expires =
        keys.read(&["expires", "expirydate", "unpublishdate"], |member| expiry(member, timing, zone));
    Schedule { timing, line, status, expires }
}

fn expiry(member: &Member, timing: Timing, zone: Tz) -> Result<Option<Time>> {
    let text =
        member.scalar().ok_or_else(|| member.must_be("one date").hint("write it as `2027-03-12 18:00`"))?;
    if member.flag() == Some(false) || text.eq_ignore_ascii_case("never") {
        return Ok(None);
    }
    let expires = parse_time(text, zone).map_err(|problem| problem.at_line(member.line))?;
    if timing.instant().is_some_and(|slot| expires <= slot) {
        let problem = member
            .problem(format!("`{}` is not after the post's own time, so it would never be live", member.key));
        return Err(problem.hint("correct one of the two; a date alone means the start of that day"));
    }
    Ok(Some(expires))
}

fn timing(member: &Member, zone: Tz) -> Result<(Timing, usize)> {
    let is_slot = member.key.to_lowercase().contains("slot");
    let text =
        member.scalar().ok_or_else(|| member.must_be("one date").hint("write it as `2027-03-05 07:30`"))?;
    let timing = match (is_slot, text.eq_ignore_ascii_case("now")) {
        (true, true) => Timing::Now,
        (false, true) => return Err(member.must_be("a date").hint("to publish at once, write `slot: now`")),
        (_, false) => {
            let time = parse_time(text, zone).map_err(|problem| problem.at_line(member.line))?;
            if is_slot { Timing::Slot(time) } else { Timing::Date(time) }
        }
    };
    Ok((timing, member.line))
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
fn date_in_path(member: &Member, zone: Tz) -> Option<(Timing, usize)> {
    const SHAPE: &str = "0000/00/00/";
    let path = member.scalar()?;
    let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    let start = starts.find(|&start| layout::after(&path[start..], SHAPE).is_some())?;
    Some((Timing::Date(parse_time(&path[start..start + SHAPE.len()], zone).ok()?), member.line))
}

/// Any one generator's or publisher's way to keep a post back is enough.
fn is_draft(keys: &mut Keys, mut published: Option<Member>) -> bool {
    let mut is_draft = false;
    for (name, keeps_back) in DRAFT_SWITCHES {
        let member = if name == "published" { published.take() } else { keys.take(name) };
        let Some(member) = member else { continue };
        let flag = member.flag().ok_or_else(|| member.must_be("true or false").hint("a time goes in `slot`"));
        is_draft |= keys.notes.keep(flag) == Some(keeps_back);
    }
    // These keys have other uses too, so any other value is left to the theme.
    let mut says = |names, is_so: fn(&Member) -> bool| keys.read(names, |it| Ok(is_so(it).then_some(())));
    let unbuilt = says(&["build"], |member| {
        member.map().is_some() && matches!(member.scalar_or(&["render"]), Some("never" | "link" | "false"))
    });
    let unwritten = says(&["permalink"], |member| member.scalar() == Some("false"));
    let private = says(&["public"], |member| member.flag() == Some(false));
    let unfinished = says(&["publishstatus"], |member| member.scalar() == Some("draft"));
    is_draft || unbuilt.or(unwritten).or(private).or(unfinished).is_some()
}

fn status(member: &Member) -> Result<FiledStatus> {
    match member.text()?.to_lowercase().as_str() {
        "publish" | "published" | "future" | "scheduled" => Ok(FiledStatus::Publish),
        "private" => Ok(FiledStatus::Private),
        "pending" => Ok(FiledStatus::Pending),
        "draft" => Ok(FiledStatus::Draft),
        other => Err(member
            .problem(format!("WordPress has no status `{other}`"))
            .hint(suggest(other, &["publish", "private", "pending", "draft"]))),
    }
}

/// Passing these over as a theme's keys would show the world what its author keeps from it.
fn refuse_unkept_promises(keys: &mut Keys) {
    let is_restricted = |member: &Member| matches!(member.scalar(), Some("private" | "members" | "paid"));
    let restricted = keys.read(&["visibility"], |member| Ok(is_restricted(member).then(|| member.clone())));
    let promises = ["password", "private"].map(|name| keys.take(name).filter(|it| it.flag() != Some(false)));
    for member in promises.into_iter().flatten().chain(restricted) {
        let cause = format!("`{}` has no effect, so the post would be public for good", member.key);
        keys.notes
            .errors
            .push(member.problem(cause).hint("remove it, or add `status: private` or `draft: true`"));
    }
}

/// Sorted; empty means every site.
pub fn sites(keys: &mut Keys, config: &Config) -> Vec<String> {
    let Some(member) = keys.take_any("sites") else { return Vec::new() };
    let mut names = Vec::new();
    for item in member.items() {
        for name in item.scalar().unwrap_or_default().split(',') {
            let site = config.site(name.trim()).map_err(|problem| problem.at_line(item.line));
            names.extend(keys.notes.keep(site).map(|site| site.name.clone()));
        }
    }
    if member.scalar().is_none() && member.items().next().is_none() {
        let problem = member.problem("an empty list of `sites` is ambiguous: it could mean all or none");
        keys.notes.errors.push(problem.hint("remove it for every site, or add `draft: true`"));
    }
    names.sort();
    names.dedup();
    names
}
