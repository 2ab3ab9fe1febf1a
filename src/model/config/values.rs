//! Validates each kind of value in the config. No message quotes a value, since it could be a misplaced
//! secret.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use chrono_tz::{TZ_VARIANTS, Tz};
use strum::VariantNames;
use url::{Host, Url};

use crate::model::document::{Member, closest, suggest};
use crate::support::files::composed;
use crate::support::path::join_path;
use crate::support::problem::Result;

pub fn timezone(member: &Member) -> Result<Tz> {
    let name = member.text()?.replace(' ', "_");
    Tz::from_str_insensitive(&name).map_err(|_| {
        let names = || TZ_VARIANTS.iter().map(|zone| zone.name());
        let city = |zone: &&str| zone.rsplit('/').next().is_some_and(|city| city.eq_ignore_ascii_case(&name));
        let hint =
            match names().find(city).or_else(|| closest(&name, names().filter(|zone| zone.contains('/')))) {
                Some(zone) => format!("did you mean `{zone}`?"),
                None => "name a place, such as `Asia/Kuala_Lumpur`, or use `UTC`".into(),
            };
        member.must_be("an IANA time zone").hint(hint)
    })
}

pub fn folder(member: &Member) -> Result<String> {
    let text = member.text()?.replace('\\', "/");
    let is_absolute = text.starts_with(['/', '~']) || text.contains(':');
    match join_path("", &text) {
        Some(path) if matches!(path.split('/').next(), Some("ledger" | ".git")) => {
            Err(member.must_be("outside `ledger` and `.git`").hint("choose another folder"))
        }
        Some(path) if !is_absolute => Ok(path),
        _ => Err(member
            .must_be("a folder inside the repository")
            .hint("start from its top, as in \"site/posts\"")),
    }
}

/// The name of a branch or a remote. It must be one that git cannot take for an option, a refspec or a URL.
pub fn git_name(member: &Member) -> Result<String> {
    let name = member.text()?;
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_alphanumeric() || first == '_')
            && part.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter))
            && !(part.ends_with('.') || part.ends_with(".lock") || part.contains(".."))
    };
    if name.split('/').all(is_plain) && name != "HEAD" && !name.starts_with("refs/") {
        return Ok(name.into());
    }
    Err(member
        .must_be("a short git name, such as `main` or `origin`")
        .hint("use letters, digits and `-_./`, and start with a letter or a digit"))
}

pub fn site_name(entry: &Member) -> Result<String> {
    let name = &entry.key;
    let inside = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if (1..=64).contains(&name.len())
        && name.chars().all(inside)
        && name.trim_matches(['-', '_', '.']) == name
    {
        return Ok(name.clone());
    }
    Err(entry
        .problem("a site's name must be usable as a folder's name")
        .hint("use up to 64 ASCII letters and digits, with `-`, `_` or `.` between them"))
}

/// The name of an environment variable. Only capitals are accepted, so that a password pasted here is
/// refused, and never printed as the name of a missing variable.
pub fn variable(member: &Member) -> Result<String> {
    let name = member.text()?;
    let is_name = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if is_name && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Ok(name.into());
    }
    Err(member
        .must_be("the name of an environment variable, not its value")
        .hint("use capitals, digits and `_`, without `$`; if a secret was committed here, revoke it"))
}

pub fn url(member: &Member) -> Result<Url> {
    let url = Url::parse(member.text()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url =
        url.ok_or_else(|| member.must_be("a full address").hint("write it as \"https://blog.example.com\""))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(member
            .must_be("free of a user name and password")
            .hint("revoke the password, and set WP_USER and WP_APP_PASSWORD in the environment"));
    }
    if url.scheme() == "http" && !is_loopback(&url) {
        return Err(member
            .must_be("https, or the password would travel in the clear")
            .hint("http is for localhost, 127.0.0.1 and [::1] only"));
    }
    let inner = |part: &&str| matches!(*part, "wp-json" | "wp-admin") || part.ends_with(".php");
    if let Some(part) = url.path().split('/').find(inner) {
        return Err(member
            .must_be("the site's home page")
            .hint(format!("remove `/{part}` and what follows it")));
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(member.must_be("the site's home page").hint("remove `?` or `#` and what follows it"));
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn duration(member: &Member, least: &str, most: &str) -> Result<Duration> {
    let parse = |text| humantime::parse_duration(text).ok();
    let duration =
        parse(member.text()?).filter(|&duration| (parse(least)..=parse(most)).contains(&Some(duration)));
    duration.ok_or_else(|| {
        member
            .must_be(&format!("a duration from {least} to {most}"))
            .hint("give it a unit, as in \"90s\", \"10m\" or \"1h\"")
    })
}

pub fn count(member: &Member, range: RangeInclusive<usize>) -> Result<usize> {
    let count = member.text()?.parse().ok().filter(|count| range.contains(count));
    count.ok_or_else(|| {
        let problem = member.must_be(&format!("a whole number from {} to {}", range.start(), range.end()));
        problem.hint("remove the key to get the default")
    })
}

/// The variant of an enum that the member names.
pub fn choice<T: FromStr + VariantNames>(member: &Member) -> Result<T> {
    let word = member.text()?;
    word.parse().map_err(|_| member.must_be(&T::VARIANTS.join(" or ")).hint(suggest(word, T::VARIANTS)))
}

pub fn slugs(member: &Member) -> Result<Vec<String>> {
    member.items().map(|item| item.text().map(str::to_owned)).collect()
}

pub fn extensions(member: &Member) -> Result<Vec<String>> {
    let extension = |item: &Member| {
        let refusal = || {
            let hint = "write `upload_types = [\"svg\", \"json\"]`";
            member.must_be("a list of extensions").at_line(item.line).hint(hint)
        };
        let is_plain =
            |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let name = item.scalar().map(|name| name.trim_start_matches('.'));
        name.filter(is_plain).map(str::to_ascii_lowercase).ok_or_else(refusal)
    };
    member.items().map(extension).collect()
}

pub fn underscored_folders(member: &Member) -> Result<Vec<String>> {
    let name = |item: &Member| {
        let refusal = || {
            let hint = "write `include = [\"_notes\"]`, without paths or patterns";
            member.must_be("a list of folders' names that start with `_`").at_line(item.line).hint(hint)
        };
        let is_name = |name: &&str| name.starts_with('_') && !name.contains(['/', '\\', '*', ',']);
        item.scalar().map(|name| name.trim_end_matches('/')).filter(is_name).map(composed).ok_or_else(refusal)
    };
    member.items().map(name).collect()
}

pub fn key_names(member: &Member) -> Result<Vec<String>> {
    let name = |item: &Member| {
        let refusal = || {
            let hint = "write `theme_keys = [\"layout\", \"toc\"]`";
            member.must_be("a list of names, without patterns").at_line(item.line).hint(hint)
        };
        let is_name = |name: &&str| name.contains(char::is_alphanumeric) && !name.contains(['*', ',']);
        item.scalar().filter(is_name).map(str::to_owned).ok_or_else(refusal)
    };
    member.items().map(name).collect()
}
