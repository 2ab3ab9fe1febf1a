//! Uploaded files. Their rows are posts of the type `attachment`.

use http::HeaderValue;
use http::header::CONTENT_TYPE;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::{File, Post, StandIn, ZONE, slug};
use crate::sandbox::Canned;
use crate::support::clock::Time;

const FOLDER: &str = "/wp-content/uploads/";

/// The extensions of each image format, and how its files begin.
const IMAGES: [(&[&str], &[u8]); 4] =
    [(&["png"], b"\x89PNG"), (&["jpg", "jpeg"], b"\xff\xd8\xff"), (&["gif"], b"GIF8"), (&["webp"], b"RIFF")];
const OTHER_EXTENSIONS: [&str; 7] = ["pdf", "txt", "csv", "zip", "mp3", "mp4", "webm"];

impl StandIn {
    /// Stores the request's body as the file of `attachment`. The same bytes are stored again.
    pub(super) fn receive_file(
        &mut self,
        attachment: &mut Post,
        request: &ApiRequest,
        now: Time,
    ) -> ApiResult<()> {
        let name = file_name(request)?;
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let extension = true_extension(&extension.to_lowercase(), &request.body).ok_or_else(|| {
            Reply::error(
                500,
                "rest_upload_sideload_error",
                "Sorry, you are not allowed to upload this file type.",
            )
        })?;
        let (month, stem) = (now.with_timezone(&ZONE).format("%Y/%m"), sanitize_stem(stem));
        let path = (u64::from(looks_generated(&stem))..)
            .map(|number| if number == 0 { stem.clone() } else { format!("{stem}-{number}") })
            .map(|stem| (format!("{month}/{stem}.{extension}"), stem))
            .find(|(path, _)| !self.uploads.contains_key(path));
        let (path, title) = path.unwrap_or_default();
        self.uploads.insert(path.clone(), request.body.clone());
        attachment.title = title;
        attachment.file = Some(File { mime_type: mime_type(&path), path, alt_text: String::new() });
        Ok(())
    }

    /// A file is public from the moment it is uploaded, whatever it is attached to.
    pub(super) fn uploaded(&self, url_path: &str) -> Option<Canned> {
        let path = percent_decode_str(url_path.strip_prefix(FOLDER)?).decode_utf8().ok()?;
        let file = Canned { body: self.uploads.get(&*path)?.clone(), ..Canned::html(200) };
        Some(file.header(CONTENT_TYPE, HeaderValue::try_from(mime_type(&path)).ok()?))
    }
}

impl File {
    pub(super) fn is_image(&self) -> bool {
        self.mime_type.starts_with("image/")
    }

    pub(super) fn member(&self, name: &str, home: &str) -> Option<Value> {
        Some(match name {
            "alt_text" => json!(self.alt_text),
            "media_type" => json!(if self.is_image() { "image" } else { "file" }),
            "mime_type" => json!(self.mime_type),
            "media_details" => json!({"file": self.path, "sizes": {}}),
            "source_url" => json!(format!("{home}{FOLDER}{}", self.path)),
            _ => return None,
        })
    }
}

fn file_name(request: &ApiRequest) -> ApiResult<&str> {
    let refuse = |code| Reply::error(400, code, "The upload is incomplete.");
    if request.body.is_empty() {
        return Err(refuse("rest_upload_no_data"));
    }
    request.header("content-type").ok_or_else(|| refuse("rest_upload_no_content_type"))?;
    let disposition =
        request.header("content-disposition").ok_or_else(|| refuse("rest_upload_no_content_disposition"))?;
    let name = disposition.split(';').skip(1).find_map(|part| part.trim().strip_prefix("filename="));
    name.map(|name| name.trim_matches('"')).ok_or_else(|| refuse("rest_upload_invalid_disposition"))
}

/// An image's extension follows its bytes. `None` for a file that WordPress refuses.
fn true_extension(claimed: &str, bytes: &[u8]) -> Option<String> {
    if !IMAGES.iter().any(|(extensions, _)| extensions.contains(&claimed)) {
        return OTHER_EXTENSIONS.contains(&claimed).then(|| claimed.to_owned());
    }
    let (extensions, _) = IMAGES.iter().find(|(_, magic)| bytes.starts_with(magic))?;
    Some(if extensions.contains(&claimed) { claimed } else { extensions[0] }.to_owned())
}

fn sanitize_stem(stem: &str) -> String {
    let kept =
        slug::without_accents(stem).replace(|c: char| c.is_ascii_punctuation() && !"-_.@^".contains(c), "");
    let words: Vec<&str> = kept.split([' ', '-']).filter(|word| !word.is_empty()).collect();
    words.join("-")
}

/// A name that a thumbnail of another file could want.
fn looks_generated(stem: &str) -> bool {
    let is_size =
        |end: &str| end.split_once('x').is_some_and(|(w, h)| w.parse::<u32>().and(h.parse::<u32>()).is_ok());
    stem.rsplit_once('-').is_some_and(|(_, end)| matches!(end, "scaled" | "rotated") || is_size(end))
}

fn mime_type(path: &str) -> String {
    mime_guess::from_path(path).first_or_octet_stream().to_string()
}
