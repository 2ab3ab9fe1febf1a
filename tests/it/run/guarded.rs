//! With the companion plugin, a lost write needs no operator.

use serde_json::json;
use slotpress::sandbox::{Canned, Fault, PluginMode, WriteKind};

use super::HELD;
use crate::plugin::install;
use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(
    every_kind_of_write_is_replayed_and_its_straggler_changes_nothing,
    a_changed_file_closes_the_open_key,
    an_editor_who_saves_after_the_reread_wins,
    monitor_mode_is_not_relied_on,
);

fn every_kind_of_write_is_replayed_and_its_straggler_changes_nothing(s: Scenario) {
    install(&s.site, PluginMode::Enforce);
    s.configure("", "settle = \"10m\"");
    s.write("content/cup.png", png(1));
    s.post_with("tea", "tags: [green]", "![A cup](cup.png)");
    let seen = std::sync::Mutex::new(std::collections::BTreeSet::new());
    s.proxy.set_rule(move |call| {
        let write = call.writes.iter().find(|write| write.kind != WriteKind::Other)?;
        seen.lock().unwrap().insert(write.key.clone()).then_some(Fault::Park)
    });
    s.merge_and_publish().exits(0);
    s.proxy.heal();
    s.edit("tea", "A cup", "A mug");
    s.merge_and_publish().exits(0);
    s.proxy.deliver();
    assert_eq!((s.site.states(), s.site.media().len()), (vec!["tea publish".to_owned()], 1));
    s.ci(&["reconcile"]).exits(0);
}

fn a_changed_file_closes_the_open_key(s: Scenario) {
    install(&s.site, PluginMode::Enforce);
    s.merge_tea();
    let sent = s.catch(WriteKind::Create, Fault::Park);
    let runner = s.start(&mut s.command(&s.checkout(), &["publish"]));
    sent();
    runner.signal("KILL");
    s.proxy.heal();
    s.edit("tea", "All on", "Newer on");
    s.merge_and_publish().exits(0);
    s.proxy.deliver();
    assert_eq!(s.site.states(), ["tea publish"]);
    assert!(s.site.post("tea").content.contains("Newer on"));
}

fn an_editor_who_saves_after_the_reread_wins(s: Scenario) {
    let editor = install(&s.site, PluginMode::Enforce);
    let id = s.publish_tea();
    s.edit("tea", "All on", "More on");
    s.merge();
    let sent = s.catch(WriteKind::Update, Fault::DelayHandler(std::time::Duration::from_secs(4)));
    let runner = s.start(&mut s.command(&s.checkout(), &["publish"]));
    sent();
    editor.update("posts", id, json!({"content": "Just in time."}));
    runner.finish().exits(HELD).says("+ Just in time.");
    assert_eq!(s.site.post("tea").content, "Just in time.");
}

fn monitor_mode_is_not_relied_on(s: Scenario) {
    install(&s.site, PluginMode::Monitor);
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Park);
    s.publish().exits(HELD);
    install(&s.site, PluginMode::Enforce);
    s.publish().exits(HELD);
    assert_eq!(s.count(WriteKind::Create), 1, "the create was not sent under the plugin");
}

#[test]
fn a_plugin_that_fails_the_replay_test_is_not_trusted() {
    let s = Scenario::new();
    install(&s.site, PluginMode::Enforce);
    s.merge_tea();
    s.proxy.set_rule(|call| match call.route.as_str() {
        "/slotpress/v1/probe" => Some(Fault::Reply(Canned::json(200, &json!({"token": fastrand::u64(..)})))),
        _ => call.has(WriteKind::Create).then_some(Fault::Swallow),
    });
    s.publish().exits(HELD);
    assert_eq!(s.count(WriteKind::Create), 1);
}
