//! A site's one issue, which is open while the site needs a person.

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

    pub async fn keep(&self, finding: Finding) -> Result<Kept> {
        let Self { forge, site, marker, .. } = self;
        // Two jobs that end together may each have opened one.
        for copy in self.issues.iter().filter(|issue| issue.is_open).skip(1) {
            forge.close(Thread::Issue(copy.number)).await?;
        }
        let url = match (finding, self.open()) {
            (Finding::Trouble(text), None) => {
                forge.open_issue(marker, &format!("slotpress: {site} needs attention"), &text).await?.url
            }
            (Finding::Trouble(text), Some(issue)) => {
                forge.rewrite(Thread::Issue(issue.number), issue, marker, &text).await?;
                issue.url.clone()
            }
            (Finding::NoNews, Some(issue)) => issue.url.clone(),
            (Finding::Nothing, Some(issue)) => {
                return forge.close(Thread::Issue(issue.number)).await.map(|()| Kept::Closed);
            }
            (Finding::Nothing | Finding::NoNews, None) => return Ok(Kept::Absent),
        };
        Ok(Kept::Open { url })
    }
}
