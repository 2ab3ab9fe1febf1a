//! Sites that hide their users, stand behind a gate, or answer for an address that is not theirs.

use slotpress::sandbox::{Fault, WriteKind};

use super::{ERROR, go, page, plugin};
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(a_hidden_list_of_users_leaves_our_own_name, only_wp_json_is_open_and_a_gate_wants_a_header);
on_real_site!(a_site_without_user_routes_works, a_path_that_names_no_site_is_refused);

fn a_hidden_list_of_users_leaves_our_own_name(s: Scenario) {
    s.proxy.set_rule(|call| (call.route == "/wp/v2/users").then(|| page(403)));
    s.post("mine", "author: editor");
    s.post("hers", "author: ann");
    go(&s).exits(ERROR).says("/wp/v2/users");
    assert_eq!(s.site.states(), ["mine publish"]);
}

fn a_site_without_user_routes_works(s: Scenario) {
    plugin(
        &s,
        "add_filter('rest_endpoints', fn($all) => array_filter($all,
        fn($route) => !str_starts_with($route, '/wp/v2/users'), ARRAY_FILTER_USE_KEY));",
    );
    s.proxy.once(WriteKind::Create, Fault::LoseReply);
    s.post("tea", "");
    go(&s).exits(0);
    s.post("mine", "author: editor");
    go(&s).exits(0);
    assert_eq!(s.site.states(), ["mine publish", "tea publish"]);
}

fn only_wp_json_is_open_and_a_gate_wants_a_header(s: Scenario) {
    s.proxy.set_rule(|call| {
        let has_key = call.headers.get("x-gate").is_some_and(|value| value == "sesame");
        (!has_key || call.target.contains("rest_route")).then(|| page(403))
    });
    s.configure("", "headers_env = { X-Gate = 'GATE' }");
    s.post("tea", "");
    s.post("rice", "");
    go(&s).exits(ERROR).says("GATE is not set");
    for command in ["publish", "doctor"] {
        s.start(s.command(&s.checkout(), &[command]).env("GATE", "sesame")).finish().exits(0);
    }
    assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
    assert_eq!(s.proxy.writes_of(WriteKind::Create).len(), 2);
    assert!(!s.git(&s.remote, &["log", "--patch"]).contains("sesame"));
}

fn a_path_that_names_no_site_is_refused(s: Scenario) {
    s.write(
        "slotpress.toml",
        s.read("slotpress.toml").replace(s.proxy.url(), &format!("{}/nwes", s.proxy.url())),
    );
    s.post("tea", "");
    go(&s).exits(ERROR).says("there is no site at");
    assert!(s.site.posts().is_empty());
    // As with Bedrock, WordPress itself may live in that folder.
    plugin(&s, "add_filter('option_siteurl', fn($url) => \"$url/nwes\", 99);");
    s.ci(&["publish"]).exits(0);
}
