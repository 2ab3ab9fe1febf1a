//! Which posts `status` is asked about.

use chrono::NaiveDate;
use chrono_tz::Tz;

use super::{PostStatus, SiteStatus};
use crate::model::plan::State;
use crate::report::label::Label;

/// A post must meet every part that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Each must be part of the id, the title or the file's path.
    pub words: Vec<String>,
    /// Any one will do.
    pub states: Vec<Standing>,
    /// Part of the author's name.
    pub author: Option<String>,
    /// The first and the last day, in the team's zone.
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
    pub needs_person: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Published,
    Private,
    Scheduled,
    /// Not live yet, and to go live at its time.
    Timed,
    /// Not live, and with no time at which it will be.
    Untimed,
    /// Any draft on the site, timed or not.
    Draft,
    Expired,
    New,
    Pending,
    Held,
    Failed,
    Error,
    /// Changed in WordPress, in a way that holds nothing.
    Edited,
}

impl Standing {
    fn fits(self, post: &PostStatus) -> bool {
        let label = post.label_or_error();
        match self {
            Self::Published => post.label() == Label::Published,
            Self::Private => post.label() == Label::Private,
            Self::Scheduled => post.state == State::Scheduled,
            Self::Timed => post.editorial.goes_live.is_some(),
            Self::Untimed => matches!(label, Label::Draft | Label::New) && post.editorial.goes_live.is_none(),
            Self::Draft => post.state == State::Draft,
            Self::Expired => label == Label::Expired,
            Self::New => post.state == State::New,
            Self::Pending => post.state == State::Pending,
            Self::Held => post.state == State::Held,
            Self::Failed => post.state == State::Failed,
            Self::Error => label == Label::Error,
            Self::Edited => post.site_changes.is_some(),
        }
    }
}

impl Filter {
    fn admits(&self, post: &PostStatus, zone: Tz) -> bool {
        let has = |text: Option<&str>, part: &str| {
            text.is_some_and(|text| text.to_lowercase().contains(&part.to_lowercase()))
        };
        let path = post.file.as_deref().or_else(|| post.problems.first()?.file.as_deref());
        let names = [Some(post.id.as_str()), post.title.as_deref(), path];
        let day = post.slot.map(|slot| slot.with_timezone(&zone).date_naive());
        self.words.iter().all(|word| names.iter().any(|name| has(*name, word)))
            && (self.states.is_empty() || self.states.iter().any(|state| state.fits(post)))
            && self.author.as_ref().is_none_or(|author| has(post.editorial.author.as_deref(), author))
            && self.from.is_none_or(|from| day.is_some_and(|day| day >= from))
            && self.to.is_none_or(|to| day.is_some_and(|day| day <= to))
            && (!self.needs_person || post.needs_person())
    }
}

impl SiteStatus {
    pub fn filtered(mut self, filter: &Filter) -> Self {
        self.posts.retain(|post| filter.admits(post, self.zone));
        self
    }
}
