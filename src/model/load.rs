//! Loads a repository: its posts, and the records of its sites. Runs and offline commands both start here.

use crate::model::config::{Config, Site};
use crate::model::content::Content;
use crate::model::fields::Field;
use crate::model::ledger::Ledger;
use crate::support::files::Files;
use crate::support::problem::Result;

/// The posts, and the ledger of each of `sites`, in that order.
///
/// Fails only if the files cannot be listed. A file that cannot be read stops just its own post.
pub fn for_sites(files: &dyn Files, config: &Config, sites: &[&Site]) -> Result<(Content, Vec<Ledger>)> {
    let ledgers = || sites.iter().map(|site| Ledger::load(files, &site.name)).collect::<Result<_>>();
    let (content, ledgers) = rayon::join(|| Content::load(files, config), ledgers);
    let (mut content, ledgers): (_, Vec<Ledger>) = (content?, ledgers?);
    content.leave_as_published(|id, source_hash| {
        let mut bindings = ledgers.iter().filter_map(|ledger| ledger.binding(id));
        bindings.any(|binding| binding.is_live() && binding.file.get(&Field::Content).text() == source_hash)
    });
    Ok((content, ledgers))
}

/// [`for_sites`], for a single site.
pub fn for_site(files: &dyn Files, config: &Config, site: &Site) -> Result<(Content, Ledger)> {
    let (content, mut ledgers) = for_sites(files, config, &[site])?;
    Ok((content, ledgers.remove(0)))
}
