//! Front matter as exporters, themes and other publishers write it.

use serde_json::json;

use super::*;
use crate::model::fields::{Field, Seo};

fn with_images(config: &str, front: &str, body: &str) -> Content {
    let large = "x".repeat(600 << 10);
    let images = [("content/cup.png", "cup"), ("content/dot.svg", "<svg/>"), ("content/map.svg", &large)];
    load_with(config, &[&[("content/tea.md", file(front, body).as_str())], &images[..]].concat())
}

#[test]
fn entities_become_their_characters() {
    let text =
        "---\ntitle: 'Tea &#8211; AT&T &amp; co'\ncategories: ['A &gt; B']\nexcerpt: So&hellip;\n---\n";
    let post = only_post(load(&[("content/tea.md", text)]));
    assert_eq!((post.title.as_str(), post.excerpt.as_deref()), ("Tea – AT&T & co", Some("So…")));
    assert_eq!(post.terms["categories"], [Term(vec!["A > B".into()])]);
}

#[test]
fn a_first_heading_stands_for_a_missing_title() {
    for (text, title, body) in [
        ("\n# Spelt *loaf* &amp; jam #\n\nWords.\n", "Spelt loaf & jam", "\nWords.\n"),
        ("Spelt\n=====\nWords.\n", "Spelt", "Words.\n"),
        ("# Spelt", "Spelt", ""),
        ("## Spelt\n", "Tea", "## Spelt\n"),
        ("Words.\n\n# Spelt\n", "Tea", "Words.\n\n# Spelt\n"),
        ("    # Spelt\n", "Tea", "    # Spelt\n"),
        ("- Spelt\n===\n", "Tea", "- Spelt\n===\n"),
        ("# Spelt <!-- a note -->\n", "Tea", "# Spelt <!-- a note -->\n"),
        ("# Spelt %%a\nnote%%\n", "Tea", "# Spelt %%a\nnote%%\n"),
    ] {
        let text = format!("---\ndate: 2024-02-01\n---\n{text}");
        let files = MemoryFiles::from_iter([("content/tea.md", text.as_str())]);
        let post = only_post(Content::load(&files, &config("")).unwrap());
        assert_eq!((post.title.as_str(), post.body_in(&files).unwrap().as_str()), (title, body));
    }
    assert_eq!(only_post(with_images("", "", "# Spelt")).body_hash, body_hash("# Spelt"));
}

#[test]
fn a_term_that_may_be_an_id_is_a_warning() {
    assert_says(&with_images("", "categories: [News, 12]", "").warnings, 3, "the number 12");
    assert_eq!(with_images("", "tags: ['12', 2024]", "").warnings, []);
}

#[test]
fn other_publishers_can_keep_a_post_back() {
    let drafts = ["skip_file: yes", "ignorePost: true", "dg-publish: false", "_build: {render: never}"];
    for front in drafts.into_iter().chain(["permalink: false", "public: false", "publishStatus: draft"]) {
        assert_eq!(post(front).status, FiledStatus::Draft, "{front}");
    }
    for front in ["skip_file: no", "build: never", "permalink: /tea/", "visibility: public"] {
        assert_eq!(post(front).status, FiledStatus::Publish, "{front}");
    }
    assert_stopped(&with_images("", "visibility: paid", ""), "tea", 3, "public for good");
}

#[test]
fn a_themes_cover_counts_when_it_names_a_file() {
    for (front, alt) in [
        ("cover: cup.png", None),
        ("heroImage: ./cup.png\nheroAlt: A cup", Some("A cup")),
        ("cover: {image: cup.png, alt: A cup}", Some("A cup")),
        ("image: {path: cup.png, alt: Theirs}\nimage_alt: A cup", Some("A cup")),
        ("image: {feature: cup.png}", None),
        ("banner: true\nimages: [cup.png, gone.png]", None),
        ("extra: {cover: {src: cup.png, alt: A cup}}", Some("A cup")),
    ] {
        let post = only_post(with_images("", front, ""));
        assert_eq!(post.assets().next().map(|asset| asset.path.as_str()), Some("content/cup.png"), "{front}");
        assert_eq!(post.image_alt.as_deref(), alt, "{front}");
    }
    let plain = only_post(with_images("", "", "")).content_hash;
    for (config, front) in [
        ("", "cover: gone.png\nimage_alt: A cup"),
        ("", "cover: https://example.com/cup.png"),
        ("", "cover: dot.svg"),
        ("", "cover: 7"),
        ("", "cover: cup.png\nimage: false"),
        ("theme_keys = ['cover']", "cover: cup.png"),
    ] {
        assert_eq!(only_post(with_images(config, front, "")).content_hash, plain, "{front}");
    }
}

#[test]
fn a_refused_file_goes_into_the_body_or_an_archive() {
    for (config, body, inline, zipped, outcome) in [
        ("", "![](dot.svg) ![](map.svg)", 2, 0, None),
        ("", "![](map.svg) ![](map.svg)", 0, 1, Some("becomes a link")),
        ("", "[![](dot.svg)](dot.svg)", 1, 1, Some("inside a ZIP archive")),
        ("upload_types = ['.SVG']", "[Dot](dot.svg)", 0, 0, None),
    ] {
        let content = with_images(config, "", body);
        assert_eq!(content.warnings.is_empty(), outcome.is_none(), "{body}");
        outcome.inspect(|words| assert_says(&content.warnings, 5, words));
        let post = only_post(content);
        assert_eq!((post.inline_files.len(), post.zipped_files.len()), (inline, zipped), "{body}");
        assert_eq!(post.content_hash, only_post(with_images("", "", body)).content_hash);
    }
}

#[test]
fn seo_takes_its_own_keys_and_leaves_a_themes() {
    let front = "seo: {Title: 'A  B', no_index: yes, type: Recipe}\nacf: {price: 5}";
    let content = with_images("", front, "");
    assert!(content.warnings[0].cause.ends_with("no effect: seo.type"), "{:?}", content.warnings);
    let fields = [(Field::Seo(Seo::Title), json!("A B")), (Field::Seo(Seo::NoIndex), json!(true))];
    let expected = fields.into_iter().chain([(Field::acf("price"), json!(5))]).collect();
    assert_eq!(only_post(content).plugin_fields, expected);
    assert_eq!(post("seo: {noindex: false}").content_hash, post("").content_hash);
    assert_stopped(&with_images("", "seo: {noindex: maybe}", ""), "tea", 3, "true or false");
    assert_says(&with_images("", "seo: {canonical: /tea/}", "").warnings, 3, "not a full address");
}

#[test]
fn only_a_name_that_the_map_has_changes_the_hash() {
    let hash = |config| only_post(with_images(config, "author: Ann Lee", "")).content_hash;
    assert_eq!(hash("authors = { Bo = 'bo', '*' = 'editor' }"), hash(""));
    assert_ne!(hash("authors = { 'ann  lee' = 'ann' }"), hash(""));
    let twice = Config::parse("timezone = 'UTC'\nauthors = { Ann = 'a', ann = 'b' }").unwrap_err();
    assert_says(&[twice], 2, "named twice");
}
