//! The `[forge]` table: where the repository's pull requests and issues are.

use strum::{Display, EnumString, VariantNames};
use url::Url;

use super::values::is_loopback;
use crate::model::document::Member;
use crate::support::problem::Result;

/// What is left out comes from CI's variables, or from the remote's URL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForgeTable {
    pub kind: Option<ForgeKind>,
    /// The repository's home page.
    pub url: Option<Url>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum ForgeKind {
    #[strum(serialize = "github")]
    GitHub,
    #[strum(serialize = "gitlab")]
    GitLab,
    #[strum(to_string = "gitea", serialize = "forgejo")]
    Gitea,
}

/// Whether a token that is sent to `url` stays unread on its way.
pub fn is_private_channel(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}

pub(super) fn url(member: &Member) -> Result<Url> {
    let is_repository = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.path().trim_matches('/').contains('/')
            && url.query().or(url.fragment()).is_none()
    };
    let url = Url::parse(member.text()?).ok().filter(is_repository).ok_or_else(|| {
        member.must_be("the repository's home page").hint("write it as \"https://git.example.com/team/blog\"")
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(member
            .must_be("free of a user name and token")
            .hint("revoke the token, and set FORGE_TOKEN in the environment"));
    }
    if !is_private_channel(&url) {
        return Err(member
            .must_be("https, or the token would travel in the clear")
            .hint("http is for localhost, 127.0.0.1 and [::1] only"));
    }
    Ok(url)
}
