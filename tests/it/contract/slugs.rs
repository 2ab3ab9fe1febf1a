use serde_json::json;

use super::{post, stored};
use crate::support::{Site, on_both_sites, png};

on_both_sites!(
    slugs_are_put_into_form,
    a_taken_slug_gets_a_number,
    a_missing_slug_comes_from_the_title_at_publication,
    the_trash_frees_a_slug,
    types_share_slugs_in_part,
    a_draft_has_a_plain_link_and_a_template,
);

fn slugs_are_put_into_form(site: Site) {
    let (long, cut) = ("日".repeat(30), "%e6%97%a5".repeat(22));
    let cases = [
        ("Café Ünï", "cafe-uni"),
        ("a_b.c/d+e", "a_b-c-de"),
        (" -It’s <b>on</b> &amp; off — now- ", "its-on-off-now"),
        ("日本", "%e6%97%a5%e6%9c%ac"),
        ("%E4%B8%AD", "%e4%b8%ad"),
        (&long, &cut),
        ("!!!", ""),
        ("123", "123-2"),
        ("feed", "feed-2"),
        ("embed", "embed-2"),
    ];
    for (sent, expected) in cases {
        post(&site.editor(), sent, "draft").has(json!({"slug": expected}));
    }
    assert_eq!(site.editor().get("/wp/v2/posts?status=draft&slug=日本").each("slug"), ["%e6%97%a5%e6%9c%ac"]);
}

fn a_taken_slug_gets_a_number(site: Site) {
    let editor = site.editor();
    let first = post(&editor, "x", "draft").id();
    post(&editor, "x", "draft").has(json!({"slug": "x-2"}));
    post(&editor, "x", "publish").has(json!({"slug": "x-3"}));
    editor.update("posts", first, json!({"slug": "x"})).has(json!({"slug": "x"}));

    // Without a status nothing is checked, until one of the two is published.
    editor
        .create("posts", json!({"title": "Twin", "slug": "x"}))
        .has(json!({"slug": "x", "status": "draft"}));
    editor.update("posts", first, json!({"status": "publish"})).has(json!({"slug": "x-4"}));

    let long = "a".repeat(200);
    post(&editor, &long, "draft");
    post(&editor, &long, "draft").has(json!({"slug": format!("{}-2", &long[..198])}));
}

fn a_missing_slug_comes_from_the_title_at_publication(site: Site) {
    let id = site.editor().create("posts", json!({"title": "Good Morning"})).has(json!({"slug": ""})).id();
    site.editor().update("posts", id, json!({"status": "publish"})).has(json!({"slug": "good-morning"}));
}

fn the_trash_frees_a_slug(site: Site) {
    let editor = site.editor();
    let trash = |id| editor.delete(&format!("/wp/v2/posts/{id}"));
    let first = post(&editor, "x", "publish").id();
    trash(first).is(200).has(json!({"slug": "x__trashed", "status": "trash"}));
    trash(first).fails(410, "rest_already_trashed");
    let second = post(&editor, "x", "draft").has(json!({"slug": "x"})).id();
    trash(second).has(json!({"slug": "x__trashed-2"}));

    editor.update("posts", first, json!({"title": "Edited"})).has(json!({"status": "trash"}));
    editor
        .update("posts", first, json!({"status": "publish"}))
        .has(json!({"slug": "x", "status": "publish"}));

    let gone = json!({"deleted": true, "previous": {"id": second}});
    editor.delete(&format!("/wp/v2/posts/{second}?force=true")).has(gone);
    stored(&editor, second).fails(404, "rest_post_invalid_id");
    assert_eq!(site.states(), ["x publish"]);
}

fn types_share_slugs_in_part(site: Site) {
    let editor = site.editor();
    let page =
        |slug, parent| editor.create("pages", json!({"slug": slug, "status": "draft", "parent": parent}));
    editor.upload("a.png", "slug=media", png(0)).has(json!({"slug": "media"}));
    post(&editor, "media", "draft").has(json!({"slug": "media"}));
    page("media", 0).has(json!({"slug": "media-2"}));

    post(&editor, "both", "draft");
    let parent = page("both", 0).has(json!({"slug": "both"})).id();
    page("both", parent).has(json!({"slug": "both"}));
    page("both", parent).has(json!({"slug": "both-2"}));
    editor.upload("b.png", "slug=both", png(0)).has(json!({"slug": "both-3"}));
}

fn a_draft_has_a_plain_link_and_a_template(site: Site) {
    let (editor, home) = (site.editor(), site.url());
    let draft = editor.create("posts", json!({"title": "The Title", "slug": "x", "status": "draft"}));
    let (id, template) = (draft.id(), format!("{home}/%postname%/"));
    let link = format!("{home}/?p={id}");
    draft.has(json!({"link": link, "permalink_template": template, "generated_slug": "the-title"}));
    editor.update("posts", id, json!({"status": "publish"})).has(json!({"link": format!("{home}/x/")}));

    let parent = editor.create("pages", json!({"title": "Docs", "status": "publish"})).id();
    let child = editor.create("pages", json!({"title": "Setup", "parent": parent}));
    let (id, template) = (child.id(), format!("{home}/docs/%pagename%/"));
    child.has(json!({"link": format!("{home}/?page_id={id}"), "permalink_template": template}));
    editor
        .update("pages", id, json!({"status": "publish"}))
        .has(json!({"link": format!("{home}/docs/setup/")}));
}
