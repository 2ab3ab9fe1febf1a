//! `release = "wordpress"` with the plugin, which keeps the time while no job runs.

use std::time::Duration;

use serde_json::{Value, json};
use slotpress::sandbox::{Canned, Fault, PluginMode, Taxonomy, WriteKind};

use super::HELD;
use crate::plugin::install;
use crate::plugin::orders::{new_draft, order};
use crate::support::gitea::patiently;
use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site};

on_both_sites!(
    git_withdraws_and_replaces_a_hand_over,
    a_lost_post_with_an_expiry_stops_only_itself,
    a_hand_over_that_has_no_file_here_is_not_imported,
);
on_real_site!(
    the_plugin_keeps_slots_and_expiries_and_the_next_run_records_that,
    terms_come_before_the_hooks_which_fire_once_for_many_visitors,
    one_bad_post_costs_no_visitor_their_page,
    a_slow_hook_does_not_keep_a_visitor_waiting,
    a_pull_does_not_take_the_plugins_work_for_an_editors,
    an_ordinary_request_makes_no_more_queries,
    pages_links_and_private_posts_go_out_in_order_or_not_at_all,
    an_expiry_follows_its_file_even_if_that_comes_late,
    an_expiry_that_was_not_delivered_fails_the_run_until_it_is,
    a_firewall_in_front_of_the_labels_does_not_pass_for_a_missing_plugin,
    the_first_expiry_reaches_a_plugin_that_has_no_labels_yet,
    an_expiry_that_the_plugin_skips_fails_the_run_without_further_commits,
    an_expiry_of_a_live_post_is_no_drift,
    sync_keeps_down_what_an_editor_has_withdrawn,
    a_link_follows_its_targets_new_date,
    the_plugin_gets_an_expiry_once_that_is_approved,
    nothing_goes_live_without_the_plugin_or_when_it_comes_back,
    an_order_that_a_restore_brings_back_is_withdrawn,
    an_earlier_plugin_leaves_the_post_to_wordpress,
    an_editors_schedule_does_not_pass_for_a_lost_hand_over,
);

const FAR: &str = "date: 2090-03-05T07:30:00Z";
/// Time for one run on a busy machine.
const LEAD: i64 = 20;

impl Scenario {
    fn with_keeper(&self) {
        install(&self.site, PluginMode::Enforce);
        self.configure("", "release = 'wordpress'\nsettle = '60s'");
    }

    fn set_plugins_year(&self, year: &str) {
        self.site
            .wordpress()
            .install_plugin("clock", &include_str!("../plugin/clock.php").replace("YEAR", year));
    }

    /// The slugs that a visitor finds, sorted.
    fn live(&self, collection: &str) -> Vec<Value> {
        let mut slugs = self.site.visitor().get(&format!("/wp/v2/{collection}")).is(200).each("slug");
        slugs.sort_by_key(Value::to_string);
        slugs
    }

    /// What the test's hooks have noted, sorted. They fire after the reply, so this waits for `count` notes.
    fn heard(&self, count: usize) -> String {
        let sql = "SELECT meta_value FROM wp_postmeta WHERE meta_key = 'heard' ORDER BY 1";
        patiently(|| self.site.wordpress().sql(sql), |notes| notes.lines().count() >= count)
    }
}

