//! Runs a job of the generated workflows as GitHub's runner would. Only `actions/…` are stood in for.

use std::fs;

use serde_json::Value;

use super::expression::{evaluate, expand};
use super::forge::{PROPOSAL, TOKEN};
use super::{Ci, Event, Job, Variables, entries, variables};

/// One job for each site whose condition holds.
pub fn run(ci: &Ci, name: &str, event: Event) -> Vec<Job> {
    let file = if name == "wait" { "publish" } else { name };
    let workflow = ci.yaml(&format!(".github/workflows/slotpress-{file}.yml"));
    let context = context(ci, event);
    assert!(workflow["on"].get(&context["github.event_name"]).is_some(), "the event starts no {name}");
    let starts = |(id, job): &(&String, &Value)| {
        id.starts_with(name) && job["if"].as_str().is_none_or(|condition| holds(condition, &context))
    };
    let run_job = |(_, job): (&String, &Value)| {
        let mut runner = Runner::new(ci, event, context.clone());
        let env = runner.expanded(&job["env"]);
        runner.job.env.extend(env);
        runner.steps(&job["steps"]);
        runner.job.plan = fs::read_to_string(&runner.job.env["GITHUB_STEP_SUMMARY"]).unwrap_or_default();
        runner.job
    };
    workflow["jobs"].as_object().unwrap().iter().filter(starts).map(run_job).collect()
}

fn context(ci: &Ci, event: Event) -> Variables {
    let pull_request = |head| {
        variables([
            ("github.base_ref", "main"),
            ("github.event.pull_request.number", PROPOSAL),
            ("github.event.pull_request.head.repo.full_name", head),
        ])
    };
    let (name, details) = match event {
        Event::Push(_) => ("push", Variables::new()),
        Event::Schedule => ("schedule", Variables::new()),
        Event::Proposal => ("pull_request", pull_request("team/blog")),
        Event::Fork => ("pull_request", pull_request("stranger/blog")),
        Event::Queue => {
            ("merge_group", variables([("github.event.merge_group.base_ref", "refs/heads/main")]))
        }
        Event::Comment => ("issue_comment", variables([("github.event.comment.body", "/slotpress rebind")])),
    };
    let mut context = variables([
        ("github.event_name", name),
        ("github.ref_name", event.branch()),
        ("github.server_url", "https://github.com"),
        ("github.repository", "team/blog"),
        ("github.token", TOKEN),
    ]);
    context.extend(details);
    context.extend(ci.secrets.iter().map(|(name, value)| (format!("secrets.{name}"), value.clone())));
    context
}

fn holds(condition: &str, context: &Variables) -> bool {
    !evaluate(condition.trim_start_matches("${{").trim_end_matches("}}"), context).is_empty()
}

struct Runner<'a> {
    ci: &'a Ci,
    event: Event,
    context: Variables,
    job: Job,
}

impl<'a> Runner<'a> {
    fn new(ci: &'a Ci, event: Event, mut context: Variables) -> Self {
        let mut job = Job::new(ci);
        let temp = job.env["HOME"].clone();
        job.env.extend(variables([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_API_URL", &ci.forge.api()),
            ("GITHUB_SERVER_URL", ci.forge.url()),
            ("GITHUB_REPOSITORY", "team/blog"),
            ("GITHUB_RUN_ID", "42"),
            ("GITHUB_RUN_ATTEMPT", "1"),
            ("GITHUB_OUTPUT", &format!("{temp}/output")),
            ("GITHUB_PATH", &format!("{temp}/path")),
            ("GITHUB_STEP_SUMMARY", &format!("{temp}/summary")),
            ("RUNNER_TEMP", &temp),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]));
        context.insert("runner.temp".into(), temp);
        Self { ci, event, context, job }
    }

    fn expanded(&self, map: &Value) -> Variables {
        entries(map).map(|(name, value)| (name, expand(&value, &self.context))).collect()
    }

    fn steps(&mut self, steps: &Value) {
        for step in steps.as_array().unwrap() {
            let condition = step["if"].as_str().unwrap_or("true == true");
            let runs =
                (self.job.is_green || condition.contains("cancelled()")) && holds(condition, &self.context);
            let outcome = if !runs {
                "skipped"
            } else if self.step(step) {
                "success"
            } else {
                "failure"
            };
            self.job.is_green &= outcome != "failure" || step["continue-on-error"] == true;
            self.context
                .insert(format!("steps.{}.outcome", step["id"].as_str().unwrap_or("")), outcome.into());
        }
    }

    fn step(&mut self, step: &Value) -> bool {
        let with = self.expanded(&step["with"]);
        match step["uses"].as_str().map(|action| action.split('@').next().unwrap()) {
            None => return self.script(step),
            Some("actions/checkout") => {
                self.job.check_out(self.ci, self.event, with.contains_key("fetch-depth"))
            }
            Some("actions/upload-artifact") => {
                self.job.preview =
                    fs::read_to_string(format!("{}/preview.html", with["path"])).unwrap_or_default()
            }
            Some("actions/cache/restore" | "actions/cache/save") => {}
            Some(folder) => {
                self.context.extend(with.into_iter().map(|(name, value)| (format!("inputs.{name}"), value)));
                self.job.env.insert("GITHUB_ACTION_PATH".into(), folder.into());
                self.steps(&self.ci.yaml(&format!("{folder}/action.yml"))["runs"]["steps"]);
            }
        }
        self.job.is_green || step["if"].is_string()
    }

    fn script(&mut self, step: &Value) -> bool {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression would reach the shell as code: {script}");
        let succeeded = self.job.shell(self.ci, script, &self.expanded(&step["env"])) == Some(0);
        let take = |name: &str| {
            let text = fs::read_to_string(&self.job.env[name]).unwrap_or_default();
            fs::write(&self.job.env[name], "").unwrap();
            text
        };
        let (outputs, path) = (take("GITHUB_OUTPUT"), take("GITHUB_PATH"));
        for (name, value) in outputs.lines().map(|line| line.split_once('=').unwrap()) {
            self.context
                .insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.into());
        }
        self.job.env.get_mut("PATH").unwrap().insert_str(0, &path.replace('\n', ":"));
        succeeded
    }
}
