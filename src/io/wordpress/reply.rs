//! What a reply says, and what it proves about a write.

use std::time::Duration;

use http::header::{AGE, CONTENT_TYPE, DATE, LINK, LOCATION, RETRY_AFTER};
use http::{HeaderMap, header::AsHeaderName};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::io::http::Response;
use crate::model::ids::RowId;
use crate::model::render;
use crate::support::clock::Time;

/// WordPress raises these before it writes anything. Any other code may follow an insert.
const RAISED_BEFORE_WRITING: [&str; 27] = [
    "empty_content",
    "empty_term_name",
    "incorrect_password",
    "invalid_username",
    "missing_parent",
    "rest_cannot_assign_sticky",
    "rest_cannot_assign_term",
    "rest_cannot_create",
    "rest_cannot_edit",
    "rest_cannot_edit_others",
    "rest_cannot_publish",
    "rest_invalid_author",
    "rest_invalid_field",
    "rest_invalid_json",
    "rest_missing_callback_param",
    "rest_no_route",
    "rest_not_logged_in",
    "rest_post_invalid_id",
    "rest_taxonomy_not_hierarchical",
    "rest_term_invalid",
    "rest_upload_file_error",
    "rest_upload_file_too_big",
    "rest_upload_image_type_not_supported",
    "rest_upload_limited_space",
    "rest_upload_no_data",
    "rest_upload_sideload_error",
    "rest_upload_user_quota_exceeded",
];

const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// An HTTP reply, with the JSON picked out of its body.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub json: Option<Value>,
    /// What a reply without JSON reads like.
    pub page: String,
}

/// What a reply proves about its write.
#[derive(Clone, Debug, PartialEq)]
pub enum WriteResult {
    /// The row, as the site stored it.
    Stored(Value),
    TermExists(RowId),
    /// Not accepted, for a reason that passes.
    RefusedForNow {
        why: String,
        retry_after: Option<Duration>,
    },
    /// Not accepted in a request of this size, or not in a batch.
    TooLarge(String),
    Unauthorized(String),
    /// Not accepted, and never will be as it is.
    RejectedForGood(String),
    /// Not accepted, only because a firewall refused another write of its batch.
    Bystander,
    /// The plugin found the post changed since it was read.
    Outdated,
    /// Another run has told the plugin never to run this operation.
    KeyClosed,
    /// One of the REST API's own errors, of those that may follow the write.
    ErrorAfterWrite(String),
    /// Nothing: the write may or may not have been applied.
    Unknown(String),
}

