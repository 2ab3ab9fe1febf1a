use super::blocks::{html, names};
use super::dialects::{assert_holds, warned};
use super::resolve;
use crate::model::render::{Target, blocks, scan};

#[test]
fn every_spelling_of_a_callout_gives_the_same_blocks() {
    let expected = blocks("> [!tip] Warm *it*\n> Use **salt**.\n>\n> - a", &resolve);
    assert!(
        expected.contains("markdown-alert-tip") && expected.contains("<strong>Warm <em>it</em></strong>")
    );
    for (open, close) in [
        ("::: tip Warm *it*", ":::"),
        (":::hint[Warm *it*]", ":::"),
        ("::: {.callout-tip title=\"Warm *it*\"}", ":::::"),
    ] {
        assert_eq!(blocks(&format!("{open}\nUse **salt**.\n\n- a\n{close}"), &resolve), expected, "{open}");
    }
    assert_eq!(blocks("!!! tip \"Warm *it*\"\n\n    Use **salt**.\n\n    - a", &resolve), expected);
    assert_eq!(blocks(":::tip\na\n:::", &resolve), blocks("> [!TIP]\n> a", &resolve));
}

#[test]
fn containers_nest_and_leave_their_neighbours_alone() {
    for (markdown, blocks) in [
        ("+ a\n!!! tip\n    b\n+ c", "list list-item quote paragraph paragraph list list-item"),
        ("!!! tip\n\n    !!! note\n\n        a\n\nb", "quote paragraph quote paragraph paragraph paragraph"),
        ("- a\n\n  ::: tip\n  b\n  :::\n- c", "list list-item quote paragraph paragraph list-item"),
        ("::: wide\n# a\n:::\nb", "group heading paragraph"),
        (":::: columns\n::: column\na\n:::\nb\n::::", "columns column paragraph column paragraph"),
        (
            "::: gallery\n![](a.png)\n\n- [![](b.png)](/c)\n- ![[red kite.png|3]]\n:::",
            "gallery image image image",
        ),
        ("::: buttons\n[a](/a) [b](/b)\n:::", "buttons button button"),
    ] {
        assert_eq!(names(markdown), blocks, "{markdown}");
        assert_eq!(warned(markdown), [0; 0]);
    }
}

#[test]
fn a_folded_callout_opens_on_a_click() {
    assert_holds(&[
        ("> [!faq]- Why?\n> Salt.", "markdown-alert-note\"><summary>Why?</summary><p>Salt.</p></details>"),
        ("???+ tip\n    a", " open=\"\"><summary>Tip</summary>"),
        ("::: details\na\n:::", "<summary>Details</summary>"),
    ]);
}

#[test]
fn a_misused_container_loses_nothing_and_is_reported() {
    for markdown in
        ["::: gallery\nwords ![](a.png)\n:::", "::: buttons\nwords\n:::", "::: tip\nwords", ":::\nwords"]
    {
        assert!(html(markdown).contains("words"));
        assert_eq!(warned(markdown), [1], "{markdown}");
    }
    assert_eq!(scan(&("::: a\n".repeat(5000) + &":::\n".repeat(5000))).faults.len(), 1);
}

#[test]
fn a_button_does_not_tell_a_withheld_address() {
    let markup = blocks("::: buttons\n[Soon](soup.md)\n:::", &|_| Some(Target::withheld()));
    assert!(markup.contains("wp-element-button\">Soon</a>"));
}

#[test]
fn contents_follow_the_headings() {
    let list = "<ul class=\"wp-block-list table-of-contents\"><li><a href=\"#a\">A</a><ul class=\"wp-block-list\">\
        <li><a href=\"#c\">B</a></li></ul></li><li><a href=\"#a-1\">A</a></li></ul>";
    for marker in ["[TOC]", "[[toc]]", "* TOC\n{:toc}"] {
        let markdown = format!("{marker}\n\n## A\n#### *B* {{#c}}\n## A");
        assert!(html(&markdown).starts_with(list), "{}", html(&markdown));
        assert_eq!(warned(&markdown), [0; 0]);
    }
    assert_eq!((html("[toc]"), warned("[toc]")), ("<p>[toc]</p>".to_owned(), vec![1]));
}

#[test]
fn paths_in_block_markup_are_filled_in() {
    let cover = |path: &str| {
        format!(
            "<!-- wp:cover {{\"url\":\"{path}\"}} -->\n<div style=\"background:url({path})\"><img src=\"{path}\"/><a href='menu.pdf'>a</a></div>\n<!-- /wp:cover -->"
        )
    };
    assert_eq!(blocks(&cover("red kite.png"), &resolve), cover("https://example.com/uploads/kite.png"));
}
