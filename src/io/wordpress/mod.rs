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

pub use account::Account;
pub use catalog::{Shape, Taxonomy};
pub use client::{Client, Listing, PAGE_SIZE, READS_AT_ONCE};
pub use credentials::Credentials;
pub use discovery::{Api, Discovery, discover};
pub use media::read_media;
pub use plugin::{Guard, KeyState, PluginStatus};
pub use posts::{Visible, edit_link};
pub use refusal::Refusal;
pub use reply::{Reply, WriteResult};
pub use terms::FoundTerms;
pub use write::{BATCH_LIMIT, Outgoing, Write};
