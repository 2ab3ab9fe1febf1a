use proptest::prelude::*;

use super::{block, paragraph};
use crate::model::convert::{keeping, look, outgrows_classic, to_markdown};
use crate::model::render::tests::generate::{noise, post, seeded};
use crate::model::render::{Math, blocks};

/// The site's body after the writer has replaced `old` in the imported file. A replay must give the same.
#[track_caller]
fn edited(site: &str, old: &str, new: &str) -> String {
    let markdown = to_markdown(site, &|_| None);
    assert!(markdown.contains(old), "{markdown}");
    let markdown = markdown.replacen(old, new, 1);
    let sent = keeping(site, &markdown, &|_| None, Math::Tex);
    assert_eq!(keeping(&sent, &markdown, &|_| None, Math::Tex), sent);
    sent
}

const CLASSIC: &str = "One <b>alpha</b>&#8217;s\r\nline.\r\n<h2>beta</h2>\r\n<ul>\r\n\t<li>gamma</li>\r\n</ul>\r\n\
    <table border=1><tr><td>delta</td></tr></table>\r\n\r\n[caption id='a']epsilon[/caption]\r\n\r\n\
    <img class=\"size-medium wp-image-5\" src=\"https://example.com/a-3x2.png\" alt=\"zeta\" width=\"3\" height=\"2\" />\
    \r\n\r\n<blockquote>eta</blockquote>\r\nLast<!--more-->theta\r\n";

fn in_blocks() -> String {
    let table = r#"<figure class="wp-block-table"><table class="has-fixed-layout"><tbody><tr><td>delta</td></tr></tbody></table></figure>"#;
    let image = r#"<figure class="wp-block-image"><img src="https://example.com/a.png" alt="zeta"/><figcaption>theta</figcaption></figure>"#;
    [
        paragraph("One <b>alpha</b>&#8217;s <a href=\"/a/\" data-type=\"page\" data-id=\"7\">link</a>"),
        block("heading", "<h2>beta</h2>"),
        block("list", "<ul><li>gamma</li></ul>"),
        block("table", table),
        block("paragraph {\"dropCap\":true}", "<p class=\"has-drop-cap\">epsilon</p>"),
        block("image", image),
        block("code", "<pre class=\"wp-block-code\"><code>eta</code></pre>"),
    ]
    .join("\n")
}

#[test]
fn a_one_word_edit_changes_that_word_alone() {
    for site in [CLASSIC, &in_blocks()] {
        for word in ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "theta"] {
            assert_eq!(edited(site, word, "new words"), site.replacen(word, "new words", 1));
        }
    }
}

#[test]
fn what_is_added_to_classic_content_is_classic() {
    let sent = edited("a\n<h2>T</h2>\nb", "## T", "New *one*.\n\n- x\n\nhttps://youtu.be/a\n\n## T");
    assert_eq!(sent, "a\n\nNew <em>one</em>.\n\n<ul><li>x</li></ul>\n\nhttps://youtu.be/a\n\n<h2>T</h2>\nb");
}

#[test]
fn another_image_does_not_get_the_old_ones_size() {
    let site =
        r#"<img class="size-full wp-image-5" src="https://example.com/a.png" alt="" width="3" height="2">"#;
    assert_eq!(to_markdown(site, &|_| None), "![](https://example.com/a.png#wp-image-5)\n");
    assert!(!edited(site, "a.png", "b.png").contains("width"));
}

#[test]
fn neighbours_do_not_run_together() {
    assert_eq!(edited("a\n<h2>T</h2>\nb", "## T\n\n", ""), "a\n\nb");
    assert_eq!(look(&edited("a\n<h2>T</h2>\nb", "## T", "T")), look("a\n\nT\n\nb"));
}

#[test]
fn a_moved_passage_keeps_its_spelling() {
    assert_eq!(
        edited("<b>a</b>\n\n<i>b</i>\n\nc", "**a**\n\n*b*\n\nc", "*b*\n\nc\n\n**a**"),
        "<i>b</i>\n\nc\n\n<b>a</b>"
    );
}

#[test]
fn a_block_that_classic_content_cannot_hold_turns_it_into_blocks() {
    let new = "a\n\n<!-- wp:latest-posts /-->";
    assert_eq!(keeping("a", new, &|_| None, Math::Tex), blocks(new, &|_| None));
    assert!(outgrows_classic("a", new) && !outgrows_classic(new, new) && !outgrows_classic("a", "- a"));
}

#[test]
fn a_heading_gets_its_anchor_only_when_the_file_asks() {
    for new in ["## T {#t}", "## T\n\n[Up](#t)"] {
        assert!(edited(&block("heading", "<h2>T</h2>"), "## T", new).contains(" id=\"t\""));
    }
}

#[test]
fn delimiters_follow_a_change_of_structure() {
    assert!(edited(&block("heading", "<h2>T</h2>"), "## T", "### T").contains("\"level\":3"));
    let list = |items: &str| block("list", &format!("<ul>{items}</ul>"));
    assert_eq!(edited(&list("<li>a</li>"), "- a", "- a\n- b"), list("<li>a</li><li>b</li>"));
    let sent = edited(&list(&block("list-item", "<li>a</li>")), "- a", "- a\n- b");
    assert_eq!(sent.matches("<!-- wp:list-item -->\n<li>").count(), 2, "{sent}");
}

#[test]
fn block_markup_in_the_file_counts_to_its_last_attribute() {
    let named = block("paragraph {\"metadata\":{\"name\":\"b\"}}", "<p>a</p>");
    assert_eq!(keeping(&paragraph("a"), &named, &|_| None, Math::Tex), named);
    assert_eq!(keeping(&named, "a", &|_| None, Math::Tex), paragraph("a"));
    let fixed =
        block("table", "<table class=\"has-fixed-layout\"><tbody><tr><td>1</td></tr></tbody></table>");
    let free = fixed.replace(" class=\"has-fixed-layout\"", "");
    assert_eq!(keeping(&fixed, &free, &|_| None, Math::Tex), free);
}

#[test]
fn a_shortcode_runs_only_where_the_markdown_would_run_it() {
    for site in
        ["<pre><code>a</code></pre>", &block("code", "<pre class=\"wp-block-code\"><code>a</code></pre>")]
    {
        assert!(!edited(site, "\na", "\na [gallery]").contains('['));
    }
    assert_eq!(edited("See &#91;gallery] a", "\\[", "["), "See [gallery] a");
    assert_eq!(edited("See [gallery] a", "[", "\\["), "See &#91;gallery] a");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_unedited_import_changes_nothing(site in prop_oneof![noise(), post().prop_map(|it| blocks(&it, &|_| None))]) {
        let markdown = to_markdown(&site, &|_| None);
        prop_assume!(!markdown.trim().is_empty());
        prop_assert_eq!(keeping(&site, &markdown, &|_| None, Math::Tex), site, "{}", markdown);
    }

    #[test]
    fn any_edit_shows_and_is_the_same_when_replayed(old in post(), new in post()) {
        let sent = keeping(&blocks(&old, &|_| None), &new, &|_| None, Math::Tex);
        prop_assert_eq!(look(&sent), look(&blocks(&new, &|_| None)));
        prop_assert_eq!(keeping(&sent, &new, &|_| None, Math::Tex), sent);
    }
}
