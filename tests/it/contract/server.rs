use chrono::{DateTime, Utc};
use http::Method;
use serde_json::json;

use super::post;
use crate::support::{Site, on_both_sites};

on_both_sites!(
    the_site_describes_itself,
    requests_are_read_as_wordpress_reads_them,
    the_bare_address_takes_only_get_and_post,
    an_idempotency_key_does_nothing,
    a_post_can_ask_to_be_a_get,
);

fn the_site_describes_itself(site: Site) {
    let visitor = site.visitor();
    let index = visitor.get("/").has(json!({"home": site.url(), "timezone_string": "America/New_York"}));
    assert!(index.body["namespaces"].as_array().unwrap().contains(&json!("wp/v2")));
    let date = DateTime::parse_from_rfc2822(index.header("date")).unwrap();
    assert_eq!((Utc::now() - date.to_utc()).num_hours(), 0);
    assert_eq!(
        visitor.open(site.url()).header("link"),
        format!("<{}/wp-json/>; rel=\"https://api.w.org/\"", site.url())
    );

    visitor.get("/wp/v2/types").has(json!({
        "post": {"rest_base": "posts", "rest_namespace": "wp/v2", "taxonomies": ["category", "post_tag"]},
        "page": {"rest_base": "pages", "hierarchical": true, "taxonomies": []},
        "attachment": {"rest_base": "media"},
    }));
    visitor.get("/wp/v2/types/page").has(json!({"slug": "page"}));
    visitor.get("/wp/v2/types/book").fails(404, "rest_type_invalid");
    visitor.get("/wp/v2/taxonomies?type=post").has(json!({
        "category": {"rest_base": "categories", "hierarchical": true, "types": ["post"]},
        "post_tag": {"rest_base": "tags", "hierarchical": false},
    }));
    visitor.get("/wp/v2/taxonomies/genre").fails(404, "rest_taxonomy_invalid");
}

fn requests_are_read_as_wordpress_reads_them(site: Site) {
    let editor = site.editor();
    post(&editor, "x", "draft");
    editor.get("/wp/v2/books").fails(404, "rest_no_route");
    editor.post("/other/v1/keys", json!({})).fails(404, "rest_no_route");
    assert_eq!(editor.open(&format!("{}/wp-json/wp/v2/posts/?status=draft", site.url())).each("slug"), ["x"]);

    let reading = editor.clone().header("x-http-method-override", "GET");
    assert_eq!(reading.post("/wp/v2/posts", json!({"status": "draft", "slug": ["x"]})).each("slug"), ["x"]);
    let broken =
        editor.header("content-type", "application/json").send(Method::POST, "/wp/v2/posts", b"{\"ti".into());
    broken.unwrap().fails(400, "rest_invalid_json");
    assert_eq!(site.states(), ["x draft"]);
}

fn the_bare_address_takes_only_get_and_post(site: Site) {
    let id = post(&site.editor(), "x", "draft").id();
    let url = format!("{}/?rest_route=/wp/v2/posts/{id}", site.url());
    site.editor().open(&url).is(200);
    for method in [Method::DELETE, Method::PUT, Method::PATCH, Method::OPTIONS] {
        site.editor().exchange(method, &url, Vec::new()).unwrap().is(405);
    }
    let overriding = site.editor().header("x-http-method-override", "DELETE");
    overriding.exchange(Method::POST, &url, Vec::new()).unwrap().has(json!({"status": "trash"}));
}

fn an_idempotency_key_does_nothing(site: Site) {
    let editor = site.editor().header("idempotency-key", "same");
    post(&editor, "x", "draft");
    post(&editor, "x", "draft");
    assert_eq!(site.states(), ["x draft", "x-2 draft"]);
}

fn a_post_can_ask_to_be_a_get(site: Site) {
    let (editor, body) = (site.editor(), json!({"title": "y", "status": "draft"}));
    let id = post(&editor, "x", "draft").id();
    let read = editor.post(&format!("/wp/v2/posts/{id}?_method=GET"), body.clone()).has(json!({"slug": "x"}));
    assert!(read.header("link").contains(site.url()));
    editor.post("/wp/v2/posts/slotpress-probe?_method=GET", body).fails(404, "rest_no_route");
    editor.get("/wp/v2/posts/2147483647?context=edit").fails(404, "rest_post_invalid_id");
    site.user(slotpress::sandbox::User::Author)
        .get(&format!("/wp/v2/posts/{id}?context=edit"))
        .fails(403, "rest_forbidden_context");
    let root = format!("<{}/wp-json/>; rel=\"https://api.w.org/\"", site.url());
    assert_eq!(editor.get("/wp/v2/users/me").header("link"), root);
    assert_eq!(site.post("x").title, "x");
}
