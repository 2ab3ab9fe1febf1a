//! Runs commands in a scenario and writes down what a person would see.

use std::path::Path;
use std::time::Duration;

use chrono::{NaiveDate, Utc};
use regex::{Captures, Regex};

use crate::support::Scenario;

/// Patterns for what differs from run to run, each with its placeholder.
const VARYING: [(&str, &str); 6] = [
    (r"127\.0\.0\.1:\d+", "[HOST]"),
    (r"operation [0-9a-f]{32}", "operation [ID]"),
    (r"clock is \d+s from", "clock is [DURATION] from"),
    // `log` groups its events by day. A second day's heading means that the test ran over midnight.
    (r"(?m)^  \d\d:\d\d:\d\d  ", "  [ TIME ]  "),
    (r"(?m)^\w+day \d{4}-\d\d-\d\d ", "[TODAY] "),
    (r"(?s)(\[TODAY\].*)\n\[TODAY\][^\n]*\n", "$1"),
];

pub struct Transcript<'a> {
    scenario: &'a Scenario,
    text: String,
    jobs: usize,
}

impl<'a> Transcript<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { scenario, text: String::new(), jobs: 0 }
    }

    /// Tells the reader of the snapshot what happened between two commands.
    pub fn note(&mut self, what: &str) {
        self.text += &format!("# {what}\n\n");
    }

    /// Records hold whole seconds. This keeps `log` from seeing a tie between two commands in only some runs.
    pub fn wait_a_second(&self) {
        std::thread::sleep(Duration::from_secs(1));
    }

    /// Runs `slotpress` in the writer's clone. Double quotes keep words together, as in a shell.
    pub fn run(&mut self, line: &str) {
        self.run_in(&self.scenario.writer, line);
    }

    pub fn run_in(&mut self, folder: &Path, line: &str) {
        self.record("$", folder, line, &[]);
    }

    /// Runs `slotpress` in a fresh checkout as a numbered CI job, then brings the writer's clone up to date.
    pub fn ci(&mut self, line: &str) {
        self.jobs += 1;
        self.record("ci$", &self.scenario.checkout(), line, &[("CI_JOB_ID", &self.jobs.to_string())]);
        self.scenario.pull();
    }

    fn record(&mut self, prompt: &str, folder: &Path, line: &str, variables: &[(&str, &str)]) {
        let mut command = self.scenario.command(folder, &words(line));
        let finished = self.scenario.start(command.envs(variables.iter().copied())).finish();
        let stderr: String = finished.stderr.lines().map(|line| format!("[stderr] {line}\n")).collect();
        let code = finished.code.expect("no signal is sent");
        let output = self.with_placeholders(&format!("{}{stderr}", finished.stdout));
        self.text += &format!("{prompt} slotpress {line}\n{output}[exit {code}]\n\n");
    }

    fn with_placeholders(&self, output: &str) -> String {
        let home = self.scenario.writer.parent().unwrap();
        let mut output = output.replace(home.to_str().unwrap(), "[TEMP]");
        for (pattern, placeholder) in VARYING {
            output = Regex::new(pattern).unwrap().replace_all(&output, placeholder).into_owned();
        }
        without_present_times(&self.without_commit_ids(&output))
    }

    /// Content hashes look like commit ids but are the same in every run, so only real commits are replaced.
    fn without_commit_ids(&self, output: &str) -> String {
        let Scenario { writer, remote, .. } = self.scenario;
        let commits =
            [writer, remote].map(|folder| self.scenario.git(folder, &["rev-list", "--all"])).join("\n");
        let replace = |found: &Captures| {
            let is_commit = commits.lines().any(|commit| commit.starts_with(&found[0]));
            if is_commit { "[COMMIT]" } else { &found[0] }.to_owned()
        };
        Regex::new(r"\b[0-9a-f]{7,64}\b").unwrap().replace_all(output, replace).into_owned()
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Keeps the posts' own times, which the tests set years away from today.
fn without_present_times(output: &str) -> String {
    let replace = |found: &Captures| {
        let day: NaiveDate = found[1].parse().unwrap();
        let is_present = (day - Utc::now().date_naive()).num_days().abs() <= 2;
        if is_present { "[NOW]" } else { &found[0] }.to_owned()
    };
    let time = Regex::new(r"(\d{4}-\d\d-\d\d)[ T]\d\d:\d\d(:\d\d(\.\d+)?)?").unwrap();
    time.replace_all(output, replace).into_owned()
}

fn words(line: &str) -> Vec<&str> {
    let word = Regex::new(r#""[^"]*"|\S+"#).unwrap();
    word.find_iter(line).map(|found| found.as_str().trim_matches('"')).collect()
}
