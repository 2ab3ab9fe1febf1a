//! What the jobs talk to: the mock of GitHub's or GitLab's API, and git over HTTP.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::Method;
use serde_json::{Value, json};
use slotpress::io::forge::ForgeKind;
use slotpress::io::http::{Request, Response};
use slotpress::sandbox::Loopback;

use crate::forge::mock::Mock;
use crate::support::{Client, Reply};

pub const TOKEN: &str = "token-of-bot";
/// The number of the pull request from the branch `proposal`, which is open from the start.
pub const PROPOSAL: &str = "1";

pub struct Forge {
    server: Loopback,
    is_gitlab: bool,
}

impl Forge {
    pub fn start(host: &str, remote: &Path) -> Self {
        let kind = host.parse().unwrap();
        let (mock, remote) = (Mutex::new(Mock::new(kind)), PathBuf::from(remote));
        let server = Loopback::start(move |request| {
            Some(match request.uri().path().strip_prefix("/team/blog.git") {
                Some(path) => git(&remote, path, &request),
                None => mock.lock().unwrap().serve(&request),
            })
        });
        let forge = Self { server: server.unwrap(), is_gitlab: kind == ForgeKind::GitLab };
        let [route, head, base] =
            forge.word(["merge_requests", "source_branch", "target_branch"], ["pulls", "head", "base"]);
        forge.call(Method::POST, route, json!({"title": "A post", head: "proposal", base: "main"})).is(201);
        forge
    }

    pub fn url(&self) -> &str {
        self.server.url()
    }

    pub fn api(&self) -> String {
        format!("{}/api/{}", self.url(), self.word("v4", "v3"))
    }

    pub fn open_issues(&self) -> Vec<String> {
        let issues = self.list(self.word("issues?state=opened", "issues?state=open"));
        issues.iter().filter(|issue| issue["pull_request"].is_null()).map(text).collect()
    }

    /// All but the [`PROPOSAL`].
    pub fn open_pull_requests(&self) -> Vec<String> {
        let pulls = self.list(self.word("merge_requests?state=opened", "pulls?state=open"));
        pulls.iter().map(text).filter(|text| !text.is_empty()).collect()
    }

    pub fn comments_on_proposal(&self) -> Vec<String> {
        let route =
            self.word(format!("merge_requests/{PROPOSAL}/notes"), format!("issues/{PROPOSAL}/comments"));
        self.list(&route).iter().map(text).collect()
    }

    /// A writer comments on the newest issue.
    pub fn comment(&self, text: &str) {
        let number = &self.list("issues")[0][self.word("iid", "number")];
        let route = format!("issues/{number}/{}", self.word("notes", "comments"));
        self.call(Method::POST, &route, json!({"body": text})).is(201);
    }

    fn word<T>(&self, on_gitlab: T, on_github: T) -> T {
        if self.is_gitlab { on_gitlab } else { on_github }
    }

    fn list(&self, route: &str) -> Vec<Value> {
        serde_json::from_value(self.call(Method::GET, route, Value::Null).is(200).body).unwrap()
    }

    fn call(&self, method: Method, route: &str, body: Value) -> Reply {
        let url = format!("{}/{}/{route}", self.api(), self.word("projects/team%2Fblog", "repos/team/blog"));
        let alice = Client::new(self.url()).header("authorization", "Bearer token-of-alice");
        alice.exchange(method, &url, body.to_string().into()).unwrap()
    }
}

fn text(entry: &Value) -> String {
    entry["body"].as_str().or(entry["description"].as_str()).unwrap_or_default().to_owned()
}

fn reply(status: u16, body: impl Into<Vec<u8>>) -> Response {
    http::Response::builder().status(status).body(body.into().into()).unwrap()
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

fn git(remote: &Path, path: &str, request: &Request) -> Response {
    if header(request, "authorization")
        != format!("Basic {}", BASE64_STANDARD.encode(format!("slotpress:{TOKEN}")))
    {
        let mut challenge = reply(401, "");
        challenge.headers_mut().insert("www-authenticate", "Basic".parse().unwrap());
        return challenge;
    }
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", remote).stdin(Stdio::piped()).stdout(Stdio::piped());
    backend.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "slotpress"),
        ("PATH_INFO", path),
        ("REQUEST_METHOD", request.method().as_str()),
        ("QUERY_STRING", request.uri().query().unwrap_or_default()),
        ("CONTENT_TYPE", header(request, "content-type")),
        ("HTTP_CONTENT_ENCODING", header(request, "content-encoding")),
        ("GIT_PROTOCOL", header(request, "git-protocol")),
    ]);
    let mut backend = backend.spawn().unwrap();
    backend.stdin.take().unwrap().write_all(request.body()).unwrap();
    let output = backend.wait_with_output().unwrap().stdout;
    let end = memchr::memmem::find(&output, b"\r\n\r\n").unwrap();
    let head = String::from_utf8_lossy(&output[..end]);
    let content_type = head.lines().find_map(|line| line.strip_prefix("Content-Type: ")).unwrap();
    let mut response = reply(200, &output[end + 4..]);
    response.headers_mut().insert("content-type", content_type.parse().unwrap());
    response
}
