//! `slotpress.toml`, validated.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::NaiveTime;
use chrono_tz::Tz;
use url::Url;

use crate::files::Files;
use crate::problem::Result;

pub const FILE: &str = "slotpress.toml";

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub timezone: Tz,
    /// The folder of posts, without a trailing slash.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    #[default]
    Slotpress,
    Wordpress,
}

impl Config {
    pub fn load(files: &dyn Files) -> Result<Self> {
        Self::parse(&crate::files::read_text(files, FILE, 1 << 20)?)
    }

    pub fn parse(_text: &str) -> Result<Self> {
        todo!()
    }

    /// The site of that name, or every site.
    pub fn select(&self, _name: Option<&str>) -> Result<Vec<&Site>> {
        todo!()
    }
}
