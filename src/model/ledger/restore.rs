//! Which of a marker's ledger files a branch must get back, after a force-push, a revert or a deletion.
//!
//! Every record comes back. A decision comes back only if doing without it is the greater risk: a person may
//! have reverted it on purpose, and what it allowed must then be decided again.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use toml::{Table, Value};

use super::file::{MAX_BYTES, Name, Parsed};
use super::{Action, Cause, Decision, FORMAT, Fate, History, Ledger, Moment, Record};
use crate::model::config::Config;
use crate::model::content::Content;
use crate::model::ids::PostId;
use crate::support::files::{Files, read_text};
use crate::support::problem::Result;

/// The text of each file to put back, by path.
pub type Lost = BTreeMap<String, String>;

/// The files below `folder` in `marked` that `files` must get back.
pub fn lost(marked: &dyn Files, files: &dyn Files, folder: &str) -> Result<Lost> {
    let entries = marked.list(folder)?.into_par_iter();
    let damaged = entries.filter_map(|entry| damaged(marked, files, entry.path).transpose());
    let damaged: Lost = damaged.collect::<Result<_>>()?;
    let (decisions, mut lost): (Lost, Lost) =
        damaged.into_iter().partition(|(path, _)| Name::of(path).is_some_and(|name| name.is_decision()));

    let content = LazyCell::new(|| Config::load(files).and_then(|config| Content::load(files, &config)));
    let has_file = |post: &PostId| {
        content.as_ref().map_or(true, |it| it.posts.contains_key(post) || it.broken.contains_key(post))
    };
    let sites: BTreeSet<_> = decisions.keys().filter_map(|path| Some(Name::of(path)?.site)).collect();
    for site in sites {
        let ledgers = [Ledger::load(marked, site)?, Ledger::load(files, site)?];
        for (path, text) in &decisions {
            let parsed = Name::of(path).filter(|name| name.site == site).map(|name| name.parse(text));
            let Some(Ok(Parsed::Decision(decision))) = parsed else { continue };
            let histories = ledgers.each_ref().map(|ledger| ledger.history(&decision.post));
            // An edit is undone as well, but no marker gets to say what was approved or released.
            let is_edited =
                files.kind(path).is_some() && !matches!(decision.action, Action::Approve | Action::Release);
            if is_edited || is_needed(&decision, histories, &has_file) {
                lost.insert(path.clone(), text.clone());
            }
        }
    }
    Ok(lost)
}

/// The path and the marker's text, if `files` lack any of its facts.
fn damaged(marked: &dyn Files, files: &dyn Files, path: String) -> Result<Option<(String, String)>> {
    let Some(name) = Name::of(&path) else { return Ok(None) };
    if marked.object_id(&path).is_some_and(|id| files.object_id(&path) == Some(id)) {
        return Ok(None);
    }
    let Ok(text) = read_text(marked, &path, MAX_BYTES) else { return Ok(None) };
    let now = read_text(files, &path, MAX_BYTES).ok();
    let is_intact = now.is_some_and(|now| {
        now == text || (keeps_facts(&text, &now) == Some(true) && is_well_formed(name, &now))
    });
    // What no run could read is not worth having back, or nobody could ever remove or mend it.
    let is_lost = !is_intact && is_well_formed(name, &text);
    Ok(is_lost.then_some((path, text)))
}

/// Whether this version of slotpress, or a later one, may have written the text.
fn is_well_formed(name: Name, text: &str) -> bool {
    let format = || text.parse::<Table>().ok()?.get("format")?.as_integer();
    name.parse(text).is_ok() || format().is_some_and(|format| format > i64::from(FORMAT))
}

/// Whether a removed decision must come back, given its post's history in the marker and on the branch.
fn is_needed(decision: &Decision, histories: [&History; 2], has_file: &dyn Fn(&PostId) -> bool) -> bool {
    let in_either = |test: &dyn Fn(&History) -> bool| histories.into_iter().any(test);
    match decision.action {
        Action::Approve | Action::Release => false,
        Action::Hold => !in_either(&|history| history.decided(Action::Release, &decision.id)),
        Action::Bind | Action::Forget => {
            // Without its first binding, a post that is still in git would look new.
            let has_applied =
                |moment: &Moment| matches!(moment.cause, Cause::Decision(it) if it.id == decision.id);
            let is_first = decision.action == Action::Bind
                && decision.is_answer_to(History::default().basis())
                && histories[0].moments().iter().any(has_applied);
            is_built_on(decision, histories, histories[0].decisions().len())
                || (is_first && has_file(&decision.post))
        }
        Action::Adopt | Action::Absent | Action::KeepGit | Action::Retry | Action::Accept => {
            in_either(&|history| was_acted_on(decision, history))
        }
    }
}

/// Whether a record, or a decision that the branch still has, rests on this one through at most `steps` others.
fn is_built_on(decision: &Decision, histories @ [marked, now]: [&History; 2], steps: usize) -> bool {
    let follows = |later: &&Decision| later.rebinds() && later.is_answer_to(&decision.id);
    marked.records().iter().chain(now.records()).any(|filed| *filed.record.after() == decision.id)
        || now.decisions().iter().any(|later| follows(&later))
        || (steps > 0
            && marked.decisions().iter().filter(follows).any(|it| is_built_on(it, histories, steps - 1)))
}

