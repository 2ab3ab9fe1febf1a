use serde_json::json;
use slotpress::sandbox::User;

use super::{post, stored};
use crate::support::{Site, on_both_sites, png};

on_both_sites!(
    a_post_keeps_what_it_is_sent,
    posts_and_pages_have_their_own_fields,
    a_refused_create_writes_nothing,
    unknown_ids_are_dropped_in_silence,
    bad_meta_is_an_error_after_the_write,
    a_password_hides_the_body,
    an_author_writes_through_the_filter,
    any_update_by_an_author_filters_the_stored_body,
    fields_narrow_a_reply,
);

fn a_post_keeps_what_it_is_sent(site: Site) {
    let (editor, body) = (site.editor(), " <iframe></iframe> a < b & c\\d 🎉\r\n<br/>\n");
    let image = editor.upload("a.png", "", png(0)).id();
    let plain = json!({
        "status": "private", "author": 3, "sticky": true, "template": "wide.php",
        "comment_status": "closed", "ping_status": "closed", "featured_media": image,
        "meta": {"subtitle": "Sub", "rating": 4, "featured": true},
    });
    let id = editor
        .create("posts", json!({"title": " Vec<T> & co ", "content": body, "excerpt": {"raw": " Short "}}))
        .id();
    editor.update("posts", id, plain.clone());
    editor.update("posts", id, json!({}));
    let text =
        json!({"title": {"raw": "Vec<T> & co"}, "content": {"raw": body}, "excerpt": {"raw": " Short "}});
    stored(&editor, id).has(plain).has(text);

    let cleared = json!({"sticky": false, "template": "", "featured_media": 0});
    editor.update("posts", id, cleared.clone()).has(cleared);
    editor
        .update("posts", id, json!({"meta": {"rating": null}}))
        .has(json!({"meta": {"rating": 0, "subtitle": "Sub"}}));
}

fn posts_and_pages_have_their_own_fields(site: Site) {
    let editor = site.editor();
    let id = editor.create("pages", json!({"title": "Top"})).id();
    let sent = json!({"title": "x", "parent": id, "menu_order": 3, "tags": [], "sticky": false});
    editor.create("posts", sent.clone()).has(json!({
        "type": "post", "author": 2, "parent": null, "categories": [1],
        "comment_status": "open", "ping_status": "open",
    }));
    let child = editor.create("pages", sent).has(json!({
        "type": "page", "parent": id, "menu_order": 3, "tags": null, "sticky": null, "comment_status": "closed",
    }));
    editor.update("pages", id, json!({"parent": child.id()})).has(json!({"parent": 0}));
    editor.post("/wp/v2/pages", json!({"title": "x", "parent": 999})).fails(400, "rest_post_invalid_id");
    stored(&editor, id).fails(404, "rest_post_invalid_id");
    editor.post(&format!("/wp/v2/posts/{id}"), json!({})).fails(404, "rest_post_invalid_id");
}

fn a_refused_create_writes_nothing(site: Site) {
    let cases = [
        (json!({"slug": "empty"}), "empty_content"),
        (json!({"title": "x", "id": 5}), "rest_post_exists"),
        (json!({"title": "x", "author": 99}), "rest_invalid_author"),
        (json!({"title": "x", "sticky": true, "password": "p"}), "rest_invalid_field"),
    ];
    for (fields, code) in cases {
        site.editor().post("/wp/v2/posts", fields).fails(400, code);
    }
    for name in ["status", "template", "comment_status", "tags", "author", "sticky", "date_gmt", "meta"] {
        let reply = site.editor().post("/wp/v2/posts", json!({"title": "x", name: "nonsense"}));
        assert!(reply.fails(400, "rest_invalid_param").body["data"]["params"][name].is_string(), "{name}");
    }
    site.editor()
        .post("/wp/v2/posts", json!({"title": "x", "status": "trash"}))
        .fails(400, "rest_invalid_param");
    assert_eq!(site.posts(), []);
}

