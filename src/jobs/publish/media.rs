//! Reads uploads on the site before their addresses are used: an item can be deleted, converted or moved.

use std::collections::BTreeMap;

use crate::io::journal::Journal;
use crate::io::wordpress::Client;
use crate::model::ledger::Ledger;
use crate::model::site::{Directory, MediaItem};
use crate::support::problem::Result;

/// By the file's hash. `None` is an upload that the site has lost, and an error one that it cannot serve.
pub type Sightings = BTreeMap<String, Result<Option<MediaItem>>>;

/// Reads the recorded uploads of the files with these hashes.
pub async fn read(client: &Client, ledger: &Ledger, hashes: &[&str]) -> Result<Sightings> {
    let recorded = hashes.iter().filter_map(|&hash| Some((hash, ledger.media(hash)?))).collect();
    Ok(client
        .recorded_uploads(&recorded)
        .await?
        .into_iter()
        .map(|(hash, item)| (hash.to_owned(), item))
        .collect())
}

/// From here on the run uses the addresses that the site gave.
pub fn take_in(sightings: Sightings, journal: &mut Journal, directory: &mut Directory) {
    for (hash, item) in sightings {
        let Ok(item) = item else { continue };
        journal.assume_media(&hash, item.as_ref().map(|item| item.media.clone()));
        directory.media.insert(hash, item);
    }
}
