use chrono::{DateTime, Utc};
use serde_json::json;

use super::{post, stored};
use crate::support::{Reply, Site, in_seconds, on_both_sites};

on_both_sites!(
    dates_round_trip,
    an_undated_draft_floats,
    the_date_decides_between_future_and_publish,
    a_missed_schedule_waits_for_cron_or_any_update,
);

const PAST: &str = "2020-07-01T12:00:00";

fn is_recent(reply: &Reply, member: &str) -> bool {
    reply.body[member].as_str().unwrap() > in_seconds(-600).as_str()
}

/// Moves a post into the past behind WordPress's back, as time does.
fn backdate(site: &Site, id: u64) {
    match site {
        Site::StandIn(served) => {
            let past = DateTime::parse_from_rfc3339(&format!("{PAST}Z")).unwrap().to_utc();
            served.site().overwrite(id, |post| (post.date, post.modified) = (past, past));
        }
        Site::Real(real) => {
            let local = format!("'{PAST}' - INTERVAL 4 HOUR");
            real.sql(&format!(
                "UPDATE wp_posts SET post_date = {local}, post_modified = {local}, post_modified_gmt = '{PAST}',
                 post_date_gmt = IF(YEAR(post_date_gmt), '{PAST}', post_date_gmt) WHERE ID = {id}"
            ));
        }
    }
}

fn dates_round_trip(site: Site) {
    let dated = |date| site.editor().post("/wp/v2/posts", json!({"title": "x", "date_gmt": date}));
    dated(PAST).has(json!({"date_gmt": PAST, "date": "2020-07-01T08:00:00", "modified_gmt": PAST}));
    dated("2020-07-01T20:00:00.9+08:00").has(json!({"date_gmt": PAST}));
    for twice_half_past_one in ["2020-11-01T05:30:00", "2020-11-01T06:30:00"] {
        dated(twice_half_past_one)
            .has(json!({"date_gmt": twice_half_past_one, "date": "2020-11-01T01:30:00"}));
    }
    dated("2020-07-01").fails(400, "rest_invalid_param");
    let both = json!({"title": "x", "date": "2020-07-01T08:00:00", "date_gmt": "2021-01-01T00:00:00"});
    site.editor().create("posts", both).has(json!({"date_gmt": PAST}));
}

fn an_undated_draft_floats(site: Site) {
    let (editor, id) = (site.editor(), post(&site.editor(), "x", "draft").id());
    backdate(&site, id);
    stored(&editor, id).has(json!({"date_gmt": PAST}));
    let saved = editor.update("posts", id, json!({}));
    assert!(is_recent(&saved, "date_gmt") && is_recent(&saved, "modified_gmt"));

    editor.update("posts", id, json!({"date_gmt": PAST}));
    editor.update("posts", id, json!({"title": "Edited"})).has(json!({"date_gmt": PAST}));
    assert!(is_recent(&editor.update("posts", id, json!({"date_gmt": null})), "date_gmt"));

    backdate(&site, id);
    assert!(is_recent(&editor.update("posts", id, json!({"status": "publish"})), "date_gmt"));
}

fn the_date_decides_between_future_and_publish(site: Site) {
    let editor = site.editor();
    let create = |status, ahead| {
        editor.create("posts", json!({"title": "x", "status": status, "date_gmt": in_seconds(ahead)}))
    };
    create("future", 55).has(json!({"status": "publish"}));
    create("future", -3600).has(json!({"status": "publish"}));
    post(&editor, "undated", "future").has(json!({"status": "publish"}));

    let id = create("publish", 90).has(json!({"status": "future"})).id();
    editor.update("posts", id, json!({"status": "publish"})).has(json!({"status": "future"}));
    editor.update("posts", id, json!({"date_gmt": in_seconds(0)})).has(json!({"status": "publish"}));
    editor.update("posts", id, json!({"date_gmt": in_seconds(3600)})).has(json!({"status": "future"}));
    editor.update("posts", id, json!({"status": "draft"})).has(json!({"status": "draft"}));
}

fn a_missed_schedule_waits_for_cron_or_any_update(site: Site) {
    let [touched, missed, _] = ["touched", "missed", "ahead"].map(|slug| {
        site.editor()
            .create("posts", json!({"title": slug, "status": "future", "date_gmt": in_seconds(3600)}))
            .id()
    });
    backdate(&site, touched);
    backdate(&site, missed);
    site.visitor().get(&format!("/wp/v2/posts/{missed}")).is(401);
    site.editor().update("posts", touched, json!({})).has(json!({"status": "publish", "date_gmt": PAST}));
    assert_eq!(site.states(), ["ahead future", "missed future", "touched publish"]);

    match &site {
        Site::StandIn(served) => served.site().run_cron(Utc::now()),
        Site::Real(real) => real.install_plugin(
            "cron",
            "<?php add_action('wp_loaded', fn () => array_map('check_and_publish_future_post',
                get_posts(['post_status' => 'future', 'fields' => 'ids'])));",
        ),
    }
    site.visitor().get(&format!("/wp/v2/posts/{missed}")).is(200);
    assert_eq!(site.states(), ["ahead future", "missed publish", "touched publish"]);
}
