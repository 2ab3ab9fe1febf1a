//! `plan`, `preview`, `calendar` and `new`.

mod browser;
mod calendar;
mod pages;
mod plan;
mod preview;
