//! Whether every author that the posts name is a user of the site. No I/O.

use std::collections::BTreeSet;

use super::{Check, Health};
use crate::model::config::AuthorMap;
use crate::model::site::Directory;
use crate::support::text::{count, some_of};

const CHECK: &str = "authors";
const SHOWN: usize = 50;

/// `login` is the user that publishes, whom the suggested line names.
pub fn judge(names: &BTreeSet<String>, map: &AuthorMap, directory: &Directory, login: &str) -> Vec<Check> {
    let (mut lacking, mut others) = (Vec::new(), BTreeSet::new());
    for name in names {
        let mapping = map.of(name);
        let Err(problem) = directory.author(name, mapping.as_ref()) else { continue };
        let is_unmapped = mapping.is_none_or(|it| it.user().is_none() && directory.may_lack_authors);
        if is_unmapped && directory.lacks_author(name) {
            lacking.push(name.as_str());
        } else {
            others.insert(problem);
        }
    }
    let mut checks =
        Vec::from_iter(others.into_iter().map(|it| Check::from_problem(CHECK, Health::Warning, it)));
    if !lacking.is_empty() {
        checks.push(lack(&lacking, map, directory.may_lack_authors, login));
    }
    if checks.is_empty() {
        checks
            .push(Check::ok(CHECK, format!("{} in the posts, each with a user", count(names.len(), "name"))));
    }
    checks
}

fn lack(names: &[&str], map: &AuthorMap, is_list_hidden: bool, login: &str) -> Check {
    // `*` is only for names that the site is known to lack.
    let (cause, added) = match is_list_hidden {
        true => ("the site hides its list of users, and shows none", names),
        false => ("the site has no user", &["*"][..]),
    };
    let mut map = map.clone();
    added.iter().for_each(|name| _ = map.insert(name, login.to_owned()));
    let shown = some_of(names.iter().copied(), SHOWN);
    Check::warning(
        CHECK,
        format!("{cause} for {}, whose posts will fail: {shown}", count(names.len(), "author")),
        format!(
            "add the users, or put this at the top of slotpress.toml; `\"NAME\" = \"LOGIN\"` maps one name\n\
             authors = {{ {map} }}"
        ),
    )
}
