use super::{SAMPLE, resolve};
use crate::model::render::{blocks, delimiter, plain, scan, source, text};

/// The HTML on one line, without block comments.
pub fn html(markdown: &str) -> String {
    let markup = blocks(markdown, &resolve);
    let delimiters: Vec<_> = delimiter::all(&markup).map(|delimiter| delimiter.span).collect();
    source::replace(&markup, &delimiters, |_| String::new()).replace('\n', "")
}

pub fn names(markdown: &str) -> String {
    let markup = blocks(markdown, &resolve);
    let opened = delimiter::all(&markup).filter(|delimiter| delimiter.role != delimiter::Role::Closes);
    Vec::from_iter(opened.map(|delimiter| delimiter.name)).join(" ")
}

#[track_caller]
pub fn assert_words(cases: &[(&str, &str)]) {
    for (markdown, words) in cases {
        assert_eq!(html(markdown), format!("<p>{words}</p>"), "{markdown}");
    }
}

/// `tests/blocks/run` opens the same sample in Gutenberg.
#[test]
fn every_construct() {
    insta::assert_snapshot!(blocks(SAMPLE, &resolve));
}

#[test]
fn only_a_hard_break_is_a_break() {
    assert_words(&[
        ("warm\nbread", "warm bread"),
        ("warm  \nbread", "warm<br>bread"),
        ("温かい\n麺", "温かい麺"),
    ]);
}

