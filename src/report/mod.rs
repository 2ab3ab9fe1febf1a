//! Values as text, JSON, Markdown and HTML. Nothing here reads or writes.

pub mod annotation;
pub mod audit;
pub mod calendar;
pub mod check;
mod columns;
pub mod crowds;
pub mod doctor;
pub mod edits;
pub mod explain;
pub mod holds;
pub mod init;
pub mod label;
pub mod log;
pub mod markdown;
pub mod plan;
pub mod preview;
pub mod rebind;
pub mod run;
pub mod show;
pub mod status;
pub mod sync;
