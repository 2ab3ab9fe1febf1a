//! Tries the config, git and each site as a run would, without changing any content.
//!
//! This file asks the questions, and `judge` says what a site's answers mean for publishing.

mod authors;
mod check;
mod judge;

use std::collections::BTreeSet;
use std::time::Duration;

pub use check::{Check, Health};

use super::check::{Diagnostics, posts_and_records};
use super::look_up;
use super::workspace::Workspace;
use crate::io::git::{GitRemote, Repository};
use crate::io::http::Http;
use crate::io::wordpress::{self, Account, Api, Client, Discovery};
use crate::model::config::{self, AuthorMap, Config, Site};
use crate::model::site::Directory;
use crate::support::clock::Clock;
use crate::support::problem::Result;
use crate::support::text::count;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// The checks that are skipped unless the site accepts the credentials.
const NEED_CREDENTIALS: [&str; 3] = ["capabilities", "batch", "guarantee"];

/// Makes a client for a site. It fails if the site's credentials are not set.
pub type MakeClient<'a> = &'a dyn Fn(&Site) -> Result<Client>;

/// The authors that one site's posts name.
struct Bylines<'a> {
    names: BTreeSet<String>,
    map: &'a AuthorMap,
}

/// Checks the repository, then the site named by `only`, or every site.
///
/// Fails only if the config cannot be read or has no such site. Any other trouble is a failed check.
pub async fn examine(
    repository: &Repository,
    only: Option<&str>,
    make_client: MakeClient<'_>,
    clock: &dyn Clock,
) -> Result<Vec<Check>> {
    let config = Config::load(&*repository.work_tree())?;
    let sites = config.select(only)?;
    let summary = format!("{} has {}", config::FILE, count(config.sites.len(), "site"));
    let workspace = Workspace::open(repository.clone(), only, clock.now());
    let mut checks = vec![Check::ok("config", summary), posts(&workspace)];
    for site in sites {
        let timing =
            site.timeout_warning().map(|warning| Check::from_problem("config", Health::Warning, warning));
        let posts = workspace.iter().flat_map(|it| it.content.posts.values());
        let names = posts.filter(|post| post.is_for(&site.name)).filter_map(|post| post.author.clone());
        let bylines = Bylines { names: names.collect(), map: &config.authors };
        let remote = [git(repository, &config, site)]
            .into_iter()
            .chain(wordpress(site, &bylines, make_client, clock).await);
        checks.extend(
            timing.into_iter().chain(remote).map(|check| Check { site: Some(site.name.clone()), ..check }),
        );
    }
    Ok(checks)
}

fn posts(workspace: &Result<Workspace>) -> Check {
    match workspace.as_ref().map(posts_and_records) {
        Ok(Diagnostics { posts, errors, .. }) if errors.is_empty() => {
            Check::ok("posts", format!("{}, no errors", count(posts, "post")))
        }
        Ok(Diagnostics { posts, errors, .. }) => {
            let summary = format!("{}, {}", count(posts, "post"), count(errors.len(), "error"));
            Check::error("posts", summary, "`slotpress check` lists them")
        }
        Err(problem) => Check::from_problem("posts", Health::Error, problem.clone()),
    }
}

fn git(repository: &Repository, config: &Config, site: &Site) -> Check {
    let remote = GitRemote::open(repository, &site.name);
    let branch = config.ledger_branch.as_ref().unwrap_or(&site.branch);
    match (remote.and_then(|remote| remote.with_time_limit(GIT_TIME_LIMIT).check_push()), &config.remote) {
        (Err(problem), _) => Check::from_problem("git", Health::Error, problem),
        (Ok(()), None) => Check::ok("git", format!("the local branch `{branch}` is the lock")),
        (Ok(()), Some(remote)) => Check::ok(
            "git",
            format!("`{remote}` accepts a dry run of a push to `{branch}` (which tries no branch rule)"),
        ),
    }
}

async fn wordpress(
    site: &Site,
    bylines: &Bylines<'_>,
    make_client: MakeClient<'_>,
    clock: &dyn Clock,
) -> Vec<Check> {
    let client = make_client(site);
    let Discovery { api, skew } =
        wordpress::discover(&site.url, client.as_ref().ok(), &Http::new(&site.url, site.timeout), clock)
            .await;
    let found = judge::api(site, &api);
    let skipped = |failed| NEED_CREDENTIALS.map(|check| Check::skipped(check, failed));
    let clock = if found.has_failed() && skew.is_none() {
        Check::skipped("clock", "api")
    } else {
        judge::clock(skew)
    };
    let mut checks = vec![found, clock];
    let client = match client {
        Ok(client) => client,
        Err(unset) => {
            checks.push(Check::from_problem("credentials", Health::Error, unset));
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
        Ok(account) => {
            checks.extend(as_user(site, &client, account).await);
            checks.extend(bylines.check(&client, account).await);
        }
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
                let hint = "see that `url` is the site's own, and let the route /wp/v2/users/me through the \
                            firewall and any security plugin";
                Check::error("credentials", problem.cause, hint)
            }
        }),
    }
}

/// The checks that need a logged-in user.
async fn as_user(site: &Site, client: &Client, account: &Account) -> Vec<Check> {
    let mut account = account.clone();
    if account.can(judge::UNFILTERED_HTML) && client.is_html_filtered().await {
        account.capabilities.remove(judge::UNFILTERED_HTML);
    }
    let mut checks = judge::account(&account);
    checks.push(judge::batch(client.can_batch().await));
    match client.prove_guard().await {
        Ok(guard) => {
            let plugin = client.plugin_status().await;
            checks.extend(judge::release(site, plugin.is_some(), client.plugin_keeps_time()));
            checks.push(judge::guarantee(site, plugin.as_ref(), guard));
        }
        Err(problem) => checks.push(Check::error(
            "guarantee",
            problem.cause,
            "try again; while this lasts, a run does without the plugin",
        )),
    }
    checks
}

impl Bylines<'_> {
    async fn check(&self, client: &Client, account: &Account) -> Vec<Check> {
        if self.names.is_empty() {
            return Vec::new();
        }
        let mut directory = Directory::default();
        let login = if account.is_known() { &account.name } else { "LOGIN" };
        match look_up::authors(&mut directory, client).await {
            Ok(()) => authors::judge(&self.names, self.map, &directory, login),
            Err(problem) => vec![Check::from_problem("authors", Health::Warning, problem)],
        }
    }
}
