use std::time::Instant;

use super::blocks::{assert_words, html, names};
use super::resolve;
use crate::model::render::{Form, Math, Usage, blocks, blocks_with, plain, scan};
use crate::support::problem::line_at;

const KITE: &str = r#"<img src="https://example.com/uploads/kite.png""#;

#[track_caller]
pub fn assert_holds(cases: &[(&str, &str)]) {
    for (markdown, part) in cases {
        assert!(html(markdown).contains(part), "{markdown}\n{}", html(markdown));
    }
}

pub fn warned(markdown: &str) -> Vec<usize> {
    scan(markdown).warnings.iter().map(|warning| line_at(markdown, warning.offset)).collect()
}

#[test]
fn prose_that_resembles_a_dialect_stays_prose() {
    for prose in [
        "50%% off and 20%% more",
        "5 %% 2 is 1 and 7 %% 2 is 1",
        "x[[i]] and [[1, 2]] and [[ -f a ]]",
        "match ^[a-z]+ or x^[1]",
        "at 10:100:20, in std::link::x, a:b:c",
        "[sic] (see a b.c) {a, b}",
        "[a](b c) and [d](no such file.pdf)",
        "[[[a]]]",
        "!!! what a day",
        "import taxes from China",
        "价格*（含税）和运费*（另计）",
        "$HOME/$USER",
        "a[i]{x=1}",
        "{.a}",
        "2 ^100000",
        "see ^thread",
        "(==) and (/=) and (==), «==» or «==»",
        "Если х==у и а==б",
        "a == b and c == d",
        "if x==1 or y==2, or p ==q and r==s",
        "=== Title === and YQ== or Yg==",
        "==so far ==, and (a ==b)",
    ] {
        assert_eq!(html(prose), format!("<p>{prose}</p>"));
        assert_eq!(
            (scan(prose).warnings, scan(prose).faults, scan(prose).formulas),
            (vec![], vec![], vec![]),
            "{prose}"
        );
    }
}

#[test]
fn code_is_left_alone() {
    let code = "%%a%%\n::: tip\n:::\n!!! note\n[[b]] ![c](d e.png =3x) :tea: **注：**水\n|a|\n|-|\n|b|c|\n: d\n[e f=\"*\"]\nimport a from 'b'";
    let markdown = format!("```\n{code}\n```");
    assert_eq!(plain(&blocks(&markdown, &resolve)).trim(), code);
    assert_eq!(warned(&markdown), [0; 0]);
    assert_words(&[(
        "`%%a%%` <code>%%b%% [[Soup#Stock]]</code>",
        "<code>%%a%%</code> <code>%%b%% &#91;&#91;Soup#Stock]]</code>",
    )]);
}

#[test]
fn shortcodes_are_stored_as_typed() {
    for typed in [
        "[my_csv]a,b\n1,2\n[/my_csv]",
        "[code lang=\"py\"]\ndef __init__(a):\n    return a < 2 * 3 * 4\n\n# <b> & \\\\\n[/code]",
        "[code]<div>[/code]",
    ] {
        assert_eq!(
            blocks(typed, &resolve),
            format!("<!-- wp:shortcode -->\n{typed}\n<!-- /wp:shortcode -->")
        );
    }
    for typed in [
        r#"a [button label="2*3*4" path='/_a_/' dir=c:\_b "d*e*"] c"#,
        r"a [latex]a_1 \\ b_*c*[/latex]",
        r"[eq]\sum_*a*[/eq]",
    ] {
        assert_words(&[(typed, typed)]);
    }
    assert!(blocks("> [code]\n> a\n>   b\n> [/code]", &resolve).contains("[code]\na\n  b\n[/code]"));
    assert_eq!(names("Run:\n[code]\n<!-- wp:a /-->\n[/code]\nDone."), "paragraph shortcode paragraph");
    assert_eq!(scan("[code]\n<<<<<<< HEAD\n[/code]").faults.len(), 1);
}

