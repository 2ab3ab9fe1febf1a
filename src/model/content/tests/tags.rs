//! Tags and wiki links among other files: what they find, and what the hashes cover.

use super::*;

fn target<'a>(content: &'a Content, id: &str) -> Vec<&'a str> {
    let post = &content.posts[&PostId::from(id)];
    post.links().map(PostId::as_str).chain(post.assets().map(|asset| asset.path.as_str())).collect()
}

#[test]
fn hashes_cover_the_templates_that_a_post_uses_and_no_others() {
    let hashes = |offer: &str, other: &str| {
        let (with, without) = (file("", "{{< offer >}}"), file("", "`{{< offer >}}`"));
        let content = load(&[
            ("content/with.md", &with),
            ("content/without.md", &without),
            ("shortcodes/offer.md", offer),
            ("shortcodes/other.md", other),
        ]);
        Vec::from_iter(content.posts.into_values().map(|post| (post.source_hash, post.content_hash)))
    };
    let (before, after) = (hashes("10%", "a"), hashes("20%", "a"));
    assert_eq!(before, hashes("10%", "b"));
    assert!(before[0].0 != after[0].0 && before[0].1 != after[0].1);
    assert_eq!(before[1], after[1]);
}

#[test]
fn a_template_wins_over_a_built_in_tag() {
    let tea = file("", "{{< youtube a >}}");
    let files =
        MemoryFiles::from_iter([("content/tea.md", &*tea), ("shortcodes/youtube.md", "Film {{ args[0] }}")]);
    let post = only_post(Content::load(&files, &config("")).unwrap());
    assert_eq!(post.markdown_in(&files).unwrap(), "Film a\n");
    assert_eq!(post.body_in(&files).unwrap(), "{{< youtube a >}}\n");
}

#[test]
fn problems_have_the_lines_of_the_file() {
    let body =
        "{{< details >}}\na\n{{< figure src=\"gone.png\" >}}\n{{< odd >}}\n{{< /details >}}\n\n![](lost.png)";
    let content = load(&[("content/tea.md", &file("", body))]);
    assert_stopped(&content, "tea", 7, "gone.png");
    assert_stopped(&content, "tea", 8, "shortcodes/odd.md");
    assert_stopped(&content, "tea", 11, "lost.png");
}

#[test]
fn a_reference_finds_a_post_as_its_generator_does() {
    for tag in [
        "{{< ref \"soup\" >}}",
        "{{< ref \"/food/2020-01-02-soup/index.md\" >}}",
        "{{< relref \"../food/2020-01-02-soup\" >}}",
        "{{ site.baseurl }}/{% post_url 2020-01-02-soup %}",
    ] {
        let (tea, soup) = (file("", &format!("[a]({tag})")), file("id: soup", ""));
        let content =
            load(&[("content/drink/tea.md", &tea), ("content/food/2020-01-02-soup/index.md", &soup)]);
        assert_eq!(target(&content, "tea"), ["soup"], "{tag}");
    }
}

#[test]
fn liquid_has_the_values_of_the_front_matter_and_of_jekylls_config() {
    let tea =
        file("id: tea\ncup: { size: 2 }", "{{ page.cup.size }} {{ site.shop }} [a]({% link about.md %})");
    let files = MemoryFiles::from_iter([
        ("_posts/2020-01-02-tea.md", &*tea),
        ("_config.yml", "shop: Ann's"),
        ("about.md", "Us."),
    ]);
    let post = only_post(Content::load(&files, &config("content = '_posts'")).unwrap());
    assert_eq!(post.markdown_in(&files).unwrap(), "2 Ann's [a](/about/)\n");
}

#[test]
fn an_image_is_found_by_the_address_that_a_generator_gave_it() {
    let tea = file("", "![](/2020/01/tea/cup.png)");
    let content =
        load(&[("content/tea.md", &tea), ("content/tea/cup.png", "1"), ("private/tea/cup.png", "2")]);
    assert_eq!(target(&content, "tea"), ["content/tea/cup.png"]);
    assert_stopped(&load(&[("content/tea.md", &tea), ("private/tea/cup.png", "2")]), "tea", 5, "no file");
}

#[test]
fn a_listed_slug_keeps_its_files_date() {
    let text = file("", "");
    let files =
        ["2020-01-02-news", "2020-01-09-news", "2020-01-09-tea"].map(|name| format!("content/{name}.md"));
    let files = Vec::from_iter(files.iter().map(|path| (path.as_str(), text.as_str())));
    assert_stopped(&load(&files), "2020-01-02-news", 1, "dated_slugs");
    let slugs =
        Vec::from_iter(load_with("dated_slugs = ['news']", &files).posts.into_values().map(|it| it.slug));
    assert_eq!(slugs, ["2020-01-02-news", "2020-01-09-news", "tea"]);
}

