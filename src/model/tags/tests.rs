//! Bodies with tags, as they are expanded and rendered.

use std::time::Instant;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::render;

pub const NOTE: &str = "**{{ kind }}**\n\n{{ body }}\n";

/// With the template `note`, the post `soup`, and `page.title`.
pub fn expanded<'a>(body: &'a str, generator: Generator, note: &str) -> Expansion<'a> {
    expand(body, generator, &|query| {
        let (value, file) = match query {
            Query::Template(name) if name == "note" => (note, "shortcodes/note.md"),
            Query::Post(name) if name.contains("soup") => ("/soup.md", "content/soup.md"),
            Query::Title(_) => ("Soup *1*", "content/soup.md"),
            Query::Variable(name) if name == "page.title" => ("Tea", "content/tea.md"),
            _ => return Ok(None),
        };
        Ok(Some(Answer { value: value.into(), file: file.into() }))
    })
}

pub fn html(markdown: &str) -> String {
    render::blocks(markdown, &|_| None)
}

/// Each body must show what the Markdown beside it shows.
#[track_caller]
fn assert_means(generator: Generator, cases: &[(&str, &str)]) {
    for (body, markdown) in cases {
        let found = expanded(body, generator, NOTE);
        assert_eq!((&found.errors, &found.unknown), (&vec![], &vec![]), "{body}");
        assert_eq!(render::scan(&found.markdown).faults, [], "{body}");
        assert_eq!(html(&found.markdown), html(markdown), "{body}\ngave\n{}", found.markdown);
    }
}

#[track_caller]
fn assert_fails(body: &str, note: &str, line: usize, words: &str) {
    let errors = expanded(body, Generator::Other, note).errors;
    assert!(errors.iter().any(|it| it.line == Some(line) && it.cause.contains(words)), "{note}: {errors:?}");
}

