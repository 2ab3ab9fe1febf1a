//! Brings a site's posts into git: `sync`, `import`, `pull` and `rebind`. Nothing here writes to the site.
//!
//! Each gives files and `bind` decisions for one commit. No file is trusted to say what was meant: it is
//! loaded back as a run will load it, and compared with the site.

mod all;
mod behind;
mod bind;
mod choice;
mod import;
mod keys;
mod leftovers;
mod local_clone;
mod lookup;
mod naming;
mod proposal;
mod pull;
mod rebind;
mod reverts;

use std::collections::{BTreeMap, BTreeSet};

pub use all::{Synced, sync};
pub use behind::check_up_to_date;
pub use bind::{Bound, bind};
pub use choice::{Filter, LeftOut};
pub use import::{Imported, import};
pub use leftovers::leftovers;
pub use local_clone::LocalClone;
pub use pull::{Conflict, Pull, Pulled, bound_posts, pull};
pub use rebind::{Fate, Rebound, rebind};

use crate::io::wordpress::Client;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Binding, Decision};
use crate::model::plan::World;
use crate::support::clock::Clock;
use crate::support::files::{Files, read_text};
use crate::support::problem::{Problem, Result};
use crate::support::progress::Progress;

/// The repository as a person has it, and the site to read.
pub struct Sources<'a> {
    pub world: World<'a>,
    pub repository: &'a dyn LocalClone,
    /// The work tree.
    pub files: &'a dyn Files,
    pub client: &'a Client,
    pub clock: &'a dyn Clock,
    /// The email address of whoever decides.
    pub by: &'a str,
    pub progress: &'a dyn Fn(Progress),
}

/// A term's name is tied to its id once, by the first decision that uses it.
fn bind_terms_once<'a>(decisions: impl IntoIterator<Item = &'a mut Decision>) {
    let mut recorded = BTreeSet::new();
    for binding in decisions.into_iter().filter_map(|decision| decision.binding.as_mut()) {
        binding.terms.retain(|term| recorded.insert(term.clone()));
    }
}

/// Texts by path.
pub type Texts = BTreeMap<String, String>;

impl Sources<'_> {
    fn decision(&self, post: &PostId, binding: Binding) -> Decision {
        let binding = Binding { site: Some(self.world.site.url.to_string()), ..binding };
        let answers = vec![self.world.ledger.history(post).basis().to_string()];
        Decision { binding: Some(binding), ..Decision::new(Action::Bind, post, answers, self.by, self.clock) }
    }

    /// A record that cannot be read may own any of the site's posts.
    fn check_ledger(&self) -> Result<()> {
        self.world.ledger.unreadable().values().next().cloned().map_or(Ok(()), Err)
    }

    /// A binding vouches for the file that a run will see, which is the committed one.
    fn check_committed(&self, head: &dyn Files, post: &Post) -> Result<()> {
        let text = |files| read_text(files, &post.path, crate::model::content::MAX_POST_BYTES).ok();
        if text(head) == text(self.files) {
            return Ok(());
        }
        Err(Problem::new("the file has uncommitted changes")
            .in_file(&post.path)
            .hint("commit or stash them first"))
    }

    fn doing(&self, what: &str) {
        (self.progress)(Progress::Doing(&format!("{}: {what}", self.world.site.name)));
    }

    fn count(&self, done: usize, total: usize) {
        (self.progress)(Progress::Count { done, total });
    }
}
