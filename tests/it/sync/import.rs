use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use slotpress::sandbox::{Taxonomy, User};

use super::{assert_at_rest, editor_sets, existing, files, head, last_sent, paragraph, publish};
use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site, png};

on_both_sites!(
    a_post_becomes_a_readable_file_and_an_edit_sends_only_itself,
    every_state_outlasts_an_edit,
    pages_that_share_a_slug_get_their_own_files,
    a_draft_without_a_slug_goes_live_with_its_files,
);
on_real_site!(
    classic_html_becomes_markdown_and_the_rest_stays,
    any_slug_gives_a_safe_file,
    a_post_that_cannot_be_imported_stops_no_other,
    custom_types_and_taxonomies_come_too,
);

fn a_post_becomes_a_readable_file_and_an_edit_sends_only_itself(s: Scenario) {
    let editor = s.site.editor();
    let drinks = editor.create("categories", json!({"name": "Food & drink"})).id();
    let hot = editor.create("categories", json!({"name": "Hot", "parent": drinks})).id();
    let (tag, image) =
        (editor.create("tags", json!({"name": "green"})).id(), editor.upload("a.png", "", png(1)).id());
    let foreign = "<!-- wp:latest-posts {\"postsToShow\":3} /-->";
    let fields = json!({
        "title": "Tea: a &amp; b", "excerpt": "In short.", "categories": [hot], "tags": [tag], "sticky": true,
        "featured_media": image, "comment_status": "closed",
        "content": format!("{}\n\n{foreign}", paragraph("Some <em>tea</em>.")),
    });
    let id = existing(&s, "posts", "tea", fields);
    s.decide(&["import"]);
    let expected = format!(
        "---\ntitle: \"Tea: a & b\"\nslug: tea\ndate: 2020-06-01 12:00\nauthor: editor\nexcerpt: In short.\n\
         image: {image}\nsticky: true\ncomments: false\ncategories: [\"Food & drink > Hot\"]\ntags: [green]\n\
         ---\n\nSome *tea*.\n\n{foreign}\n"
    );
    assert_eq!(s.read("content/2020/tea.md"), expected);
    assert_at_rest(&s);
    assert!(s.proxy.writes().is_empty());

    s.edit("2020/tea", "Some", "More");
    publish(&s);
    // Every update restates the tags as they are.
    assert_eq!(last_sent(&s), ["content", "tags"]);
    assert!(s.site.post("tea").content.ends_with(foreign));
    s.edit("2020/tea", "Hot\"", "Hot\", Leaves");
    publish(&s);
    assert_eq!(s.site.terms(id, Taxonomy::Category), ["Hot", "Leaves"]);
    assert_at_rest(&s);
}

fn every_state_outlasts_an_edit(s: Scenario) {
    existing(&s, "posts", "undated", json!({"status": "draft", "date_gmt": null}));
    existing(&s, "posts", "pending", json!({"status": "pending", "date_gmt": null}));
    existing(&s, "posts", "scheduled", json!({"date_gmt": in_seconds(86_400)}));
    existing(&s, "posts", "private", json!({"status": "private"}));
    existing(&s, "posts", "private-ahead", json!({"status": "private", "date_gmt": in_seconds(86_400)}));
    let locked = existing(&s, "posts", "locked", json!({"password": "open-sesame"}));
    let states =
        || Vec::from_iter(s.site.posts().into_iter().map(|row| (row.slug, row.status, row.date_gmt)));
    let before = states();
    s.run(&["import"]).exits(0).says("3 posts imported").says("3 posts left out as private or protected");
    assert!(!s.git(&s.writer, &["log", "--patch"]).contains("locked"));
    s.decide(&["import", "--include-private"]);
    assert_at_rest(&s);

    files(&s).iter().for_each(|path| s.edit(path.trim_end_matches(".md"), "All on", "More on"));
    publish(&s);
    assert_eq!(states(), before);
    assert!(s.site.posts().iter().all(|row| row.content.contains("More on")));
    s.site
        .editor()
        .get(&format!("/wp/v2/posts/{locked}?context=edit"))
        .has(json!({"password": "open-sesame"}));
    assert!(!s.git(&s.remote, &["log", "--patch"]).contains("open-sesame"));
    assert_at_rest(&s);
}

