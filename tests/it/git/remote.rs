use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use super::*;

/// Ends the remote's side of a push after the branch has moved and before it says so.
const DIE_BEFORE_REPLYING: &str = "[ \"$1\" = committed ] && rm \"$0\" && kill -9 $PPID; exit 0";

#[tokio::test]
async fn records_land_from_every_kind_of_clone() {
    for format in ["", "--object-format=sha256"] {
        let writer = Repo::blog_with(format, "");
        let detached = writer.checkout();
        detached.git("switch --detach");
        let linked = writer.spawn("worktree add -b linked");
        for (number, clone) in [writer.checkout(), detached, linked, writer.clone_with("")].iter().enumerate()
        {
            let was_shallow = clone.open().is_shallow();
            let mut runner = clone.runner().await;
            // Enough for a pack, and then too few.
            let wave: Vec<_> = (0..40)
                .map(|n| format!("ledger/blog/{number}/{n}"))
                .map(|path| change(&path, &path))
                .collect();
            assert_eq!(runner.push(&wave, "Wave").await, Ok(Pushed::Landed));
            assert_eq!(push(&mut runner, &number.to_string()).await, Ok(Pushed::Landed));
            let snapshot = runner.fetch().await.unwrap();
            assert_eq!(snapshot.commit, writer.remote().git("rev-parse main"));
            assert_eq!(paths(&snapshot.files, "ledger").len(), 40 * (number + 1) + 1);
            assert!(was_shallow || !clone.open().is_shallow());
            clone.git("fsck --strict");
        }
        writer.remote().git("fsck --strict");
    }
}

#[tokio::test]
async fn an_old_job_reads_the_tip_and_catches_up() {
    let writer = Repo::blog("");
    let old_job = writer.checkout();
    writer.write("content/tea.md", "Newer");
    writer.merge();
    assert_eq!(text(&old_job.fetch().await.unwrap().files, "content/tea.md"), "Newer");
    old_job.record(RECORD, "1").await;
    assert_eq!((old_job.read("content/tea.md"), old_job.read(RECORD)), ("Newer".into(), "1".into()));
    assert_eq!(old_job.git("status --porcelain --branch"), "## main...origin/main");
}

#[tokio::test]
async fn a_shallow_clone_takes_in_no_deep_history() {
    let writer = Repo::blog("");
    let old_job = writer.checkout();
    writer.shell("for n in $(seq 50); do git commit -q --allow-empty -m $n; done; git push");
    let tip = old_job.fetch().await.unwrap().commit;
    assert_eq!(old_job.git(&format!("rev-list --count {tip}")), "32");
}

#[tokio::test]
async fn local_work_is_neither_pushed_nor_lost() {
    let writer = Repo::blog("");
    writer.write(RECORD, "Mine");
    writer.write("content/tea.md", "Unsaved");
    writer.record(RECORD, "1").await;
    assert_eq!((writer.read(RECORD), writer.read("content/tea.md")), ("Mine".into(), "Unsaved".into()));
    let unreviewed = writer.commit();
    writer.record(RECORD, "12").await;
    assert_eq!(writer.git("rev-parse HEAD"), unreviewed);
    assert_eq!(writer.remote().git("show main:content/tea.md"), "Tea");
}

#[tokio::test]
async fn of_runners_that_race_exactly_one_lands() {
    let writer = Repo::blog("");
    let mut runners = Vec::new();
    for number in 0..6 {
        runners.push((writer.checkout().runner().await, number.to_string()));
    }
    let pushes = runners.iter_mut().map(|(runner, nonce)| push(runner, nonce));
    let results = futures_util::future::join_all(pushes).await;
    let winner = writer.remote().git(&format!("show main:{RECORD}"));
    for ((_, nonce), result) in runners.iter().zip(results) {
        assert_eq!(result, Ok(if *nonce == winner { Pushed::Landed } else { Pushed::Lost }));
    }
}

#[tokio::test]
async fn a_rewound_branch_is_a_lost_race() {
    let writer = Repo::blog("");
    writer.write("content/tea.md", "Newer");
    writer.merge();
    let mut runner = writer.checkout().runner().await;
    writer.git("push --force origin HEAD~:main");
    assert_eq!(push(&mut runner, "1").await, Ok(Pushed::Lost));
    assert_eq!(runner.fetch().await.unwrap().commit, writer.git("rev-parse HEAD~"));
    assert_eq!(push(&mut runner, "1").await, Ok(Pushed::Landed));
}

#[tokio::test]
async fn a_refusal_quotes_the_remote() {
    let writer = Repo::blog("");
    writer.remote().hook("pre-receive", "echo protected branch >&2; exit 1");
    let problem = push(&mut writer.runner().await, "1").await.unwrap_err();
    assert!(problem.cause.contains("remote: protected branch"), "{problem}");
    assert!(problem.hint.unwrap().contains("ledger_branch"));
}

