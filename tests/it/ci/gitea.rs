//! The generated workflows on a real Gitea, where after set-up people only use pull requests and comments.

use std::fs;

use http::Method;
use serde_json::{Value, json};

use super::release::Release;
use super::runner::Runner;
use super::{GREEN, RED};
use crate::support::{Gitea, Scenario, Site, on_real_gitea, png};

on_real_gitea!(from_init_to_a_live_post_and_through_a_hold, staging_is_reviewed_and_merged_with_its_records);

struct Team {
    gitea: Gitea,
    runner: Runner,
    s: Scenario,
    release: Release,
}

impl Team {
    /// The writer's clone is alice's, and has no config yet.
    fn new(gitea: Gitea, site: Site) -> Self {
        let s = Scenario::from(site);
        s.git(&s.writer, &["rm", "slotpress.toml"]);
        s.git(&s.writer, &["remote", "set-url", "origin", &gitea.remote("alice")]);
        let login = [("WP_USER", s.user.login()), ("WP_APP_PASSWORD", s.site.password(s.user))];
        for (name, value) in login.into_iter().chain([("FORGE_TOKEN", gitea.token("bot"))]) {
            gitea
                .send("team", Method::PUT, &format!("actions/secrets/{name}"), json!({"data": value}))
                .is(201);
        }
        Self { runner: Runner::register(&gitea), gitea, s, release: Release::start() }
    }

    fn push(&self, branch: &str) {
        self.s.commit();
        self.s.git(&self.s.writer, &["push", "origin", &format!("HEAD:refs/heads/{branch}")]);
    }

    /// Makes the writer's clone what `branch` now is.
    fn follow(&self, branch: &str) {
        self.s.git(&self.s.writer, &["fetch", "origin", branch]);
        self.s.git(&self.s.writer, &["reset", "--hard", "FETCH_HEAD"]);
    }

    fn protect_main(&self) {
        let rule = json!({
            "rule_name": "main", "required_approvals": 1,
            "enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": ["bot"],
            "enable_status_check": true, "status_check_contexts": ["Review posts*"],
        });
        self.gitea.post("team", "branch_protections", rule).is(201);
    }

    /// The two jobs that a push starts for the site of this number.
    #[track_caller]
    fn publishes(&self, site: u8, actor: &str, is_green: bool) {
        self.runner.run(&format!("publish-{site}"), actor, is_green);
        self.runner.run(&format!("wait-{site}"), actor, is_green);
    }

    /// The pull request passes its review job, and bob approves and squashes it.
    #[track_caller]
    fn accept(&self, number: u64, author: &str) {
        self.runner.run("review", author, GREEN);
        self.gitea.approve("bob", number);
        self.gitea.merge("bob", number, "squash");
    }

    /// `kind` is `issues` or `pulls`.
    fn open(&self, kind: &str) -> Vec<Value> {
        serde_json::from_value(self.gitea.get("team", &format!("issues?state=open&type={kind}")).body)
            .unwrap()
    }

    #[track_caller]
    fn the_open(&self, kind: &str) -> (u64, String) {
        let [one] = self.open(kind).try_into().unwrap();
        (one["number"].as_u64().unwrap(), one["body"].as_str().unwrap().to_owned())
    }

    fn comments(&self, number: u64) -> Vec<String> {
        let bodies = self.gitea.get("team", &format!("issues/{number}/comments")).each("body");
        serde_json::from_value(bodies.into()).unwrap()
    }
}

fn tea(title: &str) -> String {
    format!("---\ntitle: {title}\nslot: 2024-01-01 09:00\n---\n\nSteep it breifly.\n\n![A cup](cup.png)\n")
}

/// The blog is in a subfolder, and keeps its images in Git LFS.
fn from_init_to_a_live_post_and_through_a_hold(gitea: Gitea) {
    let team = Team::new(gitea, Site::real());
    set_up(&team);
    a_review_publishes(&team);
    a_comment_ends_a_hold(&team);
    an_editors_change_arrives(&team);
}

fn set_up(team: &Team) {
    let (s, blog) = (&team.s, team.s.writer.join("sites/blog"));
    fs::create_dir_all(&blog).unwrap();
    let init = ["init", "--ci", "gitea", "--timezone", "UTC", "--approvals", "1", "--url", s.site.url()];
    s.run_in(&blog, &[&init[..], &["--source", &team.release.source()]].concat()).exits(0);
    s.git(&s.writer, &["lfs", "install", "--local"]);
    s.git(&s.writer, &["lfs", "track", "*.png"]);
    team.push("main");
    team.publishes(1, "alice", GREEN);
    assert_eq!(s.site.states(), ["hello-from-git draft"]);
    team.protect_main();
}