fn pages_that_share_a_slug_get_their_own_files(s: Scenario) {
    let parents = ["north", "south"].map(|slug| existing(&s, "pages", slug, json!({})));
    let [north, south] = parents.map(|parent| existing(&s, "pages", "team", json!({"parent": parent})));
    existing(&s, "posts", "team", json!({}));
    s.decide(&["import"]);
    assert_eq!(files(&s).len(), 5);
    let text = s.read(&format!("content/pages/team-{north}.md"));
    assert!(text.contains("slug: team\n") && text.contains("post_type: page\nparent: north\n"), "{text}");
    assert!(s.read(&format!("content/pages/team-{south}.md")).contains("parent: south"));
    assert_at_rest(&s);
}

fn a_draft_without_a_slug_goes_live_with_its_files(s: Scenario) {
    let blank = json!({"status": "draft", "title": "", "slug": null, "date_gmt": null});
    existing(&s, "posts", "one", blank.clone());
    existing(&s, "posts", "two", blank);
    s.decide(&["import"]);
    assert_at_rest(&s);
    let path = files(&s).into_iter().find(|path| path.ends_with("/untitled.md")).unwrap();
    s.edit(path.trim_end_matches(".md"), "draft: true", "slot: now");
    publish(&s);
    assert_eq!(s.site.states(), [" draft", "untitled publish"]);
    assert_at_rest(&s);
}

fn classic_html_becomes_markdown_and_the_rest_stays(s: Scenario) {
    let image = s.site.editor().upload("a.png", "", png(1));
    let (id, url) = (image.id(), image.body["source_url"].as_str().unwrap());
    let classic = format!(
        "First <b>bold</b>\r\nline.\r\n\r\n<h2>Part</h2>\r\n<ul>\r\n<li>one</li>\r\n</ul>\r\n\
         <img class=\"wp-image-{id}\" src=\"{url}\" alt=\"dot\" />\r\n\r\n[gallery ids=\"{id}\"]\r\n\r\nLast."
    );
    existing(&s, "posts", "old", json!({"content": classic}));
    s.decide(&["import"]);
    let text = s.read("content/2020/old.md");
    for part in
        ["First **bold**", "## Part", "- one", &format!("![dot]({url}#wp-image-{id})"), "[gallery ids="]
    {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert_at_rest(&s);

    editor_sets(&s, "old", json!({"content": classic.replace("First", "Opening")}));
    s.decide(&["pull", "old"]);
    assert_eq!(s.read("content/2020/old.md"), text.replace("First", "Opening"));
    s.edit("2020/old", "Last.", "The end.");
    publish(&s);
    let content = s.site.post("old").content;
    assert!(content.contains(&format!("wp-image-{id}")) && content.contains("[gallery ids="), "{content}");
    assert_eq!(s.site.media().len(), 1);
    assert_at_rest(&s);
}

fn any_slug_gives_a_safe_file(s: Scenario) {
    let slugs =
        ["../../up", "%e8%8c%b6", "_index", "index", "README", "2020", "feed", "a.b", "A.B", "2020-99-99-x"];
    for (number, slug) in slugs.iter().enumerate() {
        let id = existing(&s, "posts", &format!("post{number}"), json!({}));
        s.site.wordpress().sql(&format!("UPDATE wp_posts SET post_name = '{slug}' WHERE ID = {id}"));
    }
    s.run(&["import"]).exits(0).says("only stands in");
    s.merge();
    let paths = files(&s);
    assert!(paths.len() == slugs.len() && paths.iter().all(|path| path.starts_with("2020/")), "{paths:?}");
    assert!(s.read("content/2020/茶.md").contains("slug: 茶\n"));
    assert_at_rest(&s);
}

fn a_post_that_cannot_be_imported_stops_no_other(s: Scenario) {
    let odd = s.site.editor().create("categories", json!({"name": "This > that"})).id();
    existing(&s, "posts", "odd", json!({"categories": [odd]}));
    let missed = existing(&s, "pages", "missed", json!({}));
    existing(&s, "pages", "child", json!({"parent": missed}));
    existing(&s, "posts", "fine", json!({}));
    let deadly = existing(&s, "posts", "deadly", json!({}));
    s.site.wordpress().sql(&format!("UPDATE wp_posts SET post_status = 'future' WHERE ID = {missed}"));
    let die = "if ($post->post_name === 'deadly' && isset($reply->data['content'])) { wp_die(); }";
    let plugin = format!(
        "<?php add_filter('rest_prepare_post', function ($reply, $post) {{ {die} return $reply; }}, 10, 2);"
    );
    s.site.wordpress().install_plugin("deadly", &plugin);
    let import = s.run(&["import"]);
    import.exits(1).says("cannot spell its categories").says("missed its schedule");
    import.says(&format!("`About deadly`: post {deadly} was not imported"));
    assert_eq!(files(&s), ["2020/fine.md", "pages/child.md"]);
    s.merge();
    assert_at_rest(&s);
}

fn custom_types_and_taxonomies_come_too(s: Scenario) {
    let plugin = "<?php add_action('init', function () {
        register_post_type('book', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'books']);
        register_taxonomy('genre', 'book', ['show_in_rest' => true, 'rest_base' => 'genres']);
    });";
    s.site.wordpress().install_plugin("books", plugin);
    let [saga, epic] =
        ["Saga", "Epic"].map(|name| s.site.editor().create("genres", json!({"name": name})).id());
    let id = existing(&s, "books", "dune", json!({"genres": [saga]}));
    s.decide(&["import", "--type", "book"]);
    let text = s.read("content/book/dune.md");
    assert!(text.contains("taxonomies: {genre: [Saga]}\npost_type: book\n"), "{text}");
    assert_at_rest(&s);
    s.site.editor().update("books", id, json!({"genres": [saga, epic]}));
    s.decide(&["pull", "dune"]);
    assert_eq!(s.read("content/book/dune.md"), text.replace("[Saga]", "[Saga, Epic]"));
    assert_at_rest(&s);
}

