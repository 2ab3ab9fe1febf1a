use super::*;

const HOLD: &str = "ledger/blog/new/hold.toml";

/// A clone with one staged, one unstaged and one untracked change.
fn busy_clone() -> Repo {
    let repo = Repo::blog("");
    repo.write("content/rice.md", "Rice");
    repo.commit();
    repo.shell("echo staged >> content/rice.md && git add content && echo unstaged >> content/rice.md");
    repo.write("notes", "Mine");
    repo
}

fn state(repo: &Repo) -> String {
    repo.shell("git status --porcelain -uall && git diff && git diff --cached")
}

#[test]
fn only_the_given_files_are_committed() {
    let repo = busy_clone();
    let before = state(&repo);
    repo.hook("pre-commit", "git diff --cached --name-only > .git/seen");
    let files = [change(HOLD, "hold"), change("content/tea.md", "Pulled")];
    let commit = repo.open().commit_files(&files, "# Hold tea").unwrap();
    assert_eq!(repo.git("log -1 --format='%H %an %s'"), format!("{commit} Writer # Hold tea"));
    assert_eq!(repo.git("diff --name-only HEAD~ HEAD"), format!("content/tea.md\n{HOLD}"));
    assert_eq!(repo.read(".git/seen"), format!("content/tea.md\n{HOLD}\n"));
    assert_eq!(state(&repo), before);
    assert_eq!(repo.open().commit_files(&files, "Again"), Ok(commit));
}

#[test]
fn the_first_commit_can_be_made() {
    let repo = Repo::init("");
    repo.open().commit_files(&[change(HOLD, "hold")], "Import").unwrap();
    assert_eq!((repo.git("ls-tree -r --name-only HEAD").as_str(), state(&repo).as_str()), (HOLD, ""));
}

#[test]
fn a_failure_leaves_no_trace() {
    let failures = [
        ("echo not today >&2; exit 1", "not today"),
        // The commit is made, and then the real index cannot follow.
        ("touch .git/index.lock", "index.lock"),
    ];
    for (hook, words) in failures {
        let repo = busy_clone();
        let before = (repo.git("rev-parse HEAD"), state(&repo));
        repo.hook("pre-commit", hook);
        let failed =
            repo.open().commit_files(&[change(HOLD, "hold"), change("content/tea.md", "Pulled")], "Hold");
        assert!(failed.unwrap_err().cause.contains(words));
        assert_eq!((repo.git("rev-parse HEAD"), state(&repo)), before);
        assert!(!repo.path.join("ledger").exists());
    }
}

#[test]
fn nothing_is_written_over_an_edit_through_a_link_or_outside() {
    let repo = busy_clone();
    repo.shell("mkdir ../outside && ln -s ../outside link && ln -s ../outside/file dangling");
    let before = state(&repo);
    for path in
        ["content/rice.md", "notes", "link/file", "dangling", "../outside/file", ".git/file", "content"]
    {
        let problem =
            repo.open().commit_files(&[change(HOLD, "hold"), change(path, "new")], "Pull").unwrap_err();
        assert_eq!(problem.file.as_deref(), Some(path));
    }
    assert_eq!((state(&repo), repo.shell("ls ../outside")), (before, String::new()));
}

#[test]
fn a_merge_in_progress_and_a_detached_head_are_refused() {
    let repo = Repo::blog("");
    let refusal = || repo.open().commit_files(&[change(HOLD, "hold")], "Hold").unwrap_err().cause;
    repo.git("switch --detach");
    assert!(refusal().contains("detached"));
    let side = repo.commit();
    repo.shell(&format!("git switch main && git merge --no-ff --no-commit {side}"));
    assert!(refusal().contains("merge"));
}
