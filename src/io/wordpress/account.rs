//! Who the site takes us for, and who can be named as an author.

use std::collections::BTreeSet;

use super::client::Client;
use crate::model::ids::UserId;
use crate::model::render;
use crate::model::site::Author;
use crate::support::problem::{Problem, Result};

pub(super) const ME: &str = "/wp/v2/users/me";
const USERS: &str = "/wp/v2/users";
/// Without it, an editor is shown only the users who have already published.
const WHO: (&str, &str) = ("who", "authors");

#[derive(Clone, Debug)]
pub struct Account {
    pub id: UserId,
    pub name: String,
    pub capabilities: BTreeSet<String>,
}

impl Account {
    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }
}

impl Client {
    /// Proves the credentials, once. Without that, an empty list might only mean "not for visitors".
    pub async fn account(&self) -> Result<&Account> {
        self.account.get_or_try_init(|| self.read_account()).await
    }

    /// Whether an authenticated read works just now.
    pub async fn is_answering(&self) -> bool {
        self.read_account().await.is_ok()
    }

    async fn read_account(&self) -> Result<Account> {
        let reply = self.ask(ME, &[("context", "edit"), ("_fields", "id,username,capabilities")]).await?;
        let user = reply.json.as_ref().filter(|_| reply.is_success());
        match user.and_then(|user| Some((user, UserId::of(&user["id"])?))) {
            Some((user, id)) => {
                let capabilities = user["capabilities"].as_object().into_iter().flatten();
                Ok(Account {
                    id,
                    name: user["username"].as_str().unwrap_or_default().to_owned(),
                    capabilities: capabilities
                        .filter(|(_, has)| **has == true)
                        .map(|(name, _)| name.clone())
                        .collect(),
                })
            }
            None if reply.status == 401 && reply.error_code().is_some() => {
                Err(self.anonymous(&self.describe(&reply)))
            }
            None => Err(self.unreadable(ME, &reply)),
        }
    }

    /// The problem to report when the site treats us as a visitor.
    pub fn anonymous(&self, why: &str) -> Problem {
        let source = self.credentials.source();
        Problem::new(format!("{} did not accept the credentials in {source} ({why})", self.home)).hint(
            "either the password is wrong, or the host strips the Authorization header; \
             `slotpress doctor` looks further",
        )
    }

    /// Why the list of users is closed to us, if it is. Security plugins often close it.
    pub async fn authors_denial(&self) -> Result<Option<Problem>> {
        self.denial(USERS, &[WHO]).await
    }

    pub async fn authors(&self) -> Result<Vec<Author>> {
        let listing = self.list(USERS, &[WHO, ("_fields", "id,slug,name")]).await?;
        let author = |user: &serde_json::Value| {
            let (slug, name) = (user["slug"].as_str()?.to_owned(), render::plain(user["name"].as_str()?));
            Some(Author { id: UserId::of(&user["id"])?, slug, name })
        };
        Ok(listing.rows.iter().filter_map(author).collect())
    }
}
