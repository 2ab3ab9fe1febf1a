//! Results to stdout, progress and errors to stderr. A closed pipe leaves the exit code as it is, and any other
//! failure to write the results is an error.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::OnceLock;

use memchr::memmem;
use serde::Serialize;

use super::bar;
use crate::support::problem::{Context, Problem, Result};
use crate::support::progress::Progress;
use crate::support::text;

/// Why stdout lacks some of the results. It is told at the end, so that a run still records what it sent.
static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Control characters and CI commands in the text are made harmless, since it may quote a post.
pub fn print(text: &str) {
    bar::clear();
    note_write(anstream::stdout().write_all(text::defuse(text).as_bytes()));
}

/// For output that its own format has already escaped, such as HTML or Markdown.
pub fn print_verbatim(text: &str) {
    bar::clear();
    note_write(io::stdout().write_all(text.as_bytes()));
}

/// For a comment or a job summary, which must hold no control character, not even a colour's.
pub fn print_markdown(page: &str) {
    print_verbatim(&text::without_controls(page));
}

/// Keeps the first failure to write to stdout. A reader that has closed its pipe wanted no more.
pub fn note_write(result: io::Result<()>) {
    if let Some(error) = result.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        FAILURE.get_or_init(|| error);
    }
}

/// Flushes stdout, and fails if anything could not be written to it.
pub fn finish() -> Result<()> {
    bar::clear();
    note_write(io::stdout().flush());
    FAILURE.get().map_or(Ok(()), Err).context("cannot write the output")
}

/// Streams the JSON: a plan holds whole posts, so building it first would take much memory.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    bar::clear();
    let mut out =
        BufWriter::with_capacity(1 << 16, InertJson { out: io::stdout().lock(), follows_hash: false });
    match serde_json::to_writer_pretty(&mut out, value) {
        Err(error) if !error.is_io() => return Err(error).context("the report is cut short"),
        Err(error) => note_write(Err(error.into())),
        Ok(()) => note_write(writeln!(out).and_then(|()| out.flush())),
    }
    Ok(())
}

/// Escapes each `[` after a `#`: GitHub's runner takes `##[` anywhere in a line for a command.
struct InertJson<W> {
    out: W,
    follows_hash: bool,
}

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let is_command = self.follows_hash && json.starts_with(b"[");
        let taken =
            if is_command { 1 } else { memmem::find(json, b"#[").map_or(json.len(), |hash| hash + 1) };
        self.out.write_all(if is_command { br"\u005b" } else { &json[..taken] })?;
        self.follows_hash = json[..taken].last().map_or(self.follows_hash, |&last| last == b'#');
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub fn progress(line: &str) {
    bar::clear();
    log(line);
}

/// Shows long work as it goes.
pub fn follow(work: Progress) {
    let line = match work {
        Progress::Note(line) => return progress(line),
        Progress::Doing(what) => bar::doing(&text::without_controls(what)),
        Progress::Count { done, total } => bar::count(done as u64, total as u64),
    };
    line.iter().for_each(|line| log(line));
}

fn log(line: &str) {
    write_to_stderr(&format!("{}\n", text::paint(text::FAINT, line)));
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
    bar::clear();
    write_to_stderr(text);
}

fn write_to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text::defuse(text).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_holds_no_runner_command_however_it_is_cut() {
        let json = br###"[["##[error]#[[#", "#"], ["["]]"###;
        for size in 1..=json.len() {
            let mut inert = InertJson { out: Vec::new(), follows_hash: false };
            json.chunks(size).for_each(|chunk| inert.write_all(chunk).unwrap());
            assert_eq!(inert.out, br###"[["##\u005berror]#\u005b[#", "#"], ["["]]"###);
        }
    }
}
