//! Ledgers hold hashes of `canonical`'s output. A change that makes a test here fail breaks them all.

use super::canonical;

fn block(html: &str) -> String {
    format!("<!-- wp:html -->\n{html}\n<!-- /wp:html -->")
}

#[test]
fn the_output_is_pinned() {
    let html = " <!-- wp:core/heading {\"level\":3, \"anchor\":\"a\",\"z\":{},\"b\":[1.0,\"&amp;--\"]} -->\r\n\
        <H3 id='a' class=\"wp-block-heading z b\">It&#39;s\n  &#91;1] &copy;&nbsp;<br/> &lt; \"2\"</H3><!-- /wp:heading -->\n\n\
        <!-- wp:spacer --><!-- /wp:spacer --><!-- a -- b --><pre> a\n\n b</pre>\n\nc\n<script>1<2</script>\n";
    let pinned = r#"<!-- wp:heading {"b":[1,"\u0026\u002d\u002d"],"level":3,"z":[]} -->
<h3 class="b z" id="a">It's [1] ©&nbsp;<br>&lt; "2"</h3>
<!-- /wp:heading -->
<!-- wp:spacer /-->
<!-- a - b --><pre> a

 b</pre>

c
<script>1<2</script>"#;
    assert_eq!(canonical(html), pinned);
}

#[track_caller]
fn assert_pinned(pairs: &[(&str, &str)]) {
    for (html, pinned) in pairs {
        assert_eq!(canonical(html), *pinned, "for {html:?}");
    }
}

#[test]
fn the_form_of_text_and_unfinished_tags_is_pinned() {
    assert_pinned(&[
        ("", ""),
        ("plain  text ", "plain  text"),
        ("a & b &bogus; &copy &#x5b; &notit;", "a &amp; b &amp;bogus; © [ ¬it;"),
        ("\u{feff}a\r\nb\rc\u{0}\u{1}\u{c}\u{7f}", "\u{feff}a\nb\nc\u{7f}"),
        ("a <b c=\"&amp;", "a &lt;b c=\"&amp;"),
        ("<p>a</p> 1 < 2 <x", "<p>a</p> 1 &lt; 2 &lt;x"),
    ]);
}

#[test]
fn the_form_of_tags_and_attributes_is_pinned() {
    assert_pinned(&[
        ("<A Z=1 b z=2 c='\"<&\u{1}'/></A >", "<a b=\"\" c=\"&quot;&lt;&amp;\" z=\"1\"></a>"),
        ("<a class=\" \" rel=\"noopener\" style=\" ; \" title=\"\">", "<a title=\"\">"),
        ("<a rel=\"b noopener a b\" style=\" top: 0 ;;left:1\">", "<a rel=\"a b\" style=\"top: 0;left:1\">"),
        ("<p class=\"wp-has-aspect-ratio wp-embed-aspect-4-3 wp-block-list x\">", "<p class=\"x\">"),
        (
            "<style>a>b{}</style><iframe><b>&amp;</iframe><title><b></title>",
            "<style>a>b{}</style><iframe><b>&amp;</iframe><title>&lt;b&gt;</title>",
        ),
    ]);
}

#[test]
fn the_form_of_comments_is_pinned() {
    assert_pinned(&[
        ("<!---->a<!-- - -->b<!--&lt;-- & -->", "a<!-- - -->b<!--&lt;- &amp; -->"),
        ("<!DOCTYPE html><?php echo 1 ?><![CDATA[a]]>", "<!--html--><!--php echo 1 --><!--[CDATA[a]]-->"),
        ("<!-- wp:Bad --><!--wp:a-->", "<!-- wp:Bad --><!--wp:a-->"),
    ]);
}

#[test]
fn the_form_of_blank_space_is_pinned() {
    assert_pinned(&[
        ("<p> a \n b </p>\n\n<p>c</p>", "<p> a \n b </p>\n\n<p>c</p>"),
        (
            "<!-- wp:a --><p> a \n b </p>\n<em> c </em> <br> d<!-- /wp:a -->",
            "<!-- wp:a -->\n<p>a b</p><em> c </em><br>d\n<!-- /wp:a -->",
        ),
        (
            "<!-- wp:a --><pre>\n a<br>b </pre><textarea>\n\n c</textarea><!-- /wp:a -->",
            "<!-- wp:a -->\n<pre> a\nb </pre><textarea>\n\n c</textarea>\n<!-- /wp:a -->",
        ),
        (
            "<!-- wp:a --><section> a </section> <td> b </td><!-- /wp:a -->",
            "<!-- wp:a -->\n<section> a </section><td>b</td>\n<!-- /wp:a -->",
        ),
    ]);
}