fn sleep_past(time: &str) {
    while *in_seconds(0) < *time {
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn the_plugin_keeps_slots_and_expiries_and_the_next_run_records_that(s: Scenario) {
    s.with_keeper();
    let (slot, end) = (in_seconds(LEAD), in_seconds(LEAD + 3));
    s.post("tea", &format!("slot: {slot}\ntags: [R&D]\ncategories: [Drinks > Hot]"));
    s.post("touched", &format!("date: {slot}\ntags: [secret]"));
    s.post("flash", &format!("date: {slot}\nexpires: {end}"));
    s.post("offer", &format!("expires: {end}"));
    s.merge_and_publish().exits(0).says("3 scheduled");
    assert!(!s.ci(&["status"]).stdout.contains("already"));
    s.by_hand("touched", json!({"content": "Nobody reviewed this."}));
    s.by_hand("offer", json!({"content": "<iframe></iframe>"}));
    assert_eq!((s.live("posts"), s.live("tags")), (vec![json!("offer")], vec![]));
    sleep_past(&slot);
    assert_eq!(s.live("posts"), ["flash", "offer", "tea"]);
    sleep_past(&end);
    assert_eq!((s.live("posts"), s.live("tags")), (vec![json!("tea")], vec![json!("rd")]));
    assert_eq!(s.site.post("offer").content, "<iframe></iframe>");
    let status = s.ci(&["status"]);
    assert_eq!(status.stdout.matches("(the site should have done this already)").count(), 4, "{status}");

    s.publish().exits(HELD).says("taken down");
    let states = ["tea", "touched", "flash", "offer"].map(|post| s.status_of(post)["state"].clone());
    assert_eq!(states, ["published", "held", "draft", "draft"]);
    s.pull();
    for (post, at, words) in [
        ("tea", &slot, "was live"),
        ("flash", &slot, "was live"),
        ("touched", &slot, "was not live"),
        ("flash", &end, "was not live"),
        ("offer", &end, "was not live"),
    ] {
        s.run(&["show", post, "--at", at]).exits(0).says(words);
    }
    s.run(&["log", "flash"]).exits(0).says("published it at its slot").says("took it down");
    s.resolve(&["touched", "--keep-git"]);
    s.publish().exits(0).says("2 published");
    s.by_hand("offer", json!({"content": s.site.post("flash").content.replace("flash", "offer")}));
    s.ci(&["reconcile"]).exits(0);
    s.assert_at_rest(0);
    s.pull();
    s.run(&["audit"]).exits(0);
}

fn git_withdraws_and_replaces_a_hand_over(s: Scenario) {
    s.with_keeper();
    let order = || {
        let route = format!("/wp/v2/posts/{}?context=edit&_fields=slotpress_order", s.site.post("tea").id);
        s.site.editor().get(&route).body["slotpress_order"]["state"].take()
    };
    s.post("tea", &format!("{FAR}\ntags: [new]"));
    s.merge_and_publish().exits(0).says("1 scheduled");
    s.assert_at_rest(0);
    s.edit("tea", "03-05", "03-06");
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(0).says("1 scheduled");
    assert_eq!((order(), s.site.post("tea").date_gmt), (json!("waiting"), "2090-03-06 07:30:00".into()));
    s.decide(&["hold", "tea", "--reason", "a doubt"]);
    s.publish().exits(0).says("unscheduled");
    assert_eq!(order(), "none");
    s.decide(&["release", "tea"]);
    s.publish().exits(0).says("1 scheduled");
    s.by_hand("tea", json!({"title": "Theirs"}));
    s.decide(&["pull", "tea"]);
    s.publish().exits(0).says("1 scheduled");
    assert_eq!((order(), s.site.post("tea").title), (json!("waiting"), "Theirs".into()));
    s.pull();
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.merge_and_publish().exits(0);
    assert_eq!((order(), s.site.states(), s.live("tags")), (json!("none"), vec!["tea draft".into()], vec![]));
}

fn terms_come_before_the_hooks_which_fire_once_for_many_visitors(s: Scenario) {
    s.with_keeper();
    s.write("content/cup.png", crate::support::png(0));
    s.post("milk", &format!("{FAR}\ntags: [C#, shared]\ncategories: [Drinks > Cold]"));
    s.post("tea", &format!("{FAR}\ntags: [C, Shared]\ncategories: [Drinks > Hot]\nimage: cup.png"));
    s.merge_and_publish().exits(0);
    assert_eq!((s.live("media"), s.live("categories")), (vec![], vec![json!("uncategorized")]));
    s.with_plugin(
        "hooks",
        r#"add_action('created_term', fn () => usleep(200000));
        add_action('publish_post', fn ($id) => add_post_meta($id, 'heard', count(get_the_tags($id)) . ' tags'));"#,
    );
    s.set_plugins_year("2091");
    std::thread::scope(|scope| {
        for visitor in [(); 6].map(|()| s.site.visitor()) {
            scope.spawn(move || assert_eq!(visitor.get("/wp/v2/posts").each("id").len(), 2));
        }
    });
    assert_eq!(s.heard(2), "2 tags\n2 tags\n");
    assert_eq!((s.live("tags").len(), s.live("categories").len(), s.live("media").len()), (3, 4, 1));
    assert_eq!(s.site.terms(s.site.post("tea").id, Taxonomy::Category), ["Hot"]);
    s.ci(&["reconcile"]).exits(0).says("2 published");
}

fn one_bad_post_costs_no_visitor_their_page(s: Scenario) {
    s.with_keeper();
    for (post, terms) in [("a-fatal", ""), ("b-throws", ""), ("c-term", "tags: [bad]"), ("d-sound", "")] {
        s.post(post, &format!("{FAR}\n{terms}"));
    }
    s.merge_and_publish().exits(0);
    s.with_plugin(
        "hooks",
        r#"add_filter('pre_insert_term', fn () => wp_die('No new terms.'));
        add_action('publish_post', function ($id, $post) {
            echo 'noise';
            usleep(200000);
            add_post_meta($id, 'heard', $post->post_name);
            $post->post_name === 'a-fatal' && trigger_error('no', E_USER_ERROR);
            $post->post_name === 'b-throws' && undefined();
        }, 10, 2);"#,
    );
    s.set_plugins_year("2091");
    for _ in 0..2 {
        assert_eq!(s.live("posts"), ["a-fatal", "b-throws", "d-sound"]);
    }
    assert_eq!(s.heard(3), "a-fatal\nb-throws\nd-sound\n");
}

fn a_slow_hook_does_not_keep_a_visitor_waiting(s: Scenario) {
    s.with_keeper();
    s.post("tea", FAR);
    s.merge_and_publish().exits(0);
    // The hook goes on only once the visitor has their reply, or gives up after a minute.
    s.with_plugin(
        "hooks",
        r#"add_action('publish_post', function ($id) {
            $sql = "SELECT COUNT(*) FROM wp_options WHERE option_name = 'answered'";
            for ($tries = 0; $tries < 600 && !$GLOBALS['wpdb']->get_var($sql); $tries++) { usleep(100000); }
            add_post_meta($id, 'heard', $tries < 600 ? 'afterwards' : 'first');
        });"#,
    );
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["tea"]);
    s.site.wordpress().sql("INSERT INTO wp_options (option_name, option_value) VALUES ('answered', 1)");
    assert_eq!(s.heard(1), "afterwards\n");
}

