//! Uploads, which are found again by a slug made from their bytes.

use std::collections::BTreeMap;

use serde_json::Value;

use super::client::Client;
use super::groups::ById;
use crate::model::content::MAX_ASSET_BYTES;
use crate::model::ids::RowId;
use crate::model::ledger::{Media, UploadedFile};
use crate::model::plan::media_texts::{self, ALT, CAPTION, Present, Texts};
use crate::model::site::MediaItem;
use crate::support::files::Files;
use crate::support::path::name_of;
use crate::support::problem::Result;
use crate::support::zip;

pub(super) const ROUTE: &str = "/wp/v2/media";
pub(super) const SELECTION: &str = "id,slug,source_url";
const STATE: (&str, &str) = ("_fields", "id,slug,source_url,post,status");
const HIDDEN_TOO: (&str, &str) = ("status", "inherit,private");
const SLUG_PREFIX: &str = "slotpress-";

pub fn read_media(row: &Value) -> Option<Media> {
    Some(Media { id: RowId::of(&row["id"])?, url: row["source_url"].as_str()?.to_owned() })
}

fn read_item(row: &Value) -> Option<MediaItem> {
    let attached_to = RowId::of(&row["post"]).unwrap_or_default();
    Some(MediaItem { media: read_media(row)?, attached_to, is_hidden: row["status"] == "private" })
}

pub(super) fn spelled(texts: &Texts) -> Vec<(&str, String)> {
    texts.iter().map(|(key, text)| (key.as_str(), media_texts::spelled(key, text))).collect()
}

fn read_texts(row: &Value) -> Present {
    let text =
        |(key, value): (&str, &Value)| (key.into(), media_texts::plain(value.as_str().unwrap_or_default()));
    Present {
        texts: [(ALT, &row[ALT]), (CAPTION, &row[CAPTION]["raw"])].map(text).into(),
        attached_to: RowId::of(&row["post"]).unwrap_or_default(),
    }
}

pub(super) fn slug(hash: &str) -> String {
    format!("{SLUG_PREFIX}{hash}")
}

/// The file's name without its folder, and its extension.
pub(super) fn name_parts(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// Safe in a header, and not to be guessed: an uploaded file is public at once, under this name.
pub(super) fn file_name(file: &UploadedFile) -> String {
    const MAX_WORDS: usize = 6;
    let (stem, extension) = if file.zipped { (name_of(&file.path), "zip") } else { name_parts(&file.path) };
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut parts: Vec<_> = words.take(MAX_WORDS).map(|word| &word[..word.len().min(20)]).collect();
    parts.push(&file.hash);
    let extension: String = extension.chars().filter(char::is_ascii_alphanumeric).collect();
    format!("{}.{extension}", parts.join("-")).to_lowercase()
}

/// The bytes to send for a file.
pub(super) fn contents(file: &UploadedFile, source: &dyn Files) -> Result<Vec<u8>> {
    let bytes = source.read(&file.path, MAX_ASSET_BYTES)?;
    if file.zipped { zip::pack([(name_of(&file.path).to_owned(), &bytes[..])]) } else { Ok(bytes) }
}

impl Client {
    pub async fn media(&self, id: RowId) -> Result<Option<Media>> {
        let mut rows = self.by_id(ROUTE, &[id], &[("context", "edit"), ("_fields", SELECTION)], &[]).await?;
        Ok(rows.remove(&id).transpose()?.as_ref().and_then(read_media))
    }

    /// The alt text and caption of each of these items that this user may edit.
    pub async fn media_texts(&self, ids: &[RowId]) -> Result<ById<Present>> {
        let query = [("context", "edit"), ("_fields", "id,post,alt_text,caption")];
        let rows = self.by_id(ROUTE, ids, &query, &[HIDDEN_TOO]).await?;
        Ok(rows.into_iter().map(|(id, row)| (id, row.map(|row| read_texts(&row)))).collect())
    }

    /// What the site has now for each recorded upload. `None` if it is gone, or its id names something else.
    pub async fn recorded_uploads<'a>(
        &self,
        recorded: &BTreeMap<&'a str, &Media>,
    ) -> Result<BTreeMap<&'a str, Result<Option<MediaItem>>>> {
        let ids: Vec<_> = recorded.values().map(|media| media.id).collect();
        let rows = self.by_id(ROUTE, &ids, &[("context", "view"), STATE], &[HIDDEN_TOO]).await?;
        let item = |hash: &str, media: &Media| {
            let Some(row) = rows.get(&media.id).cloned().transpose()? else { return Ok(None) };
            let is_ours =
                row["slug"] == slug(hash) || row["source_url"].as_str().is_some_and(|url| url.contains(hash));
            Ok(read_item(&row).filter(|item| is_ours || item.media == *media))
        };
        Ok(recorded.iter().map(|(&hash, media)| (hash, item(hash, media))).collect())
    }

    /// The site's media items for the files with these hashes, by hash.
    pub async fn uploads(&self, hashes: &[&str]) -> Result<BTreeMap<String, Media>> {
        let slugs: Vec<_> = hashes.iter().map(|hash| slug(hash)).collect();
        let listing = self
            .list_any(ROUTE, &[("context", "edit"), HIDDEN_TOO, ("_fields", SELECTION)], "slug", &slugs)
            .await?;
        let upload = |row: &Value| {
            Some((row["slug"].as_str()?.strip_prefix(SLUG_PREFIX)?.to_owned(), read_media(row)?))
        };
        Ok(listing.rows.iter().rev().filter_map(upload).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_gives_a_plain_name_that_holds_the_hash() {
        let name = |path: &str| {
            file_name(&UploadedFile { path: path.to_owned(), hash: "f00d".to_owned(), zipped: false })
        };
        assert_eq!(name("content/Red Kite.PNG"), "red-kite-f00d.png");
        assert_eq!(name("content/茶\"\r\n.jpg"), "f00d.jpg");
    }
}
