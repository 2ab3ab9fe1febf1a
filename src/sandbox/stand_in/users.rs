//! Who is asking, and what they may do.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::paging::{Order, Paging};
use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{Post, PostType, StandIn, Status, Taxonomy};

/// The site has one user in each of three roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum User {
    Admin = 1,
    Editor,
    /// Writes only posts of their own, through the HTML filter.
    Author,
}

/// Each capability, and the lowest role that has it.
const CAPABILITIES: [(&str, User); 19] = [
    ("read", User::Author),
    ("edit_posts", User::Author),
    ("edit_published_posts", User::Author),
    ("publish_posts", User::Author),
    ("delete_posts", User::Author),
    ("upload_files", User::Author),
    ("edit_others_posts", User::Editor),
    ("edit_private_posts", User::Editor),
    ("read_private_posts", User::Editor),
    ("edit_pages", User::Editor),
    ("edit_others_pages", User::Editor),
    ("edit_published_pages", User::Editor),
    ("edit_private_pages", User::Editor),
    ("read_private_pages", User::Editor),
    ("publish_pages", User::Editor),
    ("manage_categories", User::Editor),
    ("unfiltered_html", User::Editor),
    ("list_users", User::Admin),
    ("manage_options", User::Admin),
];

impl User {
    pub const ALL: [Self; 3] = [Self::Admin, Self::Editor, Self::Author];

    pub fn id(self) -> u64 {
        self as u64
    }

    pub fn login(self) -> &'static str {
        self.into()
    }

    /// The application password on the stand-in.
    pub fn password(self) -> &'static str {
        match self {
            Self::Admin => "StandInAdminPassword0001",
            Self::Editor => "StandInEditorPassword002",
            Self::Author => "StandInAuthorPassword003",
        }
    }

    pub(super) fn with_id(id: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|user| user.id() == id)
    }

    fn capabilities(self) -> impl Iterator<Item = &'static str> {
        CAPABILITIES.into_iter().filter(move |&(_, lowest)| self <= lowest).map(|(name, _)| name)
    }

    pub(super) fn can(self, capability: &str) -> bool {
        self.capabilities().any(|name| name == capability)
    }

    pub(super) fn may_write(self, post_type: PostType) -> bool {
        post_type != PostType::Page || self.can("edit_pages")
    }

    pub(super) fn may_edit(self, post: &Post) -> bool {
        self.may_write(post.post_type) && (post.author == self.id() || self.can("edit_others_posts"))
    }

    pub(super) fn may_create_term(self, taxonomy: Taxonomy) -> bool {
        taxonomy == Taxonomy::Tag || self.can("manage_categories")
    }

    fn view(self, edit_context: bool, home: &str) -> Value {
        let login = self.login();
        let mut user =
            json!({"id": self.id(), "name": login, "slug": login, "link": format!("{home}/author/{login}/")});
        if edit_context {
            let role = if self == Self::Admin { "administrator" } else { login };
            user["username"] = json!(login);
            user["email"] = json!(format!("{login}@example.com"));
            user["roles"] = json!([role]);
            user["capabilities"] = self.capabilities().chain([role]).map(|name| (name, true)).collect();
        }
        user
    }
}

impl StandIn {
    pub(super) fn authenticate(&self, request: &ApiRequest) -> Option<User> {
        match request.header("authorization")?.split_once(' ')? {
            ("Bearer", token) => self.tokens.get(token).copied(),
            ("Basic", encoded) => {
                let decoded = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
                let (login, password) = decoded.split_once(':')?;
                // WordPress shows application passwords in groups of four, and ignores the spaces.
                let password = password.replace(' ', "");
                User::ALL.into_iter().find(|user| user.login() == login && user.password() == password)
            }
            _ => None,
        }
    }

    pub(super) fn get_user(&self, id: u64, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let edit_context = request.wants_edit_context()?;
        let user =
            User::with_id(id).ok_or_else(|| Reply::error(404, "rest_user_invalid_id", "Invalid user ID."))?;
        if edit_context || !self.has_published(user) {
            let code = if edit_context { "rest_forbidden_context" } else { "rest_user_cannot_view" };
            visit.require(code, |asker| asker == user || asker.can("list_users"))?;
        }
        Ok(Reply::ok(user.view(edit_context, &visit.home)))
    }

    /// Even an editor sees only those who have published, unless they ask for `who=authors`.
    pub(super) fn list_users(&self, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let (paging, edit_context) = (Paging::read(request)?, request.wants_edit_context()?);
        let (include, slugs, search) =
            (request.id_filter("include")?, request.slug_filter()?, request.search()?);
        if edit_context {
            visit.require("rest_forbidden_context", |user| user.can("list_users"))?;
        }
        let sees_all = match request.one_of("who", &["authors"])? {
            Some(_) => visit.require("rest_forbidden_who", |_| true).map(|_| true)?,
            None => visit.user.is_some_and(|user| user.can("list_users")),
        };
        let mut users: Vec<User> = (User::ALL.into_iter())
            .filter(|user| include.admits(&user.id()) && slugs.admits(&user.login().to_owned()))
            .filter(|&user| user.login().contains(&search) && (sees_all || self.has_published(user)))
            .collect();
        if request.text("orderby")? != Some("id") {
            users.sort_by_key(|user| user.login());
        }
        paging.order(&mut users, Order::Ascending);
        Ok(paging.reply(&users, |user| Some(user.view(edit_context, &visit.home))))
    }

    fn has_published(&self, user: User) -> bool {
        self.posts().any(|post| post.author == user.id() && post.status == Status::Publish)
    }
}
