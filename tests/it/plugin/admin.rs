//! What the plugin shows in wp-admin, and its ordinary form.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use slotpress::sandbox::{Fault, User};

use super::{POSTS, draft, enforce};
use crate::review::browser::Browser;
use crate::support::{Scenario, Site, on_real_site};

on_real_site!(
    the_list_and_both_editors_say_where_a_post_is_from,
    visitors_learn_nothing_of_the_file,
    every_bound_post_has_a_true_label_and_is_not_saved_for_it,
    labels_wait_for_their_record_and_stop_no_post,
    a_label_is_only_for_its_own_row_and_its_editors,
    the_zip_can_be_uploaded_with_or_without_a_must_use_copy,
);

const LABELS: &str = "/slotpress/v1/labels";
const NAME: &str = "<img src=x onerror=document.title=1> &amp; \"é' <!--<script>";

fn log_in(site: &Site, user: &str) -> Browser {
    let mut browser = Browser::start();
    browser.resize(1280);
    browser.visit(&format!("{}/wp-login.php", site.url()));
    browser.follow(&format!("user_login.value = user_pass.value = '{user}'; loginform.submit()"));
    browser
}

/// Waits for the element, since the block editor is drawn after the page has loaded.
fn text_of(browser: &mut Browser, selector: &str) -> String {
    for _ in 0..300 {
        if let Some(text) =
            browser.in_page(&format!("document.querySelector('{selector}')?.innerText")).as_str()
        {
            return text.to_owned();
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("no {selector} in {}", browser.in_page("document.body.innerText"));
}

fn the_list_and_both_editors_say_where_a_post_is_from(s: Scenario) {
    let by_hand = enforce(&s.site).post(POSTS, draft()).id();
    s.post_with(NAME, "id: tea\nslug: tea\ntitle: Tea\nslot: 2099-03-05T12:30:00Z", "Soon.");
    s.post("idea", "draft: true\nslot: 2099-03-06 07:30");
    s.post("about", "type: page");
    s.merge();
    s.ci(&["publish"]).exits(0);
    let (admin, tea) = (format!("{}/wp-admin", s.site.url()), s.site.post("tea").id);
    let (file, time) = (format!("content/{NAME}.md"), "Goes live on March 5, 2099 7:30 am EST");
    let mut browser = log_in(&s.site, "editor");
    let cell = |browser: &mut Browser, id: u64| text_of(browser, &format!("#post-{id} .column-slotpress"));

    browser.visit(&format!("{admin}/edit.php"));
    assert_eq!(cell(&mut browser, tea), format!("Managed in git\n{time}\n{file}"));
    assert!(cell(&mut browser, s.site.post("idea").id).contains("Not set to go live"));
    assert_eq!(cell(&mut browser, by_hand), "");
    browser.visit(&format!("{admin}/edit.php?post_type=page"));
    assert!(cell(&mut browser, s.site.post("about").id).contains("Live, dated December 31, 2023"));

    let notice = format!("This post is managed in git, in the file {file}. {time}.");
    for selector in [".components-notice__content", "#slotpress-notice"] {
        browser.visit(&format!("{admin}/post.php?action=edit&post={tea}"));
        let shown = text_of(&mut browser, selector);
        assert!(shown.starts_with(&notice), "{shown}");
        assert_eq!(browser.in_page("document.querySelector('img[src=x]')"), json!(null));
        let classic = "<?php add_filter('use_block_editor_for_post', '__return_false');";
        s.site.wordpress().install_plugin("classic", classic);
    }
    browser.visit(&format!("{admin}/post.php?action=edit&post={by_hand}"));
    assert!(!text_of(&mut browser, "#wpbody").contains("managed in git"));
}

fn visitors_learn_nothing_of_the_file(s: Scenario) {
    enforce(&s.site);
    s.post_with("inner-folder/tea", "title: Tea", "All on tea.");
    s.merge();
    s.ci(&["publish"]).exits(0);
    assert!(s.site.wordpress().sql("SELECT meta_value FROM wp_postmeta").contains("inner-folder/tea.md"));
    assert_eq!(s.proxy.writes().iter().filter(|write| write.route.starts_with(POSTS)).count(), 2);
    let (visitor, id) = (s.site.visitor(), s.site.post("tea").id);
    let pages = ["/tea/", "/feed/"].map(|path| visitor.open(&format!("{}{path}", s.site.url())));
    let routes =
        ["_embed", "_fields=meta,slotpress_label"].map(|it| visitor.get(&format!("{POSTS}/{id}?{it}")));
    assert!(pages.into_iter().chain(routes).all(|reply| !reply.is(200).text().contains("inner-folder")));
}

fn label_requests(s: &Scenario) -> usize {
    s.proxy.calls().iter().filter(|call| call.route == LABELS).count()
}

fn every_bound_post_has_a_true_label_and_is_not_saved_for_it(s: Scenario) {
    let sql = |query| s.site.wordpress().sql(query);
    sql("SET sql_mode = '';
         INSERT INTO wp_posts (post_author, post_name, post_title, post_date, post_date_gmt, post_modified_gmt)
         SELECT 2, CONCAT('old-no-', seq), CONCAT('old-no-', seq), '2020-01-02', '2020-01-02', '2020-01-02'
         FROM seq_1_to_120");
    s.post("tea", "slot: 2099-03-05T12:30:00Z\nexpires: 2099-03-06T12:30:00Z");
    s.post("soup", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.decide(&["import"]);
    assert_eq!(label_requests(&s), 0);
    enforce(&s.site);
    let rows =
        || sql("SELECT ID, post_modified_gmt FROM wp_posts WHERE post_status <> 'auto-draft' ORDER BY ID");
    let before = rows();
    s.ci(&["reconcile"]).exits(0);
    assert_eq!(label_requests(&s), 3);
    assert_eq!(sql("SELECT COUNT(*) FROM wp_postmeta WHERE meta_key = '_slotpress_label'").trim(), "122");

    let mut browser = log_in(&s.site, "editor");
    let mut cell = |slug: &str| {
        let id = s.site.post(slug).id;
        browser.visit(&format!("{}/wp-admin/edit.php?s={slug}", s.site.url()));
        text_of(&mut browser, &format!("#post-{id} .column-slotpress"))
    };
    assert!(cell("old-no-120").ends_with("content/2020/old-no-120.md"));
    assert!(cell("tea").contains("Goes live on March 5, 2099 7:30 am EST, until March 6"));
    s.pull();
    s.git(&s.writer, &["mv", "content/2020/old-no-120.md", "content"]);
    s.git(&s.writer, &["rm", "content/soup.md"]);
    s.merge();
    s.decide(&["hold", "tea", "--reason", "legal"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(label_requests(&s), 5);
    assert!(cell("old-no-120").ends_with("content/old-no-120.md"));
    let held = cell("tea");
    assert!(held.contains("Planned for March 5") && held.contains("On hold in git"), "{held}");
    assert_eq!((cell("soup"), rows()), (String::new(), before));

    let at_rest = (s.proxy.calls().len(), s.tip());
    s.ci(&["publish"]).exits(0);
    assert_eq!((s.proxy.calls().len(), s.tip()), at_rest);
    sql("DELETE FROM wp_postmeta WHERE meta_key = '_slotpress_label'");
    s.ci(&["reconcile"]).exits(0);
    assert_eq!((cell("tea"), s.tip()), (held, at_rest.1));
    s.pull();
    s.run(&["audit"]).exits(0);
}

fn labels_wait_for_their_record_and_stop_no_post(s: Scenario) {
    enforce(&s.site);
    s.post("tea", "");
    s.merge();
    s.proxy.set_rule(|call| (call.route == LABELS && !call.is_read()).then_some(Fault::Swallow));
    s.ci(&["publish"]).exits(0).says("left to the next `reconcile`");
    assert_eq!(s.site.post("tea").status, "publish");
    s.proxy.set_rule(|_| None);
    let labels =
        || s.site.wordpress().sql("SELECT meta_value FROM wp_postmeta WHERE meta_key = '_slotpress_label'");
    s.ci(&["reconcile"]).exits(0);
    let first = labels();
    assert!(first.contains("content/tea.md"));

    s.pull();
    s.decide(&["hold", "tea", "--reason", "legal"]);
    s.hook("pre-receive", "exit 1");
    s.ci(&["publish"]).exits(1);
    assert_eq!(labels(), first);
}

fn a_label_is_only_for_its_own_row_and_its_editors(site: Site) {
    let editor = enforce(&site);
    let id = editor.post(POSTS, json!({"title": "Theirs", "slug": "theirs"})).id();
    let label =
        |slug| json!({"labels": [{"row": id, "mark": "1", "post": "tea", "slug": slug, "title": "Tea"}]});
    site.visitor().get(LABELS).is(401);
    editor.post(LABELS, json!({"labels": [{"row": id, "mark": "1", "file": ["a"]}]})).is(400);
    editor.post(LABELS, label("tea")).has(json!({"skipped": [id]}));
    site.user(User::Author).post(LABELS, label("theirs")).has(json!({"skipped": [id]}));
    assert_eq!(editor.get(LABELS).body, json!({"marks": {}}));
    editor.post(LABELS, label("theirs")).is(200);
    assert_eq!(editor.get(LABELS).body, json!({"marks": {id.to_string(): "1"}}));
}

fn the_zip_can_be_uploaded_with_or_without_a_must_use_copy(s: Scenario) {
    s.run_at_terminal("slotpress plugin --zip").exits(1).says("> slotpress.zip");
    let zip = BASE64_STANDARD.encode(s.command(&s.writer, &["plugin", "--zip"]).output().unwrap().stdout);
    enforce(&s.site);
    let mut browser = log_in(&s.site, "admin");
    browser.visit(&format!("{}/wp-admin/plugin-install.php?tab=upload", s.site.url()));
    browser.follow(&format!(
        "const chosen = new DataTransfer();
         chosen.items.add(new File([Uint8Array.from(atob('{zip}'), it => it.charCodeAt(0))], 'slotpress.zip'));
         pluginzip.files = chosen.files; pluginzip.form.submit()"
    ));
    assert_eq!(text_of(&mut browser, ".wrap a.button-primary"), "Activate Plugin");
    browser.follow("document.querySelector('.wrap a.button-primary').click()");
    assert!(text_of(&mut browser, "#message").contains("Plugin activated"));
    s.run(&["doctor"]).exits(0).says("exactly-once");

    s.site.wordpress().remove_plugin("slotpress");
    s.site.editor().get("/slotpress/v1/status").has(json!({"mode": "enforce"}));
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    assert!(s.git(&s.remote, &["grep", "guarded_until", "HEAD"]).contains("tea.1.create"));
    browser.visit(&format!("{}/wp-admin/edit.php", s.site.url()));
    assert!(text_of(&mut browser, "#the-list .column-slotpress").contains("content/tea.md"));
}
