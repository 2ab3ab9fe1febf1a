//! Bad input gets a message with its cause, stops no more than it must, and loses nothing.

use slotpress::sandbox::{Canned, Fault, User};

use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(a_read_that_is_denied_stops_only_the_posts_that_need_it);
on_real_site!(a_bad_meta_value_fails_its_post_until_the_file_is_mended);

fn a_read_that_is_denied_stops_only_the_posts_that_need_it(mut s: Scenario) {
    s.user = User::Author;
    s.proxy.set_rule(|call| {
        (call.route == "/wp/v2/users").then(|| Fault::Reply(Canned::error(404, "rest_no_route")))
    });
    s.post("about", "type: page");
    s.post("signed", "author: editor");
    s.merge_tea();
    s.publish().exits(1).says("content/about.md: this user may not read").says("content/signed.md");
    s.assert_tea_published_once();
}

fn a_bad_meta_value_fails_its_post_until_the_file_is_mended(s: Scenario) {
    let php = "<?php add_action('init', fn() => register_post_meta('', 'code', ['show_in_rest' => true, 'single' => true]));";
    s.site.wordpress().install_plugin("meta", php);
    s.post("tea", "meta:\n  code: 12345");
    s.merge_and_publish().exits(1).says("rest_invalid_type");
    s.assert_at_rest(1);
    s.edit("tea", "12345", "'12345'\n  unknown: 0");
    s.merge_and_publish().exits(super::HELD).says("meta.unknown: the site dropped it");
    s.edit("tea", "  unknown: 0\n", "");
    s.merge_and_publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_broken_file_stops_only_itself() {
    let s = Scenario::new();
    s.post("bread", "title: Bread: a start");
    s.post("ghost", "author: nobody");
    s.post("recipe", "post_type: recipe");
    s.post("about", "type: page\ntags: [us]");
    s.merge_tea();
    let run = s.publish();
    run.exits(1).says("content/bread.md:3").says("no author `nobody`").says("no post type `recipe`");
    run.says("a page has no tags");
    s.assert_tea_published_once();
}

#[test]
fn a_missing_or_wrong_secret_commits_nothing() {
    let s = Scenario::new();
    s.merge_tea();
    let merged = s.tip();
    for (password, cause) in [("", "WP_APP_PASSWORD is not set"), ("wrong", "did not accept the credentials")]
    {
        s.start(s.command(&s.checkout(), &["publish"]).env("WP_APP_PASSWORD", password))
            .finish()
            .exits(1)
            .says(cause);
    }
    assert_eq!(s.tip(), merged);
}

#[test]
fn a_bad_config_key_names_its_line() {
    let s = Scenario::new();
    s.configure("aprovals = 1", "");
    s.merge_and_publish().exits(1).says("slotpress.toml:2").says("approvals");
}

#[test]
fn a_post_with_a_damaged_record_stops_and_is_never_taken_for_new() {
    let create = "ledger/blog/0001/tea.1.create.toml";
    for (damage, cause) in
        [(Some("format = 3\n"), "format 3"), (Some("<<<<<<< ours\n"), "unreadable"), (None, "is missing")]
    {
        let s = Scenario::new();
        s.publish_tea();
        s.pull();
        s.forget_markers();
        match damage {
            Some(text) => s.write(create, text),
            None => drop(s.git(&s.writer, &["rm", create])),
        }
        s.edit("tea", "title:", "slug: chai\ntitle:");
        s.post("rice", "");
        s.merge_and_publish().exits(1).says(cause);
        assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
        assert_eq!(s.status_of("tea")["state"], "held");
        s.run(&["check"]).exits(1).says("ledger/blog/0001/tea.");
    }
}

#[test]
fn records_checked_out_with_crlf_read_the_same() {
    let s = Scenario::new();
    s.publish_tea();
    s.git(&s.writer, &["config", "core.autocrlf", "true"]);
    s.pull();
    assert!(s.read("ledger/blog/0001/tea.1.create.toml").contains("\r\n"));
    s.run(&["status"]).exits(0).says("1 published");
}