#[test]
fn running_it_again_adds_only_what_is_new_and_overwrites_nothing() {
    let s = Scenario::new();
    existing(&s, "posts", "tea", json!({}));
    s.decide(&["import"]);
    let before = head(&s);
    s.run(&["import"]).exits(0).says("0 posts imported");
    assert_eq!(head(&s), before);

    let ids = ["notes", "filed", "mangled"].map(|slug| existing(&s, "posts", slug, json!({})));
    s.write("content/2020/notes.md", "Not a post.\n");
    s.post("filed", "");
    s.post("other-name", "slug: mangled\ndate: someday");
    s.run(&["import"]).exits(0).says("2 posts left out").says("--bind");
    assert_eq!(files(&s), [format!("2020/notes-{}.md", ids[0]), "2020/tea.md".to_owned()]);
    assert_eq!(s.read("content/2020/notes.md"), "Not a post.\n");
}

#[test]
fn filters_narrow_the_choice() {
    let s = Scenario::new();
    existing(&s, "posts", "early", json!({"date_gmt": "2020-12-31T15:59:59"}));
    existing(&s, "posts", "late", json!({"date_gmt": "2020-12-31T16:00:00"}));
    existing(&s, "posts", "drafted", json!({"status": "draft"}));
    existing(&s, "pages", "about", json!({}));
    s.site
        .user(User::Author)
        .create("posts", json!({"slug": "guest", "title": "Guest", "date_gmt": "2019-01-01T00:00:00"}));
    let steps: [(&[&str], &str); 5] = [
        (&["--author", User::Author.login()], "2019/guest.md"),
        (&["--after", "2021-01-01"], "2021/late.md"),
        (&["--status", "draft,pending"], "2020/drafted.md"),
        (&["--type", "page"], "pages/about.md"),
        (&["--before", "2021-01-01"], "2020/early.md"),
    ];
    for (options, path) in steps {
        s.run(&[&["import"], options].concat()).exits(0).says("1 post imported");
        assert!(files(&s).contains(&path.to_owned()), "{path}");
    }
    s.run(&["import", "--type", "recipe"]).exits(1).says("no post type `recipe`");
    s.run(&["import", "--author", "nobody"]).exits(1).says("no author `nobody`");
}

