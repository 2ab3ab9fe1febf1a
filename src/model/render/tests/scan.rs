use crate::model::render::{Flaw, Usage, scan};
use crate::support::problem::line_at;

fn lines(markdown: &str, faults: &[Flaw]) -> Vec<usize> {
    faults.iter().map(|fault| line_at(markdown, fault.offset)).collect()
}

#[test]
fn destinations_with_their_lines() {
    let markdown = "{% raw %}{% endraw %}\n[a](a.md#b) ![b](<c d.png#alignleft>)\n`[no](no.md)`\n\n\
        <video poster=' p.png' src=v&amp;.mp4></video>\n\n[r] <a@example.com>\n\n[r]: r.pdf\n\n\
        <!-- wp:image --><img src=\"no.png\"><!-- /wp:image -->\n\n<!-- <img src=\"no.png\"> -->";
    let found = scan(markdown).destinations;
    let found: Vec<_> = found
        .iter()
        .map(|it| (it.text.as_str(), line_at(markdown, it.offset), it.usage == Usage::Image))
        .collect();
    assert_eq!(
        found,
        [
            ("a.md#b", 2, false),
            ("c d.png", 2, true),
            ("p.png", 5, true),
            ("v&.mp4", 5, true),
            ("r.pdf", 7, false),
            ("no.png", 11, true)
        ]
    );
}

#[test]
fn anchors_are_githubs() {
    let markdown =
        "# Q & A\n# Tea\n# Tea\n# `a_b` *Crème* 中文!\n# Own {#tea-1}\n# ?\n\n<a name=\"old\"></a>";
    assert_eq!(scan(markdown).anchors, ["q--a", "tea", "tea-2", "a_b-crème-中文", "tea-1", "old"]);
}

#[test]
fn faults_name_their_line() {
    let faults = [
        "{{< figure src=\"a.png\" >}}",
        "{{<img src=\"a.png\">}}",
        "{{< figure\n  src=\"a.png\"\n>}}",
        "{{% note %}}",
        "{%- include a.html -%}",
        "{% include a.html b=\"{{ c }}\" %}",
        "{{ youtube(id=\"a\") }}",
        "![a]({{ site.baseurl }}/a.png)",
        "<img src=\"{{ '/a.png' | relative_url }}\">",
        "{% raw %}{{ a.b }}{% endraw %} {{ a.b }}",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other",
        ">>>>>>> other",
        "<!-- wp:group -->",
        "a <!-- /wp:group -->",
        &"> ".repeat(101),
        &"<div>".repeat(101),
    ];
    for fault in faults {
        let markdown = format!("Fine.\n\n{fault}\n");
        assert_eq!(lines(&markdown, &scan(&markdown).faults), [3], "{fault}");
    }
}

#[test]
fn the_same_text_is_fine_where_it_is_only_shown() {
    let shown = [
        "`{{< a >}}` <code>{% a %}</code> \\{% a %}",
        "```\n{% a %}\n<<<<<<< HEAD\n=======\n>>>>>>> b\n<!-- wp:a -->\n```",
        "- a\n\n      {{ a.b }} [[c]]",
        "<pre>\n{{ a.b }}\n</pre>",
        "<!-- {{< a >}} -->",
        "{% raw %}\n{% if a %} {{ b.c }}\n{% endraw %}",
        "$x^{{a.b}}$",
        "Title\n=======",
        "[[1]](https://example.com)",
        "<!-- wp:html -->\n{% a %}\n<!-- /wp:html -->",
    ];
    for markdown in shown {
        let found = scan(markdown);
        assert_eq!((found.faults, found.warnings), (vec![], vec![]), "{markdown}");
    }
}

#[test]
fn warnings() {
    let markdown = "![[Soup]]\n{{ name }}\n{:toc}\n`{% raw %}{{ a }}{% endraw %}`\n\n[^unused]: a";
    let found = scan(markdown);
    assert_eq!((lines(markdown, &found.warnings), found.faults), (vec![1, 2, 3, 4, 6], vec![]));
}

#[test]
fn markdown_that_html_swallows_is_a_warning() {
    let warned = |markdown| lines(markdown, &scan(markdown).warnings);
    assert_eq!(warned("a\n{: .wide}\n\n<div markdown=\"1\">\n**b**\n</div>"), [4]);
    assert!(warned("<div markdown=\"1\">\n\n**b**\n\n</div>\n\n<div>\n2 * 3\n</div>").is_empty());
}

#[test]
fn a_tag_that_is_left_gets_advice() {
    for (tag, words) in [
        ("{%- endcodeblock -%}", "the tag that it ends"),
        ("{{< /highlight >}}", "the tag that it ends"),
        ("{{ page.url }}", "what it stands for"),
    ] {
        assert!(scan(tag).faults[0].hint.contains(words), "{tag}");
    }
    assert!(scan("`{{</* figure */>}}`").warnings[0].hint.contains("remove them"));
}
