//! What `check` found, as text and as GitHub's annotations.

use super::annotation;
use crate::jobs::check::Diagnostics;
use crate::support::problem::Problem;
use crate::support::text::{self, count};

pub fn text(found: &Diagnostics) -> String {
    let (posts, errors) = (count(found.posts, "post"), count(found.errors.len(), "error"));
    format!("{}{posts} checked, {errors}\n", lines(found, text::warning, text::error))
}

pub fn annotations(found: &Diagnostics) -> String {
    lines(found, annotation::warning, annotation::error)
}

fn lines(found: &Diagnostics, warning: fn(&Problem) -> String, error: fn(&Problem) -> String) -> String {
    found.warnings.iter().map(warning).chain(found.errors.iter().map(error)).collect()
}
