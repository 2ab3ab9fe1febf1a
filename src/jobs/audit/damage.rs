//! Follows each file through history, and blames every loss on the one commit that caused it.

use std::collections::HashMap;

use super::version::{FileVersion, Harm, Successor};
use crate::io::git::FileChange;

/// One loss of facts from a ledger file.
#[derive(Debug)]
pub struct Damage {
    pub path: String,
    pub harm: Harm,
    /// The last version that had all its facts.
    pub sound: FileVersion,
    /// The commit that did the damage, then the merges that carried it on, by their places in the trail.
    pub commits: Vec<usize>,
}

/// All the damage that the walk has met so far.
#[derive(Default)]
pub struct Damages {
    pub all: Vec<Damage>,
    /// By path and content (`None` for no file): the index in `all` of the damage that left the file so. It
    /// lets a later commit or a merge be seen as carrying old damage on.
    traces: HashMap<String, HashMap<Option<Vec<u8>>, usize>>,
}

/// Whether a ledger file still has every fact that it ever had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Sound,
    Damaged,
}

impl Damages {
    /// Takes in one commit's change to one file, and notes any damage. `old` and `new` are its two sides, parsed.
    pub fn follow(
        &mut self,
        commit: usize,
        parents: &[String],
        file: &FileChange,
        [old, new]: [Option<&FileVersion>; 2],
    ) -> Condition {
        let earlier = self.trace(&file.path, &file.old);
        let Some(sound) = earlier.map(|index| &self.all[index].sound).or(old) else {
            return Condition::Sound;
        };
        let Some(harm) = sound.harm(Successor::of(new, file.new.as_ref())) else { return Condition::Sound };
        let carried = self.trace(&file.path, &file.new).filter(|_| parents.len() > 1);
        let is_no_worse = old.is_none_or(|old| old.is_preserved_in(new));
        let index = match (earlier.filter(|_| is_no_worse), carried) {
            (Some(index), _) => index,
            (_, Some(index)) => {
                self.all[index].commits.push(commit);
                index
            }
            _ => {
                self.all.push(Damage {
                    path: file.path.clone(),
                    harm,
                    sound: sound.clone(),
                    commits: vec![commit],
                });
                self.all.len() - 1
            }
        };
        self.traces.entry(file.path.clone()).or_default().insert(file.new.clone(), index);
        Condition::Damaged
    }

    fn trace(&self, path: &str, bytes: &Option<Vec<u8>>) -> Option<usize> {
        self.traces.get(path)?.get(bytes).copied()
    }
}
