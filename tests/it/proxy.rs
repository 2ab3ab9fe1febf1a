//! The fault proxy: for each fault, what the client sees and what the site gets.

use std::time::Duration;

use http::HeaderValue;
use http::header::RETRY_AFTER;
use serde_json::{Value, json};
use slotpress::sandbox::{Canned, Fault, Proxy, WriteKind};

use crate::support::{Client, Site, on_both_sites, png};

on_both_sites!(
    writes_are_understood_and_their_answers_kept,
    the_site_sees_its_own_host_unless_told_otherwise
);

fn through_proxy(site: &Site) -> (Proxy, Client) {
    let proxy = Proxy::start(site.url()).unwrap();
    let client = site.editor().at(proxy.url());
    (proxy, client)
}

fn draft() -> Value {
    json!({"title": "Brief", "status": "draft"})
}

fn writes_are_understood_and_their_answers_kept(site: Site) {
    let (proxy, client) = through_proxy(&site);
    let id = client.clone().header("idempotency-key", "\"one\"").create("posts", draft()).id();
    client.get("/wp/v2/posts").is(200);
    client.upload("a.png", "slug=a", png(0)).is(201);
    let items = json!([
        {"path": format!("/wp/v2/posts/{id}?_fields=id"), "headers": {"Idempotency-Key": ["two"]}},
        {"path": "/wp/v2/tags", "body": {}},
        {"path": format!("/wp/v2/posts/{id}"), "method": "DELETE"},
    ]);
    proxy.once(WriteKind::Update, Fault::LoseReply);
    client.clone().header("idempotency-key", "outer").post("/batch/v1", json!({"requests": items})).is(504);

    let writes = proxy.writes();
    let seen: Vec<_> =
        writes.iter().map(|write| (write.kind, write.key.as_deref(), write.answers[0].status)).collect();
    let expected = [
        (WriteKind::Create, Some("one"), 201),
        (WriteKind::Upload, None, 201),
        (WriteKind::Update, Some("two"), 200),
        (WriteKind::Term, None, 400),
        (WriteKind::Other, None, 200),
    ];
    assert_eq!(seen, expected);
    assert_eq!((&writes[0].body, &writes[2].answers[0].body), (&draft(), &json!({"id": id})));
    assert_eq!(proxy.calls().len(), 4);
    assert!(!format!("{:?}", proxy.calls()).contains("Basic"));
}

fn the_site_sees_its_own_host_unless_told_otherwise(site: Site) {
    let (own, kept) = (Proxy::start(site.url()).unwrap(), Proxy::keeping_host(site.url()).unwrap());
    Client::new(own.url()).get("/").has(json!({"home": site.url()}));
    Client::new(kept.url()).get("/").has(json!({"home": kept.url()}));
}

#[test]
fn each_fault_has_its_reply_and_its_rows() {
    let cases = [
        (Fault::DropReply, None, 1),
        (Fault::LoseReply, Some(504), 1),
        (Fault::ReplaceReply(Canned::error(500, "fatal")), Some(500), 1),
        (Fault::Park, Some(504), 0),
        (Fault::Swallow, Some(504), 0),
        (Fault::Reply(Canned::html(413)), Some(413), 0),
        (Fault::Repeat, Some(201), 2),
        (Fault::StripAuthorization, Some(401), 0),
    ];
    for (fault, status, rows) in cases {
        let site = Site::stand_in();
        let (proxy, client) = through_proxy(&site);
        proxy.once(WriteKind::Create, fault.clone());
        let reply = client.try_post("/wp/v2/posts", draft()).ok();
        assert_eq!((reply.map(|reply| reply.status), site.posts().len()), (status, rows), "{fault:?}");
        let created = proxy.writes()[0].answers.iter().filter(|answer| answer.status == 201).count();
        assert_eq!(created, rows, "{fault:?}");
        client.create("posts", draft());
    }
}

#[test]
fn a_parked_call_arrives_once_when_delivered() {
    let site = Site::stand_in();
    let (proxy, client) = through_proxy(&site);
    proxy.once(WriteKind::Create, Fault::Park);
    client.post("/wp/v2/posts", draft()).is(504);
    assert_eq!(proxy.writes()[0].forwarded, 0);

    // The drill delivers from inside a runtime of its own.
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async { proxy.deliver() });
    proxy.deliver();
    assert_eq!((proxy.writes()[0].forwarded, site.posts().len()), (1, 1));
}

#[test]
fn a_delayed_call_is_applied_though_the_client_gave_up() {
    let delay = Duration::from_millis(1500);
    for fault in [Fault::DelayHandler(delay), Fault::DelayReply(delay)] {
        let site = Site::stand_in();
        let (proxy, client) = through_proxy(&site);
        proxy.once(WriteKind::Create, fault);
        assert!(client.timeout(delay / 2).try_post("/wp/v2/posts", draft()).unwrap_err().is_timeout());
        proxy.wait_idle();
        assert_eq!(site.posts().len(), 1);
    }
}

#[test]
fn noise_comes_before_the_json() {
    let site = Site::stand_in();
    let (proxy, client) = through_proxy(&site);
    for (fault, start) in [(Fault::Notice, "<br />"), (Fault::Bom, "\u{feff}[")] {
        proxy.set_rule(move |_| Some(fault.clone()));
        let text = client.get("/wp/v2/posts").is(200).text();
        assert!(text.starts_with(start) && text.ends_with("[]"), "{text}");
    }
    proxy.heal();
    assert_eq!(client.get("/wp/v2/posts").text(), "[]");
}

#[test]
fn the_upstream_may_be_in_a_folder() {
    let site = Site::stand_in();
    let host = Proxy::start(site.url()).unwrap();
    host.set_rule(|_| Some(Fault::Reply(Canned::html(429).header(RETRY_AFTER, HeaderValue::from(7)))));
    let proxy = Proxy::start(&format!("{}/blog/", host.url())).unwrap();
    assert_eq!(Client::new(proxy.url()).get("/wp/v2/posts?page=2").is(429).header("retry-after"), "7");
    assert_eq!(host.calls()[0].target, "/blog/index.php?rest_route=/wp/v2/posts&page=2");
}

#[test]
fn a_site_that_hangs_up_gives_a_bad_gateway() {
    let site = Site::stand_in();
    let (host, client) = through_proxy(&site);
    host.set_rule(|_| Some(Fault::DropReply));
    let proxy = Proxy::start(host.url()).unwrap();
    client.at(proxy.url()).get("/").is(502);
    assert_eq!((proxy.calls()[0].forwarded, proxy.calls()[0].statuses.len()), (1, 0));
}
