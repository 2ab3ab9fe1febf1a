//! An upload or a term that several posts need is made by one of them, so that it is made once.

use std::collections::BTreeMap;

use super::send::Item;
use crate::model::ids::PostId;
use crate::model::ledger::{Fate, NewTerm, Operation};
use crate::model::plan::World;
use crate::model::site::fold;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Shared {
    /// By the file's hash.
    Upload(String),
    Term(NewTerm),
    Attach(String),
}

enum Maker {
    /// An earlier write of this post is open, or was rejected for its present content.
    Unfinished(PostId),
    InThisWave,
}

pub struct Makers(BTreeMap<Shared, Maker>);

impl Shared {
    fn of(operation: &Operation) -> Option<Self> {
        let term = |term: &NewTerm| Self::Term(NewTerm { name: fold(&term.name), ..term.clone() });
        let upload = operation.upload.as_ref().map(|file| Self::Upload(file.hash.clone()));
        let attach = operation.media.as_ref().map(|file| Self::Attach(file.hash.clone()));
        upload.or(attach).or_else(|| operation.term.as_ref().map(term))
    }
}

impl Makers {
    /// The last wave's `reserve` goes out with this one.
    pub fn of(world: &World, reserve: &[Item]) -> Self {
        let mut makers = BTreeMap::new();
        for (id, history) in world.ledger.histories() {
            let tries =
                world.post(id).into_iter().flat_map(|post| history.unconfirmed_tries(&post.content_hash));
            let rejected = tries.filter(|it| {
                history
                    .attempts_in_budget(it)
                    .next()
                    .is_some_and(|last| last.fate() == Some(Fate::RejectedForGood))
            });
            let shared = history.open_operations().chain(rejected).filter_map(Shared::of);
            makers.extend(shared.map(|shared| (shared, Maker::Unfinished(id.clone()))));
        }
        let coming = reserve.iter().filter_map(|item| Shared::of(item.operation()));
        makers.extend(coming.map(|shared| (shared, Maker::InThisWave)));
        Self(makers)
    }

    /// Keeps those of one post's writes that this wave does not have yet. The error says why the post must
    /// wait for another's unfinished write.
    pub fn claim<T>(&mut self, mut writes: Vec<(Operation, T)>) -> Result<Vec<(Operation, T)>, String> {
        for (operation, _) in &writes {
            if let Some(Maker::Unfinished(other)) = Shared::of(operation).and_then(|it| self.0.get(&it))
                && *other != operation.post
            {
                return Err(format!("it needs the same {} as `{other}`", operation.kind.name()));
            }
        }
        writes.retain(|(operation, _)| {
            let earlier = Shared::of(operation).and_then(|shared| self.0.insert(shared, Maker::InThisWave));
            !matches!(earlier, Some(Maker::InThisWave))
        });
        Ok(writes)
    }
}
