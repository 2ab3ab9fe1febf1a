//! A whole installation: a site, the fault proxy before it, a bare remote and a writer's clone.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use slotpress::sandbox::{Proxy, User, Write, WriteKind};
use tempfile::TempDir;

use super::Site;
use super::process::{Finished, Running};

const SETTLE: Duration = Duration::from_secs(4);

/// On drop it asserts what must hold in every test: each write had its record on the remote before it was
/// sent, each create asked for a draft, and the password is not in git.
pub struct Scenario {
    /// Dropped before the site, so that no delayed call reaches the next test's.
    pub proxy: Proxy,
    pub site: Site,
    /// Whose credentials the commands get.
    pub user: User,
    pub remote: PathBuf,
    pub writer: PathBuf,
    /// The writes that arrived while the remote's branches were at each set of commits.
    sent: Arc<Mutex<BTreeMap<String, Vec<Write>>>>,
    slots_given: Cell<i64>,
    home: TempDir,
}

impl From<Site> for Scenario {
    /// The remote starts with one commit, which holds the config.
    fn from(site: Site) -> Self {
        let home = TempDir::new().unwrap();
        let scenario = Self {
            proxy: Proxy::keeping_host(site.url()).unwrap(),
            site,
            user: User::Editor,
            remote: home.path().join("remote.git"),
            writer: home.path().join("writer"),
            sent: Arc::default(),
            slots_given: Cell::new(0),
            home,
        };
        scenario.make_repositories();
        scenario.watch_writes();
        scenario
    }
}

impl Scenario {
    /// On the stand-in, for a test in which the kind of site plays no part.
    pub fn new() -> Self {
        Site::stand_in().into()
    }

    fn make_repositories(&self) {
        self.git(self.home.path(), &["init", "--bare", "--initial-branch=main", "remote.git"]);
        self.git(&self.remote, &["config", "receive.autogc", "false"]);
        self.git(self.home.path(), &["clone", "remote.git", "writer"]);
        self.git(&self.writer, &["symbolic-ref", "HEAD", "refs/heads/main"]);
        self.git(&self.writer, &["config", "user.name", "Writer"]);
        self.git(&self.writer, &["config", "user.email", "writer@example.com"]);
        self.configure("", "");
        self.commit();
        self.git(&self.writer, &["push", "--set-upstream", "origin", "main"]);
    }

    fn watch_writes(&self) {
        let (sent, home, remote) = (self.sent.clone(), self.home.path().to_owned(), self.remote.clone());
        self.proxy.watch(move |call| {
            let writes: Vec<_> = call.writes.iter().filter(|write| write.kind != WriteKind::Other).collect();
            if !writes.is_empty() {
                let tip = git(&home, &remote, &["rev-parse", "--branches"]);
                sent.lock().unwrap().entry(tip).or_default().extend(writes.into_iter().cloned());
            }
        });
    }

    /// Writes the config, with more lines for its top and for the site `blog`. Those may set `settle`.
    pub fn configure(&self, top: &str, blog: &str) {
        let settle = if blog.contains("settle") { String::new() } else { format!("settle = \"{SETTLE:?}\"") };
        let site = format!("[sites.blog]\nurl = \"{}\"\n{settle}\n{blog}\n", self.proxy.url());
        self.write("slotpress.toml", format!("timezone = \"Asia/Kuala_Lumpur\"\n{top}\n{site}"));
    }

