//! Before a post's slot, a visitor finds nothing of it.

use serde_json::json;
use slotpress::sandbox::WriteKind;

use super::HELD;
use crate::support::{Scenario, in_seconds, on_both_sites, png};

on_both_sites!(
    a_protected_post_never_goes_live_without_a_password,
    a_scheduled_post_that_becomes_protected_leaves_the_schedule,
    an_image_that_its_draft_has_dropped_is_not_listed,
    an_image_that_a_deleted_page_left_to_its_parent_is_not_listed,
    an_image_that_an_adopted_draft_had_under_another_id_is_not_listed,
    a_child_page_does_not_show_its_parents_slug_early,
    a_link_shows_only_while_its_target_is_live,
    a_link_to_a_post_that_the_site_turns_down_becomes_plain_text,
    a_link_never_shows_the_slug_that_its_target_has_given_up,
    an_accepted_body_waits_for_the_post_that_it_links_to,
    an_accepted_body_that_is_pulled_goes_first_without_its_link,
    an_accepted_body_leaves_the_schedule_with_the_post_that_it_links_to,
);

const LATER: &str = "slot: 2041-03-05 07:30";

fn a_protected_post_never_goes_live_without_a_password(s: Scenario) {
    s.post("tea", &format!("{LATER}\n# open"));
    s.merge_and_publish().exits(0);
    s.edit("tea", "# open", "protected: true");
    s.edit("tea", "2041", "2021");
    s.merge_and_publish().exits(HELD).says("has no password");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.by_hand("tea", json!({"password": "sesame"}));
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);

    s.by_hand("tea", json!({"password": ""}));
    s.edit("tea", "All on", "Secrets of");
    s.merge_and_publish().exits(HELD);
    assert!(s.site.post("tea").content.contains("All on"));
}

fn a_scheduled_post_that_becomes_protected_leaves_the_schedule(s: Scenario) {
    s.configure("", "release = 'wordpress'");
    s.post("tea", &format!("slot: {}\n# open", in_seconds(86_400)));
    s.merge_and_publish().exits(0);
    s.edit("tea", "# open", "protected: true");
    s.merge_and_publish().exits(HELD);
    assert_eq!(s.site.states(), ["tea draft"]);
}

fn an_image_that_its_draft_has_dropped_is_not_listed(s: Scenario) {
    s.write("content/results.png", png(1));
    s.post_with("teaser", LATER, "![Q4](results.png)");
    s.merge_and_publish().exits(0);
    s.edit("teaser", "![Q4](results.png)", "Tomorrow.");
    s.edit("teaser", "2041", "2021");
    s.post_with("results", "slot: 2042-03-05 07:30", "![Q4](results.png)");
    s.merge_and_publish().exits(0);
    assert_eq!(
        (s.site.states(), s.visible("media")),
        (vec!["results draft".into(), "teaser publish".into()], json!([]))
    );

    s.edit("results", "2042", "2022");
    s.merge_and_publish().exits(0);
    assert_eq!(
        (&s.visible("media")[0]["post"], s.count(WriteKind::Upload)),
        (&json!(s.site.post("results").id), 1)
    );
    s.assert_at_rest(0);
}

fn an_image_that_an_adopted_draft_had_under_another_id_is_not_listed(s: Scenario) {
    s.write("content/results.png", png(1));
    s.post_with("teaser", LATER, "![Q4](results.png)");
    s.merge_and_publish().exits(0);
    s.git(&s.writer, &["rm", "content/teaser.md"]);
    s.merge();
    s.resolve(&["teaser", "--forget"]);
    s.post("news", "slug: teaser");
    s.merge_and_publish().exits(HELD);
    s.resolve(&["news", "--adopt", &s.site.post("teaser").id.to_string()]);
    s.publish().exits(HELD);
    s.resolve(&["news", "--keep-git"]);
    s.publish().exits(0);
    assert_eq!((s.site.states(), s.visible("media")), (vec!["teaser publish".into()], json!([])));
}

fn an_image_that_a_deleted_page_left_to_its_parent_is_not_listed(s: Scenario) {
    s.write("content/results.png", png(1));
    s.post("investors", &format!("type: page\n{LATER}"));
    s.post_with("results", "type: page\nparent: investors\nslot: 2042-03-05 07:30", "![Q4](results.png)");
    s.merge_and_publish().exits(0);
    s.site.editor().delete(&format!("/wp/v2/pages/{}?force=true", s.site.post("results").id));
    s.edit("investors", "2041", "2021");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.states(), s.visible("media")), (vec!["investors publish".into()], json!([])));
}

fn a_child_page_does_not_show_its_parents_slug_early(s: Scenario) {
    s.post("falcon", &format!("type: page\n{LATER}"));
    s.post("faq", "type: page\nparent: falcon");
    s.run(&["check"]).exits(0).says("due before its parent");
    s.merge_and_publish().exits(0).says("waits for its parent");
    assert_eq!(s.visible("pages"), json!([]));
    s.edit("falcon", "2041", "2021");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["falcon publish", "faq publish"]);
}