#[test]
fn posts_that_the_user_may_not_edit_are_counted() {
    let mut s = Scenario::new();
    existing(&s, "posts", "tea", json!({}));
    s.user = User::Author;
    s.run(&["import", "--type", "post"]).exits(0).says("1 post left out that this user may not edit");
}

#[test]
fn with_several_sites_a_file_stays_on_its_own() {
    let s = Scenario::new();
    existing(&s, "posts", "tea", json!({}));
    s.configure("", &format!("[sites.other]\nurl = \"{}/other\"", s.proxy.url()));
    s.run(&["import"]).exits(1).says("--site");
    s.run(&["import", "--site", "blog"]).exits(0);
    assert!(s.read("content/2020/tea.md").contains("sites: [blog]\n"));
}

#[test]
fn a_post_deleted_between_two_pages_hides_no_other() {
    let s = Scenario::new();
    let ids =
        Vec::from_iter((0..105).map(|number| existing(&s, "posts", &format!("old-{number}"), json!({}))));
    let (editor, is_done) = (s.site.editor(), AtomicBool::new(false));
    s.proxy.watch(move |call| {
        if call.target.contains("&page=2") && !is_done.swap(true, Ordering::Relaxed) {
            let delete = || editor.delete(&format!("/wp/v2/posts/{}?force=true", ids[0])).is(200);
            std::thread::scope(|scope| scope.spawn(delete).join().unwrap());
        }
    });
    s.run(&["import"]).exits(0).says("104 posts imported");
    assert!(files(&s).contains(&"2020/old-100.md".to_owned()));
}

#[test]
fn a_protected_post_is_never_made_anew_without_its_password() {
    let s = Scenario::new();
    let id = existing(&s, "posts", "locked", json!({"password": "open-sesame"}));
    s.decide(&["import", "--include-private"]);
    assert!(s.read("content/2020/locked.md").contains("protected: true\n"));
    s.decide(&["resolve", "locked", "--forget", "--reason", "a lost ledger"]);
    s.ci(&["publish"]).exits(1).says("would have no password");
    s.decide(&["import", "--bind"]);
    assert_at_rest(&s);
    s.site.editor().delete(&format!("/wp/v2/posts/{id}?force=true")).is(200);
    s.decide(&["resolve", "locked", "--forget", "--reason", "deleted"]);
    s.ci(&["publish"]).exits(1).says("would have no password");
    assert!(s.site.posts().is_empty());
}

#[test]
fn a_whole_site_is_read_once_and_a_narrow_choice_reads_only_its_own_bodies() {
    let s = Scenario::new();
    (0..205).for_each(|number| _ = existing(&s, "posts", &format!("old-{number}"), json!({})));
    existing(&s, "posts", "secret", json!({"status": "private"}));
    existing(&s, "posts", "unfinished", json!({"status": "draft"}));
    // How many requests for posts the command makes without bodies, and with them.
    let reads = |args: &[&str], says: &str| {
        let before = s.proxy.calls().len();
        s.run(args).exits(0).says(says);
        let calls = s.proxy.calls().split_off(before).into_iter().filter(|it| it.route == "/wp/v2/posts");
        let (bodies, lists): (Vec<_>, Vec<_>) = calls.partition(|call| call.target.contains("content.raw"));
        (lists.len(), bodies.len())
    };
    assert_eq!(reads(&["import", "--status", "draft"], "1 post imported"), (3, 1));
    assert_eq!(reads(&["import"], "205 posts imported"), (0, 3));
    assert!(!files(&s).iter().any(|path| path.contains("secret")));
    assert_eq!(reads(&["import"], "206"), (3, 0));
    s.git(&s.writer, &["rm", "-r", "--quiet", "ledger"]);
    s.commit();
    assert_eq!(reads(&["import", "--bind"], "206 files bound: 206 the same"), (0, 3));
    s.merge();
    assert_at_rest(&s);
}
