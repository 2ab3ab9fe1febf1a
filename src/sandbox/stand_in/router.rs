//! From an HTTP request to the code that answers it.

use chrono::SubsecRound;
use http::header::{DATE, HOST};
use http::{HeaderValue, Method};

use super::changes::Changes;
use super::reply::{ApiResult, Reply};
use super::request::{ApiRequest, Route};
use super::terms::NewTerm;
use super::{Applied, PostType, StandIn, User, WriteKind, batch, registry};
use crate::io::http::{Request, Response};
use crate::sandbox::Canned;
use crate::support::clock::Time;

/// nginx's limit on the request line.
const LONGEST_TARGET: usize = 8 * 1024;
/// A list's `Link` header repeats its query, and nginx gives up on 4 KB of headers.
const LONGEST_PAGED_TARGET: usize = 3 * 1024;

/// What one HTTP request shares with the items of its batch.
pub struct Visit {
    /// `None` for a visitor, and for a wrong password.
    pub user: Option<User>,
    pub now: Time,
    /// The site's address, which follows the `Host` header.
    pub home: String,
}

impl Visit {
    /// The user, if `may` allows them; otherwise the error `code`.
    pub fn require(&self, code: &str, may: impl FnOnce(User) -> bool) -> ApiResult<User> {
        self.user.filter(|&user| may(user)).ok_or_else(|| self.refuse(code))
    }

    pub fn refuse(&self, code: &str) -> Reply {
        Reply::error(
            if self.user.is_some() { 403 } else { 401 },
            code,
            "Sorry, you are not allowed to do that.",
        )
    }
}

/// A write whose parameters are valid and whose user may make it.
pub struct Admitted {
    pub user: User,
    action: Action,
}

enum Action {
    Create(PostType, Changes),
    Update(u64, Changes),
    Delete(u64),
    AddTerm(NewTerm),
}

impl StandIn {
    /// Answers a request that arrives at `now`.
    pub fn handle(&mut self, request: &Request, now: Time) -> Response {
        self.keep_time(now);
        let mut reply = self.serve(request, now.trunc_subsecs(0));
        if let Ok(date) = HeaderValue::try_from(now.format("%a, %d %b %Y %H:%M:%S GMT").to_string()) {
            reply.headers.insert(DATE, date);
        }
        reply.into()
    }

