//! A field that has only its row in the table works through every command.

use serde_json::{Value, json};

use super::{assert_at_rest, editor_sets, existing, publish};
use crate::support::{Scenario, on_both_sites};

on_both_sites!(a_format_and_a_menu_order_are_sent_watched_pulled_and_cleared, both_are_imported);

fn stored(s: &Scenario) -> [Value; 2] {
    [("posts", "note", "format"), ("pages", "team", "menu_order")].map(|(collection, slug, field)| {
        s.site.editor().get(&format!("/wp/v2/{collection}/{}", s.site.post(slug).id)).is(200).body[field]
            .clone()
    })
}

fn a_format_and_a_menu_order_are_sent_watched_pulled_and_cleared(s: Scenario) {
    s.post("note", "format: aside");
    s.post("team", "type: page\nmenu_order: 3");
    publish(&s);
    assert_eq!(stored(&s), [json!("aside"), json!(3)]);

    s.edit("team", "menu_order: 3", "menu_order: -1");
    s.run(&["plan"]).exits(0).says("menu_order").says("3 → -1");
    publish(&s);
    editor_sets(&s, "note", json!({"format": "quote"}));
    s.ci(&["reconcile"]).exits(3).says("someone changed its format");
    s.decide(&["pull", "note"]);
    assert_eq!(stored(&s), [json!("quote"), json!(-1)]);
    assert_at_rest(&s);

    s.edit("note", "format: quote\n", "");
    s.edit("team", "menu_order: -1\n", "");
    publish(&s);
    assert_eq!(stored(&s), [json!("standard"), json!(0)]);
    assert_at_rest(&s);
}

fn both_are_imported(s: Scenario) {
    existing(&s, "posts", "note", json!({"format": "link"}));
    existing(&s, "posts", "plain", json!({}));
    existing(&s, "pages", "team", json!({"menu_order": 2}));
    s.run(&["import"]).exits(0);
    assert!(s.read("content/2020/note.md").contains("\nformat: link\n"));
    assert!(!s.read("content/2020/plain.md").contains("format"));
    assert!(s.read("content/pages/team.md").contains("\nmenu_order: 2\n"));
    s.merge();
    assert_at_rest(&s);
}
