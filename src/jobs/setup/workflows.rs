//! The files that each CI host needs.

use askama::Template;

use super::jobs::{Jobs, STAMP};
use crate::io::git::Change;
use crate::model::config::{self, Config};
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};
use crate::support::problem::{Context, Problem, Result};

pub const GITLAB_ENTRY: &str = ".gitlab-ci.yml";
pub const GITLAB_PIPELINE: &str = ".gitlab/slotpress/pipeline.yml";
const GITHUB_REVIEW: &str = ".github/workflows/slotpress-review.yml";
const GITHUB_PUBLISH: &str = ".github/workflows/slotpress-publish.yml";
const GITHUB_RECONCILE: &str = ".github/workflows/slotpress-reconcile.yml";

const ACTION: &str = include_str!("../../../action.yml");
const SCRIPTS: [(&str, &str); 3] = [
    ("install.sh", include_str!("../../../.github/slotpress/install.sh")),
    ("report.sh", include_str!("../../../.github/slotpress/report.sh")),
    ("review.sh", include_str!("../../../.github/slotpress/review.sh")),
];

/// A CI service that `init` can write workflows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Github,
    Gitlab,
}

macro_rules! templates {
    ($($name:ident = $path:literal),+ $(,)?) => {$(
        #[derive(Template)]
        #[template(path = $path, config = "src/jobs/setup/askama.toml", escape = "none")]
        struct $name<'a> {
            jobs: &'a Jobs,
        }
    )+};
}

templates! {
    Review = "github/review.yml",
    Publish = "github/publish.yml",
    Reconcile = "github/reconcile.yml",
    Pipeline = "gitlab/pipeline.yml",
}

impl Host {
    /// The likely host, going by the repository's files and its remote's address.
    pub fn guess(files: &dyn Files, remote_url: Option<&str>) -> Self {
        let has = |path| files.kind(path).is_some();
        let looks_like_gitlab = has(GITLAB_ENTRY) || remote_url.is_some_and(|url| url.contains("gitlab"));
        if looks_like_gitlab && !has(GITHUB_PUBLISH) { Self::Gitlab } else { Self::Github }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Github => ".github/slotpress",
            Self::Gitlab => ".gitlab/slotpress",
        }
    }

    /// The file that says where jobs get slotpress.
    pub fn source_file(self) -> String {
        format!("{}/source", self.folder())
    }

    pub fn files(self, config: &Config, now: Time) -> Result<Vec<Change>> {
        check_remote(config)?;
        let (jobs, folder) = (&Jobs::of(config, now), self.folder());
        let mut files = match self {
            Self::Github => vec![
                render(GITHUB_REVIEW, &Review { jobs })?,
                render(GITHUB_PUBLISH, &Publish { jobs })?,
                render(GITHUB_RECONCILE, &Reconcile { jobs })?,
                // Unlike the original, the copy of the action is in the same folder as its scripts.
                file(format!("{folder}/action.yml"), ACTION.replace(&format!("/{folder}/"), "/")),
            ],
            Self::Gitlab => vec![
                file(GITLAB_ENTRY, format!("include:\n  - local: {GITLAB_PIPELINE}\n")),
                render(GITLAB_PIPELINE, &Pipeline { jobs })?,
            ],
        };
        files.extend(SCRIPTS.map(|(name, text)| file(format!("{folder}/{name}"), text)));
        Ok(files)
    }
}

/// A warning for each workflow that was made for other sites, branches or slots than the config now has.
pub fn stale_workflows(files: &dyn Files, config: &Config, now: Time) -> Vec<Problem> {
    let stamp = Jobs::of(config, now).stamp;
    let warning = |path| {
        let text = read_text(files, path, 1 << 20).ok()?;
        let line = text.lines().position(|line| line.starts_with(STAMP) && line.trim_end() != stamp)?;
        let cause =
            format!("the sites, branches or slots of {} have changed since this was written", config::FILE);
        Some(Problem::new(cause).in_file(path).at_line(line + 1).hint("delete it, and run `slotpress init`"))
    };
    [GITHUB_REVIEW, GITHUB_PUBLISH, GITHUB_RECONCILE, GITLAB_PIPELINE]
        .into_iter()
        .filter_map(warning)
        .collect()
}

/// Refuses a `remote` setting that cannot work in a CI job.
fn check_remote(config: &Config) -> Result<()> {
    let cause = match config.remote.as_deref() {
        Some("origin") => return Ok(()),
        Some(_) => "a CI job's clone has no remote but `origin`",
        None => "with `remote = \"none\"`, a CI job's records would vanish with its clone",
    };
    Err(Problem::new(cause).in_file(config::FILE).hint("remove `remote`, or pass `--ci none`"))
}

fn render(path: &str, template: &impl Template) -> Result<Change> {
    Ok(file(path, template.render().context(path)? + "\n"))
}

pub(super) fn file(path: impl Into<String>, text: impl Into<String>) -> Change {
    Change { path: path.into(), text: text.into() }
}
