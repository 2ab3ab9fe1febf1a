//! The trailer by which a run's last commit says how long there is nothing to do.
//!
//! While that commit is the tip, a scheduled `publish` need not read a single post.

use chrono::SecondsFormat;

use crate::io::git::SEAL;
use crate::model::plan::Idle;
use crate::support::clock::Time;

const FOR_EVER: &str = "the next merge";

fn start(site: &str) -> String {
    format!("Idle: {site} until ")
}

pub(super) fn trailers(site: &str, idle: Idle) -> String {
    let end = idle.until.map_or(FOR_EVER.to_owned(), |time| time.to_rfc3339_opts(SecondsFormat::Secs, true));
    format!("{}{end}\n{SEAL}", start(site))
}

/// Whether a sealed message vouches that the site has nothing to do up to `time`.
pub fn is_idle_through(sealed_message: &str, site: &str, time: Time) -> bool {
    let end = sealed_message.lines().rev().nth(1).and_then(|line| line.strip_prefix(&start(site)));
    end.is_some_and(|end| end == FOR_EVER || end.parse::<Time>().is_ok_and(|end| time < end))
}
