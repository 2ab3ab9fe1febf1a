//! Verifies each decision to adopt a row before binding it.

use super::runner::{Leads, Runner};
use super::settle::Settler;
use crate::jobs::look_up;
use crate::model::content::Post;
use crate::model::fields::Fields;
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Decision, Evidence, History, Kind, Ledger, Reason, watched};
use crate::model::plan::{self, wanted};
use crate::model::site::{Directory, Row};
use crate::model::verify::identity::{Identity, TELLING};
use crate::model::verify::{Pair, compare};
use crate::support::problem::Result;

pub async fn verify_all(runner: &mut Runner<'_>, directory: &mut Directory) -> Result<Leads> {
    let (ledger, mut leads) = (runner.journal.ledger(), Leads::default());
    let mut adoptions = Vec::from_iter(ledger.sound_histories().filter_map(|(_, it)| it.adoption()).cloned());
    if !adoptions.is_empty() {
        // A binding records the file's slot, which must not be another post's.
        let conflicts = plan::conflicts(&runner.journal.world());
        adoptions
            .retain(|it| !conflicts.contains_key(&it.post) || ledger.history(&it.post).has_open_operation());
    }
    for decision in adoptions {
        runner.client.account().await?;
        let verified = verify(runner, directory, &decision, &mut leads).await;
        runner.or_set_aside(verified, [&decision.post])?;
    }
    Ok(leads)
}

/// The row ends the post's open create, if it has one. Otherwise it is bound to the file.
async fn verify(
    runner: &mut Runner<'_>,
    directory: &mut Directory,
    decision: &Decision,
    leads: &mut Leads,
) -> Result<()> {
    let (content, ledger) = (runner.journal.content(), runner.journal.ledger());
    let (id, history) = (decision.remote_id.unwrap_or_default(), ledger.history(&decision.post));
    let create = history.open_operations().find(|operation| operation.kind == Kind::Create).cloned();
    let post = content.posts.get(&decision.post).filter(|_| !history.has_open_operation());
    let (post_type, fields) = match (&create, post) {
        (Some(create), _) => (&create.about.post_type, compare::fields_to_read(create, None)),
        (None, Some(post)) => {
            (&post.post_type, watched(&wanted::file_marks(post, Some(runner.clock.now()), ledger)))
        }
        (None, None) => return Ok(()),
    };
    let row = match ledger.owners().get(&id) {
        Some(&owner) if *owner != decision.post => Err(format!("it belongs to `{owner}`")),
        _ => {
            runner.client.check_type(post_type).await?;
            let row = runner.client.posts_by_id(post_type, &[id], &fields).await?.remove(&id).transpose()?;
            adoptable(row, post_type, &decision.post, ledger)
        }
    };
    let why = format!("adopted by {}", decision.by);
    match (row, &create, post) {
        (Err(objection), ..) => {
            let detail = Some(format!("post {id} was not adopted: {objection}"));
            let evidence = Evidence {
                subject: Some(decision.id.to_string()),
                detail,
                ..Evidence::new(Reason::Declined)
            };
            runner.journal.note_finding(&decision.post, evidence);
            return Ok(());
        }
        (Ok(row), Some(create), _) => {
            Settler { runner, leads }.confirm_as(create, &row, &why);
            note_looks(runner, &decision.post, &row, why);
        }
        (Ok(row), None, Some(post)) => {
            let binding = first_binding(runner, directory, post, &row, &fields).await?;
            runner.journal.note_observation(&post.id, binding, Some(decision.id.clone()), why);
        }
        (Ok(_), None, None) => {}
    }
    leads.suspect(&decision.post, Fields::new());
    Ok(())
}

/// A create's record tells only what was sent. An adopted row that shares none of that would be foreign.
fn note_looks(runner: &mut Runner<'_>, post: &PostId, row: &Row, why: String) {
    let ledger = runner.journal.ledger();
    if let Some(binding) = ledger.binding(post).filter(|_| Identity::of(ledger, post).is_foreign(row)) {
        let binding = Binding { found_as: row.marks.only(&TELLING), origin: row.stamp(), ..binding.clone() };
        runner.journal.note_observation(post, binding, None, why);
    }
}

/// The row, or why `post` cannot have it.
fn adoptable(row: Option<Row>, post_type: &str, post: &PostId, ledger: &Ledger) -> Result<Row, String> {
    let row = row.ok_or_else(|| format!("the site has no {post_type} with that id for this user"))?;
    let may_have_made = |history: &History| {
        history.open_operations().any(|it| it.kind == Kind::Create && it.about.slug == row.slug())
    };
    // If another post's create did make the row, the two posts would come to share it.
    match ledger.histories().find(|(_, history)| may_have_made(history)) {
        Some((rival, _)) if !may_have_made(ledger.history(post)) => {
            Err(format!("it may be the draft of `{rival}`, which is unsettled"))
        }
        _ => Ok(row),
    }
}

async fn first_binding(
    runner: &Runner<'_>,
    directory: &mut Directory,
    post: &Post,
    row: &Row,
    fields: &Fields,
) -> Result<Binding> {
    look_up::names(directory, &runner.client, runner.journal.ledger(), &[(post, fields)]).await?;
    look_up::default_categories(directory, &runner.client, runner.journal.ledger(), [row].into_iter())
        .await?;
    directory.unsupported.get(&post.id).cloned().map_or(Ok(()), Err)?;
    let composer = runner.composer(directory).await?;
    Ok(Pair::new(post, row, &composer, runner.clock.now()).first_binding(&composer).0)
}
