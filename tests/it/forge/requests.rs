//! `/slotpress …` in a comment.

use std::thread::sleep;
use std::time::Duration;

use chrono::TimeDelta;
use http::Method;
use serde_json::json;
use slotpress::io::forge::ForgeKind::GitHub;

use super::mock::{Mock, reply};
use super::on_every_forge;
use super::rig::{Fault, Rig, only};

on_every_forge!(
    a_writers_comment_becomes_one_pull_request,
    a_comment_answers_only_what_its_author_saw,
    holds_pulls_and_rebinds_come_from_comments,
    two_jobs_at_once_make_one_of_everything,
    decisions_go_to_the_publishing_branch_beside_a_ledger_branch,
    a_rebind_from_a_comment_binds_a_post_that_moved,
);

impl Rig {
    /// Git and an editor both change a live post's title.
    fn cause_drift(&self, post: &str) {
        self.retitle(post, "The editor's");
        self.s.pull();
        self.s.edit(post, "About", "Git's");
        self.s.merge();
        self.job("publish").exits(3);
    }

    /// Gives the place for comments on the issue that this opens.
    fn hold_tea(&self) -> String {
        self.publish_new(&["tea", "soup"]);
        self.cause_drift("tea");
        self.job("notify").exits(0);
        self.on_issue(only(self.open_issues()).number)
    }

    /// Gives the newest comment after a `notify`.
    #[track_caller]
    fn ask(&self, place: &str, command: &str) -> String {
        self.comment("alice", place, command);
        self.job("notify").exits(0);
        self.comments(place).pop().unwrap().text
    }
}

fn a_writers_comment_becomes_one_pull_request(r: Rig) {
    let place = r.hold_tea();
    let issue = only(r.open_issues()).text;
    let remedy = issue.lines().find(|line| line.starts_with("/slotpress resolve tea --keep-git")).unwrap();
    let command = remedy.replace("WHY", "$(touch ran) [skip ci]");
    r.comment("eve", &place, &command);
    r.comment("alice", &place, &format!("> {command}\n\nShall we?"));
    r.job("notify").exits(0);
    assert_eq!((r.open_pulls().len(), r.comments(&place).len()), (0, 2));

    // The first job hears nothing of its pull request, and cannot reply.
    r.comment("alice", &place, &command);
    r.once(Method::POST, r.word("/merge_requests", "/pulls"), Fault::LoseReply);
    r.once(Method::POST, r.word("/notes", "/comments"), Fault::Answer(reply(500, json!({}))));
    let checkout = r.s.checkout();
    r.run_in(&checkout, "notify").exits(1);
    r.assert_faults_happened();
    assert_eq!(r.s.git(&checkout, &["status", "--porcelain"]), "");
    let pull = only(r.open_pulls());
    let commit = r.tip_of(&pull);
    for _ in 0..2 {
        r.job("notify").exits(0);
    }
    let comments = r.comments(&place);
    assert_eq!((comments.len(), r.tip_of(&only(r.open_pulls()))), (4, commit.clone()));
    assert!(comments[3].text.contains(&format!("@alice, that is now {}{}", r.word("!", "#"), pull.number)));
    let decision = r.s.git(&r.s.remote, &["show", "--format=", &commit]);
    assert!(decision.contains("by = \"@alice\"") && decision.contains("$(touch ran)"), "{decision}");
    assert!(!r.s.git(&r.s.remote, &["log", "-1", &commit]).contains("skip ci"));

    r.merge(&pull);
    r.job("publish").exits(0);
    r.job("notify").exits(0);
    assert_eq!((r.open_issues().len(), r.open_pulls().len()), (0, 0));
    assert_eq!(r.s.site.post("tea").title, "Git's tea");
}

fn a_comment_answers_only_what_its_author_saw(r: Rig) {
    let place = r.hold_tea();
    r.comment("alice", &place, "/slotpress resolve soup --keep-git --reason early");
    r.cause_drift("soup");
    r.job("notify").exits(0).says("something has happened to `soup` since the comment was written");

    let id = r.comment("alice", &place, "Thanks");
    sleep(Duration::from_millis(2100));
    r.edit_comment("bot", &place, id, "/slotpress resolve tea --keep-git --reason forged");
    r.job("notify").exits(0).says("the comment was edited");

    for (command, why) in [
        ("/slotpress publish", "unrecognized subcommand"),
        ("/slotpress resolve tea --keep-git", "--reason"),
        ("/slotpress resolve tea --absent --reason wrong", "does not answer what stops `tea`"),
        ("/slotpress hold tea --site staging --reason wrong", "about the site `blog`"),
        ("/slotpress pull tea --include-private", "only in a clone"),
        ("/slotpress pull tea", "both git and WordPress changed its title"),
    ] {
        let reply = r.ask(&place, command);
        assert!(reply.contains("made no pull request") && reply.contains(why), "{reply}");
    }
    assert!(r.open_pulls().is_empty());
}

