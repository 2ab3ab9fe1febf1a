//! `/batch/v1`: several writes in one request, in order, and not atomic.

use serde_json::{Value, json};

use super::reply::{ApiResult, Reply};
use super::request::{ApiRequest, Route};
use super::router::Visit;
use super::{PostType, StandIn};

const MAX_ITEMS: usize = 25;

impl StandIn {
    pub(super) fn batch(&mut self, request: &ApiRequest, visit: &Visit) -> ApiResult {
        check_shape(request)?;
        let items = request.items();
        if request.one_of("validation", &["require-all-validate", "normal"])? == Some("require-all-validate")
        {
            let errors: Vec<_> = items.iter().map(|item| self.validation_error(item, visit)).collect();
            if errors.iter().any(Option::is_some) {
                let responses: Vec<_> = errors.into_iter().map(|error| error.map(Reply::envelope)).collect();
                return Ok(Reply::new(207, json!({"failed": "validation", "responses": responses})));
            }
        }
        let replies =
            items.iter().map(|item| not_batchable(item).unwrap_or_else(|| self.answer(item, visit)));
        Ok(Reply::new(207, Value::from_iter([("responses", Value::from_iter(replies.map(Reply::envelope)))])))
    }

    /// Only bad parameters count here. A missing row or right is found when the item runs.
    fn validation_error(&self, item: &ApiRequest, visit: &Visit) -> Option<Reply> {
        let codes = ["rest_invalid_param", "rest_missing_callback_param", "rest_no_route"];
        let invalid = |error: &Reply| codes.iter().any(|code| error.body["code"] == *code);
        not_batchable(item).or_else(|| self.admit(item, visit).err().filter(invalid))
    }
}

/// The reply to `OPTIONS`.
pub fn description() -> Reply {
    let endpoint =
        json!({"methods": ["POST"], "args": {"requests": {"type": "array", "maxItems": MAX_ITEMS}}});
    Reply::ok(json!({"namespace": "", "methods": ["POST"], "endpoints": [endpoint]}))
}

fn check_shape(request: &ApiRequest) -> ApiResult<()> {
    let is_write = |item: &Value| {
        let method = item.get("method").map_or(Some("POST"), Value::as_str);
        item["path"].is_string() && matches!(method, Some("POST" | "PUT" | "PATCH" | "DELETE"))
    };
    match request.param("requests").ok_or_else(|| Reply::missing_param("requests"))?.as_array() {
        Some(items) if items.len() > MAX_ITEMS => {
            Err(Reply::invalid_param("requests", &format!("must contain at most {MAX_ITEMS} items")))
        }
        Some(items) if items.iter().all(is_write) => Ok(()),
        _ => Err(Reply::invalid_param("requests", "is not a list of writes")),
    }
}

fn not_batchable(item: &ApiRequest) -> Option<Reply> {
    matches!(
        item.route(),
        Route::Posts(PostType::Attachment) | Route::Post(PostType::Attachment, _) | Route::Batch
    )
    .then(|| {
        Reply::error(400, "rest_batch_not_allowed", "The requested route does not support batch requests.")
    })
}
