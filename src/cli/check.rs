//! `slotpress check`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::workspace::Workspace;
use super::{Exit, Format, SiteOption, environment, terminal};
use crate::jobs::{audit, setup};
use crate::model::plan;
use crate::report::annotation;
use crate::support::problem::{Problem, Result};
use crate::support::text::{self, count};

#[derive(clap::Args)]
pub struct Args {
    /// Also refuse changes to records and decisions, counted from the merge base with this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Default, Serialize)]
pub struct Findings {
    pub posts: usize,
    pub errors: BTreeSet<Problem>,
    warnings: Vec<Problem>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let findings = match Workspace::open(args.site.name()) {
        Ok(workspace) => {
            Findings::of(&workspace).with_advice(&workspace).since(args.base.as_deref(), &workspace)
        }
        Err(problem) => Findings { errors: [problem].into(), ..Findings::default() },
    };
    match args.format {
        Format::Json => terminal::print_json(&findings)?,
        Format::Text => {
            if environment::variable("GITHUB_ACTIONS").is_some() {
                terminal::print_verbatim(&findings.lines(annotation::warning, annotation::error));
            }
            let (posts, errors) = (count(findings.posts, "post"), count(findings.errors.len(), "error"));
            terminal::print(&format!(
                "{}{posts} checked, {errors}\n",
                findings.lines(text::warning, text::error)
            ));
        }
    }
    Ok(if findings.errors.is_empty() { Exit::Done } else { Exit::Error })
}

impl Findings {
    pub fn of(workspace: &Workspace) -> Self {
        let content = &workspace.content;
        let mut errors: BTreeSet<_> = content.broken.values().flatten().cloned().collect();
        for world in workspace.worlds() {
            errors.extend(
                plan::conflicts(&world).into_values().chain(world.ledger.unreadable().values().cloned()),
            );
        }
        Self { posts: content.posts.len() + content.broken.len(), errors, warnings: content.warnings.clone() }
    }

    fn with_advice(mut self, workspace: &Workspace) -> Self {
        self.warnings.extend(workspace.content.late_parents(workspace.now));
        self.warnings.extend(plan::filtered_tags(&workspace.content));
        self.warnings.extend(setup::stale_workflows(&*workspace.files, &workspace.config, workspace.now));
        self.warnings.extend(workspace.worlds().flat_map(|world| plan::warnings(&world)));
        self
    }

    fn since(mut self, base: Option<&str>, Workspace { repository, config, .. }: &Workspace) -> Self {
        if let Some(base) = base {
            self.errors
                .extend(audit::tampering(repository, base, config).unwrap_or_else(|problem| vec![problem]));
        }
        self
    }

    fn lines(&self, warning: fn(&Problem) -> String, error: fn(&Problem) -> String) -> String {
        self.warnings.iter().map(warning).chain(self.errors.iter().map(error)).collect()
    }
}
