//! Seeded generators of Markdown, for the properties of rendering and of converting back.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Scraps of every syntax, in any order.
pub fn noise() -> impl Strategy<Value = String> {
    const SCRAPS: &str = "a¦b ¦ ¦é¦中¦1¦\n¦\n¦\n\n¦\n\n¦\r\n¦\t¦    ¦*¦**¦_¦~~¦`¦```¦\n```\n¦> ¦- ¦1. ¦# ¦---¦|¦|-|¦\\¦[¦]¦![¦](¦)¦\
        [^n]¦[^n]: ¦[r]: /u¦[r]¦[x] ¦<¦>¦&¦&amp;¦&#91;¦&nbsp;¦\"¦'¦$¦$$¦\\(¦\\)¦\\[¦\\]¦{{¦}}¦{%¦%}¦{{ a.b }}¦{% raw %}¦\
        {% endraw %}¦{#id}¦<T>¦<b>¦</b>¦<p>¦</p>¦<br>¦<div>¦</div>¦<pre>¦</pre>¦<code>¦</code>¦<ul><li>¦</li></ul>¦<table>¦\
        <script>¦</script>¦<img src=\"a.png\">¦<a href=\"#b\">¦</a>¦<!--¦-->¦<!--more-->¦<!-- wp:a /-->¦<!-- wp:quote -->¦\
        <!-- /wp:quote -->¦[gallery]¦[/gallery]¦https://youtu.be/x¦www.example.com¦a@example.com¦<<<<<<< a¦>>>>>>> b¦\u{1}¦\
        %%¦\n:::\n¦\n::: tip é\n¦\n::: gallery\n¦\n::: columns\n¦\n::: column\n¦\n::: buttons\n¦\n::: details\n¦\n!!! note\n¦\n: ¦:tea:¦\
        [[¦]]¦[[Soup#Stock]]¦![[red kite.png|9]]¦![a](red kite.png)¦ =9x)¦{width=5%}¦{.a}¦^[an ¦[!tip]¦[TOC]¦：¦[code]¦[/code]¦\
        [a b=\"*\"]¦{/*¦*/}¦\n|a|b|\n|-|-|\n¦![](clip.mp4)¦==¦ ==a¦ ^ab12cd\n¦\n{: .prompt-tip }\n";
    vec(select(Vec::from_iter(SCRAPS.split('¦'))), 0..24).prop_map(|scraps| scraps.concat())
}

fn words() -> impl Strategy<Value = String> {
    const WORDS: &str = "tea¦warm¦bread¦中文¦it's¦Q & A¦1 < 2¦Vec<T>¦snake_case¦$5¦$a_1 * b$¦*slant*¦__bold__¦~~gone~~¦`a[0] <b>`¦\
        \\*star\\*¦\\[gallery]¦[gallery ids=\"1,2\"] too¦[soup](soup.md#stock)¦[far](https://example.com/?a=1&b=2 \"Far\")¦\
        https://example.com/a_b¦![dot](https://example.com/dot.png)¦<kbd>K</kbd>¦\\{\\{ a.b }}¦C:\\\\tmp¦:tea:¦**注意：**水¦==lit==¦\\==unlit==";
    vec(select(Vec::from_iter(WORDS.split('¦'))), 1..6).prop_map(|words| words.join(" "))
}

pub fn block() -> impl Strategy<Value = String> {
    const FIXED: [&str; 14] = [
        "***",
        "::: gallery\n![A kite](red%20kite.png)\n![Far](https://example.com/far.png \"Far\")\n:::",
        "::: buttons\n[Soup](soup.md#stock)\n:::",
        "[code]\n__init__ <b>\n\n# a\n[/code]",
        "Rye\n: A *dark* grain",
        "![A clip](https://example.com/clip.mp4)",
        "![A kite](red%20kite.png){width=50%}",
        "```rust\nlet a = [b];\n\n// {{ c.d }} <!-- wp:e -->\n```",
        "![A kite](red%20kite.png \"High up\")",
        "![Far](https://example.com/far.png#wp-image-9.size-large)",
        "https://youtu.be/abc",
        "<details>\n<summary>S</summary>\n\nwarm *tea*\n\n</details>",
        "<!-- wp:latest-posts {\"postsToShow\":3} /-->",
        "<!-- wp:group -->\n<div class=\"wp-block-group\">\n\n    *as is* {% x %}\n```\n</div>\n<!-- /wp:group -->",
    ];
    const SHAPES: [&str; 12] = [
        "Ⓐ Ⓑ",
        "Ⓐ\nand Ⓑ",
        "Ⓐ\\\nand Ⓑ",
        "## Ⓐ",
        ":::: columns\n::: column\nⒶ\n:::\n::: column\nⒷ\n:::\n::::",
        "!!! tip \"Mind\"\n    Ⓐ\n\n    Ⓑ",
        "* Ⓐ\n* Ⓑ",
        "3. Ⓐ\n   - Ⓑ\n\n   after",
        "- [x] Ⓐ\n- [ ] Ⓑ",
        "> Ⓐ\n>\n> - Ⓑ",
        "> [!TIP]\n> Ⓐ",
        "| Ⓐ | b |\n|:-|-:|\n| 1 | Ⓑ |",
    ];
    let shaped = (select(&SHAPES[..]), words(), words())
        .prop_map(|(shape, a, b)| shape.replace('Ⓐ', &a).replace('Ⓑ', &b));
    prop_oneof![3 => shaped, 1 => select(&FIXED[..]).prop_map(str::to_owned)]
}

/// A post as a careful writer would make it.
pub fn post() -> impl Strategy<Value = String> {
    vec(block(), 1..6).prop_map(|blocks| blocks.join("\n\n") + "\n")
}