    /// Writes a file in the writer's clone.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let file = self.writer.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.writer.join(path)).unwrap()
    }

    /// Writes `content/NAME.md`, whose body is `All on NAME.`
    pub fn post(&self, name: &str, front_matter: &str) {
        self.post_with(name, front_matter, &format!("All on {name}."));
    }

    /// Unless `front_matter` says otherwise, the title is `About NAME` and the slot is its own, long past.
    pub fn post_with(&self, name: &str, front_matter: &str, body: &str) {
        let mut lines: Vec<String> = front_matter.lines().map(str::to_owned).collect();
        let sets = |key: &str| front_matter.lines().any(|line| line.starts_with(key));
        if !sets("slot:") && !sets("date:") {
            self.slots_given.set(self.slots_given.get() + 1);
            let first = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap().and_time(NaiveTime::MIN);
            lines.insert(
                0,
                (first + TimeDelta::hours(self.slots_given.get())).format("slot: %F %R").to_string(),
            );
        }
        if !sets("title:") {
            lines.insert(0, format!("title: About {name}"));
        }
        self.write(&format!("content/{name}.md"), format!("---\n{}\n---\n\n{body}\n", lines.join("\n")));
    }

    /// Replaces text in `content/NAME.md`.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let path = format!("content/{name}.md");
        let text = self.read(&path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(&path, text.replace(old, new));
    }

    pub fn commit(&self) {
        self.git(&self.writer, &["add", "--all"]);
        self.git(&self.writer, &["commit", "--allow-empty", "--message", "Edit content"]);
    }

    /// Commits the writer's changes and gets them onto the remote, as a merged pull request does.
    pub fn merge(&self) {
        self.commit();
        self.pull();
        self.git(&self.writer, &["push"]);
    }

    pub fn pull(&self) {
        self.git(&self.writer, &["pull", "--rebase"]);
    }

    /// Deletes the remote's markers, so that what is then taken out of the ledger stays out.
    pub fn forget_markers(&self) {
        for marker in
            self.git(&self.remote, &["for-each-ref", "--format=%(refname)", "refs/slotpress"]).lines()
        {
            self.git(&self.remote, &["update-ref", "-d", marker]);
        }
    }

    /// The remote's newest commit.
    pub fn tip(&self) -> String {
        self.git(&self.remote, &["rev-parse", "HEAD"])
    }

    /// A new checkout as CI makes one: shallow, and with no git identity.
    pub fn checkout(&self) -> PathBuf {
        let folder = TempDir::new_in(&self.home).unwrap().keep();
        self.git(&folder, &["clone", "--depth=1", &format!("file://{}", self.remote.display()), "."]);
        folder
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, folder: &Path, args: &[&str]) -> String {
        git(self.home.path(), folder, args)
    }

    /// The real binary, with nothing in its environment but a path, an empty home and the credentials.
    pub fn command(&self, folder: &Path, args: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_slotpress"), self.home.path(), folder);
        self.log_in(&mut command).args(args);
        command
    }

    fn log_in<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("WP_USER", self.user.login()).env("WP_APP_PASSWORD", self.password())
    }

    pub fn start(&self, command: &mut Command) -> Running {
        Running::start(command, self.password())
    }

    #[track_caller]
    pub fn run_in(&self, folder: &Path, args: &[&str]) -> Finished {
        self.start(&mut self.command(folder, args)).finish()
    }

    /// Runs a command in the writer's clone, as it stands.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Finished {
        self.run_in(&self.writer, args)
    }

    /// Runs a line of bash in the writer's clone, with both streams on a terminal.
    #[track_caller]
    pub fn run_at_terminal(&self, line: &str) -> Finished {
        let line = format!("slotpress() {{ \"$BINARY\" \"$@\"; }}; {line}");
        let mut script = isolated("script", self.home.path(), &self.writer);
        script.args(["--quiet", "--return", "--command", &line, "/dev/null"]);
        script.envs([("SHELL", "/bin/bash"), ("TERM", "xterm"), ("BINARY", env!("CARGO_BIN_EXE_slotpress"))]);
        self.start(self.log_in(&mut script)).finish()
    }

    /// Runs a command as a CI job does.
    #[track_caller]
    pub fn ci(&self, args: &[&str]) -> Finished {
        self.run_in(&self.checkout(), args)
    }

    /// An operator runs a command in an up-to-date clone, and its commit is merged.
    #[track_caller]
    pub fn decide(&self, args: &[&str]) {
        self.pull();
        self.run(args).exits(0);
        self.git(&self.writer, &["push"]);
    }

    /// Lets the default `settle` pass. Records hold whole seconds, hence the margin.
    pub fn settle(&self) {
        std::thread::sleep(SETTLE + Duration::from_millis(1100));
    }

    fn password(&self) -> &str {
        self.site.password(self.user)
    }

    fn assert_recorded_first(&self, tip: &str, writes: &[Write]) {
        let mut grep = isolated("git", self.home.path(), &self.remote);
        let ledger = grep
            .args(["grep", "-h", ""])
            .args(tip.lines())
            .args(["--", "ledger", "*/ledger/*"])
            .output()
            .unwrap()
            .stdout;
        let ledger = String::from_utf8_lossy(&ledger);
        for write in writes {
            let recorded = write.key.as_ref().is_some_and(|key| !key.is_empty() && ledger.contains(key));
            assert!(recorded, "sent before its record was on the remote: {write:?}");
            let makes_draft = write.kind != WriteKind::Create || write.body["status"] == "draft";
            assert!(makes_draft, "a create must ask for a draft: {write:?}");
        }
    }
}

impl Drop for Scenario {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        for (tip, writes) in self.sent.lock().unwrap().iter() {
            self.assert_recorded_first(tip, writes);
        }
        let history = self.git(&self.remote, &["log", "--all", "--patch"]);
        assert!(!history.contains(self.password()), "the password is in git");
    }
}

fn isolated(program: &str, home: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", home).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

#[track_caller]
fn git(home: &Path, folder: &Path, args: &[&str]) -> String {
    let output = isolated("git", home, folder).args(args).output().unwrap();
    assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}
