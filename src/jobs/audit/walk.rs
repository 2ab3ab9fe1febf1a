//! Walks the history of HEAD and of the ledger branch, and turns what the rules find into messages.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, mpsc};

use super::damage::Damage;
use super::tenure::{SecondId, Tenure, Tenures};
use super::trail::{MissingIntent, Trail};
use super::version::{FileVersion, Harm};
use super::{Audit, AuditRule, Violation, short, slot};
use crate::io::git::{Change, Repository, Revision, UNSHALLOW};
use crate::model::config::Config;
use crate::model::ledger::file::{Name, ROOT};
use crate::model::ledger::{Ledger, Operation};
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};
use crate::support::text::{count, local_time, shell_word};

const FORGET: &str = "end the wrong binding with `slotpress resolve POST --forget --reason TEXT`";

/// Audits the ledger's whole history. Violations in `reviewed` commits and their ancestors are left out.
pub fn audit(repository: &Repository, config: &Config, reviewed: &[String]) -> Result<Audit> {
    if repository.is_shallow() {
        return Err(Problem::new(
            "this clone is shallow, so it cannot tell whether the ledger's history is sound",
        )
        .hint(UNSHALLOW));
    }
    let tips = tips(repository, config)?;
    let mut trail = follow(repository.history(&tips, &[], ROOT)?)?;
    note_intents_on_other_branches(repository, config, &tips, &mut trail)?;
    let walk = Walk { repository, config, files: repository.offline_tree("HEAD", config)?, trail };
    let (mut faults, mut warnings) = walk.outcomes_without_intent();
    faults.extend(walk.damages(&tips));
    warnings.extend(walk.restorations());
    // The ledger branch is in `walk.files` already, without its decisions.
    let known = tips
        .iter()
        .skip(2)
        .try_fold(Arc::clone(&walk.files), |files, tip| repository.with_records_of(tip, files))?;
    for site in &walk.trail.sites {
        let ledger = Ledger::load(&*known, site)?;
        faults.extend(walk.contradictions(&ledger));
        rayon::spawn(|| drop(ledger));
    }
    if !reviewed.is_empty() && !faults.is_empty() {
        let since = repository.history(&tips, reviewed, ROOT)?.map(|revision| Ok(revision?.commit));
        let since = since.collect::<Result<HashSet<_>>>()?;
        faults.retain(|violation| since.contains(&violation.commit));
    }
    faults.sort_by_key(|violation| walk.trail.place(&violation.commit));
    let blamed: HashSet<_> = faults.iter().filter(|it| !it.restored).map(|it| it.file.clone()).collect();
    let lost = repository.lost_files(config)?;
    faults.extend(lost.iter().filter(|file| !blamed.contains(&file.path)).filter_map(loss));
    Ok(Audit { commits: walk.trail.ledger_commits, faults, warnings })
}

/// Reads each commit while the one before is judged.
fn follow(mut history: impl Iterator<Item = Result<Revision>> + Send) -> Result<Trail> {
    let (mut trail, (sender, revisions)) = (Trail::default(), mpsc::sync_channel(1));
    std::thread::scope(|scope| {
        scope.spawn(move || history.all(|revision| sender.send(revision).is_ok()));
        revisions.into_iter().try_for_each(|revision| revision.map(|it| trail.follow(it)))
    })?;
    Ok(trail)
}

/// The violation for a file that only a marker still has.
fn loss(Change { path, text }: &Change) -> Option<Violation> {
    let version = FileVersion::parse(path, text.as_bytes())?;
    Some(Violation {
        rule: AuditRule::Lost,
        commit: String::new(),
        author: String::new(),
        post: version.post().to_owned(),
        file: path.clone(),
        cause: format!("{} was pushed, and the branch no longer has it as it was", version.title()),
        hint: Some("`slotpress publish` restores it from the marker".to_owned()),
        restored: false,
    })
}

