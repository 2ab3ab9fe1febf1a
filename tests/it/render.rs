//! What real WordPress does to rendered posts, and shows of converted ones.

use serde_json::{Value, json};
use slotpress::model::canonical::canonical;
use slotpress::model::convert::to_markdown;
use slotpress::model::render::{blocks, plain, scan, text};
use slotpress::sandbox::User;

use crate::support::{Site, on_real_site};

on_real_site!(
    the_sample_passes_the_authors_filter,
    text_never_runs,
    respellings_are_no_change_and_stripped_tags_are,
    converted_classic_content_shows_the_same,
);

/// Makes every shortcode and embed that runs easy to see.
const TELLTALES: &str = "<?php
    add_action('init', fn() => add_shortcode('gallery', fn() => 'RAN'));
    add_filter('pre_oembed_result', fn() => 'RAN');";

fn saved(site: &Site, user: User, title: &str, content: &str) -> Value {
    site.user(user).create("posts", json!({"title": title, "content": content})).is(201).body
}

fn content<'a>(post: &'a Value, form: &str) -> &'a str {
    post["content"][form].as_str().unwrap()
}

fn the_sample_passes_the_authors_filter(site: Site) {
    let sent = blocks(include_str!("../blocks/sample.md"), &|_| None);
    let post = saved(&site, User::Author, "Sample", &sent);
    assert_eq!(canonical(content(&post, "raw")), canonical(&sent));
    for formula in ["$a_1 * b_2 - f'(x)$", r#"$x_1, ..., 2x3 \text{"on"} :) y$"#] {
        assert!(plain(content(&post, "rendered")).contains(formula), "{formula}");
    }
}

fn text_never_runs(site: Site) {
    site.wordpress().install_plugin("telltales", TELLTALES);
    let code = "[gallery]\nhttps://youtu.be/a\n  https://youtu.be/b\n[embed]https://youtu.be/c[/embed]\n\\\\nas\\tmp <main>";
    let shown = format!(
        "`[gallery]` \\[gallery]\n\n```\n{code}\n```\n\n![[gallery]](https://example.com/a.png '[gallery]')\n\n\
         <img src='https://example.com/b.png' alt='[gallery]'>\n\n\
         <pre>\n[gallery]\nhttps://youtu.be/d\n</pre>\n\nhttps\\://youtu.be/e"
    );
    let run = "[gallery]\n\nhttps://youtu.be/f\n\n[embed]https://youtu.be/g[/embed]";
    let title = "Vec<T> & [gallery] \\n";
    for user in [User::Author, User::Editor] {
        let post = saved(&site, user, &text(title), &blocks(&format!("{shown}\n\n{run}"), &|_| None));
        assert_eq!(content(&post, "rendered").matches("RAN").count(), 3);
        assert!(plain(content(&post, "rendered")).contains(code));
        assert_eq!(plain(post["title"]["rendered"].as_str().unwrap()), title);
    }
}

fn respellings_are_no_change_and_stripped_tags_are(site: Site) {
    let stored = |sent: &str| canonical(content(&saved(&site, User::Author, "Any", sent), "raw"));
    let respelled = "<!-- wp:core/group { \"a\": \"b & c\", \"d\": {}, \"e\": 1.0 } -->\r\n\
        <p style='color: red; margin:0;'>It&#39;s a & b &bogus;<br/><a target=\"_blank\" href=\"/?a&b\">c</a></p>\
        <!-- d -- e --><!-- /wp:core/group --> a < b ";
    assert_eq!(stored(respelled), canonical(respelled));
    for name in ["iframe", "script", "style", "svg", "form", "input", "source", "center"] {
        let sent = format!("<{name}>a</{name}>");
        assert_eq!(Vec::from_iter(scan(&sent).filtered_tags), [name]);
        assert!(!stored(&sent).contains(name));
    }
}

fn converted_classic_content_shows_the_same(site: Site) {
    site.wordpress().install_plugin("telltales", TELLTALES);
    let classic = "One <b>line</b>\r\nand *another*.\r\n\r\n[gallery ids=\"1\"]\n\nhttps://youtu.be/a\n\n\
        <h2>Head</h2>\nNot &#91;gallery] but [gallery].\n<ul>\n\t<li>a\nb</li>\n</ul>\n<blockquote>c\n\nd</blockquote>\n\
        [caption width=\"9\"]<img src=\"https://example.com/a.png\"> Cap[/caption]\n\n<div class=\"e\">f\ng</div>\n{{ h.i }}";
    let lines = |html: &str| {
        let post = saved(&site, User::Editor, "Any", html);
        let html = content(&post, "rendered").replace('\n', "").replace("<br", "\n<br").replace("</", "\n</");
        Vec::from_iter(
            plain(&html).lines().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()),
        )
    };
    assert_eq!(lines(&blocks(&to_markdown(classic, &|_| None), &|_| None)), lines(classic));
}
