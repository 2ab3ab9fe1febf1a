//! Which files may be uploaded, and their hashes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Asset, MAX_ASSET_BYTES};
use crate::model::config::{self, Config};
use crate::support::files::{FileKind, Files};
use crate::support::hash::{digest, shortened};
use crate::support::path::extension;
use crate::support::problem::{Problem, Result};

const IMAGE_TYPES: &str = "avif bmp gif heic ico jpe jpeg jpg png svg tif tiff webp";

/// The other extensions that WordPress lists for every role that may upload.
const OTHER_TYPES: &str = "3g2 3gp 3gp2 3gpp 7z aac asc asf asx avi c cc class css csv dfxp divx doc docm docx dotm \
    dotx flac flv gz gzip h ics key m4a m4b m4v mdb mid midi mka mkv mov mp3 mp4 mpe mpeg mpg mpp numbers odb odc \
    odf odg odp ods odt oga ogg ogv onepkg onetmp onetoc onetoc2 oxps pages pdf pot potm potx ppam pps ppsm ppsx \
    ppt pptm pptx psd qt ra ram rar rtf rtx sldm sldx srt tar tsv txt vtt wav wax webm wm wma wmv wmx wp wpd wri \
    xcf xla xlam xls xlsb xlsm xlsx xlt xltm xltx xlw xps zip";

/// Of the above, those that it refuses: SVG, and the types for which its name differs from the one that PHP
/// finds in the file's bytes.
const REFUSED_TYPES: &str = "svg asc c cc class css gz gzip h ico psd rar tsv xcf";

fn is_among(path: &str, types: &str) -> bool {
    let extension = extension(path);
    types.split(' ').any(|known| known == extension)
}

pub fn is_image(path: &str) -> bool {
    is_among(path, IMAGE_TYPES)
}

/// Whether the name is that of a file to download, rather than a page's address.
pub fn is_media(path: &str) -> bool {
    is_image(path) || is_among(path, OTHER_TYPES)
}

/// Whether stock WordPress takes a file of this name.
pub fn is_stock_type(path: &str) -> bool {
    is_media(path) && !is_among(path, REFUSED_TYPES)
}

/// Warns of a type that only newer versions take.
pub fn version_warning(path: &str) -> Option<Problem> {
    (extension(path) == "avif").then(|| {
        Problem::new(format!("WordPress before 6.5 refuses AVIF files such as {path}"))
            .hint("on such a site, use PNG or JPEG")
    })
}

/// Checks and hashes the files that posts refer to. Each is read once, however many posts and threads ask.
pub struct Assets<'a> {
    files: &'a dyn Files,
    config: &'a Config,
    hashes: Mutex<HashMap<String, Arc<OnceLock<Result<String>>>>>,
}

impl<'a> Assets<'a> {
    pub fn new(files: &'a dyn Files, config: &'a Config) -> Self {
        Self { files, config, hashes: Mutex::default() }
    }

    pub fn get(&self, path: String) -> Result<Asset> {
        let cell = self
            .hashes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.clone())
            .or_default()
            .clone();
        let hash = cell.get_or_init(|| self.hash(&path)).clone()?;
        let is_refused = !is_stock_type(&path) && !self.config.upload_types.contains(&extension(&path));
        Ok(Asset { path, hash, is_refused })
    }

    fn hash(&self, path: &str) -> Result<String> {
        let refuse = |cause, hint| Err(Problem::new(format!("{path} {cause}")).hint(hint));
        let is_hidden = path.split('/').any(|part| part.starts_with('.'));
        if is_hidden || path == config::FILE || path.starts_with("ledger/") {
            return refuse(
                "is never uploaded: dotfiles, the config and the ledger are private",
                "copy what readers need to another file",
            );
        }
        if self.files.kind(path) != Some(FileKind::File) {
            return refuse("is a symlink or a submodule, or is inside one", "commit the file itself");
        }
        if let Some(pointer) = self.files.pointer(path).filter(|it| (1..=MAX_ASSET_BYTES).contains(&it.size))
        {
            return Ok(shortened(&pointer.sha256));
        }
        let bytes = self.files.read(path, MAX_ASSET_BYTES);
        let bytes = bytes.map_err(|problem| Problem {
            file: None,
            cause: format!("{path}: {}", problem.cause),
            ..problem
        })?;
        match bytes.as_slice() {
            [] => refuse("is empty", "commit the real file"),
            _ if bytes.starts_with(b"version https://git-lfs.github.com/spec/") => refuse(
                "is a Git LFS pointer that cannot be followed",
                "add the file again, with no LFS extension",
            ),
            _ => Ok(digest(bytes)),
        }
    }
}