/// The commits whose history is audited, HEAD first. With a ledger branch, the sites' branches count too: its
/// records may rest on decisions that HEAD does not have yet.
fn tips(repository: &Repository, config: &Config) -> Result<Vec<String>> {
    let mut tips = vec![repository.resolve("HEAD")?];
    if let Some(ledger) = repository.ledger_tip(config)? {
        tips.push(ledger);
        tips.extend(config.sites.values().filter_map(|site| repository.last_seen(config, &site.branch)));
    }
    Ok(tips)
}

/// Looks on other branches for the intents that are still missing. A squash merge, or giving up a ledger
/// branch, brings finished records over and leaves the commits with their intents behind.
fn note_intents_on_other_branches(
    repository: &Repository,
    config: &Config,
    tips: &[String],
    trail: &mut Trail,
) -> Result<()> {
    let note_intents = |trail: &mut Trail, others: Vec<String>| {
        repository
            .history(&others, tips, ROOT)?
            .try_for_each(|revision| revision.map(|it| trail.note_intents(&it)))
    };
    if !trail.missing_intents.is_empty() {
        note_intents(trail, repository.all_tips()?)?;
    }
    if !trail.missing_intents.is_empty() {
        // Offline, the violations stand, and their hint says what may clear them.
        note_intents(trail, repository.fetch_runners_tips(config).unwrap_or_default())?;
    }
    Ok(())
}

/// A finished walk through history, from which the violations are read.
struct Walk<'a> {
    repository: &'a Repository,
    config: &'a Config,
    /// HEAD's files, with the ledger branch's records.
    files: Arc<dyn Files>,
    trail: Trail,
}