#[test]
fn a_name_means_the_nearest_file_and_a_tie_is_an_error() {
    let paths =
        ["content/a/Cup.png", "content/a/b/cup.png", "content/c/cup.png", "files/kite.png", ".trash/old.png"];
    let (files, config) = (MemoryFiles::from_iter(paths.map(|path| (path, "1"))), config(""));
    let names = names::Names::new(&files, &config);
    let found = |name, from| names.file(name, from).unwrap();
    assert_eq!(found("cup.png", "content/a/tea.md").unwrap(), paths[0]);
    assert_eq!(found("cup.png", "content/a/b/d/tea.md").unwrap(), paths[1]);
    assert_eq!(found("c/cup.png", "content/a/tea.md").unwrap(), paths[2]);
    assert_eq!(found("kite.png", "content/tea.md").unwrap(), paths[3]);
    assert_eq!(found("old.png", "content/tea.md"), None);
    assert!(names.file("CUP.png", "content/tea.md").unwrap_err().cause.contains("could be"));
}

#[test]
fn wiki_links_find_posts_and_files_by_name_and_a_miss_is_a_warning() {
    let tea = file("", "[[soup|Soup]] ![[cup.png]]\n[[Diary]]\n[[Gone]]");
    let content = load(&[
        ("content/tea.md", &tea),
        ("content/food/Soup.md", &file("", "")),
        ("content/Diary.md", "No front matter."),
        ("attachments/cup.png", "1"),
    ]);
    assert_eq!(target(&content, "tea"), ["Soup", "attachments/cup.png"]);
    assert_says(&content.warnings, 6, "not a post");
    assert_says(&content.warnings, 7, "no post `Gone`");
}

#[test]
fn a_post_that_is_live_with_its_wiki_links_as_text_keeps_its_source_hash() {
    let mut content = load(&[("content/tea.md", &file("", "![[cup.png]]")), ("content/cup.png", "1")]);
    let released = crate::support::hash::digest(body_hash("![[cup.png]]"));
    content.leave_as_published(|_, _| false);
    assert_eq!(target(&content, "tea"), ["content/cup.png"]);
    content.leave_as_published(|_, hash| hash == released);
    assert!(target(&content, "tea").is_empty());
    assert_eq!(only_post(content).source_hash, released);
}

#[test]
fn an_image_with_a_space_in_its_path_is_a_warning_if_it_is_missing() {
    let tea = file("", "![](a cup.png)\n![](a pot.png)");
    let content = load(&[("content/tea.md", &tea), ("content/a cup.png", "1")]);
    assert_eq!(target(&content, "tea"), ["content/a cup.png"]);
    assert_says(&content.warnings, 6, "no file `a pot.png`");
}

#[test]
fn jekylls_markdown_includes_and_data_need_no_template() {
    let body = "By {{ site.data.people.ann.name }}, on [Tea][].\n{% include refs.md kind='green' %}";
    let (tea, ring) = (file("", body), file("", "\n{% include ring.md %}"));
    let files = MemoryFiles::from_iter([
        ("_posts/2020-01-01-tea.md", &*tea),
        ("_posts/2020-01-02-ring.md", &ring),
        ("_data/people.yml", "ann:\n  name: Ann Lee\n"),
        ("_includes/refs.md", "{% comment %}Links{% endcomment %}\n[Tea]: /{{ include.kind }}/\n"),
        ("_includes/ring.md", "\n\n{% include ring.md %}{% include ring.md %}"),
    ]);
    let content = Content::load(&files, &config("content = '_posts'")).unwrap();
    let post = &content.posts[&PostId::from("2020-01-01-tea")];
    let html = crate::model::tags::tests::html(&post.markdown_in(&files).unwrap());
    assert!(html.contains("<p>By Ann Lee, on <a href=\"/green/\">Tea</a>.</p>"), "{html}");
    assert!(post.own_files().any(|path| path == "_includes/refs.md"));
    assert_stopped(&content, "2020-01-02-ring", 6, "levels deep");
}

#[test]
fn a_template_that_is_still_to_be_written_publishes_nothing_and_is_reported() {
    let tea = file("", "{{< signup >}}");
    let starter = load(&[("content/tea.md", &tea)]).unknown_tags[0].1.starter();
    let content = load(&[("content/tea.md", &tea), ("shortcodes/signup.md", &starter)]);
    assert_says(&content.warnings, 5, "left out");
}