fn a_pull_does_not_take_the_plugins_work_for_an_editors(s: Scenario) {
    s.with_keeper();
    s.post("tea", &format!("{FAR}\ntags: [dropped]"));
    s.merge_and_publish().exits(0);
    s.edit("tea", "tags: [dropped]", "");
    s.merge();
    s.set_plugins_year("2091");
    assert_eq!(s.live("tags"), ["dropped"]);
    s.run(&["pull", "tea"]).exits(1).says("no run has recorded that");
    assert!(!s.read("content/tea.md").contains("dropped"));
}

fn a_lost_post_with_an_expiry_stops_only_itself(s: Scenario) {
    s.with_keeper();
    ["gone", "kept"].iter().for_each(|post| s.post(post, "# end"));
    s.merge_and_publish().exits(0);
    s.site.editor().delete(&format!("/wp/v2/posts/{}?force=true", s.site.post("gone").id)).is(200);
    ["gone", "kept"].iter().for_each(|post| s.edit(post, "# end", "expires: 2090-03-05"));
    s.merge_and_publish().exits(HELD).says("deleted");
    let marks = s.site.editor().get("/slotpress/v1/labels").body["marks"].take();
    assert!(marks[s.site.post("kept").id.to_string()].as_str().unwrap().contains('@'), "{marks}");
    s.assert_at_rest(HELD);
}

