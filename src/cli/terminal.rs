//! Results to stdout, progress and errors to stderr. A closed pipe never hides the exit code.

use std::io::Write;

use serde::Serialize;

use crate::problem::Problem;
use crate::report::text;

pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text::defuse(text).as_bytes());
}

/// For what is already safe in its own format.
pub fn print_verbatim(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub fn print_json(value: &impl Serialize) {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    // GitHub's runner takes `##[` anywhere in a line for a command.
    print_verbatim(&(json.replace("##[", r"#\u0023[") + "\n"));
}

pub fn progress(line: &str) {
    eprint(&format!("{}\n", text::paint(text::FAINT, line)));
}

pub fn prompt(question: &str) {
    eprint(&format!("{}\n> ", text::paint(text::STRONG, question)));
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> bool {
    prompt(&format!("{question} [y/N]"));
    let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

pub fn error(problem: &Problem) {
    eprint(&text::error(problem));
}

pub fn warning(problem: &Problem) {
    eprint(&text::warning(problem));
}

fn eprint(text: &str) {
    let _ = anstream::stderr().write_all(text::defuse(text).as_bytes());
}
