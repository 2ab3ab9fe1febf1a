//! The files that each CI host needs.

use askama::Template;

use super::jobs::{Jobs, STAMP};
use super::{Setup, pins};
use crate::io::git::Change;
use crate::model::config::{self, Config, ForgeKind};
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};
use crate::support::problem::{Context, Problem, Result};

pub const GITLAB_ENTRY: &str = ".gitlab-ci.yml";
pub const GITHUB_WORKFLOWS: &str = ".github/workflows";
pub const GITEA_WORKFLOWS: &str = ".gitea/workflows";
/// Where this exists, Forgejo reads no other folder.
const FORGEJO_WORKFLOWS: &str = ".forgejo/workflows";
const WORKFLOWS: [&str; 4] = ["review", "publish", "reconcile", "notify"];

const ACTION: &str = include_str!("../../../action.yml");
const INSTALL: &str = include_str!("../../../.github/slotpress/install.sh");

/// A CI service that `init` can write workflows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Github,
    Gitlab,
    /// Also Forgejo.
    Gitea,
}

impl From<ForgeKind> for Host {
    fn from(kind: ForgeKind) -> Self {
        match kind {
            ForgeKind::GitHub => Self::Github,
            ForgeKind::GitLab => Self::Gitlab,
            ForgeKind::Gitea => Self::Gitea,
        }
    }
}

/// Workflows in the syntax that GitHub and Gitea share.
macro_rules! workflows {
    ($($name:ident = $path:literal),+ $(,)?) => {$(
        #[derive(Template)]
        #[template(path = $path, config = "src/jobs/setup/askama.toml", escape = "none")]
        struct $name<'a> {
            jobs: &'a Jobs,
            on_github: bool,
        }
    )+};
}

workflows! {
    Review = "actions/review.yml",
    Publish = "actions/publish.yml",
    Reconcile = "actions/reconcile.yml",
    Notify = "actions/notify.yml",
}

#[derive(Template)]
#[template(path = "gitlab/pipeline.yml", config = "src/jobs/setup/askama.toml", escape = "none")]
struct Pipeline<'a> {
    jobs: &'a Jobs,
    may_build: bool,
}

impl Host {
    /// The likely host, going by the files at the repository's top and by its remote's address.
    pub fn guess(top: &dyn Files, remote_url: Option<&str>) -> Self {
        let has = |path: &str| top.kind(path).is_some();
        let is_at =
            |names: &[&str]| names.iter().any(|name| remote_url.is_some_and(|url| url.contains(name)));
        let is_set_up = |host: &Self| has(&format!("{}/install.sh", host.folder()));
        if let Some(host) = [Self::Github, Self::Gitlab, Self::Gitea].into_iter().find(is_set_up) {
            host
        } else if has(GITLAB_ENTRY) {
            Self::Gitlab
        } else if has_folder(top, GITEA_WORKFLOWS) || has_folder(top, FORGEJO_WORKFLOWS) {
            Self::Gitea
        } else if is_at(&["github.com"]) {
            Self::Github
        } else if is_at(&["gitlab"]) {
            Self::Gitlab
        } else if is_at(&["gitea", "forgejo", "codeberg.org"]) {
            Self::Gitea
        } else {
            Self::Github
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Github => ".github/slotpress",
            Self::Gitlab => ".gitlab/slotpress",
            Self::Gitea => ".gitea/slotpress",
        }
    }

    /// The file that says where jobs get slotpress.
    pub fn source_file(self) -> String {
        format!("{}/source", self.folder())
    }

