//! `slotpress drill`, on its embedded site and on a site of the user's.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use serde_json::{Value, json};
use slotpress::sandbox::{Fault, PluginMode, Proxy, User, WriteKind};

use crate::support::{Scenario, Site, on_both_sites, on_real_site};

on_both_sites!(
    a_site_with_the_plugin_passes_without_a_hold,
    the_plugin_can_be_hidden_so_that_a_repeating_proxy_shows,
    the_drill_of_a_slot_needs_the_plugin_and_passes_with_it,
);
on_real_site!(a_stock_site_passes_with_holds_and_the_rollback_removes_only_the_drills_posts);

const ON_SITE: [&str; 4] = ["drill", "--site", "blog", "--yes"];

#[track_caller]
fn sheet(s: &Scenario, args: &[&str], code: i32) -> Value {
    s.run(&[args, &["--format", "json"]].concat()).exits(code).json()
}

/// Operation ids, submissions, reached WordPress, creates applied, posts, holds.
fn counts(of: &Value) -> [u64; 6] {
    ["operation_ids", "submissions", "reached_wordpress", "creates_applied", "posts", "holds"]
        .map(|name| of[name].as_u64().unwrap())
}

fn ratio(sheet: &Value) -> [u64; 3] {
    let [ids, _, _, applied, posts, _] = counts(sheet);
    [ids, applied, posts]
}

fn blame(sheet: &Value) -> Vec<String> {
    let words = |it: &Value| format!("{} {}", it["layer"], it["signature"]).replace('"', "");
    sheet["findings"].as_array().unwrap().iter().map(words).collect()
}

fn install_plugin(s: &Scenario) {
    match &s.site {
        Site::StandIn(served) => served.site().set_plugin(PluginMode::Enforce),
        Site::Real(site) => site.install_plugin("slotpress", &s.run(&["plugin"]).stdout),
    }
}

/// The rig's proxy insists on records in the user's ledger, and the drill keeps its own.
fn go_past_the_proxy(s: &Scenario) {
    s.write("slotpress.toml", s.read("slotpress.toml").replace(s.proxy.url(), s.site.url()));
}

#[track_caller]
fn assert_names_every_post(s: &Scenario, command: &str) {
    let ids = Vec::from_iter(s.site.posts().iter().map(|post| post.id.to_string())).join(",");
    assert!(command.contains(&format!("/wp/v2/posts/{{{ids}}}&force=true")), "{ids} in {command}");
}