#[test]
fn a_shortcode_can_hold_markdown() {
    assert_holds(&[
        ("[note]a *b*[/note] [see *this*]", "[note]a <em>b</em>[/note] [see <em>this</em>]"),
        ("[box]\n\n*a*\n\n[/box]", "<em>a</em>"),
        ("[box]\n**a**\n[/box]", "<strong>a</strong>"),
    ]);
    assert_eq!(warned("[box]\n- a\n[/box]"), [1]);
}

#[test]
fn comments_stay_private_and_are_reported() {
    for (markdown, shown) in [
        ("a %%b%% c", "<p>a  c</p>"),
        ("a\n%% b %%\nc", "<p>a c</p>"),
        ("in 2024%%check%%", "<p>in 2024</p>"),
        ("5%% off %%b%%", "<p>5%% off</p>"),
        ("%%\n# b\n\n```\n%%\n```\n<div>![b](b.png)</div>\n%%\n\nc", "<p>c</p>"),
        ("<div>a%%b%%<code>%%c%%</code></div>", "<div>a<code>%%c%%</code></div>"),
        ("a %%b\n\nc%% d", "<p>a  d</p>"),
        ("a %%b\n\n# c\n\n- d.%% e", "<p>a  e</p>"),
        ("a {/* b */}", "<p>a</p>"),
        ("<div>a{/* b */}</div>", "<div>a</div>"),
        ("*[TLA]: Three letters\n\nA TLA", "<p>A TLA</p>"),
        (
            "import A from './a'\nimport { B,\n  C } from \"b\";\nexport const d = {\n  e: 1 }\n\nf",
            "<p>f</p>",
        ),
    ] {
        assert_eq!(html(markdown), shown);
        assert!(!warned(markdown).is_empty() && scan(markdown).destinations.is_empty(), "{markdown}");
    }
    for markdown in [
        "!!! note\n\n    a %%secret%%",
        "| a |\n|---|\n| `x|y` %%secret%% |",
        "| a |\n|---|\n| x |%%secret%% |",
        "[a](https://example.com \"b %%secret%%\")",
        "[box]\na %%secret%%\n[/box]",
        "[box]\na <!-- secret -->\n[/box]",
        "a {::comment}\n\nsecret\n{:/comment} b {::comment}secret{:/}",
        "a\n[//]: # (secret)",
    ] {
        assert!(!html(markdown).contains("secret"), "{markdown}");
    }
    assert_eq!(warned("%%a\nb%%\n\n%%c%% <Chart data={d} />"), [1, 4, 4]);
}

#[test]
fn a_comment_that_could_be_published_stops_the_post() {
    for markdown in [
        "a\n\n%%\nno end",
        "a %% secret\n\nsecret %% b",
        "a %%secret %%b",
        "a %%secret\n\n    secret%%",
        "50%% off %% secret %% b",
        "a <!-- secret\n\nsecret --> b",
        "- a <!-- secret\n- secret -->",
        "a {::comment} secret",
    ] {
        assert_eq!(scan(markdown).faults.len(), 1, "{markdown}");
    }
    for prose in
        ["Use %%time or %%bash.", "%%d and\n\n%%s", "It ends in %%EOF.", "x %% y", "<!-- and\n\n`-->`"]
    {
        let prose = format!("So: {prose}");
        assert_eq!(scan(&prose).faults, [], "{prose}");
        assert_eq!(html(&prose).matches("%%").count(), prose.matches("%%").count(), "{prose}");
    }
}

#[test]
fn lines_for_other_tools_are_not_shown() {
    for (markdown, same) in [
        ("a\n{.note #b}", "a"),
        ("| a |\n|-|\n| b |\n{class=\"wide\"}", "| a |\n|-|\n| b |"),
        ("{::options parse_block_html=\"true\" /}\n\na", "a"),
        ("a\n\n<!-- truncate -->\n\nb", "a\n\n<!--more-->\n\nb"),
        ("> Hot.\n{: .prompt-danger }\n\na", "> [!danger]\n> Hot.\n\na"),
        ("> a\n> - b\n> {: .prompt-tip }", "> [!tip]\n> a\n> - b"),
        ("a\n{: .prompt-tip }", "a"),
        ("> ---\n{: .prompt-tip }", "> ---"),
        ("## Stock\n{: #broth}\n\na", "## Stock {#broth}\n\na"),
        (
            "<img src=\"https://a.example/a.png\" srcset=\"a@2x.png 2x\">",
            "<img src=\"https://a.example/a.png\">",
        ),
    ] {
        assert_eq!((html(markdown), warned(markdown)), (html(same), vec![]), "{markdown}");
    }
}