impl Reply {
    pub(super) fn read(response: Response, hide_secrets: impl Fn(&str) -> String) -> Self {
        const MAX_PAGE_CHARS: usize = 120;
        let (head, body) = response.into_parts();
        let text = String::from_utf8_lossy(&body);
        let mut reply = Self::of_item(head.status.as_u16(), find_json(&text));
        reply.headers = head.headers;
        if reply.json.is_none() {
            let words = hide_secrets(&render::plain(&text[..text.floor_char_boundary(1 << 16)]));
            reply.page =
                words.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_PAGE_CHARS).collect();
        }
        reply
    }

    /// Early output from PHP fixes the status at 200, so an error's own status counts for more.
    pub(super) fn of_item(status: u16, json: Option<Value>) -> Self {
        let error = json.as_ref().filter(|json| json["code"].is_string());
        let stated = error.and_then(|error| u16::try_from(error["data"]["status"].as_u64()?).ok());
        Self { status: stated.filter(|_| status == 200).unwrap_or(status), json, ..Self::default() }
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn error_code(&self) -> Option<&str> {
        self.json.as_ref()?.get("code")?.as_str()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status) && self.json.is_some() && self.error_code().is_none()
    }

    pub fn is_from_wordpress(&self) -> bool {
        self.is_success()
            || (self.error_code().is_some() && self.json.as_ref().is_some_and(|it| it.get("data").is_some()))
    }

    /// Whether it looks like a firewall's refusal. That alone proves nothing, since replies are filtered too.
    pub(super) fn is_barred(&self) -> bool {
        matches!(self.status, 400..=499 | 501)
            && !matches!(self.status, 408 | 413 | 429)
            && !self.is_from_wordpress()
    }

    /// The site's time, unless the reply comes from a cache.
    pub(super) fn date(&self) -> Option<Time> {
        let date = self.header(DATE).filter(|_| self.header(AGE).is_none_or(|age| age == "0"))?;
        Some(chrono::DateTime::parse_from_rfc2822(date).ok()?.to_utc())
    }

    /// Where the site that answered says that its API is.
    pub(super) fn api_root(&self) -> Option<&str> {
        let links = self.headers.get_all(LINK).into_iter().filter_map(|value| value.to_str().ok());
        links.flat_map(|links| links.split(',')).find_map(|link| {
            let (target, relation) = link.trim().strip_prefix('<')?.split_once('>')?;
            relation.contains("https://api.w.org/").then_some(target)
        })
    }

    /// Whether it is a rate limit or a gateway's error, which say nothing about the request itself.
    pub fn is_busy(&self) -> bool {
        matches!(self.status, 429 | 502..=504)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.header(LOCATION).filter(|_| (300..400).contains(&self.status))
    }

    pub fn retry_after(&self, now: Time) -> Option<Duration> {
        let value = self.header(RETRY_AFTER)?.trim();
        let until = || {
            Some(
                (chrono::DateTime::parse_from_rfc2822(value).ok()?.to_utc() - now)
                    .to_std()
                    .unwrap_or_default(),
            )
        };
        Some(value.parse().ok().map(Duration::from_secs).or_else(until)?.min(MAX_RETRY_AFTER))
    }

    /// One line for a person.
    pub fn describe(&self) -> String {
        const MAX_MESSAGE_CHARS: usize = 400;
        let status = self.status;
        if let (Some(code), Some(error)) = (self.error_code(), &self.json) {
            let details = error["data"]["params"].as_object().into_iter().flat_map(|params| params.values());
            let parts: Vec<_> =
                [&error["message"]].into_iter().chain(details).filter_map(Value::as_str).collect();
            let message = format!("{status} {code}: {}", render::plain(&parts.join(" ")));
            return message
                .chars()
                .take(MAX_MESSAGE_CHARS)
                .map(|c| if c.is_control() { ' ' } else { c })
                .collect();
        }
        let kind = self.header(CONTENT_TYPE).and_then(|kind| kind.split(';').next()).unwrap_or("text");
        match (self.redirect(), &self.json) {
            (Some(target), _) => {
                format!("{status}, a redirect to {}", target.split('?').next().unwrap_or(target))
            }
            (_, Some(_)) => format!("{status}, with JSON that is not what WordPress sends"),
            _ if matches!(status, 401 | 403 | 406) => {
                format!(
                    "{status} with a page ({kind}) in place of JSON, likely from a firewall: \"{}\"",
                    self.page
                )
            }
            _ => format!("{status} with a page ({kind}) in place of JSON: \"{}\"", self.page),
        }
    }

    /// `why` is this reply described, with secrets hidden.
    pub(super) fn into_result(self, why: String, now: Time) -> WriteResult {
        let data = self.json.as_ref().map_or(&Value::Null, |json| &json["data"]);
        // A plugin's field can raise `rest_invalid_param` after the insert, but without `params`.
        let is_unwritten = |code: &str| {
            RAISED_BEFORE_WRITING.contains(&code)
                || (code == "rest_invalid_param" && data["params"].is_object())
        };
        match (self.status, self.error_code()) {
            (429, _) => WriteResult::RefusedForNow { why, retry_after: self.retry_after(now) },
            (413, _) | (_, Some("rest_batch_not_allowed")) => WriteResult::TooLarge(why),
            (_, Some("term_exists")) => {
                RowId::of(&data["term_id"]).map_or(WriteResult::Unknown(why), WriteResult::TermExists)
            }
            (_, Some("slotpress_state_changed")) => WriteResult::Outdated,
            (_, Some("slotpress_key_closed")) => WriteResult::KeyClosed,
            (401, Some(code)) if is_unwritten(code) => WriteResult::Unauthorized(why),
            (_, Some(code)) if is_unwritten(code) => WriteResult::RejectedForGood(why),
            (_, Some(code)) if code.starts_with("rest_") => WriteResult::ErrorAfterWrite(why),
            _ if self.is_success() => self
                .json
                .filter(|row| row["id"].is_u64())
                .map_or(WriteResult::Unknown(why), WriteResult::Stored),
            _ => WriteResult::Unknown(why),
        }
    }
}

