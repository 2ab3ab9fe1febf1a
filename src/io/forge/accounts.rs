//! People and bots on a forge, and what they may do.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Forge, ForgeKind, TOKEN, segment};
use crate::support::problem::{Problem, Result};

/// GitLab's role of Developer, the lowest that may push.
const DEVELOPER: u64 = 30;

/// A user, as any of the forges writes one inside a reply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub struct Account {
    pub id: i64,
    /// Empty for an account that was deleted.
    pub login: String,
}

impl From<Value> for Account {
    fn from(user: Value) -> Self {
        // Gitea sends both names.
        let login = user["login"].as_str().or(user["username"].as_str()).unwrap_or_default();
        Self { id: user["id"].as_i64().unwrap_or_default(), login: login.to_owned() }
    }
}

impl Account {
    pub fn is(&self, other: &Self) -> bool {
        !self.login.is_empty() && self.login.eq_ignore_ascii_case(&other.login)
    }
}

impl Forge {
    /// The account that the token belongs to.
    pub async fn own_account(&self) -> Result<&Account> {
        if let Some(account) = self.own_account.get() {
            return Ok(account);
        }
        let reply = self.ask(Method::GET, "/user", None).await?;
        let account = match (self.kind(), reply.status) {
            (ForgeKind::GitHub, 403) => self.own_app().await?,
            _ => self.read::<Account>(reply)?,
        };
        if account.login.is_empty() {
            return Err(Problem::new(format!("the forge does not say whose {TOKEN} is")));
        }
        Ok(self.own_account.get_or_init(|| account))
    }

    /// A job's token or an App's is no user's, and only GraphQL names its bot.
    async fn own_app(&self) -> Result<Account> {
        let api = &self.location.api;
        let beside_rest = self.at_root(api.strip_suffix("/v3").unwrap_or(api));
        let query = json!({ "query": "{ viewer { login } }" });
        let reply: Value = self.read(beside_rest.ask(Method::POST, "/graphql", Some(&query)).await?)?;
        let name = reply["data"]["viewer"]["login"].as_str().map(|name| name.trim_end_matches("[bot]"));
        Ok(Account { id: 0, login: name.map(|name| format!("{name}[bot]")).unwrap_or_default() })
    }

    /// Whether `account` may push to the repository today.
    pub async fn may_write(&self, account: &Account) -> Result<bool> {
        if account.login.is_empty() {
            return Ok(false);
        }
        if self.kind() == ForgeKind::GitLab {
            let member = self.get_if_found::<Value>(&format!("members/all/{}", account.id)).await?;
            return Ok(member.is_some_and(|member| {
                member["access_level"].as_u64() >= Some(DEVELOPER) && member["state"] == "active"
            }));
        }
        let route = format!("collaborators/{}/permission", segment(&account.login));
        let reply = self.ask(Method::GET, &route, None).await?;
        match (self.kind(), reply.status) {
            (_, 404) => Ok(false),
            (ForgeKind::Gitea, 403) => {
                Err(Problem::new(format!("Gitea will not say whether {} may write", account.login))
                    .hint(format!("{TOKEN} must belong to an administrator of the repository")))
            }
            _ => {
                let answer: Value = self.read(reply)?;
                Ok(matches!(answer["permission"].as_str(), Some("write" | "admin" | "owner")))
            }
        }
    }
}
