//! A site whose clock differs from the runner's. A plugin dates the replies.

use chrono::{TimeDelta, Utc};

use super::{ERROR, go, plugin};
use crate::support::{Scenario, in_seconds, on_real_site};

on_real_site!(
    a_slot_waits_for_the_sites_clock,
    a_slot_waits_for_the_runners_clock,
    far_off_only_take_downs_are_written,
    records_have_the_sites_time,
);

fn set_site_ahead(s: &Scenario, seconds: i64) {
    plugin(s, &format!("header('Date: ' . gmdate('D, d M Y H:i:s', time() + {seconds}) . ' GMT');"));
}

fn a_slot_waits_for_the_sites_clock(s: Scenario) {
    set_site_ahead(&s, -240);
    s.post("tea", &format!("slot: {}\ntags: [merger]", in_seconds(-10)));
    go(&s).exits(0);
    assert_eq!(s.site.states(), ["tea draft"]);
    assert!(s.proxy.writes_of(slotpress::sandbox::WriteKind::Term).is_empty());
}

fn a_slot_waits_for_the_runners_clock(s: Scenario) {
    set_site_ahead(&s, 240);
    s.post("tea", &format!("slot: {}", in_seconds(180)));
    s.post("rice", "");
    go(&s).exits(0);
    assert_eq!(s.site.states(), ["rice publish", "tea draft"]);
}

fn far_off_only_take_downs_are_written(s: Scenario) {
    s.post("tea", "# live");
    go(&s).exits(0);
    set_site_ahead(&s, -3 * 3600);
    s.edit("tea", "# live", "draft: true");
    s.post("rice", "");
    go(&s).exits(ERROR).says("this runner's clock says").says("the site's clock says");
    assert_eq!(s.site.states(), ["tea draft"]);
}

fn records_have_the_sites_time(s: Scenario) {
    set_site_ahead(&s, -240);
    s.post("tea", "");
    go(&s).exits(0);
    let lines = s.git(&s.remote, &["grep", "-h", "^settles", "HEAD", "--", "ledger"]);
    let limit = (Utc::now() - TimeDelta::minutes(3)).format("%FT%T").to_string();
    assert!(
        lines.lines().all(|line| line.trim_start_matches(|c: char| !c.is_ascii_digit()) < limit.as_str()),
        "{lines}"
    );
}
