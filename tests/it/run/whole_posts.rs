//! Everything besides the words: images, terms, links and the other fields.

use serde_json::json;
use slotpress::sandbox::{Taxonomy, WriteKind};

use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site, png};

on_both_sites!(
    a_file_is_uploaded_once_for_each_content,
    an_upload_that_the_site_has_lost_is_made_again,
    terms_match_by_name,
    links_become_permalinks_and_follow_a_new_slug,
    nothing_can_be_listed_before_the_slot,
    removing_a_key_clears_its_field,
    a_child_page_waits_for_its_parent,
    private_and_pending_posts_get_their_status,
);
on_real_site!(text_stays_text_on_the_page, custom_types_taxonomies_and_meta_work, many_terms_are_searched);

fn a_file_is_uploaded_once_for_each_content(s: Scenario) {
    s.write("content/red kite.png", png(1));
    s.write("content/紅鳶 crème.png", png(2));
    s.post_with("birds", "image: 紅鳶 crème.png", "![One](red%20kite.png)\n\n![Two](<red kite.png>)");
    s.post_with("more", "", "<img src=\"./red%20kite.png\">");
    s.merge_and_publish().exits(0);
    assert!(s.site.media().iter().any(|media| s.stored("birds")["featured_media"] == media.id));
    // One of the two may have lost the race to make the month's folder, and been sent again.
    let lost = s.proxy.writes_of(WriteKind::Upload).iter().filter(|it| it.answers[0].status == 500).count();
    assert!(lost <= 1);
    s.edit("birds", "Two", "Again");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.media().len(), s.count(WriteKind::Upload)), (2, 2 + lost));
    s.write("content/red kite.png", png(3));
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.media().len(), s.count(WriteKind::Upload)), (3, 3 + lost));
    assert!(s.site.post("birds").content.contains(&format!("wp-image-{}", s.site.media()[2].id)));
    assert!(s.site.post("more").content.contains(&slotpress::support::hash::digest(png(3))));
}

fn an_upload_that_the_site_has_lost_is_made_again(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.post("tea", "image: cup.png");
    s.merge_and_publish().exits(0);
    s.site.editor().delete(&format!("/wp/v2/media/{}?force=true", s.site.media()[0].id)).is(200);
    for name in ["milk", "rice"] {
        s.post(name, "image: cup.png");
        s.merge_and_publish().exits(0);
        assert_eq!(s.stored(name)["featured_media"], s.site.media()[0].id);
    }
    assert_eq!(s.count(WriteKind::Upload), 2);
}

fn terms_match_by_name(s: Scenario) {
    s.site.editor().create("tags", json!({"name": "SQLite"}));
    s.post("one", "tags: [C, \"C++\", \"C#\", sqlite, Salt & Oil, Baker's]\ncategories: [Food > Bread]");
    s.post("two", "tags: [salt & oil]\ncategories: [food, Drink > Bread]");
    s.merge_and_publish().exits(0);
    let tags = ["Baker's", "C", "C#", "C++", "SQLite", "Salt &amp; Oil"];
    assert_eq!(s.site.terms(s.site.post("one").id, Taxonomy::Tag), tags);
    assert_eq!(s.site.terms(s.site.post("two").id, Taxonomy::Category), ["Bread", "Food"]);
    assert_eq!(s.count(WriteKind::Term), 5 + 4);
    s.post("three", "tags: [\"C#\", Salt & Oil, Baker's]");
    s.merge_and_publish().exits(0);
    assert_eq!(s.count(WriteKind::Term), 5 + 4);
    s.ci(&["reconcile"]).exits(0);
}

fn links_become_permalinks_and_follow_a_new_slug(s: Scenario) {
    s.post_with("soup", "", "## Stock\n\nWith [bread](bread.md).");
    s.post_with("bread", "", "With [soup](soup.md#stock).");
    s.merge_and_publish().exits(0);
    assert!(s.site.post("bread").content.contains(&format!("href=\"{}/soup/#stock\"", s.proxy.url())));
    assert_eq!(s.count(WriteKind::Update), 4);
    s.edit("soup", "title:", "slug: broth\ntitle:");
    s.merge_and_publish().exits(0);
    assert!(s.site.post("bread").content.contains("/broth/#stock"));
    s.assert_at_rest(0);
}

fn nothing_can_be_listed_before_the_slot(s: Scenario) {
    s.write("content/merger.png", png(4));
    let front = format!("slot: {}\ntags: [merger]\ncategories: [Mergers]", in_seconds(86_400));
    s.post_with("merger", &front, "![Merger](merger.png)");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.states(), s.site.media().len()), (vec!["merger draft".to_owned()], 1));
    for collection in ["posts", "media", "tags", "categories"] {
        assert!(
            !s.site.visitor().get(&format!("/wp/v2/{collection}")).text().to_lowercase().contains("merger")
        );
    }
    s.assert_at_rest(0);
}

