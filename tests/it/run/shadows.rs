//! A post and a page with one address, of which WordPress serves only the page.

use serde_json::json;

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(
    a_post_cannot_hide_behind_a_page,
    a_page_cannot_hide_a_live_post,
    a_page_that_comes_later_is_noticed,
    a_page_does_not_move_beside_one_with_its_slug,
    a_page_that_an_editor_moved_beside_a_namesake_keeps_its_slug,
    a_page_and_its_child_can_change_places,
);
on_real_site!(other_permalinks_let_them_share_a_slug);

fn add(s: &Scenario, collection: &str, slug: &str) -> u64 {
    s.site.editor().create(collection, json!({"title": "Theirs", "slug": slug, "status": "publish"})).id()
}

fn a_post_cannot_hide_behind_a_page(s: Scenario) {
    let page = add(&s, "pages", "tea");
    s.post("milk", "");
    s.post("milk-page", "type: page\nslug: milk");
    s.merge_tea();
    s.publish().exits(HELD).says("has the same address");
    assert_eq!(s.site.states(), ["milk draft", "milk publish", "tea draft", "tea publish"]);
    s.site.editor().update("pages", page, json!({"slug": "teas"}));
    s.publish().exits(HELD);
    assert_eq!(s.site.post("tea").status, "publish");
}

fn a_page_cannot_hide_a_live_post(s: Scenario) {
    add(&s, "posts", "tea");
    s.post("tea", "type: page");
    s.merge_and_publish().exits(HELD).says("has the same address");
    assert_eq!(s.site.states(), ["tea publish"]);
}

fn a_page_that_comes_later_is_noticed(s: Scenario) {
    s.publish_tea();
    add(&s, "pages", "tea");
    s.ci(&["reconcile"]).exits(HELD).says("has the same address");
    s.edit("tea", "title:", "draft: true\ntitle:");
    s.merge_and_publish().says("taken down");
    assert_eq!(s.site.states(), ["tea draft", "tea publish"]);
}

fn a_page_does_not_move_beside_one_with_its_slug(s: Scenario) {
    s.post("about", "type: page");
    s.post("team", "type: page\nparent: about\ndraft: true");
    s.merge_and_publish().exits(0);
    add(&s, "pages", "team");
    s.edit("team", "parent: about\ndraft: true\n", "");
    s.merge_and_publish().exits(HELD).says("slug");
    assert_eq!(s.site.states(), ["about publish", "team draft", "team publish"]);
}

fn a_page_that_an_editor_moved_beside_a_namesake_keeps_its_slug(s: Scenario) {
    s.post("about", "type: page");
    s.post("team", "type: page\nparent: about");
    s.merge_and_publish().exits(0);
    s.site.editor().create("pages", json!({"title": "Theirs", "slug": "team", "status": "draft"}));
    s.site.editor().delete(&format!("/wp/v2/pages/{}?force=true", s.site.post("about").id)).is(200);
    s.edit("team", "About team", "The team");
    s.merge_and_publish().exits(HELD).says("slug");
    assert_eq!(s.site.states(), ["team draft", "team publish"]);
}

fn a_page_and_its_child_can_change_places(s: Scenario) {
    s.post("about", "type: page\n# top");
    s.post("team", "type: page\nparent: about");
    s.merge_and_publish().exits(0);
    s.edit("about", "# top", "parent: team");
    s.edit("team", "parent: about", "# top");
    s.merge_and_publish().exits(0);
    let (about, team) = (s.site.post("about"), s.site.post("team"));
    assert_eq!((about.parent, team.parent), (team.id, 0));
}

fn other_permalinks_let_them_share_a_slug(s: Scenario) {
    s.with_plugin("dated", "add_filter('pre_option_permalink_structure', fn () => '/%year%/%postname%/');");
    add(&s, "pages", "tea");
    s.merge_tea();
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish", "tea publish"]);
}
