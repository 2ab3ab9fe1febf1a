//! What a key does to a write, and what can be asked about it.

use serde_json::json;
use slotpress::sandbox::{PluginMode, User};

use super::*;
use crate::support::on_both_sites;

on_both_sites!(
    the_probe_shows_the_mode,
    a_repeat_gets_the_first_reply,
    a_repeated_update_is_not_applied,
    a_batch_item_has_its_own_key,
    a_key_serves_one_request,
    a_key_belongs_to_one_user,
    a_key_has_a_form,
    a_refusal_leaves_the_key_free,
    an_error_after_the_insert_uses_the_key,
    a_repeat_is_answered_though_it_would_now_be_refused,
    a_closed_key_never_runs,
    monitor_mode_only_counts,
);

fn the_probe_shows_the_mode(site: Site) {
    let editor = enforce(&site);
    let token =
        |key| keyed(&editor, key).post("/slotpress/v1/probe", json!({})).is(200).body["token"].clone();
    let status = editor.get("/slotpress/v1/status").is(200).body;
    assert_eq!(status, json!({"protocol": 1, "mode": "enforce", "retention": 604_800, "keeps_time": true}));
    assert_eq!(token(KEY), token(KEY));
    assert_ne!(token(KEY), token(OTHER_KEY));
    assert_eq!(look_up(&editor, KEY), without_row("done"));
    site.visitor().get("/slotpress/v1/status").fails(401, "rest_forbidden");

    install(&site, PluginMode::Monitor);
    assert_ne!(token(KEY), token(KEY));
    install(&site, PluginMode::Off);
    editor.get("/slotpress/v1/status").fails(404, "rest_no_route");
}

fn a_repeat_gets_the_first_reply(site: Site) {
    let editor = enforce(&site);
    for kind in Kind::ALL {
        let name = kind.name(0);
        let [first, repeat] = [(); 2].map(|()| kind.create(&editor, &name).is(201));
        assert_eq!((replayed(&first), replayed(&repeat)), (false, true), "{kind:?}");
        assert_eq!(repeat.text(), first.text());
        assert_eq!(repeat.headers.get("location"), first.headers.get("location"));
        assert_eq!(kind.named(&editor, &name), [first.id()]);
        assert_eq!([look_up(&editor, &name), close(&editor, &name)], [done(first.id()), done(first.id())]);
    }
    assert_ne!(editor.create("posts", draft()).id(), editor.create("posts", draft()).id());
}

fn a_repeated_update_is_not_applied(site: Site) {
    let editor = enforce(&site);
    let id = editor.create("posts", draft()).id();
    let retitle = || keyed(&editor, KEY).update("posts", id, json!({"title": "Ours"}));
    let first = retitle();
    editor.update("posts", id, json!({"title": "Theirs"}));
    assert_eq!(retitle().body, first.body);
    assert_eq!(site.posts()[0].title, "Theirs");
    assert_eq!(look_up(&editor, KEY), done(id));
}

fn a_batch_item_has_its_own_key(site: Site) {
    let editor = enforce(&site);
    let item = |key| json!({"path": "/wp/v2/posts?_fields=id", "body": draft(), "headers": {"Idempotency-Key": key}});
    let alone = keyed(&editor, KEY).create("posts", draft()).id();
    let batch = editor.post("/batch/v1", json!({"requests": [item(KEY), item(OTHER_KEY), item(OTHER_KEY)]}));
    let batched = keyed(&editor, OTHER_KEY).create("posts", draft()).id();
    let reply = |id, replayed: Option<&str>| json!({"status": 201, "body": {"id": id}, "headers": {"Idempotent-Replayed": replayed}});
    batch.has(json!({"responses": [reply(alone, Some("true")), reply(batched, None), reply(batched, Some("true"))]}));
    assert_eq!(site.posts().len(), 2);
}

fn a_key_serves_one_request(site: Site) {
    let editor = enforce(&site);
    let (poster, uploader) = (keyed(&editor, KEY), keyed(&editor, OTHER_KEY));
    poster.create("posts", draft());
    uploader.upload("chart.png", "slug=chart", png(0)).is(201);
    for reply in [
        poster.post(POSTS, json!({"title": "Coffee"})),
        poster.post("/wp/v2/pages", draft()),
        uploader.upload("chart.png", "slug=chart", png(1)),
        uploader.upload("chart.png", "slug=graph", png(0)),
    ] {
        reply.fails(422, "slotpress_key_reused");
    }
    assert_eq!((site.posts().len(), site.media().len()), (1, 1));
}

