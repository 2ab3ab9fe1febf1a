//! Checks that a change which is not merged yet leaves the ledger alone, apart from adding decisions.

use std::collections::BTreeMap;

use super::short;
use super::version::{FileVersion, Successor};
use crate::io::git::Repository;
use crate::model::config::Config;
use crate::model::ledger::file::{Name, ROOT};
use crate::support::files::{FileKind, Files};
use crate::support::problem::{Problem, Result};
use crate::support::text::shell_word;

/// A ledger file that differs from the merge base's, by more than a new decision.
struct LedgerEdit {
    old: Option<FileVersion>,
    new: Option<FileVersion>,
    /// What is at the path now, whether or not it parses.
    kind: Option<FileKind>,
    /// The undamaged versions of the file that the runners' branches have had, oldest first.
    lineage: Vec<FileVersion>,
}

/// The edits that are not yet accounted for, by path.
type Edits = BTreeMap<String, LedgerEdit>;

/// An error for each record or decision that the work tree removes, edits or forges, compared with its merge
/// base with `base`.
pub fn tampering(repository: &Repository, base: &str, own_config: &Config) -> Result<Vec<Problem>> {
    let fork = repository.merge_base(base, "HEAD")?;
    let edits = unexplained_edits(repository, base, &fork, own_config)?;
    Ok(edits.iter().filter_map(|(path, edit)| edit.problem(path, short(&fork))).collect())
}

/// Those of the changed `paths` that are not just a run's own records, as a branch from staging has them.
pub fn without_runners_records(
    repository: &Repository,
    base: &str,
    own_config: &Config,
    mut paths: Vec<String>,
) -> Result<Vec<String>> {
    if !paths.is_empty() {
        let edits = unexplained_edits(repository, base, &repository.merge_base(base, "HEAD")?, own_config)?;
        let files = repository.work_tree();
        paths.retain(|path| edits.contains_key(path) || FileVersion::read(&*files, path).is_none());
    }
    Ok(paths)
}

fn unexplained_edits(repository: &Repository, base: &str, fork: &str, own_config: &Config) -> Result<Edits> {
    let (before, after, tip) = (repository.tree(fork)?, repository.work_tree(), repository.tree(base)?);
    let mut edits = Edits::new();
    for path in repository.changed_since(fork, ROOT)? {
        let edit = LedgerEdit::between(&*before, &*after, &path);
        edits
            .extend(edit.filter(|edit| edit.new != FileVersion::read(&*tip, &path)).map(|edit| (path, edit)));
    }
    // Take the branch names from the base's config, or the change could name a branch of its own as trusted.
    let config = Config::load(&*tip).unwrap_or_else(|_| own_config.clone());
    if edits.values().any(|edit| edit.new.is_some()) {
        drop_runners_edits(repository, base, &config, &mut edits)?;
    }
    Ok(edits)
}

/// Drops the edits that only bring in a version which a runner wrote, on this branch or another.
fn drop_runners_edits(repository: &Repository, base: &str, config: &Config, edits: &mut Edits) -> Result<()> {
    let common = Vec::from_iter([base.to_owned()].into_iter().chain(repository.ledger_tip(config)?));
    drop_edits_seen_in(repository, &common, &[], ROOT, edits)?;
    for site in config.sites.values() {
        let branch = Vec::from_iter(repository.last_seen(config, &site.branch));
        drop_edits_seen_in(repository, &branch, &common, &format!("{ROOT}/{}", site.name), edits)?;
    }
    if edits.values().any(|edit| edit.new.is_some()) {
        // A clone does not fetch markers by itself. Offline, the edits stay refused.
        drop_edits_seen_in(
            repository,
            &repository.fetch_markers(config).unwrap_or_default(),
            &common,
            ROOT,
            edits,
        )?;
    }
    Ok(())
}

/// Drops the edits whose new version is in a commit that `tips` reach and `known` do not.
fn drop_edits_seen_in(
    repository: &Repository,
    tips: &[String],
    known: &[String],
    folder: &str,
    edits: &mut Edits,
) -> Result<()> {
    if tips.is_empty() || edits.is_empty() {
        return Ok(());
    }
    for revision in repository.history(tips, known, folder)? {
        for file in revision?.files {
            if let Some((edit, bytes)) = edits.get_mut(&file.path).zip(file.new) {
                edit.learn(FileVersion::parse(&file.path, &bytes));
            }
        }
    }
    edits.retain(|_, edit| !edit.is_known());
    Ok(())
}

impl LedgerEdit {
    fn between(before: &dyn Files, after: &dyn Files, path: &str) -> Option<Self> {
        let name = Name::of(path)?;
        let (old, new) = (FileVersion::read(before, path), FileVersion::read(after, path));
        let is_new_decision = old.is_none() && name.is_decision();
        (old != new && !is_new_decision).then(|| Self {
            old,
            new,
            kind: after.kind(path),
            lineage: Vec::new(),
        })
    }

    /// Adds a version from a runner's branch to the lineage, unless it has lost facts.
    fn learn(&mut self, version: Option<FileVersion>) {
        let last = self.lineage.last();
        self.lineage
            .extend(version.filter(|version| last.is_none_or(|last| last.is_preserved_in(Some(version)))));
    }

    /// Whether a runner wrote the new version, and it has a fact that the old one lacks. So a change may
    /// restore a damaged record, but not roll a sound one back.
    fn is_known(&self) -> bool {
        self.new
            .as_ref()
            .is_some_and(|new| self.lineage.contains(new) && !new.is_preserved_in(self.old.as_ref()))
    }

    fn problem(&self, path: &str, fork: &str) -> Option<Problem> {
        let version = self.old.as_ref().or(self.new.as_ref())?;
        let harm = self.old.as_ref().and_then(|old| old.harm(Successor::of(self.new.as_ref(), self.kind)));
        let cause = match (harm, &self.old) {
            (Some(harm), _) => format!("{} {harm}", version.title()),
            (None, Some(_)) => format!("{} has gained facts that no run recorded", version.title()),
            (None, None) => format!("{} was not written by a run", version.title()),
        };
        let undo = match self.old {
            Some(_) => format!("undo that with `git checkout {fork} -- {}`", shell_word(path)),
            None => "remove it, or `git fetch` if a run has just pushed it".to_owned(),
        };
        let way = match version.is_decision() {
            true => "a decision is ended by a new one, such as `slotpress release`",
            false => "only runs write records; people use `slotpress resolve`",
        };
        Some(Problem::new(cause).in_file(path).hint(format!("{undo}: {way}")))
    }
}
