//! Requests that would undo each other inside WordPress.

use super::{go, many_posts, plugin};
use crate::support::{Scenario, in_seconds, on_real_site, png};

on_real_site!(every_scheduled_post_has_its_event, every_sticky_post_sticks, a_months_first_upload_goes_alone);

fn option(s: &Scenario, name: &str) -> String {
    s.site.wordpress().sql(&format!("SELECT option_value FROM wp_options WHERE option_name = '{name}'"))
}

fn every_scheduled_post_has_its_event(s: Scenario) {
    many_posts(&s, 5);
    s.configure("", "settle = '10m'\nrelease = 'wordpress'");
    (1..=55).for_each(|day| s.post(&format!("later-{day}"), &format!("slot: {}", in_seconds(day * 86_400))));
    go(&s).exits(0);
    assert_eq!(option(&s, "cron").matches("publish_future_post").count(), 55);
}

fn every_sticky_post_sticks(s: Scenario) {
    many_posts(&s, 5);
    (0..55).for_each(|number| s.post(&format!("pinned-{number}"), "sticky: true"));
    go(&s).exits(0);
    assert!(option(&s, "sticky_posts").starts_with("a:55:"));
}

fn a_months_first_upload_goes_alone(s: Scenario) {
    // Fails any upload that starts while the first is under way.
    plugin(&s, "add_filter('wp_handle_sideload_prefilter', function ($file) {
        global $wpdb;
        $is_first = $wpdb->query(\"INSERT IGNORE INTO wp_options (option_name, option_value) VALUES ('begun', '')\");
        if ($is_first) usleep(500000);
        elseif (!$wpdb->get_var(\"SELECT 1 FROM wp_posts WHERE post_type = 'attachment'\")) $file['error'] = 'Raced.';
        return $file;
    });");
    s.configure("", "settle = '10m'");
    (0..3).for_each(|number| s.write(&format!("content/{number}.png"), png(number)));
    s.post_with("tea", "slot: 2024-01-15 07:30", "![A](0.png) ![B](1.png) ![C](2.png)");
    go(&s).exits(0);
}
