//! Colleagues in wp-admin: their work costs no slot, correction or take-down, and none of it is lost.

use serde_json::json;
use slotpress::sandbox::{Fault, User, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites};

const LATER: &str = "slot: 2090-03-05T07:30:00Z";

impl Scenario {
    /// A colleague leaves the post with just these tags.
    fn tag_by_hand(&self, slug: &str, names: &[&str]) {
        let known = self.visible("tags");
        let id = |name: &&str| match known.as_array().unwrap().iter().find(|tag| tag["name"] == *name) {
            Some(tag) => tag["id"].clone(),
            None => self.site.user(User::Admin).post("/wp/v2/tags", json!({"name": name})).is(201).body["id"]
                .clone(),
        };
        self.by_hand(slug, json!({"tags": Vec::from_iter(names.iter().map(id))}));
    }

    fn tags_of(&self, slug: &str) -> Vec<String> {
        let (all, ids) = (self.visible("tags"), self.stored(slug)["tags"].clone());
        let ours = all.as_array().unwrap().iter().filter(|tag| ids.as_array().unwrap().contains(&tag["id"]));
        ours.map(|tag| tag["name"].as_str().unwrap().to_owned()).collect()
    }

    fn make_due(&self, name: &str) {
        self.edit(name, LATER, "slot: 2020-03-05T07:30:00Z");
    }
}

on_both_sites!(a_correction_spares_a_colleagues_title_and_merges_tags);

fn a_correction_spares_a_colleagues_title_and_merges_tags(s: Scenario) {
    s.post_with("tea", "tags: [green, old, stale]", "It costs 12.");
    s.merge_and_publish().exits(0);
    s.tag_by_hand("tea", &["green", "hot", "stale"]);
    s.by_hand("tea", json!({"title": "A better title"}));
    s.edit("tea", "costs 12", "costs 21");
    s.edit("tea", "stale", "leaf");
    s.merge_and_publish().exits(0);
    let tea = s.stored("tea");
    assert!(tea["content"]["raw"].as_str().unwrap().contains("costs 21"));
    assert_eq!(tea["title"]["raw"], "A better title");
    assert_eq!(s.tags_of("tea"), ["green", "hot", "leaf"]);
    s.assert_at_rest(0);

    // The colleague's share outlasts a second merge, and shows until git has it.
    s.edit("tea", "leaf", "dry");
    s.merge_and_publish().exits(0);
    assert_eq!(s.tags_of("tea"), ["dry", "green", "hot"]);
    s.ci(&["reconcile"]).exits(HELD).says("this holds nothing up").says("+ A better title");
    assert_eq!(s.status_of("tea")["state"], "published");
    s.decide(&["pull", "tea"]);
    s.ci(&["reconcile"]).exits(0);
    assert!(s.read("content/tea.md").contains("hot") && !s.read("content/tea.md").contains("old"));
}

#[test]
fn a_change_is_a_hold_only_once_git_changes_the_same_field() {
    let s = Scenario::new();
    s.publish_tea();
    s.by_hand("tea", json!({"title": "Theirs"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.assert_at_rest(0);
    s.edit("tea", "About tea", "Ours");
    s.merge_and_publish().exits(HELD).says("- Ours").says("+ Theirs");
    s.resolve(&["tea", "--accept"]);
    s.assert_at_rest(0);
    assert_eq!(s.stored("tea")["title"]["raw"], "Theirs");
}

#[test]
fn a_tag_does_not_cost_the_slot_unless_terms_need_approval() {
    for (config, code, state) in [("", 0, "tea publish"), ("approvals = 1", HELD, "tea draft")] {
        let s = Scenario::new();
        s.configure(config, "");
        s.post("tea", &format!("{LATER}\ntags: [green]"));
        s.merge_and_publish().exits(0);
        s.tag_by_hand("tea", &["hot"]);
        s.ci(&["reconcile"]).exits(HELD);
        s.make_due("tea");
        let run = s.merge_and_publish();
        run.exits(code);
        assert_eq!(s.site.states(), [state]);
        match code {
            0 => assert_eq!(s.tags_of("tea"), ["green", "hot"]),
            _ => _ = run.says("someone changed its tags"),
        }
    }
}

#[test]
fn what_nobody_reviewed_does_not_go_live() {
    for change in [json!({"title": "Theirs"}), json!({"excerpt": "Theirs"}), json!({"author": 1})] {
        let s = Scenario::new();
        s.post("tea", LATER);
        s.merge_and_publish().exits(0);
        s.by_hand("tea", change.clone());
        s.make_due("tea");
        s.merge_and_publish().exits(HELD);
        assert_eq!(s.site.states(), ["tea draft"], "{change}");
        s.resolve(&["tea", "--accept"]);
        s.publish().exits(0).says("1 published");
    }
}

on_both_sites!(nothing_on_the_site_delays_a_take_down);

fn nothing_on_the_site_delays_a_take_down(s: Scenario) {
    let changes = [
        ("edited", json!({"content": "Theirs.", "slug": "moved"})),
        ("hidden", json!({"status": "private"})),
        ("pending", json!({"status": "pending"})),
    ];
    changes.iter().for_each(|(name, _)| s.post(name, "# live"));
    s.post("early", &format!("{LATER}\n# live"));
    s.merge_and_publish().exits(0);
    changes.into_iter().for_each(|(name, change)| s.by_hand(name, change));
    s.by_hand("early", json!({"status": "publish", "date_gmt": "2020-01-01T00:00:00"}));
    s.ci(&["reconcile"]).exits(HELD);
    ["edited", "hidden", "pending", "early"].iter().for_each(|name| s.edit(name, "# live", "draft: true"));
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["early draft", "hidden draft", "moved draft", "pending pending"]);
    assert_eq!(s.stored("moved")["content"]["raw"], "Theirs.");
    s.assert_at_rest(0);
}

#[test]
fn a_take_down_that_was_lost_goes_again_after_an_editors_save() {
    let s = Scenario::new();
    s.post("tea", "# live");
    s.merge_and_publish().exits(0);
    s.edit("tea", "# live", "draft: true");
    s.proxy.set_rule(|call| call.has(WriteKind::Update).then_some(Fault::Swallow));
    s.merge_and_publish().exits(HELD);
    s.proxy.set_rule(|_| None);
    s.by_hand("tea", json!({"title": "Theirs"}));
    s.settle();
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea draft"]);
}

#[test]
fn an_editor_may_publish_a_post_that_its_file_keeps_a_draft() {
    let s = Scenario::new();
    s.post("tea", "draft: true");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"status": "publish"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.assert_at_rest(0);
    assert_eq!(s.status_of("tea")["state"], "published");
}
