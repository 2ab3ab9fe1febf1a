//! A throwaway real Gitea on loopback, with one repository, `team/blog`, which starts empty.
//!
//! | User | Is |
//! |---|---|
//! | `team` | the repository's owner, and the site's administrator |
//! | `bot` | an administrator of the repository, which Gitea requires of whoever reads permissions |
//! | `alice`, `bob` | writers |
//! | `eve` | a passer-by, who may read |
//!
//! A test that uses it has `real_gitea` in its path, which is how `tests/run` leaves it out where there is no
//! Gitea. [`on_real_gitea!`](super::on_real_gitea) sees to that.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Client, Reply, Running};

const PASSWORD: &str = "only-for-this-test-1A";
const NOBODY: u32 = 65534;

pub struct Gitea {
    /// Such as `http://127.0.0.1:41234`.
    pub url: String,
    tokens: BTreeMap<&'static str, String>,
    /// Dropped before its folder.
    _server: Running,
    _folder: TempDir,
}

impl Gitea {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let port = spare_port();
        let gitea = install(folder.path(), port);
        let run = |line: &str| Running::start(gitea().args(line.split(' ')), PASSWORD).finish();
        run("migrate").exits(0);
        run(&format!(
            "admin user create --admin --username team --email team@example.com --password {PASSWORD} \
             --must-change-password=false"
        ))
        .exits(0);

