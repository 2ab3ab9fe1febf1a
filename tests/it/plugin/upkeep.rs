//! Retention, a broken table, and routes that only real WordPress has.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{TimeDelta, Utc};
use serde_json::json;
use slotpress::sandbox::{StandIn, User};

use super::*;
use crate::support::on_real_site;

on_real_site!(
    retention_is_configurable,
    expired_keys_go_without_cron,
    cron_clears_an_idle_site,
    a_broken_table_stops_guarded_writes,
    custom_types_and_term_updates_are_guarded,
    a_form_upload_is_known_by_its_bytes,
);

fn keys_left(site: &Site) -> String {
    site.wordpress().sql("SELECT name FROM wp_slotpress_keys")
}

fn expire(site: &Site, key: &str) {
    let sql = format!("UPDATE wp_slotpress_keys SET expires = expires - 604801 WHERE name = '{key}'");
    site.wordpress().sql(&sql);
}

fn retention_is_configurable(site: Site) {
    let editor = enforce(&site);
    for (asked, granted) in [(60, 86_400), (2_592_000, 2_592_000)] {
        configure(&site, &format!("'SLOTPRESS_RETENTION', {asked}"));
        editor.get("/slotpress/v1/status").has(json!({"retention": granted}));
    }
    let id = Kind::Post.create(&editor, KEY).id();
    expire(&site, KEY);
    enforce(&site);
    assert_eq!(look_up(&editor, KEY), done(id), "a key keeps the retention that it began with");
}

fn expired_keys_go_without_cron(site: Site) {
    let editor = enforce(&site);
    Kind::Post.create(&editor, KEY).is(201);
    expire(&site, KEY);
    Kind::Post.create(&editor, OTHER_KEY).is(201);
    assert_eq!(keys_left(&site).trim(), OTHER_KEY);
}

fn cron_clears_an_idle_site(site: Site) {
    Kind::Post.create(&enforce(&site), KEY).is(201);
    expire(&site, KEY);
    let hasten = "<?php
        wp_clear_scheduled_hook('slotpress_sweep') && wp_schedule_single_event(1, 'slotpress_sweep');
        add_filter('pre_get_ready_cron_jobs', fn () => [1 => _get_cron_array()[1]]);";
    site.wordpress().install_plugin("hasten", hasten);
    site.visitor().open(&format!("{}/wp-cron.php", site.url())).is(200);
    // WP-Cron answers first and works afterwards.
    assert!((0..1000).any(|_| keys_left(&site).is_empty()));
}

#[test]
fn the_stand_in_forgets_a_key_after_its_retention() {
    let mut site = StandIn::new();
    site.set_plugin(PluginMode::Enforce);
    let login = BASE64_STANDARD.encode(format!("{}:{}", User::Editor.login(), User::Editor.password()));
    let request = http::Request::post("/wp-json/wp/v2/posts?title=Tea")
        .header("authorization", format!("Basic {login}"))
        .header("idempotency-key", KEY)
        .body(bytes::Bytes::new())
        .unwrap();
    let start = Utc::now();
    let posts = [0, 7, 8].map(|days| {
        site.handle(&request, start + TimeDelta::days(days));
        site.posts().count()
    });
    assert_eq!(posts, [1, 1, 2]);
}

fn a_broken_table_stops_guarded_writes(site: Site) {
    let editor = enforce(&site);
    site.wordpress().sql("CREATE TABLE wp_slotpress_keys (broken INT)");
    Kind::Post.create(&editor, KEY).fails(503, "slotpress_unavailable");
    editor.get(&format!("/slotpress/v1/keys/{KEY}")).fails(503, "slotpress_unavailable");
    assert_eq!(site.posts(), []);

    install(&site, PluginMode::Monitor);
    Kind::Post.create(&editor, KEY).is(201);
    assert_eq!(site.posts().len(), 1);
}

fn custom_types_and_term_updates_are_guarded(site: Site) {
    let register = "<?php add_action('init', function () {
        register_post_type('recipe', ['show_in_rest' => true, 'rest_base' => 'recipes']);
        register_taxonomy('cuisine', 'recipe', ['show_in_rest' => true]);
    });";
    site.wordpress().install_plugin("recipes", register);
    let editor = enforce_with_faults(&site);
    let once = |route: &str, hook: &str, name: &str| {
        let (client, fields) = (keyed(&editor, name), json!({"title": name, "name": name}));
        client.clone().header("die-at", hook).post(route, fields.clone()).is(502);
        let found = deaths::once_ended(look_up, &editor, name);
        let repeat = client.post(route, fields);
        assert!(replayed(&repeat) && found == done(repeat.id()), "{route}: {}", repeat.text());
        repeat.id()
    };
    once("/wp/v2/recipes", "save_post", "a-recipe-for-tea");
    let term = once("/wp/v2/cuisine", "create_term", "a-cuisine-of-tea");
    once(&format!("/wp/v2/cuisine/{term}"), "edited_terms", "a-cuisine-of-coffee");
}

fn a_form_upload_is_known_by_its_bytes(site: Site) {
    let client = keyed(&enforce(&site), KEY);
    let upload = |boundary: &str, text: &str| {
        let part = "Content-Disposition: form-data; name=\"file\"; filename=\"notes.txt\"";
        let form = format!("--{boundary}\r\n{part}\r\n\r\n{text}\r\n--{boundary}--\r\n");
        let client =
            client.clone().header("content-type", &format!("multipart/form-data; boundary={boundary}"));
        client.send(http::Method::POST, "/wp/v2/media", form.into()).unwrap()
    };
    assert_eq!(upload("one", "Some tea").is(201).id(), upload("two", "Some tea").is(201).id());
    upload("one", "Some coffee").fails(422, "slotpress_key_reused");
}