/// Whether a run has recorded something on the strength of an answer to a finding, a write or an attempt.
fn was_acted_on(decision: &Decision, history: &History) -> bool {
    let mut is_answered = false;
    for filed in history.records() {
        match &filed.record {
            Record::Observation(it) if it.adopts.as_ref() == Some(&decision.id) => return true,
            Record::Review(_) => continue,
            _ if decision.action == Action::Adopt => continue,
            _ if is_answered => return true,
            _ => is_answered = decision.is_answer_to(filed.record.id()),
        }
        let mut is_attempt_answered = false;
        for attempt in filed.record.operation().iter().flat_map(|operation| &operation.attempts) {
            let is_named = decision.is_answer_to(&attempt.nonce);
            if (is_attempt_answered && !is_named) || (is_named && attempt.fate() == Some(Fate::Absent)) {
                return true;
            }
            is_attempt_answered |= is_named;
        }
        is_answered |= is_attempt_answered;
    }
    false
}

/// Whether the text `new` has every fact of `old`; `None` if `old` is not TOML.
pub fn keeps_facts(old: &str, new: &str) -> Option<bool> {
    let old: Table = old.parse().ok()?;
    Some(new.parse().is_ok_and(|new| lost_key(&old, &new).is_none()))
}

/// The dotted key of the first fact in `old` that `new` lacks or has changed.
pub fn lost_key(old: &Table, new: &Table) -> Option<String> {
    old.iter().find_map(|(key, old)| Some(format!("{key}{}", lost_below(old, new.get(key))?)))
}

/// The rest of the key of the first fact in `old` that `new` lacks. Tables and lists may grow.
fn lost_below(old: &Value, new: Option<&Value>) -> Option<String> {
    match (old, new) {
        (Value::Table(old), Some(Value::Table(new))) => Some(format!(".{}", lost_key(old, new)?)),
        (Value::Array(old), Some(Value::Array(new))) => {
            old.iter().enumerate().find_map(|(index, old)| lost_below(old, new.get(index)))
        }
        _ => (Some(old) != new).then(String::new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::files::MemoryFiles;

    type File = (String, String);

    const AT: &str = "at = '2027-01-01T00:00:00Z'";

    fn finding(number: u32, after: &str, more: &str) -> File {
        let text = format!(
            "format = 1\nfinding = 'f{number}'\npost = 'tea'\nafter = '{after}'\nagent = 'ci'\n{AT}\n{more}\n\
             [evidence]\nreason = 'drift'\n"
        );
        (format!("ledger/blog/0001/tea.{number}.finding.toml"), text)
    }

    fn decision(action: &str, answers: &str) -> File {
        let text = format!(
            "format = 1\ndecision = '{action}'\naction = '{action}'\npost = 'tea'\nby = 'x'\n{AT}\n\
             answers = ['{answers}']\n"
        );
        (format!("ledger/blog/decisions/00/tea.{action}.{action}.toml"), text)
    }

    fn restored(marked: &[&File], files: &[&File]) -> Vec<File> {
        let [marked, files] = [marked, files].map(|it| MemoryFiles::from_iter(it.iter().copied().cloned()));
        lost(&marked, &files, "ledger/blog").unwrap().into_iter().collect()
    }

    #[test]
    fn a_record_comes_back_unless_the_branch_has_all_its_facts() {
        let (found, ended) = (finding(1, "start", ""), finding(1, "start", "ended = '2027-01-02T00:00:00Z'"));
        let with = |text: String| (found.0.clone(), text);
        let (garbled, respelt) = (with("<<<<<<<".into()), with(found.1.replace('\n', "\r\n")));
        let (rewritten, padded) = (finding(1, "a longer one", ""), finding(1, "start", "novel = 1"));
        for (marked, now, comes_back) in [
            (&found, None, true),
            (&ended, Some(&found), true),
            (&found, Some(&rewritten), true),
            (&found, Some(&garbled), true),
            (&found, Some(&padded), true),
            (&found, Some(&ended), false),
            (&found, Some(&respelt), false),
            (&garbled, Some(&found), false),
            (&garbled, None, false),
        ] {
            let expected = Vec::from_iter(comes_back.then(|| marked.clone()));
            assert_eq!(restored(&[marked], now.as_slice()), expected, "{marked:?} {now:?}");
        }
    }

    #[test]
    fn an_edited_decision_is_put_right_unless_it_lets_a_post_go_live() {
        for (action, comes_back) in [("hold", true), ("accept", true), ("approve", false), ("release", false)]
        {
            let restored = restored(&[&decision(action, "one")], &[&decision(action, "other")]);
            assert_eq!(restored.len(), usize::from(comes_back), "{action}");
        }
    }

    #[test]
    fn a_decision_comes_back_if_it_holds_or_a_record_rests_on_it() {
        let (first, second) = (finding(1, "start", ""), finding(2, "start", ""));
        let (after_forget, release) = (finding(2, "forget", ""), decision("release", "hold"));
        for (decision, rest, comes_back) in [
            (decision("hold", ""), vec![], true),
            (decision("hold", ""), vec![&release], false),
            (decision("approve", "hash"), vec![&first], false),
            (decision("release", "hold"), vec![&first], false),
            (decision("forget", "start"), vec![&first], false),
            (decision("forget", "start"), vec![&first, &after_forget], true),
            (decision("keep-git", "f1"), vec![&first], false),
            (decision("keep-git", "f1"), vec![&first, &second], true),
            (decision("adopt", "f1"), vec![&first, &second], false),
        ] {
            let marked = [rest.as_slice(), &[&decision]].concat();
            let expected = Vec::from_iter(comes_back.then(|| decision.clone()));
            assert_eq!(restored(&marked, &rest), expected, "{decision:?} {rest:?}");
        }
    }
}
