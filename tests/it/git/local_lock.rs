use super::*;

fn lone(settings: &str) -> Repo {
    let repo = Repo::init("");
    repo.configure(&format!("remote = \"none\"\n{settings}"));
    repo.write("content/tea.md", "Tea");
    repo.commit();
    repo
}

#[tokio::test]
async fn the_work_tree_follows_and_keeps_its_edits() {
    let repo = lone("");
    repo.shell("echo staged > notes && git add notes && echo unstaged > content/tea.md");
    let before = repo.git("status --porcelain");
    let mut slow = repo.runner().await;
    repo.record(RECORD, "1").await;
    assert_eq!((repo.read(RECORD), repo.git("status --porcelain")), ("1".into(), before));
    assert_eq!(push(&mut slow, "2").await, Ok(Pushed::Lost));
}

#[tokio::test]
async fn an_edit_in_the_way_stops_the_record() {
    let repo = lone("");
    repo.write(RECORD, "Mine");
    assert!(push(&mut repo.runner().await, "1").await.unwrap_err().cause.contains(RECORD));
    assert_eq!((repo.read(RECORD), repo.git("rev-list --count main")), ("Mine".into(), "1".into()));
}

#[tokio::test]
async fn main_is_the_lock_wherever_it_is_checked_out() {
    let repo = lone("");
    let topic = repo.spawn("worktree add -b topic");
    topic.configure("remote = \"none\"\nbranch = \"topic\"");
    topic.commit();
    topic.record(RECORD, "1").await;
    assert_eq!((repo.read(RECORD), repo.git("status --porcelain")), ("1".into(), String::new()));
    repo.git("switch --detach");
    topic.record(RECORD, "12").await;
    assert_eq!(repo.git(&format!("show main:{RECORD}")), "12");
}

#[tokio::test]
async fn a_ledger_branch_works_without_a_remote() {
    let repo = lone("ledger_branch = \"records\"");
    assert!(paths(&repo.offline().unwrap(), "ledger").is_empty());
    repo.record(RECORD, "1").await;
    assert_eq!(text(&repo.offline().unwrap(), RECORD), "1");
    assert_eq!(repo.git("rev-list --count main"), "1");
}

#[tokio::test]
async fn an_uncommitted_setting_cannot_leave_the_remote_out() {
    let writer = Repo::blog("");
    writer.configure("remote = \"none\"");
    assert!(writer.fetch().await.err().unwrap().cause.contains("not committed"));
}

#[tokio::test]
async fn a_broken_config_is_not_blamed_on_a_missing_remote() {
    let repo = lone("");
    repo.configure("remote = none");
    assert_eq!(repo.fetch().await.err().unwrap().file.as_deref(), Some("slotpress.toml"));
}