fn a_review_publishes(team: &Team) {
    let Team { gitea, runner, s, .. } = team;
    team.follow("main");
    s.write("sites/blog/content/cup.png", png(1));
    s.write("sites/blog/content/tea.md", tea("Tea"));
    team.push("tea");
    let number = gitea.propose("alice", "tea");
    let review = runner.run("review", "alice", GREEN);
    assert!(review.artifact("preview/preview.html").contains("Steep it"));
    let [plan] = team.comments(number).try_into().unwrap();
    assert!(plan.contains("Tea"), "{plan}");

    gitea.post("alice", &format!("pulls/{number}/merge"), json!({"Do": "squash"})).is(405);
    gitea.approve("bob", number);
    gitea.merge("alice", number, "squash");
    team.publishes(1, "alice", GREEN);
    assert_eq!(s.site.states(), ["hello-from-git draft", "tea publish"]);
    let [image] = s.site.media().try_into().unwrap();
    let address = s.site.editor().get(&format!("/wp/v2/media/{}", image.id)).body["source_url"].take();
    assert_eq!(s.site.visitor().open(address.as_str().unwrap()).bytes, png(1));
    team.follow("main");
    s.run_in(&s.writer.join("sites/blog"), &["log", "tea"]).exits(0).says("bob");
}

fn a_comment_ends_a_hold(team: &Team) {
    let Team { gitea, runner, s, .. } = team;
    s.site.editor().update("posts", s.site.post("tea").id, json!({"title": "An editor's tea"}));
    s.write("sites/blog/content/tea.md", tea("Green tea"));
    team.push("title");
    team.accept(gitea.propose("alice", "title"), "alice");
    team.publishes(1, "bob", RED);
    assert_eq!(s.site.post("tea").title, "An editor's tea");

    let (issue, text) = team.the_open("issues");
    let remedy = text.lines().find(|line| line.starts_with("/slotpress") && line.contains("--keep-git"));
    let remedy = remedy.unwrap_or_else(|| panic!("no comment to paste in {text}"));
    // Records hold whole seconds, and a comment must be later than the hold.
    std::thread::sleep(std::time::Duration::from_secs(1));
    for (user, pull_requests) in [("eve", 0), ("alice", 1)] {
        gitea.post(user, &format!("issues/{issue}/comments"), json!({"body": remedy})).is(201);
        let log = runner.run("notify-1", user, GREEN).log;
        assert_eq!(team.open("pulls").len(), pull_requests, "{:?}\n{log}", team.comments(issue));
    }
    team.accept(team.the_open("pulls").0, "bot");
    team.publishes(1, "bob", GREEN);
    assert_eq!(s.site.post("tea").title, "Green tea");
    assert_eq!((team.open("issues").len(), team.comments(issue).len()), (0, 3));
}

fn an_editors_change_arrives(team: &Team) {
    let Team { gitea, runner, s, .. } = team;
    let row = s.site.post("tea");
    s.site.editor().update("posts", row.id, json!({"content": row.content.replace("breifly", "briefly")}));
    let reconcile = |is_green| {
        let route = "actions/workflows/slotpress-reconcile-sites-blog.yml/dispatches";
        gitea.post("alice", route, json!({"ref": "main"})).is(204);
        runner.run("reconcile-1", "alice", is_green);
    };
    reconcile(RED);
    team.accept(team.the_open("pulls").0, "bot");
    team.publishes(1, "bob", GREEN);
    reconcile(GREEN);
    team.follow("main");
    assert!(s.read("sites/blog/content/tea.md").contains("Steep it briefly."));
    assert_eq!((team.open("issues"), team.open("pulls")), (vec![], vec![]));
    assert_eq!(s.site.states(), ["hello-from-git draft", "tea publish"]);
}

fn staging_is_reviewed_and_merged_with_its_records(gitea: Gitea) {
    let (team, staging) = (Team::new(gitea, Site::stand_in()), Site::stand_in());
    let Team { gitea, runner, s, release } = &team;
    let sites =
        format!("[sites.blog]\nurl = '{}'\n[sites.staging]\nurl = '{}'\n", s.site.url(), staging.url());
    s.write("slotpress.toml", format!("timezone = 'UTC'\n{sites}branch = 'staging'\n"));
    s.run(&["init", "--ci", "gitea", "--source", &release.source()]).exits(0);
    team.push("main");
    team.publishes(1, "alice", GREEN);
    s.post("tea", "");
    team.push("staging");
    team.publishes(2, "alice", GREEN);
    assert_eq!((staging.states(), s.site.states()), (vec!["tea publish".to_owned()], vec![]));

    team.follow("staging");
    assert!(s.git(&s.writer, &["log", "-1"]).contains("Agent: "));
    // The runner would object here if those records had started a job.
    let number = gitea.propose("alice", "staging");
    runner.run("review", "alice", GREEN);
    let quoted = s.git(&s.writer, &["log", "--format=* %B", "origin/main..HEAD"]);
    let squash = json!({"Do": "squash", "MergeMessageField": quoted});
    gitea.merge_as("bob", number, squash);
    team.publishes(1, "bob", GREEN);
    assert_eq!(s.site.states(), ["tea publish"]);
}
