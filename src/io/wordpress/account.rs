//! Who the site takes us for, and who can be named as an author.

use std::collections::BTreeSet;

use serde_json::Value;

use super::client::Client;
use super::groups::NO_ROW;
use super::reply::Reply;
use crate::model::content::slugify;
use crate::model::ids::UserId;
use crate::model::render;
use crate::model::site::Author;
use crate::support::problem::{Problem, ProblemKind, Result};

pub(super) const ME: &str = "/wp/v2/users/me";
const POSTS: &str = "/wp/v2/posts";
pub(super) const USERS: &str = "/wp/v2/users";
/// Without it, an editor is shown only the users who have already published.
pub(super) const WHO: (&str, &str) = ("who", "authors");
pub(super) const AS_AUTHOR: (&str, &str) = ("_fields", "id,slug,name");

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// Zero on a site that hides its user routes, which also leaves the rest empty.
    pub id: UserId,
    /// The login.
    pub name: String,
    as_author: Option<Author>,
    pub capabilities: BTreeSet<String>,
}

impl Account {
    pub fn is_known(&self) -> bool {
        self.id != UserId::default()
    }

    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }
}

impl Client {
    /// Proves the credentials, once. Without that, an empty list might only mean "not for visitors".
    pub async fn account(&self) -> Result<&Account> {
        self.account.get_or_try_init(|| self.read_account()).await
    }

    /// On a multisite, an Editor's role lists `unfiltered_html` and WordPress denies it. The actions that a post
    /// offers tell the truth. `false` if there is no post to tell.
    pub async fn is_html_filtered(&self) -> bool {
        let query = [("context", "edit"), ("status", "any"), ("per_page", "1"), ("_fields", "id,_links")];
        let posts = self.get(POSTS, &query).await.unwrap_or_default();
        let offers = |action: &str| posts[0]["_links"].get(format!("wp:action-{action}")).is_some();
        offers("publish") && !offers("unfiltered-html")
    }

    /// Whether an authenticated read works just now.
    pub async fn is_answering(&self) -> bool {
        match self.account.get() {
            Some(account) if !account.is_known() => self.ask_as_editor().await.is_some(),
            _ => self.ask_who().await.is_ok_and(|reply| account_in(&reply).is_some()),
        }
    }

    async fn ask_who(&self) -> Result<Reply> {
        self.ask(ME, &[("context", "edit"), ("_fields", "id,username,slug,name,capabilities")]).await
    }

    /// The reply to a read that WordPress refuses to visitors, if it is not refused.
    async fn ask_as_editor(&self) -> Option<Reply> {
        let reply = self
            .ask(POSTS, &[&[("context", "edit"), ("status", "draft")], &NO_ROW[..]].concat())
            .await
            .ok()?;
        (reply.is_success() && reply.json.as_ref()?.is_array()).then_some(reply)
    }

    async fn read_account(&self) -> Result<Account> {
        let mut reply = self.ask_who().await?;
        let mut account = account_in(&reply);
        let is_visitor = matches!(
            reply.error_code(),
            Some("rest_not_logged_in" | "incorrect_password" | "invalid_username")
        );
        if account.is_none()
            && !is_visitor
            && !reply.is_busy()
            && let Some(other) = self.ask_as_editor().await
        {
            // Doing without the user's id has its costs, so the route gets a second chance.
            account = Some(account_in(&self.ask_who().await?).unwrap_or_default());
            reply = other;
        }
        match account {
            Some(account) => self.check_address(&reply).await.map(|()| account),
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

    /// The users who can be authors. Security plugins often close their list; then these are the ones that
    /// the site shows in other ways, and [`Client::authors_denial`] says why there may be more.
    pub async fn authors(&self) -> Result<Vec<Author>> {
        let account = self.account().await?;
        let (mut authors, denial) = match self.list(USERS, &[WHO, AS_AUTHOR]).await {
            Ok(listing) => (Vec::from_iter(listing.rows.iter().filter_map(author_in)), None),
            Err(problem) if problem.kind == ProblemKind::OnePost => {
                (self.recent_authors().await, Some(problem))
            }
            Err(problem) => return Err(problem),
        };
        self.authors_denial.replace(denial);
        let own = if account.is_known() { account.as_author.clone() } else { self.own_profile().await };
        if let Some(own) = own {
            authors.extend(authors.iter().all(|it| it.id != own.id).then(|| own.clone()));
            let login = self
                .credentials
                .login
                .as_ref()
                .filter(|_| !account.is_known())
                .map_or(&account.name, |it| &it[0]);
            let login = Author { id: own.id, slug: slugify(login), name: String::new() };
            if !login.slug.is_empty() && authors.iter().all(|it| it.slug != login.slug) {
                authors.insert(0, login);
            }
        }
        Ok(authors)
    }

    /// Why the last call of [`Client::authors`] could not read the list of users, if it could not.
    pub fn authors_denial(&self) -> Option<Problem> {
        let hint = "name the user that publishes, in the file or under `authors` in slotpress.toml, or let this \
                    user read the list of users";
        self.authors_denial.borrow().clone().map(|problem| problem.hint(hint))
    }

    /// The authors of the latest posts, as far as their own routes answer.
    async fn recent_authors(&self) -> Vec<Author> {
        const MAX_AUTHORS: usize = 20;
        let posts = self.get(POSTS, &[("per_page", "100"), ("_fields", "author")]).await.unwrap_or_default();
        let ids = BTreeSet::from_iter(
            posts.as_array().into_iter().flatten().filter_map(|post| UserId::of(&post["author"])),
        );
        let mut authors = Vec::new();
        for id in ids.into_iter().take(MAX_AUTHORS) {
            authors.extend(
                self.get(&format!("{USERS}/{id}"), &[AS_AUTHOR]).await.ok().as_ref().and_then(author_in),
            );
        }
        authors
    }
}

fn account_in(reply: &Reply) -> Option<Account> {
    let user = reply.json.as_ref().filter(|_| reply.is_success())?;
    let capabilities = user["capabilities"].as_object().into_iter().flatten();
    Some(Account {
        id: UserId::of(&user["id"])?,
        name: user["username"].as_str().unwrap_or_default().to_owned(),
        as_author: author_in(user),
        capabilities: capabilities.filter(|(_, has)| **has == true).map(|(name, _)| name.clone()).collect(),
    })
}

pub(super) fn author_in(user: &Value) -> Option<Author> {
    let (slug, name) = (user["slug"].as_str()?.to_owned(), render::plain(user["name"].as_str()?));
    Some(Author { id: UserId::of(&user["id"])?, slug, name })
}
