//! Git as teams set it up: LFS, converted line ends, submodules, subfolders, squashes and rules.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Scenario, png};

fn become_user(s: &Scenario, name: &str, email: &str) {
    s.git(&s.writer, &["config", "user.name", name]);
    s.git(&s.writer, &["config", "user.email", email]);
}

#[test]
#[ignore = "needs git-lfs: use tests/run"]
fn only_the_images_to_upload_are_fetched_from_lfs_and_a_lost_one_stops_only_its_post() {
    let s = Scenario::new();
    s.git(&s.writer, &["remote", "set-url", "origin", &format!("file://{}", s.remote.display())]);
    s.git(&s.writer, &["lfs", "install", "--local"]);
    s.git(&s.writer, &["lfs", "track", "*.png"]);
    s.configure("approvals = 1", "");
    s.write("content/cup.png", png(1));
    s.post_with("tea", "", "![A cup](cup.png)");
    s.merge();
    become_user(&s, "Ann", "ann@example.com");
    s.decide(&["approve", "tea"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!((s.site.states(), s.site.media().len()), (vec!["tea publish".to_owned()], 1));

    s.configure("", "");
    s.edit("tea", "![", "More. ![");
    s.write("content/bowl.png", png(2));
    s.post_with("rice", "", "![A bowl](bowl.png)");
    s.merge();
    let (objects, aside) = (s.remote.join("lfs/objects"), s.remote.join("aside"));
    fs::rename(&objects, &aside).unwrap();
    s.ci(&["check"]).exits(0);
    s.ci(&["publish"]).exits(1).says("content/bowl.png: cannot get the file from Git LFS");
    assert!(s.site.post("tea").content.contains("More."));
    fs::remove_dir_all(&objects).ok();
    fs::rename(&aside, &objects).unwrap();
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.media().len(), 2);
}

#[test]
fn a_linked_text_file_is_approved_whatever_line_ends_the_checkout_gives_it() {
    let s = Scenario::new();
    s.configure("approvals = 1", "");
    s.write("content/plain.csv", "a\nb\n");
    s.write("content/windows.csv", "a\r\nc\r\n");
    s.post_with("tea", "", "[Plain](plain.csv) and [Windows](windows.csv)");
    s.merge();
    s.git(&s.writer, &["config", "core.autocrlf", "true"]);
    fs::remove_dir_all(s.writer.join("content")).unwrap();
    s.git(&s.writer, &["checkout", "."]);
    assert_eq!(s.read("content/plain.csv"), "a\r\nb\r\n");
    become_user(&s, "Ann", "ann@example.com");
    s.decide(&["approve", "tea"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn a_submodule_among_or_around_the_posts_is_named() {
    for path in ["content/guests", "content"] {
        let s = Scenario::new();
        s.git(&s.writer, &["update-index", "--add", "--cacheinfo", &format!("160000,{},{path}", s.tip())]);
        s.git(&s.writer, &["commit", "--message", "Add a submodule"]);
        s.git(&s.writer, &["push"]);
        for command in ["check", "publish"] {
            s.ci(&[command]).exits(0).says(&format!("{path}: this is a submodule"));
        }
    }
}

#[test]
fn two_blogs_in_subfolders_keep_their_own_posts_records_and_markers() {
    let s = Scenario::new();
    let config = s.read("slotpress.toml");
    fs::remove_file(s.writer.join("slotpress.toml")).unwrap();
    for (folder, name) in [("sites/one", "tea"), ("sites/two", "rice")] {
        s.write(&format!("{folder}/slotpress.toml"), &config);
        s.run_in(&s.writer.join(folder), &["new", name, "--slot", "now"]).exits(0);
        let path = format!("{folder}/content/{name}.md");
        s.write(&path, s.read(&path) + "Some words.\n");
    }
    s.merge();
    let ci = |folder: &str, args: &[&str]| s.run_in(&s.checkout().join(folder), args);
    ci("sites/one", &["publish"]).exits(0);
    ci("sites/two/content", &["publish"]).exits(0);
    assert_eq!(s.site.posts().len(), 2);

    s.pull();
    let here = |args: &[&str]| s.run_in(&s.writer.join("sites/one"), args);
    here(&["show", "tea"]).exits(0).says("Some words.");
    here(&["audit"]).exits(0);
    s.write("sites/one/content/tea.md", s.read("sites/one/content/tea.md") + "\nOthers.\n");
    here(&["plan", "--base", "origin/main"]).exits(0).says("Others.");
    here(&["hold", "content/tea.md", "--reason", "wait"]).exits(0);
    assert!(s.git(&s.writer, &["show", "--name-only"]).contains("sites/one/ledger/blog/decisions/"));

    fs::remove_dir_all(s.writer.join("sites/one/ledger/blog/0001")).unwrap();
    here(&["check", "--base", "origin/main"]).exits(1).says("was removed");
    s.merge();
    ci("sites/one", &["publish"]).says("restored");
    assert_eq!(s.site.posts().len(), 2);
    assert_eq!(s.git(&s.remote, &["ls-tree", "--name-only", "main"]), "sites");
}

#[test]
fn a_blog_in_a_subfolder_imports_pulls_rebinds_and_previews() {
    let s = Scenario::new();
    s.write("sites/one/slotpress.toml", s.read("slotpress.toml"));
    fs::remove_file(s.writer.join("slotpress.toml")).unwrap();
    s.merge();
    let here = |args: &[&str]| s.run_in(&s.writer.join("sites/one"), args);
    let publish = || {
        s.merge();
        s.run_in(&s.checkout().join("sites/one"), &["publish"]).exits(0);
        s.pull();
    };
    let editor = s.site.editor();
    let tea = |title| json!({"slug": "tea", "title": title, "content": "<p>Steep it.</p>", "status": "publish", "date": "2024-01-01T09:00:00"});
    editor.create("posts", tea("Tea"));
    here(&["import"]).exits(0);
    publish();

    let file = &s.git(&s.writer, &["ls-files", "sites/one/content"]);
    let old = s.site.post("tea").id;
    editor.update("posts", old, json!({"title": "Green tea"}));
    here(&["pull", file.strip_prefix("sites/one/").unwrap()]).exits(0);
    assert!(s.read(file).contains("Green tea"));
    publish();

    editor.delete(&format!("/wp/v2/posts/{old}?force=true")).is(200);
    editor.create("posts", tea("Green tea"));
    here(&["rebind"]).exits(0);
    publish();
    assert_eq!(here(&["status", "--format", "json"]).json()["posts"][0]["remote_id"], s.site.post("tea").id);

    s.write(&format!("{}/cup.png", file.rsplit_once('/').unwrap().0), png(1));
    s.write(file, s.read(file) + "\n![A cup](cup.png)\n");
    here(&["preview", "--base", "origin/main", "--out", "preview.html"]).exits(0);
    let page = s.read("sites/one/preview.html");
    assert!(page.contains("Steep it.") && page.contains("data:image/png"), "{page}");
    assert_eq!(s.git(&s.remote, &["ls-tree", "--name-only", "main"]), "sites");
}

#[test]
fn a_squash_under_a_private_address_does_not_let_the_writer_approve() {
    let s = Scenario::new();
    s.git(&s.writer, &["switch", "--create", "tea"]);
    s.post("tea", "");
    s.commit();
    s.git(&s.writer, &["switch", "main"]);
    s.git(&s.writer, &["merge", "--squash", "tea"]);
    s.git(&s.writer, &["commit", "--message", "Tea", "--author", "W. R. <7+quill@users.noreply.github.com>"]);
    s.git(&s.writer, &["branch", "--delete", "--force", "tea"]);
    for (name, email) in
        [("Writer", "writer@example.com"), ("w. r.", "a@example.com"), ("B", "quill@example.com")]
    {
        become_user(&s, name, email);
        s.run(&["approve", "tea"]).exits(1).says("the last to change");
    }
    become_user(&s, "Ann", "ann@example.com");
    s.run(&["approve", "tea"]).exits(0);
}

#[test]
fn a_plan_from_staging_tells_its_runs_records_from_edited_ones() {
    let s = Scenario::new();
    s.configure("", "branch = 'staging'");
    s.merge();
    s.git(&s.writer, &["switch", "--create", "staging"]);
    s.post("tea", "");
    s.commit();
    s.git(&s.writer, &["push", "--set-upstream", "origin", "staging"]);
    s.ci(&["publish"]).exits(0);
    s.pull();
    let alerts =
        || s.run(&["plan", "--base", "origin/main", "--format", "json"]).json()["alerts"].to_string();
    assert_eq!(alerts(), "[]");
    let record = "ledger/blog/0001/tea.1.create.toml";
    s.write(record, s.read(record).replace("About tea", "About rice"));
    assert!(alerts().contains(record));
}

#[test]
fn a_rule_for_signed_commits_is_named_in_the_hint() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    let hook = s.remote.join("hooks/pre-receive");
    fs::write(&hook, "#!/bin/sh\necho '- Commits must have verified signatures.'\nexit 1\n").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    s.ci(&["publish"]).exits(1).says("a rule wants signed commits on `main`");
}