/// The JSON in a body that may have a BOM or PHP's notices around it.
fn find_json(body: &str) -> Option<Value> {
    const MAX_STARTS: usize = 200;
    let mut longest: Option<(usize, Value)> = None;
    let mut from = 0;
    for _ in 0..MAX_STARTS {
        let Some(found) = body[from..].find(['{', '[']) else { break };
        let start = from + found;
        let mut values = serde_json::Deserializer::from_str(&body[start..]).into_iter::<IgnoredAny>();
        from = start + 1;
        match values.next()? {
            // What is nested in a reply that was cut short must not pass for the reply.
            Err(error) if error.is_eof() => return None,
            Err(_) => {}
            Ok(IgnoredAny) => {
                from = start + values.byte_offset();
                let value = parse_within_limit(&body[start..from])?;
                let is_last = body[from..].trim().is_empty();
                // A stray `[]` in a web page must not read as "nothing found".
                let is_reply = value.get(0).unwrap_or(&value).as_object().is_some_and(|row| !row.is_empty());
                let is_alone = start == 0 && body[from..].trim_start().starts_with('<');
                if (is_last || is_alone || is_reply)
                    && longest.as_ref().is_none_or(|(length, _)| from - start > *length)
                {
                    longest = Some((from - start, value));
                }
            }
        }
    }
    longest.map(|(_, value)| value)
}

/// Parsed, each of JSON's values costs up to a hundred times its text, so their number is limited too.
fn parse_within_limit(json: &str) -> Option<Value> {
    const MAX_PARTS: usize = 200_000;
    let (mut parts, mut is_quoted, mut bytes) = (0, false, json.bytes());
    // Shorter text cannot have that many.
    while json.len() > MAX_PARTS
        && let Some(byte) = bytes.next()
    {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b',' | b':' | b'[' | b'{' if !is_quoted => parts += 1,
            _ => {}
        }
    }
    (parts <= MAX_PARTS).then(|| serde_json::from_str(json).ok())?
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(status: u16, body: &str) -> WriteResult {
        let response = http::Response::builder().status(status).header(RETRY_AFTER, "7");
        let read = Reply::read(response.body(body.to_owned().into()).unwrap(), str::to_owned);
        read.into_result("why".to_owned(), Time::default())
    }

    #[test]
    fn json_is_found_among_notices() {
        let row = Some(json!({"id": 5, "tags": []}));
        for (before, after) in
            [("\u{feff}", ""), ("<b>Notice</b>: Array ( [0] => {x} )", "\n"), ("", "<!-- 3 ms -->")]
        {
            assert_eq!(find_json(&format!(r#"{before}{{"id":5,"tags":[]}}{after}"#)), row);
        }
        assert_eq!(find_json("Warning: x in [plugin]\n[]"), Some(json!([])));
    }

    #[test]
    fn neither_a_page_nor_half_a_reply_is_an_empty_list() {
        assert_eq!(find_json("<html><script>var queue = [];</script></html>"), None);
        assert_eq!(find_json(r#"[{"id":5,"tags":[]"#), None);
    }

    #[test]
    fn json_with_too_many_values_is_not_parsed() {
        assert_eq!(find_json(&format!("[{}0]", "0,".repeat(300_000))), None);
        assert!(find_json(&json!({"raw": "\",".repeat(300_000)}).to_string()).is_some());
    }

    #[test]
    fn only_errors_raised_before_writing_prove_anything() {
        let (unknown, rejected) =
            (WriteResult::Unknown("why".into()), WriteResult::RejectedForGood("why".into()));
        let erred = WriteResult::ErrorAfterWrite("why".into());
        assert_eq!(reply(403, r#"{"code":"rest_cannot_create"}"#), rejected);
        assert_eq!(reply(400, r#"{"code":"rest_invalid_param","data":{"params":{"slug":"bad"}}}"#), rejected);
        assert_eq!(reply(400, r#"{"code":"rest_invalid_param","data":{"status":400}}"#), erred);
        assert_eq!(reply(400, r#"{"code":"rest_invalid_type"}"#), erred);
        for status in [200, 302, 403, 500, 504] {
            assert_eq!(reply(status, "<h1>Hello</h1>"), unknown);
        }
    }

    #[test]
    fn an_errors_own_status_outranks_a_200() {
        let body = r#"Notice: early {"code":"rest_cannot_create","data":{"status":401}}"#;
        assert_eq!(reply(200, body), WriteResult::Unauthorized("why".into()));
    }

    #[test]
    fn rate_limits_carry_their_wait() {
        let refused =
            WriteResult::RefusedForNow { why: "why".into(), retry_after: Some(Duration::from_secs(7)) };
        assert_eq!(reply(429, "slow down"), refused);
    }
}
