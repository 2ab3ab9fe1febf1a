use serde_json::json;
use slotpress::sandbox::User;

use crate::support::{Site, on_both_sites};

on_both_sites!(a_name_exists_once, categories_nest, anyone_lists_terms, an_author_makes_tags_only);

fn a_name_exists_once(site: Site) {
    let editor = site.editor();
    let tag = |name| editor.post("/wp/v2/tags", json!({"name": name}));
    let id = tag("A & B").is(201).has(json!({"name": "A &amp; B", "slug": "a-b"})).id();
    for name in ["A & B", "  a  &amp; b "] {
        tag(name).fails(400, "term_exists").has(json!({"data": {"term_id": id}}));
    }
    for (name, slug) in [("C", "c"), ("C++", "c-2"), ("C#", "c-3"), ("Café", "cafe"), ("Cafe", "cafe-2")] {
        tag(name).is(201).has(json!({"name": name, "slug": slug}));
    }
    editor.create("tags", json!({"name": "C", "slug": "fresh"}));
    editor.create("categories", json!({"name": "C"})).has(json!({"slug": "c"}));
    editor.post("/wp/v2/tags", json!({})).fails(400, "rest_missing_callback_param");
    tag(" ").fails(500, "empty_term_name");
}

fn categories_nest(site: Site) {
    let editor = site.editor();
    let category = |name, parent| editor.post("/wp/v2/categories", json!({"name": name, "parent": parent}));
    let news = category("News", 0).id();
    category("Local", 0).is(201);
    category("Local", news).has(json!({"slug": "local-news", "parent": news}));
    category("Local", news).fails(400, "term_exists");
    category("LOCAL", 0).fails(400, "term_exists");
    category("Lost", 999).fails(400, "rest_term_invalid");
    editor
        .post("/wp/v2/tags", json!({"name": "x", "parent": 0}))
        .fails(400, "rest_taxonomy_not_hierarchical");
    assert_eq!(editor.get(&format!("/wp/v2/categories?parent={news}")).each("slug"), ["local-news"]);
    assert_eq!(editor.get("/wp/v2/categories?parent=0").each("slug"), ["local", "news", "uncategorized"]);

    // Case is ignored only while the category has the slug of its name.
    category("local", news).is(201).has(json!({"slug": "local-news-2"}));
}

fn anyone_lists_terms(site: Site) {
    let [tea, ..] =
        ["Tea", "green tea", "A & B"].map(|name| site.editor().create("tags", json!({"name": name})).id());
    let list = |query: &str| site.visitor().get(&format!("/wp/v2/tags?{query}"));
    let cases: [(&str, &[&str]); 9] = [
        ("", &["a-b", "green-tea", "tea"]),
        ("orderby=id", &["tea", "green-tea", "a-b"]),
        ("search=TEA", &["green-tea", "tea"]),
        ("search=A+%26+B", &[]),
        ("search=A+%26amp;+B", &["a-b"]),
        ("slug=tea,a-b,none", &["a-b", "tea"]),
        (&format!("include={tea},1"), &["tea"]),
        ("per_page=2&page=2", &["tea"]),
        ("per_page=2&page=3", &[]),
    ];
    for (query, slugs) in cases {
        assert_eq!(list(query).each("slug"), slugs, "{query}");
    }
    assert_eq!(list("per_page=2").header("x-wp-totalpages"), "2");
    site.editor().create("posts", json!({"title": "x", "status": "publish", "tags": [tea]}));
    site.visitor().get(&format!("/wp/v2/tags/{tea}")).has(json!({"taxonomy": "post_tag", "count": 1}));
    site.visitor().get("/wp/v2/tags/1").fails(404, "rest_term_invalid");
}

fn an_author_makes_tags_only(site: Site) {
    let author = site.user(User::Author);
    author.create("tags", json!({"name": "Tea"}));
    author.post("/wp/v2/categories", json!({"name": "Uncategorized"})).fails(403, "rest_cannot_create");
    author.get("/wp/v2/tags?context=edit").fails(403, "rest_forbidden_context");
    site.visitor().post("/wp/v2/tags", json!({"name": "Spam"})).fails(401, "rest_cannot_create");
}
