//! `slotpress plan`.

use super::{Exit, SiteOption, environment, forge, terminal, workspace};
use crate::io::forge::{Marker, Thread};
use crate::jobs::plan::sent_versions;
use crate::jobs::workspace::Workspace;
use crate::report::forge::plan_comment;
use crate::report::plan::{self, Plan, markdown};
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Show what changed since the merge base with this revision, not all that is left to do
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also keep the plan as one comment on this pull request; needs FORGE_TOKEN
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u64).range(1..))]
    comment: Option<u64>,
    /// How the job's `check` ended: with any word but `success`, the comment says that it failed
    #[arg(long, value_name = "WORD", requires = "comment")]
    check: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(base) = args.comment.and(args.base.as_deref()) {
        fetch_history(base).iter().for_each(terminal::warning);
    }
    let mut page = String::new();
    let shown = with_plan(args, |plan| {
        page.extend(args.comment.map(|_| markdown::render(plan)));
        print(plan, args.format)
    });
    // The pull request would otherwise show no plan, or an outdated one.
    if let Err(problem) = &shown {
        page = markdown::failure(problem);
        if args.format == Format::Markdown {
            terminal::print_markdown(&page);
        }
    }
    let Some(number) = args.comment else { return shown };
    let shown = shown.inspect_err(terminal::error);
    environment::block_on(comment(args, number, &page)).map(|()| shown.unwrap_or(Exit::Error))
}

/// A job's checkout has neither the base nor the commits that lead to it.
fn fetch_history(base: &str) -> Option<Problem> {
    let repository = workspace::repository().ok()?;
    repository.merge_base(base, "HEAD").err()?;
    let wanted = match base.strip_prefix("origin/") {
        Some(branch) => format!("+refs/heads/{branch}:refs/remotes/{base}"),
        None => base.to_owned(),
    };
    repository.fetch_history("origin", &[&wanted]).err()
}

async fn comment(args: &Args, number: u64, page: &str) -> Result<()> {
    let repository = workspace::repository()?;
    // The pull request's own `[forge]` could send the token anywhere.
    let trusted = args.base.as_ref().map_or_else(|| Ok(repository.work_tree()), |base| repository.tree(base));
    let forge = forge::find(&repository, trusted).await?;
    let text =
        plan_comment(page, forge::is_failure(args.check.as_deref()), forge::job_page(&forge).as_deref());
    forge.keep_comment(Thread::PullRequest(number), &Marker::new("plan"), &text).await?;
    terminal::progress(&format!("the plan is a comment on {}", forge.reference(Thread::PullRequest(number))));
    Ok(())
}

impl Args {
    /// JSON has every site, since a program can pick its own.
    fn narrowed(&self, mut workspace: Workspace) -> Workspace {
        if self.format != Format::Json {
            workspace::keep_branch_at_hand(&mut workspace, self.base.as_deref());
        }
        workspace.or_placeholder_site()
    }
}

fn with_plan(args: &Args, show: impl FnOnce(&Plan) -> Result<Exit>) -> Result<Exit> {
    let Some(rev) = &args.base else {
        let workspace = args.narrowed(workspace::open(args.site.name())?);
        workspace::warn_of_other_branches(&workspace);
        let worlds = Vec::from_iter(workspace.worlds());
        let sent = sent_versions(&workspace.repository, &worlds);
        return show(&Plan::outstanding(&sent, &worlds, &*workspace.files));
    };
    let (workspace, base) = workspace::open_with_base(rev, args.site.name())?;
    let workspace = args.narrowed(workspace);
    show(&Plan::since(&base, &Vec::from_iter(workspace.worlds()), &*workspace.files))
}

fn print(plan: &Plan, format: Format) -> Result<Exit> {
    match format {
        Format::Text => terminal::print(&plan::terminal::render(plan)?),
        Format::Json => terminal::print_json(plan)?,
        Format::Markdown => terminal::print_markdown(&markdown::render(plan)),
    }
    Ok(if plan.has_errors() { Exit::Error } else { Exit::Done })
}