        let url = format!("http://127.0.0.1:{port}");
        let server = serving(Running::start(gitea().arg("web"), PASSWORD), &url);
        let mut gitea = Self { url, tokens: BTreeMap::new(), _server: server, _folder: folder };
        gitea.populate();
        gitea
    }

    fn populate(&mut self) {
        self.make_token("team");
        self.post("team", "/user/repos", json!({"name": "blog", "default_branch": "main"})).is(201);
        for (user, permission) in
            [("bot", Some("admin")), ("alice", Some("write")), ("bob", Some("write")), ("eve", None)]
        {
            let account = json!({
                "username": user, "email": format!("{user}@example.com"),
                "password": PASSWORD, "must_change_password": false,
            });
            self.post("team", "/admin/users", account).is(201);
            self.make_token(user);
            if let Some(permission) = permission {
                let route = format!("collaborators/{user}");
                self.send("team", Method::PUT, &route, json!({"permission": permission})).is(204);
            }
        }
    }

    fn make_token(&mut self, user: &'static str) {
        let client = Client::new(&self.url).login(user, PASSWORD);
        let route = format!("/users/{user}/tokens");
        let reply = self.call(client, Method::POST, &route, json!({"name": "test", "scopes": ["all"]}));
        self.tokens.insert(user, reply.is(201).body["sha1"].as_str().unwrap().to_owned());
    }

    pub fn token(&self, user: &str) -> &str {
        &self.tokens[user]
    }

    /// The repository's page, as `[forge] url` names it.
    pub fn repository(&self) -> String {
        format!("{}/team/blog", self.url)
    }

    /// The address at which `user` fetches and pushes. It holds their token.
    pub fn remote(&self, user: &str) -> String {
        self.repository().replacen("://", &format!("://{user}:{}@", self.token(user)), 1) + ".git"
    }

    pub fn get(&self, user: &str, route: &str) -> Reply {
        self.send(user, Method::GET, route, Value::Null)
    }

    pub fn post(&self, user: &str, route: &str, body: Value) -> Reply {
        self.send(user, Method::POST, route, body)
    }

    /// A route such as `pulls/1` is the repository's; one such as `/user` starts at the top of the API.
    pub fn send(&self, user: &str, method: Method, route: &str, body: Value) -> Reply {
        let client = Client::new(&self.url).header("authorization", &format!("token {}", self.token(user)));
        self.call(client, method, route, body)
    }

    fn call(&self, client: Client, method: Method, route: &str, body: Value) -> Reply {
        let within = if route.starts_with('/') { "" } else { "/repos/team/blog/" };
        let url = format!("{}/api/v1{within}{route}", self.url);
        let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
        client.header("content-type", "application/json").exchange(method, &url, body).unwrap()
    }

    /// Opens a pull request from `branch` to `main`, and returns its number.
    #[track_caller]
    pub fn propose(&self, user: &str, branch: &str) -> u64 {
        let request = json!({"head": branch, "base": "main", "title": format!("Merge {branch}")});
        // Gitea learns of a pushed branch a moment after the push.
        let reply = patiently(|| self.post(user, "pulls", request.clone()), |reply| reply.status != 404);
        reply.is(201).body["number"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn approve(&self, user: &str, number: u64) {
        self.post(user, &format!("pulls/{number}/reviews"), json!({"event": "APPROVED"})).is(200);
    }

    /// `style` is `merge`, `squash` or `rebase`.
    #[track_caller]
    pub fn merge(&self, user: &str, number: u64, style: &str) {
        self.merge_as(user, number, json!({"Do": style}));
    }

    /// Waits while Gitea is still working out whether it can merge.
    #[track_caller]
    pub fn merge_as(&self, user: &str, number: u64, options: Value) {
        let merge = || self.post(user, &format!("pulls/{number}/merge"), options.clone());
        patiently(merge, |reply| !reply.text().contains("try again later")).is(200);
    }
}

/// Asks until the answer is `ready`, and returns the last one either way.
pub fn patiently<T>(mut ask: impl FnMut() -> T, ready: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let answer = ask();
        if ready(&answer) || Instant::now() > deadline {
            return answer;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Gitea takes seconds to bind its port, so that lies below those which the system gives to other tests.
fn spare_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let next = || 20_000 + (std::process::id() % 100 * 100 + TRIED.fetch_add(1, Ordering::Relaxed)) % 10_000;
    (std::iter::repeat_with(next).take(10_000))
        .find_map(|port| TcpListener::bind(format!("127.0.0.1:{port}")).ok())
        .map(|listener| listener.local_addr().unwrap().port())
        .expect("no port is free")
}

/// Fills `folder` with the program and its settings, and returns what makes a command for it.
fn install(folder: &Path, port: u16) -> impl Fn() -> Command + use<> {
    let program = std::env::var_os("SLOTPRESS_TEST_GITEA").map(PathBuf::from);
    let program = program.expect("this test needs real Gitea: use tests/run").canonicalize().unwrap();
    // Gitea will not run as root, and `nobody` may have no way into the folder where the program is kept.
    let as_nobody = fs::metadata(folder).unwrap().uid() == 0;
    let copy = folder.join("gitea");
    fs::hard_link(&program, &copy).or_else(|_| fs::copy(&program, &copy).map(drop)).unwrap();

    let user = if as_nobody { "nobody".to_owned() } else { login() };
    let settings = (include_str!("../../forge/gitea.ini").replace("@USER@", &user))
        .replace("@PORT@", &port.to_string())
        .replace("@FOLDER@", folder.to_str().unwrap());
    let (folder, ini) = (folder.to_owned(), folder.join("app.ini"));
    fs::write(&ini, settings).unwrap();
    if as_nobody {
        [&folder, &ini].iter().for_each(|path| chown(path, Some(NOBODY), Some(NOBODY)).unwrap());
    }
    move || {
        let mut command = Command::new(&copy);
        command.current_dir(&folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &folder).env("USER", &user);
        command.arg("--work-path").arg(&folder).arg("--config").arg(&ini);
        if as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

fn login() -> String {
    String::from_utf8(Command::new("id").arg("-un").output().unwrap().stdout).unwrap().trim().to_owned()
}

fn serving(mut server: Running, url: &str) -> Running {
    let health = format!("{url}/api/healthz");
    let answers = || Client::new(url).exchange(Method::GET, &health, Vec::new()).is_ok();
    let (up, _) = patiently(|| (answers(), server.is_running()), |&(up, running)| up || !running);
    if !up {
        server.signal("KILL");
        panic!("Gitea did not start:\n{}", server.finish());
    }
    server
}
