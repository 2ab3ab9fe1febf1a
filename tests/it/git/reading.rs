use slotpress::io::git::{ChangedPaths, FileChange};
use slotpress::support::files::FileKind;

use super::*;

#[test]
fn a_tree_and_the_work_tree_show_the_same_files() {
    let repo = Repo::blog("");
    for path in ["content/a/b.md", "content/a-b.md", "content/é [1].md", "content/skip.tmp", "other/secret"]
    {
        repo.write(path, "12345");
    }
    repo.write(".gitignore", "*.tmp");
    repo.shell("ln -s ../other content/link");
    repo.shell("git init -q content/sub && git -C content/sub pull -q ../.. main");
    let untracked = repo.open().work_tree();
    untracked.list("content").unwrap();
    repo.commit();
    let repository = Repository::discover(&repo.path.join("content/a")).unwrap();
    for files in [untracked, repository.work_tree(), repository.tree("HEAD").unwrap()] {
        let names = ["a-b.md", "a/b.md", "link", "sub", "tea.md", "é [1].md"];
        assert_eq!(paths(&files, "content"), names.map(|name| format!("content/{name}")));
        assert_eq!(paths(&files, "").len(), 9);
        assert!(paths(&files, "content/link").is_empty() && paths(&files, "nowhere").is_empty());
        assert_eq!(files.kind("content/link/secret"), Some(FileKind::Symlink));
        assert_eq!(files.kind("content/sub"), Some(FileKind::Other));
        for path in
            ["content/a", "content/skip.tmp", ".git/HEAD", "../x", "content/../other/secret", "/other"]
        {
            assert_eq!(files.kind(path), None, "{path}");
            assert!(files.read(path, 99).is_err(), "{path}");
        }
        assert!(files.read("content/link/secret", 99).unwrap_err().cause.contains("symbolic link"));
        assert_eq!(files.read("content/a/b.md", 5).unwrap(), b"12345");
        assert!(files.read("content/a/b.md", 4).unwrap_err().cause.contains("limit"));
    }
}

#[test]
fn the_work_tree_follows_the_disk_but_no_link() {
    let repo = Repo::blog("");
    repo.write("content/a/b.md", "B");
    repo.commit();
    repo.shell("rm content/tea.md && mv content/a elsewhere && ln -s ../elsewhere content/a");
    let files = repo.open().work_tree();
    assert_eq!(paths(&files, "content"), ["content/a"]);
    assert_eq!(files.kind("content/a/b.md"), Some(FileKind::Symlink));
}

#[test]
fn a_sparse_checkout_does_not_pass_for_an_empty_ledger() {
    let repo = Repo::blog("");
    repo.write(RECORD, "1");
    repo.commit();
    repo.git("sparse-checkout set content");
    repo.follow(repo.open().work_tree().list("ledger").unwrap_err().hint);
    assert_eq!(paths(&repo.open().work_tree(), "ledger"), [RECORD]);
}

#[test]
fn a_folder_outside_git_is_explained() {
    assert!(discovery_hint(TempDir::new().unwrap().path()).unwrap().contains("git init"));
}

#[test]
fn reftable_is_explained() {
    let repo = Repo::init("");
    // The folder is what marks the format, and older versions of git cannot make one.
    repo.write(".git/reftable/tables.list", "");
    assert!(discovery_hint(&repo.path).unwrap().contains("git refs migrate"));
}

#[test]
fn the_hint_for_a_partial_clone_completes_it() {
    let writer = Repo::blog("");
    writer.write("content/tea.md", "More tea");
    writer.merge();
    writer.remote().git("config uploadpack.allowFilter true");
    let partial = writer.clone_with("--filter=blob:none");
    partial.follow(discovery_hint(&partial.path));
    assert_eq!(text(&partial.open().tree("HEAD~").unwrap(), "content/tea.md"), "Tea");
}

#[test]
fn a_shallow_clone_says_what_it_cannot_tell() {
    let writer = Repo::blog("");
    let fork = writer.git("rev-parse HEAD");
    writer.shell("git switch -c topic && git commit --allow-empty -m Topic && git push origin topic");
    writer.git("switch main");
    writer.merge();
    assert_eq!(writer.open().merge_base("main", "topic"), Ok(fork));
    let shallow = writer.clone_with("--depth 1 --no-single-branch").open();
    assert!(shallow.merge_base("HEAD", "origin/topic").unwrap_err().cause.contains("shallow"));
    assert!(shallow.last_author(&["content/tea.md"]).unwrap_err().cause.contains("shallow"));
    assert!(shallow.resolve("--help").unwrap_err().cause.contains("names no commit"));
}

#[test]
fn versions_come_newest_first_and_skip_a_removal() {
    let repo = Repo::init("");
    assert_eq!(repo.open().last_author(&["a*.md"]), Ok(None));
    let mut commits = Vec::new();
    for number in 0..12 {
        repo.write("a*.md", &number.to_string());
        commits.insert(0, repo.commit());
    }
    repo.write("another.md", "");
    repo.git("rm 'a*.md'");
    repo.commit();
    let repository = repo.open();
    let versions: Vec<_> = repository.versions_of("a*.md").map(|version| version.unwrap().commit).collect();
    assert_eq!(versions, commits);
    assert_eq!(repository.last_author(&["another.md"]).unwrap(), Some(repository.identity().unwrap()));
}

#[test]
fn history_has_every_commit_with_old_and_new_bytes() {
    let repo = Repo::blog("");
    repo.write("ledger/a/1", "1");
    repo.write("ledger/b", "b");
    let first = repo.commit();
    repo.commit();
    repo.git("switch -c topic");
    repo.shell("rm -r ledger/a && printf file > ledger/a && printf bb > ledger/b && touch outside");
    repo.commit();
    repo.shell("git switch main && git merge --no-ff -m Merge topic");
    let repository = repo.open();
    let history: Vec<_> = repository
        .history(&["HEAD".to_owned()], &[format!("{first}^")], "ledger")
        .unwrap()
        .map(Result::unwrap)
        .collect();
    let commits: Vec<_> = history.iter().map(|revision| revision.commit.clone()).collect();
    assert_eq!(commits.join("\n"), repo.git(&format!("rev-parse {first} HEAD^ topic HEAD")));
    assert_eq!(history[3].parents, commits[1..3]);
    let file = |path: &str, old: Option<&str>, new: Option<&str>| FileChange {
        path: format!("ledger/{path}"),
        old: old.map(Vec::from),
        new: new.map(Vec::from),
    };
    let merged =
        [file("a", None, Some("file")), file("a/1", Some("1"), None), file("b", Some("b"), Some("bb"))];
    assert_eq!([&history[2].files, &history[3].files], [&merged; 2]);
    let [added, changed, removed] = ["ledger/a", "ledger/b", "ledger/a/1"].map(|path| vec![path.to_owned()]);
    assert_eq!(repository.changes(&first, "HEAD", "ledger"), Ok(ChangedPaths { added, changed, removed }));
}

#[test]
fn a_tree_gives_packed_files_whole_however_much_is_read() {
    let repo = Repo::blog("");
    let text = |version: usize| String::from_iter((version..400_000).map(|line| format!("{line}\n")));
    (0..4).for_each(|version| repo.write(&format!("content/{version}.txt"), &text(version)));
    repo.commit();
    let files = repo.open().tree("HEAD").unwrap();
    for version in (0..4).chain(0..4) {
        assert!(files.read(&format!("content/{version}.txt"), u64::MAX).unwrap() == text(version).as_bytes());
        repo.shell("git repack -adq");
    }
}
