use proptest::prelude::*;

use super::{block, paragraph, unresolve};
use crate::model::canonical::canonical;
use crate::model::convert::to_markdown;
use crate::model::render::tests::generate::{noise, post, seeded};
use crate::model::render::tests::{SAMPLE, resolve};
use crate::model::render::{Form, blocks, plain, scan};

#[track_caller]
fn assert_converts(cases: &[(&str, &str)]) {
    for (html, markdown) in cases {
        assert_eq!(to_markdown(html, &unresolve), format!("{markdown}\n"));
    }
}

#[test]
fn ordinary_markdown_comes_back_as_it_was() {
    let passages = [
        "A **b** *c* ~~d~~ `e[f]` snake_case Q & A 1 < 2 Vec<T> $5 $a_1 * b$ [gallery ids=\"1\"] \\[gallery]\\\nnext",
        "## Tea\n\n### Milk {#own}",
        "- a\n  1. b\n  2. c\n- [x] d",
        "3. a\n4. b",
        "- a\n\n<!-- -->\n\n- b",
        "> a\n>\n> b",
        "```rust\nlet a = [b];\n\n```",
        "| a | b |\n|:--|--:|\n| 1 | 2 |",
        "|   |   |\n|---|---|\n| 1 | 2 |",
        "![A kite](red%20kite.png \"High up\")\n\n[soup](soup.md#stock)",
        "[![Far](https://example.com/a.png#wp-image-9.size-large.alignleft)](https://example.com/)",
        "a\n\n<!--more-->\n\n---",
    ];
    for markdown in passages {
        assert_converts(&[(&blocks(markdown, &resolve), markdown)]);
    }
}

#[test]
fn older_formats_of_core_blocks_convert() {
    assert_converts(&[
        (&block("heading", "<h2>Tea</h2>"), "## Tea"),
        (&block("list", "<ul><li>a</li><li><b>b </b>c</li></ul>"), "- a\n- **b** c"),
        (&block("quote", "<blockquote class=\"wp-block-quote\"><p>a</p></blockquote>"), "> a"),
        (&block("separator", "<hr class=\"wp-block-separator\"/>"), "---"),
    ]);
}

