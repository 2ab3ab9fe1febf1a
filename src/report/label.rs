//! How a post is named to people: a word for where it stands, and its title with its author.

use anstyle::Style;

use crate::model::plan::State;
use crate::support::text::{BAD, FAINT, GOOD, NOTICE, fit, visible};

/// A [`State`] for prose. JSON keeps to the state, which calls a private post `published`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Label {
    Published,
    Private,
    Scheduled,
    /// A draft on the site that goes live at its time.
    Timed,
    Draft,
    Expired,
    New,
    Pending,
    Held,
    Failed,
    Error,
}

impl Label {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn style(self) -> Style {
        match self {
            Self::Published => GOOD,
            Self::Private | Self::Scheduled | Self::Timed | Self::New => Style::new(),
            Self::Draft | Self::Expired => FAINT,
            Self::Pending | Self::Held => NOTICE,
            Self::Failed | Self::Error => BAD,
        }
    }
}

impl From<State> for Label {
    fn from(state: State) -> Self {
        match state {
            State::Published => Self::Published,
            State::Scheduled => Self::Scheduled,
            State::Draft => Self::Draft,
            State::New => Self::New,
            State::Pending => Self::Pending,
            State::Held => Self::Held,
            State::Failed => Self::Failed,
        }
    }
}

/// Such as `About tea, by ann`, for the terminal.
pub fn byline(title: Option<&str>, author: Option<&str>) -> String {
    let by = author.map(|author| format!("by {}", visible(author)));
    Vec::from_iter(title.map(visible).into_iter().chain(by)).join(", ")
}

/// For a row of a list. A plan is no place for it, since a reviewer must see the whole title.
pub fn short_byline(title: Option<&str>, author: Option<&str>) -> String {
    const WIDEST: usize = 56;
    let short = |text: &str| match fit(text, WIDEST) {
        start if start.len() < text.len() => format!("{}…", start.trim_end()),
        whole => whole.to_owned(),
    };
    byline(title.map(short).as_deref(), author.map(short).as_deref())
}
