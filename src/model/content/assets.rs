//! Which files may be uploaded, and their hashes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Asset, MAX_ASSET_BYTES};
use crate::support::files::{FileKind, Files};
use crate::support::hash::{digest, shortened};
use crate::support::path::extension;
use crate::support::problem::{Problem, Result};

const IMAGE_TYPES: &str = "avif bmp gif heic ico jpe jpeg jpg png svg tif tiff webp";

/// The other extensions that stock WordPress takes from every role that may upload.
const OTHER_TYPES: &str = "3g2 3gp 3gp2 3gpp 7z aac asc asf asx avi c cc class css csv dfxp divx doc docm docx dotm \
    dotx flac flv gz gzip h ics key m4a m4b m4v mdb mid midi mka mkv mov mp3 mp4 mpe mpeg mpg mpp numbers odb odc \
    odf odg odp ods odt oga ogg ogv onepkg onetmp onetoc onetoc2 oxps pages pdf pot potm potx ppam pps ppsm ppsx \
    ppt pptm pptx psd qt ra ram rar rtf rtx sldm sldx srt tar tsv txt vtt wav wax webm wm wma wmv wmx wp wpd wri \
    xcf xla xlam xls xlsb xlsm xlsx xlt xltm xltx xlw xps zip";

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

/// Warns of a file type that stock WordPress refuses. It is no error, since a plugin can allow any type.
pub fn type_warning(path: &str) -> Option<Problem> {
    let cause = match extension(path).as_str() {
        "avif" => format!("WordPress before 6.5 refuses AVIF files such as {path}"),
        "" => format!("stock WordPress refuses files without an extension, such as {path}"),
        extension if !is_media(path) => {
            format!("stock WordPress refuses {} files such as {path}", extension.to_uppercase())
        }
        _ => return None,
    };
    Some(
        Problem::new(cause)
            .hint("use PNG or JPEG for an image and ZIP for a download, or allow the type on the site"),
    )
}

/// Checks and hashes the files that posts refer to. Each is read once, however many posts and threads ask.
pub struct Assets<'a> {
    files: &'a dyn Files,
    hashes: Mutex<HashMap<String, Arc<OnceLock<Result<String>>>>>,
}

impl<'a> Assets<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, hashes: Mutex::default() }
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
        Ok(Asset { path, hash })
    }

    fn hash(&self, path: &str) -> Result<String> {
        let refuse = |cause, hint| Err(Problem::new(format!("{path} {cause}")).hint(hint));
        let is_hidden = path.split('/').any(|part| part.starts_with('.'));
        if is_hidden || path == crate::model::config::FILE || path.starts_with("ledger/") {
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
