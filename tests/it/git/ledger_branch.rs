use super::*;

const SETTING: &str = "ledger_branch = \"records\"";

/// A blog with one record, in its second version, on the branch `records`.
async fn recorded() -> Repo {
    let writer = Repo::blog(SETTING);
    writer.checkout().record(RECORD, "1").await;
    writer.checkout().record(RECORD, "12").await;
    writer
}

#[tokio::test]
async fn switching_it_on_keeps_old_records_and_leaves_main_alone() {
    let writer = Repo::blog("");
    writer.record("ledger/blog/old.toml", "old").await;
    writer.record(RECORD, "1").await;
    writer.configure(SETTING);
    writer.merge();
    assert_eq!(text(&writer.checkout().offline().unwrap(), RECORD), "1");
    writer.checkout().record(RECORD, "12").await;
    assert_eq!(writer.remote().git("rev-parse main"), writer.git("rev-parse HEAD"));
    assert_eq!(writer.remote().git("ls-tree -r --name-only records"), RECORD);
    for files in [writer.checkout().fetch().await.unwrap().files, writer.checkout().offline().unwrap()] {
        assert_eq!(paths(&files, "ledger"), ["ledger/blog/old.toml", RECORD]);
        assert_eq!(text(&files, RECORD), "12");
    }
}

#[tokio::test]
async fn only_one_runner_creates_the_branch() {
    let writer = Repo::blog(SETTING);
    let mut slow = writer.checkout().runner().await;
    writer.checkout().record(RECORD, "quick").await;
    assert_eq!(push(&mut slow, "slow").await, Ok(Pushed::Lost));
}

#[tokio::test]
async fn a_merge_between_fetch_and_push_is_a_lost_race() {
    let writer = recorded().await;
    let mut runner = writer.checkout().runner().await;
    writer.write("content/tea.md", "Newer");
    writer.merge();
    assert_eq!(push(&mut runner, "123").await, Ok(Pushed::Lost));
    assert_eq!(writer.remote().git("rev-parse main"), writer.git("rev-parse HEAD"));
}

#[tokio::test]
async fn an_unanswered_push_is_not_repeated_on_top_of_another_runner() {
    let writer = recorded().await;
    let job = writer.checkout();
    let mut runner = job.runner().await;
    job.git("config remote.origin.receivepack false");
    assert!(matches!(push(&mut runner, "12 mine").await, Ok(Pushed::Unknown(_))));
    job.git("config --unset remote.origin.receivepack");
    writer.record(RECORD, "12 theirs").await;
    runner.fetch().await.unwrap();
    assert_eq!(push(&mut runner, "12 mine").await, Ok(Pushed::Lost));
}

#[tokio::test]
async fn offline_commands_fetch_the_branch_once_and_never_do_without() {
    let writer = recorded().await;
    let (informed, uninformed) = (writer.checkout(), writer.checkout());
    informed.offline().unwrap();
    assert_eq!(informed.git("rev-list --count origin/records"), "1");
    fs::remove_dir_all(writer.remote().path).unwrap();
    assert_eq!(text(&informed.offline().unwrap(), RECORD), "12");
    assert!(uninformed.offline().err().unwrap().cause.contains("cannot fetch"));
}
