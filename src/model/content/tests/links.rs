use std::sync::Mutex;

use super::*;
use crate::support::files::{FileEntry, FileKind};

const FILES: [(&str, &str); 12] = [
    ("content/red kite.png", "kite"),
    ("content/crème.png", "cream"),
    ("content/100%25.png", "all"),
    ("content/tea/cup.png", "cup"),
    ("content/menu.pdf", "menu"),
    ("content/logo.svg", "<svg/>"),
    ("content/big.png", "version https://git-lfs.github.com/spec/v1\noid sha256:00"),
    ("content/README.md", "Not a post."),
    ("static/img/map.png", "map"),
    (".env", "secret"),
    ("slotpress.toml", "config"),
    ("ledger/blog/a.toml", "record"),
];

fn with_files(front: &str, body: &str) -> Content {
    let text = file(front, body);
    load_with("static = 'static'", &[&FILES[..], &[("content/tea.md", &text)]].concat())
}

#[test]
fn files_are_found_however_they_are_named() {
    for (body, path) in [
        ("![](red%20kite.png)", "content/red kite.png"),
        ("![](<./red kite.png>)", "content/red kite.png"),
        ("<img src=\"red kite.png?raw=true\">", "content/red kite.png"),
        ("![](cre\u{300}me.png)", "content/crème.png"),
        ("![](100%25.png)", "content/100%25.png"),
        ("![](cup.png)", "content/tea/cup.png"),
        ("![](tea\\cup.png)", "content/tea/cup.png"),
        ("![](/img/map.png)", "static/img/map.png"),
        ("![](img/map.png)", "static/img/map.png"),
        ("![](../static/img/map.png)", "static/img/map.png"),
        ("![](../red%20kite.png)", "content/red kite.png"),
        ("![](../../img/map.png)", "static/img/map.png"),
        ("[Menu][m]\n\n[m]: menu.pdf", "content/menu.pdf"),
    ] {
        let post = only_post(with_files("", body));
        assert_eq!(post.assets().map(|asset| asset.path.as_str()).collect::<Vec<_>>(), [path], "{body}");
    }
    let featured = only_post(with_files("image: {path: crème.png, alt: Cream}", ""));
    assert_eq!(featured.assets().next().unwrap().path, "content/crème.png");
}

#[test]
fn addresses_are_left_alone() {
    let body = "![](https://example.com/a.png) ![](//example.com/a.png) ![](/wp-content/uploads/a.png) \
                [a](/about/) [b](#top) [c](mailto:a@example.com) [d](https://example.com/a.md) `![](gone.png)`";
    let content = with_files("", body);
    assert_eq!(content.warnings, []);
    assert_eq!(only_post(content).references, BTreeMap::new());
}

#[test]
fn what_cannot_be_uploaded_stops_the_post() {
    for (body, words) in [
        ("![](gone.png)", "no file `gone.png`"),
        ("![]({{ASSETS}}/cup.png)", "`{{ASSETS}}` has no value"),
        ("[a](../../../menu.pdf)", "leaves the repository"),
        ("![](/gone.png)", "`static` folder"),
        ("[a](gone.pdf)", "no file"),
        ("[a](gone.md)", "no file"),
        ("[a](README.md)", "not a post"),
        ("![](../../private.png)", "leaves the repository"),
        ("![](%2e%2e/%2e%2e/private.png)", "leaves the repository"),
        ("![](C:/Users/me/a.png)", "one person's computer"),
        ("![](big.png)", "LFS"),
        ("[a](../.env)", "never uploaded"),
        ("[a](../slotpress.toml)", "never uploaded"),
        ("[a](../ledger/blog/a.toml)", "never uploaded"),
        ("<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> topic", "conflict"),
    ] {
        assert_stopped(&with_files("", body), "tea", 5, words);
    }
    assert_stopped(&with_files("image: menu.pdf", ""), "tea", 3, "not an image");
}

#[test]
fn doubts_are_warnings() {
    for (front, body, line, words) in [
        ("", "[Logo](logo.svg)", 5, "refuses SVG"),
        ("image: logo.svg", "", 3, "refuses SVG"),
        ("", "[a](../soup/)", 5, "published as written"),
        ("", "[a](/gone.pdf)", 5, "no file"),
        ("", "[a](tea.md#gone)", 5, "no heading `#gone`"),
        ("", "[[Soup]]", 5, "Soup"),
        ("image: https://example.com/a.png", "", 3, "no effect"),
    ] {
        let content = with_files(front, body);
        assert_says(&content.warnings, line, words);
        assert_eq!(ids(&content), ["tea"]);
    }
}

/// Logs reads, and takes every `link.*` for a symlink.
struct Watched(MemoryFiles, Mutex<Vec<String>>);

