//! Runs the `git` program.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use regex::Regex;

use crate::support::problem::{Context, Problem, Result};

/// Variables that git sets for hooks. If slotpress runs in a hook, they would point git at the wrong folder.
const LOCATIONS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

/// The environment for [`Git::isolated`].
const ISOLATION: [(&str, &str); 9] = [
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("XDG_CONFIG_HOME", "/dev/null"),
    ("GIT_DEFAULT_REF_FORMAT", "files"),
    ("GIT_AUTHOR_NAME", "operator"),
    ("GIT_AUTHOR_EMAIL", "operator@example.com"),
    ("GIT_COMMITTER_NAME", "operator"),
    ("GIT_COMMITTER_EMAIL", "operator@example.com"),
];

/// One call of `git`.
pub struct Git {
    command: Command,
    input: Vec<u8>,
    limit: Duration,
}

pub struct Output<Printed = String> {
    /// `None` if git was ended by a signal or for taking too long.
    pub code: Option<i32>,
    pub stdout: Printed,
    /// Git's messages, already cleaned for showing by [`presentable`].
    pub stderr: String,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).env("LANGUAGE", "en").env("LC_MESSAGES", "C");
        for name in LOCATIONS {
            command.env_remove(name);
        }
        Self { command, input: Vec::new(), limit: Duration::MAX }
    }

    /// Shuts out the user's settings, hooks, keys and identity, for a repository that is not theirs.
    pub fn isolated(mut self) -> Self {
        let is_setting =
            |name: &OsString| name.as_encoded_bytes().starts_with(b"GIT_") && name != "GIT_EXEC_PATH";
        for name in std::env::vars_os().map(|(name, _)| name).filter(is_setting) {
            self.command.env_remove(name);
        }
        self.command.envs(ISOLATION);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Settings for this call alone. They go before the subcommand.
    pub fn settings(self, settings: &[&str]) -> Self {
        self.args(settings.iter().flat_map(|setting| ["-c", setting]))
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.command.env_remove(variable);
        self
    }

    pub fn index_file(mut self, file: &Path) -> Self {
        self.command.env("GIT_INDEX_FILE", file);
        self
    }

    /// For short calls that hold one of git's locks: a kill of our process group would leave it behind.
    pub fn apart(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// For calls that reach a remote: they are ended after `limit`, and prompt only on a terminal.
    pub fn networked(mut self, limit: Duration) -> Self {
        if !io::stdin().is_terminal() && !io::stderr().is_terminal() {
            self.command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
            if std::env::var_os("SSH_ASKPASS").is_none() {
                self.command.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
            }
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        }
        Self { limit, ..self }
    }

    /// Runs git and gives its output. If it fails, the error starts with `failure` and goes on in git's
    /// words.
    pub fn run(self, failure: &str) -> Result<String> {
        let output = self.output()?;
        if output.succeeded() { Ok(output.stdout) } else { Err(output.problem(failure)) }
    }

    /// Runs git, and leaves the exit code to the caller. An error means that git could not be run at all.
    pub fn output(self) -> Result<Output> {
        let Output { code, stdout, stderr } = self.binary_output()?;
        Ok(Output { code, stdout: String::from_utf8_lossy(&stdout).into_owned(), stderr })
    }

    pub fn binary_output(mut self) -> Result<Output<Vec<u8>>> {
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = piped.spawn().context("cannot run git");
        let mut child = started.map_err(|problem| problem.hint("install git, and put it on the PATH"))?;
        let Ok((stdout, stderr)) = exchange_on_threads(&mut child, self.input).recv_timeout(self.limit)
        else {
            end(child);
            let stderr = format!("git was ended after {}", humantime::format_duration(self.limit));
            return Ok(Output { code: None, stdout: Vec::new(), stderr });
        };
        let code = child.wait().context("cannot wait for git")?.code();
        Ok(Output { code, stdout, stderr: presentable(&String::from_utf8_lossy(&stderr)) })
    }
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub fn problem(&self, failure: &str) -> Problem {
        match self.stderr.as_str() {
            "" => Problem::new(failure),
            words => Problem::new(format!("{failure}: {words}")),
        }
    }
}

/// Feeds and drains the child's pipes on threads, so that the caller can stop waiting.
fn exchange_on_threads(child: &mut Child, input: Vec<u8>) -> mpsc::Receiver<(Vec<u8>, Vec<u8>)> {
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
        thread::spawn(move || stdin.write_all(&input));
    }
    let errors = thread::spawn(move || drain(stderr));
    thread::spawn(move || sender.send((drain(stdout), errors.join().unwrap_or_default())));
    receiver
}

fn drain(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        // A broken pipe means that git has died, which its exit code tells.
        pipe.read_to_end(&mut bytes).ok();
    }
    bytes
}

/// Ends git and, where it leads a process group, helpers such as ssh. Any of them may be gone already.
fn end(mut child: Child) {
    if cfg!(unix) {
        let signal = format!("kill -s TERM -- -{}", child.id());
        Command::new("sh").args(["-c", &signal]).stderr(Stdio::null()).status().ok();
    }
    child.kill().ok();
    child.wait().ok();
}

/// Git's words, indented, without its advice, control characters, or a URL's credentials and query.
fn presentable(stderr: &str) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"://(?:[^ \n]*@)?([^ \n'?]*)(?:\?[^ \n']*)?").expect("the pattern is valid")
    });
    let text = if stderr.contains("://") { URL.replace_all(stderr, "://$1") } else { stderr.into() };
    let lines = text.lines().map(|line| line.trim().replace(char::is_control, " "));
    let told = lines.filter(|line| !matches!(line.as_str(), "" | "remote:") && !line.starts_with("hint:"));
    told.collect::<Vec<_>>().join("\n    ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_taken_out_of_urls() {
        for url in [
            "https://token@example.com/blog.git",
            "https://user:p@ss/w'rd@example.com/blog.git",
            "https://example.com/blog.git?private_token=secret",
        ] {
            let shown = presentable(&format!("fatal: unable to access '{url}': 403\n"));
            assert_eq!(shown, "fatal: unable to access 'https://example.com/blog.git': 403");
        }
    }

    #[test]
    fn a_remote_cannot_steer_the_terminal() {
        let shown = presentable("remote: \x1b[2Jno\r::error::x   \nremote: \nhint: pull\nerror: failed\n");
        assert_eq!(shown, "remote:  [2Jno ::error::x\n    error: failed");
    }
}