#[test]
fn an_id_is_left_out_only_at_the_end_of_a_block() {
    let marked = "A thought. ^ab12cd\n\n- b ^0c9f3e\n- c";
    assert_eq!((html(marked), warned(marked)), (html("A thought.\n\n- b\n- c"), vec![1, 3]));
    for kept in [
        "main ^3f2a9c\n*to* list",
        "$$\nx ^3f2a9c\n$$",
        "A <code>log ^3f2a9c\n</code>",
        "a\n ^3f2a9c\nb",
        "a \\^3f2a9c",
    ] {
        assert!(html(kept).contains("^3f2a9c") && warned(kept).is_empty(), "{kept}");
    }
}

#[test]
fn tex_is_kept_from_typography() {
    let tex = r#"$a, ..., 2x3 \text{"on"} :) 8-) b$"#;
    let stored = html(tex);
    assert_eq!(plain(&stored), tex);
    assert!(!["...", "2x3", "\"", " :)", " 8-)"].iter().any(|it| stored.contains(it)), "{stored}");
}

#[test]
fn tex_that_would_not_be_drawn_as_meant_is_reported() {
    assert_eq!(warned("$$\na \\\\\n\nb\n$$\n\n```\n$$\n```\n\n$$\nc\n$$"), [1, 5]);
    assert_eq!(warned("$a\\_i$\n\n$\\\\{b\\\\}$\n\n$c^\\*$"), [1, 3, 5]);
    assert_eq!(warned(r"$\text{a\_b} + \{c\}$ and $$a \\{b} \\_c$$"), [0; 0]);
}

#[test]
fn what_other_tools_take_for_a_block_is_reported() {
    assert_eq!(warned("##Soup\n\n#\u{a0}a\n\n| a | b |\n| c | d |\n\n```mermaid\na\n```"), [1, 3, 5, 8]);
    assert_eq!(warned("#tea is a tag\n\n\\##a\n\n|x| is small\n|y| is not"), [0; 0]);
}

#[test]
fn tags_that_a_browser_would_hide_are_hidden_or_reported() {
    assert_words(&[("On <nobr>May 1</nobr>", "On <nobr>May 1</nobr>")]);
    let filtered = scan("On <nobr>May 1</nobr> <marquee>==only==</marquee>").filtered_tags;
    assert_eq!(Vec::from_iter(filtered), ["marquee", "nobr"]);
    assert_eq!(
        warned("Vec<T>\n\nA <fancybox>b</fancybox> <fancybox>c</fancybox>\n\nA <code><d></d></code>"),
        [3]
    );
}

#[test]
fn no_word_of_a_table_is_dropped() {
    assert_holds(&[
        ("|a|b|\n|-|-|\n| $P(A|B)$ | `c|d\\|e` |", "<td>$P(A|B)$</td><td><code>c|d|e</code></td>"),
        ("| `a|b` | c |\n|-|-|", "<th><code>a|b</code></th>"),
        ("|a|b|\n|-|-|\n| $5 | 6$ |", "<td>$5</td><td>6$</td>"),
        ("|a|b|\n|-|-|\n| [[Soup#Stock|c]] | d |", ">c</a></td><td>d</td>"),
        ("|a|b|\n|-|-|\n| c | d | e |", "<td>d | e</td>"),
    ]);
    assert_eq!(warned("|a|b|\n|-|-|\n|c|d|e|\n|`f|g`|h| |"), [3]);
}

