//! A command that is running, and what it left when it ended.

use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

/// Only a guard against a hang.
const PATIENCE: Duration = Duration::from_secs(180);

/// Killed on drop, with everything that it started.
pub struct Running {
    child: Child,
    line: String,
    output: [NamedTempFile; 2],
    secret: String,
}

#[must_use = "say how it should have ended, with `exits`"]
pub struct Finished {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    line: String,
}

impl Running {
    /// `secret` must never show in its output.
    pub fn start(command: &mut Command, secret: &str) -> Self {
        let output = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let [stdout, stderr] = output.each_ref().map(|file| file.reopen().unwrap());
        let child =
            command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).process_group(0).spawn().unwrap();
        let line = command.get_args().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>().join(" ");
        Self { child, line, output, secret: secret.to_owned() }
    }

    /// Sends a signal such as `TERM` or `KILL` to it and to what it started, as a CI runner does.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} -- -{} 2>/dev/null", self.child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let deadline = Instant::now() + PATIENCE;
        while self.is_running() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let status = self.child.try_wait().unwrap();
        let [stdout, stderr] = self
            .output
            .each_ref()
            .map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned());
        let finished = Finished {
            code: status.and_then(|status| status.code()),
            stdout,
            stderr,
            line: self.line.clone(),
        };
        assert!(status.is_some(), "it never ended:\n{finished}");
        assert!(!finished.text().contains(&self.secret), "the password is in the output:\n{finished}");
        finished
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.is_running() {
            self.signal("KILL");
            self.child.wait().unwrap();
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "expected {words:?} in\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{self}"))
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

/// As a terminal would show it, for failures and snapshots.
impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = self.code.map_or("killed".to_owned(), |code| format!("exit {code}"));
        write!(f, "$ slotpress {}\n{}[{end}]", self.line, self.text())
    }
}
