//! Turns what a site answered into checks: whether publishing will work, and what to mend if not. No I/O.

use std::time::Duration;

use chrono::TimeDelta;
use humantime::format_duration;

use super::{Check, Health};
use crate::io::wordpress::{Account, Api, Guard, MAX_SKEW, PluginStatus, Refusal};
use crate::model::config::{Release, Site};

pub const UNFILTERED_HTML: &str = "unfiltered_html";

/// A larger difference moves posts noticeably off their slots.
const TOLERATED_SKEW: TimeDelta = TimeDelta::seconds(30);

/// The capabilities that the user should have, each with how bad it is to lack it and what then fails.
const CAPABILITIES: [(&str, Health, &str); 8] = [
    ("edit_posts", Health::Error, "it cannot create drafts"),
    ("publish_posts", Health::Error, "no draft can go live"),
    ("edit_published_posts", Health::Error, "live posts cannot be changed"),
    ("upload_files", Health::Warning, "a post with a local image will fail"),
    ("manage_categories", Health::Warning, "a post with a new category will fail"),
    (
        UNFILTERED_HTML,
        Health::Warning,
        "WordPress strips iframes, scripts and forms, and such a post is held",
    ),
    ("edit_others_posts", Health::Warning, "it cannot set `author`, or see and adopt others' drafts"),
    ("publish_pages", Health::Warning, "a post with `type: page` will fail"),
];

pub fn api(site: &Site, api: &Api) -> Check {
    let url = &site.url;
    let set_url = |other| format!("if the site lives there, set `url = \"{other}\"` in slotpress.toml");
    match api {
        Api::Open { other_home: None, .. } => Check::ok("api", format!("WordPress answers at {url}")),
        Api::Private => Check::ok("api", format!("WordPress answers at {url}, to its users only")),
        Api::Open { other_home: Some(other), .. } => Check::warning(
            "api",
            format!("WordPress answers at {url}, but calls itself {other}"),
            set_url(other),
        ),
        Api::Elsewhere(other) => {
            Check::error("api", format!("{url} has no API, and points to {other}"), set_url(other))
        }
        Api::Blocked(reply) => Check::error(
            "api",
            format!("{url} is WordPress, but its API gave {reply}"),
            "let requests with `?rest_route=`, or to /wp-json/, through the firewall, the cache and any security plugin",
        ),
        Api::Absent(reply) => Check::error(
            "api",
            format!("nothing at {url} looks like WordPress: {reply}"),
            "`url` must be the blog's home page, with its subfolder if it has one; \
             if it is, see that no firewall or password prompt stands before it",
        ),
        Api::Unreachable(why) => Check::error(
            "api",
            format!("no answer from {url}: {why}"),
            "check that the site is up, and its `url` in slotpress.toml",
        ),
    }
}

pub fn clock(skew: Option<TimeDelta>) -> Check {
    const HINT: &str = "compare `date -u` here and on the server, and turn on time synchronisation (NTP)";
    let Some(skew) = skew else { return Check::warning("clock", "the site's reply has no fresh date", HINT) };
    let gap = format_duration(Duration::from_secs(skew.num_seconds().unsigned_abs()));
    let effect = match skew {
        _ if skew.abs() <= TOLERATED_SKEW => {
            return Check::ok("clock", format!("the site's clock is {gap} from ours"));
        }
        _ if skew.abs() > MAX_SKEW => {
            let summary =
                format!("the site's clock is {gap} from ours, so a run writes nothing but take-downs");
            return Check::error("clock", summary, HINT);
        }
        _ if skew > TimeDelta::zero() => "ahead of ours, so a post that WordPress schedules goes live early",
        _ => "behind ours, so a post waits until that clock reaches its slot",
    };
    Check::warning("clock", format!("the site's clock is {gap} {effect}"), HINT)
}

pub fn refusal(site: &Site, refusal: Refusal) -> Check {
    const PASS_HEADER: &str = "have the host pass the Authorization header to PHP: on Apache, save \
        Settings > Permalinks or add `CGIPassAuth On` to .htaccess; check any proxy too";
    let (user, password) = (&site.user_env, &site.password_env);
    let renew =
        format!("make an application password in wp-admin, under Users > Profile, and put it in {password}");
    let (summary, hint) = match refusal {
        Refusal::UnknownLogin => {
            (format!("the site has no user with the login in {user}"), "use the login, not the display name".into())
        }
        Refusal::WrongPassword => (format!("the header arrives, but the password in {password} is wrong"), renew),
        Refusal::WrongLoginOrPassword => (
            "the login or the password is wrong: the site refuses them outside a header too".into(),
            format!("check {user}; then {renew}"),
        ),
        Refusal::NoApplicationPassword => {
            (format!("{password} is not an application password, which has 24 letters and digits"), renew)
        }
        Refusal::ApplicationPasswordsOff => (
            "application passwords are off, for the site or for this user".into(),
            "see that WordPress knows it is served over HTTPS, and that no security plugin turns them off".into(),
        ),
        Refusal::HeaderLost => {
            ("the password is right, but the Authorization header does not reach WordPress".into(), PASS_HEADER.into())
        }
        Refusal::WrongOrLost => (
            "either the password is wrong or the Authorization header is stripped; this site does not show which".into(),
            format!("see Tools > Site Health in wp-admin. If it misses the header, {PASS_HEADER}. If not, {renew}"),
        ),
        Refusal::Token => (
            format!("the site does not accept the token in {}", site.token_env.as_deref().unwrap_or_default()),
            format!("renew it, and check the plugin that reads it; if both are fine, {PASS_HEADER}"),
        ),
    };
    Check::error("credentials", summary, hint)
}