#[test]
fn wiki_links_count_when_they_are_found() {
    let link = |words: &str| format!("<a href=\"https://example.com/soup/#stock\">{words}</a>");
    assert_words(&[
        ("[[Soup#Stock|a_b_]]", &link("a_b_")),
        ("[[Soup#Stock]]", &link("Soup &gt; Stock")),
        ("[[Soup#Stock|a]][^none]", &(link("a") + "[^none]")),
        ("[[#Two words]]", "<a href=\"#two-words\">Two words</a>"),
        ("[[gallery]] ![[none.png]]", "[[gallery]] ![[none.png]]"),
    ]);
    let found = scan("[[A b#^c|d]] ![[e.png|3]] [f](g h.pdf)").destinations;
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| (it.text.as_str(), it.usage, it.form))),
        [
            ("A b", Usage::Link, Form::Wiki),
            ("e.png", Usage::Image, Form::Wiki),
            ("g h.pdf", Usage::Link, Form::Tentative)
        ]
    );
}

#[test]
fn bold_beside_wide_punctuation() {
    assert_words(&[
        ("**注意：**水要烧开。", "<strong>注意：</strong>水要烧开。"),
        ("これは**「麺」**です", "これは<strong>「麺」</strong>です"),
        ("~~太贵了。~~不买", "<s>太贵了。</s>不买"),
        ("**국수(면)**는", "<strong>국수(면)</strong>는"),
        ("用**`a`**吧", "用<strong><code>a</code></strong>吧"),
        ("**一：**二**三**。**四**", "<strong>一：</strong>二<strong>三</strong>。<strong>四</strong>"),
    ]);
}

#[test]
fn highlights() {
    let mark = |words: &str| format!("<mark class=\"mark\">{words}</mark>");
    assert_words(&[
        ("==Warm== the pot (==twice==).", &format!("{} the pot ({}).", mark("Warm"), mark("twice"))),
        ("a ==**b** and\nc==, ==d", &format!("a {}, ==d", mark("<strong>b</strong> and c"))),
        ("**==a==** ==`b`==", &format!("<strong>{}</strong> {}", mark("a"), mark("<code>b</code>"))),
        ("水要==烧开==。", &format!("水要{}。", mark("烧开"))),
        ("\\==a== `==b==`", "==a== <code>==b==</code>"),
    ]);
}

#[test]
fn sizes_in_every_spelling() {
    for markdown in [
        "![a](red kite.png =320x)",
        "![a](<red kite.png> =320)",
        "![a|320](red kite.png)",
        "![[red kite.png|a|320]]",
        "![a](red%20kite.png){width=320px}",
        "![a](red kite.png){: width=\"320\"}",
        "![a](red kite.png){: w=\"320\" }",
    ] {
        assert_eq!(html(markdown), format!("<p>{KITE} alt=\"a\" class=\"wp-image-7\" width=\"320\"/></p>"));
        assert_eq!(warned(markdown), [0; 0]);
    }
    assert_holds(&[
        ("![](red kite.png \"Up\" =3x2)", "width=\"3\" height=\"2\"/><figcaption"),
        ("![Summer | 2024](red kite.png)", "alt=\"Summer | 2024\""),
        ("![](a.png){width=50%}", "style=\"flex-basis:50%\"><figure class=\"wp-block-image\">"),
        ("![](a.png){#fig}", "<span id=\"fig\"></span><figure"),
        ("![](a.png){width='1\" onload=\"a'}", "alt=\"\"/>"),
    ]);
}

#[test]
fn video_audio_and_embeds() {
    for (markdown, name) in [
        ("![A clip](clip.mp4)", "video"),
        ("![[clip.mp4]]", "video"),
        ("https://example.com/a.mp3?b", "audio"),
        ("![](https://youtu.be/a)", "embed"),
        ("https://twitter.com/_a_/status/1", "embed"),
        ("https://soundcloud.com/a/b", "embed"),
        ("https://soundcloud.com/a", "paragraph"),
        ("https://soundcloud.com.example.com/a/b", "paragraph"),
        ("![](https://a.smugmug.com/b.jpg)", "image"),
    ] {
        assert_eq!(names(markdown), name, "{markdown}");
    }
}

