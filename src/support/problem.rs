//! The one shape of everything that slotpress has to tell a person is wrong.

use std::fmt;

use serde::Serialize;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// A cause, where it is, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    /// From the config's folder.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
    pub hint: Option<String>,
    #[serde(skip)]
    pub kind: ProblemKind,
}

/// How far a problem reaches, which decides whether a run can go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// One post's file, row, type or terms. The other posts can go on.
    OnePost,
    /// The network or a busy server. The same request may work later.
    Passing,
    /// The site, the config or the repository as a whole. Nothing can go on until a person mends it.
    #[default]
    WholeSite,
}

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { file: None, line: None, cause: cause.into(), hint: None, kind: ProblemKind::default() }
    }

    pub fn of_kind(self, kind: ProblemKind) -> Self {
        Self { kind, ..self }
    }

    /// A problem that leaves the other posts free to go on.
    pub fn of_one_post(cause: impl Into<String>) -> Self {
        Self::new(cause).of_kind(ProblemKind::OnePost)
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.cause)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {hint}"))
    }
}

impl std::error::Error for Problem {}

/// Turns a library's error into a [`Problem`] that says what was being done.
pub trait Context<T> {
    fn context(self, doing: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn context(self, doing: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Problem::new(format!("{doing}: {error}")))
    }
}

/// The line, counted from 1, that holds byte `offset` of `text`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
