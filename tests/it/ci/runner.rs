//! A runner for a real Gitea. Gitea decides which jobs start, with which secrets; act runs each.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::gitea::patiently;
use crate::support::{Client, Gitea, Running};

/// What act reads from `GITHUB_…` variables, by its name in a task's context.
const CONTEXT: [&str; 9] = [
    "repository",
    "ref",
    "ref_name",
    "base_ref",
    "head_ref",
    "server_url",
    "api_url",
    "run_id",
    "run_attempt",
];

pub struct Runner {
    client: Client,
    url: String,
    /// Must show in no log.
    secret: String,
}

/// A job that has run.
pub struct Ran {
    pub is_green: bool,
    pub log: String,
    folder: TempDir,
}

impl Runner {
    pub fn register(gitea: &Gitea) -> Self {
        let reply = gitea.post("team", "actions/runners/registration-token", Value::Null).is(200);
        let mut runner = Self {
            client: Client::new(&gitea.url).header("content-type", "application/json"),
            url: format!("{}/api/actions/runner.v1.RunnerService", gitea.url),
            secret: gitea.token("bot").to_owned(),
        };
        let request = json!({"name": "act", "labels": ["ubuntu-latest"], "token": reply.body["token"]});
        let registered = runner.call("Register", request);
        for name in ["uuid", "token"] {
            let value = registered["runner"][name].as_str().unwrap();
            runner.client = runner.client.header(&format!("x-runner-{name}"), value);
        }
        runner
    }

    /// Works through the queue as far as the job of this id that `actor` caused, which must end as `is_green` says.
    /// On the way, only `notify` may have anything to do, since the bot's own comments start it too.
    #[track_caller]
    pub fn run(&self, id: &str, actor: &str, is_green: bool) -> Ran {
        loop {
            let task = patiently(|| self.call("FetchTask", json!({}))["task"].take(), Value::is_object);
            assert!(task.is_object(), "Gitea started no {id} for {actor}");
            let Some(ran) = self.work(&task) else { continue };
            let (found, cause) = (text(&task, "job"), text(&task, "actor"));
            if (found, cause) == (id, actor) {
                assert_eq!(ran.is_green, is_green, "{}", ran.log);
                return ran;
            }
            let is_echo = found.starts_with("notify") && cause == "bot" && ran.is_green;
            assert!(is_echo, "{found} for {cause} came before {id} for {actor}:\n{}", ran.log);
        }
    }

    /// `None` if the job's condition skips it. So is one that the clock started: a test must not depend on the hour.
    fn work(&self, task: &Value) -> Option<Ran> {
        let ran = (text(task, "event_name") != "schedule").then(|| self.act(task));
        let ran = ran.filter(|ran| !ran.is_green || ran.log.contains("Set up job"));
        let result = match &ran {
            None => "RESULT_SKIPPED",
            Some(Ran { is_green: true, .. }) => "RESULT_SUCCESS",
            Some(_) => "RESULT_FAILURE",
        };
        self.call("UpdateTask", json!({"state": {"id": task["id"], "result": result}}));
        ran
    }

    fn act(&self, task: &Value) -> Ran {
        let variable =
            |name: &str| (format!("GITHUB_{}", name.to_uppercase()), text(task, name).trim_end_matches('/'));
        let mut env = BTreeMap::from(CONTEXT.map(variable));
        env.extend([("SHA_REF".into(), text(task, "sha")), ("GITEA_ACTIONS".into(), "true")]);

        let folder = TempDir::new().unwrap();
        let workflow = BASE64_STANDARD.decode(task["workflowPayload"].as_str().unwrap()).unwrap();
        fs::write(folder.path().join("workflow.yml"), workflow).unwrap();
        for (name, value) in [
            ("event.json", &task["context"]["event"]),
            ("env.yml", &json!(env)),
            ("secrets.yml", &task["secrets"]),
            ("vars.yml", &task["vars"]),
        ] {
            fs::write(folder.path().join(name), value.to_string()).unwrap();
        }
        let mut act = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/forge/act"));
        act.arg(folder.path()).arg(text(task, "event_name"));
        act.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        let finished = Running::start(&mut act, &self.secret).finish();
        Ran { is_green: finished.code == Some(0), log: finished.text(), folder }
    }

    fn call(&self, method: &str, request: Value) -> Value {
        let url = format!("{}/{method}", self.url);
        self.client.exchange(Method::POST, &url, request.to_string().into()).unwrap().is(200).body
    }
}

impl Ran {
    #[track_caller]
    pub fn artifact(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join("artifacts").join(path))
            .unwrap_or_else(|error| panic!("{path}: {error}\n{}", self.log))
    }
}

fn text<'a>(task: &'a Value, name: &str) -> &'a str {
    task["context"][name].as_str().unwrap()
}
