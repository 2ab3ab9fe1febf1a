use super::*;

#[test]
fn names_give_ids_slugs_and_dates() {
    let day = Timing::Date(utc("2024-03-04T16:00"));
    for (path, id, slug, timing) in [
        ("drinks/tea.md", "tea", "tea", Timing::Undated),
        ("tea/index.md", "tea", "tea", Timing::Undated),
        ("tea/index.fr.md", "tea.fr", "tea-fr", Timing::Undated),
        ("Rust 1.0 @home.MD", "Rust 1.0 @home", "rust-1-0-home", Timing::Undated),
        ("cafe\u{301}.md", "café", "cafe", Timing::Undated),
        ("_posts/2024-03-05-tea.markdown", "2024-03-05-tea", "tea", day),
        ("2024-3-5_茶/index.md", "2024-3-5_茶", "%e8%8c%b6", day),
        ("2024-03-05.md", "2024-03-05", "2024-03-05", day),
        ("2024-03-04T16:00:00Z-tea.md", "2024-03-04T16:00:00Z-tea", "tea", day),
    ] {
        let post = only_post(load(&[(&format!("content/{path}"), &file("", ""))]));
        assert_eq!((post.id.as_str(), post.slug.as_str(), post.timing), (id, slug, timing));
    }
    assert_stopped(&load(&[("content/2024-02-30-a.md", &file("", ""))]), "2024-02-30-a", 1, "does not exist");
}

#[test]
fn an_id_key_keeps_the_slug_through_a_rename() {
    let renamed = post("id: 2024-03-05-green");
    assert_eq!((renamed.slug.as_str(), renamed.id_is_explicit), ("green", true));
    assert_eq!(post("id: 812").slug, "tea");
}

#[test]
fn what_is_not_a_post_is_skipped() {
    let paths = "_posts/tea.md _drafts/a.md blog/_index.md README.md blog/readme.md CHANGELOG.md ledger/b.md \
                 .github/c.md themes/t/d.md x/node_modules/e.md _site/f.md security.md";
    let text = file("slot: now", "");
    let mut files: Vec<_> = paths.split(' ').map(|path| (path, text.as_str())).collect();
    files.extend([("notes.md", "# Notes"), ("chart.mdx", &text)]);
    let content = load_with("content = '.'", &files);
    assert_eq!((ids(&content), content.broken.len()), (vec!["security", "tea"], 0));
    assert!(content.warnings[0].cause.ends_with("no front matter: notes.md"));
    assert!(content.warnings[1].cause.ends_with("not Markdown: chart.mdx"));
    assert!(load(&[]).warnings[0].cause.contains("no files in `content/`"));
}

#[test]
fn a_drafted_section_keeps_its_posts_back() {
    for index in ["+++\ndraft = true\n+++", "---\ncascade:\n  draft: true\n---"] {
        let text = file("slot: now", "");
        let content = load(&[
            ("content/new/_index.md", index),
            ("content/new/x/a.md", &text),
            ("content/news/b.md", &text),
        ]);
        assert_eq!(
            (content.posts["a"].status, content.posts["b"].status),
            (FiledStatus::Draft, FiledStatus::Publish)
        );
    }
}

#[test]
fn a_dated_name_is_enough() {
    let content = load(&[("content/2024-03-05-green-tea.md", "Warm.")]);
    assert_says(&content.warnings, 1, "no `title`");
    assert_eq!(only_post(content).title, "Green tea");
}

#[test]
fn a_collision_stops_both_files_and_names_both() {
    let text = file("", "");
    let files =
        [("content/a/tea.md", text.as_str()), ("content/b/tea/index.md", &text), ("content/rice.md", &text)];
    let content = load(&files);
    assert_eq!((ids(&content), content.broken["tea"].len()), (vec!["rice"], 2));
    assert_stopped(
        &content,
        "tea",
        1,
        "content/a/tea.md:1: the id `tea` is also that of content/b/tea/index.md",
    );
    let by_path = load_with("ids = 'path'", &files);
    assert_eq!(
        (ids(&by_path), by_path.posts["b/tea"].slug.as_str()),
        (vec!["a/tea", "b/tea", "rice"], "b-tea")
    );
}

