//! What the workflows need to know of a config.
//!
//! Names go into YAML and into expressions unescaped: the config admits no quote or backslash in them.

use std::collections::BTreeSet;

use chrono::WeekdaySet;
use serde::Serialize;

use super::schedule::{self, CiSchedule};
use crate::model::config::{Config, Release, Site};
use crate::model::ledger;
use crate::support::clock::Time;
use crate::support::hash::digest;

/// Starts the line of a workflow that says which config it was made for.
pub const STAMP: &str = "# Made for config ";

/// The values that the workflow templates are filled with.
pub struct Jobs {
    /// The config has no site. The workflows then show an example site, and run only by hand.
    pub is_inert: bool,
    /// The blog's folder in the repository; empty at the top.
    pub folder: String,
    pub sites: Vec<SiteJob>,
    pub schedule: CiSchedule,
    /// The [`STAMP`] line, with a hash of the settings that the workflows depend on.
    pub stamp: String,
}

/// What one site's jobs are given.
#[derive(Serialize)]
pub struct SiteJob {
    #[serde(rename = "site")]
    pub name: String,
    pub branch: String,
    /// How long the job waits for a coming slot, as `publish --wait` takes it.
    pub wait: String,
    /// WordPress keeps the time, so the site needs no job that waits for it.
    #[serde(skip)]
    pub hands_over: bool,
    /// The names of the variables that hold the site's credentials.
    #[serde(skip)]
    pub secrets: Vec<String>,
}

impl Jobs {
    pub fn of(config: &Config, folder: &str, now: Time) -> Self {
        let (mut config, is_inert) = (config.clone(), config.sites.is_empty());
        if is_inert {
            let example = Config::parse("timezone = 'UTC'\n[sites.blog]\nurl = 'https://example.com'");
            config.sites = example.expect("a valid config").sites;
        }
        let site_job = |site: &Site| SiteJob {
            name: site.name.clone(),
            branch: site.branch.clone(),
            wait: format!("{}m", schedule::wait(&config, site.release)),
            hands_over: site.release == Release::Wordpress,
            secrets: match &site.token_env {
                Some(token) => vec![token.clone()],
                None => vec![site.user_env.clone(), site.password_env.clone()],
            }
            .into_iter()
            .chain(site.headers_env.values().cloned())
            .collect(),
        };
        let sites: Vec<_> = config.sites.values().map(site_job).collect();
        let rows = Vec::from_iter(sites.iter().map(|site| (site, &site.secrets)));
        let mut facts = json(&(is_inert, config.timezone.name(), &config.slots, rows));
        if config.grid.values().any(|days| *days != WeekdaySet::ALL) {
            facts.extend(config.grid.values().map(WeekdaySet::to_string));
        }
        let stamp = format!("{STAMP}{}", &digest(&facts)[..12]);
        Self { is_inert, folder: folder.to_owned(), sites, schedule: CiSchedule::of(&config, now), stamp }
    }

    pub fn has_waiting_job(&self) -> bool {
        self.sites.iter().any(|site| !site.hands_over)
    }

    /// GitLab's schedules, each as its description and its pattern.
    pub fn gitlab_schedules(&self) -> Vec<String> {
        let publish = self.schedule.publish.iter().map(|cron| ("publish", &cron.line));
        let all = publish.chain([("reconcile", &self.schedule.reconcile)]);
        all.map(|(name, line)| format!("slotpress {name:9}   {line}")).collect()
    }

    pub fn branches(&self) -> Vec<&str> {
        BTreeSet::from_iter(self.sites.iter().map(|site| site.branch.as_str())).into_iter().collect()
    }

    /// The branches as a JSON list of GitHub's patterns, in which a `+` must be escaped.
    pub fn branch_filter(&self) -> String {
        json(&Vec::from_iter(self.branches().iter().map(|branch| branch.replace('+', r"\+"))))
    }

    /// The files whose change starts `publish`, as a JSON list of patterns, unless that is all of them.
    ///
    /// Where one publishing branch may be merged into another, a commit of records does not say `[skip ci]`.
    pub fn path_filter(&self) -> Option<String> {
        let inside = |pattern: &str| within(&self.folder, pattern);
        let records = inside(ledger::file::ROOT);
        let patterns = [inside("**"), format!("!{records}/**"), format!("{records}/*/decisions/**")];
        (self.branches().len() > 1 || !self.folder.is_empty()).then(|| json(&patterns))
    }

    /// Ends the name of a workflow or a job, to tell it from those of another blog in the repository.
    pub fn place(&self) -> String {
        if self.folder.is_empty() { String::new() } else { format!(" in {}", self.folder) }
    }
}

/// The path, from the top of the repository, of a file in the blog's `folder`.
pub fn within(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("lists of text are valid JSON")
}
