//! `slotpress doctor`.

use http::header::{DATE, LINK, LOCATION};
use http::{HeaderName, HeaderValue};
use serde_json::json;
use slotpress::sandbox::{Canned, Fault, PluginMode, User};

use crate::plugin::install;
use crate::support::Finished;
use crate::support::{Scenario, on_both_sites, on_real_site};

const WRONG_PASSWORD: &str = "abcd EFGH 1234 ijkl MNOP 5678";

on_both_sites!(
    a_sound_set_up_passes_and_nothing_is_written,
    an_author_learns_what_it_lacks,
    the_guarantee_follows_the_plugin
);
on_real_site!(
    a_wrong_password_is_told_from_a_stripped_header,
    a_site_may_name_the_cause_itself,
    an_editor_may_be_denied_the_html_that_the_role_lists
);

fn doctor(s: &Scenario) -> Finished {
    s.run(&["doctor"])
}

fn with_variable(s: &Scenario, name: &str, value: &str) -> Finished {
    let finished = s.start(s.command(&s.writer, &["doctor"]).env(name, value)).finish();
    assert!(value.is_empty() || !finished.text().contains(value), "a secret is in\n{finished}");
    finished
}

/// Every request gets this reply, and none reaches the site.
fn answer_all(s: &Scenario, reply: Canned, header: HeaderName, value: &str) {
    let reply = reply.header(header, HeaderValue::from_str(value).unwrap());
    s.proxy.set_rule(move |_| Some(Fault::Reply(reply.clone())));
}

fn a_sound_set_up_passes_and_nothing_is_written(s: Scenario) {
    s.configure("", "timeout = \"30s\"\nsettle = \"1m\"");
    s.post("tea", "");
    s.merge();
    let tip = s.tip();
    let report = s.ci(&["doctor", "--format", "json"]).exits(0).json();
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| check["result"] == "ok"), "{report:#}");
    let names: Vec<_> = checks.iter().map(|check| check["check"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), "config posts git api clock credentials capabilities batch guarantee");
    assert_eq!((s.proxy.writes().len(), s.tip()), (0, tip));
}

fn an_editor_may_be_denied_the_html_that_the_role_lists(s: Scenario) {
    s.site.editor().create("posts", json!({"title": "Tea"}));
    doctor(&s).exits(0).says("and post unfiltered HTML");
    s.site.wordpress().install_plugin("network", "<?php define('DISALLOW_UNFILTERED_HTML', true);");
    doctor(&s).exits(0).says("lacks unfiltered_html");
}

fn an_author_learns_what_it_lacks(mut s: Scenario) {
    s.user = User::Author;
    let report = doctor(&s);
    report
        .exits(0)
        .says("lacks unfiltered_html")
        .says("lacks manage_categories")
        .says("over half of `settle`");
    assert!(!report.stdout.contains("upload_files"));
}

fn the_guarantee_follows_the_plugin(s: Scenario) {
    install(&s.site, PluginMode::Monitor);
    doctor(&s).exits(0).says("at-most-once, with holds: the plugin is in monitor mode");
    install(&s.site, PluginMode::Enforce);
    doctor(&s).exits(0).says("exactly-once: the plugin answered");
    s.configure("", "settle = \"4d\"");
    doctor(&s).exits(0).says("raise SLOTPRESS_RETENTION");
}

fn a_wrong_password_is_told_from_a_stripped_header(s: Scenario) {
    with_variable(&s, "WP_APP_PASSWORD", WRONG_PASSWORD).exits(1).says("the login or the password is wrong");
    s.proxy.set_rule(|_| Some(Fault::StripAuthorization));
    doctor(&s).exits(1).says("the password is right, but the Authorization header does not reach");
    s.site.wordpress().install_plugin("closed", "<?php add_filter('xmlrpc_enabled', '__return_false');");
    doctor(&s).exits(1).says("does not show which").says("Site Health");
}

fn a_site_may_name_the_cause_itself(s: Scenario) {
    let site = s.site.wordpress();
    site.install_plugin("early", "<?php add_filter('rest_authentication_errors', function ($e) { wp_get_current_user(); return $e; }, 1);");
    with_variable(&s, "WP_APP_PASSWORD", WRONG_PASSWORD)
        .exits(1)
        .says("the header arrives, but the password");
    with_variable(&s, "WP_USER", "nobody").exits(1).says("no user with the login in WP_USER");
    site.install_plugin(
        "off",
        "<?php add_filter('wp_is_application_passwords_available', '__return_false');",
    );
    doctor(&s).exits(1).says("application passwords are off");
}

#[test]
fn a_login_password_is_known_by_its_form() {
    with_variable(&Scenario::new(), "WP_APP_PASSWORD", "hunter2")
        .exits(1)
        .says("not an application password");
}

#[test]
fn it_goes_on_after_failures() {
    let s = Scenario::new();
    s.post("tea", "slot: soon");
    s.git(&s.writer, &["remote", "remove", "origin"]);
    let report = with_variable(&s, "WP_USER", "");
    report.exits(1).says("`slotpress check` lists them").says("git remote add origin");
    report.says("WordPress answers").says("WP_USER is not set").says("3 errors");
}

#[test]
fn a_redirect_or_a_link_names_the_right_address_and_gets_no_credentials() {
    let s = Scenario::new();
    let advice = format!("set `url = \"{}/blog/\"`", s.proxy.url());
    answer_all(&s, Canned::html(301), LOCATION, "/blog/?rest_route=/");
    doctor(&s).exits(1).says(&advice);
    answer_all(
        &s,
        Canned::html(200),
        LINK,
        "</?p=1>; rel=shortlink, </blog/wp-json/>; rel=\"https://api.w.org/\"",
    );
    doctor(&s).exits(1).says(&advice);
    answer_all(&s, Canned::html(200), LINK, "</style.css>; rel=preload");
    doctor(&s).exits(1).says("with its subfolder");
    assert!(s.proxy.calls().iter().all(|call| !call.headers.contains_key("authorization")));
}

#[test]
fn a_slow_clock_and_blocked_batches_are_warnings() {
    let s = Scenario::new();
    let set_behind = |minutes| {
        let date = (chrono::Utc::now() - chrono::TimeDelta::minutes(minutes)).to_rfc2822();
        let index = Canned::json(200, &json!({"namespaces": ["wp/v2"]}))
            .header(DATE, HeaderValue::try_from(date).unwrap());
        s.proxy.set_rule(move |call| match call.is_batch() {
            true => Some(Fault::Reply(Canned::html(403))),
            false => call.target.contains("namespaces").then(|| Fault::Reply(index.clone())),
        });
    };
    set_behind(2);
    doctor(&s).exits(0).says("behind ours").says("batches do not work");
    set_behind(6);
    doctor(&s).exits(1).says("nothing but take-downs");
}
