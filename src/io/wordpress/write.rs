//! Sending writes, singly or in a batch. Only a write whose record is on the remote can be sent.

use std::sync::Arc;

use bytes::Bytes;
use http::Method;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use serde_json::{Value, json};

use super::catalog::{Shape, Taxonomy};
use super::client::{Client, Harmless, query_string};
use super::firewall::Barred;
use super::plugin::ORDER;
use super::reply::{Reply, WriteResult};
use super::{media, posts};
use crate::io::http::Failure;
use crate::io::journal::Recorded;
use crate::model::fields::{Field, Values};
use crate::model::ids::RowId;
use crate::model::ledger::{NewTerm, UploadedFile};
use crate::model::plan::media_texts::Texts;
use crate::model::render;
use crate::model::site::Row;
use crate::support::clock::Clock;
use crate::support::files::Files;

/// WordPress's default limit of items.
pub const BATCH_LIMIT: usize = 25;
pub(super) const KEY_HEADER: &str = "Idempotency-Key";
const EXPECT_HEADER: &str = "Slotpress-Expect";
const JSON: &str = "application/json";
const BATCH_ROUTE: &str = "/batch/v1";

#[derive(Clone)]
pub enum Write {
    /// Creates a post, or updates the one with that id. The reply has the fields of `shape`.
    Post {
        id: Option<RowId>,
        values: Values,
        shape: Shape,
    },
    Term {
        taxonomy: Taxonomy,
        term: NewTerm,
    },
    /// Gives a media item to the post that shows it, or hides it.
    Attach {
        item: RowId,
        shown_with: Option<RowId>,
    },
    /// Changes a media item's alt text or caption.
    Describe {
        item: RowId,
        texts: Texts,
    },
    /// The bytes are read only as the request leaves.
    Upload {
        file: UploadedFile,
        source: Arc<dyn Files>,
        post: RowId,
        texts: Texts,
    },
}

pub struct Outgoing<'a> {
    pub write: &'a Recorded<Write>,
    /// For a write by id, the post as it was just read.
    pub reread: Option<&'a Row>,
}

impl Write {
    /// Roughly what it adds to a batch.
    pub fn size(&self) -> usize {
        const ENVELOPE: usize = 500;
        let body = match self {
            Self::Post { values, .. } => {
                values.get(&Field::Content).and_then(Value::as_str).map_or(0, str::len)
            }
            _ => 0,
        };
        ENVELOPE + body + body / 8
    }

    fn route(&self) -> String {
        match self {
            Self::Post { id: Some(id), shape, .. } => format!("{}/{id}", shape.route),
            Self::Post { shape, .. } => shape.route.clone(),
            Self::Term { taxonomy, .. } => taxonomy.route.clone(),
            Self::Upload { .. } => media::ROUTE.to_owned(),
            Self::Attach { item, .. } | Self::Describe { item, .. } => format!("{}/{item}", media::ROUTE),
        }
    }

    fn selection(&self) -> String {
        match self {
            Self::Post { shape, .. } => shape.selection(&posts::EXTRAS),
            Self::Term { .. } => "id".to_owned(),
            Self::Upload { .. } | Self::Attach { .. } | Self::Describe { .. } => media::SELECTION.to_owned(),
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Post { values, shape, .. } => shape.body(values),
            Self::Term { term: NewTerm { name, parent: RowId::NONE, .. }, .. } => {
                json!({ "name": render::text(name) })
            }
            Self::Term { term, .. } => json!({ "name": render::text(&term.name), "parent": term.parent }),
            Self::Attach { shown_with: None, .. } => json!({ "status": "private" }),
            // The API refuses `inherit`, which is what WordPress makes of any other status on a media item.
            Self::Attach { shown_with: Some(post), .. } => json!({ "status": "draft", "post": post }),
            Self::Describe { texts, .. } => media::spelled(texts).into_iter().collect(),
            Self::Upload { .. } => Value::Null,
        }
    }
}

impl Outgoing<'_> {
    fn headers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let key = (KEY_HEADER, self.write.operation().id.as_str());
        let state = self.reread.and_then(|post| post.state.as_deref());
        [key].into_iter().chain(state.map(|state| (EXPECT_HEADER, state)))
    }

    fn json(&self) -> Value {
        let mut body = self.write.payload().json();
        if let Some(mut order) = self.write.operation().order.clone() {
            let names = order.terms.iter_mut().flat_map(|term| &mut term.path);
            names.for_each(|name| *name = render::text(name));
            body[ORDER] = json!(order);
        }
        // An update without tags assigns them again by name, which turns `C#` into `C`.
        let tags = self.reread.and_then(|post| post.value(&Field::Tags).as_array());
        if let Some(tags) = tags.filter(|tags| !tags.is_empty() && body["tags"].is_null()) {
            body["tags"] = tags.clone().into();
        }
        // Advanced Custom Fields refuses a write that leaves out a required field, though it has a value.
        if let Some((sent, row)) = body.get_mut("acf").and_then(Value::as_object_mut).zip(self.reread) {
            for (field, value) in row.values.iter().filter(|(field, _)| row.marks.get(field).is_set()) {
                if let Field::Acf(name) = field {
                    sent.entry(&**name).or_insert_with(|| value.clone());
                }
            }
        }
        body
    }
}

