//! The warnings for keys of front matter that have no effect.

use std::collections::{BTreeMap, BTreeSet};

use super::source::Source;
use crate::support::problem::Problem;
use crate::support::text::some_of;

const SHOWN_KEYS: usize = 20;
const SHOWN_FILES: usize = 5;
/// Hugo's and Jekyll's.
const ADDRESS_KEYS: [&str; 2] = ["url", "permalink"];

/// Keys that the same files have share a warning. The rarest come first, since they are the likeliest slips.
pub fn warnings(sources: &[Source]) -> Vec<Problem> {
    let mut files = BTreeMap::<&str, BTreeSet<&str>>::new();
    for source in sources {
        for key in &source.theme_keys {
            files.entry(key).or_default().insert(&source.path);
        }
    }
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for (key, paths) in files {
        groups.entry((paths.len(), Vec::from_iter(paths))).or_default().push(key);
    }
    groups.into_iter().map(|((_, paths), keys)| warning(&paths, keys)).collect()
}

fn warning(paths: &[&str], keys: Vec<&str>) -> Problem {
    let hint = match keys.iter().find(|key| ADDRESS_KEYS.contains(key)) {
        Some(key) => format!("`{key}` sets no address here, but `slug` does; list the old theme's keys"),
        None => "if they are a theme's, list them".to_owned(),
    };
    let cause = format!("keys with no effect: {}", some_of(keys, SHOWN_KEYS));
    let problem = match paths {
        [only] => Problem::new(cause).in_file(*only),
        _ => Problem::new(format!("{cause}; in {}", some_of(paths.iter().copied(), SHOWN_FILES))),
    };
    problem.hint(format!("{hint} in `theme_keys` in slotpress.toml"))
}
