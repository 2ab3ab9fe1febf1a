//! The only code that speaks HTTP to a site, and that says what a reply proves.

mod account;
mod catalog;
mod client;
mod credentials;
mod discovery;
mod media;
mod plugin;
mod posts;
mod refusal;
mod reply;
mod terms;
mod write;

pub use account::{Account, Author};
pub use catalog::{Shape, Taxonomy};
pub use client::{Client, Listing, PAGE_SIZE, READS_AT_ONCE};
pub use credentials::Credentials;
pub use discovery::{Api, Discovery, discover};
pub use media::SiteMedia;
pub use plugin::{Guard, KeyState, PluginStatus};
pub use posts::{SitePost, edit_link};
pub use refusal::Refusal;
pub use reply::{Answer, Reply};
pub use terms::SiteTerm;
pub use write::{BATCH_LIMIT, Outgoing, Write};
