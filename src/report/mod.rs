//! Values as text, JSON, Markdown and HTML. Nothing here reads or writes.

pub mod annotation;
pub mod approve;
pub mod audit;
pub mod calendar;
pub mod check;
mod columns;
pub mod doctor;
pub mod edits;
pub mod explain;
pub mod forge;
pub mod holds;
pub mod init;
pub mod label;
pub mod log;
pub mod markdown;
pub mod new;
pub mod plan;
pub mod preview;
pub mod rebind;
pub mod run;
pub mod show;
pub mod status;
pub mod sync;
