//! A site's one issue, which is open while the site needs a person.

use super::Watermark;
use crate::io::forge::{Entry, Forge, Marker, Thread};
use crate::support::problem::Result;

pub struct SiteIssue<'a> {
    pub(super) forge: &'a Forge,
    site: &'a str,
    marker: Marker,
    /// All that the site has had, oldest first.
    pub(super) issues: Vec<Entry>,
}

/// What a look at the site found, for its issue.
pub enum Finding {
    /// The issue's text.
    Trouble(String),
    Nothing,
    /// Nothing new: the issue is to stay as it is.
    NoNews,
}

pub enum Kept {
    Open { url: String },
    Closed,
    Absent,
}

impl<'a> SiteIssue<'a> {
    pub async fn find(forge: &'a Forge, site: &'a str) -> Result<Self> {
        let marker = Marker::new(&format!("site {site}"));
        Ok(Self { issues: forge.own_issues(&marker).await?, forge, site, marker })
    }

    pub fn open(&self) -> Option<&Entry> {
        self.issues.iter().find(|issue| issue.is_open)
    }

    pub(super) fn watermark(&self) -> Option<Watermark> {
        let of = |issue: &Entry| Watermark::split(&issue.text).1;
        self.open().and_then(of).or_else(|| self.issues.iter().filter_map(of).max())
    }

    /// `answered` is the ledger that was read before the comments, if each of those has its answer.
    pub async fn keep(&self, finding: Finding, answered: Option<Watermark>) -> Result<Kept> {
        let Self { forge, site, marker, .. } = self;
        // A job may have died between opening a copy and closing it.
        for copy in self.issues.iter().filter(|issue| issue.is_open).skip(1) {
            forge.close(Thread::Issue(copy.number)).await?;
        }
        let text = match (&finding, self.open()) {
            (Finding::Trouble(text), _) => text,
            (Finding::NoNews, Some(issue)) => Watermark::split(marker.text_below(issue)).0,
            (Finding::Nothing, Some(issue)) => {
                return forge.close(Thread::Issue(issue.number)).await.map(|()| Kept::Closed);
            }
            (Finding::Nothing | Finding::NoNews, None) => return Ok(Kept::Absent),
        };
        let watermark = answered.or_else(|| self.watermark());
        let text = watermark.map_or_else(|| text.to_owned(), |watermark| format!("{text}\n\n{watermark}"));
        let url = match self.open() {
            Some(issue) => {
                forge.rewrite(Thread::Issue(issue.number), issue, marker, &text).await?;
                issue.url.clone()
            }
            None => forge.open_issue(marker, &format!("slotpress: {site} needs attention"), &text).await?.url,
        };
        Ok(Kept::Open { url })
    }
}
