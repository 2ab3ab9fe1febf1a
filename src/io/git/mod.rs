//! All of slotpress's access to git: gix for objects, and the `git` program for the network and the work
//! tree.
//!
//! [`Repository`] answers questions about a clone and makes a person's commits. [`Remote`] is how a run
//! fetches content and pushes records, and [`GitRemote`] implements it.

mod blobs;
mod branches;
mod commit;
mod git_remote;
mod history;
mod ledger_branch;
mod lfs;
mod lock_repository;
mod losses;
mod marker;
mod merges;
mod objects;
mod overlay;
mod process;
mod proposals;
mod remote;
mod remote_state;
mod replies;
mod repository;
mod scratch;
mod seal;
mod tree;
mod unfinished;
mod watched;
mod work_tree;

pub use branches::OtherBranch;
pub use commit::Resumed;
pub use git_remote::GitRemote;
pub use history::{ChangedPaths, FileChange, FileCommit, RESTORED, Revision};
pub use merges::Mainline;
pub use proposals::Proposals;
pub use remote::{Change, Pushed, Remote, Snapshot};
pub use repository::{Identity, Repository, UNSHALLOW};
pub use scratch::ScratchClone;
pub use seal::SEAL;
