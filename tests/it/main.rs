//! Every integration test, in one binary so that there is one thing to link.
//!
//! Tests that need real WordPress are ignored here; `tests/run` starts a site and includes them.

mod approvals_from_reviews;
mod approve;
mod audit;
mod check;
mod ci;
mod contract;
mod demo;
mod doctor;
mod drill;
mod forge;
mod format;
mod git;
mod history;
mod init;
mod layers;
mod log;
mod plugin;
mod proxy;
mod render;
mod repositories;
mod review;
mod rig;
mod run;
mod show;
mod sites;
mod support;
mod sync;
mod terminal;
mod transcripts;
