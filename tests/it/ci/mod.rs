//! The workflows that `init` writes, with their scripts run for real.

mod expression;
mod forge;
mod gitea;
mod github;
mod gitlab;
mod install;
mod jobs;
mod minutes;
mod release;
mod runner;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Running, Scenario};
use forge::Forge;
use release::Release;

const GREEN: bool = true;
const RED: bool = false;

type Variables = BTreeMap<String, String>;

/// A repository in which `init` has been run and merged.
struct Ci {
    s: Scenario,
    host: &'static str,
    forge: Forge,
    _release: Release,
    secrets: Variables,
    /// Called while a script that has `--wait` in it runs.
    meanwhile: fn(&Ci, &Running),
}

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Push(&'static str),
    Schedule,
    /// A pull request from the branch `proposal`.
    Proposal,
    Fork,
    /// GitHub's merge queue tries `proposal`.
    Queue,
    /// On an issue. GitLab takes a schedule for that.
    Comment,
}

struct Job {
    is_green: bool,
    log: String,
    /// What the host keeps of a review.
    plan: String,
    preview: String,
    folder: PathBuf,
    env: Variables,
    _home: TempDir,
}

impl Ci {
    fn new(s: Scenario, host: &'static str) -> Self {
        let (forge, release) = (Forge::start(host, &s.remote), Release::start());
        s.git(&s.remote, &["config", "receive.advertisePushOptions", "true"]);
        s.run(&["init", "--ci", host, "--source", &release.source()]).exits(0);
        s.merge();
        let secrets = variables([("WP_USER", s.user.login()), ("WP_APP_PASSWORD", s.site.password(s.user))]);
        Self { s, host, forge, _release: release, secrets, meanwhile: |_, _| {} }
    }

    fn run_all(&self, name: &str, event: Event) -> Vec<Job> {
        if self.host == "github" { github::run(self, name, event) } else { gitlab::run(self, name, event) }
    }

    /// Runs a job that has one row, which must end as `is_green` says.
    #[track_caller]
    fn run(&self, name: &str, event: Event, is_green: bool) -> Job {
        let mut jobs = self.run_all(name, event);
        assert_eq!(jobs.len(), 1);
        assert_eq!(jobs[0].is_green, is_green, "{}", jobs[0].log);
        jobs.remove(0)
    }

    fn yaml(&self, path: &str) -> Value {
        serde_saphyr::from_str(&self.s.read(path)).unwrap()
    }
}

impl Event {
    fn branch(self) -> &'static str {
        match self {
            Self::Push(branch) => branch,
            Self::Schedule | Self::Comment => "main",
            Self::Proposal | Self::Fork | Self::Queue => "proposal",
        }
    }
}

impl Job {
    fn new(ci: &Ci) -> Self {
        let home = TempDir::new_in(ci.s.writer.parent().unwrap()).unwrap();
        let env = variables([
            ("PATH", &std::env::var("PATH").unwrap()),
            ("HOME", home.path().to_str().unwrap()),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]);
        let (folder, [log, plan, preview]) = (home.path().join("work tree"), Default::default());
        Self { is_green: true, log, plan, preview, folder, env, _home: home }
    }

    fn check_out(&self, ci: &Ci, event: Event, is_whole: bool) {
        let (remote, folder) = (format!("file://{}", ci.s.remote.display()), self.folder.to_str().unwrap());
        let depth = if is_whole { "--no-single-branch" } else { "--depth=1" };
        ci.s.git(&ci.s.writer, &["clone", depth, "--branch", event.branch(), &remote, folder]);
    }

    fn shell(&mut self, ci: &Ci, script: &str, env: &Variables) -> Option<i32> {
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", script]).current_dir(&self.folder);
        let running = ci.s.start(bash.env_clear().envs(&self.env).envs(env));
        if script.contains("--wait") {
            (ci.meanwhile)(ci, &running);
        }
        let finished = running.finish();
        assert!(!finished.text().contains(forge::TOKEN), "the token is in the log:\n{finished}");
        self.log += &finished.text();
        finished.code
    }
}

fn variables<const N: usize>(pairs: [(&str, &str); N]) -> Variables {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// Of a YAML map; none if it is missing.
fn entries(map: &Value) -> impl Iterator<Item = (String, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    map.as_object().into_iter().flatten().map(move |(key, value)| (key.clone(), text(value)))
}
