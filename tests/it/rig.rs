//! The rig itself: a check that cannot fail would let every other test pass.

use std::process::Command;

use serde_json::json;
use slotpress::sandbox::{Taxonomy, User};

use crate::support::{Client, Gitea, Scenario, Site, on_both_sites, on_real_gitea, on_real_site, png};

on_both_sites!(a_recorded_write_passes_and_shows_in_the_rows);
on_real_site!(sites_share_no_rows_or_plugins);
on_real_gitea!(each_user_of_the_forge_has_their_own_rights);

fn runner(s: &Scenario, key: &str) -> Client {
    s.site.editor().at(s.proxy.url()).header("idempotency-key", key)
}

fn record(s: &Scenario, key: &str) {
    s.write("ledger/blog/record.toml", format!("id = \"{key}\"\n"));
    s.merge();
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn a_recorded_write_passes_and_shows_in_the_rows(s: Scenario) {
    record(&s, "op-1");
    let tag = s.site.editor().create("tags", json!({"name": "Tea"})).id();
    let fields = json!({"slug": "brief", "status": "draft", "content": "a\t\"é\"\n\\", "tags": [tag]});
    let id = runner(&s, "op-1").create("posts", fields).id();
    s.site.editor().upload("chart.png", &format!("post={id}"), png(0)).is(201);
    assert_eq!(s.site.post("brief").date_gmt, "0000-00-00 00:00:00");

    s.site.editor().update("posts", id, json!({"status": "publish", "date_gmt": "2024-05-06T07:08:09"}));
    let row = s.site.post("brief");
    assert_eq!((row.id, &*row.content, &*row.date_gmt), (id, "a\t\"é\"\n\\", "2024-05-06 07:08:09"));
    assert_eq!(s.site.states(), ["brief publish"]);
    assert_eq!(s.site.terms(id, Taxonomy::Tag), ["Tea"]);
    assert_eq!(s.site.media()[0].parent, id);
}

fn sites_share_no_rows_or_plugins(site: Site) {
    let other = Site::real();
    site.editor().create("posts", json!({"title": "Mine"}));
    site.wordpress().install_plugin("down", "<?php http_response_code(503); exit;");
    site.visitor().get("/").is(503);
    other.visitor().get("/").is(200);
    assert_eq!((site.posts().len(), other.posts().len()), (1, 0));

    site.wordpress().remove_plugin("down");
    site.visitor().get("/").is(200);
}

#[test]
#[should_panic(expected = "sent before its record")]
fn a_write_that_is_recorded_afterwards_fails_the_test() {
    let s = Scenario::new();
    let item =
        json!({"path": "/wp/v2/tags", "headers": {"Idempotency-Key": "op-2"}, "body": {"name": "Tea"}});
    record(&s, "op-1");
    runner(&s, "op-1").post("/batch/v1", json!({"requests": [item]})).is(207);
    record(&s, "op-2");
}

#[test]
#[should_panic(expected = "must ask for a draft")]
fn a_create_that_publishes_fails_the_test() {
    let s = Scenario::new();
    record(&s, "op-1");
    runner(&s, "op-1").create("posts", json!({"title": "Live", "status": "publish"}));
}

#[test]
#[should_panic(expected = "the password is in git")]
fn a_committed_password_fails_the_test() {
    record(&Scenario::new(), User::Editor.password());
}

#[test]
#[should_panic(expected = "the password is in the output")]
fn a_printed_password_fails_the_test() {
    Scenario::new().start(&mut shell(&format!("echo {} >&2", User::Editor.password()))).finish().exits(0);
}

#[test]
fn a_checkout_is_shallow_and_has_what_was_merged() {
    let s = Scenario::new();
    s.post("brief", "tags: [tea]");
    s.edit("brief", "All on", "News of");
    s.merge();
    let checkout = s.checkout();
    assert_eq!(s.git(&checkout, &["log", "--format=%H"]), s.tip());
    assert_eq!(
        s.git(&checkout, &["show", "HEAD:content/brief.md"]),
        "---\ntitle: About brief\nslot: 2024-01-01 01:00\ntags: [tea]\n---\n\nNews of brief."
    );
}

#[test]
fn the_binary_runs_in_ci_and_for_an_operator() {
    let s = Scenario::new();
    s.ci(&["--help"]).exits(0);
    s.commit();
    s.decide(&["--help"]);
    assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD"]), s.tip());
}

#[test]
fn a_command_is_read_or_killed() {
    let s = Scenario::new();
    let finished = s.start(&mut shell("echo '[1]'; echo held >&2; exit 3")).finish();
    assert_eq!(finished.exits(3).says("held").json(), json!([1]));

    let mut running = s.start(&mut shell("sleep 600"));
    s.settle();
    assert!(running.is_running());
    running.signal("TERM");
    assert_eq!(running.finish().code, None);
}

fn each_user_of_the_forge_has_their_own_rights(gitea: Gitea) {
    for (user, permission) in [("bot", "admin"), ("alice", "write"), ("bob", "write"), ("eve", "read")] {
        let reply = gitea.get("bot", &format!("collaborators/{user}/permission"));
        reply.is(200).has(json!({"permission": permission}));
    }
    let s = Scenario::new();
    s.git(&s.writer, &["push", &gitea.remote("team"), "main"]);
    s.post("brief", "");
    s.commit();
    s.git(&s.writer, &["push", &gitea.remote("alice"), "main:brief"]);
    let number = gitea.propose("alice", "brief");
    gitea.approve("bob", number);
    gitea.merge("alice", number, "squash");
    gitea.get("eve", &format!("pulls/{number}")).has(json!({"merged": true, "user": {"login": "alice"}}));
}