#[test]
fn the_form_of_block_attributes_is_pinned() {
    assert_pinned(&[
        (
            "<!-- wp:heading {\"level\":2,\"anchor\":\"a\",\"className\":\"wp-block-heading\"} /-->",
            "<!-- wp:heading /-->",
        ),
        (
            "<!-- wp:list {\"ordered\":false} /--><!-- wp:list {\"ordered\":true} /-->",
            "<!-- wp:list /-->\n<!-- wp:list {\"ordered\":true} /-->",
        ),
        (
            "<!-- wp:table {\"hasFixedLayout\":true,\"className\":\"b a\"} /-->",
            "<!-- wp:table {\"className\":\"a b\"} /-->",
        ),
        (
            "<!-- wp:my/b {\"b\":{\"d\":1.5,\"c\":2e3},\"a\":\"&lt;é/>\"} /-->",
            "<!-- wp:my/b {\"a\":\"\\u003cé/\\u003e\",\"b\":{\"c\":2000,\"d\":1.5}} /-->",
        ),
        (
            "<!-- wp:a {broken} -->b<!-- /wp:a --><!-- /wp:c -->",
            "<!-- wp:a {broken} -->\nb\n<!-- /wp:a -->\n<!-- /wp:c -->",
        ),
    ]);
}

#[test]
fn respellings_are_the_same() {
    let pairs = [
        ("a & b &bogus; it&#39;s &#91;", "a &amp; b &amp;bogus; it&#039;s ["),
        ("a < b", "a &lt; b"),
        ("a <b", "a &lt;b"),
        ("a<br/>b\u{1}", "a<br />b"),
        ("<a title='t' href=\"?a&b\">c</a>", "<a href=\"?a&amp;b\" title=\"t\">c</a>"),
        ("<p style=\"color: red; top:0;\">", "<p style=\"color: red;top:0\">"),
        ("<a target=\"_blank\">", "<a target=\"_blank\" rel=\"noopener\">"),
        ("<a rel=\"nofollow\">", "<a rel=\"nofollow noopener\">"),
        ("<!-- a -- b & c --->", "<!-- a - b &amp; c -->"),
        (" a\r\nb\r\n", "a\nb"),
        (
            "<!-- wp:core/a { \"b\": \"c&d\", \"e\": {} } /-->",
            r#"<!-- wp:a {"e":[],"b":"c\u0026amp;d"} /-->"#,
        ),
        ("<!-- wp:a {} /-->\n\n\n<!-- wp:b /-->", "<!-- wp:a /--><!-- wp:b /-->"),
        (
            r#"<!-- wp:list {"className":"wp-block-list"} --><ul class="wp-block-list"></ul><!-- /wp:list -->"#,
            "<!-- wp:list -->\n<ul>\n</ul>\n<!-- /wp:list -->",
        ),
    ];
    for (sent, stored) in pairs {
        assert_eq!(canonical(sent), canonical(stored));
    }
}

#[test]
fn real_changes_differ() {
    let pairs = [
        ("a b", "ab"),
        ("a b", "a&nbsp;b"),
        ("<em>a</em> b", "<em>a</em>b"),
        ("1 < 2 > 0", "1  0"),
        ("Vec<T>", "Vec"),
        ("&lt;b&gt;", "<b>"),
        ("<a href=\"#fn:1\">", "<a href=\"1\">"),
        ("<a rel=\"nofollow\">", "<a>"),
        ("<img srcset=\"a 2x\">", "<img>"),
        ("a<iframe src=\"b\"></iframe>", "a"),
        ("<script>a</script>", "a"),
        ("<pre>a  b</pre>", "<pre>a b</pre>"),
        ("<pre><code>a\n</code></pre>", "<pre><code>a</code></pre>"),
        ("<!--more-->", ""),
        ("<!-- wp:a {\"b\":1} /-->", "<!-- wp:a {\"b\":2} /-->"),
        ("<!-- wp:a {\"anchor\":\"b\"} /-->", "<!-- wp:a /-->"),
        ("<h2 id=\"a\">", "<h2 id=\"b\">"),
    ];
    for (sent, stored) in pairs {
        assert_ne!(canonical(sent), canonical(stored));
        assert_ne!(canonical(&block(sent)), canonical(&block(stored)));
    }
    assert_ne!(canonical("a\nb"), canonical("a\n\nb"), "classic content makes paragraphs of blank lines");
}
