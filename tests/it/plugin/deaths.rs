//! PHP is killed before each statement that writes, in turn: the claim, the row, its meta, the result.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::*;
use crate::support::on_real_site;

on_real_site!(
    no_death_blocks_a_key_or_allows_a_second_row,
    nor_does_it_on_myisam_with_an_object_cache,
    a_dead_claim_can_be_closed,
    a_death_in_a_batch_repeats_no_item,
    a_deleted_row_is_not_made_again,
);

fn no_death_blocks_a_key_or_allows_a_second_row(site: Site) {
    kill_every_write(&site, &enforce_with_faults(&site));
}

fn nor_does_it_on_myisam_with_an_object_cache(site: Site) {
    let editor = enforce_with_faults(&site);
    editor.get("/slotpress/v1/status").is(200);
    let tables = ["posts", "postmeta", "terms", "term_taxonomy", "term_relationships", "slotpress_keys"];
    site.wordpress().sql(&tables.map(|table| format!("ALTER TABLE wp_{table} ENGINE = MyISAM;")).concat());
    site.wordpress().install_plugin("cache", include_str!("cache.php"));
    kill_every_write(&site, &editor);
}

fn kill_every_write(site: &Site, editor: &Client) {
    for kind in [Kind::Post, Kind::Media, Kind::Tag] {
        sweep(editor, |doomed, step| kill_create(editor, doomed, kind, &kind.name(step)));
    }
    sweep(editor, |doomed, step| kill_update(editor, doomed, &format!("update-{step:012}")));
    assert_eq!(site.wordpress().sql("SELECT pinged FROM wp_posts WHERE pinged <> ''"), "");
}

/// How far a killed request got.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    NoRow,
    Row,
    Result,
}

/// Dies at ever later steps, until the result is stored first. Every stage must occur on the way.
fn sweep(editor: &Client, trial: impl Fn(&Client, usize) -> Reached) {
    let mut stages = BTreeSet::new();
    for step in 1..100 {
        stages.insert(trial(&editor.clone().header("die-before-write", &step.to_string()), step));
        if stages.contains(&Reached::Result) {
            break;
        }
    }
    assert_eq!(stages, [Reached::NoRow, Reached::Row, Reached::Result].into());
}

fn kill_create(editor: &Client, doomed: &Client, kind: Kind, name: &str) -> Reached {
    kind.create(doomed, name).is(502);
    let left = kind.named(editor, name).first().and_then(Value::as_u64);
    assert_eq!(once_ended(look_up, editor, name), left.map_or(without_row("unseen"), done), "{name}");

    let repeat = kind.create(editor, name).is(201);
    assert_eq!(replayed(&repeat), left.is_some(), "{name}");
    assert_eq!(kind.named(editor, name), [repeat.id()], "{name}");
    reached(&repeat)
}

fn kill_update(editor: &Client, doomed: &Client, key: &str) -> Reached {
    let id = editor.create("posts", draft()).id();
    let state = state_of(editor, id);
    let publish = json!({"title": key, "status": "publish", "meta": {"rating": 5}});
    update_from(&keyed(doomed, key), id, &state, publish.clone()).is(502);
    let found = once_ended(look_up, editor, key);
    let applied = state_of(editor, id) != state;
    assert_eq!(found, if applied { done(id) } else { without_row("unseen") }, "{key}");

    let repeat = update_from(&keyed(editor, key), id, &state, publish).is(200);
    assert_eq!(replayed(&repeat), applied, "{key}");
    reached(&repeat.has(json!({"title": {"raw": key}, "status": "publish"})))
}

fn reached(repeat: &Reply) -> Reached {
    match (replayed(repeat), repeat.headers.contains_key("slotpress-rebuilt")) {
        (false, _) => Reached::NoRow,
        (true, true) => Reached::Row,
        (true, false) => Reached::Result,
    }
}

/// The database may learn of a death a moment after the client does.
pub(super) fn once_ended(ask: fn(&Client, &str) -> Value, editor: &Client, key: &str) -> Value {
    let mut answers = (0..1000).map(|tries| {
        std::thread::sleep(Duration::from_millis(tries.min(10)));
        ask(editor, key)
    });
    answers.find(|answer| answer["state"] != "running").expect("the key stays blocked")
}

fn dying_at(editor: &Client, hook: &str) -> Client {
    editor.clone().header("die-at", hook)
}

fn a_dead_claim_can_be_closed(site: Site) {
    let editor = enforce_with_faults(&site);
    Kind::Post.create(&dying_at(&editor, "before_insert"), KEY).is(502);
    Kind::Post.create(&dying_at(&editor, "save_post"), OTHER_KEY).is(502);
    assert_eq!(site.posts().len(), 1);
    assert_eq!(once_ended(close, &editor, KEY), without_row("closed"));
    assert_eq!(once_ended(close, &editor, OTHER_KEY), done(site.posts()[0].id));
}

fn a_death_in_a_batch_repeats_no_item(site: Site) {
    let editor = enforce_with_faults(&site);
    let keys = [Kind::Post, Kind::Page, Kind::Tag].map(|kind| (kind, kind.name(0)));
    let items = keys.each_ref().map(|(kind, key)| {
        let body = json!({"title": key, "name": key, "status": "draft"});
        json!({"path": format!("/wp/v2/{}", kind.collection()), "body": body, "headers": {"Idempotency-Key": key}})
    });
    dying_at(&editor, "save_post_page").post("/batch/v1", json!({"requests": items})).is(502);
    once_ended(look_up, &editor, &keys[1].1);
    let replies = editor.post("/batch/v1", json!({"requests": items})).is(207).body;
    for (index, (kind, key)) in keys.iter().enumerate() {
        assert_eq!(kind.named(&editor, key), [replies["responses"][index]["body"]["id"].clone()]);
    }
}

fn a_deleted_row_is_not_made_again(site: Site) {
    let editor = enforce_with_faults(&site);
    Kind::Post.create(&dying_at(&editor, "save_post"), KEY).is(502);
    editor.delete(&format!("{POSTS}/{}?force=true", site.posts()[0].id)).is(200);
    Kind::Post.create(&editor, KEY).fails(410, "slotpress_row_gone");
    assert_eq!(site.posts(), []);
}