#[test]
fn slugs_collide_within_a_type_a_parent_and_a_site() {
    let pair = |a: &str, b: &str| {
        let (a, b) = (file(&format!("slug: Tea\n{a}"), ""), file(&format!("slug: tea\n{b}"), ""));
        load(&[("content/a.md", &a), ("content/b.md", &b), ("content/top.md", &file("type: page", ""))])
    };
    assert_stopped(&pair("", "sites: shop"), "a", 1, "also that of content/b.md");
    assert_eq!(pair("", "").broken["b"].len(), 1);
    assert_eq!(ids(&pair("type: page", "type: page\nparent: gone")), ["a", "top"]);
    for (a, b) in
        [("", "type: page"), ("sites: blog", "sites: shop"), ("type: page", "type: page\nparent: top")]
    {
        assert_eq!(ids(&pair(a, b)), ["a", "b", "top"]);
    }
}

#[test]
fn a_broken_file_keeps_its_id() {
    let content =
        load(&[("content/a/tea.md", &file("", "")), ("content/b/tea.md", &file("id: old\na: b: c", ""))]);
    assert_eq!(ids(&content), ["tea"]);
    assert_stopped(&content, "old", 4, "quotes");
}

#[test]
fn parents() {
    let family = |top: &str, parent: &str| {
        let child = file(&format!("parent: {parent}\ntype: page"), "");
        load(&[("content/about/index.md", &file(top, "")), ("content/about/team.md", &child)])
    };
    for parent in ["about", "index.md", "about/index.md", "content/about"] {
        assert_eq!(family("type: page", parent).posts["team"].parent.as_deref(), Some("about"));
    }
    assert_stopped(&family("type: page", "nobody"), "team", 3, "not a post here");
    assert_stopped(&family("type: page", "team"), "team", 3, "cycle");
    assert_stopped(&family("parent: team\ntype: page", "about"), "about", 3, "cycle");
    assert_stopped(&family("", "about"), "team", 3, "is a post, not a page");
    assert_stopped(&family("parent: team", "about"), "about", 3, "type: page");
    assert_stopped(&family("type: page\nsites: blog", "about"), "team", 3, "`shop`");
}

#[test]
fn the_sample_posts_are_clean() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = root.join("content").read_dir().unwrap().map(Result::unwrap);
    let paths = entries
        .map(|entry| format!("content/{}", entry.file_name().display()))
        .chain(["slotpress.toml".into()]);
    let files: MemoryFiles =
        paths.map(|path| (path.clone(), std::fs::read(root.join(path)).unwrap())).collect();
    let content = Content::load(&files, &Config::load(&files).unwrap()).unwrap();
    assert_eq!(content.order_warnings(utc("2020-01-01T00:00")).count(), 0);
    assert_eq!((content.posts.len(), content.warnings), (files.0.len() - 1, vec![]));
}

#[test]
fn a_body_is_read_again_only_from_the_file_as_it_was_loaded() {
    let files = |text: &str| MemoryFiles::from_iter([("content/tea.md", text)]);
    let post = only_post(Content::load(&files(&file("", "Green.")), &config("")).unwrap());
    assert_eq!(post.body_in(&files(&file("", "Green.").replace('\n', "\r\n"))).unwrap(), "Green.\n");
    assert!(post.body_in(&files(&file("", "Black."))).unwrap_err().cause.contains("changed"));
}

#[test]
fn a_hugo_blog_is_told_how_to_include_its_folders_with_an_underscore() {
    let text = file("slot: now", "");
    let paths = [
        "content/_go/a.md",
        "content/_go/_index.md",
        "content/x/_web/b.md",
        "content/_drafts/c.md",
        "hugo.toml",
    ];
    let files = paths.map(|path| (path, text.as_str()));
    assert_eq!(load(&files[..4]).warnings, []);
    let told = load_with("include = ['_web']", &files);
    assert_eq!(ids(&told), ["b"]);
    let warning = crate::support::text::warning(&told.warnings[0]);
    assert!(
        warning.contains("1 Markdown file") && warning.contains(r#"include = ["_web", "_go"]"#),
        "{warning}"
    );
    let included = load_with("include = ['_web', '_go/']", &files);
    assert_eq!((ids(&included), &included.warnings), (vec!["a", "b"], &vec![]));
}