fn removing_a_key_clears_its_field(s: Scenario) {
    s.write("content/cup.png", png(5));
    let keys = "excerpt: Q & A\nauthor: author\nsticky: true\ncomments: false\nimage: cup.png\ntags: [green]";
    s.post("tea", keys);
    s.merge_and_publish().exits(0);
    let seen = |tea: serde_json::Value| {
        let has_tags = tea["tags"] != json!([]);
        json!([
            tea["excerpt"]["raw"],
            tea["sticky"],
            tea["comment_status"],
            tea["featured_media"] != 0,
            has_tags
        ])
    };
    let author = s.stored("tea")["author"].clone();
    assert_eq!(seen(s.stored("tea")), json!(["Q &amp; A", true, "closed", true, true]));
    s.edit("tea", keys, "");
    s.merge_and_publish().exits(0);
    assert_eq!(seen(s.stored("tea")), json!(["", false, "open", false, false]));
    assert_ne!(s.stored("tea")["author"], author);
    s.assert_at_rest(0);
    s.ci(&["reconcile"]).exits(0);
}

fn a_child_page_waits_for_its_parent(s: Scenario) {
    s.post("team", "type: page\nparent: about");
    s.post("about", "type: page");
    s.post_with("news", "", "Meet the [team](team.md).");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.post("team").parent, s.site.post("about").id);
    assert!(s.site.post("news").content.contains("/about/team/"));
    s.edit("about", "title:", "slug: us\ntitle:");
    s.merge_and_publish().exits(0);
    assert!(s.site.post("news").content.contains("/us/team/"));
}

fn private_and_pending_posts_get_their_status(s: Scenario) {
    s.post("inside", "status: private");
    s.post("review", "status: pending");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["inside private", "review pending"]);
    s.assert_at_rest(0);
}

fn text_stays_text_on_the_page(s: Scenario) {
    let code = "https://youtu.be/one\n[embed]https://youtu.be/two[/embed]\n\\\\nas\\tmp\\n";
    s.post_with(
        "code",
        "title: 'Vec<T> \\n'",
        &format!("Type `[gallery]`, warm\nbread.\n\n```\n{code}\n```"),
    );
    s.merge_and_publish().exits(0);
    s.edit("code", "Type", "Write");
    s.merge_and_publish().exits(0);
    let page = s.stored("code");
    let shown = |field: &str| slotpress::model::render::plain(page[field]["rendered"].as_str().unwrap());
    assert_eq!(shown("title"), "Vec<T> \\n");
    assert!(shown("content").contains("[gallery], warm bread.") && shown("content").contains(code), "{page}");
}

fn custom_types_taxonomies_and_meta_work(s: Scenario) {
    let php = "<?php add_action('init', function () {
        register_post_type('recipe', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'recipes',
            'supports' => ['title', 'editor', 'custom-fields']]);
        register_taxonomy('cuisine', 'recipe', ['show_in_rest' => true, 'rest_base' => 'cuisines']);
        $meta = ['show_in_rest' => true, 'single' => true];
        register_post_meta('recipe', 'serves', $meta + ['type' => 'integer', 'default' => 2]);
        register_post_meta('recipe', 'spicy', $meta + ['type' => 'boolean', 'default' => true]);
    });";
    s.site.wordpress().install_plugin("recipes", php);
    let meta = "meta:\n  serves: 4\n  spicy: false";
    s.post("laksa", &format!("post_type: recipe\ntaxonomies:\n  cuisine: [Malay]\n{meta}"));
    s.proxy.once(WriteKind::Create, slotpress::sandbox::Fault::LoseReply);
    s.merge_and_publish().exits(0);
    let recipes = || s.site.visitor().get("/wp/v2/recipes");
    let malay = s.site.visitor().get("/wp/v2/cuisines").each("id");
    recipes().has(json!([{"cuisines": malay, "meta": {"serves": 4, "spicy": false}}]));
    s.edit("laksa", "  serves: 4\n", "");
    s.merge_and_publish().exits(0);
    recipes().has(json!([{"meta": {"serves": 2, "spicy": false}}]));
    s.ci(&["reconcile"]).exits(0);
}

fn many_terms_are_searched(s: Scenario) {
    s.site.wordpress().sql(
        "INSERT INTO wp_terms (term_id, name, slug) SELECT seq, CONCAT('Tag &amp; ', seq), seq FROM seq_10_to_900;
         INSERT INTO wp_term_taxonomy (term_taxonomy_id, term_id, taxonomy, description)
         SELECT seq, seq, 'post_tag', '' FROM seq_10_to_900",
    );
    s.post("tea", "tags: [tag & 777, novel]");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.terms(s.site.post("tea").id, Taxonomy::Tag), ["Tag &amp; 777", "novel"]);
    assert_eq!(s.count(WriteKind::Term), 1);
}

#[test]
fn a_path_of_categories_starts_at_the_top() {
    let s = Scenario::new();
    s.post("match", "categories: [Sport > News]");
    s.merge_and_publish().exits(0);
    s.post("tea", "categories: [News > Local]");
    s.merge_and_publish().exits(0);
    assert_eq!(s.count(WriteKind::Term), 4);
}