fn unknown_ids_are_dropped_in_silence(site: Site) {
    let editor = site.editor();
    let [zebra, ant] = ["Zebra", "ant"].map(|name| editor.create("tags", json!({"name": name})).id());
    let sent = json!({
        "title": "x", "tags": [zebra, 999, ant, ant], "categories": [999], "featured_media": 999,
        "meta": {"other": 1},
    });
    let kept = json!({"tags": [ant, zebra], "categories": [], "featured_media": 0, "meta": {"other": null}});
    let id = editor.create("posts", sent).has(kept).id();

    // The default category returns with the next save that does not mention categories.
    editor.update("posts", id, json!({"tags": []})).has(json!({"tags": [], "categories": [1]}));
    editor.update("posts", id, json!({"categories": []})).has(json!({"categories": []}));
}

fn bad_meta_is_an_error_after_the_write(site: Site) {
    let fields = json!({"title": "x", "status": "publish", "meta": {"subtitle": 5}});
    site.editor().post("/wp/v2/posts", fields).fails(400, "rest_invalid_type");
    assert_eq!(site.states(), ["x publish"]);
}

fn a_password_hides_the_body(site: Site) {
    let fields = json!({"title": "x", "content": "Secret", "status": "publish", "password": "open"});
    let id = site
        .editor()
        .create("posts", fields)
        .has(json!({"password": "open", "content": {"raw": "Secret"}}))
        .id();
    let hidden = json!({"password": null, "content": {"raw": null, "rendered": "", "protected": true}});
    site.visitor().get(&format!("/wp/v2/posts/{id}")).has(hidden);
    site.editor()
        .post(&format!("/wp/v2/posts/{id}"), json!({"sticky": true}))
        .fails(400, "rest_invalid_field");
    site.editor().update("posts", id, json!({"status": "private"})).has(json!({"password": ""}));
}

fn an_author_writes_through_the_filter(site: Site) {
    let author = site.user(User::Author);
    let block = "<!-- wp:heading {\"level\":3} -->\n<h3 id=\"a\">&copy; &#x27;</h3>\n<!-- /wp:heading -->";
    let cases = [
        (block, block),
        ("& &bogus; &#39;", "&amp; &amp;bogus; &#039;"),
        ("a < b", "a &lt; b"),
        ("1 < 2 > 0", "1  0"),
        ("a<br/>b\u{1}", "a<br />b"),
        ("<p style=\"color:red;\" onclick=\"x()\">a</p>", "<p style=\"color:red\">a</p>"),
        ("<iframe src=\"https://example.com\"></iframe><input type=\"checkbox\"><script>x</script>", "x"),
        (
            "<a href=\"#fn:1\">a</a><a href=\"https://example.com/a:b\">b</a>",
            "<a href=\"1\">a</a><a href=\"https://example.com/a:b\">b</a>",
        ),
        ("<img src=\"a.png\" srcset=\"b.png 2x\" alt=\"\">", "<img src=\"a.png\" alt=\"\">"),
    ];
    for (sent, kept) in cases {
        let expected = json!({"title": {"raw": "Vec &amp; co"}, "content": {"raw": kept}});
        let id = author
            .create("posts", json!({"title": "Vec<T> & co", "content": sent}))
            .has(expected.clone())
            .id();
        author.update("posts", id, json!({})).has(expected);
    }
}

fn any_update_by_an_author_filters_the_stored_body(site: Site) {
    let id = site.editor().create("posts", json!({"content": "a<iframe></iframe>", "author": 3})).id();
    site.user(User::Author)
        .update("posts", id, json!({"status": "publish"}))
        .has(json!({"content": {"raw": "a"}}));
}

fn fields_narrow_a_reply(site: Site) {
    let id = post(&site.editor(), "x", "publish").id();
    let get = |query: &str| site.editor().get(&format!("/wp/v2/posts{query}")).body;
    let narrow = json!({"id": id, "title": {"raw": "x"}, "meta": {"rating": 0}});
    assert_eq!(get(&format!("/{id}?context=edit&_fields=id,title.raw,meta.rating,nothing")), narrow);
    assert_eq!(get("?context=edit&_fields=id,title.raw,meta.rating"), json!([narrow]));
    assert_eq!(get("?_fields=id,permalink_template,password"), json!([{"id": id}]));
    assert_eq!(get("/999?_fields=id")["code"], "rest_post_invalid_id");
}
