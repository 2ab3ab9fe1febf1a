//! Requests that overlap, on real WordPress.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::deaths::once_ended;
use super::*;
use crate::support::on_real_site;

on_real_site!(
    many_copies_make_one_row,
    a_key_is_run_or_closed_but_not_both,
    one_of_many_updates_from_a_state_wins,
    a_slow_request_keeps_its_key,
    a_request_that_lost_its_lock_writes_nothing,
    an_editor_who_saves_after_the_comparison_wins,
);

const COPIES: usize = 12;

fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&Barrier::new(count), &work);
    thread::scope(|scope| {
        let run = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        let threads: Vec<_> = (0..count).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Stops `request` at `action` while `meanwhile` runs, which gets the id of its database connection.
fn interrupted(
    site: &Site,
    action: &str,
    request: impl FnOnce(&Client) -> Reply + Send,
    meanwhile: impl FnOnce(&str),
) -> Reply {
    let slow = site.editor().header("wait-at", action);
    thread::scope(|scope| {
        let running = scope.spawn(|| request(&slow));
        let mut connection = String::new();
        while connection.is_empty() {
            assert!(!running.is_finished(), "it never reached {action}");
            thread::sleep(Duration::from_millis(10));
            connection =
                site.wordpress().sql("SELECT option_value FROM wp_options WHERE option_name = 'waiting'");
        }
        meanwhile(&connection);
        site.wordpress().remove_plugin("faults");
        running.join().unwrap()
    })
}

fn many_copies_make_one_row(site: Site) {
    let editor = enforce(&site);
    for kind in Kind::ALL {
        let name = kind.name(0);
        let replies = at_once(COPIES, |_| kind.create(&editor, &name));
        let rows = kind.named(&editor, &name);
        assert_eq!(rows.len(), 1, "{kind:?}");
        assert_eq!(replies.iter().filter(|reply| reply.status == 201 && !replayed(reply)).count(), 1);
        for reply in replies {
            match reply.status {
                201 => reply.has(json!({"id": rows[0]})),
                _ => reply.fails(409, "slotpress_in_progress"),
            };
        }
    }
}

fn a_key_is_run_or_closed_but_not_both(site: Site) {
    let editor = enforce(&site);
    for round in 0..10 {
        let name = Kind::Post.name(round);
        let answers = at_once(4, |index| match index % 2 {
            0 => Kind::Post.create(&editor, &name).body,
            _ => close(&editor, &name),
        });
        let closed = answers.contains(&without_row("closed"));
        assert_eq!(Kind::Post.named(&editor, &name).len(), usize::from(!closed), "{answers:?}");
    }
}

/// Only the meta changes, so nothing but the lock on the post can keep these apart.
fn one_of_many_updates_from_a_state_wins(site: Site) {
    let editor = enforce(&site);
    let id = editor.create("posts", draft()).id();
    let state = state_of(&editor, id);
    let statuses = at_once(COPIES, |index| {
        let client = keyed(&editor, &Kind::Post.name(index));
        update_from(&client, id, &state, json!({"meta": {"rating": index + 1}})).status
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 412).count(), COPIES - 1, "{statuses:?}");
    let winner = statuses.iter().position(|&status| status == 200).unwrap();
    editor.get(&format!("{POSTS}/{id}")).has(json!({"meta": {"rating": winner + 1}}));
}

fn a_slow_request_keeps_its_key(site: Site) {
    let editor = enforce_with_faults(&site);
    let create = |client: &Client| Kind::Post.create(client, KEY);
    let first = interrupted(&site, "before_insert", create, |_| {
        create(&editor).fails(409, "slotpress_in_progress");
        assert_eq!([look_up(&editor, KEY), close(&editor, KEY)], ["running"; 2].map(without_row));
    });
    assert_eq!(close(&editor, KEY), done(first.is(201).id()));
}

/// Left to itself, WordPress would reconnect and insert.
fn a_request_that_lost_its_lock_writes_nothing(site: Site) {
    let editor = enforce_with_faults(&site);
    let create = |client: &Client| Kind::Post.create(client, KEY);
    let first = interrupted(&site, "before_insert", create, |connection| {
        site.wordpress().sql(&format!("KILL {connection}"));
        assert_eq!(once_ended(look_up, &editor, KEY), without_row("unseen"));
        create(&editor).is(201);
    });
    assert!(first.status >= 500, "{}", first.text());
    assert_eq!(site.posts().len(), 1);
    assert_eq!(look_up(&editor, KEY), done(site.posts()[0].id));
}

fn an_editor_who_saves_after_the_comparison_wins(site: Site) {
    let editor = enforce_with_faults(&site);
    let id = editor.create("posts", draft()).id();
    let state = state_of(&editor, id);
    let fields = json!({"status": "publish", "meta": {"rating": 5}});
    let publish = |client: &Client| update_from(&keyed(client, KEY), id, &state, fields);
    let theirs = |_: &str| _ = editor.update("posts", id, json!({"title": "Theirs"}));
    interrupted(&site, "pre_post_update", publish, theirs).fails(412, "slotpress_state_changed");
    let post = editor.get(&format!("{POSTS}/{id}?context=edit"));
    post.has(json!({"title": {"raw": "Theirs"}, "status": "draft", "meta": {"rating": 0}}));
    assert_eq!(look_up(&editor, KEY), without_row("unseen"));
}