fn roll_back(s: &Scenario, command: &str) {
    let mut shell = Command::new("sh");
    shell.env("WP_USER", User::Editor.login()).env("WP_APP_PASSWORD", s.site.password(User::Editor));
    let output = shell.args(["-c", command]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_embedded_site_passes_and_everything_is_archived() {
    let s = Scenario::new();
    let sheet = sheet(&s, &["drill", "--out", "sign-off"], 0);
    assert_eq!((ratio(&sheet), &sheet["holds"], &sheet["timeouts"]), ([20; 3], &json!(0), &json!(10)));
    assert_eq!(sheet["repeats"]["stable"].as_u64().unwrap() * 2, sheet["submissions"]);
    assert_eq!((&sheet["retention_seconds"], &sheet["rollback"]), (&json!(604_800), &Value::Null));
    assert!(s.proxy.calls().is_empty());

    let archived = |name: &str| serde_json::from_str::<Value>(&s.read(&format!("sign-off/{name}"))).unwrap();
    let jobs = archived("jobs.json");
    assert_eq!(archived("sheet.json"), sheet);
    assert_eq!(jobs[10]["injection"], json!({"kind": "delay-handler", "milliseconds": sheet["stall_ms"]}));
    assert_eq!(jobs[0]["repeats"][0]["again"], json!({"status": "201", "id": jobs[0]["posts"][0]["id"]}));
    let input =
        |job: usize| s.read(&format!("sign-off/inputs/content/{}.md", jobs[job]["id"].as_str().unwrap()));
    assert!(input(5) == input(15) && input(5) != input(6));
    assert!(
        s.read("sign-off/sheet.txt")
            .contains("\nPASS      20 operation ids : 20 creates applied : 20 posts\n")
    );
    s.run(&["drill", "--out", "sign-off"]).exits(1).says("sign-off is not empty");
}

#[test]
fn without_the_plugin_the_sheet_says_how_holds_were_ended_and_jobs_repeated() {
    let drilled = Scenario::new().run(&["drill", "--no-plugin"]);
    drilled.exits(0).says("The engine held jobs 16, 18, 20").says("resolve --absent").says("20 of 20 kept");
}

#[test]
fn blind_retries_fail_with_or_without_the_plugin() {
    let s = Scenario::new();
    let stock = sheet(&s, &["drill", "--control", "blind-retries", "--no-plugin"], 1);
    assert_eq!((ratio(&stock), blame(&stock)), ([35, 32, 32], vec!["client new-id".to_owned()]));
    assert_eq!(blame(&sheet(&s, &["drill", "--control", "blind-retries"], 1)), ["client new-id"]);
}

#[test]
fn the_plugin_withstands_a_repeating_proxy() {
    let sheet = sheet(&Scenario::new(), &["drill", "--control", "repeating-proxy"], 0);
    assert_eq!(counts(&sheet["groups"][0]), [5, 10, 20, 5, 5, 0]);
}

#[test]
fn nothing_is_sent_to_a_site_without_consent() {
    let s = Scenario::new();
    s.run(&["drill", "--site", "blog"]).exits(1).says("no terminal").says("--yes");
    s.run(&["drill", "--site", "blgo", "--yes"]).exits(1).says("no site named `blgo`");
    s.run(&["drill", "--yes"]).exits(2);
    assert!(s.proxy.calls().is_empty());
}

#[test]
fn a_wrong_password_is_named_before_any_write() {
    let s = Scenario::new();
    let refused = s.start(s.command(&s.writer, &ON_SITE).env("WP_APP_PASSWORD", "wrong")).finish();
    refused.exits(1).says(&format!("{}/ did not accept the credentials", s.proxy.url()));
    assert!(s.proxy.writes().is_empty());
}

fn a_stock_site_passes_with_holds_and_the_rollback_removes_only_the_drills_posts(s: Scenario) {
    go_past_the_proxy(&s);
    s.site.editor().post("/wp/v2/posts", json!({"title": "Mine", "slug": "mine", "status": "draft"}));
    let tip = s.tip();
    let sheet = sheet(&s, &ON_SITE, 0);
    assert_eq!(counts(&sheet), [20, 23, 20, 20, 20, 3]);
    assert_eq!((&sheet["holds_ended"], &sheet["repeats"]["by"]), (&json!(3), &json!("another-run")));
    assert_eq!(s.site.posts().iter().filter(|post| post.status == "draft").count(), 21);
    assert_eq!((s.tip(), s.git(&s.writer, &["rev-parse", "HEAD"])), (tip.clone(), tip));
    roll_back(&s, sheet["rollback"].as_str().unwrap());
    assert_eq!(s.site.states(), ["mine draft"]);
}

fn the_drill_of_a_slot_needs_the_plugin_and_passes_with_it(s: Scenario) {
    go_past_the_proxy(&s);
    let args = [&ON_SITE[..], &["--slot"]].concat();
    s.run(&args).exits(1).says("no plugin that keeps the time");
    install_plugin(&s);
    assert_eq!(sheet(&s, &args, 0)["checks"][3]["found"], json!(["published", "held"]));
    assert_eq!(Vec::from_iter(s.site.posts().into_iter().map(|post| post.status)), ["private", "draft"]);
}

fn a_site_with_the_plugin_passes_without_a_hold(s: Scenario) {
    go_past_the_proxy(&s);
    install_plugin(&s);
    let sheet = sheet(&s, &ON_SITE, 0);
    assert_eq!((ratio(&sheet), &sheet["holds"], s.site.posts().len()), ([20; 3], &json!(0), 20));
    assert_eq!(
        (&sheet["repeats"]["by"], &sheet["repeats"]["made"]),
        (&json!("replay"), &sheet["repeats"]["stable"])
    );
}

fn the_plugin_can_be_hidden_so_that_a_repeating_proxy_shows(s: Scenario) {
    go_past_the_proxy(&s);
    install_plugin(&s);
    let sheet = sheet(&s, &[&ON_SITE[..], &["--no-plugin", "--control", "repeating-proxy"]].concat(), 1);
    assert_eq!((ratio(&sheet), blame(&sheet)), ([20, 28, 28], vec!["proxy repeated".to_owned()]));
    assert_eq!(s.site.posts().len(), 28);
    assert_names_every_post(&s, sheet["rollback"].as_str().unwrap());
}

/// A proxy of the site's own, which the rig does not watch.
fn front(s: &Scenario, settings: &str) -> Proxy {
    let front = Proxy::start(s.site.url()).unwrap();
    s.configure("", settings);
    s.write("slotpress.toml", s.read("slotpress.toml").replace(s.proxy.url(), front.url()));
    front
}

#[test]
fn a_copy_made_past_the_drills_proxy_is_found_on_the_site() {
    let s = Scenario::new();
    let front = front(&s, "");
    front.once(WriteKind::Create, Fault::Repeat);
    let sheet = sheet(&s, &ON_SITE, 1);
    assert_eq!((ratio(&sheet), blame(&sheet)), ([20, 20, 21], vec!["store extra-post".to_owned()]));
}

#[test]
fn a_create_that_the_site_leaves_open_is_waited_for() {
    let s = Scenario::new();
    let front = front(&s, "settle = \"1s\"");
    front.once(WriteKind::Create, Fault::LoseReply);
    s.run(&ON_SITE).exits(1).says("may still land: waiting 1s").says("the site failed on its own");
}

#[test]
fn an_interrupted_drill_says_how_to_remove_what_it_made() {
    let s = Scenario::new();
    let (front, (begun, has_begun), is_told) = (front(&s, ""), mpsc::channel(), AtomicBool::new(false));
    front.watch(move |call| {
        if call.created_slug().is_some_and(|slug| slug.ends_with("-06"))
            && !is_told.swap(true, Ordering::SeqCst)
        {
            begun.send(()).unwrap();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let running = s.start(s.command(&s.writer, &ON_SITE).env("TMPDIR", folder.path()));
    has_begun.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    running.signal("TERM");
    let finished = running.finish();
    finished.exits(1).says("error: interrupted");
    assert_names_every_post(&s, &finished.stderr);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
