//! The names of what is checked, and the report of a breach.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Promise {
    RecordFirst,
    RecordsOnlyGain,
    RecordsAreTrue,
    DraftFirst,
    NoSecondCreate,
    OnlyAsReviewed,
    OneOwner,
    OneRunner,
    OneWriteAtATime,
    EditsSurvive,
    Budget,
    NoLeaks,
    OnlyItself,
    NoNeedlessHold,
    PullMerges,
    AsFiledOrHeld,
    Remedies,
    RunsEnd,
}

impl Promise {
    /// The number of the promise in `docs/guarantees.md` that it is a part of.
    pub fn number(self) -> Option<usize> {
        Some(match self {
            Self::RecordFirst | Self::RecordsOnlyGain | Self::RecordsAreTrue => 1,
            Self::DraftFirst => 2,
            Self::NoSecondCreate => 3,
            Self::OnlyAsReviewed => 4,
            Self::OneOwner | Self::OneRunner | Self::OneWriteAtATime => 5,
            Self::EditsSurvive => 6,
            Self::Budget => 7,
            Self::NoLeaks => 8,
            Self::OnlyItself => 9,
            Self::NoNeedlessHold => 10,
            Self::PullMerges | Self::AsFiledOrHeld | Self::Remedies | Self::RunsEnd => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub promise: Promise,
    detail: String,
}

pub type Verdict<T = ()> = Result<T, Violation>;

macro_rules! ensure {
    ($condition:expr, $promise:ident, $($detail:tt)+) => {
        if !$condition {
            return Err($crate::checker::Violation::new($crate::checker::Promise::$promise, format!($($detail)+)));
        }
    };
}
pub(crate) use ensure;

impl Violation {
    pub fn new(promise: Promise, detail: impl Into<String>) -> Self {
        Self { promise, detail: detail.into() }
    }

    pub fn of_panic(panic: tokio::task::JoinError) -> Self {
        Self::new(Promise::RunsEnd, panic.to_string())
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} is broken: {}", self.promise, self.detail)
    }
}
