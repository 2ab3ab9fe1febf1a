//! `approvals_from = "reviews"`: which reviews count, and that nothing but the forge's word releases a post.

mod canned;

use std::ops::Deref;
use std::time::{Duration, Instant};

use serde_json::json;
use slotpress::sandbox::{self, Fault};

use self::canned::Verdict::{self, Approve, Comment, Reject};
use self::canned::{Canned, Pull};
use crate::support::{Finished, Gitea, Scenario, in_seconds, on_real_gitea, png};

const KINDS: [&str; 3] = ["github", "gitlab", "gitea"];
const BY_BOB: &[(&str, Verdict)] = &[("bob", Approve)];

struct Team {
    scenario: Scenario,
    forge: Canned,
}

impl Deref for Team {
    type Target = Scenario;

    fn deref(&self) -> &Scenario {
        &self.scenario
    }
}

impl Team {
    fn on(kind: &'static str, settings: &str) -> Self {
        let (scenario, forge) = (Scenario::new(), Canned::start(kind));
        let table = format!("[forge]\nkind = '{kind}'\nurl = '{}/team/blog'", forge.url);
        scenario.configure(&format!("approvals_from = 'reviews'\n{settings}\n{table}"), "");
        scenario.merge();
        Self { scenario, forge }
    }

    /// Pushes the writer's changes to the open pull request, or to a new one, and has them reviewed.
    fn propose(&self, verdicts: &[(&'static str, Verdict)]) {
        let pulls = &mut self.forge.state().pulls;
        if pulls.last().is_none_or(|pull| pull.merged_as.is_some()) {
            pulls.push(Pull { base: self.git(&self.writer, &["rev-parse", "HEAD"]), ..Pull::default() });
            self.git(&self.writer, &["switch", "--force-create", "proposal"]);
        }
        self.commit();
        self.git(&self.writer, &["push", "origin", &format!("HEAD:refs/pull/{}/head", pulls.len())]);
        pulls
            .last_mut()
            .unwrap()
            .pushes
            .push((self.git(&self.writer, &["rev-parse", "HEAD"]), verdicts.to_vec()));
    }

    fn squash(&self) {
        self.git(&self.writer, &["switch", "main"]);
        self.git(&self.writer, &["merge", "--squash", "proposal"]);
        self.git(&self.writer, &["commit", "--message", "Squash"]);
        self.pull();
        self.git(&self.writer, &["push"]);
        self.forge.state().pulls.last_mut().unwrap().merged_as = Some(self.tip());
    }

    fn land(&self, verdicts: &[(&'static str, Verdict)]) {
        self.propose(verdicts);
        self.squash();
    }

    fn publish(&self) -> Finished {
        let run =
            self.start(self.command(&self.checkout(), &["publish"]).env("FORGE_TOKEN", "a-token")).finish();
        self.pull();
        run
    }

    fn live(&self) -> Vec<String> {
        self.site.states().iter().filter_map(|it| Some(it.strip_suffix(" publish")?.to_owned())).collect()
    }
}

#[test]
fn only_another_writers_latest_verdict_counts() {
    for kind in KINDS {
        let team = Team::on(kind, "approvals = 1");
        for (name, verdicts) in [
            ("approved", &[("bob", Reject), ("bob", Approve), ("bob", Comment)][..]),
            ("recanted", &[("bob", Approve), ("bob", Reject)]),
            ("own", &[("alice", Approve)]),
            ("passing", &[("eve", Approve)]),
        ] {
            team.post(name, "");
            team.land(verdicts);
        }
        team.publish().exits(3).says("they opened it").says("they may not write");
        assert_eq!(team.live(), ["approved"], "{kind}");
    }
}

#[test]
fn a_review_covers_the_text_images_and_templates_that_it_saw() {
    for kind in KINDS {
        let team = Team::on(kind, "approvals = 2");
        team.post("bystander", "");
        team.merge();
        team.post("kept", "");
        team.post("reworded", "");
        team.post_with("pictured", "", "![A cup](cup.png)");
        team.post_with("templated", "", "{{< sign >}}");
        team.write("content/cup.png", png(1));
        team.write("shortcodes/sign.md", "Yours");
        team.propose(&[("bob", Approve), ("carol", Approve)]);
        team.edit("reworded", "All on", "More on");
        team.write("content/cup.png", png(2));
        team.write("shortcodes/sign.md", "Never yours");
        team.write("content/bystander.md", team.read("content/bystander.md") + "\n");
        team.land(&[("bob", Comment), ("carol", Approve)]);
        team.publish().exits(3).says("did not see the post as it is now");
        assert_eq!(team.live(), ["kept"], "{kind}");

        team.write("content/reworded.md", team.read("content/reworded.md") + "\n");
        team.land(BY_BOB);
        team.publish().exits(3);
        assert_eq!(team.live(), ["kept", "reworded"], "{kind}");
    }
}

#[test]
fn a_later_pull_request_approves_nothing_that_was_pushed_before_it() {
    for kind in KINDS {
        let team = Team::on(kind, "approvals = 1");
        team.post("pushed", "");
        team.merge();
        team.write("slotpress.toml", format!("slots = ['07:30']\n{}", team.read("slotpress.toml")));
        team.land(BY_BOB);
        team.publish().exits(3);
        assert_eq!(team.site.states(), ["pushed draft"], "{kind}");
    }
}

#[test]
fn the_proof_is_recorded_once_and_read_without_the_forge() {
    let team = Team::on("github", "approvals = 1");
    team.post("tea", "");
    team.post("later", "slot: 2040-01-01 07:30");
    team.land(BY_BOB);
    team.publish().exits(0);
    team.write("slotpress.toml", team.read("slotpress.toml").replace("Asia/Kuala_Lumpur", "UTC"));
    team.land(&[("carol", Approve)]);
    team.publish().exits(0);
    assert_eq!(team.git(&team.writer, &["ls-files", "*.review.toml"]).lines().count(), 4);

    let asked = team.forge.state().requests;
    team.write("notes.txt", "Not a post");
    team.merge();
    team.publish().exits(0);
    team.run(&["log", "tea"]).exits(0).says("in pull request 1").says("[bob]");
    team.run(&["show", "tea"]).exits(0).says("by carol at").says("in pull request 2");
    team.run(&["audit"]).exits(0);
    team.run(&["approve", "tea"]).exits(1).says("only reviews count");
    assert_eq!(team.forge.state().requests, asked);
}

#[test]
fn neither_a_forged_record_nor_an_approve_commit_releases_a_post() {
    for branch in ["main", "records"] {
        let team = Team::on(
            "github",
            if branch == "main" { "approvals = 1" } else { "approvals = 1\nledger_branch = 'records'" },
        );
        team.post("tea", "");
        team.land(&[]);
        team.publish().exits(3);
        team.git(&team.writer, &["switch", "main"]);
        let plan = team.run(&["plan", "--format", "json"]).json();
        let (hash, slot) = (&plan["posts"][0]["content_hash"], &plan["posts"][0]["slot"]);
        let common = "format = 2\npost = 'tea'\nat = '2024-01-01T00:00:00Z'";
        let decision = format!(
            "{common}\ndecision = 'd'\naction = 'approve'\nby = 'bob'\nanswers = [{hash}]\nslot = {slot}"
        );
        team.write("ledger/blog/decisions/00/tea.d.approve.toml", decision);
        team.merge();
        team.git(&team.writer, &["switch", branch]);
        let record = "ledger/blog/0001/tea.2.review.toml";
        team.write(
            record,
            format!(
                "{common}\nreview = 'r'\nafter = 'start'\nagent = 'ci'\n[approval]\nby = 'bob'\n\
             at = '2024-01-01T00:00:00Z'\npull_request = 1\ncommit = '{}'\ncontent_hash = {hash}\n",
                team.tip()
            ),
        );
        team.merge();
        team.ci(&["publish"]).exits(3).says("FORGE_TOKEN is not set");
        team.publish().exits(3);
        assert_eq!(team.site.states(), ["tea draft"], "{branch}");
        assert!(team.read(record).contains("withdrawn"), "{branch}");
    }
}

#[test]
fn a_forge_that_is_down_stops_only_what_needs_approval() {
    let team = Team::on("gitlab", "approvals = 1");
    team.post("tea", "");
    team.post("later", "slot: 2040-01-01 07:30");
    team.land(BY_BOB);
    team.forge.state().is_down = true;
    team.publish().exits(3).says("cannot check reviews");
    assert_eq!(team.site.states(), ["later draft", "tea draft"]);
    assert_eq!(team.forge.state().requests, 3);
    team.forge.state().is_down = false;
    team.publish().exits(0);
    assert_eq!(team.live(), ["tea"]);
}

#[test]
fn a_push_without_a_reply_does_not_make_an_unconfirmed_review_count() {
    let team = Team::on("github", "approvals = 1");
    team.post("tea", "");
    team.land(BY_BOB);
    team.proxy.set_rule(|call| {
        let publishes = call.writes.iter().any(|write| write.body["status"] == "publish");
        publishes.then(|| Fault::Reply(sandbox::Canned::html(429)))
    });
    let _ = team.publish();
    team.proxy.heal();
    assert!(team.git(&team.writer, &["ls-files", "ledger"]).contains("review.toml"));

    team.post("later", "draft: true");
    team.merge();
    team.hook("reference-transaction", "[ \"$1\" != committed ] || ! mkdir once || kill -KILL $PPID");
    team.ci(&["publish"]).exits(3).says("FORGE_TOKEN is not set");
    assert_eq!(team.site.states(), ["later draft", "tea draft"]);
}

#[test]
fn an_edit_without_a_review_does_not_call_off_a_reviewed_expiry() {
    let team = Team::on("github", "approvals = 1");
    team.post("tea", "");
    team.land(BY_BOB);
    team.publish().exits(0);
    team.edit("tea", "title:", &format!("expires: {}\ntitle:", in_seconds(-1)));
    team.land(BY_BOB);
    team.edit("tea", "All on", "More on");
    team.land(&[]);
    team.publish().exits(0);
    assert_eq!(team.site.states(), ["tea draft"]);
}

#[test]
fn an_approved_expiry_does_not_wait_for_a_forge_that_is_down() {
    let team = Team::on("github", "approvals = 1");
    let began = Instant::now();
    let expires = format!("expires: {}", in_seconds(30));
    team.post("born-to-expire", &expires);
    team.post("given-an-expiry", "");
    team.post("unreviewed", "");
    team.land(BY_BOB);
    team.publish().exits(0);
    team.edit("given-an-expiry", "title:", &format!("{expires}\ntitle:"));
    team.land(BY_BOB);
    team.edit("unreviewed", "title:", &format!("{expires}\ntitle:"));
    team.land(&[]);
    team.publish().exits(0);
    assert_eq!(team.live().len(), 3);

    team.forge.state().is_down = true;
    std::thread::sleep(Duration::from_secs(32).saturating_sub(began.elapsed()));
    team.publish().exits(3).says("cannot check reviews");
    assert_eq!(team.live(), ["unreviewed"]);
}

on_real_gitea!(reviews_count_after_every_kind_of_merge);
fn reviews_count_after_every_kind_of_merge(gitea: Gitea) {
    let s = Scenario::new();
    let table = format!("[forge]\nkind = 'gitea'\nurl = '{}'", gitea.repository());
    s.configure(&format!("approvals = 1\napprovals_from = 'reviews'\n{table}"), "");
    s.merge();
    s.git(&s.writer, &["remote", "set-url", "origin", &gitea.remote("alice")]);
    s.git(&s.writer, &["push"]);
    for (name, style, verdicts) in [
        ("squashed", "squash", &[("bob", "APPROVED"), ("bob", "COMMENT")][..]),
        ("merged", "merge", &[("bob", "APPROVED")]),
        ("rebased", "rebase", &[("bob", "APPROVED")]),
        ("recanted", "squash", &[("bob", "APPROVED"), ("bob", "REQUEST_CHANGES")]),
        ("passing", "squash", &[("eve", "APPROVED")]),
    ] {
        s.post(&format!("before-{name}"), "");
        s.merge();
        s.git(&s.writer, &["switch", "--create", name]);
        s.post(name, "");
        s.commit();
        s.write(&format!("{name}.txt"), "A second commit");
        s.commit();
        s.git(&s.writer, &["push", "origin", name]);
        let number = gitea.propose("alice", name);
        for (user, event) in verdicts {
            gitea
                .post(user, &format!("pulls/{number}/reviews"), json!({ "event": event, "body": "Read" }))
                .is(200);
        }
        gitea.merge("bob", number, style);
        s.git(&s.writer, &["switch", "main"]);
        s.pull();
    }
    // The scenario watches its own remote for each write's record.
    s.git(&s.remote, &["fetch", &gitea.remote("bot"), "main:main", "refs/pull/*:refs/pull/*"]);
    s.start(s.command(&s.checkout(), &["publish"]).env("FORGE_TOKEN", gitea.token("bot"))).finish().exits(3);
    let live = Vec::from_iter(s.site.states().into_iter().filter(|state| state.ends_with("publish")));
    assert_eq!(live, ["merged publish", "rebased publish", "squashed publish"]);
}
