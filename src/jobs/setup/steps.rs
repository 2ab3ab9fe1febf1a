//! What is left for a person to do after `init`.

use std::collections::BTreeSet;

use super::Setup;
use super::jobs::{Jobs, SiteJob};
use super::workflows::{GITEA_WORKFLOWS, GITHUB_WORKFLOWS, GITLAB_ENTRY, Host, gitlab_pipeline, has_folder};
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};

/// How many schedules a project may have on GitLab.com's Free plan.
const FREE_SCHEDULES: usize = 10;

/// The steps in order, given the files at the repository's top once `init` has written its own.
pub fn steps_left(files: &dyn Files, setup: &Setup, now: Time) -> Vec<String> {
    let (config, host) = (&setup.config, setup.host);
    let jobs = Jobs::of(config, &setup.folder, now);
    if jobs.is_inert {
        return vec![
            "Add a site to slotpress.toml, delete the workflows, and run `slotpress init` again.".into(),
        ];
    }
    let mut steps = vec![
        "In WordPress, under Users > Profile, make an application password for a user with the Editor role."
            .to_owned(),
    ];
    if jobs.sites.iter().any(|site| site.hands_over) {
        steps.push(
            "Run `slotpress plugin --zip > slotpress.zip`, and upload that file under Plugins > Add New.\n\
             Without the plugin, visitors can list new tags early, and posts expire only with the daily job."
                .to_owned(),
        );
    }
    steps.extend(jobs.sites.iter().map(|site| secrets(site, &jobs, host)));
    if host.is_some_and(|host| files.kind(&host.source_file()).is_none()) {
        steps.push(
            "Say where jobs get slotpress, or they fail: run `slotpress init --source GIT_URL#TAG`\n\
             (or URL#sha256=HEX for a binary), or set the CI variable SLOTPRESS_SOURCE."
                .into(),
        );
    }
    steps.extend(match host {
        Some(Host::Github) => github(),
        Some(Host::Gitlab) => gitlab(files, &jobs),
        Some(Host::Gitea) => gitea(files, &jobs),
        None => Vec::new(),
    });
    if let Some(host) = host {
        steps.extend(uncached_build(files, setup, host));
    }
    let branches = jobs.branches().join(" and ");
    steps.push(format!(
        "Run `slotpress check`, then commit these files and push them to {branches}.\n\
         {} publishes every post that is due. If the site has any of them already, run `slotpress import --bind` first.",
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
        Some(Host::Gitea) => format!(
            "Under Settings > Actions > Secrets, add {names}.\n(Anyone who can push a branch can read those.)"
        ),
        None => format!("Set {names} wherever `slotpress publish` runs for the site `{site}`."),
    }
}

fn github() -> Vec<String> {
    vec![
        "Under Settings > Actions > General, allow GitHub Actions to create pull requests.\n\
         (Or add a bot account's token to the environment as FORGE_TOKEN: then their checks start by themselves.)"
            .to_owned(),
    ]
}

/// What GitLab needs set up by hand: a token, the schedules, and perhaps an `include`.
fn gitlab(files: &dyn Files, jobs: &Jobs) -> Vec<String> {
    let schedules = jobs.gitlab_schedules();
    let lines: String = schedules.iter().map(|schedule| format!("\n  {schedule}")).collect();
    let mut scheduling = format!(
        "Under Build > Pipeline schedules, add these descriptions and patterns, in UTC:{lines}\n\
         Each of them also answers comments. For quicker answers, add one described as `slotpress notify`."
    );
    if schedules.len() > FREE_SCHEDULES {
        scheduling += &format!(
            "\nGitLab.com's Free plan allows {FREE_SCHEDULES}: there, set `release = \"wordpress\"`, which needs one."
        );
    }
    let mut steps = vec![
        "Make an access token with the api and write_repository scopes, and add it as FORGE_TOKEN,\n\
         protected and masked, for the environments `slotpress-*`."
            .to_owned(),
        scheduling,
    ];
    let pipeline = gitlab_pipeline(&jobs.folder);
    if !read_text(files, GITLAB_ENTRY, 1 << 20).is_ok_and(|text| text.contains(&pipeline)) {
        steps.push(format!(
            "In {GITLAB_ENTRY}, add `- local: {pipeline}` under `include:`.\n\
             Its jobs are in the stages `test` and `deploy`. Give each job of your own that has no rules\n\
             `extends: .not on slotpress schedules`, or those schedules run it too."
        ));
    }
    steps
}

fn gitea(files: &dyn Files, jobs: &Jobs) -> Vec<String> {
    let mut steps = vec![
        "Make a bot account an administrator of the repository, and add its token as the secret FORGE_TOKEN,\n\
         with the scopes write:repository, write:issue and read:user."
            .to_owned(),
        "Turn on Actions for the repository, with a runner that has the label `ubuntu-latest`.".to_owned(),
    ];
    let names = Vec::from_iter(jobs.sites.iter().flat_map(|site| &site.secrets));
    if BTreeSet::from_iter(&names).len() < names.len() {
        steps.push(
            "Sites that name the same secret get the same value. To part them, set `user_env` and `password_env`."
                .to_owned(),
        );
    }
    if has_folder(files, GITHUB_WORKFLOWS) && has_folder(files, GITEA_WORKFLOWS) {
        steps.push(format!(
            "Gitea ignores {GITHUB_WORKFLOWS} now that {GITEA_WORKFLOWS} exists. Move the workflows that it should run."
        ));
    }
    steps
}

/// Only GitHub keeps a pull request's cache away from the jobs that have secrets.
fn uncached_build(files: &dyn Files, setup: &Setup, host: Host) -> Option<String> {
    let path = host.source_file();
    (setup.builds(files) == Some(true) && host != Host::Github).then(|| {
        format!(
            "Put a binary's URL#sha256=HEX in {path}. As it stands, each job builds slotpress,\n\
             which takes Rust and several minutes."
        )
    })
}

/// Says how to protect the publishing branches, and still let runners push their records.
fn protection(branches: &str, ledger_branch: Option<&str>, host: Option<Host>) -> String {
    let way_past = match host {
        Some(Host::Github) => {
            "store a deploy key as SLOTPRESS_DEPLOY_KEY and let it bypass the review.\nA bypass covers a whole ruleset, so block force pushes in a second one"
        }
        Some(Host::Gitlab) => "let the token's user push",
        Some(Host::Gitea) => "put the bot alone on the list of those who may push",
        None => "let the runner push",
    };
    let records = match ledger_branch {
        Some(ledger) => {
            format!(
                "slotpress pushes its own commits to {ledger}: let the jobs push to it, and let nobody delete or rewrite it."
            )
        }
        None => format!(
            "slotpress pushes its own commits there, so {way_past}.\nOr set `ledger_branch` in slotpress.toml."
        ),
    };
    format!("Turn on branch protection for {branches}: require a review, and forbid force pushes.\n{records}")
}
