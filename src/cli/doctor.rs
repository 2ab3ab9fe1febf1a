//! `slotpress doctor`.

use std::time::Duration;

use serde::Serialize;

use super::check::Findings;
use super::workspace::{self, Workspace};
use super::{Exit, Format, SiteOption, environment, terminal};
use crate::io::git::{GitRemote, Repository};
use crate::io::http::Http;
use crate::io::wordpress::{self, Account, Api, Client, Discovery};
use crate::model::config::{self, Config, Site};
use crate::report::doctor::{self, Check, Health, site as judge};
use crate::support::clock::SystemClock;
use crate::support::problem::Result;
use crate::support::text::count;

const GIT_PATIENCE: Duration = Duration::from_secs(60);
const NEED_CREDENTIALS: [&str; 3] = ["capabilities", "batch", "guarantee"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Json<'a> {
    checks: &'a [Check],
}

pub fn run(args: &Args) -> Result<Exit> {
    let checks =
        examine(args.site.name()).unwrap_or_else(|problem| vec![Check::of("config", Health::Error, problem)]);
    match args.format {
        Format::Json => terminal::print_json(&Json { checks: &checks })?,
        Format::Text => terminal::print(&doctor::text(&checks)),
    }
    Ok(if checks.iter().any(Check::has_failed) { Exit::Error } else { Exit::Done })
}

/// Fails only without a config, when there is nothing to go on with.
fn examine(only: Option<&str>) -> Result<Vec<Check>> {
    let repository = workspace::repository()?;
    let config = Config::load(&*repository.work_tree())?;
    let sites = config.select(only)?;
    let summary = format!("{} has {}", config::FILE, count(config.sites.len(), "site"));
    let mut checks = vec![Check::ok("config", summary), posts(only)];
    for site in sites {
        let timing = site.timeout_warning().map(|warning| Check::of("config", Health::Warning, warning));
        let remote =
            [git(&repository, &config, site)].into_iter().chain(environment::block_on(wordpress(site)));
        checks.extend(
            timing.into_iter().chain(remote).map(|check| Check { site: Some(site.name.clone()), ..check }),
        );
    }
    Ok(checks)
}

fn posts(site: Option<&str>) -> Check {
    match Workspace::open(site).map(|workspace| Findings::of(&workspace)) {
        Ok(Findings { posts, errors, .. }) if errors.is_empty() => {
            Check::ok("posts", format!("{}, no errors", count(posts, "post")))
        }
        Ok(Findings { posts, errors, .. }) => {
            let summary = format!("{}, {}", count(posts, "post"), count(errors.len(), "error"));
            Check::error("posts", summary, "`slotpress check` lists them")
        }
        Err(problem) => Check::of("posts", Health::Error, problem),
    }
}

fn git(repository: &Repository, config: &Config, site: &Site) -> Check {
    let remote = GitRemote::open(repository, &site.name);
    let branch = config.ledger_branch.as_ref().unwrap_or(&site.branch);
    match (remote.and_then(|remote| remote.with_time_limit(GIT_PATIENCE).check_push()), &config.remote) {
        (Err(problem), _) => Check::of("git", Health::Error, problem),
        (Ok(()), None) => Check::ok("git", format!("the local branch `{branch}` is the lock")),
        (Ok(()), Some(remote)) => Check::ok(
            "git",
            format!("`{remote}` accepts a dry run of a push to `{branch}` (which tries no branch rule)"),
        ),
    }
}

async fn wordpress(site: &Site) -> Vec<Check> {
    let Discovery { api, skew } =
        wordpress::discover(&site.url, &Http::new(&site.url, site.timeout), &SystemClock).await;
    let found = judge::api(site, &api);
    let skipped = |failed| NEED_CREDENTIALS.map(|check| Check::skipped(check, failed));
    let clock = if found.has_failed() && skew.is_none() {
        Check::skipped("clock", "api")
    } else {
        judge::clock(skew)
    };
    let mut checks = vec![found, clock];
    let client = match environment::client(site) {
        Ok(client) => client,
        Err(unset) => {
            checks.push(Check::of("credentials", Health::Error, unset));
            checks.extend(skipped("credentials"));
            return checks;
        }
    };
    // Credentials are not sent to what may be somebody else's site.
    if checks[0].has_failed() && !matches!(api, Api::Blocked(_)) {
        checks.push(Check::skipped("credentials", "api"));
        checks.extend(skipped("api"));
        return checks;
    }
    match log_in(site, &client, &api).await {
        Ok(account) => checks.extend(as_user(site, &client, account).await),
        Err(refusal) => checks.extend([refusal].into_iter().chain(skipped("credentials"))),
    }
    checks
}

async fn log_in<'a>(site: &Site, client: &'a Client, api: &Api) -> Result<&'a Account, Check> {
    match client.account().await {
        Ok(account) => Ok(account),
        Err(problem) => Err(match client.why_refused(api).await {
            Some(refusal) => judge::refusal(site, refusal),
            None => {
                let hint = "let the route /wp/v2/users/me through the firewall and any security plugin";
                Check::error("credentials", problem.cause, hint)
            }
        }),
    }
}

async fn as_user(site: &Site, client: &Client, account: &Account) -> Vec<Check> {
    let mut checks = vec![Check::ok("credentials", format!("the site takes them for user {}", account.id))];
    checks.extend(judge::capabilities(account));
    checks.push(judge::batch(client.can_batch().await));
    checks.push(match client.prove_guard().await {
        Ok(guard) => judge::guarantee(site, client.plugin_status().await.as_ref(), guard),
        Err(problem) => {
            Check::error("guarantee", problem.cause, "try again; a run stops here too, before it writes")
        }
    });
    checks
}
