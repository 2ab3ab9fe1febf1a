//! Runs a job of the generated pipeline as GitLab's runner would.

use std::fs;

use regex::Regex;
use serde_json::Value;

use super::forge::{PROPOSAL, TOKEN};
use super::{Ci, Event, Job, Variables, entries, variables};

/// One job for each row of the matrix that a rule admits.
pub fn run(ci: &Ci, name: &str, event: Event) -> Vec<Job> {
    let pipeline = ci.yaml(ci.yaml(".gitlab-ci.yml")["include"][0]["local"].as_str().unwrap());
    let job = extended(&pipeline, &format!("slotpress {name}"));
    let rows = job["parallel"]["matrix"].as_array().cloned().unwrap_or(vec![Value::Null]);
    let rows = rows.iter().map(|row| {
        predefined(ci, name, event)
            .into_iter()
            .chain(entries(&job["variables"]))
            .chain(entries(row))
            .collect()
    });
    let is_admitted = |env: &Variables| {
        let mut rules = job["rules"].as_array().unwrap().iter();
        rules
            .find(|rule| holds(rule["if"].as_str().unwrap(), env))
            .is_some_and(|rule| rule["when"] != "never")
    };
    rows.filter(is_admitted).map(|env| run_row(ci, &job, event, env)).collect()
}

fn extended(pipeline: &Value, name: &str) -> Value {
    let mut job = pipeline[name]["extends"].as_str().map(|base| extended(pipeline, base)).unwrap_or_default();
    for (key, value) in pipeline[name].as_object().unwrap() {
        job[key] = value.clone();
    }
    job
}

fn predefined(ci: &Ci, name: &str, event: Event) -> Variables {
    let url = ci.forge.url();
    let schedule = name.replace("wait", "publish");
    let mut env = variables([
        ("GITLAB_CI", "true"),
        ("CI_API_V4_URL", &ci.forge.api()),
        ("CI_SERVER_URL", url),
        ("CI_PROJECT_PATH", "team/blog"),
        ("CI_PROJECT_URL", &format!("{url}/team/blog")),
        ("CI_JOB_ID", "42"),
        ("CI_JOB_URL", &format!("{url}/team/blog/-/jobs/42")),
    ]);
    env.extend(match event {
        Event::Push(branch) => variables([("CI_PIPELINE_SOURCE", "push"), ("CI_COMMIT_BRANCH", branch)]),
        Event::Schedule | Event::Comment => variables([
            ("CI_PIPELINE_SOURCE", "schedule"),
            ("CI_COMMIT_BRANCH", "main"),
            ("CI_PIPELINE_SCHEDULE_DESCRIPTION", &format!("slotpress {schedule}")),
        ]),
        Event::Queue => panic!("only GitHub has such an event"),
        Event::Proposal | Event::Fork => variables([
            ("CI_PIPELINE_SOURCE", "merge_request_event"),
            ("CI_MERGE_REQUEST_IID", PROPOSAL),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &ci.s.tip()),
            ("SLOTPRESS_COMMENT_TOKEN", if event == Event::Fork { "" } else { TOKEN }),
        ]),
    });
    env
}

fn holds(condition: &str, env: &Variables) -> bool {
    let value = |word: &str| match word.strip_prefix('$') {
        Some(name) => env.get(name).cloned().unwrap_or_default(),
        None => word[1..word.len() - 1].to_owned(),
    };
    condition.split(" && ").all(|test| match Vec::from_iter(test.splitn(3, ' '))[..] {
        [left, "==", right] => value(left) == value(right),
        [left, "=~", pattern] => Regex::new(&value(pattern)).unwrap().is_match(&value(left)),
        _ => panic!("an unknown kind of rule: {test}"),
    })
}

fn run_row(ci: &Ci, definition: &Value, event: Event, env: Variables) -> Job {
    let mut job = Job::new(ci);
    job.check_out(ci, event, env.get("GIT_DEPTH").is_some_and(|depth| depth == "0"));
    ci.s.git(&job.folder, &["checkout", "--detach"]);
    job.env.extend(env);
    job.env.insert("CI_PROJECT_DIR".into(), job.folder.display().to_string());
    if definition["environment"].is_object() {
        assert!(
            definition["cache"].is_null(),
            "a merge request can write to the cache of a job with secrets"
        );
        job.env.extend(ci.secrets.clone().into_iter().chain(variables([("FORGE_TOKEN", TOKEN)])));
    }
    let script = |keys: &[&str]| {
        let lines = keys.iter().filter_map(|key| definition[key].as_array()).flatten();
        lines.map(|line| format!("{}\n", line.as_str().unwrap())).collect::<String>()
    };
    job.is_green = job.shell(ci, &script(&["before_script", "script"]), &Variables::new()) == Some(0);
    let status = variables([("CI_JOB_STATUS", if job.is_green { "success" } else { "failed" })]);
    let after = job.shell(ci, &script(&["after_script"]), &status);
    let is_installed = job.folder.join(".slotpress-cache/bin/slotpress").exists();
    assert_eq!(after == Some(0), is_installed, "{}", job.log);
    if let Some(artifact) = definition["artifacts"]["paths"][0].as_str() {
        let read = |name| fs::read_to_string(job.folder.join(artifact).join(name)).unwrap_or_default();
        (job.plan, job.preview) = (read("plan.md"), read("preview.html"));
    }
    job
}