fn a_hand_over_that_has_no_file_here_is_not_imported(s: Scenario) {
    s.with_keeper();
    let editor = s.site.editor();
    for slug in ["waiting", "void"] {
        order(&editor, new_draft(&editor, slug), "2090-03-05T07:30:00", json!({"status": "publish"})).is(200);
    }
    s.by_hand("void", json!({"content": "Nobody reviewed this."}));
    s.merge();
    for command in ["import", "sync"] {
        let run = s.run(&[command]);
        run.exits(0).says("2 posts left out that the plugin is to publish");
        assert!(!run.stdout.contains("Committed"), "{run}");
    }
}

fn an_ordinary_request_makes_no_more_queries(s: Scenario) {
    s.with_plugin(
        "meter",
        "add_action('shutdown', fn () => update_option('queries', get_num_queries(), false), PHP_INT_MAX);",
    );
    s.publish_tea();
    let queries = || {
        ["/", "/tea/", "/feed/", "/wp-json/wp/v2/posts"].map(|path| {
            (0..2).for_each(|_| _ = s.site.visitor().open(&format!("{}{path}", s.site.url())).is(200));
            let count =
                s.site.wordpress().sql("SELECT option_value FROM wp_options WHERE option_name = 'queries'");
            count.trim().parse::<u32>().unwrap()
        })
    };
    let without = queries();
    s.with_keeper();
    assert_eq!(queries(), without, "with nothing handed over");
    s.post("hidden", &format!("{FAR}\nstatus: private\nexpires: 2095-01-01"));
    s.merge_and_publish().exits(0);
    assert_eq!(queries(), without, "before the slot");
    s.set_plugins_year("2091");
    // The request that publishes goes on after its reply, and the meter counts that one too.
    assert!((0..10).any(|_| queries() == without), "after the slot: {:?}, not {without:?}", queries());
    assert_eq!(s.site.post("hidden").status, "private");
}

fn pages_links_and_private_posts_go_out_in_order_or_not_at_all(s: Scenario) {
    s.with_keeper();
    for (child, parent) in [("a-team", "about"), ("a-plan", "touched")] {
        s.post(parent, &format!("{FAR}\ntype: page"));
        s.post(child, &format!("{FAR}\ntype: page\nparent: {parent}"));
    }
    s.post_with("news", FAR, "See [us](about.md), and [later](later.md).");
    s.post_with("leaky", FAR, "See [this](touched.md).");
    s.post("later", "date: 2092-01-01");
    s.post("memo", &format!("{FAR}\nstatus: private"));
    s.merge_and_publish().exits(0).says("8 scheduled");
    s.by_hand("touched", json!({"title": "Theirs"}));
    s.set_plugins_year("2091");
    assert_eq!(
        (s.live("pages"), s.live("posts")),
        (vec![json!("a-team"), json!("about")], vec![json!("news")])
    );
    assert_eq!(s.site.post("memo").status, "private");
    let news = s.site.post("news").content;
    assert!(news.contains("/about/") && !news.contains("/later/"), "{news}");
}

fn an_expiry_follows_its_file_even_if_that_comes_late(s: Scenario) {
    s.with_keeper();
    let posts = ["held", "kept", "late", "plain"];
    posts.iter().for_each(|post| s.post(post, "expires: 2090-03-05"));
    s.merge_and_publish().exits(0);
    s.decide(&["hold", "held", "--reason", "a doubt"]);
    s.edit("kept", "expires: 2090-03-05", "");
    s.merge_and_publish().exits(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["held", "kept"]);
    s.edit("late", "2090", "2095");
    s.merge_and_publish().exits(0);
    assert_eq!(s.live("posts"), ["held", "kept", "late"]);
}