#[test]
fn hugo_and_zola() {
    assert_means(
        Generator::Other,
        &[
            (
                r#"{{< figure src="a b.png" alt="[A]" caption="At \"dawn\"" >}}"#,
                r#"![\[A\]](a%20b.png 'At "dawn"')"#,
            ),
            ("a\n{{<figure\n  src=`a.png`\n  link=/b/ />}}\nb", "a\n\n[![](a.png)](/b/)\n\nb"),
            (
                r#"{{< figure src="a.png" caption="By [Ann](/ann/)" >}}"#,
                "<figure class=\"wp-block-image\"><img src=\"a.png\" alt=\"\" style=\"max-width:100%;height:auto\">\
                 <figcaption class=\"wp-element-caption\">By <a href=\"/ann/\">Ann</a></figcaption></figure>",
            ),
            ("See: {{< youtube a_b-c >}} Good.", "See:\n\nhttps://www.youtube.com/watch?v=a_b-c\n\nGood."),
            (r#"{{ vimeo(id=7, autoplay=true) }}"#, "https://vimeo.com/7"),
            (r#"{{< x user="ann" id="1" >}}"#, "https://twitter.com/ann/status/1"),
            ("[a]({{ get_url(path='@/soup.md') }})", "[a](/soup.md)"),
            ("{{< gist ann 12 >}}", "<https://gist.github.com/ann/12>"),
            (r#"[a]({{< relref "soup.md#stock" >}}) {{< param title >}}"#, "[a](/soup.md#stock) Tea"),
            (
                "{{< highlight go \"linenos=table\" >}}\n\ta := `<!--`\n```\n{{< /highlight >}}\n{{< vimeo 7 >}}",
                "````go\n\ta := `<!--`\n```\n````\n\nhttps://vimeo.com/7",
            ),
            (
                "{{< details summary=\"More\" >}}\n*a*\n{{< /details >}}",
                "<details>\n<summary>More</summary>\n\n*a*\n\n</details>",
            ),
            ("a {{% comment %}} secret {{% /comment %}}b", "a b"),
            ("{% note(kind='Tip, too') %}\nMind *it*.\n{% end %}", "**Tip, too**\n\nMind *it*."),
            ("```\n{{</* a b=\"c\" */>}} {{/* d() */}}\n```", "```\n{{< a b=\"c\" >}} {{ d() }}\n```"),
            ("Type {{</* a */>}}.", r"Type \{\{\< a >}}."),
        ],
    );
}

#[test]
fn jekyll() {
    assert_means(
        Generator::Jekyll,
        &[
            (
                "{% highlight js linenos %}\n{% raw %}\n{{ a.b }}\n{% endraw %}\n{% endhighlight %}",
                "```js\n{{ a.b }}\n```",
            ),
            (
                "```\n{% raw %}\n{{ a.b }}\n{% endraw %}\n```\n\n`{{\"{{\"}} c }}`",
                "```\n{{ a.b }}\n```\n\n`{{ c }}`",
            ),
            ("`{% raw %}{% raw %}{% endraw %}`", "`{% raw %}`"),
            ("```\n{% raw %}\n{% raw %}a\n{% endraw %}\n```", "```\n{% raw %}a\n```"),
            (
                "{% highlight c %}\n{% raw %}{% raw %}a{% endraw %}\n{% endhighlight %}",
                "```c\n{% raw %}a\n```",
            ),
            ("{% raw %}Write `{% raw %}` first.{% endraw %}", "Write `{% raw %}` first."),
            (
                "{% raw %}\n```\n{% raw %}\n```\n{% endraw %}\n\n`{% raw %}a{% endraw %}`",
                "```\n{% raw %}\n```\n\n`a`",
            ),
            ("{% raw %}a{% endraw %} `{% raw %}b{% endraw %}`", "a `b`"),
            (
                "![]({{ site.url }}{{ site.baseurl }}/a.png) ![]({{site.baseurl}}b.png)",
                "![](/a.png) ![](/b.png)",
            ),
            ("<img src=\"{{ 'a b.png' | relative_url }}\">", "<img src=\"/a%20b.png\">"),
            (
                "[a]({{ site.baseurl }}{% post_url 2020-01-02-soup %}) [b]({% link menu.pdf %})",
                "[a](/soup.md) [b](/menu.pdf)",
            ),
            (
                "{% assign a = page.title | append: '|s' %}{% capture b %}*{{ a }}*{% endcapture %}{{ b }}",
                "*Tea|s*",
            ),
            ("{% include note.html kind=page.title %}", "**Tea**"),
            ("{% include note.html kind=\"A {{ page.title }}\" %}", "**A Tea**"),
            (
                "{% assign a = '1|2|' | split: '|' %}{% for n in a %}\n- [{{ n }}](/{{ n }}/)\n{% endfor %}",
                "- [1](/1/)\n\n- [2](/2/)",
            ),
            ("a\n\n    b{% comment %}secret{% endcomment %}", "a\n\n    b"),
            ("`{% comment %}` and `{% endcomment %}`", "`{% comment %}` and `{% endcomment %}`"),
            ("a {%- comment -%}\n{% secret %}\n{%- endcomment -%}{% # too %}b", "a b"),
        ],
    );
}

#[test]
fn hexo() {
    assert_means(
        Generator::Hexo,
        &[
            ("{% asset_img a.png A red kite %}", "![A red kite](a.png)"),
            ("{% img wide /a.png '\"Title\" \"Alt\"' %}", "![Alt](/a.png \"Title\")"),
            ("{% codeblock Sum lang:js mark:1 %}\n1 + 1\n{% endcodeblock %}", "Sum\n\n```js\n1 + 1\n```"),
            (
                "{% blockquote Ann https://a.example Tea %}\nA\n\nB\n{% endblockquote %}",
                "> A\n>\n> B\n>\n> — Ann [Tea](https://a.example)",
            ),
            (
                "{% post_link soup %}, {% post_link soup 'a b' false %}",
                r"[Soup \*1\*](/soup.md), [a b](/soup.md)",
            ),
            (
                "{% link Our site https://a.example true %}{# secret #}{#a {b}#}",
                "[Our site](https://a.example)",
            ),
            ("`{% raw %}{% endraw %}`", "`{% raw %}{% endraw %}`"),
        ],
    );
}

#[test]
fn what_a_tag_gives_stays_in_its_list_item_quote_cell_or_element() {
    assert_means(
        Generator::Other,
        &[
            (
                "1. a\n\n   {% highlight c %}\n   b\n     c\n   {% endhighlight %}\n2. d",
                "1. a\n\n   ```c\n   b\n     c\n   ```\n2. d",
            ),
            ("- {{< note kind=A >}}b{{< /note >}}\n- c", "- **A**\n\n  b\n- c"),
            ("> {{< note kind=A >}}\n> b\n> {{< /note >}}\n> c", "> **A**\n>\n> b\n>\n> c"),
            ("| a |\n|-|\n| {{< figure src=a.png >}} |", "| a |\n|-|\n| ![](a.png) |"),
            ("<div>\n    {{< figure src=a.png >}}\n    </div>", "<div>\n\n![](a.png)\n\n</div>"),
            ("<center>{{< figure src=a.png >}}</center>", "<center>\n\n![](a.png)\n\n</center>"),
            (
                "{{< note kind=A >}}\n\n    {{< note kind=B >}}c{{< /note >}}\n\n{{< /note >}}",
                "**A**\n\n**B**\n\nc",
            ),
        ],
    );
}

#[test]
fn a_tag_that_is_only_shown_stays() {
    for body in [
        "`{{< youtube a >}}` \\{{< youtube a >}}",
        "```\n{% highlight c %}\n{% endhighlight %}\n```",
        "`{% highlight c %}` and `{% endhighlight %}`",
        "{% raw %}{{ site.url }} {% note %}{% endraw %}",
        "<!-- wp:html -->\n{{< youtube a >}} {{</* a */>}}\n<!-- /wp:html -->",
        "{{ name }} {# a #} ## b {#c}",
    ] {
        let found = expanded(body, Generator::Other, NOTE);
        assert_eq!((&*found.markdown, found.inputs, found.unknown), (body, Inputs::default(), vec![]));
    }
}

#[test]
fn a_template_has_its_arguments_filters_and_functions() {
    for (note, shown) in [
        ("{{ max_width }}|{{ args | skip(1) | join('+') }}|{{ args[0] }}|{{ none_such.a }}", "3|b c+d|a|"),
        ("{% if not flag and max_width in ['3', '4'] %}{{ other | default('x') | upper }}{% endif %}", "X"),
        ("{{ body | replace('f', '*') | text }} {{ '<' | escape }}", r"e \* &lt;"),
        ("{% for word in body | split(' ') %}{{ word | capitalize }}{% endfor %}", "EF"),
        ("{{ figure(src=args[1], alt=missing) }}", "![](b%20c)"),
    ] {
        let body = "{{< note a \"b c\" d max-width=3 flag=false >}}e f{{< /note >}}";
        let found = expanded(body, Generator::Other, note);
        assert_eq!((found.markdown.trim(), &found.errors), (shown, &vec![]));
    }
}

#[test]
fn a_template_reaches_nothing_else_and_has_limits() {
    let nested_loops = "{% for a in body %}".repeat(9) + &"{% endfor %}".repeat(9);
    for (note, words) in [
        ("a\n{% if %}", "shortcodes/note.md:2: syntax error"),
        ("{% include 'slotpress.toml' %}", "unknown statement"),
        ("{{ env('HOME') }}", "unknown function"),
        ("{{ body * 99999999 }}", "side by side"),
        ("{% set a %}{{ body }}{% endset %}", "`set` block"),
        (&nested_loops, "steps"),
        (&format!("{{{{ a{} }}}}", " or a".repeat(100_000)), "signs in a tag"),
        (&format!("{{{{ a{} }}}}", ".b".repeat(100_000)), "signs in a tag"),
        (&format!("{{% if a %}}{}{{% endif %}}", "{% elif a %}".repeat(50_000)), "`elif`"),
        (&("{% if a %}".repeat(20_000) + &"{% endif %}".repeat(20_000)), "recursion"),
        (&"{% set body = body | replace('a', body) %}".repeat(9), "16 MiB"),
    ] {
        assert_fails("\n{{< note >}}aaaaaaaaaa{{< /note >}}", note, 2, words);
    }
    let deep = "{{< note >}}\n".repeat(25) + &"{{< /note >}}\n".repeat(25);
    assert_fails(&deep, NOTE, 21, "levels deep");
    let list = format!("{{% assign a = '{}' | split: ' ' %}}", "a ".repeat(99));
    assert_fails(&(list + &"{% for b in a %}".repeat(5) + &"{% endfor %}".repeat(5)), "", 1, "16 MiB");
    let growing = "{{< note >}}".repeat(12) + "a" + &"{{< /note >}}".repeat(12);
    assert_fails(&growing, &"{{ body }}".repeat(9), 1, "16 MiB");
    assert_fails(
        &("{% assign a = 'a' %}".to_owned() + &"{% assign a = a | append: a %}".repeat(40)),
        "",
        1,
        "16 MiB",
    );
}

#[test]
fn a_tag_that_lacks_something_says_so_on_its_line() {
    assert_fails("{{< note >}}\n\n{{< figure >}}\n{{< /note >}}", NOTE, 3, "lacks its `src`");
    assert_fails("\n{% highlight c %}\na", NOTE, 2, "lacks its end tag");
    assert_fails("[a]({{< ref \"gone\" >}})", NOTE, 1, "no post `gone`");
    assert_fails("{% for a in b %}\n{% endfor %}", NOTE, 1, "does not run");
}

#[test]
fn a_template_sees_the_front_matter_and_can_stand_for_a_variable() {
    let found = expanded(
        "![]({{note}}/a.png) {{ note }}",
        Generator::Jekyll,
        "/{{ page.title | lower }}{{ page.none }}\n",
    );
    assert_eq!((&*found.markdown, &found.errors), ("![](/tea/a.png) {{ note }}", &vec![]));
    assert!(found.inputs.hashed().any(|input| input == ["page.title", "Tea"]));
}

#[test]
fn a_template_reads_front_matter_by_a_key_in_quotes_and_refuses_a_computed_one() {
    let found = expanded("{{< note >}}", Generator::Jekyll, "{{ page['title'] }}{{ page['none'] }}");
    assert_eq!((found.markdown.trim(), &found.errors), ("Tea", &vec![]));
    assert!(found.inputs.hashed().any(|input| input == ["page.title", "Tea"]));
    let found = expanded("{{< note key=title >}}", Generator::Jekyll, "{{ page[key] }}");
    assert!(format!("{:?}", found.errors).contains("`page` by a variable"), "{:?}", found.errors);
}

#[test]
fn the_template_to_start_from_works() {
    for body in [
        "{{< odd src=a.png caption=Kite max-width=3 >}}",
        "{% odd info %}Kite{% endodd %}",
        "{{ odd(name='Kite') }}",
        "{% odd Kite %}",
        "{{ odd(src='a.png', caption='Up', credits='Kite') }}",
        "{% odd open, Kite %}Up{% endodd %}",
        "{{ odd(text='Kite') }}\n\n{% odd() %}Up{% end %}",
    ] {
        let starter = expanded(body, Generator::Other, "").unknown[0].starter();
        let body = body.replace("odd", "note");
        let found = expanded(&body, Generator::Other, &starter);
        assert!(found.errors.is_empty() && html(&found.markdown).contains("Kite"), "{starter}: {found:?}");
    }
}

#[test]
fn ten_times_the_tags_take_about_ten_times_as_long() {
    for unit in [
        "{{< note kind=a >}}b{{< /note >}} ",
        "{{< youtube a >}}\n",
        "{{< a ",
        "{% note %}",
        "{{/* ",
        "{% a %}{% endb %}",
    ] {
        let time = |times: usize| {
            let (body, start) = (unit.repeat(times), Instant::now());
            expanded(&body, Generator::Other, NOTE);
            start.elapsed()
        };
        // Both sides last about as long, so a busy machine interrupts them alike.
        let in_tenths = || (0..10).map(|_| time(300)).sum::<std::time::Duration>();
        assert!((0..5).any(|_| time(3000) < in_tenths() * 4), "{unit}");
    }
}

fn bodies() -> impl Strategy<Value = String> {
    const PIECES: &str = "{{<¦>}}¦{{%¦%}}¦{%¦%}¦{{¦}}¦/*¦*/¦{# ¦ #}¦-¦ ¦\n¦\n\n¦    ¦> ¦- ¦`¦```\n¦\"¦'¦=¦|¦(¦)¦é¦中¦<div>¦\\¦note¦end¦\
        {{< note kind=a >}}¦{{< /note >}}¦{% note() %}¦{% end %}¦{% highlight c %}¦{% endhighlight %}¦{% raw %}¦{% endraw %}¦\
        {{< figure src=a.png >}}¦{% img a.png 3 é %}¦{{ site.url }}¦{{</* a */>}}¦{% comment %}¦{% endcomment %}¦{% post_link soup %}";
    let piece = prop::sample::select(Vec::from_iter(PIECES.split('¦')));
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_tags_change_and_the_inputs_give_the_same_again(
        body in bodies(),
        generator in prop::sample::select(vec![Generator::Jekyll, Generator::Hexo, Generator::Other]),
    ) {
        let found = expanded(&body, generator, NOTE);
        let mut restored = found.markdown.to_string();
        for Replacement { written, expanded } in found.replacements.iter().rev() {
            restored.replace_range(expanded.clone(), &body[written.clone()]);
        }
        prop_assert_eq!(&restored, &body);
        prop_assert_eq!(&found.inputs.expand(&body).markdown, &found.markdown);
        for (offset, _) in found.markdown.char_indices() {
            prop_assert!(body.is_char_boundary(found.written_at(&body, offset, None)));
        }
    }

    #[test]
    fn an_argument_stays_text(words in "[a-z*_\\[\\]()<>&!#|$~:'=é]{1,12}") {
        let body = format!("{{% post_link soup \"{words}\" %}}");
        let shown = html(&expanded(&body, Generator::Hexo, "").markdown);
        prop_assert_eq!(render::plain(&shown).trim().replace('\u{2060}', ""), words);
    }
}
