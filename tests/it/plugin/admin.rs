//! What the plugin shows in wp-admin, and its ordinary form.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{POSTS, draft, enforce, keyed};
use crate::review::browser::Browser;
use crate::support::{Scenario, Site, on_real_site};

on_real_site!(
    the_list_and_both_editors_say_where_a_post_is_from,
    visitors_learn_nothing_of_the_file,
    a_strange_source_does_not_fail_its_write,
    the_zip_can_be_uploaded_with_or_without_a_must_use_copy,
);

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
        ["_embed", "_fields=meta,slotpress_source"].map(|it| visitor.get(&format!("{POSTS}/{id}?{it}")));
    assert!(pages.into_iter().chain(routes).all(|reply| !reply.is(200).text().contains("inner-folder")));
}

fn a_strange_source_does_not_fail_its_write(site: Site) {
    let editor = enforce(&site);
    for (index, source) in ["", "file[]=a&live[]=1", "file=%FF%00&live=soon"].into_iter().enumerate() {
        let client = keyed(&editor, &format!("strange-source-{index}")).header("slotpress-source", source);
        client.post(POSTS, draft()).is(201);
    }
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