fn an_expiry_that_was_not_delivered_fails_the_run_until_it_is(s: Scenario) {
    s.with_keeper();
    s.post("offer", "expires: 2090-03-05");
    s.merge_and_publish().exits(0);
    s.edit("offer", "expires: 2090-03-05", "");
    let refusal = Fault::Reply(Canned::error(403, "rest_forbidden"));
    s.proxy
        .set_rule(move |call| (call.target.contains("/labels") && !call.is_read()).then(|| refusal.clone()));
    s.merge_and_publish().exits(1).says("when posts expire");
    s.proxy.heal();
    s.publish().exits(0);
    s.assert_at_rest(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["offer"]);
}

fn refuse_labels(s: &Scenario, status: u16) {
    s.proxy.set_rule(move |call| call.target.contains("/labels").then(|| Fault::Reply(Canned::html(status))));
}

fn a_firewall_in_front_of_the_labels_does_not_pass_for_a_missing_plugin(s: Scenario) {
    s.with_keeper();
    s.post("offer", "expires: 2090-03-05");
    refuse_labels(&s, 502);
    s.merge_and_publish().exits(1).says("when posts expire");
    s.proxy.heal();
    s.publish().exits(0);
    s.edit("offer", "2090", "2095");
    refuse_labels(&s, 403);
    s.merge_and_publish().exits(1).says("when posts expire");
    s.proxy.heal();
    s.publish().exits(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["offer"]);
}

fn the_first_expiry_reaches_a_plugin_that_has_no_labels_yet(s: Scenario) {
    s.post("offer", "# end");
    s.merge_and_publish().exits(0);
    s.with_keeper();
    s.edit("offer", "# end", "expires: 2090-03-05");
    s.merge_and_publish().exits(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), [""; 0]);
}

fn an_expiry_that_the_plugin_skips_fails_the_run_without_further_commits(s: Scenario) {
    s.with_keeper();
    s.post("offer", "# end");
    s.merge_and_publish().exits(0);
    s.site.wordpress().sql("DELETE FROM wp_postmeta WHERE meta_key = '_slotpress_label'; UPDATE wp_posts SET post_name = 'sale', post_title = 'Sale'");
    s.edit("offer", "# end", "expires: 2090-03-05");
    s.merge_and_publish().exits(1).says("unlike its record");
    s.assert_at_rest(1);
}

fn an_expiry_of_a_live_post_is_no_drift(s: Scenario) {
    s.with_keeper();
    let end = in_seconds(LEAD);
    s.post("offer", &format!("expires: {end}"));
    s.merge_and_publish().exits(0);
    sleep_past(&end);
    s.publish().exits(0).says("taken down");
    assert!(!s.git(&s.remote, &["log", "--format=%B", "main"]).contains("drift"));
}

fn sync_keeps_down_what_an_editor_has_withdrawn(s: Scenario) {
    s.with_keeper();
    s.post("tea", FAR);
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"status": "draft"}));
    s.decide(&["sync"]);
    assert!(s.read("content/tea.md").contains("draft: true"));
    s.publish().exits(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), [""; 0]);
}

fn a_link_follows_its_targets_new_date(s: Scenario) {
    s.with_keeper();
    s.with_plugin(
        "dated",
        "add_filter('pre_option_permalink_structure', fn () => '/%year%/%monthnum%/%day%/%postname%/');",
    );
    s.post("tea", FAR);
    s.post_with("soup", "date: 2090-04-05T07:30:00Z", "After [tea](tea.md).");
    s.merge_and_publish().exits(0);
    s.edit("tea", "03-05", "03-06");
    s.merge_and_publish().exits(0);
    assert!(s.site.post("soup").content.contains("/2090/03/06/tea/"), "{}", s.site.post("soup").content);
    s.assert_at_rest(0);
}

