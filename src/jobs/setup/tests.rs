use std::path::Path;

use super::*;
use crate::support::files::MemoryFiles;

fn now() -> Time {
    "2027-01-01T00:00:00Z".parse().unwrap()
}

fn with_files(paths: &[&str]) -> MemoryFiles {
    paths.iter().map(|path| (*path, "")).collect()
}

fn files_for(host: Host, config: Config) -> Vec<Change> {
    let setup = Setup { config, folder: String::new(), new_config: None, host: Some(host), source: None };
    setup.files(&MemoryFiles::default(), now()).unwrap()
}

#[test]
fn this_repository_has_the_files_that_init_writes() {
    let read =
        |path: &str| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let config = Config::parse(&read(config::FILE)).unwrap();
    for Change { path, text } in files_for(Host::Github, config) {
        assert_eq!(read(&path), text, "delete {path}, and run `cargo run init`");
    }
}

#[test]
fn a_generators_folder_of_posts_is_noticed() {
    let content = |paths| existing_blog(&with_files(paths), "");
    assert_eq!(
        content(&["hugo.toml", "content/about.md", "content/posts/a.md"]),
        Some(("content/posts", "static"))
    );
    assert_eq!(content(&["config.toml", "content/blog/a.md"]), Some(("content/blog", "static")));
    assert_eq!(content(&["_config.yml", "_posts/2024-01-01-a.md"]), Some(("_posts", ".")));
    assert_eq!(content(&["_config.yml", "source/_posts/a.md"]), Some(("source/_posts", "source")));
    assert_eq!(content(&["docusaurus.config.ts", "blog/a.md"]), Some(("blog", "static")));
    assert_eq!(content(&["astro.config.mjs", "src/content/blog/a.md"]), Some(("src/content/blog", "public")));
    assert_eq!(content(&["content/a.md", "content/blog/b.md"]), None);
}

#[test]
fn an_answer_cannot_add_keys_to_the_config() {
    let timezone = "UTC\"\nremote = \"none".to_owned();
    let problem = Answers { timezone, ..Answers::default() }.config_text().unwrap_err();
    assert!(problem.cause.contains("IANA time zone") && problem.file.is_none(), "{problem}");
}

#[test]
fn a_source_is_a_repository_or_a_binary_with_its_checksum() {
    let binary = format!("https://example.com/releases/slotpress#sha256={}", "ab".repeat(32));
    for good in
        ["https://example.com/s.git", "git@example.com:a/s.git#v1.2", "ssh://git@example.com/s#a/b", &binary]
    {
        assert_eq!(source(&format!(" {good}\n")).as_deref(), Ok(good));
    }
    assert_eq!(source(&binary.replace("ab", "AB")), Ok(binary));
    let bad = [
        "",
        "slotpress",
        "--upload-pack=x",
        "http://example.com/s.git",
        "https://example.com/s.git#",
        "https://example.com/a b",
        "https://example.com/s#sha256=abc",
        "https://example.com/releases/download/v1/slotpress",
        "https://hunter2@example.com/s.git",
        "ssh://me:hunter2@example.com/s.git",
    ];
    for bad in bad {
        assert!(!source(bad).expect_err(bad).to_string().contains("hunter2"));
    }
}

#[test]
fn a_workflow_goes_stale_only_with_what_it_depends_on() {
    let config = |top: &str, site: &str| {
        Config::parse(&format!("timezone = 'UTC'\n{top}\n[sites.a]\nurl = 'https://example.com'\n{site}"))
            .unwrap()
    };
    let written = files_for(Host::Gitlab, config("", ""));
    let files: MemoryFiles = written.into_iter().map(|file| (file.path, file.text)).collect();
    let is_stale = |top, site| !stale_workflows(&files, &config(top, site), "", now()).is_empty();
    assert!(!is_stale("approvals = 1\nledger_branch = 'records'", "timeout = '5s'"));
    assert!(is_stale("slots = ['07:30']", "") && is_stale("branch = 'live'", ""));
    assert!(is_stale("", "token_env = 'TOKEN'") && is_stale("", "release = 'wordpress'"));
    assert!(is_stale("", "[sites.b]\nurl = 'https://example.org'"));
    let stamp = |top| jobs::Jobs::of(&config(top, ""), "", now()).stamp;
    assert_ne!(stamp("slots = ['Mon 07:30']"), stamp("slots = ['Tue 07:30']"));
}

#[test]
fn the_host_is_guessed_from_the_files_before_the_address() {
    let guess = |paths, url| Host::guess(&with_files(paths), Some(url));
    assert_eq!(guess(&[], "git@codeberg.org:team/blog.git"), Host::Gitea);
    assert_eq!(guess(&[], "https://gitlab.example.com/team/blog"), Host::Gitlab);
    assert_eq!(guess(&[], "https://github.com/team/gitea-blog"), Host::Github);
    assert_eq!(guess(&[".forgejo/workflows/ci.yml"], "https://git.example.com/team/blog"), Host::Gitea);
    assert_eq!(
        guess(&[".gitlab-ci.yml", ".github/slotpress/install.sh"], "https://gitlab.com/a/b"),
        Host::Github
    );
}

#[test]
fn every_public_action_is_pinned_to_a_commit() {
    let config = Config::parse("timezone = 'UTC'\n[sites.a]\nurl = 'https://example.com'").unwrap();
    let pinned = regex::Regex::new(r"uses: (\./\S+|[\w/-]+@[0-9a-f]{40} # v\S+)$").unwrap();
    for host in [Host::Github, Host::Gitea] {
        let files = files_for(host, config.clone());
        let uses =
            Vec::from_iter(files.iter().flat_map(|file| file.text.lines()).filter(|it| it.contains("uses:")));
        assert!(uses.len() > 4 && uses.iter().all(|line| pinned.is_match(line)), "{uses:#?}");
    }
}