impl Client {
    /// Found with an empty batch, once. A firewall may block the route that WordPress itself offers.
    pub async fn can_batch(&self) -> bool {
        let try_empty = || async {
            let (header, body) = (Some(("content-type", JSON)), r#"{"requests":[]}"#);
            let empty = Harmless { method: Method::POST, route: BATCH_ROUTE, query: &[], header, body };
            let reply = self.exchange_harmless(&empty).await;
            reply.is_ok_and(|reply| reply.json.is_some_and(|json| json["responses"].is_array()))
        };
        *self.batches.get_or_init(try_empty).await
    }

    /// One request, and one reply for each write. Uploads cannot share a request.
    pub async fn send(&self, writes: &[Outgoing<'_>]) -> Vec<WriteResult> {
        match writes {
            [] => Vec::new(),
            [write] => vec![self.send_one(write).await],
            _ => self.send_batch(writes).await.unwrap_or_else(|result| vec![result; writes.len()]),
        }
    }

    async fn send_one(&self, outgoing: &Outgoing<'_>) -> WriteResult {
        let write = outgoing.write.payload();
        let (route, selection) = (write.route(), write.selection());
        let (request, body) = match write {
            Write::Upload { file, source, post, texts } => {
                let bytes = match media::contents(file, &**source) {
                    Ok(bytes) => bytes,
                    Err(problem) => return WriteResult::RejectedForGood(problem.cause),
                };
                let (slug, post) = (media::slug(&file.hash), post.to_string());
                let title = render::text(media::name_parts(&file.path).0);
                let mut query = vec![
                    ("slug", slug.as_str()),
                    ("post", &post),
                    ("title", &title),
                    ("_fields", &selection),
                ];
                let texts = media::spelled(texts);
                query.extend(texts.iter().map(|(key, text)| (*key, text.as_str())));
                let name = media::file_name(file);
                let request = self
                    .request(Method::POST, &route, &query)
                    .header(CONTENT_TYPE, mime_guess::from_path(&name).first_or_octet_stream().as_ref())
                    .header(CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""));
                (request, bytes)
            }
            _ => (
                self.json_request(&route, &[("_fields", &selection)]),
                outgoing.json().to_string().into_bytes(),
            ),
        };
        let request = outgoing.headers().fold(request, |request, (name, value)| request.header(name, value));
        let kind = request
            .headers_ref()
            .and_then(|it| it.get(CONTENT_TYPE)?.to_str().ok())
            .unwrap_or(JSON)
            .to_owned();
        let body = Bytes::from(body);
        let reply = match self.exchange(request, body.clone()).await {
            Ok(reply) => reply,
            Err(failure) => return unanswered(failure),
        };
        let barred = Barred { client: self, route: &route, content_type: &kind, status: reply.status };
        if reply.is_barred() && barred.is_proved_for(&body).await {
            return self.refused_for_its_bytes(&reply);
        }
        self.interpret(reply)
    }

    fn refused_for_its_bytes(&self, reply: &Reply) -> WriteResult {
        WriteResult::RejectedForGood(format!("a firewall refuses something in it: {}", self.describe(reply)))
    }

    /// An error is the result of the batch as a whole, which then holds for every write in it.
    async fn send_batch(&self, writes: &[Outgoing<'_>]) -> Result<Vec<WriteResult>, WriteResult> {
        let item = |outgoing: &Outgoing| {
            let write = outgoing.write.payload();
            let path = format!("{}?{}", write.route(), query_string(&[("_fields", &write.selection())]));
            json!({ "method": "POST", "path": path, "headers": Value::from_iter(outgoing.headers()), "body": outgoing.json() })
        };
        // `json!` would copy every post's body once more.
        let body = Value::from_iter([("requests", Value::from_iter(writes.iter().map(item)))]).to_string();
        let body = Bytes::from(body);
        let mut reply =
            self.exchange(self.json_request(BATCH_ROUTE, &[]), body.clone()).await.map_err(unanswered)?;
        let barred = Barred { client: self, route: BATCH_ROUTE, content_type: JSON, status: reply.status };
        if reply.is_barred() && barred.is_proved_for(&body).await {
            let culprits =
                barred.culprits(&Vec::from_iter(writes.iter().map(|it| it.json().to_string()))).await;
            let result = |index| match culprits.contains(&index) {
                true => self.refused_for_its_bytes(&reply),
                // The rule is on the batch's size or form.
                false if culprits.is_empty() => WriteResult::TooLarge(self.describe(&reply)),
                false => WriteResult::Bystander,
            };
            return Ok((0..writes.len()).map(result).collect());
        }
        match reply.json.as_mut().and_then(|json| json.get_mut("responses")?.as_array_mut()) {
            Some(items) if items.len() == writes.len() => {
                let read = |item: &mut Value| {
                    let status =
                        item["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or(0);
                    self.interpret(Reply::of_item(status, item.get_mut("body").map(Value::take)))
                };
                Ok(items.iter_mut().map(read).collect())
            }
            _ => Err(match self.interpret(reply) {
                // The batch itself was turned down, as by a lower limit on items; its writes were not.
                WriteResult::RejectedForGood(why) => WriteResult::TooLarge(why),
                result @ (WriteResult::RefusedForNow { .. }
                | WriteResult::TooLarge(_)
                | WriteResult::Unauthorized(_)
                | WriteResult::Unknown(_)) => result,
                WriteResult::ErrorAfterWrite(why) => WriteResult::Unknown(why),
                _ => WriteResult::Unknown("the reply to a batch had no results".to_owned()),
            }),
        }
    }

    fn interpret(&self, reply: Reply) -> WriteResult {
        let why = self.describe(&reply);
        reply.into_result(why, self.clock.now())
    }
}

fn unanswered(failure: Failure) -> WriteResult {
    match failure {
        Failure::NotSent(why) => WriteResult::RefusedForNow { why, retry_after: None },
        Failure::NoReply(why) => WriteResult::Unknown(format!("no reply: {why}")),
    }
}
