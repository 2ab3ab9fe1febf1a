//! Gathers what is wrong in the work tree, for `check` and `doctor`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::workspace::Workspace;
use super::{audit, setup};
use crate::model::content::Content;
use crate::model::plan;
use crate::model::tags::UnknownTag;
use crate::support::problem::Problem;

#[derive(Default, Serialize)]
pub struct Diagnostics {
    /// How many posts were checked.
    pub posts: usize,
    pub errors: BTreeSet<Problem>,
    pub warnings: Vec<Problem>,
    /// Those of `errors` that one template would mend, by tag.
    #[serde(skip)]
    pub missing_templates: Vec<MissingTemplate>,
}

pub struct MissingTemplate {
    /// All its uses together.
    pub tag: UnknownTag,
    /// One for each post that it stops.
    pub errors: BTreeSet<Problem>,
}

fn missing_templates(content: &Content) -> Vec<MissingTemplate> {
    let mut by_name = BTreeMap::<_, MissingTemplate>::new();
    for (path, tag) in &content.unknown_tags {
        let first = || MissingTemplate { tag: tag.clone(), errors: BTreeSet::new() };
        let missing = by_name.entry(&tag.name).and_modify(|it| it.tag.add(tag)).or_insert_with(first);
        missing.errors.insert(tag.problem().in_file(path));
    }
    by_name.into_values().collect()
}

/// What reading the posts and records turned up, and the conflicts between posts.
pub fn posts_and_records(workspace: &Workspace) -> Diagnostics {
    let content = &workspace.content;
    let mut errors: BTreeSet<_> = content.broken.values().flatten().cloned().collect();
    for world in workspace.worlds() {
        errors.extend(plan::conflicts(&world).into_values());
        errors.extend(world.ledger.unreadable().values().cloned());
    }
    Diagnostics {
        posts: content.posts.len() + content.broken.len(),
        errors,
        warnings: content.warnings.clone(),
        missing_templates: missing_templates(content),
    }
}

/// [`posts_and_records`], with advice on the set-up. With a `base` revision, a record or decision that the
/// branch has changed is an error too.
pub fn everything(workspace: &Workspace, base: Option<&str>) -> Diagnostics {
    let Workspace { repository, config, content, now, .. } = workspace;
    let (mut found, of_workflows) = rayon::join(
        || {
            let mut found = posts_and_records(workspace);
            found.warnings.extend(content.order_warnings(*now));
            found.warnings.extend(content.math_warning(config));
            found.warnings.extend(plan::filtered_tags(content));
            found
        },
        || workflow_warnings(workspace).unwrap_or_default(),
    );
    found.warnings.extend(of_workflows);
    found.warnings.extend(workspace.worlds().flat_map(|world| plan::warnings(&world)));
    if let Some(base) = base {
        found
            .errors
            .extend(audit::tampering(repository, base, config).unwrap_or_else(|problem| vec![problem]));
    }
    found
}

fn workflow_warnings(workspace: &Workspace) -> Option<Vec<Problem>> {
    let Workspace { repository, config, now, .. } = workspace;
    let top = repository.at_top().ok()?.work_tree();
    let stale = setup::stale_workflows(&*top, config, repository.folder(), *now);
    Some([stale, setup::unreached_times(workspace, &*top)].concat())
}
