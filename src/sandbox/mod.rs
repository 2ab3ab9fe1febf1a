//! A stand-in WordPress and a fault proxy, for `demo`, `drill` and tests.
//!
//! [`StandIn`] is a state machine without I/O, [`serve`] puts it on loopback, and [`Proxy`] stands before
//! it or before a real site. `tests/it/contract` holds the stand-in to what real WordPress does.

mod call;
pub mod demo;
pub mod drill;
mod fault;
mod loopback;
mod proxy;
pub mod scratch;
mod served;
mod stand_in;
mod upstream;

pub use call::{Answer, Call, Write};
pub use fault::{Canned, Fault};
pub use loopback::Loopback;
pub use proxy::Proxy;
pub use served::{Served, serve};
pub use stand_in::{
    Applied, File, PluginMode, Post, PostType, StandIn, Status, Taxonomy, Term, User, WriteKind,
};
