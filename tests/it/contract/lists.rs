use serde_json::json;
use slotpress::sandbox::User;

use super::{batch, post};
use crate::support::{Site, on_both_sites};

on_both_sites!(
    filters_pick_posts,
    pages_of_a_list,
    a_read_that_is_sent_as_a_post_takes_its_filter_from_the_body,
    an_authors_page_can_be_empty,
    long_queries_fail_at_the_gateway
);

fn filters_pick_posts(site: Site) {
    let editor = site.editor();
    let [live, draft, gone] = [("live", "publish"), ("draft", "draft"), ("gone", "draft")]
        .map(|(slug, status)| post(&editor, slug, status).id());
    editor.delete(&format!("/wp/v2/posts/{gone}")).is(200);
    editor.create(
        "posts",
        json!({"title": "Old News", "status": "private", "author": 3, "date_gmt": "2020-01-01T00:00:00"}),
    );
    editor.create("pages", json!({"title": "Page", "status": "publish"}));
    let cases: [(&str, &[&str]); 12] = [
        ("", &["live"]),
        ("slug=&include=", &["live"]),
        ("slug=draft", &[]),
        ("status=any", &["live", "draft", "old-news"]),
        ("status=any,trash", &["live", "draft", "gone__trashed", "old-news"]),
        ("status[]=draft&status[]=trash", &["draft", "gone__trashed"]),
        ("status=any,trash&slug=gone,gone__trashed,Draft", &["draft", "gone__trashed"]),
        (&format!("status=any&include={draft},{gone},{live},999"), &["live", "draft"]),
        (&format!("status=any&exclude={live}&author=2"), &["draft"]),
        ("status=any&search=news+OLD", &["old-news"]),
        ("status=any&before=2021-01-01T00:00:00Z", &["old-news"]),
        ("status=any&modified_after=2020-01-01T00:00:00Z", &["live", "draft"]),
    ];
    for (query, slugs) in cases {
        assert_eq!(
            editor.get(&format!("/wp/v2/posts?orderby=id&order=asc&{query}")).each("slug"),
            slugs,
            "{query}"
        );
    }
    assert_eq!(editor.get("/wp/v2/pages").each("slug"), ["page"]);
    editor.get("/wp/v2/posts?status=nonsense").fails(400, "rest_invalid_param");
}

fn a_read_that_is_sent_as_a_post_takes_its_filter_from_the_body(site: Site) {
    let editor = site.editor();
    let [known, _] = ["known", "new"].map(|slug| post(&editor, slug, "publish").id());
    let ids = Vec::from_iter((1000..11_000).chain([known]).map(|id| id.to_string())).join(",");
    assert_eq!(
        editor.post("/wp/v2/posts?_method=GET", json!({"exclude": ids})).is(200).each("slug"),
        ["new"]
    );
}

fn pages_of_a_list(site: Site) {
    let editor = site.editor();
    let list = |query: &str| editor.get(&format!("/wp/v2/posts?status=draft&orderby=id&{query}"));
    list("page=2").is(200).has(json!([]));
    let drafts = (1..=12)
        .map(|number| json!({"path": "/wp/v2/posts", "body": {"title": "x", "slug": format!("p{number}")}}));
    batch(&editor, drafts.collect::<Vec<_>>()).is(207);

    let first = list("");
    assert_eq!(
        (first.each("id").len(), first.header("x-wp-total"), first.header("x-wp-totalpages")),
        (10, "12", "2")
    );
    assert_eq!(list("page=2").each("slug"), ["p2", "p1"]);
    assert_eq!(list("order=asc&per_page=5&page=3").each("slug"), ["p11", "p12"]);
    assert_eq!(list("order=asc&per_page=2&offset=3&page=4").each("slug"), ["p4", "p5"]);
    list("offset=50").has(json!([]));
    list("page=3").fails(400, "rest_post_invalid_page_number");
    for query in ["per_page=101", "per_page=0", "page=0", "order=up"] {
        list(query).fails(400, "rest_invalid_param");
    }
}

fn an_authors_page_can_be_empty(site: Site) {
    let author = site.user(User::Author);
    post(&author, "mine", "draft");
    post(&site.editor(), "live", "publish");
    post(&site.editor(), "draft", "draft");
    let list = |query: &str| author.get(&format!("/wp/v2/posts?status=any&orderby=id&{query}"));
    let gap = list("context=edit&per_page=2").has(json!([]));
    assert_eq!(gap.header("x-wp-total"), "3");
    assert_eq!(list("context=edit&per_page=2&author=3").each("slug"), ["mine"]);
    assert_eq!(list("").each("slug"), ["live", "mine"]);
}

fn long_queries_fail_at_the_gateway(site: Site) {
    post(&site.editor(), "a", "publish");
    post(&site.editor(), "b", "publish");
    let list = |per_page, padding| {
        let slugs = format!(",{}", "x".repeat(39)).repeat(padding);
        site.editor().get(&format!("/wp/v2/posts?per_page={per_page}&slug=a,b{slugs}"))
    };
    assert_eq!(list(2, 100).each("id").len(), 2);
    list(1, 100).is(502);
    list(2, 250).is(414);
}