fn a_key_belongs_to_one_user(site: Site) {
    let (editor, author) = (enforce(&site), site.user(User::Author));
    let id = keyed(&editor, KEY).create("posts", draft()).id();
    assert_eq!(look_up(&author, KEY), without_row("unseen"));
    assert_ne!(keyed(&author, KEY).create("posts", draft()).id(), id);
    keyed(&site.visitor(), KEY).post(POSTS, draft()).fails(401, "rest_cannot_create");
}

fn a_key_has_a_form(site: Site) {
    let editor = enforce(&site);
    for key in [&"k".repeat(15), &"k".repeat(65), "two words and some more", &format!("\"{KEY}")] {
        keyed(&editor, key).post(POSTS, draft()).fails(400, "slotpress_key_invalid");
    }
    editor.get("/slotpress/v1/keys/short").fails(400, "slotpress_key_invalid");
    let create = |key: &str| keyed(&editor, key).create("posts", draft()).id();
    assert_eq!(create(KEY), create(&format!("\"{KEY}\"")));
    assert_ne!(create(KEY), create(&KEY.to_uppercase()));
    assert_ne!(create(&"k".repeat(63)), create(&"k".repeat(64)));
}

fn a_refusal_leaves_the_key_free(site: Site) {
    let client = keyed(&enforce(&site), KEY);
    client.post(POSTS, json!({"status": "unheard-of"})).fails(400, "rest_invalid_param");
    client.post(POSTS, json!({"title": "Tea", "author": 99})).fails(400, "rest_invalid_author");
    client.post("/wp/v2/posts/99", draft()).fails(404, "rest_post_invalid_id");
    client.post("/wp/v2/categories", json!({"name": "Uncategorized"})).fails(400, "term_exists");
    assert_eq!(look_up(&client, KEY), without_row("unseen"));
    assert!(!replayed(&client.create("posts", draft())));
}

fn an_error_after_the_insert_uses_the_key(site: Site) {
    let client = keyed(&enforce(&site), KEY);
    let send = || client.post(POSTS, json!({"title": "Tea", "meta": {"rating": "high"}}));
    let [first, repeat] = [(); 2].map(|()| send().fails(400, "rest_invalid_type"));
    assert!(replayed(&repeat) && repeat.body == first.body);
    assert_eq!(site.posts().len(), 1);
    assert_eq!(look_up(&client, KEY), done(site.posts()[0].id));
}

fn a_repeat_is_answered_though_it_would_now_be_refused(site: Site) {
    let editor = enforce(&site);
    let id = editor.create("posts", draft()).id();
    let publish = || keyed(&editor, KEY).update("posts", id, json!({"status": "publish"}));
    let first = publish();
    editor.delete(&format!("{POSTS}/{id}?force=true")).is(200);
    assert_eq!(publish().body, first.body);
}

fn a_closed_key_never_runs(site: Site) {
    let editor = enforce(&site);
    for kind in Kind::ALL {
        let name = kind.name(0);
        assert_eq!(look_up(&editor, &name), without_row("unseen"));
        assert_eq!(close(&editor, &name), without_row("closed"));
        kind.create(&editor, &name).fails(410, "slotpress_key_closed");
        assert_eq!([look_up(&editor, &name), close(&editor, &name)], ["closed"; 2].map(without_row));
        assert!(kind.named(&editor, &name).is_empty());
    }
}

fn monitor_mode_only_counts(site: Site) {
    let client = keyed(&install(&site, PluginMode::Monitor), KEY);
    let ids = [(); 3].map(|()| client.create("posts", draft()).id());
    keyed(&client, "short").create("posts", draft());
    assert_eq!(site.posts().len(), 4);
    update_from(&keyed(&client, OTHER_KEY), ids[0], "stale", json!({"title": "Coffee"})).is(200);
    client.get("/slotpress/v1/status").has(json!({"mode": "monitor", "repeats": 2}));
    client.post(&format!("/slotpress/v1/keys/{KEY}/close"), json!({})).fails(409, "slotpress_not_enforcing");

    enforce(&site);
    assert_eq!(client.create("posts", draft()).id(), ids[0]);
}
