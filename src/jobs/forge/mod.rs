//! What slotpress keeps on a forge: a site's issue, answers to the comments on it, and pull requests.

mod command;
mod edits;
mod issue;
mod requests;
mod timeliness;
mod tip;

pub use edits::{EditsProposal, Proposed};
pub use issue::{Finding, Kept, SiteIssue};
pub use requests::Request;
pub use timeliness::Watermark;
pub use tip::Tip;