fn holds_pulls_and_rebinds_come_from_comments(r: Rig) {
    r.publish_new(&["tea"]);
    r.retitle("tea", "The editor's");
    r.job("reconcile").exits(3);
    r.job("notify").exits(0);
    let issue = only(r.open_issues());
    let place = r.on_issue(issue.number);
    r.ask(&place, issue.text.lines().find(|line| line.starts_with("/slotpress pull")).unwrap());
    r.merge(&only(r.open_pulls()));
    assert!(r.s.read("content/tea.md").contains("The editor's"));

    // From here on the issue is closed.
    assert!(r.ask(&place, "/slotpress rebind").contains("Nothing to rebind"));
    assert!(r.open_issues().is_empty());
    assert!(r.ask(&place, "/slotpress hold tea --reason \"legal check\"").contains("is live and stays so"));
    r.merge(&only(r.open_pulls()));
    r.s.run(&["status"]).exits(0).says("held by @alice");
    r.ask(&place, "/slotpress release tea");
    r.merge(&only(r.open_pulls()));
    assert_eq!(r.s.run(&["status", "--format", "json"]).json()["posts"][0]["state"], "published");
}

fn two_jobs_at_once_make_one_of_everything(r: Rig) {
    r.publish_new(&["tea"]);
    r.cause_drift("tea");
    r.twice_at_once("notify");
    let place = r.on_issue(only(r.open_issues()).number);
    r.comment("alice", &place, "/slotpress resolve tea --keep-git --reason ours");
    r.twice_at_once("notify");
    let [_, reply] = r.comments(&place).try_into().unwrap();
    assert!(reply.text.contains("that is now"), "{reply:?}");
    r.merge(&only(r.open_pulls()));
    r.job("publish").exits(0);
    r.twice_at_once("notify");
    assert!(r.open_issues().is_empty());

    // Whichever job closed a copy, the issue that people saw still takes comments.
    assert!(r.ask(&place, "/slotpress hold tea --reason later").contains("that is now"));
}

fn decisions_go_to_the_publishing_branch_beside_a_ledger_branch(r: Rig) {
    r.configure("ledger_branch = 'records'");
    let place = r.hold_tea();
    r.ask(&place, "/slotpress resolve tea --keep-git --reason ours");
    r.merge(&only(r.open_pulls()));
    r.job("publish").exits(0);
    assert_eq!(r.s.site.post("tea").title, "Git's tea");

    r.retitle("soup", "Miso soup");
    r.job("sync --propose").exits(0).says("Opened");
    r.job("reconcile").exits(3);
    r.job("sync --propose").exits(0).says("as it is");
    r.merge(&only(r.open_pulls()));
    r.job("publish").exits(0);
    r.job("reconcile").exits(0);
    let on_main = r.s.git(&r.s.writer, &["ls-files", "ledger"]);
    assert!(
        on_main.lines().count() == 2 && on_main.lines().all(|it| it.contains("/decisions/")),
        "{on_main}"
    );
}

fn a_rebind_from_a_comment_binds_a_post_that_moved(r: Rig) {
    r.publish_new(&["tea"]);
    let (editor, old) = (r.s.site.editor(), r.s.site.post("tea"));
    editor.delete(&format!("/wp/v2/posts/{}?force=true", old.id)).is(200);
    let copy = json!({"slug": "tea", "title": old.title, "content": old.content, "status": "publish"});
    let id = editor.create("posts", copy).id();
    editor.update("posts", id, json!({"date_gmt": old.date_gmt.replace(' ', "T")}));
    r.job("reconcile").exits(3);
    r.job("notify").exits(0);
    let reply = r.ask(&r.on_issue(only(r.open_issues()).number), "/slotpress rebind");
    assert!(reply.contains("that is now"), "{reply}");
    r.merge(&only(r.open_pulls()));
    r.job("publish").exits(0);
    let status = r.s.run(&["status", "--format", "json"]).json();
    assert_eq!(status["posts"][0]["remote_id"], id);
}

#[test]
fn a_forges_fast_clock_does_not_make_a_later_hold_look_earlier() {
    let r = Rig::with_mock(GitHub, Mock::new(GitHub).ahead_by(TimeDelta::minutes(4)));
    let place = r.hold_tea();
    let command = "/slotpress resolve soup --keep-git --reason ours";
    r.comment("alice", &place, command);
    r.cause_drift("soup");
    r.job("notify").exits(0).says("something has happened to `soup`");
    assert!(r.ask(&place, command).contains("that is now"));
}
