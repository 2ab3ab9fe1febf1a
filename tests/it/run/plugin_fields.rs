//! `seo` and `acf`, against small imitations of the plugins that keep them.

use serde_json::json;
use slotpress::sandbox::PluginMode;

use super::HELD;
use crate::plugin::install;
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(seo_stops_no_post_on_a_site_without_a_plugin_for_it);
on_real_site!(
    our_plugin_reaches_all_four_keys_of_each_seo_plugin,
    what_is_not_exposed_follows_once_our_plugin_is_there,
    seo_is_shared_with_editors_key_by_key,
    acf_fields_are_sent_watched_and_pulled,
);

const ALL_FOUR: &str = "seo:\n  title: Tea & 1 < 2\n  description: On %category%\n  canonical: https://example.com/t\n  noindex: true";

/// Like Yoast, it registers two keys, and only for posts.
const YOAST: &str = r#"define('WPSEO_VERSION', '1');
add_action('init', function () {
    $shown = ['show_in_rest' => true, 'single' => true, 'type' => 'string', 'auth_callback' => '__return_true'];
    register_post_meta('post', '_yoast_wpseo_title', $shown);
    register_post_meta('post', '_yoast_wpseo_metadesc', $shown);
});"#;

/// Like Advanced Custom Fields, it has a member of its own, and wants a required field in every write.
const ACF: &str = r#"add_action('rest_api_init', fn () => register_rest_field('post', 'acf', [
    'get_callback' => fn ($post) => (get_post_meta($post['id'], 'acf', true) ?: []) + ['origin' => '', 'price' => null],
    'update_callback' => fn ($new, $post) => update_post_meta($post->ID, 'acf', $new + (get_post_meta($post->ID, 'acf', true) ?: [])),
    'schema' => ['type' => 'object', 'properties' => ['origin' => ['type' => 'string', 'required' => true]]],
]));"#;

/// `KEY=VALUE` for each meta key of a post that starts with `prefix`.
fn meta(s: &Scenario, slug: &str, prefix: &str) -> Vec<String> {
    let rows = s.site.wordpress().sql(&format!(
        "SELECT CONCAT(SUBSTRING(meta_key, {} + 1), '=', meta_value) FROM wp_postmeta
         WHERE post_id = {} AND LOCATE('{prefix}', meta_key) = 1 AND meta_value != '' ORDER BY 1",
        prefix.len(),
        s.site.post(slug).id
    ));
    rows.lines().map(str::to_owned).collect()
}

fn seo_stops_no_post_on_a_site_without_a_plugin_for_it(s: Scenario) {
    s.post("tea", ALL_FOUR);
    s.post("rice", ALL_FOUR);
    let said = s.merge_and_publish().exits(0).text();
    assert_eq!(said.matches("gives no access").count(), 1, "{said}");
    assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
    s.assert_at_rest(0);
    s.ci(&["reconcile"]).exits(0);
    s.decide(&["sync"]);
    assert!(s.read("content/tea.md").contains(ALL_FOUR));
    s.run(&["check"]).exits(0).says("gives no access to seo.canonical, seo.description");
}

