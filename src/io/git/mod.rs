//! The only code that does git: gix for objects, the `git` program for the network and the work tree.

mod blobs;
mod commit;
mod git_remote;
mod history;
mod ledger_branch;
mod lock_repository;
mod objects;
mod overlay;
mod process;
mod remote;
mod remote_state;
mod replies;
mod repository;
mod scratch;
mod seal;
mod tree;
mod work_tree;

pub use git_remote::GitRemote;
pub use history::{ChangedPaths, FileChange, FileCommit, Revision};
pub use remote::{Change, Pushed, Remote, Snapshot};
pub use repository::{Identity, Repository, UNSHALLOW};
pub use scratch::ScratchClone;
pub use seal::SEAL;
