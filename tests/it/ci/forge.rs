//! As much of GitHub and GitLab as the jobs talk to: comments, issues, a download and git over HTTP.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use slotpress::io::http::{Request, Response};
use slotpress::sandbox::Loopback;

pub const TOKEN: &str = "forge-token-4711";
pub const BOT: &str = "github-actions[bot]";

/// Stands for a release binary, and is quicker to hash.
const BINARY: &str = concat!("#!/bin/sh\nexec '", env!("CARGO_BIN_EXE_slotpress"), "' \"$@\"\n");

/// A comment on pull request 7, or an issue.
#[derive(Clone, Debug)]
pub struct Note {
    pub author: &'static str,
    pub text: String,
    pub is_open: bool,
}

#[derive(Default)]
pub struct Notes {
    pub comments: Vec<Note>,
    pub issues: Vec<Note>,
    pub downloads: usize,
}

pub struct Forge {
    server: Loopback,
    notes: Arc<Mutex<Notes>>,
}

impl Forge {
    pub fn start(remote: &Path) -> Self {
        let (notes, remote) = (Arc::<Mutex<Notes>>::default(), PathBuf::from(remote));
        let shared = notes.clone();
        let server = Loopback::start(move |request| {
            Some(match request.uri().path().strip_prefix("/team/blog.git") {
                Some(path) => git(&remote, path, &request),
                None => api(&mut shared.lock().unwrap(), &request),
            })
        });
        Self { server: server.unwrap(), notes }
    }

    pub fn url(&self) -> &str {
        self.server.url()
    }

    pub fn source(&self) -> String {
        format!("{}/download#sha256={}", self.url(), hex::encode(Sha256::digest(BINARY)))
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap()
    }

    /// The texts of the bot's open issues.
    pub fn open_issues(&self) -> Vec<String> {
        let notes = self.notes();
        notes.issues.iter().filter(|it| it.is_open && it.author == BOT).map(|it| it.text.clone()).collect()
    }
}

fn reply(status: u16, body: impl Into<Vec<u8>>) -> Response {
    http::Response::builder().status(status).body(body.into().into()).unwrap()
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

fn api(notes: &mut Notes, request: &Request) -> Response {
    let path = Vec::from_iter(request.uri().path().split('/').skip(1));
    if path == ["download"] {
        notes.downloads += 1;
        return reply(200, BINARY);
    } else if header(request, "authorization") != format!("Bearer {TOKEN}") {
        return reply(401, "");
    }
    let (list, id, field) = match path.as_slice() {
        ["user"] => return reply(200, json!({"username": BOT}).to_string()),
        ["repos", "team", "blog", "issues", "7", "comments"] => (&mut notes.comments, &[][..], "body"),
        ["repos", "team", "blog", "issues", "comments", id @ ..] => (&mut notes.comments, id, "body"),
        ["repos", "team", "blog", "issues", id @ ..] => (&mut notes.issues, id, "body"),
        ["projects", "1", "merge_requests", "7", "notes", id @ ..] => (&mut notes.comments, id, "body"),
        ["projects", "1", "issues", id @ ..] => (&mut notes.issues, id, "description"),
        _ => return reply(404, ""),
    };
    let is_github = path[0] == "repos";
    let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let text = body[field].as_str().map(str::to_owned);
    match (request.method().as_str(), id, is_github) {
        ("GET", [], _) => return reply(200, page(list, request, field, is_github).to_string()),
        ("POST", [], _) => list.push(Note { author: BOT, text: text.unwrap(), is_open: true }),
        ("PATCH", [id], true) | ("PUT", [id], false) => {
            let note = &mut list[id.parse::<usize>().unwrap() - 1];
            note.text = text.unwrap_or(note.text.clone());
            note.is_open &=
                if is_github { body["state"] != "closed" } else { body["state_event"] != "close" };
        }
        _ => return reply(405, ""),
    }
    reply(200, "{}")
}

/// An issue is addressed by its number in the project, which is not its `id`.
fn page(list: &[Note], request: &Request, field: &str, is_github: bool) -> Value {
    let page: usize = request.uri().query().unwrap().rsplit_once("&page=").unwrap().1.parse().unwrap();
    let entry = |(note, number): (&Note, usize)| {
        let mut entry = match is_github {
            true => json!({"id": number, field: note.text, "user": {"login": note.author}}),
            false => json!({"id": number, field: note.text, "author": {"username": note.author}}),
        };
        if request.uri().path().ends_with("/issues") {
            entry[if is_github { "number" } else { "iid" }] = entry["id"].take();
            entry["id"] = json!(9000 + number);
        }
        entry
    };
    list.iter()
        .zip(1..)
        .filter(|(note, _)| note.is_open)
        .skip((page - 1) * 100)
        .take(100)
        .map(entry)
        .collect()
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