#[test]
fn ordinary_output_of_the_editor_converts() {
    let table = r#"<figure class="wp-block-table"><table class="has-fixed-layout"><tbody><tr><td>1</td></tr></tbody></table></figure>"#;
    assert_converts(&[
        (
            &paragraph(r#"<a href="/pricing/#pro">a</a> <a href="/?p=1">b</a>"#),
            "[a](/pricing/#pro) [b](/?p=1)",
        ),
        (&paragraph(r#"<a href="/a/" data-type="page" data-id="7">a</a>"#), "[a](/a/)"),
        (r#"<img src="/wp-content/uploads/a.png" alt="A">"#, "![A](/wp-content/uploads/a.png)"),
        (&block("table", table), "|   |\n|---|\n| 1 |"),
    ]);
}

#[test]
fn text_that_looks_like_syntax_stays_text() {
    assert_converts(&[
        (&paragraph("*a* &lt;b&gt;c&lt;/b&gt; &amp;copy;"), r"\*a\* \<b>c\</b> \&copy;"),
        (&paragraph("1. a"), r"1\. a"),
        (&paragraph("{{&lt; a &gt;}} {% b %}"), r"\{\{< a >}} \{% b %}"),
        (&paragraph("[a](b.md) https://example.com"), r"[a]\(b.md) https\://example.com"),
        (&paragraph("&lt;&lt;&lt;&lt;&lt;&lt;&lt; a"), r"\<\<\<\<\<\<< a"),
    ]);
}

#[test]
fn what_markdown_cannot_say_stays_byte_for_byte() {
    let kept = [
        "<!-- wp:latest-posts {\"postsToShow\":3} /-->".to_owned(),
        block("paragraph {\"align\":\"center\"}", "<p class='has-text-align-center'>a</p>"),
        block("paragraph {\"metadata\":{\"name\":\"b\"}}", "<p>a</p>"),
        block("group", &format!("<div>\r\n\r\n{}</div>", paragraph("{% a %}"))),
        block("html", "<p>a</p>"),
        paragraph("<a href=\"notes.md\">a</a>"),
        paragraph("<a href=\"/notes.md\">a</a>"),
        paragraph("<img src=\"/a.png\" alt=\"\">"),
        paragraph("<a href=\"#nowhere\">a</a>"),
        paragraph("https://youtu.be/a"),
        paragraph(""),
    ];
    for markup in kept {
        assert_converts(&[(&markup, &markup)]);
        assert_eq!(blocks(&markup, &resolve), markup);
    }
}

#[test]
fn classic_content_follows_wordpress_on_paragraphs() {
    assert_converts(&[
        ("One\r\nline.\r\n\r\nTwo <i>b</i><br><br>Three", "One\\\nline.\n\nTwo *b*\n\nThree"),
        ("a\n<h2>T</h2>\nb<!--more-->c", "a\n\n## T\n\nb\n\n<!--more-->\n\nc"),
        ("<ul>\n\t<li>a</li>\n\t<li>b\nc</li>\n</ul>", "- a\n- b\\\n  c"),
        ("<blockquote>a\n\nb</blockquote>", "> a\n>\n> b"),
        ("<pre><code>a\n\n  b\n</code></pre>", "```\na\n\n  b\n```"),
        (
            "<p>a</p>\n<p>b <span style=\"color:red\">c</span></p>",
            "a\n\nb <span style=\"color:red\">c</span>",
        ),
        (
            r#"<img class="alignnone size-medium wp-image-5" src="https://example.com/a-30x20.png" alt="A" width="30" height="20" />"#,
            "![A](https://example.com/a-30x20.png#wp-image-5.size-medium)",
        ),
        ("<div class=\"b\">a\nb\n\nc</div>", &block("html", "<div class=\"b\">a<br>\nb<p>c</p></div>")),
    ]);
}

#[test]
fn classic_shortcodes_and_embeds_keep_working() {
    let code = "a\n\n[code]\na < b_c_\n\n*d*\n[/code]\n\nb";
    assert_converts(&[(code, code)]);
    for shortcode in ["[gallery ids='1,2']", "See:\nhttps://youtu.be/a"] {
        assert_converts(&[(
            &format!("a\n\n{shortcode}\n\nb"),
            &format!("a\n\n{}\n\nb", block("shortcode", shortcode)),
        )]);
    }
    assert!(
        to_markdown("https://example.com/a", &unresolve)
            .starts_with("<!-- wp:embed {\"url\":\"https://example.com/a\"}")
    );
    let frame = "<iframe src='https://example.com/a' allowfullscreen></iframe>";
    assert_converts(&[(frame, &block("html", &format!("<p>{frame}</p>")))]);
}

#[test]
fn the_sample_goes_round() {
    let markup = blocks(SAMPLE, &resolve);
    assert_eq!(canonical(&blocks(&to_markdown(&markup, &unresolve), &resolve)), canonical(&markup));
}

fn letters(html: &str) -> String {
    plain(html).chars().filter(|c| c.is_alphanumeric()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn blocks_go_round(markdown in post()) {
        let markup = blocks(&markdown, &resolve);
        let again = blocks(&to_markdown(&markup, &unresolve), &resolve);
        prop_assert_eq!(canonical(&again), canonical(&markup));
    }

    #[test]
    fn any_content_passes_check(html in prop_oneof![noise(), noise().prop_map(|words| paragraph(&words))]) {
        let markdown = to_markdown(&html, &|_| None);
        let found = scan(&markdown);
        prop_assert_eq!(found.faults, [], "{}", markdown);
        let mut required = found.destinations.iter().filter(|it| it.form != Form::Tentative);
        prop_assert!(required.all(|it| it.text.contains(':') || it.text.starts_with(['#', '/', '?'])), "{markdown}");
    }

    #[test]
    fn any_text_keeps_its_letters(words in noise()) {
        let html = html_escape::encode_text(&words);
        for html in [paragraph(&html), html.into_owned()] {
            prop_assert_eq!(letters(&blocks(&to_markdown(&html, &|_| None), &|_| None)), letters(&html));
        }
    }
}
