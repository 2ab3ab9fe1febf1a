use http::Method;
use serde_json::{Value, json};

use super::{batch, post};
use crate::support::{Site, on_both_sites};

on_both_sites!(
    items_succeed_and_fail_apart,
    a_batch_has_a_limit_and_may_be_empty,
    bad_credentials_show_only_in_the_items,
    validation_can_stop_the_whole_batch,
);

fn create(slug: &str) -> Value {
    json!({"path": "/wp/v2/posts?_fields=slug", "body": {"title": slug, "slug": slug, "status": "draft"}})
}

fn items_succeed_and_fail_apart(site: Site) {
    let id = post(&site.editor(), "old", "draft").id();
    let items = json!([
        create("a"),
        {"path": "/wp/v2/posts/999", "body": {"title": "x"}},
        {"path": format!("/wp/v2/posts/{id}"), "headers": {"Idempotency-Key": "k"},
         "body": {"status": "publish"}},
        {"path": "/wp/v2/media"},
        {"path": "/wp/v2/tags", "body": {"name": "Tea"}},
        create("a"),
    ]);
    let reply = batch(&site.editor(), items).is(207).has(json!({"responses": [
        {"status": 201},
        {"status": 404, "body": {"code": "rest_post_invalid_id"}},
        {"status": 200, "body": {"status": "publish", "title": {"raw": "old"}}},
        {"status": 400, "body": {"code": "rest_batch_not_allowed"}},
        {"status": 201, "body": {"slug": "tea"}},
        {"status": 201},
    ]}));
    assert_eq!(reply.body["responses"][5]["body"], json!({"slug": "a-2"}));
    assert!(reply.body["responses"][0]["headers"]["Location"].is_string());
    assert_eq!(site.states(), ["a draft", "a-2 draft", "old publish"]);
}

fn a_batch_has_a_limit_and_may_be_empty(site: Site) {
    let editor = site.editor();
    assert_eq!(batch(&editor, json!([])).is(207).body, json!({"responses": []}));
    editor.post("/batch/v1", json!({})).fails(400, "rest_missing_callback_param");
    batch(&editor, vec![create("x"); 26]).fails(400, "rest_invalid_param");
    batch(&editor, json!([create("x"), {"method": "GET", "path": "/wp/v2/posts"}]))
        .fails(400, "rest_invalid_param");
    assert_eq!(site.posts(), []);

    let limit = json!({"endpoints": [{"args": {"requests": {"maxItems": 25}}}]});
    editor.send(Method::OPTIONS, "/batch/v1", Vec::new()).unwrap().has(limit);
    editor.post("/batch/v1?_fields=id", json!({"requests": vec![create("x"); 25]})).is(207).has(json!([]));
    assert_eq!(site.posts().len(), 25);
}

fn bad_credentials_show_only_in_the_items(site: Site) {
    batch(&site.visitor(), json!([])).is(207);
    let refused = json!({"responses": [{"status": 401, "body": {"code": "rest_cannot_create"}}]});
    batch(&site.visitor().login("editor", "wrong"), vec![create("x")]).is(207).has(refused);
}

fn validation_can_stop_the_whole_batch(site: Site) {
    let strictly = |item| {
        site.editor()
            .post("/batch/v1", json!({"validation": "require-all-validate", "requests": [create("x"), item]}))
    };
    let stopped = json!({"failed": "validation", "responses": [null, {"status": 400}]});
    strictly(json!({"path": "/wp/v2/posts", "body": {"status": "nonsense"}})).is(207).has(stopped);
    assert_eq!(site.posts(), []);
    strictly(json!({"path": "/wp/v2/posts/999"}))
        .has(json!({"responses": [{"status": 201}, {"status": 404}]}));
}
