//! GitHub Enterprise Server's and GitLab's REST APIs for `team/blog`, as their documentation has them.
//!
//! The accounts are those of the real Gitea. A user's token is `token-of-NAME`.

use std::collections::BTreeMap;

use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};
use slotpress::io::forge::ForgeKind;
use slotpress::io::http::{Request, Response};

/// With GitLab's access level: 20 is a Reporter, 30 a Developer and 40 a Maintainer.
const USERS: [(&str, u64); 4] = [("bot", 40), ("alice", 30), ("bob", 30), ("eve", 20)];
/// A server may give fewer than were asked for.
const PAGE: usize = 30;

pub struct Mock {
    is_gitlab: bool,
    /// How far its clock is ahead of everyone else's.
    ahead: TimeDelta,
    /// Issues, pull requests and comments. An entry's id is its place here.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Issue,
    Pull,
    /// On the entry with this id.
    Comment(usize),
    Deleted,
}

struct Entry {
    kind: Kind,
    number: usize,
    user: usize,
    text: Value,
    branch: Value,
    is_open: bool,
    created: String,
    updated: String,
}

struct Call<'a> {
    method: &'a str,
    user: usize,
    query: BTreeMap<String, String>,
    body: Value,
}

pub fn reply(status: u16, body: Value) -> Response {
    http::Response::builder().status(status).body(body.to_string().into()).unwrap()
}

fn error(status: u16, message: &str) -> Response {
    reply(status, json!({ "message": message }))
}

impl Mock {
    pub fn new(kind: ForgeKind) -> Self {
        Self { is_gitlab: kind == ForgeKind::GitLab, ahead: TimeDelta::zero(), entries: Vec::new() }
    }

    pub fn ahead_by(self, ahead: TimeDelta) -> Self {
        Self { ahead, ..self }
    }

    /// GitLab gives milliseconds.
    fn now(&self) -> String {
        let precision = if self.is_gitlab { SecondsFormat::Millis } else { SecondsFormat::Secs };
        (Utc::now() + self.ahead).to_rfc3339_opts(precision, true)
    }

    pub fn serve(&mut self, request: &Request) -> Response {
        let path = request.uri().path();
        let known = if self.is_gitlab { "/api/v4/" } else { "/api/v3/" };
        if !path.starts_with(known) && path != "/api/graphql" {
            return error(404, "Not Found");
        }
        let token = request.headers().get("authorization").map_or("", |value| value.to_str().unwrap());
        let Some(user) = USERS.iter().position(|(name, _)| token == format!("Bearer token-of-{name}")) else {
            return error(401, "Bad credentials");
        };
        let query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let body = serde_json::from_slice(request.body()).unwrap_or_default();
        let call =
            Call { method: request.method().as_str(), user, query: query.into_owned().collect(), body };
        let path = Vec::from_iter(path.split('/').skip(2));
        if self.is_gitlab { self.gitlab(&path, &call) } else { self.github(&path, &call) }
    }

    /// The bot is an App, which has no user.
    fn github(&mut self, path: &[&str], call: &Call) -> Response {
        let route = match path {
            ["v3", "user"] if call.user == 0 => return error(403, "Resource not accessible by integration"),
            ["v3", "user"] => return reply(200, self.user(call.user)),
            ["graphql"] => return reply(200, json!({"data": {"viewer": self.user(call.user)}})),
            ["v3", "repos", "team", "blog", route @ ..] => route,
            _ => return error(404, "Not Found"),
        };
        let thread = |number| self.find(Kind::Issue, number).or(self.find(Kind::Pull, number));
        match route {
            ["collaborators", login, "permission"] => match USERS.iter().find(|(name, _)| name == login) {
                Some((_, level)) => {
                    reply(200, json!({"permission": if *level < 30 { "read" } else { "write" }}))
                }
                None => error(404, "Not Found"),
            },
            ["issues"] => self.collection(Some(Kind::Issue), call),
            ["pulls"] => self.collection(Some(Kind::Pull), call),
            ["issues", "comments", id] => self.member(id.parse().ok(), call),
            ["issues", number, "comments"] => self.collection(thread(number).map(Kind::Comment), call),
            ["issues", number] => self.member(thread(number), call),
            ["pulls", number] => self.member(self.find(Kind::Pull, number), call),
            _ => error(404, "Not Found"),
        }
    }

