use http::Method;
use serde_json::json;
use slotpress::sandbox::User;

use super::post;
use crate::support::{Site, on_both_sites, png};

on_both_sites!(
    an_upload_is_found_by_its_slug,
    file_names_change,
    a_draft_hides_its_media,
    a_refused_upload_leaves_no_row
);

fn an_upload_is_found_by_its_slug(site: Site) {
    let editor = site.editor();
    let upload = || editor.upload("chart.png", "slug=chart-1f&title=A+chart&alt_text=Prices", png(1)).is(201);
    let expected = json!({
        "slug": "chart-1f", "title": {"raw": "A chart"}, "alt_text": "Prices", "status": "inherit",
        "post": null, "mime_type": "image/png", "media_type": "image",
    });
    let id = upload().has(expected.clone()).id();
    upload().has(json!({"slug": "chart-1f-2"}));
    for query in ["slug=chart-1f".to_owned(), format!("include={id}")] {
        editor.get(&format!("/wp/v2/media?context=edit&{query}")).has(json!([expected]));
    }
    editor.get("/wp/v2/media?status=any").fails(400, "rest_invalid_param");
    editor.update("media", id, json!({"alt_text": "Rates"})).has(json!({"alt_text": "Rates"}));

    editor.delete(&format!("/wp/v2/media/{id}")).fails(501, "rest_trash_not_supported");
    editor.delete(&format!("/wp/v2/media/{id}?force=true")).is(200);
    assert_eq!(site.media().len(), 1);
}

fn file_names_change(site: Site) {
    let cases = [
        ("a.png", "a.png"),
        ("a.png", "a-1.png"),
        ("my chart (2).png", "my-chart-2.png"),
        ("b-100x100.png", "b-100x100-1.png"),
        ("c-scaled.png", "c-scaled-1.png"),
        ("d.jpg", "d.png"),
    ];
    for (sent, kept) in cases {
        let reply = site.editor().upload(sent, "", png(0)).is(201);
        let url = reply.body["source_url"].as_str().unwrap();
        assert!(url.starts_with(&format!("{}/wp-content/uploads/", site.url())), "{url}");
        assert_eq!(url.rsplit('/').next(), Some(kept));
    }
}

fn a_draft_hides_its_media(site: Site) {
    let (editor, id) = (site.editor(), post(&site.editor(), "x", "draft").id());
    let listed = || site.visitor().get("/wp/v2/media?orderby=id").each("slug");
    editor.upload("loose.png", "", png(0));
    let attached = editor.upload("attached.png", &format!("post={id}"), png(1)).has(json!({"post": id}));
    assert_eq!(listed(), ["loose"]);
    site.visitor().get(&format!("/wp/v2/media/{}", attached.id())).is(401);
    assert_eq!(site.visitor().open(attached.body["source_url"].as_str().unwrap()).bytes, png(1));
    assert_eq!(editor.get(&format!("/wp/v2/media?parent={id}")).each("slug"), ["attached"]);

    editor.update("posts", id, json!({"status": "publish"}));
    assert_eq!(listed(), ["attached", "loose"]);
}

fn a_refused_upload_leaves_no_row(site: Site) {
    let (editor, id) = (site.editor(), post(&site.editor(), "x", "draft").id());
    editor.upload("a.svg", "", b"<svg></svg>".into()).fails(500, "rest_upload_sideload_error");
    editor.upload("a.png", "", b"not an image".into()).fails(500, "rest_upload_sideload_error");
    editor.upload("a.png", "", Vec::new()).fails(400, "rest_upload_no_data");
    editor.upload("a.png", "post=999", png(0)).fails(403, "rest_cannot_edit");
    site.user(User::Author).upload("a.png", &format!("post={id}"), png(0)).fails(403, "rest_cannot_edit");
    site.visitor().upload("a.png", "", png(0)).fails(401, "rest_cannot_create");
    let unnamed = editor.header("content-type", "image/png").send(Method::POST, "/wp/v2/media", png(0));
    unnamed.unwrap().fails(400, "rest_upload_no_content_disposition");
    assert_eq!(site.media(), []);
}
