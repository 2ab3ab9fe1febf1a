use proptest::prelude::*;

use super::{block, paragraph, unresolve};
use crate::model::canonical::canonical;
use crate::model::convert::{Merged, merge_body};
use crate::model::render::tests::generate::{self, noise, post, seeded};
use crate::model::render::tests::{SAMPLE, resolve};
use crate::model::render::{Math, blocks, plain};

fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    merge_body(base, ours, theirs, &resolve, &unresolve, Math::Tex)
}

/// The file after an editor has replaced `old` with `new` in the site's HTML.
#[track_caller]
fn pulled(base: &str, old: &str, new: &str) -> String {
    let sent = blocks(base, &resolve);
    assert!(sent.contains(old), "{sent}");
    let merged = merge(base, base, &sent.replace(old, new));
    assert_eq!(merged.conflicts, 0);
    merged.markdown
}

#[test]
fn a_corrected_word_changes_only_that_word() {
    let bodies = [
        "\nFirst,\nwrapped __by hand__.\n\nSecond wrod.\n",
        "A _wrod_ with [a link][r],\nwrapped   oddly &amp; \\[x].\n\n\n<!-- a note -->\n\n[r]: soup.md#stock",
        "Title\n=====\n* a\n* wrod\n    + b\n",
        "> a\n> wrod\n> b\r\n\r\nc\n",
        "a\r\nwrod\r\n\r\nb\r\n",
        "a|b\n-|-\nwrod|2\n",
        "~~~sh\nwrod\n~~~\n\n    wrod\n",
        "![A wrod](<red kite.png> 'A wrod')\n",
        "A wrod[^a] b[^b].\n\n[^b]: Its\n    wrod.\n[^a]: Other.\n\nEnd.\n",
        "> [!NOTE]\n> A wrod.\n",
        "<details>\n<summary>S</summary>\n\nA _wrod_.\n\n</details>\n",
        "A wrod <!--more--> b\nc.\n",
        "{% raw %}{{ a.b }} wrod{% endraw %}\n",
        "<!-- wp:my/box -->\n<p>wrod</p>\n<!-- /wp:my/box -->\n",
    ];
    for base in bodies {
        assert_eq!(pulled(base, "wrod", "word"), base.replace("wrod", "word"));
    }
}

#[test]
fn other_edits_keep_the_spelling_around_them() {
    assert_eq!(pulled("__a__ b\nc d\n", " c ", " <em>c</em> "), "__a__ b\n*c* d\n");
    assert_eq!(pulled("__a__ b\nc\n", "b c", "b 2*3*4 c"), "__a__ b\n2\\*3\\*4 c\n");
    assert_eq!(pulled("Old\n---\n", "Old<", "New<"), "New {#old}\n---\n");
}

#[test]
fn blocks_are_added_and_removed() {
    let base = "_a_\n\n<!-- note -->\n\n_b_\n\n_c_\n";
    let [a, b, c] = ["a", "b", "c"].map(|word| paragraph(&format!("<em>{word}</em>")));
    let new = paragraph("new");
    assert_eq!(pulled(base, &a, &format!("{new}{a}")), format!("new\n\n{base}"));
    assert_eq!(pulled(base, &b, &format!("{b}{new}")), base.replace("_b_", "_b_\n\nnew"));
    assert_eq!(pulled(base, &c, &format!("{c}{new}")), format!("{base}\nnew\n"));
    assert_eq!(pulled(base, &a, ""), "<!-- note -->\n\n_b_\n\n_c_\n");
    assert_eq!(pulled(base, &b, ""), "_a_\n\n<!-- note -->\n\n_c_\n");
    assert_eq!(pulled(base, &c, ""), "_a_\n\n<!-- note -->\n\n_b_\n");
    assert_eq!(pulled("* a\n\nb\n\n* c\n", &paragraph("b"), ""), "* a\n\n<!-- -->\n\n* c\n");
    assert_eq!(
        merge("a\n\n_b_\n\nc\n", "a\n\n_b_\n\nc\n", &format!("{b}{}{}", paragraph("c"), paragraph("a")))
            .markdown,
        "_b_\n\nc\n\na\n"
    );
}

#[test]
fn what_markdown_cannot_say_comes_back_as_markup() {
    let centred = block("paragraph {\"align\":\"center\"}", "<p class=\"has-text-align-center\">b</p>");
    assert_eq!(pulled("_a_\n\nb\n", &paragraph("b"), &centred), format!("_a_\n\n{centred}\n"));
}

