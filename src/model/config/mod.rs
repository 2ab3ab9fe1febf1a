//! `slotpress.toml`, validated.

mod parse;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::NaiveTime;
use chrono_tz::Tz;
use strum::{EnumString, VariantNames};
use url::Url;

use crate::model::document::suggest;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};

pub const FILE: &str = "slotpress.toml";

const ADD_SITE: &str = "add a `[sites.blog]` table with `url = \"https://blog.example.com\"`";

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub timezone: Tz,
    /// The folder of posts, without a trailing slash; empty for the top of the repository.
    pub content: String,
    /// The folder that `/rooted` image paths start from.
    pub static_folder: Option<String>,
    pub ids: Ids,
    /// `None` makes the local branch the lock.
    pub remote: Option<String>,
    /// Where the runner's records go, when not on the publishing branch.
    pub ledger_branch: Option<String>,
    pub approvals: usize,
    /// The daily grid, sorted.
    pub slots: Vec<NaiveTime>,
    pub max_late: Option<Duration>,
    pub sites: BTreeMap<String, Site>,
}

/// Where a post without an `id` key gets its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Ids {
    #[default]
    Name,
    Path,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub name: String,
    /// The home page, with a trailing slash.
    pub url: Url,
    /// The site's own `branch`, else the top-level one.
    pub branch: String,
    pub timeout: Duration,
    pub settle: Duration,
    pub attempts: usize,
    pub release: Release,
    pub user_env: String,
    pub password_env: String,
    /// Names a bearer token, used in place of the application password.
    pub token_env: Option<String>,
}

/// Who makes a post live at its slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Release {
    #[default]
    Slotpress,
    Wordpress,
}

impl Site {
    /// A request may start half of `settle` after its record, and must be over within the other half.
    pub fn timeout_warning(&self) -> Option<Problem> {
        let [timeout, settle, enough] =
            [self.timeout, self.settle, self.timeout * 2].map(humantime::format_duration);
        (self.timeout > self.settle / 2).then(|| {
            Problem::new(format!(
                "on site `{}`, `timeout` ({timeout}) is over half of `settle` ({settle}), so a write may \
                 still be running when it counts as settled",
                self.name
            ))
            .in_file(FILE)
            .hint(format!("set `settle` to {enough} or more, or lower `timeout`"))
        })
    }
}

impl Config {
    pub fn load(files: &dyn Files) -> Result<Self> {
        if files.kind(FILE).is_none() {
            return Err(
                crate::support::files::missing(FILE).hint("run `slotpress init`, and commit what it writes")
            );
        }
        Self::parse(&crate::support::files::read_text(files, FILE, 1 << 20)?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        parse::config(text).map_err(|problem| problem.in_file(FILE))
    }

    /// The site of that name, or every site.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<&Site>> {
        match name {
            Some(name) => Ok(vec![self.site(name)?]),
            None if self.sites.is_empty() => {
                Err(Problem::new("no site is configured").in_file(FILE).hint(ADD_SITE))
            }
            None => Ok(self.sites.values().collect()),
        }
    }

    pub fn site(&self, name: &str) -> Result<&Site> {
        self.sites.get(name).ok_or_else(|| {
            let names: Vec<_> = self.sites.keys().map(String::as_str).collect();
            let hint = if names.is_empty() { ADD_SITE.to_owned() } else { suggest(name, &names) };
            Problem::new(format!("{FILE} has no site named `{name}`")).hint(hint)
        })
    }
}