#[tokio::test]
async fn a_lock_that_never_lifts_is_a_refusal() {
    let writer = Repo::blog("");
    writer.remote().write("refs/heads/main.lock", "");
    assert!(push(&mut writer.runner().await, "1").await.unwrap_err().cause.contains("main.lock"));
}

#[tokio::test]
async fn a_lost_reply_is_unknown_and_never_taken_for_a_lost_race() {
    let writer = Repo::blog("");
    writer.remote().hook("reference-transaction", DIE_BEFORE_REPLYING);
    let mut runner = writer.checkout().runner().await;
    assert!(matches!(push(&mut runner, "nonce").await, Ok(Pushed::Unknown(_))));
    writer.merge();
    assert!(matches!(push(&mut runner, "nonce").await, Ok(Pushed::Unknown(_))));
    assert_eq!(text(&runner.fetch().await.unwrap().files, RECORD), "nonce");
}

#[tokio::test]
async fn a_hung_push_is_ended_and_can_be_repeated() {
    let writer = Repo::blog("");
    let mut runner = writer.runner().await.with_time_limit(Duration::from_millis(200));
    writer.git("config remote.origin.receivepack 'sleep 60; :'");
    assert_eq!(push(&mut runner, "1").await, Ok(Pushed::Unknown("git was ended after 200ms".into())));
    writer.git("config --unset remote.origin.receivepack");
    let mut runner = runner.with_time_limit(Duration::from_secs(60));
    runner.fetch().await.unwrap();
    assert_eq!(push(&mut runner, "1").await, Ok(Pushed::Landed));
}

#[tokio::test]
async fn a_host_that_denies_access_is_a_refusal_without_the_token() {
    let host = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://bot:s3cret@{}/blog.git", host.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in host.incoming().flatten() {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            client.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n").unwrap();
        }
    });
    let writer = Repo::blog("");
    let mut runner = writer.runner().await;
    runner.check_push().unwrap();
    assert_eq!(writer.remote().git("rev-list --count main"), "1");
    writer.shell(&format!("git config http.proxy '' && git remote set-url --push origin {url}"));
    let mut problems = vec![runner.check_push().unwrap_err(), push(&mut runner, "1").await.unwrap_err()];
    writer.git(&format!("remote set-url origin {url}"));
    problems.extend(runner.fetch().await.err());
    let shown: Vec<_> = problems.iter().map(ToString::to_string).collect();
    assert!(shown.len() == 3 && shown.iter().all(|text| text.contains("403") && !text.contains("s3cret")));
}

#[tokio::test]
async fn only_the_default_branch_names_the_publishing_branch() {
    let writer = Repo::blog("branch = \"live\"");
    assert!(writer.fetch().await.err().unwrap().cause.contains("no branch `live`"));
    writer.configure("branch = \"topic\"\nledger_branch = \"mine\"\napprovals = 2");
    let live = writer.commit();
    writer.git("push origin HEAD:live HEAD:topic");
    let mut runners = GitRemote::open_all(&writer.open(), None).unwrap();
    assert_eq!(runners.iter().map(GitRemote::site).collect::<Vec<_>>(), ["blog"]);
    let Snapshot { commit, config, .. } = runners[0].fetch().await.unwrap();
    assert_eq!((commit, config.approvals, config.ledger_branch), (live, 2, None));
    assert_eq!(config.sites["blog"].branch, "live");
}

#[tokio::test]
async fn a_move_of_the_default_branch_matters_only_if_it_renames_branches() {
    let writer = Repo::blog("branch = \"live\"");
    writer.git("push origin HEAD:live");
    let mut runner = writer.checkout().runner().await;
    writer.merge();
    assert_eq!(push(&mut runner, "1").await, Ok(Pushed::Landed));
    writer.configure("branch = \"live\"\nledger_branch = \"records\"");
    writer.merge();
    assert_eq!(push(&mut runner, "12").await, Ok(Pushed::Lost));
}

#[tokio::test]
async fn the_remote_is_the_one_that_the_work_tree_names() {
    let writer = Repo::blog("remote = \"upstream\"");
    assert!(writer.fetch().await.err().unwrap().hint.unwrap().contains("git remote add upstream"));
    writer.remote().git("symbolic-ref HEAD refs/heads/unborn");
    writer.git("remote rename origin upstream");
    writer.record(RECORD, "1").await;
    writer.git("remote rename upstream origin");
    writer.write("slotpress.toml", "broken");
    writer.record(RECORD, "12").await;
}

#[tokio::test]
async fn records_are_signed_when_git_signs() {
    let writer = Repo::blog("");
    writer.write(
        ".git/sign",
        "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho SIGNED\n",
    );
    writer.shell("chmod +x .git/sign && git config gpg.program \"$PWD/.git/sign\"");
    writer.shell("git config commit.gpgSign true && git config gpg.format openpgp");
    writer.record(RECORD, "1").await;
    let commit = writer.remote().git("cat-file commit main");
    assert!(
        commit.contains("gpgsig SIGNED") && commit.contains("author Writer <writer@example.com>"),
        "{commit}"
    );
}
