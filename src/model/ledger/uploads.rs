//! The media items that files were uploaded as.

use std::collections::BTreeMap;

use super::{Attempt, Fate, History, Operation};
use crate::model::ids::RowId;
use crate::support::path::extension;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Media {
    pub id: RowId,
    pub url: String,
}

impl Media {
    /// Whether it is an archive around the file at `path`, and so can only be linked to.
    pub fn is_archive_of(&self, path: &str) -> bool {
        let address = self.url.split('?').next().unwrap_or_default();
        extension(address) == "zip" && extension(path) != "zip"
    }
}

/// By the hash of the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Uploads(BTreeMap<String, Upload>);

#[derive(Clone, Debug, Default)]
struct Upload {
    /// `None` once the site is known to have lost it.
    present: Option<Media>,
    /// Every address that it is known to have had, the present one too.
    addresses: Vec<String>,
}

impl Uploads {
    pub fn of<'a>(histories: impl Iterator<Item = &'a History>) -> Self {
        // A file is uploaded again if the site has lost it, so the latest upload counts.
        let mut operations =
            Vec::from_iter(histories.flat_map(History::operations).filter(|it| it.upload.is_some()));
        operations.sort_by_key(|upload| upload.attempts[0].at);
        let mut uploads = Self::default();
        operations.into_iter().for_each(|operation| uploads.take_in(operation));
        uploads
    }

    pub fn take_in(&mut self, operation: &Operation) {
        if let (Some(file), Some(id), Some(url)) = (&operation.upload, operation.remote_id, &operation.link) {
            self.set(&file.hash, Some(Media { id, url: url.clone() }));
        } else if let Some(file) = &operation.upload
            && operation.attempts.last().and_then(Attempt::fate) == Some(Fate::RejectedForGood)
        {
            // It was tried only because the site had lost any earlier upload.
            self.set(&file.hash, None);
        }
    }

    pub fn set(&mut self, hash: &str, present: Option<Media>) {
        let upload = self.0.entry(hash.to_owned()).or_default();
        let new = present.as_ref().filter(|media| !upload.addresses.contains(&media.url));
        upload.addresses.extend(new.map(|media| media.url.clone()));
        upload.present = present;
    }

    pub fn get(&self, hash: &str) -> Option<&Media> {
        self.0.get(hash)?.present.as_ref()
    }

    pub fn dead_addresses(&self, hash: &str) -> impl Iterator<Item = &str> {
        let (all, present) = (self.0.get(hash).into_iter().flat_map(|it| &it.addresses), self.get(hash));
        all.filter(move |url| present.is_none_or(|media| media.url != **url)).map(String::as_str)
    }

    pub fn only<'a>(&self, hashes: impl Iterator<Item = &'a str>) -> Self {
        Self(hashes.filter_map(|hash| Some((hash.to_owned(), self.0.get(hash)?.clone()))).collect())
    }
}