impl Walk<'_> {
    /// A violation by `commit`. Without a hint, it counts as already put right.
    fn violation(
        &self,
        rule: AuditRule,
        commit: usize,
        (post, file): (&str, &str),
        cause: String,
        hint: Option<String>,
    ) -> Violation {
        let (commit, post, file) = (&self.trail.commits[commit], post.to_owned(), file.to_owned());
        let (commit, author) = (commit.id.clone(), commit.author.to_string());
        Violation { rule, commit, author, post, file, cause, restored: hint.is_none(), hint }
    }

    /// A violation for each loss of facts, unless a pull request took it back before its merge.
    fn damages(&self, tips: &[String]) -> Vec<Violation> {
        let published = self.trail.published(tips);
        let violation = |Damage { path, harm, sound, commits }: &Damage| {
            let is_restored = sound.is_preserved_in(FileVersion::read(&*self.files, path).as_ref());
            if is_restored && self.trail.restored.get(path).is_some_and(|&mended| mended > commits[0]) {
                return None;
            }
            // Until its merge, a pull request may take back a mistake, or a decision of its own.
            let is_taken_back = is_restored || sound.is_decision();
            if is_taken_back && !commits.iter().any(|commit| published.contains(commit)) {
                return None;
            }
            let rule = if *harm == Harm::Removed { AuditRule::Removed } else { AuditRule::Rewritten };
            let hint = (!is_restored).then(|| self.restore_hint(commits[0], path, sound));
            Some(self.violation(
                rule,
                commits[0],
                (sound.post(), path),
                format!("{} {harm}", sound.title()),
                hint,
            ))
        };
        self.trail.damages.all.iter().filter_map(violation).collect()
    }

    /// A warning for each commit in which a run put back what the branch had lost.
    fn restorations(&self) -> Vec<Problem> {
        let mut files = BTreeMap::new();
        self.trail.restored.values().for_each(|&commit| *files.entry(commit).or_insert(0) += 1);
        let warning = |(commit, files): (usize, usize)| {
            let (commit, files) = (short(&self.trail.commits[commit].id), count(files, "ledger file"));
            Problem::new(format!("commit {commit} restored {files} that the branch had lost"))
        };
        files.into_iter().map(warning).collect()
    }

    fn restore_hint(&self, commit: usize, path: &str, sound: &FileVersion) -> String {
        let commit = short(&self.trail.commits[commit].id);
        let has_it = |rev: &String| {
            self.repository
                .tree(rev)
                .is_ok_and(|files| sound.is_preserved_in(FileVersion::read(&*files, path).as_ref()))
        };
        match ["^", "^2"].map(|parent| format!("{commit}{parent}")).into_iter().find(has_it) {
            Some(parent) => {
                format!("restore it: `git checkout {} -- {}`", shell_word(&parent), shell_word(path))
            }
            None => "restore it from before the first commit that damaged it".to_owned(),
        }
    }

    /// A violation for each attempt without an intent, and a warning for each site where that cannot be
    /// judged.
    fn outcomes_without_intent(&self) -> (Vec<Violation>, Vec<Problem>) {
        const HINT: &str = "a runner always commits its intent first: check the post on the site, and whether \
                            history was squashed. If the record came from another branch, fetch that";
        let (mut faults, mut squashed, mut seen) = (Vec::new(), BTreeMap::new(), HashSet::new());
        for ((path, _), MissingIntent { commit, version }) in &self.trail.missing_intents {
            let site = Name::of(path).map_or("", |name| name.site);
            if !seen.insert((path, commit)) {
                continue;
            } else if version.operation().is_some_and(|operation| self.has_lost_its_branch(site, operation)) {
                *squashed.entry(site).or_insert(0) += 1;
                continue;
            }
            let cause = format!("{} has an outcome, and no earlier commit has its intent", version.title());
            faults.push(self.violation(
                AuditRule::NoIntent,
                *commit,
                (version.post(), path),
                cause,
                Some(HINT.to_owned()),
            ));
        }
        let warning = |(site, records): (&str, usize)| {
            let records = count(records, "record");
            let cause = format!(
                "cannot tell whether intents came first in {records}: their branch's commits are gone"
            );
            Problem::new(cause)
                .in_file(format!("{ROOT}/{site}"))
                .hint("merge that branch without squashing it")
        };
        (faults, squashed.into_iter().map(warning).collect())
    }

    /// Whether a record is of a staging branch that was squashed, and then reset or deleted.
    fn has_lost_its_branch(&self, site: &str, operation: &Operation) -> bool {
        let branches = BTreeSet::from_iter(self.config.sites.values().map(|site| &site.branch));
        let may_be_staging = branches.len() > 1 || !self.config.sites.contains_key(site);
        may_be_staging && self.trail.place(&operation.source).is_none()
    }

    /// The violations that take several records to see: a post with two rows, or a row or slot with two
    /// posts.
    fn contradictions(&self, ledger: &Ledger) -> Vec<Violation> {
        let (tenures, site) = (Tenures::of(ledger, &self.trail), ledger.site());
        let two_ids = tenures.second_ids().into_iter().map(|SecondId { first, second }| {
            let Tenure { post, owned, .. } = second;
            let cause =
                format!("`{post}` was given the id {owned} after {first}, with no decision between them");
            let hint = second.until.is_none().then(|| FORGET.to_owned());
            self.violation(AuditRule::TwoIds, second.from, (post, &second.path(site)), cause, hint)
        });
        let shared_rows = tenures.shared_rows().into_iter().map(|(earlier, later)| {
            let cause =
                format!("`{}` was bound to post {}, which was `{}`'s", later.post, later.owned, earlier.post);
            let hint = earlier.until.or(later.until).is_none().then(|| FORGET.to_owned());
            self.violation(AuditRule::SharedRow, later.from, (later.post, &later.path(site)), cause, hint)
        });
        let slots = tenures.shared_slots().into_iter().filter(|overlap| {
            slot::claim_stood(self.repository, ledger, overlap, &self.trail.commits[overlap.1.from].id)
        });
        let shared_slots = slots.map(|(earlier, later)| {
            let slot = local_time(later.owned, self.config.timezone);
            let cause =
                format!("`{}` was given the slot {slot}, which `{}` still owned", later.post, earlier.post);
            let hint =
                earlier.until.or(later.until).is_none().then(|| "give one of them another slot".to_owned());
            self.violation(AuditRule::SharedSlot, later.from, (later.post, &later.path(site)), cause, hint)
        });
        two_ids.chain(shared_rows).chain(shared_slots).collect()
    }
}
