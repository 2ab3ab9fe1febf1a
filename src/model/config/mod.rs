//! `slotpress.toml`, validated.

mod authors;
mod forge;
mod parse;
pub mod slots;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::NaiveTime;
use chrono_tz::Tz;
use strum::{EnumString, VariantNames};
use url::Url;

pub use self::authors::{AuthorMap, Mapping};
pub use self::forge::{ForgeKind, ForgeTable, is_private_channel};
use crate::model::document::suggest;
use crate::model::render::Math;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};

pub const FILE: &str = "slotpress.toml";

const ADD_SITE: &str = "add a `[sites.blog]` table with `url = \"https://blog.example.com\"`";

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub timezone: Tz,
    /// The folder of posts, without a trailing slash; empty for the config's own.
    pub content: String,
    /// The folder that `/rooted` image paths start from.
    pub static_folder: Option<String>,
    pub ids: IdSource,
    /// What formulas are published as. `None` is TeX too, but nobody has chosen that.
    pub math: Option<Math>,
    /// The publishing branch of every site that names none of its own.
    pub branch: String,
    /// The git remote that records are pushed to. `None` stands for `remote = "none"`: records are committed
    /// to the local branch, which is safe only if no other clone publishes.
    pub remote: Option<String>,
    /// Where the runner's records go, when not on the publishing branch.
    pub ledger_branch: Option<String>,
    /// How many approvals a post needs before it goes live.
    pub approvals: usize,
    pub approvals_from: ApprovalSource,
    /// The times of day at which posts usually go live, on whichever days, sorted.
    pub slots: Vec<NaiveTime>,
    /// Those times, each with its weekdays.
    pub grid: slots::Grid,
    /// A post whose slot was missed by more than this is held; `None` for no limit.
    pub max_late: Option<Duration>,
    /// The keys of front matter that a theme reads, as they were written.
    pub theme_keys: Vec<String>,
    pub authors: AuthorMap,
    /// The names of folders that hold posts although they start with `_`.
    pub include: Vec<String>,
    /// The slugs that several dated files would share, and that therefore keep their date.
    pub dated_slugs: Vec<String>,
    /// The extensions, in lower case, of the files that the sites take though stock WordPress does not.
    pub upload_types: Vec<String>,
    pub forge: ForgeTable,
    pub sites: BTreeMap<String, Site>,
}

/// Where a post without an `id` key gets its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum IdSource {
    #[default]
    Name,
    Path,
}

/// What counts as an approval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ApprovalSource {
    /// The decisions that `approve` commits.
    #[default]
    Commits,
    /// Reviews of pull requests, as the forge reports them.
    Reviews,
}

/// One `[sites.NAME]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub name: String,
    /// The home page, with a trailing slash.
    pub url: Url,
    /// The publishing branch: the site's own `branch`, or else the top-level one.
    pub branch: String,
    /// How long one request may take.
    pub timeout: Duration,
    /// How long after its record an unanswered write may still take effect on the site.
    pub settle: Duration,
    /// How many attempts one run makes at a write that the site provably did not accept.
    pub attempts: usize,
    pub release: Release,
    pub user_env: String,
    pub password_env: String,
    /// The variable that holds a bearer token, which is used in place of the application password.
    pub token_env: Option<String>,
    /// More headers for every request, each with the variable that holds its value.
    pub headers_env: BTreeMap<String, String>,
}

/// Who makes a post live at its slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Release {
    /// A run publishes the draft when its slot comes.
    #[default]
    Slotpress,
    /// A run schedules the post beforehand, and WordPress publishes it.
    Wordpress,
}

impl Site {
    /// Warns if `timeout` is too long for `settle`. A request may start as late as half of `settle` after its
    /// record, and must be over within the other half.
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