fn our_plugin_reaches_all_four_keys_of_each_seo_plugin(s: Scenario) {
    install(&s.site, PluginMode::Enforce);
    let robots = r#"robots=a:1:{i:0;s:7:"noindex";}"#;
    for (name, constant, prefix, [canonical, description, noindex, title]) in [
        ("yoast", "WPSEO", "_yoast_wpseo_", ["canonical", "metadesc", "meta-robots-noindex=1", "title"]),
        ("rank", "RANK_MATH", "rank_math_", ["canonical_url", "description", robots, "title"]),
        (
            "press",
            "SEOPRESS",
            "_seopress_",
            ["robots_canonical", "titles_desc", "robots_index=yes", "titles_title"],
        ),
    ] {
        s.with_plugin(name, &format!("define('{constant}_VERSION', '1');"));
        s.post(name, &format!("type: page\n{ALL_FOUR}"));
        assert!(!s.merge_and_publish().exits(0).text().contains("no access"));
        let mut expected = [
            format!("{canonical}=https://example.com/t"),
            format!("{description}=On %category%"),
            noindex.to_owned(),
            format!("{title}=Tea & 1 &lt; 2"),
        ];
        expected.sort();
        assert_eq!(meta(&s, name, prefix), expected);
        assert!(s.visible("pages")[0]["slotpress_seo"].is_null());
        s.ci(&["reconcile"]).exits(0);
        s.edit(name, ALL_FOUR, "");
        s.merge_and_publish().exits(0);
        assert_eq!(meta(&s, name, prefix), [""; 0]);
        s.site.wordpress().remove_plugin(name);
    }
}

fn what_is_not_exposed_follows_once_our_plugin_is_there(s: Scenario) {
    s.with_plugin("yoast", YOAST);
    s.post("tea", ALL_FOUR);
    s.merge_and_publish().exits(0).says("no access to seo.canonical, seo.noindex, so");
    assert_eq!(meta(&s, "tea", "_yoast_wpseo_").len(), 2);
    s.ci(&["reconcile"]).exits(0);

    install(&s.site, PluginMode::Enforce);
    s.ci(&["reconcile"]).exits(HELD).says("now gives access");
    s.publish().exits(0);
    assert_eq!(meta(&s, "tea", "_yoast_wpseo_").len(), 4);

    // Switching a plugin off is no edit.
    install(&s.site, PluginMode::Off);
    s.ci(&["reconcile"]).exits(0);
    s.decide(&["sync"]);
    assert!(s.read("content/tea.md").contains(ALL_FOUR));
}

fn seo_is_shared_with_editors_key_by_key(s: Scenario) {
    s.with_plugin("yoast", YOAST);
    s.post("tea", "seo:\n  type: Recipe\n  title: Ours\n  description: One");
    s.post("milk", "");
    s.merge_and_publish().exits(0);
    let title = json!({"_yoast_wpseo_title": "Theirs &amp; more"});
    s.by_hand("tea", json!({"meta": title}));
    s.by_hand("milk", json!({"meta": title}));
    s.pull();
    s.edit("tea", "One", "Two");
    s.run(&["plan"]).says("seo.description").says("One → Two");
    s.merge_and_publish().exits(0);
    assert_eq!(meta(&s, "tea", "_yoast_wpseo_"), ["metadesc=Two", "title=Theirs &amp; more"]);

    let rice = json!({"title": "Rice", "status": "publish", "date": "2020-06-01T12:00:00", "meta": title});
    s.site.editor().create("posts", rice);
    s.decide(&["sync"]);
    assert!(
        s.read("content/tea.md").contains("  type: Recipe\n  title: Theirs & more\n  description: Two\n")
    );
    for path in ["content/milk.md", "content/2020/rice.md"] {
        assert!(s.read(path).contains("\nseo: {title: Theirs & more}\n"), "{}", s.read(path));
    }
    s.assert_at_rest(0);

    s.by_hand("tea", json!({"meta": {"_yoast_wpseo_metadesc": "Theirs"}}));
    s.edit("tea", "Two", "Three");
    s.merge_and_publish().exits(HELD).says("seo.description");
}

fn acf_fields_are_sent_watched_and_pulled(s: Scenario) {
    s.with_plugin("acf", ACF);
    s.post("tea", "acf:\n  origin: Assam\n  price: 5");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"acf": {"origin": "Uji"}}));
    s.edit("tea", "price: 5", "price: 6");
    s.merge_and_publish().exits(0);
    assert_eq!(s.stored("tea")["acf"], json!({"origin": "Uji", "price": 6}));
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/tea.md").contains("acf:\n  origin: Uji\n  price: 6\n"));
    s.assert_at_rest(0);
}
