//! Sites as hosts really run them.

use http::header::LOCATION;
use slotpress::sandbox::{Canned, Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(noise_before_the_json_changes_nothing, a_blocked_batch_route_means_single_requests);
on_real_site!(plain_permalinks_give_plain_links, early_output_that_loses_the_headers_is_survived);

fn publishes_two_linked_posts(s: &Scenario) {
    s.post_with("tea", "tags: [green]", "With [rice](rice.md).");
    s.post("rice", "");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
    assert_eq!(s.count(WriteKind::Create), 2);
    s.ci(&["reconcile"]).exits(0);
}

fn noise_before_the_json_changes_nothing(s: Scenario) {
    s.proxy.set_rule(|call| Some(if call.writes.is_empty() { Fault::Bom } else { Fault::Notice }));
    publishes_two_linked_posts(&s);
}

fn a_blocked_batch_route_means_single_requests(s: Scenario) {
    s.proxy.set_rule(|call| call.route.starts_with("/batch").then(|| Fault::Reply(Canned::html(403))));
    publishes_two_linked_posts(&s);
}

fn plain_permalinks_give_plain_links(s: Scenario) {
    s.site
        .wordpress()
        .sql("UPDATE wp_options SET option_value = '' WHERE option_name = 'permalink_structure'");
    publishes_two_linked_posts(&s);
    assert!(s.site.post("tea").content.contains(&format!("/?p={}\"", s.site.post("rice").id)));
}

fn early_output_that_loses_the_headers_is_survived(s: Scenario) {
    s.site.wordpress().install_plugin(
        "chatty",
        "<?php echo str_repeat('Deprecated: x[0] {y}<br>', 80), str_repeat(' ', 9000);",
    );
    publishes_two_linked_posts(&s);
}

#[test]
fn a_site_in_a_subfolder_is_addressed_there() {
    let s = Scenario::new();
    s.write(
        "slotpress.toml",
        s.read("slotpress.toml").replace(s.proxy.url(), &format!("{}/blog", s.proxy.url())),
    );
    s.merge_tea();
    s.proxy.set_rule(|_| Some(Fault::Reply(Canned::html(404))));
    s.publish().exits(1);
    let calls = s.proxy.calls();
    assert!(
        !calls.is_empty()
            && calls.iter().all(|call| ["/blog/?rest_route=/", "/blog/wp-json/"]
                .iter()
                .any(|start| call.target.starts_with(start)))
    );
}

#[test]
fn a_redirect_is_not_followed_and_names_the_right_url() {
    let s = Scenario::new();
    s.merge_tea();
    let moved =
        Canned::html(301).header(LOCATION, "https://blog.example.com/?rest_route=/x".parse().unwrap());
    s.proxy.set_rule(move |_| Some(Fault::Reply(moved.clone())));
    s.publish().exits(1).says("url = \"https://blog.example.com/\"");
}

#[test]
fn a_stripped_authorization_header_is_named_and_nothing_is_believed() {
    let s = Scenario::new();
    s.merge_tea();
    s.proxy.set_rule(|_| Some(Fault::StripAuthorization));
    s.publish().exits(1).says("strips the Authorization header");
    assert!(s.proxy.writes().is_empty());
}

#[test]
fn a_firewalls_page_is_named_and_not_retried() {
    let s = Scenario::new();
    s.merge_tea();
    s.proxy.set_rule(|call| (!call.is_read()).then(|| Fault::Reply(Canned::html(403))));
    s.publish().exits(HELD).says("403").says("firewall");
    assert_eq!(s.count(WriteKind::Create), 1);
}

#[test]
fn a_page_that_echoes_the_secret_does_not_spread_it() {
    let s = Scenario::new();
    s.merge_tea();
    let page = Canned { body: format!("Debug: {}", s.site.password(s.user)).into(), ..Canned::html(500) };
    s.proxy.once(WriteKind::Create, Fault::Reply(page));
    s.publish().exits(HELD).says("Debug: [secret]");
}
