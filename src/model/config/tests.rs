use super::*;
use crate::support::files::MemoryFiles;

const SITE: &str = "[sites.blog]\nurl = \"https://blog.example.com\"";

fn parse(lines: &str) -> Result<Config> {
    Config::parse(&format!("timezone = \"Asia/Kuala_Lumpur\"\n{lines}\n"))
}

#[track_caller]
fn assert_refused(lines: &str, line: usize, words: &str) {
    let problem = parse(lines).expect_err(lines);
    assert_eq!((problem.file.as_deref(), problem.line), (Some(FILE), Some(line)), "{problem}");
    assert!(problem.hint.is_some() && problem.to_string().contains(words), "{problem}");
}

#[test]
fn defaults() {
    let config = parse(SITE).unwrap();
    assert_eq!((config.content.as_str(), config.remote.as_deref()), ("content", Some("origin")));
    let site = &config.sites["blog"];
    assert_eq!((site.url.as_str(), site.branch.as_str()), ("https://blog.example.com/", "main"));
    assert_eq!((site.timeout.as_secs(), site.settle.as_secs(), site.attempts), (60, 600, 3));
    assert_eq!((site.user_env.as_str(), site.password_env.as_str()), ("WP_USER", "WP_APP_PASSWORD"));
}

#[test]
fn every_key() {
    let config = parse(
        r#"content = "./site/posts/"
        static = "."
        ids = "path"
        branch = "live"
        remote = "none"
        ledger_branch = "slotpress/ledger"
        approvals = 2
        slots = ["2:30 pm", 07:30:00, "07:30"]
        max_late = "2h"
        [sites.blog]
        url = "https://example.com/blog//"
        [sites.staging]
        url = "http://[::1]:8080"
        branch = "next"
        timeout = "5s"
        settle = "4s"
        attempts = 1
        release = "WordPress"
        user_env = "U"
        password_env = "P"
        token_env = "T""#,
    )
    .unwrap();
    assert_eq!((config.content.as_str(), config.static_folder.as_deref()), ("site/posts", Some("")));
    assert_eq!((config.ids, config.remote, config.approvals), (IdSource::Path, None, 2));
    assert_eq!(config.ledger_branch.as_deref(), Some("slotpress/ledger"));
    assert_eq!(format!("{:?} {:?}", config.slots, config.max_late), "[07:30:00, 14:30:00] Some(7200s)");
    let blog = &config.sites["blog"];
    assert_eq!((blog.url.as_str(), blog.branch.as_str()), ("https://example.com/blog/", "live"));
    let staging = Site {
        name: "staging".into(),
        url: "http://[::1]:8080/".parse().unwrap(),
        branch: "next".into(),
        timeout: Duration::from_secs(5),
        settle: Duration::from_secs(4),
        attempts: 1,
        release: Release::Wordpress,
        user_env: "U".into(),
        password_env: "P".into(),
        headers_env: Default::default(),
        token_env: Some("T".into()),
    };
    assert_eq!(config.sites["staging"], staging);
}

#[test]
fn bad_top_level_keys() {
    for (line, words) in [
        ("contnet = \"posts\"", "did you mean `content`"),
        ("url = \"https://example.com\"", "move it below"),
        ("content = \"../posts\"", "inside the repository"),
        ("content = \"/srv/posts\"", "inside the repository"),
        ("content = \"./ledger\"", "outside `ledger`"),
        ("branch = \"--upload-pack=x\"", "git name"),
        ("branch = \"+main\"", "git name"),
        ("branch = \"a:b\"", "git name"),
        ("remote = \"../other\"", "git name"),
        ("ledger_branch = \"main\"", "of its own"),
        ("ids = \"paths\"", "did you mean `path`"),
        ("approvals = -1", "whole number"),
        ("slots = [\"25:00\"]", "times of day"),
        ("max_late = 30", "unit"),
        ("branch = main", "quotes"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("[site.blog]", "did you mean `sites`"),
        ("[[sites]]", "[sites.blog]"),
        ("[sites.blog]", "no `url`"),
        ("[sites.\"../up\"]", "folder's name"),
    ] {
        assert_refused(line, 2, words);
    }
}

#[test]
fn bad_site_keys() {
    for (line, words) in [
        ("timout = \"5s\"", "did you mean `timeout`"),
        ("approvals = 1", "move it above"),
        ("settle = \"10M\"", "from 1s to 7d"),
        ("timeout = \"0s\"", "from 100ms to 1h"),
        ("attempts = 0", "from 1 to 10"),
        ("url = \"https://example.com\"", "duplicate"),
        ("[sites.Blog]\nurl = \"https://example.com\"", "only in case"),
    ] {
        assert_refused(&format!("{SITE}\n{line}"), 4, words);
    }
}

#[test]
fn bad_urls() {
    for (url, words) in [
        ("blog.example.com", "full address"),
        ("http://blog.example.com", "https"),
        ("http://localhost.example.com", "https"),
        ("https://example.com/wp-json/wp/v2", "remove `/wp-json`"),
        ("https://example.com/blog/wp-admin/", "remove `/wp-admin`"),
        ("https://example.com/?rest_route=/", "remove `?`"),
    ] {
        assert_refused(&format!("[sites.blog]\nurl = \"{url}\""), 3, words);
    }
}

#[test]
fn a_secret_is_refused_and_never_repeated() {
    for lines in [
        format!("{SITE}\npassword = \"hunter2\""),
        format!("{SITE}\napp_password = hunter2"),
        format!("{SITE}\npassword_env = \"hunter2\""),
        "[sites.blog]\nurl = \"https://me:hunter2@example.com\"".into(),
        "[sites.blog]\nurl = \"me:hunter2@example.com\"".into(),
        "remote = \"https://me:hunter2@example.com/blog.git\"".into(),
    ] {
        let message = parse(&lines).unwrap_err().to_string();
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[test]
fn the_zone_is_never_assumed() {
    let message = |text| Config::parse(text).unwrap_err().to_string();
    assert!(message("").contains("`timezone` is missing"));
    assert!(message("timezone = \"Kuala Lumpur\"").contains("did you mean `Asia/Kuala_Lumpur`"));
    assert!(message("timezone = \"Europe/Berln\"").contains("did you mean `Europe/Berlin`"));
}

#[test]
fn selecting_sites() {
    let config = parse(SITE).unwrap();
    assert_eq!(config.select(None).unwrap(), config.select(Some("blog")).unwrap());
    assert_eq!(config.select(Some("blgo")).unwrap_err().hint.unwrap(), "did you mean `blog`?");
    assert_eq!(parse("").unwrap().select(None).unwrap_err().cause, "no site is configured");
}

#[test]
fn a_missing_file_points_to_init() {
    assert!(Config::load(&MemoryFiles::default()).unwrap_err().to_string().contains("slotpress init"));
}

#[test]
fn headers_are_named_with_their_variables_and_never_their_values() {
    let parse = |table: &str| {
        Config::parse(&format!(
            "timezone = 'UTC'\n[sites.a]\nurl = 'https://a.example'\nheaders_env = {table}"
        ))
    };
    assert_eq!(parse("{ X-Gate = 'GATE' }").unwrap().sites["a"].headers_env["X-Gate"], "GATE");
    for table in
        ["'sesame'", "{ X-Gate = 'sesame' }", "{ 'X Gate' = 'A' }", "{ Host = 'A' }", "{ a = 'A', A = 'B' }"]
    {
        assert!(!parse(table).unwrap_err().to_string().contains("sesame"), "{table}");
    }
}