#[test]
fn pandocs_extras() {
    assert_holds(&[
        ("## Two {#b .c}", "<h2 class=\"wp-block-heading c\" id=\"b\">Two</h2>"),
        ("## The set {x=1}", ">The set {x=1}</h2>"),
        (
            "[a](/b){.c target=_blank} `d`{.py}",
            "<a href=\"/b\" class=\"c\" target=\"_blank\">a</a> <code>d</code></p>",
        ),
        ("[a *b*]{.c} [d]", "<span class=\"c\">a <em>b</em></span> [d]"),
        (
            "Rye\n: A *grain*\n\nOat\n: B\n:tea:",
            "<dl><dt>Rye</dt><dd>A <em>grain</em></dd><dt>Oat</dt><dd>B 🍵</dd></dl>",
        ),
        ("a^[One *b* [c].] d[^e]\n\n[^e]: Two", "<span id=\"fn-1\">One <em>b</em> [c]. <a"),
        ("a^[One] d[^e]\n\n[^e]: Two", "<span id=\"fn-2\">Two"),
        (":+1::tea: \\:tea: :no-such:", "👍🍵 :tea: :no-such:"),
    ]);
}

#[test]
fn markdown_in_html_or_block_markup_is_reported() {
    assert_eq!(
        warned("<center>\n**a**\n</center>\n\n<!-- wp:a -->\n<div>\n[b](c)\n</div>\n<!-- /wp:a -->"),
        [1, 7]
    );
    assert_eq!(warned("<pre>\n**a**\n</pre>\n\n<p>2 * 3 * 4, a[0](b)</p>"), [0; 0]);
}

#[test]
fn mathml() {
    let shown = |markdown: &str| blocks_with(Math::MathMl, markdown, &resolve);
    assert!(shown("$a^2$ for $5").contains("<p><math><msup><mi>a</mi><mn>2</mn></msup></math> for $5</p>"));
    for displayed in ["$$\na\n$$", r"\[ \pi \]", "\\begin{align}\na &= b\n\\end{align}"] {
        assert!(shown(displayed).contains("<math display=\"block\">"), "{displayed}");
    }
    let nested = |command: &str, count| format!("${}a$", command.repeat(count));
    assert!(shown(&nested(r"\sqrt ", 300)).contains("<msqrt>"));
    for refused in [
        r"$\nosuch a$".to_owned(),
        nested(r"\sqrt ", 100_000),
        nested("{", 100_000),
        nested("a^", 100_000),
        nested("^", 100_000),
    ] {
        let mut found = scan(&refused);
        assert_eq!((found.check_formulas(Math::MathMl), found.warnings.len()), (Some(Math::MathMl), 1));
        assert_eq!(shown(&refused), blocks(&refused, &resolve));
    }
    assert!(
        !shown(r"$\text{<script>[gallery]}$").contains(['['])
            && !shown(r"$\text{<script>}$").contains("<script")
    );
}

/// Ten times the text takes a hundred times as long in a quadratic pass. The bound leaves room for a busy machine.
#[test]
fn time_is_linear() {
    let scraps = "a <!-- ¦a\n{.b}\n¦*[a]: b\n¦{::comment}¦# a\n{: #bc}\n¦%%a%% ¦5%% ¦a %% b\n\n¦[a b=\"*\"] ¦[code]a[/code]¦[a]\n[/a]¦[[a]] ¦[[¦![a](b c.png) ¦](a ¦**注：**水¦^[ab ¦^[ab] ¦[a]{.b} ¦\
        ]{¦> a\n{: .prompt-tip }\n\n¦a ^ab12cd\n¦</ab> ¦$\\_$ ¦==a ¦==a== ¦:tea:¦::: tip\n¦::: tip\na\n:::\n¦!!! tip\n    a\n¦a\n: b\n\n¦|`a|b`|c|d|\n¦[TOC]\n\n# a\n¦{/* ¦import a from 'b'\n¦> [!a] b\n\n";
    for scrap in scraps.split('¦') {
        let time = |count: usize| {
            let markdown = format!("|a|b|\n|-|-|\n{}", if scrap.starts_with('|') { "" } else { "\n" })
                + &scrap.repeat(count);
            let start = Instant::now();
            std::hint::black_box((scan(&markdown), blocks(&markdown, &resolve)));
            start.elapsed()
        };
        // Both sides last about as long, so a busy machine interrupts them alike.
        let in_tenths = || (0..10).map(|_| time(300)).sum::<std::time::Duration>();
        assert!((0..5).any(|_| time(3000) < in_tenths() * 3), "{scrap}");
    }
}