    /// By their paths from the repository's `top`.
    pub(super) fn files(self, top: &dyn Files, setup: &Setup, now: Time) -> Result<Vec<Change>> {
        let Setup { config, folder, .. } = setup;
        check_remote(config)?;
        check_folder(folder)?;
        let (jobs, ours) = (&Jobs::of(config, folder, now), self.folder());
        let mut files = match self {
            Self::Github => {
                // Unlike the original, the copy of the action is in the same folder as its script.
                let action = file(format!("{ours}/action.yml"), ACTION.replace(&format!("/{ours}/"), "/"));
                [workflows(GITHUB_WORKFLOWS, jobs, true)?, vec![action]].concat()
            }
            Self::Gitea if has_folder(top, FORGEJO_WORKFLOWS) => workflows(FORGEJO_WORKFLOWS, jobs, false)?,
            Self::Gitea => workflows(GITEA_WORKFLOWS, jobs, false)?,
            Self::Gitlab => {
                let pipeline = gitlab_pipeline(folder);
                let entry = file(GITLAB_ENTRY, format!("include:\n  - local: {pipeline}\n"));
                let may_build = setup.builds(top).unwrap_or(true);
                vec![entry, rendered(pipeline, Pipeline { jobs, may_build }.render())?]
            }
        };
        files.push(file(format!("{ours}/install.sh"), INSTALL));
        Ok(files)
    }
}

pub fn has_folder(files: &dyn Files, path: &str) -> bool {
    files.list(path).is_ok_and(|entries| !entries.is_empty())
}

fn workflows(home: &str, jobs: &Jobs, on_github: bool) -> Result<Vec<Change>> {
    let texts = [
        Review { jobs, on_github }.render(),
        Publish { jobs, on_github }.render(),
        Reconcile { jobs, on_github }.render(),
        Notify { jobs, on_github }.render(),
    ];
    workflow_paths(home, &jobs.folder)
        .into_iter()
        .zip(texts)
        .map(|(path, text)| rendered(path, text))
        .collect()
}

fn workflow_paths(home: &str, folder: &str) -> [String; 4] {
    WORKFLOWS.map(|name| format!("{home}/slotpress-{name}{}.yml", suffix(folder)))
}

pub fn gitlab_pipeline(folder: &str) -> String {
    format!("{}/pipeline{}.yml", Host::Gitlab.folder(), suffix(folder))
}

/// Ends a file's name, so that each blog in a repository has workflows of its own.
fn suffix(folder: &str) -> String {
    folder.split(['/', ' ']).filter(|part| !part.is_empty()).map(|part| format!("-{part}")).collect()
}

/// A warning for each workflow that was made for another config.
pub fn stale_workflows(top: &dyn Files, config: &Config, folder: &str, now: Time) -> Vec<Problem> {
    let stamp = Jobs::of(config, folder, now).stamp;
    let warning = |(path, text): (String, String)| {
        let line = text.lines().position(|line| line.starts_with(STAMP) && line.trim_end() != stamp)?;
        let cause = format!(
            "the sites, branches, slots or `release` of {} have changed since this was written",
            config::FILE
        );
        let from_blog = format!("{}{path}", "../".repeat(folder.split_terminator('/').count()));
        Some(
            Problem::new(cause)
                .in_file(&from_blog)
                .at_line(line + 1)
                .hint("delete it, and run `slotpress init`"),
        )
    };
    existing_workflows(top, folder).filter_map(warning).collect()
}

/// The path and text of each workflow that `init` has written for the blog in `folder`.
pub fn existing_workflows(top: &dyn Files, folder: &str) -> impl Iterator<Item = (String, String)> {
    [GITHUB_WORKFLOWS, GITEA_WORKFLOWS, FORGEJO_WORKFLOWS]
        .into_iter()
        .flat_map(|home| workflow_paths(home, folder))
        .chain([gitlab_pipeline(folder)])
        .filter_map(|path| read_text(top, &path, 1 << 20).ok().map(|text| (path, text)))
}

/// Refuses a name that YAML, a shell or a path pattern would take for something else.
fn check_folder(folder: &str) -> Result<()> {
    if folder.chars().all(|letter| letter.is_alphanumeric() || " -_./".contains(letter)) {
        return Ok(());
    }
    Err(Problem::new(format!("a workflow cannot name the folder {folder:?}"))
        .hint("rename it with letters, digits, spaces and `-_.`, or pass `--ci none`"))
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

fn rendered(path: String, text: askama::Result<String>) -> Result<Change> {
    let text = text.context(&path)?;
    Ok(file(path, text + "\n"))
}

pub(super) fn file(path: impl Into<String>, text: impl Into<String>) -> Change {
    Change { path: path.into(), text: text.into() }
}
