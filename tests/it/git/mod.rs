//! The git layer, against the real `git` program.

mod commit;
mod ledger_branch;
mod local_lock;
mod reading;
mod remote;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use slotpress::io::git::{Change, GitRemote, Pushed, Remote, Repository, Snapshot};
use slotpress::model::config::Config;
use slotpress::support::files::{Files, read_text};
use slotpress::support::problem::Result;
use tempfile::TempDir;

const RECORD: &str = "ledger/blog/tea.toml";

/// A work tree or a bare repository, in a scratch folder that it shares with its relatives.
struct Repo {
    path: PathBuf,
    scratch: Arc<TempDir>,
}

impl Repo {
    fn init(options: &str) -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let top = Self { path: scratch.path().to_owned(), scratch };
        top.spawn(&format!("init -b main {options}"))
    }

    /// A writer's clone with a config and a post, pushed to a new bare remote.
    fn blog(settings: &str) -> Self {
        Self::blog_with("", settings)
    }

    fn blog_with(init_options: &str, settings: &str) -> Self {
        let writer = Self::init(init_options);
        let remote = writer.spawn(&format!("init -b main --bare {init_options}"));
        writer.git(&format!("remote add origin file://{}", remote.path.display()));
        writer.configure(settings);
        writer.write("content/tea.md", "Tea");
        writer.commit();
        writer.git("push -u origin main");
        writer
    }

    /// Runs a git command whose last argument is the folder that it makes.
    fn spawn(&self, command: &str) -> Self {
        let path = tempfile::tempdir_in(self.scratch.path()).unwrap().keep();
        self.git(&format!("{command} {}", path.display()));
        let repo = Self { path, scratch: self.scratch.clone() };
        repo.shell("git config user.name Writer && git config user.email writer@example.com");
        repo.shell("git config commit.gpgSign false && git config maintenance.auto false");
        repo
    }

    fn remote(&self) -> Self {
        let path = self.git("remote get-url origin").trim_start_matches("file://").into();
        Self { path, scratch: self.scratch.clone() }
    }

    fn clone_with(&self, options: &str) -> Self {
        self.spawn(&format!("clone {options} {}", self.git("remote get-url origin")))
    }

    /// What CI checks out.
    fn checkout(&self) -> Self {
        self.clone_with("--depth 1")
    }

    fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.path).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn git(&self, command: &str) -> String {
        self.shell(&format!("git {command}"))
    }

    /// Runs the last commands that a hint quotes.
    fn follow(&self, hint: Option<String>) {
        self.shell(hint.unwrap().rsplit('`').nth(1).unwrap());
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.path.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    fn configure(&self, settings: &str) {
        let site = "[sites.blog]\nurl = \"https://example.com\"";
        self.write("slotpress.toml", &format!("timezone = \"UTC\"\n{settings}\n{site}\n"));
    }

    fn hook(&self, name: &str, script: &str) {
        let path = self.git(&format!("rev-parse --git-path hooks/{name}"));
        self.write(&path, &format!("#!/bin/sh\n{script}\n"));
        self.shell(&format!("chmod +x {path}"));
    }

    fn commit(&self) -> String {
        self.shell("git add -A && git commit -q --allow-empty -m Edit && git rev-parse HEAD")
    }

    fn merge(&self) {
        self.commit();
        self.shell("git pull --rebase && git push");
    }

    fn open(&self) -> Repository {
        Repository::discover(&self.path).unwrap()
    }

    fn offline(&self) -> Result<Arc<dyn Files>> {
        let repository = self.open();
        repository.offline_files(&Config::load(&*repository.work_tree()).unwrap())
    }

    async fn fetch(&self) -> Result<Snapshot> {
        GitRemote::open(&self.open(), "blog")?.fetch().await
    }

    /// A runner that has fetched.
    async fn runner(&self) -> GitRemote {
        let mut runner = GitRemote::open(&self.open(), "blog").unwrap();
        runner.fetch().await.unwrap();
        runner
    }

    /// A whole run that lands one record.
    async fn record(&self, path: &str, text: &str) {
        let mut runner = self.runner().await;
        assert_eq!(runner.push(&[change(path, text)], "Record").await, Ok(Pushed::Landed));
        runner.fast_forward();
    }
}

fn change(path: &str, text: &str) -> Change {
    Change { path: path.to_owned(), text: text.to_owned() }
}

async fn push(runner: &mut GitRemote, text: &str) -> Result<Pushed> {
    runner.push(&[change(RECORD, text)], "Record").await
}

fn text(files: &Arc<dyn Files>, path: &str) -> String {
    read_text(&**files, path, 1 << 20).unwrap()
}

fn paths(files: &Arc<dyn Files>, folder: &str) -> Vec<String> {
    files.list(folder).unwrap().into_iter().map(|entry| entry.path).collect()
}

fn discovery_hint(folder: &Path) -> Option<String> {
    Repository::discover(folder).err().unwrap().hint
}
