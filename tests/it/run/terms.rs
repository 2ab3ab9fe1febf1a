//! Which term a name means, and when it is made.

use serde_json::json;
use slotpress::sandbox::{Taxonomy, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site, png};

on_real_site!(
    a_renamed_tag_stays_the_same_tag,
    a_post_with_a_new_image_finds_a_renamed_tag_too,
    a_term_that_reuses_an_id_is_not_taken_for_a_renamed_one,
    our_own_post_is_no_witness_for_another_name,
    a_post_with_only_our_slug_is_no_witness,
    two_terms_with_one_name_need_a_slug,
    publish_hooks_see_new_terms,
    the_sites_own_default_category_is_no_drift,
);
on_both_sites!(an_editors_single_category_is_not_taken_for_the_default);

fn tags(s: &Scenario, slug: &str) -> Vec<String> {
    s.site.terms(s.site.post(slug).id, Taxonomy::Tag)
}

fn a_renamed_tag_stays_the_same_tag(s: Scenario) {
    s.site.editor().create("tags", json!({"name": "Old hat"}));
    s.post("tea", "tags: [Fintech, Old hat]");
    s.merge_and_publish().exits(0);
    let ids = s.stored("tea")["tags"].clone();
    for (index, fields) in
        [json!({"name": "Money"}), json!({"name": "Vintage", "slug": "vintage"})].into_iter().enumerate()
    {
        s.site.editor().update("tags", ids[index].as_u64().unwrap(), fields);
    }
    s.edit("tea", "hat]", "hat, css]");
    s.post("soup", "tags: [fintech]");
    s.merge_and_publish().exits(0);
    assert_eq!([tags(&s, "tea"), tags(&s, "soup")], [vec!["Money", "Vintage", "css"], vec!["Money"]]);
}

fn a_post_with_a_new_image_finds_a_renamed_tag_too(s: Scenario) {
    s.post("tea", "tags: [Fintech]");
    s.merge_and_publish().exits(0);
    let id = s.stored("tea")["tags"][0].as_u64().unwrap();
    s.site.editor().update("tags", id, json!({"name": "Money", "slug": "money"}));
    s.write("content/cup.png", png(1));
    s.edit("tea", "Fintech]", "Fintech, cups]\nimage: cup.png");
    s.merge_and_publish().exits(0);
    assert_eq!((tags(&s, "tea"), s.count(WriteKind::Term)), (vec!["Money".into(), "cups".into()], 2));
}

fn a_term_that_reuses_an_id_is_not_taken_for_a_renamed_one(s: Scenario) {
    s.post("tea", "tags: [green]");
    s.merge_and_publish().exits(0);
    s.site.wordpress().sql("UPDATE wp_terms SET name = 'Merger', slug = 'merger' WHERE slug = 'green'; DELETE FROM wp_term_relationships");
    s.post("soup", "tags: [green]");
    s.merge_and_publish().exits(0);
    assert_eq!(tags(&s, "soup"), ["green"]);
}

fn a_post_with_only_our_slug_is_no_witness(s: Scenario) {
    s.post("tea", "tags: [green]");
    s.merge_and_publish().exits(0);
    s.site.wordpress().sql(
        "UPDATE wp_terms SET name = 'Merger', slug = 'merger' WHERE slug = 'green';
         UPDATE wp_posts SET post_title = 'Theirs', post_content = 'Other words.'",
    );
    // Its drift goes on record, which must not make it look any more like ours.
    s.ci(&["reconcile"]).exits(HELD);
    s.post("soup", "tags: [green]");
    s.merge_and_publish().exits(0);
    assert_eq!(tags(&s, "soup"), ["green"]);
}

fn our_own_post_is_no_witness_for_another_name(s: Scenario) {
    s.post("tea", "tags: [green]");
    s.merge_and_publish().exits(0);
    s.site.wordpress().sql("UPDATE wp_terms SET name = 'Merger', slug = 'merger' WHERE slug = 'green'; DELETE FROM wp_term_relationships");
    s.post("deal", "tags: [Merger]");
    s.merge_and_publish().exits(0);
    s.post("soup", "tags: [green]");
    s.merge_and_publish().exits(0);
    assert_eq!(tags(&s, "soup"), ["green"]);
}

fn two_terms_with_one_name_need_a_slug(s: Scenario) {
    let [_, english] = ["sport-fr", "sport-en"]
        .map(|slug| s.site.editor().create("categories", json!({"name": "Sport", "slug": slug})).id());
    s.post("unclear", "categories: [Sport]");
    s.post("clear", "categories: [sport-en]");
    s.merge_and_publish().exits(1).says("sport-fr, sport-en");
    assert_eq!(
        (s.site.states(), &s.stored("clear")["categories"]),
        (vec!["clear publish".to_owned()], &json!([english]))
    );
}

fn publish_hooks_see_new_terms(s: Scenario) {
    s.with_plugin(
        "share",
        "add_action('publish_post', fn ($id) => add_option(\"shared_$id\", get_the_category($id)[0]->name));",
    );
    s.post("tea", "categories: [Drinks]");
    s.post("soup", "slot: 2041-03-05 07:30\ncategories: [Food]");
    s.merge_and_publish().exits(0);
    assert_eq!([WriteKind::Term, WriteKind::Create, WriteKind::Update].map(|kind| s.count(kind)), [1, 2, 1]);
    s.edit("soup", "2041", "2021");
    s.merge_and_publish().exits(0);
    let shared = s
        .site
        .wordpress()
        .sql("SELECT option_value FROM wp_options WHERE option_name LIKE 'shared%' ORDER BY 1");
    assert_eq!(shared, "Drinks\nFood\n");
}

fn publish_without_categories(s: &Scenario) {
    s.post("tea", "categories: [Old]");
    s.merge_and_publish().exits(0);
    s.edit("tea", "categories: [Old]", "# none");
    s.merge_and_publish().exits(0);
}

fn an_editors_single_category_is_not_taken_for_the_default(s: Scenario) {
    publish_without_categories(&s);
    let picked = s.site.editor().create("categories", json!({"name": "Picked"})).id();
    s.by_hand("tea", json!({"categories": [picked]}));
    s.ci(&["reconcile"]).exits(HELD).says("+ Picked");
}

fn the_sites_own_default_category_is_no_drift(s: Scenario) {
    let general = s.site.editor().create("categories", json!({"name": "General"})).id();
    s.site.wordpress().sql(&format!(
        "UPDATE wp_options SET option_value = {general} WHERE option_name = 'default_category'"
    ));
    publish_without_categories(&s);
    s.by_hand("tea", json!({}));
    assert_eq!(s.stored("tea")["categories"], json!([general]));
    s.edit("tea", "# none", "categories: [New]");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.terms(s.site.post("tea").id, Taxonomy::Category), ["New"]);
}
