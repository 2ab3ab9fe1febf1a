//! What only the stand-in has. Its likeness to WordPress is tested in `tests/it/contract`.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::*;

const NOW: Time = Time::from_timestamp_nanos(1_800_000_000_000_000_000);

fn site() -> StandIn {
    let mut site = StandIn::new();
    site.accept_token("editor", User::Editor);
    site.accept_token("author", User::Author);
    site
}

fn send(site: &mut StandIn, token: &str, method: &str, route: &str, body: &Value) -> Value {
    let request = http::Request::post(format!("https://example.com/?rest_route={route}"))
        .header("x-http-method-override", method)
        .header("authorization", format!("Bearer {token}"))
        .header("content-type", "application/json")
        .header("content-disposition", "attachment; filename=a.txt")
        .header("idempotency-key", "outer");
    serde_json::from_slice(site.handle(&request.body(body.to_string().into()).unwrap(), NOW).body()).unwrap()
}

#[test]
fn the_log_has_each_write_that_changed_a_row_under_its_own_key() {
    let mut site = site();
    let id = site.insert(PostType::Post, NOW, |post| post.title = "By hand".into());
    let items = json!([
        {"path": "/wp/v2/posts", "headers": {"Idempotency-Key": "refused"}},
        {"path": "/wp/v2/tags", "body": {"name": "Tea"}},
        {"path": format!("/wp/v2/posts/{id}"), "headers": {"Idempotency-Key": "bad-meta"},
         "body": {"status": "publish", "meta": {"rating": "high"}}},
    ]);
    send(&mut site, "editor", "POST", "/batch/v1", &json!({"requests": items}));
    let term = Applied { key: None, kind: WriteKind::Term, id: 2, at: NOW, status: None };
    let update = Applied {
        key: Some("bad-meta".into()),
        kind: WriteKind::Update,
        id,
        at: NOW,
        status: Some(Status::Publish),
    };
    assert_eq!(site.applied(), [term, update]);
}

#[test]
fn an_edit_follows_the_rules_and_an_overwrite_does_not() {
    let (mut site, later) = (site(), NOW + TimeDelta::hours(1));
    let tag = site.add_term(Taxonomy::Tag, "Tea");
    let id = site.insert(PostType::Post, NOW, |post| (post.slug, post.tags) = ("x".into(), vec![tag]));
    assert!(site.edit(id, later, |post| post.status = Status::Trash));
    assert_eq!(site.post(id).map(|post| (&*post.slug, post.modified)), Some(("x__trashed", later)));

    assert!(site.overwrite(id, |post| post.slug = "y".into()));
    site.remove_term(tag);
    let found =
        send(&mut site, "editor", "GET", "/wp/v2/posts&status=trash&slug=y&_fields=id,tags", &json!({}));
    assert_eq!(found, json!([{"id": id, "tags": []}]));

    assert!(site.remove(id).is_some());
    assert!(!site.edit(id, later, |_| ()) && site.slugs.is_empty());
}

#[test]
fn only_paging_by_id_sees_every_tied_row() {
    let mut site = site();
    for _ in 0..30 {
        site.insert(PostType::Post, NOW, |post| post.status = Status::Publish);
    }
    let mut distinct = |order: &str| {
        let route = |page| format!("/wp/v2/posts&orderby={order}&page={page}&_fields=id");
        let pages = (1..=3).map(|page| send(&mut site, "editor", "GET", &route(page), &json!({})));
        pages
            .flat_map(|page| page.as_array().unwrap().clone())
            .map(|post| post.to_string())
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!(distinct("id"), 30);
    assert!(distinct("date") < 30);
}

#[test]
fn odd_requests_get_the_same_answers_twice_and_no_panic() {
    let names = "title content slug status date date_gmt author parent post meta tags name page \
                 per_page offset include search _fields force requests featured_media sticky";
    let names: Vec<&str> = names.split(' ').collect();
    let routes = ["posts", "posts/1", "posts/2", "pages", "pages/3", "media", "tags", "categories", "users"];
    let values = json!([
        null, true, 0, 1, 3, -1, i64::MAX, u64::MAX, 0.5, "", "%", "%e6%97", "<a b='", "<!--", "&#0;",
        "publish", "1,2", [], [null], {"raw": "x"}, "é日".repeat(90),
        "0000-01-01T00:00:00", "9999-12-31T23:59:60Z", "+262142-12-31T23:59:59",
    ]);
    let answers = |seed| {
        let (mut site, mut rng) = (site(), fastrand::Rng::with_seed(seed));
        let answer = |_| {
            let mut field = |_| {
                (rng.choice(&names).unwrap().to_string(), rng.choice(values.as_array().unwrap()).cloned())
            };
            let body: Value =
                [("title".to_owned(), Some(json!("x")))].into_iter().chain((0..2).map(&mut field)).collect();
            let (token, method) =
                (rng.choice(["editor", "author"]), rng.choice(["GET", "POST", "POST", "DELETE"]));
            let route = format!("/wp/v2/{}", rng.choice(routes).unwrap());
            send(&mut site, token.unwrap(), method.unwrap(), &route, &body)
        };
        (0..200).map(answer).collect::<Vec<_>>()
    };
    for seed in 0..30 {
        assert!(answers(seed) == answers(seed), "seed {seed}");
    }
}
