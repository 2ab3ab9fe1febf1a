//! `slotpress init`, as a person runs it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::Scenario;

const INIT: [&str; 5] = ["init", "--url", "https://blog.example.com", "--timezone", "Europe/Berlin"];

fn empty_repository(s: &Scenario, branch: &str) -> PathBuf {
    let folder = s.writer.with_file_name("new");
    s.git(&s.writer, &["init", "--initial-branch", branch, folder.to_str().unwrap()]);
    folder
}

fn with(options: &[&'static str]) -> Vec<&'static str> {
    [&INIT, options].concat()
}

#[test]
fn an_empty_repository_gets_a_config_that_checks() {
    let s = Scenario::new();
    let folder = empty_repository(&s, "trunk");
    s.run_in(&folder, &with(&["--slots", "07:30, 14:30"]))
        .exits(0)
        .says("wrote .github/workflows/slotpress-publish.yml")
        .says("WP_USER and WP_APP_PASSWORD")
        .says("slotpress init --source")
        .says("branch protection for trunk");
    let config = "timezone = \"Europe/Berlin\"\nbranch = \"trunk\"\nslots = [\"07:30\", \"14:30\"]\n\n\
                  [sites.blog]\nurl = \"https://blog.example.com\"\n";
    assert_eq!(fs::read_to_string(folder.join("slotpress.toml")).unwrap(), config);
    s.run_in(&folder, &["check"]).exits(0).says("1 post checked, 0 errors");
}

#[test]
fn a_second_run_adds_what_is_missing_and_changes_nothing() {
    let s = Scenario::new();
    s.write(".gitlab-ci.yml", "mine: {script: [make]}\n");
    s.commit();
    s.run(&INIT).exits(0).says("kept  .gitlab-ci.yml").says("under `include:`").says("were not used");
    s.commit();
    s.configure("slots = ['07:30']", "");
    s.commit();
    let stale = ".gitlab/slotpress/pipeline.yml:2: the sites, branches, slots or `release`";
    s.run(&["init", "--source", "https://example.com/s.git#v1"]).exits(0).says(stale).says("7 0 * * *");
    s.run(&["check"]).exits(0).says(stale);
    assert_eq!(s.git(&s.writer, &["status", "--porcelain"]), "?? .gitlab/slotpress/source");
    assert_eq!(s.read(".gitlab-ci.yml"), "mine: {script: [make]}\n");
    assert!(!s.writer.join("content").exists());
}

#[test]
fn an_existing_blog_on_a_side_branch_keeps_its_folder_and_its_default_branch() {
    let s = Scenario::new();
    fs::remove_file(s.writer.join("slotpress.toml")).unwrap();
    s.write("_posts/2024-01-01-tea.md", "---\ntitle: Tea\n---\nGreen.\n");
    s.git(&s.writer, &["remote", "set-head", "origin", "main"]);
    s.git(&s.writer, &["switch", "--create", "add-slotpress"]);
    s.run(&with(&["--ci", "none"])).exits(0).says("branch protection for main");
    assert!(s.read("slotpress.toml").contains("content = \"_posts\"") && !s.writer.join(".github").exists());
    s.run(&["check"]).exits(0).says("1 post checked");
}

#[test]
fn a_side_branch_is_not_published_for_want_of_a_remote_head() {
    let s = Scenario::new();
    fs::remove_file(s.writer.join("slotpress.toml")).unwrap();
    s.git(&s.writer, &["remote", "set-head", "origin", "--delete"]);
    s.git(&s.writer, &["switch", "--create", "add-slotpress"]);
    s.run(&with(&["--ci", "none"])).exits(0).says("branch protection for main");
}

#[test]
fn approvals_come_from_reviews() {
    let s = Scenario::new();
    let folder = empty_repository(&s, "main");
    s.run_in(&folder, &with(&["--approvals", "21"])).exits(1).says("whole number");
    s.run_in(&folder, &with(&["--approvals", "1"])).exits(0);
    let config = fs::read_to_string(folder.join("slotpress.toml")).unwrap();
    assert!(config.contains("approvals = 1\napprovals_from = \"reviews\"\n"), "{config}");
    s.run_in(&folder, &["check"]).exits(0);
}

#[test]
fn each_blog_in_a_subfolder_gets_workflows_of_its_own_at_the_top() {
    let s = Scenario::new();
    let top = empty_repository(&s, "main");
    let init = |name: &str| {
        fs::create_dir_all(top.join(name)).unwrap();
        s.run_in(&top.join(name), &INIT)
    };
    init("sites/tea").exits(0).says("wrote sites/tea/slotpress.toml");
    init("news").exits(0).says("wrote .github/workflows/slotpress-publish-news.yml");
    init("sites/tea/content").exits(0).says("kept  .github/workflows/slotpress-publish-sites-tea.yml");
    init("$(reboot)").exits(1).says("cannot name the folder");

    let config = top.join("news/slotpress.toml");
    fs::write(&config, format!("slots = ['07:30']\n{}", fs::read_to_string(&config).unwrap())).unwrap();
    s.run_in(&top.join("news"), &["check"])
        .exits(0)
        .says("../.github/workflows/slotpress-publish-news.yml:2");
    assert!(!s.run_in(&top.join("sites/tea"), &["check"]).exits(0).text().contains("have changed"));
}

#[test]
fn workflows_go_where_gitea_or_forgejo_reads_them() {
    let s = Scenario::new();
    s.write(".github/workflows/tests.yml", "on: push\n");
    s.run(&["init", "--ci", "gitea", "--source", "https://example.com/s.git"])
        .exits(0)
        .says("wrote .gitea/workflows/slotpress-notify.yml")
        .says("Gitea ignores .github/workflows")
        .says("each job builds slotpress");
    s.git(&s.writer, &["clean", "--force", "-d"]);
    s.write(".forgejo/workflows/tests.yml", "on: push\n");
    s.run(&["init"]).exits(0).says("wrote .forgejo/workflows/slotpress-notify.yml");
    s.git(&s.writer, &["clean", "--force", "-d"]);
    s.configure("forge.kind = 'gitea'", "");
    s.run(&["init"]).exits(0).says("wrote .gitea/workflows/slotpress-review.yml");
}

#[test]
fn a_bad_answer_writes_nothing() {
    let s = Scenario::new();
    let folder = empty_repository(&s, "main");
    let init = |args: &[&str]| s.run_in(&folder, args);
    init(&["init", "--timezone", "UTC"]).exits(2).says("--url URL");
    init(&["init", "--url", "http://example.com", "--timezone", "UTC"]).exits(1).says("https");
    init(&["init", "--url", "https://example.com", "--timezone", "Berlin"]).exits(1).says("Europe/Berlin");
    init(&with(&["--slots", "25:00"])).exits(1).says("times of day");
    init(&with(&["--source", "slotpress"])).exits(1).says("GIT_URL#TAG");
    std::os::unix::fs::symlink(&s.writer, folder.join(".github")).unwrap();
    init(&INIT).exits(1).says("symlink");
    assert_eq!(s.git(&folder, &["status", "--porcelain"]), "?? .github");
    assert!(!s.writer.join("workflows").exists());
}

#[test]
fn a_local_lock_gets_no_workflows() {
    let s = Scenario::new();
    s.configure("remote = 'none'", "");
    s.run(&["init"]).exits(1).says("would vanish");
    s.run(&["init", "--ci", "none"]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_asked_until_the_answers_are_right() {
    let s = Scenario::new();
    let folder = empty_repository(&s, "main");
    let answers =
        "blog\nhttps://example.com\nAsia/Tokyo\n08:00\nmany\n2\nperhaps\ny\nhttps://example.com/s.git\n";
    let mut typing = Command::new("sh");
    typing.args([
        "-c",
        r#"printf %s "$0" | script --quiet --return --command '"$BINARY" init' /dev/null"#,
        answers,
    ]);
    typing.env("BINARY", env!("CARGO_BIN_EXE_slotpress")).current_dir(&folder);
    s.start(&mut typing).finish().exits(0).says("a full address");
    let read = |path| fs::read_to_string(folder.join(path)).unwrap();
    assert!(
        read("slotpress.toml").starts_with("timezone = \"Asia/Tokyo\"\nslots = [\"08:00\"]\napprovals = 2")
    );
    assert!(read("slotpress.toml").ends_with("release = \"wordpress\"\n"));
    assert_eq!(read(".github/slotpress/source"), "https://example.com/s.git\n");
}
