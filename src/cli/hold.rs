//! `slotpress hold` and `slotpress release`.

use super::{Exit, SiteOption, decision_message, reason, workspace};
use crate::jobs::draft::Draft;
use crate::jobs::workspace::Workspace;
use crate::model::ledger::{Action, Decision};
use crate::model::plan::wanted;
use crate::support::clock::SystemClock;
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct HoldArgs {
    /// A post's id, or the path of its file
    post: String,
    /// Why, for whoever finds the hold
    #[arg(long, value_parser = reason)]
    reason: String,
    #[command(flatten)]
    pub site: SiteOption,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// A post's id, or the path of its file
    post: String,
    /// Why, for the record
    #[arg(long, value_parser = reason)]
    reason: Option<String>,
    #[command(flatten)]
    pub site: SiteOption,
}

pub fn hold(args: &HoldArgs) -> Result<Exit> {
    commit(&args.site, |workspace, by| draft_hold(args, workspace, by))
}

pub fn release(args: &ReleaseArgs) -> Result<Exit> {
    commit(&args.site, |workspace, by| draft_release(args, workspace, by))
}

fn commit(site: &SiteOption, draft: impl Fn(&Workspace, &str) -> Result<Draft>) -> Result<Exit> {
    let workspace = workspace::open(site.name())?;
    let draft = draft(&workspace, &workspace.repository.identity()?.email)?;
    workspace::commit_decisions(&workspace, &draft).map(|()| Exit::Done)
}

pub fn draft_hold(args: &HoldArgs, workspace: &Workspace, by: &str) -> Result<Draft> {
    let post = workspace.post_id(&args.post)?;
    let worlds = workspace.worlds_of(&post)?;
    let file = workspace.content.posts.get(&post);
    let hold = || Decision {
        about: file.map(|file| Box::new(wanted::about(file, file.timing.instant()))),
        reason: Some(args.reason.clone()),
        ..Decision::new(Action::Hold, &post, Vec::new(), by, &SystemClock)
    };
    let holds: Vec<_> = worlds.iter().map(|world| (world.site.name.as_str(), hold())).collect();
    let message = decision_message("Hold", &holds);
    let mut draft = Draft::new(holds, message);
    if worlds.iter().any(|world| world.ledger.binding(&post).is_some_and(|binding| binding.is_live())) {
        let warning = Problem::new(format!("`{post}` is live and stays so: a hold stops only its changes"));
        draft.problems.push(warning.hint(
            "to take it down, set `draft: true` in its file and end the hold with `slotpress release`",
        ));
    }
    Ok(draft)
}

pub fn draft_release(args: &ReleaseArgs, workspace: &Workspace, by: &str) -> Result<Draft> {
    let post = workspace.post_id(&args.post)?;
    let mut releases = Vec::new();
    for world in workspace.worlds_of(&post)? {
        let holds: Vec<_> = world.ledger.history(&post).holds().map(|hold| hold.id.to_string()).collect();
        if !holds.is_empty() {
            let release = Decision::new(Action::Release, &post, holds, by, &SystemClock);
            releases.push((world.site.name.as_str(), Decision { reason: args.reason.clone(), ..release }));
        }
    }
    if releases.is_empty() {
        return Err(Problem::new(format!("no person has placed a hold on `{post}`"))
            .hint("a hold for safety ends with `slotpress resolve`; `slotpress status` shows the choices"));
    }
    let message = decision_message("Release", &releases);
    Ok(Draft::new(releases, message))
}