#[test]
fn shortcodes_run_only_where_they_are_typed_as_prose() {
    assert_words(&[
        (r#"[gallery ids="1,2"]"#, r#"[gallery ids="1,2"]"#),
        (r#"[video src="https://example.com/a.mp4"]"#, r#"[video src="https://example.com/a.mp4"]"#),
        ("[embed]https://example.com/a[/embed]", "[embed]https://example.com/a[/embed]"),
        (r"\[gallery] &#91;gallery] \[a\]", "&#91;gallery] &#91;gallery] &#91;a]"),
        (r"\\[gallery]", r"\[gallery]"),
        ("`[gallery]` <code>[gallery]</code>", "<code>&#91;gallery]</code> <code>&#91;gallery]</code>"),
        (r#"a <img alt="[gallery]" src="x">"#, "a <img alt=\"&#91;\u{2060}gallery]\" src=\"x\">"),
    ]);
    assert_eq!(
        html("<pre>\n[gallery]\nhttps://youtu.be/a\n</pre>"),
        "<pre>&#91;gallery]https:&#47;&#47;youtu.be/a</pre>"
    );
}

#[test]
fn prose_in_angle_brackets_is_text() {
    assert_words(&[
        ("Vec<T> and Map<K, V>", "Vec&lt;T&gt; and Map&lt;K, V&gt;"),
        ("Option<U> or <your-name>", "Option&lt;U&gt; or &lt;your-name&gt;"),
        ("the <script> tag, <img> and </div>", "the &lt;script&gt; tag, &lt;img&gt; and &lt;/div&gt;"),
        ("<T>", "&lt;T&gt;"),
        ("a <u>b</u> <my-tag>c</my-tag><br>d", "a <u>b</u> <my-tag>c</my-tag><br>d"),
        ("a <span class=\"b\">c", "a <span class=\"b\">c</span>"),
    ]);
}

#[test]
fn tex_is_intact_and_prices_are_prose() {
    assert_words(&[
        (r"$a*b*c$ and $\{x\}_1, y_2$", r"$a*b*c$ and $\{x\}_1, y_2$"),
        (r"\(a<b\) \[\frac{a}{b}\]", r"\(a&lt;b\) \&#91;\frac{a}{b}\]"),
        ("$$\na\n=\nb\n+ c \\\\\n$$", r"$$a=b+ c \\$$"),
        (r"\begin{align*}\{a*b\} \\ c*d\end{align*}", r"\begin{align*}\{a*b\} \\ c*d\end{align*}"),
        ("\\begin{equation}\na\n=\nb\n+ c\\,\n\\end{equation}", r"\begin{equation}a=b+ c\,\end{equation}"),
        (r"\begin{align} is *open*", r"\begin{align} is <em>open</em>"),
        ("**$5** or *$10*, $5-$6", "<strong>$5</strong> or <em>$10</em>, $5-$6"),
        ("$5 for `$x`", "$5 for <code>$x</code>"),
    ]);
    assert!(html("> $$\n> a * b\n> $$").contains("<p>$$a * b$$</p>"));
}

#[test]
fn kramdowns_attributes_are_left_out() {
    assert_words(&[
        ("a\n{: .notice}", "a"),
        ("{:.box-note #top}\r\na", "a"),
        ("[a](/b){:target=\"_blank\"} `c`{: .path}.", r#"<a href="/b">a</a> <code>c</code>."#),
        (
            "`a{: .wide}` *b*{:?} (c){:.2} d {: .wide}",
            "<code>a{: .wide}</code> <em>b</em>{:?} (c){:.2} d {: .wide}",
        ),
        ("{% raw %}*a*{: .wide} {{ b.c }}{% endraw %}", "<em>a</em> {{ b.c }}"),
    ]);
    assert_eq!(names("![a](<red kite.png>){: loading='lazy' }"), "image");
    assert!(html("```\n{: .wide}\n```").contains("{: .wide}"));
    assert_eq!(html("<div markdown=\"1\">\n\n*a*\n\n</div>"), "<div><p><em>a</em></p></div>");
}

#[test]
fn bare_addresses_become_links() {
    let link = |url: &str| format!("<a href=\"{url}\">{url}</a>");
    assert_words(&[
        ("(https://example.com/a_(b)).", &format!("({}).", link("https://example.com/a_(b)"))),
        ("https://example.com/__init__.py", &link("https://example.com/__init__.py")),
        ("见https://example.com/a。好", &format!("见{}。好", link("https://example.com/a"))),
        ("https://www.youtube.com/@channel", &link("https://www.youtube.com/@channel")),
        ("<https://youtu.be/a>", &link("https://youtu.be/a")),
        ("www.example.com main.rs", "<a href=\"http://www.example.com\">www.example.com</a> main.rs"),
        ("a@example.com", "<a href=\"mailto:a@example.com\">a@example.com</a>"),
        (r"see https\://example.com", "see https://example.com"),
        (r"https\://youtu.be/a", "https:&#47;&#47;youtu.be/a"),
    ]);
    assert_eq!(names("https://youtu.be/a"), "embed");
}

#[test]
fn destinations_are_resolved() {
    let image = r#"<img src="https://example.com/uploads/kite.png" alt="A b" class="wp-image-7"/>"#;
    assert_eq!(
        html("![A *b*](<red kite.png>)"),
        format!(r#"<figure class="wp-block-image size-full">{image}</figure>"#)
    );
    assert!(
        html("![](red%20kite.png#alignleft)")
            .starts_with(r#"<figure class="wp-block-image alignleft size-full"#)
    );
    assert_eq!(
        html("<img src='red kite.png' width=5>"),
        r#"<img src="https://example.com/uploads/kite.png" width="5">"#
    );
    assert_words(&[("[a][r]\n\n[r]: soup.md#stock", r#"<a href="https://example.com/soup/#stock">a</a>"#)]);
}

#[test]
fn raw_html_is_balanced() {
    assert_eq!(names("<div>\n\na\n\n- b\n\n</div>\n\nc"), "html paragraph");
    assert_eq!(html("<div>\n\na</div>\n\nb"), "<div>a</div><p>b</p>");
    assert_eq!(html("<div>\n\na"), "<div></div><p>a</p>");
    assert_eq!(html("</div>\n\n<table><tr><td>a"), "<table><tbody><tr><td>a</td></tr></tbody></table>");
    assert_eq!(names("a <div>b</div>"), "html");
    assert_eq!(
        html("<script>\nif (a < b[0]) c('&amp;')\n</script>"),
        "<script>if (a < b[0]) c('&amp;')</script>"
    );
}

#[test]
fn comments_are_dropped_and_markers_kept() {
    assert_eq!(
        html("<!-- secret -->\n\na<!-- secret -->\n\n<div><!-- secret --></div>"),
        "<p>a</p><div></div>"
    );
    assert_eq!(
        names("a <!-- more --> b\n\n<!--nextpage-->\n\n<!-- more to do -->"),
        "paragraph more paragraph nextpage"
    );
}

#[test]
fn block_markup_passes_through_unchanged() {
    let markup = "<!-- wp:my/box {\"a\": \"*b*\"} -->\n<div>\n\n    *a*  <img src=\"no such.png\">\n```\n</div>\n<!-- /wp:my/box -->";
    let rendered = blocks(&format!("a\n{markup}\nb"), &resolve);
    assert!(rendered.contains(&format!("\n\n{markup}\n\n")), "{rendered}");
    assert_eq!(names(&format!("{markup}\n\n{markup}\n# b")), "my/box my/box heading");
    assert_eq!(names("<!-- wp:a /--><!-- wp:b /-->"), "a b");
    assert_eq!(names("```\n<!-- wp:a /-->\n```\n\n    <!-- wp:a /-->"), "code code");
}

#[test]
fn raw_wrappers_are_dropped() {
    assert_words(&[(
        "a {% raw %}{{<img src=\"*x*\">}}{% endraw %} *b*",
        "a {{&lt;img src=&#34;*x*&#34;&gt;}} <em>b</em>",
    )]);
    assert_eq!(plain(&html("{% raw %}\n```\n{{ a.b }}\n```\n{% endraw %}")), "{{ a.b }}");
    assert_words(&[("`{% raw %}`", "<code>{% raw %}</code>")]);
}

#[test]
fn footnotes_are_numbered_by_first_mark() {
    let html = html("a[^z] b[^Y] c[^z]\n\n[^y]: second\n[^z]: first\n[^x]: unused");
    assert_eq!(plain(&html), "a1 b2 c1first ↩\u{fe0e}second ↩\u{fe0e}");
    assert_eq!(html.matches("id=\"fnref-1\"").count(), 1);
}

#[test]
fn braces_in_a_heading_are_words_unless_they_name_an_id() {
    assert_eq!(html("# Set {a, b}"), r#"<h1 class="wp-block-heading" id="set-a-b">Set {a, b}</h1>"#);
    assert_eq!(html("# Set {#my_id}"), r#"<h1 class="wp-block-heading" id="my_id">Set</h1>"#);
}

#[test]
fn deep_nesting_keeps_its_text() {
    for opener in ["> ", "- ", "<div>", "<li><dd>", "*a "] {
        assert!(
            blocks(&format!("{}end{}", opener.repeat(3000), " a*".repeat(3000)), &resolve).contains("end")
        );
    }
}

#[test]
fn text_and_plain() {
    assert_eq!(
        text(r#"Vec<T> & "crème" [gallery] it's \n"#),
        r#"Vec&lt;T&gt; &amp; "crème" &#91;gallery] it's \n"#
    );
    assert_eq!(plain("<em>Salt</em> &amp; it&#039;s <!-- a -->&hellip; 1 < 2"), "Salt & it's … 1 < 2");
}

#[test]
fn names_what_the_filter_strips() {
    let html = "<p><svg></svg><IFRAME></IFRAME><iframe></iframe><code>&lt;script&gt;</code></p>";
    let filtered = |body: &str| Vec::from_iter(scan(body).filtered_tags);
    assert_eq!(filtered(html), ["iframe", "svg"]);
    assert_eq!(filtered(&format!("<!-- wp:html -->\n{html}\n<!-- /wp:html -->")), ["iframe", "svg"]);
    assert_eq!(filtered("Pick <input type='text'>, not <select> or `<form>`.\n\n    <script>"), ["input"]);
    assert!(filtered(SAMPLE).is_empty());
}

#[test]
fn a_withheld_link_shows_nothing_of_its_destination() {
    use crate::model::render::{Target, blocks};
    let resolve = |destination: &str| (destination == "secret.md").then(Target::withheld);
    let pasted = |tag| format!("<!-- wp:my/box -->\n<p>{tag}a</a></p>\n<!-- /wp:my/box -->");
    for (body, same) in [
        ("See [*the* plan](secret.md 'Secret').", "See *the* plan."),
        ("See [it][r].\n\n[r]: secret.md 'Secret'", "See it."),
        ("[![A cup](cup.png)](secret.md 'Secret')", "![A cup](cup.png)"),
        ("a [![A cup](cup.png)](secret.md)", "a ![A cup](cup.png)"),
        ("a <a class=\"b\" href=\"secret.md\" title=\"Secret\">c</a>", "a <a class=\"b\">c</a>"),
        ("<div><a href=' secret.md' aria-label='Secret'>c</a></div>", "<div><a>c</a></div>"),
        (&pasted("<a href=\"secret.md\" title=\"Secret\">"), &pasted("<a>")),
    ] {
        assert_eq!(blocks(body, &resolve), blocks(same, &resolve));
    }
}
