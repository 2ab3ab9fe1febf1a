//! One post or one route that fails stops only what needs it.

use serde_json::json;
use slotpress::sandbox::{Canned, Fault, WriteKind};

use super::{ERROR, HELD, go, many_posts, page, plugin};
use crate::support::{Scenario, on_both_sites, on_real_site, png};

on_real_site!(
    a_post_that_the_site_cannot_serve_stops_only_itself,
    reconcile_and_import_read_past_a_post_that_the_site_cannot_serve,
    a_rule_on_replies_is_not_taken_for_a_refusal,
    forgetting_a_row_that_the_site_cannot_serve_frees_its_post,
    a_media_item_that_the_site_cannot_serve_stops_only_the_posts_that_show_it,
);
on_both_sites!(
    a_failing_route_stops_only_the_posts_that_need_it,
    a_firewall_stops_only_the_post_that_it_matches,
    a_take_down_does_not_need_the_list,
);

const FATAL: &str = "add_filter('rest_prepare_post', function ($reply, $post) {
    if ($post->post_name === 'bad') no_such_function();
    return $reply;
}, 10, 2);";

fn a_post_that_the_site_cannot_serve_stops_only_itself(s: Scenario) {
    plugin(&s, FATAL);
    s.post("bad", "");
    s.post("good", "");
    go(&s).exits(ERROR).says("bad");
    s.site.wordpress().remove_plugin("cause");
    s.settle();
    let _ = s.ci(&["publish"]);
    assert_eq!(s.site.post("bad").status, "publish");
}

fn forgetting_a_row_that_the_site_cannot_serve_frees_its_post(s: Scenario) {
    s.post("tea", "slug: bad\ndraft: true");
    go(&s).exits(0);
    plugin(&s, FATAL);
    s.edit("tea", "slug: bad\ndraft: true\n", "");
    go(&s).exits(ERROR);
    s.decide(&["resolve", "tea", "--forget", "--reason", "it cannot be opened"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.states(), ["bad draft", "tea publish"]);
}

fn reconcile_and_import_read_past_a_post_that_the_site_cannot_serve(s: Scenario) {
    s.post("bad", "draft: true");
    s.post("good", "");
    go(&s).exits(0);
    s.site.editor().post(&format!("/wp/v2/posts/{}", s.site.post("good").id), json!({"title": "By hand"}));
    s.site.editor().create("posts", json!({"title": "New", "slug": "new", "status": "publish"}));
    plugin(&s, FATAL);
    s.ci(&["reconcile"]).exits(ERROR).says("By hand").says("bad");
    s.pull();
    s.run(&["import"]).says("a post was left out");
    assert!(s.git(&s.writer, &["ls-files", "content"]).contains("new"));
}

fn a_media_item_that_the_site_cannot_serve_stops_only_the_posts_that_show_it(s: Scenario) {
    for (variant, name) in [(1, "bad"), (2, "good")] {
        s.write(&format!("content/{name}.png"), png(variant));
        s.post_with(name, "draft: true", &format!("![A]({name}.png)"));
    }
    go(&s).exits(0);
    plugin(
        &s,
        "add_filter('rest_prepare_attachment', function ($reply, $item) {
            if (get_post($item->post_parent)->post_name === 'bad') no_such_function();
            return $reply;
        }, 10, 2);",
    );
    ["bad", "good"].iter().for_each(|name| s.edit(name, "draft: true\n", ""));
    go(&s).exits(ERROR).says("bad");
    assert_eq!(s.site.states(), ["bad draft", "good publish"]);
}

fn a_failing_route_stops_only_the_posts_that_need_it(s: Scenario) {
    let broken = ["/wp/v2/media", "/wp/v2/tags", "/wp/v2/types", "/slotpress"];
    s.proxy.set_rule(move |call| broken.iter().any(|route| call.route.starts_with(route)).then(|| page(500)));
    s.configure("", "settle = '10m'");
    s.write("content/a.png", png(1));
    s.post_with("pictured", "", "![A](a.png)");
    s.post("tagged", "tags: [green]");
    s.post("book", "type: book");
    s.post("plain", "categories: [Drinks]");
    go(&s).exits(ERROR).says("/wp/v2/media").says("/wp/v2/tags");
    assert_eq!(s.site.states(), ["pictured draft", "plain publish"]);
}

fn a_take_down_does_not_need_the_list(s: Scenario) {
    s.post("about", "type: page");
    go(&s).exits(0);
    s.proxy.set_rule(|call| (call.route == "/wp/v2/pages").then(|| page(403)));
    s.edit("about", "type: page", "type: page\ndraft: true");
    go(&s).exits(0);
    assert_eq!(s.site.states(), ["about draft"]);
}

fn a_firewall_stops_only_the_post_that_it_matches(s: Scenario) {
    s.proxy.set_rule(|call| String::from_utf8_lossy(&call.body).contains("passwd").then(|| page(403)));
    many_posts(&s, 5);
    s.post_with("unix", "", "Open `/etc/passwd`.");
    go(&s).says("firewall");
    assert_eq!(s.site.states(), Vec::from_iter((0..5).map(|number| format!("p{number} publish"))));
    s.edit("unix", "passwd", "hosts");
    go(&s).exits(0);
}

fn a_rule_on_replies_is_not_taken_for_a_refusal(s: Scenario) {
    s.proxy.once(WriteKind::Create, Fault::ReplaceReply(Canned::html(403)));
    s.post("tea", "");
    go(&s).exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn an_outage_is_not_taken_for_bad_posts() {
    let s = Scenario::new();
    many_posts(&s, 60);
    go(&s).exits(0);
    let before = s.proxy.calls().len();
    s.proxy.set_rule(|call| (call.route != "/wp/v2/users/me").then(|| page(500)));
    assert_ne!(s.ci(&["reconcile"]).code, Some(HELD));
    assert!(s.proxy.calls().len() - before < 30, "{}", s.proxy.calls().len() - before);
    s.proxy.heal();
    s.ci(&["reconcile"]).exits(0);
}
