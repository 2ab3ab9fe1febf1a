//! `plan`, `preview`, `calendar`, `status` and `new`.

pub mod browser;
mod calendar;
mod editorial;
mod pages;
mod plan;
mod preview;
mod status;
mod writers;
