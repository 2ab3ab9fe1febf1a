//! `sync`: a pull of every post, and an import of those that are new, for one commit.

use super::proposal::Proposal;
use super::{Filter, Imported, Pull, Pulled, Sources, bound_posts, import, pull};
use crate::model::content::Content;
use crate::model::ids::PostId;
use crate::model::plan::World;
use crate::support::problem::Result;

pub struct Synced {
    pub pulled: Pulled,
    pub imported: Imported,
    /// The posts that were not read, since a write to them has no known outcome yet.
    pub unsettled: Vec<PostId>,
}

pub async fn sync(sources: &Sources<'_>, mut filter: Filter) -> Result<Synced> {
    sources.check_ledger()?;
    let world = sources.world;
    let mut posts = bound_posts(&world);
    // What the site's own filters made of a write is no editor's change.
    posts.retain(|id| world.ledger.history(id).altered().is_none());
    let request = Pull { posts, includes_private: filter.includes_private, is_sweep: true, resolved: None };
    let mut pulled = pull(sources, &request).await?;

    // A new post may have a slug that an editor has just freed, so the import sees the files as pulled.
    let texts = pulled.texts.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let files = &Proposal { base: sources.files, texts };
    let reloaded = (!pulled.texts.is_empty()).then(|| Content::load(files, world.config)).transpose()?;
    let mut ledger = world.ledger.clone();
    pulled.decisions.iter().for_each(|decision| ledger.assume(decision.clone()));
    let after = World { content: reloaded.as_ref().unwrap_or(world.content), ledger: &ledger, ..world };

    // A post that has lost its row may be on the site under another id.
    let lost = pulled.lost.iter().filter_map(|(id, _)| world.ledger.binding(id));
    filter.except_slugs.extend(lost.flat_map(|it| [it.stored.slug().to_owned(), it.about.slug.clone()]));
    filter.bound_rows = ledger.owners().into_keys().collect();
    if filter.types.is_empty() {
        filter.types = world.types_in_use().into_iter().map(str::to_owned).collect();
    }
    let mut imported = import(&Sources { world: after, files, ..*sources }, &filter).await?;
    super::bind_terms_once(pulled.decisions.iter_mut().chain(&mut imported.decisions));
    let open = world.ledger.histories().filter(|(_, it)| it.binding().is_some() && it.has_open_operation());
    Ok(Synced { pulled, imported, unsettled: open.map(|(id, _)| id.clone()).collect() })
}
