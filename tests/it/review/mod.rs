//! `plan`, `preview`, `calendar` and `new`.

pub mod browser;
mod calendar;
mod pages;
mod plan;
mod preview;
