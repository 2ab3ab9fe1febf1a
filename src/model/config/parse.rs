//! The config's tables: which keys each takes, and their defaults.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{ADD_SITE, AuthorMap, Config, ForgeTable, Site, forge, slots, values};
use crate::model::document::{Member, parse_toml, suggest};
use crate::support::problem::{Problem, Result};

const TOP_KEYS: &[&str] = &[
    "timezone",
    "content",
    "static",
    "include",
    "ids",
    "math",
    "branch",
    "remote",
    "ledger_branch",
    "approvals",
    "approvals_from",
    "slots",
    "max_late",
    "theme_keys",
    "authors",
    "dated_slugs",
    "upload_types",
    "forge",
    "sites",
];
const SITE_KEYS: &[&str] = &[
    "url",
    "branch",
    "timeout",
    "settle",
    "attempts",
    "release",
    "user_env",
    "password_env",
    "token_env",
    "headers_env",
];

/// Another value for one of these would change what a request means.
const OWN_HEADERS: &[&str] = &[
    "accept",
    "accept-encoding",
    "authorization",
    "cache-control",
    "connection",
    "host",
    "idempotency-key",
    "slotpress-expect",
    "transfer-encoding",
    "x-http-method-override",
];

pub fn config(text: &str) -> Result<Config> {
    let fields = parse_toml(text)?;
    let top = Table::new(&fields, TOP_KEYS)?;
    let branch = top.get("branch", values::git_name)?.unwrap_or_else(|| "main".into());
    let sites = top.get("sites", |member| sites(member, &branch))?.unwrap_or_default();
    let remote = top.get("remote", values::git_name)?.unwrap_or_else(|| "origin".into());
    let grid = top.get("slots", slots::read)?.unwrap_or_default();
    Ok(Config {
        timezone: top.get("timezone", values::timezone)?.ok_or_else(|| {
            Problem::new("`timezone` is missing")
                .at_line(1)
                .hint("start the file with `timezone = \"Europe/Berlin\"`, or your own")
        })?,
        content: top.get("content", values::folder)?.unwrap_or_else(|| "content".into()),
        static_folder: top.get("static", values::folder)?,
        include: top.get("include", values::underscored_folders)?.unwrap_or_default(),
        ids: top.get("ids", values::choice)?.unwrap_or_default(),
        math: top.get("math", values::choice)?,
        remote: (remote != "none").then_some(remote),
        ledger_branch: top.get("ledger_branch", |member| ledger_branch(member, &branch, &sites))?,
        approvals: top.get("approvals", |member| values::count(member, 0..=20))?.unwrap_or(0),
        approvals_from: top.get("approvals_from", values::choice)?.unwrap_or_default(),
        slots: grid.keys().copied().collect(),
        grid,
        max_late: top.get("max_late", |member| values::duration(member, "1s", "365d"))?,
        dated_slugs: top.get("dated_slugs", values::slugs)?.unwrap_or_default(),
        upload_types: top.get("upload_types", values::extensions)?.unwrap_or_default(),
        theme_keys: top.get("theme_keys", values::key_names)?.unwrap_or_default(),
        authors: top.get("authors", AuthorMap::read)?.unwrap_or_default(),
        forge: top.get("forge", forge_table)?.unwrap_or_default(),
        branch,
        sites,
    })
}

fn forge_table(member: &Member) -> Result<ForgeTable> {
    const KEYS: &[&str] = &["kind", "url"];
    let fields = member.map().ok_or_else(|| member.must_be("a table").hint("write `[forge]` on a line"))?;
    if let Some(token) = fields.iter().find(|field| field.key.to_lowercase().contains("token")) {
        return Err(token
            .problem(format!("`[forge]` takes no `{}`", token.key))
            .hint("slotpress reads FORGE_TOKEN; if a secret was committed here, revoke it"));
    }
    let table = Table::new(fields, KEYS)?;
    Ok(ForgeTable { kind: table.get("kind", values::choice)?, url: table.get("url", forge::url)? })
}

fn ledger_branch(member: &Member, branch: &str, sites: &BTreeMap<String, Site>) -> Result<String> {
    let name = values::git_name(member)?;
    if name == branch || sites.values().any(|site| site.branch == name) {
        return Err(member
            .must_be("a branch of its own")
            .hint("remove the key to keep the ledger beside the posts"));
    }
    Ok(name)
}

