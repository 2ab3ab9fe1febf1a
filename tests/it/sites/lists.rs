//! Lists that a cache stores, or a plugin filters or cuts short.

use slotpress::sandbox::Taxonomy;

use super::{HELD, go, many_posts, plugin};
use crate::support::{Scenario, on_both_sites, on_real_site, png};

on_both_sites!(no_read_can_be_cached);
on_real_site!(
    rows_left_out_of_lists_are_not_deleted,
    a_forced_page_size_hides_nothing,
    a_slug_that_lists_hide_does_not_go_live_twice,
);

fn no_read_can_be_cached(s: Scenario) {
    s.post("tea", "tags: [green]");
    go(&s).exits(0);
    s.ci(&["reconcile"]).exits(0);
    assert!(s.proxy.calls().iter().all(|call| call.method == "POST"));
}

fn rows_left_out_of_lists_are_not_deleted(s: Scenario) {
    s.write("content/a.png", png(1));
    s.post_with("tea", "", "All on ![A](a.png)");
    go(&s).exits(0);
    plugin(&s, r#"add_filter('posts_where', fn($where) => "$where AND 1 = 0");"#);
    s.edit("tea", "All on", "More on");
    go(&s).exits(0);
    s.ci(&["reconcile"]).exits(0);
    assert!(s.site.post("tea").content.contains("More on"));
    assert_eq!(s.site.media().len(), 1);
}

fn a_forced_page_size_hides_nothing(s: Scenario) {
    plugin(
        &s,
        "add_action('pre_get_posts', fn($query) => $query->set('posts_per_page', 3));
        add_filter('rest_post_tag_query', fn($args) => ['number' => 2] + $args);",
    );
    many_posts(&s, 7);
    s.post("tea", "tags: [a, b, c, d, e]");
    go(&s).exits(0);
    s.post("rice", "tags: [e]");
    go(&s).exits(0);
    s.ci(&["reconcile"]).exits(0);
    assert_eq!(s.site.terms(s.site.post("rice").id, Taxonomy::Tag), ["e"]);
    assert_eq!(s.proxy.writes_of(slotpress::sandbox::WriteKind::Term).len(), 5);
}

fn a_slug_that_lists_hide_does_not_go_live_twice(s: Scenario) {
    s.site.editor().create("posts", serde_json::json!({"title": "Tea", "slug": "tea", "status": "publish"}));
    plugin(&s, r#"add_filter('posts_where', fn($where) => "$where AND wp_posts.post_name != 'tea'");"#);
    s.post("tea", "");
    go(&s).exits(HELD);
    assert_eq!(s.site.posts().iter().filter(|row| row.status == "publish").count(), 1);
}
