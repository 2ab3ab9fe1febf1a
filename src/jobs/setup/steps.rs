//! What is left for a person to do after `init`.

use super::jobs::{Jobs, SiteJob};
use super::workflows::{GITLAB_ENTRY, GITLAB_PIPELINE, Host};
use crate::model::config::Config;
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};

/// The steps in order, given the repository's files once `init` has written its own.
pub fn steps_left(files: &dyn Files, config: &Config, host: Option<Host>, now: Time) -> Vec<String> {
    let jobs = Jobs::of(config, now);
    if jobs.is_inert {
        return vec![
            "Add a site to slotpress.toml, delete the workflows, and run `slotpress init` again.".into(),
        ];
    }
    let mut steps = vec![
        "In WordPress, under Users > Profile, make an application password for a user with the Editor role."
            .to_owned(),
    ];
    steps.extend(jobs.sites.iter().map(|site| secrets(site, &jobs, host)));
    if host.is_some_and(|host| files.kind(&host.source_file()).is_none()) {
        steps.push(
            "Say where jobs get slotpress, or they fail: run `slotpress init --source GIT_URL#TAG`\n\
             (or URL#sha256=HEX for a binary), or set the CI variable SLOTPRESS_SOURCE."
                .into(),
        );
    }
    if host == Some(Host::Gitlab) {
        steps.extend(gitlab(files, &jobs));
    }
    let branches = jobs.branches().join(" and ");
    steps.push(format!(
        "Run `slotpress check`, then commit these files and push them to {branches}.\n\
         {} publishes every post that is due. If the site has any of them already, run `slotpress import` first.",
        if host.is_some() { "That push" } else { "From then on, each run of `slotpress publish`" }
    ));
    steps.push(protection(&branches, config.ledger_branch.as_deref(), host));
    steps
}

/// Says where to put a site's credentials.
fn secrets(site: &SiteJob, jobs: &Jobs, host: Option<Host>) -> String {
    let (names, SiteJob { name: site, branch, .. }) = (site.secrets.join(" and "), site);
    let schedules = if jobs.branches().len() > 1 { " and the default branch" } else { "" };
    match host {
        Some(Host::Github) => format!(
            "Under Settings > Environments, make `slotpress-{site}`, limit it to {branch}{schedules},\n\
             and give it the secrets {names}. (Repository secrets work too, but any branch can read those.)"
        ),
        Some(Host::Gitlab) => format!(
            "Under Settings > CI/CD > Variables, add {names},\nprotected, for the environment `slotpress-{site}`."
        ),
        None => format!("Set {names} wherever `slotpress publish` runs for the site `{site}`."),
    }
}

/// What GitLab needs set up by hand: a token, the schedules, and perhaps an `include`.
fn gitlab(files: &dyn Files, jobs: &Jobs) -> Vec<String> {
    let publish = jobs.schedule.publish.iter().map(|cron| ("publish", &cron.line));
    let schedules = publish.chain([("reconcile", &jobs.schedule.reconcile)]);
    let schedules: String =
        schedules.map(|(name, line)| format!("\n  slotpress {name:9}   {line}")).collect();
    let mut steps = vec![
        "Make an access token with the api and write_repository scopes, and add it as SLOTPRESS_API_TOKEN,\n\
         protected and masked, for the environments `slotpress-*`."
            .to_owned(),
        format!("Under Build > Pipeline schedules, add these descriptions and patterns, in UTC:{schedules}"),
    ];
    if !read_text(files, GITLAB_ENTRY, 1 << 20).is_ok_and(|text| text.contains(GITLAB_PIPELINE)) {
        steps.push(format!(
            "In {GITLAB_ENTRY}, add `- local: {GITLAB_PIPELINE}` under `include:`.\n\
             Its jobs are in the stages `test` and `deploy`."
        ));
    }
    steps
}

/// Says how to protect the publishing branches, and still let runners push their records.
fn protection(branches: &str, ledger_branch: Option<&str>, host: Option<Host>) -> String {
    let way_past = match host {
        Some(Host::Github) => "put a deploy key on the bypass list and store it as SLOTPRESS_DEPLOY_KEY",
        Some(Host::Gitlab) => "let the token's user push",
        None => "let the runner push",
    };
    let records = match ledger_branch {
        Some(ledger) => {
            format!("Records go to {ledger}: let the jobs push to it, and let nobody delete or rewrite it.")
        }
        None => format!("Records go there too, so {way_past},\nor set `ledger_branch` in slotpress.toml."),
    };
    format!("Turn on branch protection for {branches}: require a review, and forbid force pushes.\n{records}")
}