fn a_link_shows_only_while_its_target_is_live(s: Scenario) {
    let is_linked = || s.site.post("tea").content.contains("/deal/");
    s.post("deal", &format!("{LATER}\n# live"));
    s.post_with("tea", "", "See [the news](deal.md).");
    s.run(&["check"]).exits(0).says("plain text");
    s.merge_and_publish().exits(0);
    assert!(
        s.site.post("tea").content.contains("<p>See the news.</p>") && s.site.post("tea").status == "publish"
    );
    s.decide(&["hold", "deal", "--reason", "legal"]);
    s.edit("deal", "2041", "2021");
    s.merge_and_publish().exits(0);
    assert!(!is_linked());
    s.decide(&["release", "deal"]);
    s.publish().exits(0);
    assert!(is_linked());
    s.edit("deal", "# live", "draft: true");
    s.merge_and_publish().exits(0);
    assert!(!is_linked());
    s.ci(&["reconcile"]).exits(0);
}

fn a_link_to_a_post_that_the_site_turns_down_becomes_plain_text(s: Scenario) {
    s.post("deal", "author: nobody");
    s.post_with("tea", "", "See [the news](deal.md).");
    s.merge_and_publish().exits(1);
    assert!(
        s.site.post("tea").content.contains("<p>See the news.</p>") && s.site.post("tea").status == "publish"
    );
    s.assert_at_rest(1);
}

fn a_link_never_shows_the_slug_that_its_target_has_given_up(s: Scenario) {
    let slot = in_seconds(86_400);
    s.post("deal", &format!("date: {slot}\nslug: falcon"));
    s.post_with("tea", &format!("date: {slot}"), "See [the news](deal.md).");
    s.merge_and_publish().exits(0);
    assert!(s.site.post("tea").content.contains("/falcon/"));
    s.edit("deal", "slug: falcon", "slug: offer");
    s.edit("deal", &slot, "2021-03-05");
    s.edit("tea", &slot, "2021-03-05");
    s.merge_and_publish().exits(0);
    let (writes, route) = (s.proxy.writes(), format!("/wp/v2/posts/{}", s.site.post("tea").id));
    let before_release = writes
        .iter()
        .filter(|write| write.route == route)
        .take_while(|write| write.body["status"] != "publish");
    let last_body = before_release.filter_map(|write| write.body["content"].as_str()).last();
    assert!(last_body.is_some_and(|body| body.contains("/offer/")), "{last_body:?}");
    assert_eq!(s.site.states(), ["offer publish", "tea publish"]);
    s.assert_at_rest(0);
}

/// The draft of `tea` has the address of `deal`, and an editor's word that a person accepts. Then `deal` is held.
fn accept_a_link_and_hold_its_target(s: &Scenario) {
    s.post("deal", LATER);
    s.post_with("tea", "slot: 2042-03-05 07:30", "See [the news](deal.md).\n\nSoon.");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"content": s.site.post("tea").content.replace("Soon", "Very soon")}));
    assert!(s.site.post("tea").content.contains("/deal/"));
    s.ci(&["reconcile"]).exits(HELD);
    s.resolve(&["tea", "--accept"]);
    s.decide(&["hold", "deal", "--reason", "legal"]);
}

fn an_accepted_body_waits_for_the_post_that_it_links_to(s: Scenario) {
    accept_a_link_and_hold_its_target(&s);
    s.edit("deal", "2041", "2021");
    s.edit("tea", "2042", "2022");
    s.post_with("digest", "", "On [tea](tea.md).");
    s.merge_and_publish().exits(0).says("waits for `deal`");
    assert_eq!(s.site.states(), ["deal draft", "digest publish", "tea draft"]);
    assert!(!s.site.post("digest").content.contains("href"));
    s.decide(&["release", "deal"]);
    s.edit("deal", "title:", "status: private\ntitle:");
    s.merge_and_publish().exits(0).says("waits for `deal`");
    assert_eq!(s.site.states(), ["deal private", "digest publish", "tea draft"]);
    s.edit("deal", "status: private\n", "");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["deal publish", "digest publish", "tea publish"]);
    assert!(
        s.site.post("tea").content.contains("Very soon") && s.site.post("digest").content.contains("/tea/")
    );
    s.assert_at_rest(0);
}

fn an_accepted_body_that_is_pulled_goes_first_without_its_link(s: Scenario) {
    accept_a_link_and_hold_its_target(&s);
    s.edit("tea", "2042", "2022");
    s.merge_and_publish().exits(0).says("slotpress pull");
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/tea.md").ends_with("See [the news](deal.md).\n\nVery soon.\n"));
    s.publish().exits(0);
    let tea = s.site.post("tea");
    assert!(tea.status == "publish" && tea.content.contains("<p>See the news.</p>"), "{}", tea.content);
}

fn an_accepted_body_leaves_the_schedule_with_the_post_that_it_links_to(s: Scenario) {
    s.configure("", "release = 'wordpress'");
    accept_a_link_and_hold_its_target(&s);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["deal draft", "tea draft"]);
    s.decide(&["release", "deal"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["deal future", "tea future"]);
}
