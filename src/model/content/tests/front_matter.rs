use serde_json::json;

use super::*;
use crate::model::fields::Setting;
use crate::model::ids::RowId;

const CLEAN: &str = "---\ntitle: Café\nslot: 2024-03-10 07:30\ntags: [tea, rice]\n---\n\nWarm bread.\n";

fn names(post: &Post, taxonomy: &str) -> Vec<String> {
    post.terms[taxonomy].iter().map(|term| term.0.join("/")).collect()
}

#[test]
fn a_file_as_people_save_it_is_the_same_post() {
    let hash = |bytes: Vec<u8>| {
        let files: MemoryFiles = [("content/tea.md", bytes)].into_iter().collect();
        only_post(Content::load(&files, &config("")).unwrap()).content_hash
    };
    let clean = hash(CLEAN.into());
    assert_eq!(hash(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    for text in [
        format!("\u{feff}{CLEAN}"),
        format!("\n{CLEAN}\n\n"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace("---\n", "--- \n"),
        CLEAN.replace("\n---\n", "\n...\n"),
        CLEAN.replacen("---\n", "", 1),
        CLEAN.replace("title", "Title").replace("slot", "SLOT"),
        CLEAN.replace("[tea, rice]", "rice, tea, Tea,"),
        CLEAN.replace("[tea, rice]", "\n- tea\n- null\n- rice"),
        CLEAN.replace("tags:", "categories:\nlayout: post\n# a comment\ntags:"),
        CLEAN.replace("tags: [tea, rice]", "shared: &shared {tags: [tea, rice], title: No}\n<<: *shared"),
        "+++\nslot = 2024-03-10T07:30:00+08:00\ntitle = 'Café'\n[taxonomies]\ntags = ['tea', 'rice']\n+++\nWarm bread.".into(),
        "{\n\"title\": \"Café\", \"slot\": \"2024-03-10 07:30\", \"tags\": [\"tea\", \"rice\"]\n}\nWarm bread.".into(),
    ] {
        assert_eq!(hash(text.clone().into()), clean, "{text}");
    }
}

#[test]
fn scalars_are_never_retyped() {
    for title in ["1984", "No", "1.10", "007", "Null", "0x1F", "2024-03-10", "C#"] {
        assert_eq!(only_post(load(&[("content/tea.md", &CLEAN.replace("Café", title))])).title, title);
    }
    assert_eq!(only_post(load(&[("content/tea.md", "+++\ntitle = 1.10\n+++")])).title, "1.10");
    assert_eq!(names(&post("tags: [1.10, no]"), "tags"), ["1.10", "no"]);
}

#[test]
fn titles_that_yaml_would_spoil() {
    for (title, words) in [
        ("Bread: a start", "quotes"),
        ("C# is #1", "cut short"),
        ("#1 hit", "cut short"),
        ("!important rules", "cut short"),
        ("&co rules", "cut short"),
        ("[WIP]", "quotes"),
        ("[WIP] Tea", "quotes"),
        ("\"C:\\path\"", "single quotes"),
    ] {
        assert_stopped(&load(&[("content/tea.md", &CLEAN.replace("Café", title))]), "tea", 2, words);
    }
    assert_eq!(
        only_post(load(&[("content/tea.md", &CLEAN.replace("Café", "'C# is #1' # ok"))])).title,
        "C# is #1"
    );
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (front, words) in [
        ("solt: 2024-03-10 07:30", "did you mean `slot`"),
        ("solt: tomorrow", "did you mean `slot`"),
        ("data: 2024-03-10", "did you mean `date`"),
        ("publish_at: 2024-03-10", "did you mean `slot`"),
        ("drafts: true", "did you mean `draft`"),
        ("pubished: false", "did you mean `published`"),
        ("site: blog", "did you mean `sites`"),
        ("Title: Again", "twice"),
        ("draft：true", "plain colon"),
        ("draft:\u{a0}true", "plain space"),
        ("draft:true", "space after the colon"),
        ("draft: maybe", "true or false"),
        ("date: now", "slot: now"),
        ("slot: 03/04/2024", "ambiguous"),
        ("status: publish", "slot: now"),
        ("status: future", "slot: now"),
        ("status: privat", "did you mean `private`"),
        ("password: sesame", "public"),
        ("sites: [blgo]", "did you mean `blog`"),
        ("sites: []", "ambiguous"),
        ("slug: 123", "123-2"),
        ("slug: Feed", "feed-2"),
        ("slug: '!!!'", "nothing is left"),
        ("type: attachment", "cannot be"),
        ("tags: [a: b]", "list of names"),
        ("meta: {a: 1, a: 2}", "twice"),
        ("<<<<<<< HEAD", "conflict"),
    ] {
        assert_stopped(&load(&[("content/tea.md", &file(front, ""))]), "tea", 3, words);
    }
}

#[test]
fn one_run_reports_every_problem() {
    let content =
        load(&[("content/tea.md", &file("slot: soon\nsticky: very", "![](gone.png)\n\n{{< x >}}"))]);
    let lines: Vec<_> = content.broken["tea"].iter().filter_map(|problem| problem.line).collect();
    assert_eq!(lines, [3, 4, 6, 8]);
}

#[test]
fn limits() {
    let bomb = (1..30).map(|n| format!("a{n}: &a{n} [*a{m}, *a{m}, *a{m}]\n", m = n - 1));
    for (front, words) in [
        (format!("a0: &a0 x\n{}", bomb.collect::<String>()), "aliases unfold"),
        ("a: &a [*a]".into(), "contains itself"),
        (format!("a: {}{}", "[".repeat(5000), "]".repeat(5000)), "nested deeper"),
        (format!("a: {}", "x".repeat(300_000)), "256 KiB"),
        ("x".repeat(9 << 20), "8 MiB"),
    ] {
        let problems = &load(&[("content/tea.md", &file(&front, ""))]).broken["tea"];
        assert!(problems[0].cause.contains(words), "{problems:?}");
    }
}

#[test]
fn a_generators_address_points_to_slug() {
    for key in ["url", "permalink"] {
        let content = load(&[("content/a.md", &file(&format!("{key}: /old/a/"), ""))]);
        let hint = content.warnings[0].hint.as_deref().unwrap();
        assert!(hint.starts_with(&format!("`{key}` sets no address here, but `slug` does")), "{hint}");
    }
}

#[test]
fn keys_with_no_effect_are_named_with_their_files() {
    let theme = "layout: post\ndata: sales\npublisher: Us\ntemplate: page.html\ntype: blog\ncomments: disqus";
    let content =
        load(&[("content/a.md", &file(theme, "")), ("content/b.md", &file("toc: true\nlayout: x", ""))]);
    assert_eq!(
        Vec::from_iter(content.warnings.iter().map(|it| (it.file.as_deref(), it.cause.as_str()))),
        [
            (Some("content/a.md"), "keys with no effect: comments, data, publisher, template, type"),
            (Some("content/b.md"), "keys with no effect: toc"),
            (None, "keys with no effect: layout; in content/a.md, content/b.md"),
        ]
    );
    assert_eq!(
        (content.posts["a"].post_type.as_str(), content.posts["a"].setting(Setting::Template)),
        ("post", None)
    );
}

#[test]
fn timing() {
    let date = Timing::Date(utc("2019-04-02T02:00"));
    for (front, timing) in [
        ("", Timing::Undated),
        ("slot: Now", Timing::Now),
        ("date: 2019-04-02 10:00", date),
        ("date: 2018-01-01\npublishDate: 2019-04-02 10:00", date),
        ("date: 2018-01-01\npublished: 2019-04-02 10:00", date),
        ("slot:\ndate: 2019-04-02 10:00", date),
        ("date: 2018-01-01\nslot: 2019-04-02 10:00", Timing::Slot(utc("2019-04-02T02:00"))),
        ("path: news/2019/04/02/tea", Timing::Date(utc("2019-04-01T16:00"))),
    ] {
        assert_eq!(post(front).timing, timing, "{front}");
    }
    assert_eq!(post("tags: a\nslot: now").timing_line, 4);
}

#[test]
fn status() {
    for (front, status) in [
        ("draft: false\npassword: ''", FiledStatus::Publish),
        ("status: future\nslot: now", FiledStatus::Publish),
        ("status: Private", FiledStatus::Private),
        ("status: pending", FiledStatus::Pending),
        ("draft: yes\nstatus: publish", FiledStatus::Draft),
        ("draft: 'true'", FiledStatus::Draft),
        ("published: false\ndraft: false", FiledStatus::Draft),
    ] {
        assert_eq!(post(front).status, status, "{front}");
    }
}

#[test]
fn terms() {
    assert_eq!(
        names(&post("tags: [C, C++, 'C#', Salt & Oil, c, a > b]"), "tags"),
        ["C", "C#", "C++", "Salt & Oil", "a > b"]
    );
    let nested = post("category: Food > Tea\ncategories:\n- [Diary, Games]\n- Life\n- food > tea");
    assert_eq!(names(&nested, "categories"), ["Diary/Games", "Life", "food/tea"]);
    assert_eq!(names(&post("taxonomies:\n  Genre: jazz, soul\n  mood: []"), "genre"), ["jazz", "soul"]);
    assert_eq!(names(&post("tags: [café, cafe\u{301}, cafe]"), "tags"), ["cafe", "café"]);
    assert_eq!(post("tags: []\ncategories: ''").terms, BTreeMap::new());
}

#[test]
fn only_jekyll_splits_tags_at_spaces() {
    let tags =
        |path| names(&only_post(load_with("content = '.'", &[(path, &file("tags: green tea", ""))])), "tags");
    assert_eq!(tags("_posts/2024-01-01-tea.md"), ["green", "tea"]);
    assert_eq!(tags("source/_posts/2024-01-01-tea.md"), ["green tea"]);
    assert_eq!(tags("content/tea.md"), ["green tea"]);
}

#[test]
fn the_rest_of_a_post() {
    let post = post(
        "type: Pages\nauthors: [mei, sam]\ndescription: >\n  Two\n  lines.\nsticky: 9\ntemplate: wide.php\n\
         comments: closed\npings: true\nsites: shop, blog\nimage: 42\n\
         meta: {n: 5, v: 1.10, s: '5', on: true, gone: ~, list: [a, 0.5]}",
    );
    assert_eq!((post.post_type.as_str(), post.author.as_deref()), ("page", Some("mei")));
    assert_eq!(post.excerpt.as_deref(), Some("Two lines."));
    let settings = [
        (Setting::Sticky, json!(true)),
        (Setting::Template, json!("wide.php")),
        (Setting::Comments, json!(false)),
        (Setting::Pings, json!(true)),
    ];
    assert_eq!(post.settings, settings);
    assert_eq!((post.sites.join(" "), post.image), ("blog shop".into(), Some(Featured::Media(RowId(42)))));
    assert_eq!(json!(post.meta), json!({"n": 5, "v": "1.10", "s": "5", "on": true, "list": ["a", 0.5]}));
}

#[test]
fn a_format_and_a_menu_order_count_only_where_wordpress_has_them() {
    for (front, expected) in [
        ("format: Aside", Some((Setting::Format, json!("aside")))),
        ("post_format: video", Some((Setting::Format, json!("video")))),
        ("type: page\nmenu-order: -3", Some((Setting::MenuOrder, json!(-3)))),
        ("format: standard", None),
        ("format: html", None),
        ("type: page\nformat: aside", None),
        ("type: page\nmenu_order: 0", None),
        ("type: page\nmenu_order: first", None),
        ("menu_order: 3", None),
    ] {
        let (post, plain) = (post(front), post(if front.contains("page") { "type: page" } else { "" }));
        assert_eq!(post.content_hash == plain.content_hash, expected.is_none(), "{front}");
        assert_eq!(post.settings, Vec::from_iter(expected), "{front}");
    }
}