#[test]
fn a_note_whose_mark_was_deleted_stays_on_show() {
    let markdown =
        pulled("_a_\n\nb[^n]\n\n[^n]: Note.\n", "<sup id=\"fnref-1\"><a href=\"#fn-1\">1</a></sup>", "");
    assert!(
        markdown.starts_with("_a_\n\nb\n") && plain(&blocks(&markdown, &resolve)).contains("Note."),
        "{markdown}"
    );
}

#[test]
fn an_imported_classic_post_merges_too() {
    let base = "## T\n\nOne _a_.\n\nTwo\nwrod.\n";
    assert_eq!(
        merge(base, base, "<h2>T</h2>\r\nOne <i>a</i>.\r\n\r\nTwo word.").markdown,
        base.replace("wrod", "word")
    );
}

#[test]
fn both_sides_merge_or_conflict() {
    let theirs = blocks("a\n\nb\n\nsite\n", &resolve);
    let merged = |markdown: &str, conflicts| Merged { markdown: markdown.to_owned(), conflicts };
    assert_eq!(merge("a\n\nb\n\nc\n", "git\n\nb\n\nc\n", &theirs), merged("git\n\nb\n\nsite\n", 0));
    assert_eq!(merge("a\n\nb\n\nc\n", "a\n\nb\n\nsite\n", &theirs), merged("a\n\nb\n\nsite\n", 0));
    let conflict = "a\n\nb\n\n<<<<<<< git\ngit\n=======\nsite\n>>>>>>> WordPress\n";
    assert_eq!(merge("a\n\nb\n\nc\n", "a\n\nb\n\ngit\n", &theirs), merged(conflict, 1));
}

#[test]
fn a_mere_respelling_changes_nothing() {
    assert_eq!(pulled("<script>\n<<<<<<< a", "a", "a"), "<script>\n<<<<<<< a");
    assert_eq!(pulled("<!-- wp:a /-->{% raw %}b", "b", "b"), "<!-- wp:a /-->{% raw %}b");
    assert_eq!(merge(SAMPLE, SAMPLE, &blocks(SAMPLE, &resolve).replace("&#91;", "&#091;")).markdown, SAMPLE);
    assert_eq!(merge(SAMPLE, SAMPLE, &canonical(&blocks(SAMPLE, &resolve))).markdown, SAMPLE);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_edit_no_change(base in prop_oneof![post(), noise()]) {
        prop_assert_eq!(merge(&base, &base, &blocks(&base, &resolve)).markdown, base);
    }

    #[test]
    fn the_result_shows_what_the_site_shows(before in post(), old in generate::block(), new in post(), after in post()) {
        let (before, after) = (before + "\n_Fixed_\n\n", "\n_Fixed too_\n\n".to_owned() + &after);
        let base = format!("{before}{old}\n{after}");
        let theirs = blocks(&format!("{before}{new}{after}"), &resolve);
        let markdown = merge(&base, &base, &theirs).markdown;
        prop_assert_eq!(canonical(&blocks(&markdown, &resolve)), canonical(&theirs));
        prop_assert!(markdown.starts_with(&before), "{markdown}");
    }
}

#[test]
fn a_withheld_link_stays_in_the_file() {
    let resolve = |destination: &str| (destination == "soup.md").then(crate::model::render::Target::withheld);
    let base = "[Soup](soup.md 'Hot') is good. Try [the soup](soup.md). Or [this][r] wrod.\n\nEnd.\n\n[r]: soup.md\n";
    for (old, new, in_file, becomes) in [
        ("End", "Fin", "End", "Fin"),
        ("wrod", "word", "wrod", "word"),
        ("the soup", "the broth", "the soup", "the broth"),
        ("soup.", "soup today.", "md). Or", "md) today. Or"),
        ("soup.", "soup!", "md). Or", "md)! Or"),
        ("Soup is", "Our Soup is", "[Soup]", "Our [Soup]"),
    ] {
        let merged =
            merge_body(base, base, &blocks(base, &resolve).replace(old, new), &resolve, &|_| None, Math::Tex);
        assert_eq!(merged, Merged { markdown: base.replace(in_file, becomes), conflicts: 0 });
    }
}

#[test]
fn a_withheld_link_may_go_only_with_its_words() {
    let resolve = |destination: &str| (destination == "soup.md").then(crate::model::render::Target::withheld);
    let ours = "Try [the *soup*](soup.md) or [tea](tea.md).";
    for (merged, is_lost) in
        [("Eat [the *soup*](soup.md) or tea.", false), ("Try tea.", false), ("<p>Try the soup.</p>", true)]
    {
        assert_eq!(crate::model::convert::loses_withheld_link(ours, merged, &resolve), is_lost, "{merged}");
    }
}
