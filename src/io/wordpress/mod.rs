//! The only code that speaks HTTP to a site, and that says what a reply proves.

mod account;
mod autosaves;
mod catalog;
mod client;
mod credentials;
mod discovery;
mod firewall;
mod groups;
mod labels;
mod lists;
mod media;
mod plugin;
mod posts;
mod refusal;
mod reply;
mod revisions;
mod site_clock;
mod subsite;
mod terms;
mod write;
mod xmlrpc;

pub use account::Account;
pub use catalog::{Shape, Taxonomy};
pub use client::{Client, PAGE_SIZE, READS_AT_ONCE};
pub use credentials::Credentials;
pub use discovery::{Api, Discovery, discover};
pub use groups::ById;
pub use lists::Listing;
pub use media::read_media;
pub use plugin::{Guard, KeyState, PluginStatus};
pub use posts::{Visible, edit_link};
pub use refusal::Refusal;
pub use reply::{Reply, WriteResult};
pub use site_clock::{MAX_SKEW, SiteClock};
pub use terms::FoundTerms;
pub use write::{BATCH_LIMIT, Outgoing, Write};
