//! Loads a repository: its posts, and the records of its sites. Runs and offline commands both start here.

use std::cell::OnceCell;

use crate::model::config::{Config, Site};
use crate::model::content::Content;
use crate::model::fields::Field;
use crate::model::ids::PostId;
use crate::model::ledger::Ledger;
use crate::support::files::Files;
use crate::support::problem::Result;

/// The posts, and the ledger of each of `sites`, in that order.
///
/// Fails only if the files cannot be listed. A file that cannot be read stops just its own post.
pub fn for_sites(files: &dyn Files, config: &Config, sites: &[&Site]) -> Result<(Content, Vec<Ledger>)> {
    let (content, ledgers) = rayon::join(|| Content::load(files, config), || ledgers(files, sites));
    let (mut content, ledgers) = (content?, ledgers?);
    content.leave_as_published(|id, source_hash| is_published(&ledgers, id, source_hash));
    Ok((content, ledgers))
}

/// The posts that [`for_sites`] gives. The ledgers are read only if some post depends on them.
pub fn posts(files: &dyn Files, config: &Config, sites: &[&Site]) -> Result<Content> {
    let (mut content, read) = (Content::load(files, config)?, OnceCell::new());
    content.leave_as_published(|id, source_hash| {
        read.get_or_init(|| ledgers(files, sites)).as_ref().is_ok_and(|it| is_published(it, id, source_hash))
    });
    read.into_inner().transpose()?;
    Ok(content)
}

/// [`for_sites`], for a single site.
pub fn for_site(files: &dyn Files, config: &Config, site: &Site) -> Result<(Content, Ledger)> {
    let (content, mut ledgers) = for_sites(files, config, &[site])?;
    Ok((content, ledgers.remove(0)))
}

fn ledgers(files: &dyn Files, sites: &[&Site]) -> Result<Vec<Ledger>> {
    sites.iter().map(|site| Ledger::load(files, &site.name)).collect()
}

fn is_published(ledgers: &[Ledger], id: &PostId, source_hash: &str) -> bool {
    let mut bindings = ledgers.iter().filter_map(|ledger| ledger.binding(id));
    bindings.any(|binding| binding.is_live() && binding.file.get(&Field::Content).text() == source_hash)
}