    fn serve(&mut self, request: &Request, now: Time) -> Canned {
        let target = request.uri().path_and_query().map_or(0, |target| target.as_str().len());
        if target > LONGEST_TARGET {
            return Canned::html(414);
        }
        // nginx looks for a folder's `index.php` only for these methods.
        if request.uri().path() == "/"
            && !matches!(*request.method(), Method::GET | Method::HEAD | Method::POST)
        {
            return Canned::html(405);
        }
        let home = home(request);
        let Some(api) = ApiRequest::parse(request) else {
            return self.front_end(request.uri().path(), &home);
        };
        let visit = Visit { user: self.authenticate(&api), now, home };
        let reply = self.answer(&api, &visit);
        let mut pages = reply.headers.iter().filter(|(name, _)| *name == "X-WP-TotalPages");
        if target > LONGEST_PAGED_TARGET && pages.any(|(_, count)| !matches!(count.as_str(), "0" | "1")) {
            return Canned::html(502);
        }
        let has_link = reply.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("link"));
        if has_link { reply } else { reply.header("Link", registry::api_link(&visit.home)) }.into()
    }

    /// Uploaded files and the home page are all that there is outside the API.
    fn front_end(&self, path: &str, home: &str) -> Canned {
        match (self.uploaded(path), HeaderValue::try_from(registry::api_link(home))) {
            (Some(file), _) => file,
            (None, Ok(link)) if path == "/" => Canned::html(200).header(http::header::LINK, link),
            (None, _) => Canned::html(404),
        }
    }

    /// Answers a whole request, or an item of a batch.
    pub(super) fn answer(&mut self, request: &ApiRequest, visit: &Visit) -> Reply {
        let outcome = match (&request.method, request.route()) {
            _ if request.malformed => {
                Err(Reply::error(400, "rest_invalid_json", "Invalid JSON body passed."))
            }
            _ if let Some(outcome) = self.plugin_route(request, visit) => outcome,
            (&Method::POST, Route::Batch) => self.batch(request, visit),
            (&Method::OPTIONS, Route::Batch) => Ok(batch::description()),
            (&Method::GET | &Method::HEAD, _) => self.read(request, visit),
            _ => self.guard(self.admit(request, visit), request, visit),
        };
        outcome.unwrap_or_else(|error| error).narrowed(request)
    }

    fn read(&self, request: &ApiRequest, visit: &Visit) -> ApiResult {
        match request.route() {
            Route::Index => Ok(registry::index(visit)),
            Route::Posts(post_type) => self.list_posts(post_type, request, visit),
            Route::Post(post_type, id) => self.get_post(post_type, id, request, visit),
            Route::Terms(taxonomy) => self.list_terms(taxonomy, request, visit),
            Route::Term(taxonomy, id) => self.get_term(taxonomy, id, visit),
            Route::Users => self.list_users(request, visit),
            Route::User(id) => self.get_user(id, request, visit),
            Route::Me => self.get_user(visit.require("rest_not_logged_in", |_| true)?.id(), request, visit),
            Route::Types(name) => registry::types(name),
            Route::Taxonomies(name) => registry::taxonomies(name, request),
            Route::Batch | Route::Unknown => Err(Reply::no_route()),
        }
    }

    /// Checks the parameters, then the user's rights. Nothing is written.
    pub(super) fn admit(&self, request: &ApiRequest, visit: &Visit) -> ApiResult<Admitted> {
        let (user, action) = match (&request.method, request.route()) {
            (&Method::POST, Route::Posts(post_type)) => {
                let changes = Changes::read(request, post_type, None)?;
                (self.may_create(post_type, &changes, request, visit)?, Action::Create(post_type, changes))
            }
            (&Method::POST | &Method::PUT | &Method::PATCH, Route::Post(post_type, id)) => {
                let post = self.find(post_type, id);
                let changes = Changes::read(request, post_type, post.as_ref().ok().copied())?;
                (changes.allowed_on(post?, visit)?, Action::Update(id, changes))
            }
            (&Method::DELETE, Route::Post(post_type, id)) => {
                let post = self.find(post_type, id)?;
                (visit.require("rest_cannot_delete", |user| user.may_edit(post))?, Action::Delete(id))
            }
            (&Method::POST, Route::Terms(taxonomy)) => {
                let term = NewTerm::read(request, taxonomy)?;
                (
                    visit.require("rest_cannot_create", |user| user.may_create_term(taxonomy))?,
                    Action::AddTerm(term),
                )
            }
            _ => return Err(Reply::no_route()),
        };
        Ok(Admitted { user, action })
    }

    pub(super) fn apply(&mut self, write: Admitted, request: &ApiRequest, visit: &Visit) -> ApiResult {
        match write.action {
            Action::Create(post_type, changes) => self.create(post_type, changes, write.user, request, visit),
            Action::Update(id, changes) => self.update(id, changes, write.user, request, visit),
            Action::Delete(id) => self.delete(id, write.user, request, visit),
            Action::AddTerm(term) => self.create_term(term, request, visit),
        }
    }

    pub(super) fn log(&mut self, id: u64, request: &ApiRequest, visit: &Visit) {
        let kind = request.write_kind().unwrap_or(WriteKind::Other);
        let status = self.post(id).filter(|_| kind != WriteKind::Term).map(|post| post.status);
        self.applied.push(Applied { key: request.key().map(str::to_owned), kind, id, at: visit.now, status });
    }
}

fn home(request: &Request) -> String {
    let host = (request.headers().get(HOST).and_then(|host| host.to_str().ok()))
        .or_else(|| request.uri().authority().map(|authority| authority.as_str()));
    format!("{}://{}", request.uri().scheme_str().unwrap_or("http"), host.unwrap_or("localhost"))
}