    fn gitlab(&mut self, path: &[&str], call: &Call) -> Response {
        let (kind, route) = match path {
            ["v4", "user"] => return reply(200, self.user(call.user)),
            ["v4", "projects", "team%2Fblog", "members", "all", id] => {
                let level = USERS[id.parse::<usize>().unwrap() - 1].1;
                return reply(200, json!({"access_level": level, "state": "active"}));
            }
            ["v4", "projects", "team%2Fblog", "issues", route @ ..] => (Kind::Issue, route),
            ["v4", "projects", "team%2Fblog", "merge_requests", route @ ..] => (Kind::Pull, route),
            _ => return error(404, "404 Not found"),
        };
        match route {
            [] => self.collection(Some(kind), call),
            [iid] => self.member(self.find(kind, iid), call),
            [iid, "notes"] => self.collection(self.find(kind, iid).map(Kind::Comment), call),
            [iid, "notes", id] => {
                let notes = self.find(kind, iid).map(Kind::Comment);
                self.member(id.parse().ok().filter(|&id: &usize| Some(self.entries[id].kind) == notes), call)
            }
            _ => error(404, "404 Not found"),
        }
    }

    fn find(&self, kind: Kind, number: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.kind == kind && entry.number.to_string() == number)
    }

    fn collection(&mut self, kind: Option<Kind>, call: &Call) -> Response {
        match (kind, call.method) {
            (Some(kind), "GET") => self.page(kind, call),
            (Some(kind), "POST") => self.create(kind, call),
            _ => error(404, "Not Found"),
        }
    }

    fn create(&mut self, kind: Kind, call: &Call) -> Response {
        let [head, base] = if self.is_gitlab { ["source_branch", "target_branch"] } else { ["head", "base"] };
        let required = match kind {
            Kind::Issue => vec!["title"],
            Kind::Pull => vec!["title", head, base],
            Kind::Comment(_) | Kind::Deleted => vec!["body"],
        };
        let branch = call.body[head].clone();
        if required.iter().any(|key| !call.body[key].is_string()) {
            return error(if self.is_gitlab { 400 } else { 422 }, "a parameter is missing");
        } else if kind == Kind::Pull && self.entries.iter().any(|it| it.is_open && it.branch == branch) {
            return error(if self.is_gitlab { 409 } else { 422 }, "one already exists for this branch");
        }
        // GitHub numbers issues and pull requests in one series.
        let in_series =
            |it: &&Entry| it.kind == kind || !self.is_gitlab && matches!(it.kind, Kind::Issue | Kind::Pull);
        let number = self.entries.iter().filter(in_series).count() + 1;
        if let Kind::Comment(thread) = kind {
            self.entries[thread].updated = self.now();
        }
        let (text, user) = (call.body[self.text_key(kind)].clone(), call.user);
        self.entries.push(Entry {
            kind,
            number,
            user,
            text,
            branch,
            is_open: true,
            created: self.now(),
            updated: self.now(),
        });
        let mut made = self.json(self.entries.len() - 1);
        if self.is_gitlab && kind == Kind::Pull {
            made["user"] = json!({"can_merge": false});
        }
        reply(201, made)
    }

    fn member(&mut self, id: Option<usize>, call: &Call) -> Response {
        let Some(id) = id else { return error(404, "Not Found") };
        let (key, now, entry) = (self.text_key(self.entries[id].kind), self.now(), &mut self.entries[id]);
        let closes =
            if self.is_gitlab { call.body["state_event"] == "close" } else { call.body["state"] == "closed" };
        match (call.method, self.is_gitlab) {
            ("DELETE", _) => {
                entry.kind = Kind::Deleted;
                return http::Response::builder().status(204).body("".into()).unwrap();
            }
            ("PATCH", false) | ("PUT", true) => {
                entry.text = call.body.get(key).unwrap_or(&entry.text).clone();
                (entry.is_open, entry.updated) = (entry.is_open && !closes, now);
            }
            _ => return error(404, "Not Found"),
        }
        reply(200, self.json(id))
    }

    fn page(&self, kind: Kind, call: &Call) -> Response {
        let asked = |key: &str| call.query.get(key).map(String::as_str);
        let state = asked("state").unwrap_or(if self.is_gitlab { "all" } else { "open" });
        let is_wanted = |&id: &usize| {
            let (entry, json) = (&self.entries[id], self.json(id));
            let head = asked("head").map(|head| head.strip_prefix("team:").unwrap());
            (entry.kind == kind || !self.is_gitlab && (kind, entry.kind) == (Kind::Issue, Kind::Pull))
                && (state == "all" || json.get("state").is_none_or(|own| own == state))
                && asked("creator").is_none_or(|login| json["user"]["login"] == login)
                && (asked("scope") != Some("created_by_me") || entry.user == call.user)
                && head.or(asked("source_branch")).is_none_or(|branch| entry.branch == branch)
        };
        let mut ids = Vec::from_iter((0..self.entries.len()).filter(is_wanted));
        // Only GitHub's comments come oldest first.
        if self.is_gitlab || !matches!(kind, Kind::Comment(_)) {
            ids.reverse();
        }
        let page: usize = asked("page").map_or(1, |page| page.parse().unwrap());
        let shown = ids.iter().skip((page - 1) * PAGE).take(PAGE).map(|&id| self.json(id));
        let mut response = reply(200, shown.collect());
        let next = (page * PAGE < ids.len()).then_some(page + 1);
        let header = match self.is_gitlab {
            // On the last page it is there, and empty.
            true => Some(("x-next-page", next.map(|next| next.to_string()).unwrap_or_default())),
            false => next.map(|next| ("link", format!("</repositories/1/list?page={next}>; rel=\"next\""))),
        };
        if let Some((name, value)) = header {
            response.headers_mut().insert(name, value.parse().unwrap());
        }
        response
    }

    fn text_key(&self, kind: Kind) -> &'static str {
        if self.is_gitlab && matches!(kind, Kind::Issue | Kind::Pull) { "description" } else { "body" }
    }

    fn user(&self, user: usize) -> Value {
        match (self.is_gitlab, USERS[user].0) {
            (true, name) => json!({"id": user + 1, "username": name}),
            (false, "bot") => json!({"id": user + 1, "login": "github-actions[bot]"}),
            (false, name) => json!({"id": user + 1, "login": name}),
        }
    }

    fn json(&self, id: usize) -> Value {
        let Entry { kind, number, user, text, branch, is_open, created, updated } = &self.entries[id];
        let [user_key, number_key, url_key, open] = match self.is_gitlab {
            true => ["author", "iid", "web_url", "opened"],
            false => ["user", "number", "html_url", "open"],
        };
        let mut json = json!({
            "id": id, self.text_key(*kind): text, user_key: self.user(*user),
            "created_at": created, "updated_at": updated,
        });
        if matches!(kind, Kind::Issue | Kind::Pull) {
            json[number_key] = json!(number);
            json[url_key] = json!(format!("https://forge.example/team/blog/{number}"));
            json["state"] = json!(if *is_open { open } else { "closed" });
        }
        match (kind, self.is_gitlab) {
            (Kind::Pull, true) => json["source_branch"] = branch.clone(),
            (Kind::Pull, false) => (json["head"], json["pull_request"]) = (json!({"ref": branch}), json!({})),
            _ => {}
        }
        json
    }
}
