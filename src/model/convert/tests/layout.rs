use crate::model::convert::{keeping, merge_body, to_markdown};
use crate::model::render::tests::resolve;
use crate::model::render::{Math, blocks, blocks_with};

const LAYOUTS: [&str; 9] = [
    "::: gallery\n![One](https://example.com/a.png)\n![Two](https://example.com/b.png \"Cap\")\n:::\n",
    "::: gallery {columns=2}\n![One](https://example.com/a.png#wp-image-7.size-large)\n:::\n",
    ":::: columns\n::: column {width=30%}\n## One\n\nLeft **side**.\n:::\n::: column\n<!-- wp:archives /-->\n:::\n::::\n",
    "::::: columns\n:::: column\n::: buttons\n[One](https://example.com/)\n[Two](/two/)\n:::\n::::\n:::::\n",
    "> [!TIP]\n> One\n\n> [!note] Mind *this*\n> Two\n>\n> Three\n",
    "[TOC]\n\n## One\n\n### Two\n",
    "![One clip](https://example.com/a.mp4)\n",
    "https://youtu.be/One\n",
    "[code]\nOne * two\n[/code]\n",
];

#[test]
fn layout_comes_back_as_the_same_markdown() {
    for markdown in LAYOUTS {
        let site = blocks(markdown, &|_| None);
        assert_eq!(to_markdown(&site, &|_| None), markdown);
        assert_eq!(keeping(&site, markdown, &|_| None, Math::Tex), site);
    }
}

#[test]
fn an_editors_words_are_pulled_into_any_dialect() {
    let others = [
        "!!! tip\n    One %%a%% and :tea:\n",
        "One^[A note] and more.\n",
        "One $a^2$ and [[Soup#Stock]]\n\n%%\nprivate\n%%\n",
        "Tea^[One note] and %%a%% more.\n",
        "Rye\n: One grain\n",
        "> [!tip]- Title\n> One\n",
        "::: gallery\n![One](red kite.png)\n:::\n",
        "::: wide\nOne **b**\n:::\n",
        "[TOC]\n\n## Two\n\nOne\n",
        "<!-- wp:a -->\n<img alt=\"One\" src=\"red kite.png\">\n<!-- /wp:a -->\n",
    ];
    for base in LAYOUTS.into_iter().filter(|it| !it.contains("TOC")).chain(others) {
        let site = blocks_with(Math::MathMl, base, &resolve).replace("One", "Uno");
        let unresolve = |url: &str| url.ends_with("kite.png").then(|| "red kite.png".to_owned());
        let merged = merge_body(base, base, &site, &resolve, &unresolve, Math::MathMl).markdown;
        assert_eq!(blocks_with(Math::MathMl, &merged, &resolve), site);
        assert_eq!(merged.replace(" {#one}", ""), base.replace("One", "Uno"));
    }
}

#[test]
fn a_table_of_contents_outlasts_an_edited_heading() {
    let base = "[TOC]\n\n## One\n";
    let site = blocks(base, &resolve).replace("One</h2>", "Uno</h2>");
    assert_eq!(
        merge_body(base, base, &site, &resolve, &|_| None, Math::Tex).markdown,
        "[TOC]\n\n## Uno {#one}\n"
    );
}

#[test]
fn an_edit_beside_imported_columns_leaves_them_alone() {
    let columns = blocks(":::: columns\n::: column\n## A\n:::\n::::", &|_| None)
        .replace(" id=\"a\"", "")
        .replace("\"anchor\":\"a\",", "");
    let site = format!("{columns}\n\n{}", blocks("One", &|_| None));
    let markdown = to_markdown(&site, &|_| None);
    assert!(markdown.starts_with(":::: columns"));
    assert_eq!(
        keeping(&site, &markdown.replace("One", "Uno"), &|_| None, Math::Tex),
        site.replace("One", "Uno")
    );
}

#[test]
fn text_that_resembles_a_dialect_is_escaped() {
    for words in ["a %%b%% c", ":tea:", "a^[some words]", "::: tip", "!!! tip"] {
        let site = format!("<!-- wp:paragraph -->\n<p>{words}</p>\n<!-- /wp:paragraph -->");
        let markdown = to_markdown(&site, &|_| None);
        assert!(!markdown.contains("wp:"), "{words}");
        assert_eq!(blocks(&markdown, &|_| None), site);
    }
}