impl Files for Watched {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let entries = self.0.list(folder)?.into_iter();
        Ok(entries.map(|entry| FileEntry { kind: self.kind(&entry.path).unwrap(), ..entry }).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.0.kind(path).map(|kind| if path.contains("/link.") { FileKind::Symlink } else { kind })
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        self.1.lock().unwrap().push(path.into());
        self.0.read(path, limit)
    }
}

#[test]
fn a_file_is_read_once_and_a_symlink_never() {
    let posts =
        (0..50).map(|n| (format!("content/p{n}.md"), file("image: a.png", "![](./a.png)\n![](link.png)")));
    let others = ["a.png", "link.png", "link.md"].map(|name| (format!("content/{name}"), "bytes".into()));
    let files = Watched(posts.chain(others).collect(), Mutex::default());
    let content = Content::load(&files, &config("")).unwrap();
    assert_stopped(&content, "p7", 6, "symlink");
    assert!(content.broken["link"][0].cause.contains("symlink"));
    let mut reads = files.1.into_inner().unwrap();
    reads.retain(|path| !path.starts_with("content/p"));
    assert_eq!(reads, ["content/a.png"]);
}

fn linked(from: &str, to: &str) -> Content {
    let (bread, soup) = (file(from, "[soup](soup.md#stock)"), file(to, "## Stock"));
    load(&[("content/bread.md", &bread), ("content/soup.md", &soup)])
}

fn order_warnings(content: &Content) -> Vec<Problem> {
    content.order_warnings(utc("2027-01-01T00:00")).collect()
}

#[test]
fn a_link_to_a_file_becomes_a_link_to_its_post() {
    for destination in ["../soup.md#stock", "/soup.md#stock", "@/soup.md#stock", "/content/soup.md#stock"] {
        let (bread, soup) =
            (file("", &format!("[a]({destination})")), file("id: broth", "## Stock\n[b](a/bread.md)"));
        let content = load(&[("content/a/bread.md", &bread), ("content/soup.md", &soup)]);
        let expected = Reference::Post { id: "broth".into(), fragment: Some("stock".into()) };
        assert_eq!(content.posts["bread"].references[destination], expected);
        assert_eq!(
            (content.posts["broth"].links().map(PostId::as_str).collect(), &content.warnings),
            (vec!["bread"], &vec![])
        );
    }
}

#[test]
fn a_link_that_is_due_before_its_target_gets_a_warning() {
    for (from, to, words) in [
        ("slot: 2027-03-01 07:30", "slot: 2027-03-01 14:30", "goes live later"),
        ("date: 2020-01-01", "date: 2027-03-01", "goes live later"),
        ("slot: now", "date: 2027-03-01", "goes live later"),
        ("date: 2020-01-01", "date: 2019-01-01\ndraft: true", "is a draft"),
        ("date: 2020-01-01", "", "has no slot"),
        ("date: 2020-01-01", "date: 2019-01-01\nstatus: private", "is private"),
    ] {
        let content = linked(from, to);
        let [warning] = order_warnings(&content).try_into().unwrap();
        assert!(warning.cause.contains(words) && warning.line == Some(5), "{warning}");
        assert_eq!(ids(&content), ["bread", "soup"]);
    }
    assert_stopped(&linked("date: 2020-01-01", "date: 2019-01-01\nsites: blog"), "bread", 5, "`shop`");
    for (from, to) in [
        ("date: 2020-01-01", "date: 2021-01-01"),
        ("date: 2020-01-01", "slot: now"),
        ("date: 2027-03-01", "date: 2027-03-01"),
        ("draft: true", ""),
    ] {
        assert_eq!(order_warnings(&linked(from, to)), [], "{from}, {to}");
    }
}

#[test]
fn a_broken_target_does_not_break_the_link() {
    for fault in ["id: broth\nslot: soon", "id: broth\na: b: c"] {
        assert_eq!(
            linked("slot: now", fault).posts["bread"].links().map(PostId::as_str).collect::<Vec<_>>(),
            ["broth"]
        );
    }
}

#[test]
fn a_path_may_start_at_the_top_of_a_vault_and_a_post_may_go_by_its_name() {
    let with = |body: &str| {
        let (text, other) = (file("", body), file("", "Thin."));
        let files = [
            ("content/blog/a/tea.md", &*text),
            ("content/blog/b/soup.md", &other),
            ("content/blog/b/cup.png", "cup"),
        ];
        load_with("content = 'content/blog'", &files)
    };
    let found = with("[a](b/soup.md) [b](soup.md) ![](b/cup.png) ![](blog/b/cup.png)");
    let tea = &found.posts[&PostId::from("tea")];
    assert_eq!(Vec::from_iter(tea.links().map(PostId::as_str)), ["soup"; 2]);
    assert_eq!(Vec::from_iter(tea.assets().map(|it| &*it.path)), ["content/blog/b/cup.png"; 2]);
    for body in ["![](cup.png)", "[a](./soup.md)", "[a](c/soup.md)"] {
        assert_stopped(&with(body), "tea", 5, "no file");
    }
}
