//! A forge that answers from a list of pull requests, in the shapes of GitHub's, GitLab's and Gitea's manuals.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use serde_json::{Value, json};

const USERS: [&str; 4] = ["alice", "bob", "carol", "eve"];

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Approve,
    Reject,
    Comment,
}

/// Opened by alice. Its number is its place in the list.
#[derive(Default)]
pub struct Pull {
    pub base: String,
    pub merged_as: Option<String>,
    /// One a minute: each push's commit, with the verdicts that followed it.
    pub pushes: Vec<(String, Vec<(&'static str, Verdict)>)>,
}

#[derive(Default)]
pub struct State {
    pub pulls: Vec<Pull>,
    pub is_down: bool,
    pub requests: usize,
}

pub struct Canned {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Canned {
    pub fn start(kind: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let forge = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = Arc::downgrade(&forge.state);
        std::thread::spawn(move || {
            listener.incoming().try_for_each(|stream| serve(stream.ok()?, kind, &state))
        });
        forge
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn serve(mut stream: TcpStream, kind: &str, state: &Weak<Mutex<State>>) -> Option<()> {
    let head =
        Vec::from_iter(BufReader::new(&stream).lines().map_while(|it| it.ok().filter(|it| !it.is_empty())));
    let path = head.first()?.split([' ', '?']).nth(1)?;
    let state = state.upgrade()?;
    let mut state = state.lock().unwrap();
    state.requests += 1;
    let route = Vec::from_iter(path.split_once("blog/")?.1.split('/'));
    let (status, body) = match answer(kind, &state.pulls, &route) {
        _ if state.is_down => (503, json!({})),
        Some(body) => (200, body),
        None => (404, json!({})),
    };
    let body = body.to_string();
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
        .ok()
}

fn user(kind: &str, name: &str) -> Value {
    let key = if kind == "gitlab" { "username" } else { "login" };
    json!({ "id": USERS.iter().position(|it| *it == name), key: name })
}

fn time(minute: usize, second: usize) -> String {
    format!("2024-01-01T00:{minute:02}:{second:02}.000Z")
}

fn answer(kind: &str, pulls: &[Pull], route: &[&str]) -> Option<Value> {
    let merged_as =
        |commit: &str| pulls.iter().zip(1..).find(|(it, _)| it.merged_as.as_deref() == Some(commit));
    let (alice, then) = (user(kind, "alice"), time(59, 0));
    let pushes = |number: &str| pulls[number.parse::<usize>().unwrap() - 1].pushes.iter().enumerate();
    let verdicts = |number| {
        Vec::from_iter(pushes(number).flat_map(|(minute, (commit, given))| {
            given
                .iter()
                .zip(1..)
                .map(move |(&(by, verdict), second)| (by, verdict, commit, time(minute, second)))
        }))
    };
    Some(match (kind, route) {
        ("github", ["commits", commit, "pulls"]) => Value::from_iter(merged_as(commit).map(|(_, number)| {
            json!({ "number": number, "user": alice, "state": "closed", "merged_at": then })
        })),
        ("gitea", ["commits", commit, "pull"]) => {
            let (Pull { base, .. }, number) = merged_as(commit)?;
            json!({ "number": number, "user": alice, "state": "closed", "merged_at": then, "merge_base": base })
        }
        ("gitlab", ["repository", "commits", commit, "merge_requests"]) => Value::from_iter(
            merged_as(commit).map(|(_, number)| json!({ "id": 900, "iid": number, "author": alice, "state": "merged" })),
        ),
        ("github" | "gitea", ["pulls", number, "reviews"]) => {
            let words = match kind {
                "github" => ["APPROVED", "CHANGES_REQUESTED", "COMMENTED"],
                _ => ["APPROVED", "REQUEST_CHANGES", "COMMENT"],
            };
            Value::from_iter(verdicts(number).into_iter().map(|(by, verdict, commit, at)| {
                json!({ "user": user(kind, by), "state": words[verdict as usize], "commit_id": commit, "submitted_at": at })
            }))
        }
        ("gitlab", ["merge_requests", number, "approvals"]) => {
            let all = verdicts(number);
            let standing = USERS.iter().filter_map(|name| {
                let (by, verdict, _, at) = all.iter().rfind(|it| it.0 == *name && it.1 != Verdict::Comment)?;
                // Bob's is written as an older GitLab does.
                let at = (*by != "bob").then_some(at);
                (*verdict == Verdict::Approve).then(|| json!({ "user": user(kind, by), "approved_at": at }))
            });
            json!({ "approved_by": Value::from_iter(standing) })
        }
        ("gitlab", ["merge_requests", number, "notes"]) => {
            Value::from_iter(verdicts(number).into_iter().map(|(by, verdict, _, at)| {
                let body = if verdict == Verdict::Reject { "requested changes" } else { "approved this merge request" };
                json!({ "author": user(kind, by), "system": verdict != Verdict::Comment, "body": body, "created_at": at })
            }))
        }
        ("gitlab", ["merge_requests", number, "versions"]) => Value::from_iter(
            pushes(number).rev().map(|(minute, (commit, _))| json!({ "head_commit_sha": commit, "created_at": time(minute, 0) })),
        ),
        ("gitlab", ["members", "all", id]) => json!({ "access_level": if *id == "3" { 20 } else { 30 }, "state": "active" }),
        ("github" | "gitea", ["collaborators", name, "permission"]) => {
            json!({ "permission": if *name == "eve" { "read" } else { "write" } })
        }
        _ => return None,
    })
}