pub fn account(account: &Account) -> Vec<Check> {
    if !account.is_known() {
        let unknown = "the site hides its user routes, so they are unknown, and the plugin cannot be used";
        return vec![
            Check::ok("credentials", "the site takes them for a user who may edit posts"),
            Check::warning(
                "capabilities",
                unknown,
                "let the route /wp/v2/users/me through for logged-in users",
            ),
        ];
    }
    let known = Check::ok("credentials", format!("signed in as user {}", account.id));
    [known].into_iter().chain(capabilities(account)).collect()
}

fn capabilities(account: &Account) -> Vec<Check> {
    let lack = |(name, result, effect): (&str, Health, &str)| {
        let hint = match name {
            UNFILTERED_HTML => "if posts need these, use an Editor; on multisite only a Super Admin has it",
            _ => "give the user the Editor role",
        };
        Check {
            result,
            ..Check::warning("capabilities", format!("the user lacks {name}, so {effect}"), hint)
        }
    };
    let lacking: Vec<_> =
        CAPABILITIES.into_iter().filter(|(name, ..)| !account.can(name)).map(lack).collect();
    if lacking.is_empty() {
        return vec![Check::ok(
            "capabilities",
            "may publish, upload, create categories and post unfiltered HTML",
        )];
    }
    lacking
}

pub fn batch(works: bool) -> Check {
    match works {
        true => Check::ok("batch", "writes go in batches"),
        false => Check::warning(
            "batch",
            "batches do not work, so each write takes a request: as safe, but slower",
            "let POST requests to the route /batch/v1 through the firewall",
        ),
    }
}

pub fn guarantee(site: &Site, plugin: Option<&PluginStatus>, guard: Option<Guard>) -> Check {
    let warn =
        |why: &str, hint: &str| Check::warning("guarantee", format!("at-most-once, with holds: {why}"), hint);
    match (plugin, guard.map(|guard| guard.retention())) {
        (_, Some(kept)) if kept > site.settle * 2 => Check::ok(
            "guarantee",
            format!(
                "exactly-once: the plugin answered a repeat from its store, and keeps keys for {}",
                in_words(kept)
            ),
        ),
        (_, Some(kept)) => warn(
            &format!("the plugin keeps keys for {}, and a replay needs over twice `settle`", in_words(kept)),
            "raise SLOTPRESS_RETENTION in wp-config.php, or lower `settle`",
        ),
        (Some(plugin), None) if plugin.mode == "monitor" => warn(
            "the plugin is in monitor mode, which is not relied on",
            "once every web server has the plugin, remove SLOTPRESS_MODE from wp-config.php",
        ),
        (Some(_), None) => warn(
            "the plugin is there, but did not prove that it stops a repeat",
            "install this version's (`slotpress plugin`) on every web server, and let the Idempotency-Key header through",
        ),
        (None, None) => {
            Check::ok("guarantee", "at-most-once, with holds; `slotpress plugin` makes it exactly-once")
        }
    }
}

/// Who should keep the time. There is nothing to say of a job that does so on stock WordPress.
pub fn release(site: &Site, has_plugin: bool, keeps_time: bool) -> Option<Check> {
    const INSTALL: &str = "install this version's plugin (`slotpress plugin`), and let it enforce";
    Some(match (site.release, keeps_time) {
        (Release::Wordpress, true) => {
            Check::ok("release", "the plugin publishes and takes down on time, with no job running")
        }
        (Release::Wordpress, false) => Check::warning(
            "release",
            "WP-Cron publishes whatever a post holds at its slot, new terms show early, and `expires` needs a job",
            INSTALL,
        ),
        (Release::Slotpress, true) => Check::ok(
            "release",
            "a job waits for each slot; set `release = \"wordpress\"`, and the plugin does that as safely",
        ),
        (Release::Slotpress, false) if has_plugin => Check::ok(
            "release",
            "a job waits for each slot; this version's plugin, if it enforces, can do that instead",
        ),
        (Release::Slotpress, false) => return None,
    })
}

fn in_words(duration: Duration) -> String {
    format_duration(duration).to_string().replace("day", " day")
}
