//! A row's status.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Draft,
    Pending,
    /// On WordPress's own schedule.
    Future,
    Publish,
    Private,
    Trash,
    /// A plugin's own status, or one that was not read. slotpress never sends it.
    Other,
}

impl Status {
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Other)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_live(self) -> bool {
        matches!(self, Self::Publish | Self::Private)
    }

    /// Whether it is live, or will be without any further write.
    pub fn is_released(self) -> bool {
        self.is_live() || self == Self::Future
    }

    /// WordPress treats a post that is pending review as a draft too.
    pub fn is_draft(self) -> bool {
        matches!(self, Self::Draft | Self::Pending)
    }
}
