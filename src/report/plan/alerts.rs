//! The warnings at the top of a plan: changes that a reviewer must not miss.

use std::time::Duration;

use serde::Serialize;

use super::changes::{Change, Named};
use crate::model::config::{Config, IdSource, Release, Site};
use crate::model::ledger::{Action, Decision};

pub const ENDS_CLASSIC: &str =
    "If this post is classic content, its new block turns it all into blocks, which may look different";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Alert {
    pub what: &'static str,
    /// The post or setting concerned. It quotes users, so it must be escaped.
    pub detail: String,
}

impl Alert {
    pub fn new(what: &'static str, detail: impl Into<String>) -> Self {
        Self { what, detail: detail.into() }
    }
}

/// The alerts for a changed config, and the changes that call for none.
pub fn of_config(old: &Config, new: &Config) -> (Vec<Alert>, Vec<Change>) {
    let (mut alerts, mut others) = (Vec::new(), Vec::new());
    let in_both = |site: &&Site| old.sites.contains_key(&site.name) && new.sites.contains_key(&site.name);
    let all = |config: &Config| {
        let own = config.sites.values().flat_map(|site| site_settings(site, in_both(&site)));
        settings(config).into_iter().chain(own).collect()
    };
    for change in Change::between(all(old), all(new)) {
        match consequence(&change, new.approvals < old.approvals) {
            Some(what) => alerts.push(Alert::new(what, format!("{}: {}", change.name, change.values()))),
            None => others.push(change),
        }
    }
    (alerts, others)
}

fn consequence(change: &Change, lowers_approvals: bool) -> Option<&'static str> {
    Some(match change.name.rsplit('.').next()? {
        _ if change.name.starts_with("forge.") => "Another forge is trusted, and will be sent FORGE_TOKEN",
        "url" if change.old.is_none() => "A site is added, and will be sent the credentials and its posts",
        "url" if change.new.is_none() => "A site is removed; its posts stay as they are",
        "url" => "The site's URL changes, so the credentials and every write go elsewhere",
        "user_env" | "password_env" | "token_env" | "headers_env" => {
            "Another variable will be sent as a credential"
        }
        "approvals" if lowers_approvals => "Fewer approvals are needed",
        "approvals_from" => "Something else counts as an approval",
        "timezone" => "The time zone changes, which moves every time that names none",
        "branch" => "Another branch is published",
        "remote" | "ledger_branch" => "The records go to another place",
        "content" | "include" | "ids" => "Posts are found or named another way",
        "release" => "Who makes posts live at their slots changes",
        "settle" => "The time that a write with no reply is given to land changes",
        "max_late" => "The limit on late posts changes",
        _ => return None,
    })
}

fn duration(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

fn settings(config: &Config) -> Named {
    // No `..`, so that a new key cannot be forgotten here.
    let Config {
        timezone,
        content,
        static_folder,
        include,
        ids,
        math,
        // Each site's own is shown.
        branch: _,
        remote,
        ledger_branch,
        approvals,
        approvals_from,
        slots: _,
        grid,
        max_late,
        theme_keys,
        authors,
        dated_slugs,
        upload_types,
        forge,
        sites: _,
    } = config;
    let grid =
        Vec::from_iter(grid.iter().map(|(&time, &days)| crate::model::config::slots::spell(time, days)))
            .join(", ");
    let values = [
        ("timezone", Some(timezone.to_string())),
        ("content", Some(format!("{content}/"))),
        ("static", static_folder.as_ref().map(|folder| format!("{folder}/"))),
        ("include", Some(include.join(", ")).filter(|names| !names.is_empty())),
        ("ids", Some(if *ids == IdSource::Name { "name" } else { "path" }.to_owned())),
        ("math", math.map(|math| math.to_string())),
        ("remote", remote.clone().or(Some("none".to_owned()))),
        ("ledger_branch", ledger_branch.clone()),
        ("approvals", Some(approvals.to_string())),
        ("approvals_from", Some(approvals_from.to_string())),
        ("slots", Some(grid).filter(|grid| !grid.is_empty())),
        ("max_late", max_late.map(duration)),
        ("authors", Some(authors.to_string()).filter(|entries| !entries.is_empty())),
        ("dated_slugs", Some(dated_slugs.join(", ")).filter(|slugs| !slugs.is_empty())),
        ("upload_types", Some(upload_types.join(", ")).filter(|types| !types.is_empty())),
        ("theme_keys", Some(theme_keys.join(", ")).filter(|keys| !keys.is_empty())),
        ("forge.kind", forge.kind.map(|kind| kind.to_string())),
        ("forge.url", forge.url.as_ref().map(|url| url.to_string())),
    ];
    values.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// For a site that is added or removed this gives only the URL, so that the plan shows a single change.
fn site_settings(site: &Site, is_in_both: bool) -> Named {
    let Site {
        name,
        url,
        branch,
        timeout,
        settle,
        attempts,
        release,
        user_env,
        password_env,
        token_env,
        headers_env,
    } = site;
    let headers =
        Vec::from_iter(headers_env.iter().map(|(header, variable)| format!("{header} = {variable}")));
    let values = [
        ("url", Some(url.to_string())),
        ("branch", Some(branch.clone())),
        ("timeout", Some(duration(*timeout))),
        ("settle", Some(duration(*settle))),
        ("attempts", Some(attempts.to_string())),
        ("release", Some(if *release == Release::Wordpress { "wordpress" } else { "slotpress" }.to_owned())),
        ("user_env", Some(user_env.clone())),
        ("password_env", Some(password_env.clone())),
        ("token_env", token_env.clone()),
        ("headers_env", Some(headers.join(", ")).filter(|headers| !headers.is_empty())),
    ];
    let shown = values.into_iter().filter(|(key, _)| is_in_both || *key == "url");
    shown.filter_map(|(key, value)| Some((format!("sites.{name}.{key}"), value?))).collect()
}

/// The warning for a decision that sets a safeguard aside.
pub fn of_decision(decision: &Decision) -> Option<&'static str> {
    Some(match decision.action {
        Action::Absent => "A lost write is declared absent; if it did arrive, there may be a duplicate",
        Action::KeepGit => "An edit made in WordPress will be overwritten",
        Action::Forget => "A post's place on the site is forgotten, so a new draft will be made",
        Action::Adopt => "A post on the site is adopted, and will be managed from git",
        // Only `rebind` gives a reason.
        Action::Bind if decision.overrides().next().is_some() && decision.reason.is_some() => {
            "The site's version, taken for an earlier one, will be replaced by git's"
        }
        Action::Bind if decision.overrides().next().is_some() => {
            "An edit made in WordPress will be replaced by its merge with git's"
        }
        Action::Release => "A hold is released",
        Action::Bind | Action::Hold | Action::Approve | Action::Retry | Action::Accept => return None,
    })
}
