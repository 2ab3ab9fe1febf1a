//! A scenario with a forge of any kind, the people on it, and faults on the way to it.

use std::path::Path;
use std::sync::{Arc, Mutex};

use http::Method;
use serde_json::{Value, json};
use slotpress::io::forge::ForgeKind;
use slotpress::io::http::{Request, Response};
use slotpress::sandbox::Loopback;

use super::mock::Mock;
use crate::support::gitea::patiently;
use crate::support::{Client, Finished, Gitea, Reply, Scenario};

/// A push waits for the mirror, and a write is sent only within half of `settle` after it began.
const SLOW_PUSHES: &str = "settle = '10m'";

pub enum Fault {
    /// The forge acts, and its reply is lost.
    LoseReply,
    /// The forge sees nothing, and this is the reply.
    Answer(Response),
}

/// Each happens once, to the first request whose method and path end as given.
type Faults = Vec<(Method, &'static str, Fault)>;

pub struct Rig {
    pub s: Scenario,
    pub kind: ForgeKind,
    front: Loopback,
    faults: Arc<Mutex<Faults>>,
    gitea: Option<Gitea>,
}

/// An issue, a pull request or a comment.
#[derive(Clone, Debug)]
pub struct Seen {
    pub number: u64,
    pub text: String,
    pub branch: String,
}

impl Rig {
    pub fn on_mock(kind: ForgeKind) -> Self {
        Self::with_mock(kind, Mock::new(kind))
    }

    pub fn with_mock(kind: ForgeKind, mock: Mock) -> Self {
        let mock = Mutex::new(mock);
        Self::new(kind, None, move |request| mock.lock().unwrap().serve(request))
    }

    /// The scenario's own remote stays the one that runs use, and a hook mirrors its branches to Gitea.
    pub fn on_gitea(gitea: Gitea) -> Self {
        let (url, mirror) = (gitea.url.clone(), gitea.remote("team"));
        let rig = Self::new(ForgeKind::Gitea, Some(gitea), move |request| relay(&url, request));
        rig.s
            .hook("post-receive", &format!("git push --quiet --prune {mirror} '+refs/heads/*:refs/heads/*'"));
        rig.s.merge();
        rig
    }

    fn new(
        kind: ForgeKind,
        gitea: Option<Gitea>,
        forge: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let faults = Arc::<Mutex<Faults>>::default();
        let planned = faults.clone();
        let front = Loopback::start(move |request| {
            let mut planned = planned.lock().unwrap();
            let next = planned.iter().position(|(method, end, _)| {
                request.method() == method && request.uri().path().ends_with(end)
            });
            match next.map(|index| planned.remove(index).2) {
                Some(Fault::Answer(response)) => Some(response),
                Some(Fault::LoseReply) => {
                    forge(&request);
                    None
                }
                None => Some(forge(&request)),
            }
        });
        let rig = Self { s: Scenario::new(), kind, front: front.unwrap(), faults, gitea };
        rig.configure("");
        rig
    }

    /// Merges a config with more lines at its top.
    pub fn configure(&self, top: &str) {
        let forge = format!("forge = {{ kind = '{}', url = '{}' }}", self.kind, self.home());
        self.s.configure(&format!("{forge}\n{top}"), SLOW_PUSHES);
        self.s.merge();
    }

    pub fn home(&self) -> String {
        format!("{}/team/blog", self.front.url())
    }

    pub fn once(&self, method: Method, path_end: &'static str, fault: Fault) {
        self.faults.lock().unwrap().push((method, path_end, fault));
    }

    #[track_caller]
    pub fn assert_faults_happened(&self) {
        assert_eq!(self.faults.lock().unwrap().len(), 0);
    }

    pub fn token(&self, user: &str) -> String {
        self.gitea.as_ref().map_or(format!("token-of-{user}"), |gitea| gitea.token(user).to_owned())
    }

    #[track_caller]
    pub fn run_in(&self, folder: &Path, line: &str) -> Finished {
        let mut command = self.s.command(folder, &Vec::from_iter(line.split(' ')));
        let finished = self.s.start(command.env("FORGE_TOKEN", self.token("bot"))).finish();
        assert!(!finished.text().contains(&self.token("bot")), "{finished}");
        finished
    }

    /// In a shallow checkout with no git identity.
    #[track_caller]
    pub fn job(&self, line: &str) -> Finished {
        self.run_in(&self.s.checkout(), line)
    }

    /// Two jobs at once, which must both succeed.
    pub fn twice_at_once(&self, line: &str) {
        let mut commands =
            [(); 2].map(|()| self.s.command(&self.s.checkout(), &Vec::from_iter(line.split(' '))));
        for job in commands.each_mut().map(|it| self.s.start(it.env("FORGE_TOKEN", self.token("bot")))) {
            job.finish().exits(0);
        }
    }

    /// Whichever of the two words this forge uses.
    pub fn word<T>(&self, on_gitlab: T, elsewhere: T) -> T {
        if self.kind == ForgeKind::GitLab { on_gitlab } else { elsewhere }
    }

    fn call(&self, user: &str, method: Method, route: &str, body: Value) -> Reply {
        let root = match self.kind {
            ForgeKind::GitHub => "v3/repos/team/blog",
            ForgeKind::GitLab => "v4/projects/team%2Fblog",
            ForgeKind::Gitea => "v1/repos/team/blog",
        };
        let client = Client::new(self.front.url()).header("content-type", "application/json");
        let client = client.header("authorization", &format!("Bearer {}", self.token(user)));
        let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
        client.exchange(method, &format!("{}/api/{root}/{route}", self.front.url()), body).unwrap()
    }

    fn list(&self, route: &str) -> Vec<Seen> {
        let mut all = Vec::new();
        for page in 1.. {
            let reply = self.call("bot", Method::GET, &format!("{route}&page={page}"), Value::Null).is(200);
            let is_issue_list = route.starts_with("issues?");
            let entries = reply.body.as_array().unwrap().iter();
            all.extend(entries.filter(|it| !is_issue_list || it["pull_request"].is_null()).map(seen));
            if reply.headers.get("x-next-page").is_none_or(|next| next.is_empty())
                && !reply.headers.get("link").is_some_and(|link| link.to_str().unwrap().contains("\"next\""))
            {
                break;
            }
        }
        all.sort_by_key(|it| it.number);
        all
    }

    pub fn open_issues(&self) -> Vec<Seen> {
        self.list(self.word("issues?state=opened", "issues?state=open"))
    }

    pub fn open_pulls(&self) -> Vec<Seen> {
        self.list(self.word("merge_requests?state=opened", "pulls?state=open"))
    }

    pub fn on_issue(&self, number: u64) -> String {
        format!("issues/{number}/{}", self.word("notes", "comments"))
    }

    pub fn on_pull(&self, number: u64) -> String {
        self.word(format!("merge_requests/{number}/notes"), self.on_issue(number))
    }

    /// `place` is from [`Rig::on_issue`] or [`Rig::on_pull`].
    pub fn comments(&self, place: &str) -> Vec<Seen> {
        self.list(&format!("{place}?"))
    }

    #[track_caller]
    pub fn comment(&self, user: &str, place: &str, text: &str) -> u64 {
        self.call(user, Method::POST, place, json!({"body": text})).is(201).id()
    }

    pub fn edit_comment(&self, user: &str, place: &str, id: u64, text: &str) {
        let route = self.word(format!("{place}/{id}"), format!("issues/comments/{id}"));
        self.call(user, self.word(Method::PUT, Method::PATCH), &route, json!({"body": text})).is(200);
    }

    pub fn open_issue(&self, user: &str, text: &str) {
        self.call(
            user,
            Method::POST,
            "issues",
            json!({"title": "A copy", self.word("description", "body"): text}),
        )
        .is(201);
    }

    /// Commits the writer's changes on a new branch, and opens a pull request.
    pub fn propose(&self, branch: &str) -> u64 {
        self.s.git(&self.s.writer, &["switch", "--create", branch]);
        self.s.commit();
        self.s.git(&self.s.writer, &["push", "--set-upstream", "origin", branch]);
        let [route, head, base] =
            self.word(["merge_requests", "source_branch", "target_branch"], ["pulls", "head", "base"]);
        let open =
            || self.call("alice", Method::POST, route, json!({"title": branch, head: branch, base: "main"}));
        seen(&patiently(open, |reply| reply.status != 404).is(201).body).number
    }

    pub fn close(&self, pull: &Seen) {
        let (method, route, body) = self.word(
            (Method::PUT, "merge_requests", json!({"state_event": "close"})),
            (Method::PATCH, "pulls", json!({"state": "closed"})),
        );
        assert!(self.call("bob", method, &format!("{route}/{}", pull.number), body).status < 300);
    }

    /// Squashes it onto the publishing branch, after the check that a review job makes.
    #[track_caller]
    pub fn merge(&self, pull: &Seen) {
        self.s.pull();
        self.s.git(&self.s.writer, &["merge", "--squash", &format!("origin/{}", pull.branch)]);
        self.s.commit();
        self.s.run(&["check", "--base", "origin/main"]).exits(0);
        self.close(pull);
        self.s.git(&self.s.writer, &["push"]);
    }

    pub fn tip_of(&self, pull: &Seen) -> String {
        self.s.git(&self.s.remote, &["rev-parse", &pull.branch])
    }

    /// An editor changes a post in wp-admin.
    pub fn retitle(&self, slug: &str, title: &str) {
        self.s.site.editor().update("posts", self.s.site.post(slug).id, json!({"title": title}));
    }

    pub fn publish_new(&self, posts: &[&str]) {
        posts.iter().for_each(|post| self.s.post(post, ""));
        self.s.merge();
        self.job("publish").exits(0);
    }
}

#[track_caller]
pub fn only(entries: Vec<Seen>) -> Seen {
    <[Seen; 1]>::try_from(entries).map(|[entry]| entry).unwrap()
}

fn seen(json: &Value) -> Seen {
    let text = |one: &Value, other: &Value| one.as_str().or(other.as_str()).unwrap_or_default().to_owned();
    Seen {
        number: ["iid", "number", "id"].iter().find_map(|key| json[key].as_u64()).unwrap(),
        text: text(&json["body"], &json["description"]),
        branch: text(&json["head"]["ref"], &json["source_branch"]),
    }
}

fn relay(server: &str, request: &Request) -> Response {
    let passed = request
        .headers()
        .iter()
        .filter(|(name, _)| ["authorization", "content-type"].contains(&name.as_str()));
    let client = passed
        .fold(Client::new(server), |it, (name, value)| it.header(name.as_str(), value.to_str().unwrap()));
    let url = format!("{server}{}", request.uri());
    let Reply { status, mut headers, bytes, .. } =
        client.exchange(request.method().clone(), &url, request.body().to_vec()).unwrap();
    headers.remove("transfer-encoding");
    let mut response = http::Response::builder().status(status).body(bytes.into()).unwrap();
    *response.headers_mut() = headers;
    response
}