fn sites(member: &Member, branch: &str) -> Result<BTreeMap<String, Site>> {
    let mut sites = BTreeMap::new();
    let mut folders = BTreeMap::new();
    for entry in site_table(member)? {
        let site = site(entry, branch)?;
        if let Some(other) = folders.insert(site.name.to_lowercase(), &entry.key) {
            let cause = format!("the sites `{other}` and `{}` differ only in case", site.name);
            return Err(entry
                .problem(cause)
                .hint("rename one: on some systems they would share a ledger folder"));
        }
        sites.insert(site.name.clone(), site);
    }
    Ok(sites)
}

fn site_table(member: &Member) -> Result<&[Member]> {
    member.map().ok_or_else(|| member.problem("each site needs a table with its name").hint(ADD_SITE))
}

fn site(entry: &Member, branch: &str) -> Result<Site> {
    let table = Table::new(site_table(entry)?, SITE_KEYS)?;
    let name = values::site_name(entry)?;
    Ok(Site {
        url: table.get("url", values::url)?.ok_or_else(|| {
            entry.problem(format!("the site `{name}` has no `url`")).hint("add the address of its home page")
        })?,
        branch: table.get("branch", values::git_name)?.unwrap_or_else(|| branch.into()),
        timeout: table
            .get("timeout", |member| values::duration(member, "100ms", "1h"))?
            .unwrap_or(Duration::from_secs(60)),
        settle: table
            .get("settle", |member| values::duration(member, "1s", "7d"))?
            .unwrap_or(Duration::from_secs(600)),
        attempts: table.get("attempts", |member| values::count(member, 1..=10))?.unwrap_or(3),
        release: table.get("release", values::choice)?.unwrap_or_default(),
        user_env: table.get("user_env", values::variable)?.unwrap_or_else(|| "WP_USER".into()),
        password_env: table
            .get("password_env", values::variable)?
            .unwrap_or_else(|| "WP_APP_PASSWORD".into()),
        token_env: table.get("token_env", values::variable)?,
        headers_env: table.get("headers_env", headers)?.unwrap_or_default(),
        name,
    })
}

fn headers(member: &Member) -> Result<BTreeMap<String, String>> {
    const EXAMPLE: &str = "write `headers_env = { \"CF-Access-Client-Id\" = \"ACCESS_ID\" }`";
    let entries =
        member.map().ok_or_else(|| member.problem("`headers_env` must be a table").hint(EXAMPLE))?;
    let mut headers = BTreeMap::<String, String>::new();
    for entry in entries {
        let (name, lower) = (&entry.key, entry.key.to_ascii_lowercase());
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(entry.problem("a header's name takes letters, digits, `-` and `_`").hint(EXAMPLE));
        }
        if lower.starts_with("content-") || OWN_HEADERS.contains(&lower.as_str()) {
            return Err(entry
                .problem(format!("slotpress decides the header `{name}` itself"))
                .hint("remove it"));
        }
        if headers.keys().any(|other| other.eq_ignore_ascii_case(name)) {
            return Err(entry.problem(format!("the header `{name}` is named twice")).hint("remove one"));
        }
        headers.insert(name.clone(), values::variable(entry)?);
    }
    Ok(headers)
}

/// A TOML table that has been checked for unknown keys.
struct Table<'a>(&'a [Member]);

impl<'a> Table<'a> {
    fn new(fields: &'a [Member], keys: &[&str]) -> Result<Self> {
        match fields.iter().find(|member| !keys.contains(&member.key.as_str())) {
            Some(member) => Err(unknown(member, keys)),
            None => Ok(Self(fields)),
        }
    }

    fn get<T>(&self, key: &str, read: impl Fn(&Member) -> Result<T>) -> Result<Option<T>> {
        self.0.iter().find(|member| member.key == key).map(read).transpose()
    }
}

fn unknown(member: &Member, keys: &[&str]) -> Problem {
    let key = member.key.as_str();
    let lower = key.to_lowercase();
    if ["password", "pass", "passwd", "token", "secret"].iter().any(|word| lower.ends_with(word)) {
        return member.problem(format!("`{key}` puts a secret in git")).hint(
            "remove it and revoke the secret; slotpress reads WP_APP_PASSWORD, or the variable that \
             `password_env` or `token_env` names",
        );
    }
    let hint = match key {
        "user" | "username" => "slotpress reads WP_USER, or the variable that `user_env` names".into(),
        _ if TOP_KEYS.contains(&key) => "move it above the first `[sites.…]` line".into(),
        _ if SITE_KEYS.contains(&key) => "move it below a site's `[sites.NAME]` line".into(),
        _ => suggest(key, keys),
    };
    member.problem(format!("unknown key `{key}`")).hint(hint)
}
