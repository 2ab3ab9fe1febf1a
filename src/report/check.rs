//! What `check` found, as text and as GitHub's annotations.

use std::collections::BTreeSet;

use super::annotation;
use crate::jobs::check::{Diagnostics, MissingTemplate};
use crate::model::tags::template_path;
use crate::support::problem::Problem;
use crate::support::text::{self, count};

/// A tag without a template is one error here, however many posts it stops.
pub fn text(found: &Diagnostics) -> String {
    let grouped: BTreeSet<_> = found.missing_templates.iter().flat_map(|it| &it.errors).collect();
    let single = found.errors.iter().filter(|error| !grouped.contains(error)).map(text::error);
    let errors = Vec::from_iter(single.chain(found.missing_templates.iter().map(missing_template)));
    let warnings = String::from_iter(found.warnings.iter().map(text::warning));
    let (posts, total) = (count(found.posts, "post"), count(errors.len(), "error"));
    format!("{warnings}{}{posts} checked, {total}\n", errors.concat())
}

/// `full_path` gives a file's path from the top of the repository, as GitHub wants it.
pub fn annotations(found: &Diagnostics, full_path: impl Fn(&str) -> String) -> String {
    let placed =
        |problem: &Problem| Problem { file: problem.file.as_deref().map(&full_path), ..problem.clone() };
    let warnings = found.warnings.iter().map(|it| annotation::warning(&placed(it)));
    warnings.chain(found.errors.iter().map(|it| annotation::error(&placed(it)))).collect()
}

fn missing_template(MissingTemplate { tag, errors }: &MissingTemplate) -> String {
    let first = errors.first().cloned().unwrap_or_else(|| tag.problem());
    let cause = format!("{} ({} in {})", first.cause, count(tag.uses, "use"), count(errors.len(), "post"));
    let hint = format!("write {}, starting from this:", template_path(&tag.name));
    let starter = String::from_iter(
        tag.starter().lines().map(|line| format!("      {line}").trim_end().to_owned() + "\n"),
    );
    text::error(&Problem { cause, ..first }.hint(hint)) + &starter
}
