//! The only code that does git: gix for objects, the `git` program for the network and the work tree.

mod blobs;
mod commit;
mod git_remote;
mod history;
mod ledger_branch;
mod objects;
mod overlay;
mod peer;
mod process;
mod remote;
mod replies;
mod repository;
mod scratch;
mod seal;
mod survey;
mod tree;
mod work_tree;

pub use git_remote::GitRemote;
pub use history::{Changes, FileChange, Revision, Version};
pub use remote::{Change, Pushed, Remote, Snapshot};
pub use repository::{Identity, Repository, UNSHALLOW};
pub use scratch::ScratchClone;
pub use seal::SEAL;