fn the_plugin_gets_an_expiry_once_that_is_approved(s: Scenario) {
    s.with_keeper();
    ["approved", "other"].iter().for_each(|post| s.post(post, "# end"));
    s.merge_and_publish().exits(0);
    s.configure("approvals = 1", "release = 'wordpress'");
    ["approved", "other"].iter().for_each(|post| s.edit(post, "# end", "expires: 2090-03-05"));
    s.merge();
    s.git(&s.writer, &["config", "user.email", "reviewer@example.com"]);
    s.decide(&["approve", "approved"]);
    s.publish().exits(0);
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["other"]);
    s.pull();
    s.run(&["sync"]).exits(0);
    assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD"]), s.tip(), "the plugin is no editor");
}

fn nothing_goes_live_without_the_plugin_or_when_it_comes_back(s: Scenario) {
    s.with_keeper();
    ["held", "tea"].iter().for_each(|post| s.post(post, &format!("{FAR}\ntags: [{post}]")));
    s.merge_and_publish().exits(0);
    install(&s.site, PluginMode::Off);
    // Modified times are whole seconds.
    sleep_past(&in_seconds(1));
    s.decide(&["hold", "held", "--reason", "a doubt"]);
    s.ci(&["reconcile"]).exits(0);
    s.publish().says("does not answer");
    assert_eq!((s.site.states(), s.live("tags")), (vec!["held draft".into(), "tea draft".into()], vec![]));
    install(&s.site, PluginMode::Enforce);
    s.publish().exits(0).says("1 scheduled");
    s.set_plugins_year("2091");
    assert_eq!(s.live("posts"), ["tea"]);
}

fn an_order_that_a_restore_brings_back_is_withdrawn(s: Scenario) {
    s.with_keeper();
    s.post("tea", FAR);
    s.merge_and_publish().exits(0);
    let tables = ["wp_posts", "wp_postmeta", "wp_options"];
    let on_each = |sql: &str| tables.map(|table| s.site.wordpress().sql(&sql.replace("TABLE_NAME", table)));
    on_each(
        "CREATE TABLE old_TABLE_NAME LIKE TABLE_NAME; INSERT INTO old_TABLE_NAME SELECT * FROM TABLE_NAME",
    );
    s.decide(&["hold", "tea", "--reason", "a doubt"]);
    s.publish().exits(0);
    on_each("DROP TABLE TABLE_NAME; RENAME TABLE old_TABLE_NAME TO TABLE_NAME");
    s.ci(&["reconcile"]).exits(0);
    s.publish().exits(0).says("unscheduled");
    s.set_plugins_year("2091");
    assert_eq!(s.visible("posts"), json!([]));
}

fn an_earlier_plugin_leaves_the_post_to_wordpress(s: Scenario) {
    s.with_keeper();
    let silent = slotpress::jobs::plugin::single_file().replace("$status['keeps_time'] = true;", "");
    s.site.wordpress().install_plugin("slotpress", &silent);
    s.post("tea", &format!("{FAR}\ntags: [new]"));
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.states(), s.live("tags")), (vec!["tea future".into()], vec![json!("new")]));
    s.run(&["doctor"]).says("WP-Cron publishes whatever");
    s.with_keeper();
    s.run(&["doctor"]).says("with no job running");
}

fn an_editors_schedule_does_not_pass_for_a_lost_hand_over(s: Scenario) {
    s.with_keeper();
    s.post("tea", FAR);
    s.proxy.set_rule(|call| {
        (call.has(WriteKind::Update) || call.target.contains("/keys/")).then_some(Fault::Swallow)
    });
    s.merge_and_publish().exits(HELD);
    s.proxy.heal();
    s.by_hand("tea", json!({"status": "future", "date_gmt": "2090-03-05T07:30:00"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.pull();
    let log = s.run(&["log", "tea"]).stdout;
    assert!(log.contains("schedule") && !log.contains("a re-read shows it applied"), "{log}");
    assert_ne!(s.status_of("tea")["state"], "scheduled");
}
