//! Each story runs on GitHub's workflows and on GitLab's.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::Event::{Comment, Fork, Proposal, Push, Queue, Schedule};
use super::{Ci, GREEN, RED, variables};
use crate::support::{Scenario, Site, in_seconds};

/// Defines `TEST::github` and `TEST::gitlab` for each function named.
macro_rules! on_both_hosts {
    ($($(#[$attribute:meta])* $test:ident on $site:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            $(#[$attribute])*
            fn github() {
                super::$test(super::Site::$site().into(), "github");
            }

            #[test]
            $(#[$attribute])*
            fn gitlab() {
                super::$test(super::Site::$site().into(), "gitlab");
            }
        }
    )+};
}

on_both_hosts! {
    #[ignore = "needs real WordPress: use tests/run"]
    a_new_repository_publishes_its_sample_and_a_timed_post on real,
    #[ignore = "needs real WordPress: use tests/run"]
    a_hold_is_one_issue_whose_command_closes_it on real,
    a_review_keeps_one_comment_and_serves_forks on stand_in,
    a_failed_run_is_an_issue_until_that_command_succeeds on stand_in,
    each_site_runs_on_its_own_branch_with_its_own_secrets on stand_in,
    cancelling_a_job_reaches_slotpress on stand_in,
    a_job_with_no_source_says_so on stand_in,
    a_merge_and_the_daily_job_suffice_where_wordpress_keeps_the_time on stand_in,
}

fn a_new_repository_publishes_its_sample_and_a_timed_post(s: Scenario, host: &'static str) {
    s.git(&s.writer, &["rm", "slotpress.toml"]);
    s.run(&["init", "--url", s.proxy.url(), "--timezone", "Europe/Berlin", "--slots", "07:30", "--ci", host])
        .exits(0);
    let ci = Ci::new(s, host);
    ci.run("publish", Push("main"), GREEN);
    assert_eq!(ci.s.site.states(), ["hello-from-git draft"]);
    ci.s.edit("hello-from-git", "draft: true\n", "slot: now\n");
    ci.s.merge();
    ci.run("publish", Push("main"), GREEN);
    assert_eq!(ci.s.site.states(), ["hello-from-git publish"]);

    ci.s.post("soon", &format!("slot: {}", in_seconds(6)));
    ci.s.merge();
    assert!(ci.run_all("publish", Schedule).is_empty());
    ci.run("wait", Schedule, GREEN);
    ci.run("reconcile", Schedule, GREEN);
    assert_eq!(ci.s.site.states(), ["hello-from-git publish", "soon publish"]);
    assert!(ci.forge.open_issues().is_empty());
}

fn a_hold_is_one_issue_whose_command_closes_it(s: Scenario, host: &'static str) {
    let ci = Ci::new(s, host);
    ci.s.post("brief", "");
    ci.s.merge();
    ci.run("publish", Push("main"), GREEN);
    ci.s.site.editor().update("posts", ci.s.site.post("brief").id, json!({"title": "By @editor"}));
    ci.run("reconcile", Schedule, RED);
    let [issue] = ci.forge.open_issues().try_into().unwrap();
    assert!(issue.contains("brief: title"), "{issue}");
    let [edits] = ci.forge.open_pull_requests().try_into().unwrap();
    assert!(edits.contains("made in WordPress"), "{edits}");
    ci.run("publish", Push("main"), GREEN);
    ci.s.edit("brief", "About", "More about");
    ci.s.merge();
    ci.run("publish", Push("main"), RED);
    let [issue] = ci.forge.open_issues().try_into().unwrap();
    assert!(issue.contains("`brief` on `blog`: held") && issue.contains("By @editor"), "{issue}");

    // Records hold whole seconds, and a comment must be later than the hold.
    std::thread::sleep(Duration::from_secs(1));
    ci.forge.comment(
        issue.lines().find(|line| line.starts_with("/slotpress") && line.contains("--keep-git")).unwrap(),
    );
    ci.run("notify", Comment, GREEN);
    assert_eq!(ci.forge.open_pull_requests().len(), 2);
    ci.s.pull();
    let branches = ci.s.git(&ci.s.writer, &["branch", "--remotes", "--list", "origin/slotpress/*"]);
    let decision = branches.lines().find(|name| !name.contains("sync")).unwrap();
    ci.s.git(&ci.s.writer, &["merge", "--squash", decision.trim()]);
    ci.s.merge();
    ci.run("publish", Push("main"), GREEN);
    assert!(ci.forge.open_issues().is_empty());
}

fn a_review_keeps_one_comment_and_serves_forks(s: Scenario, host: &'static str) {
    let ci = Ci::new(s, host);
    let propose = |front_matter| {
        ci.s.post("brief", front_matter);
        ci.s.commit();
        ci.s.git(&ci.s.writer, &["push", "origin", "HEAD:proposal"]);
    };
    propose("title: First");
    let job = ci.run("review", Fork, GREEN);
    assert!(job.plan.contains("First") && job.preview.contains("All on brief."), "{}", job.log);
    assert!(ci.forge.comments_on_proposal().is_empty() && !job.env.contains_key("WP_APP_PASSWORD"));

    ci.run("review", Proposal, GREEN);
    let [comment] = ci.forge.comments_on_proposal().try_into().unwrap();
    assert!(comment.contains("First") && !comment.contains("The check failed"), "{comment}");

    propose("slot: teatime");
    ci.run("review", Proposal, RED);
    let [comment] = ci.forge.comments_on_proposal().try_into().unwrap();
    assert!(comment.contains("The check failed") && !comment.contains("First"), "{comment}");
}

fn a_failed_run_is_an_issue_until_that_command_succeeds(s: Scenario, host: &'static str) {
    let mut ci = Ci::new(s, host);
    ci.s.post("brief", "");
    ci.s.merge();
    ci.run("publish", Push("main"), GREEN);
    let password = ci.secrets.insert("WP_APP_PASSWORD".into(), "revoked".into()).unwrap();
    ci.run("reconcile", Schedule, RED);
    ci.run("wait", Schedule, GREEN);
    let [issue] = ci.forge.open_issues().try_into().unwrap();
    assert!(issue.contains("The last `reconcile` failed") && issue.contains("/42)"), "{issue}");

    ci.secrets.insert("WP_APP_PASSWORD".into(), password);
    ci.run("reconcile", Schedule, GREEN);
    assert!(ci.forge.open_issues().is_empty());
}

fn each_site_runs_on_its_own_branch_with_its_own_secrets(s: Scenario, host: &'static str) {
    let staging = Site::stand_in();
    let (live_url, staging_url) = (s.site.url(), staging.url());
    let config = format!(
        "timezone = 'UTC'\nledger_branch = 'records'\n[sites.blog]\nurl = '{live_url}'\n[sites.staging]\n\
         url = '{staging_url}'\nbranch = 'next'\nuser_env = 'NEXT_USER'\npassword_env = 'NEXT_PASSWORD'\n"
    );
    s.write("slotpress.toml", config);
    let mut ci = Ci::new(s, host);
    let user = ci.s.user;
    ci.secrets.extend(variables([("NEXT_USER", user.login()), ("NEXT_PASSWORD", staging.password(user))]));
    staging.editor().create("posts", json!({"slug": "taken", "title": "Taken", "status": "publish"}));
    let main = ci.s.tip();
    ci.s.post("trial", "");
    ci.s.post("taken", "");
    ci.s.commit();
    ci.s.git(&ci.s.writer, &["push", "origin", "HEAD:next"]);
    ci.run("publish", Push("main"), GREEN);
    ci.run("publish", Push("next"), RED);
    assert_eq!((staging.post("trial").status.as_str(), ci.s.site.posts().len()), ("publish", 0));

    // A schedule checks out the default branch, yet the issue is about the site's own.
    assert_eq!(Vec::from_iter(ci.run_all("wait", Schedule).iter().map(|job| job.is_green)), [GREEN, RED]);
    let [issue] = ci.forge.open_issues().try_into().unwrap();
    assert!(issue.contains("slotpress resolve taken --site staging --adopt"), "{issue}");
    assert_eq!(ci.s.tip(), main);
}

fn cancelling_a_job_reaches_slotpress(s: Scenario, host: &'static str) {
    let mut ci = Ci::new(s, host);
    ci.s.post("later", &format!("slot: {}", in_seconds(600)));
    ci.s.merge();
    // A runner signals the step's own process, not the group.
    ci.meanwhile = |ci, step| {
        let has_draft = |_| {
            std::thread::sleep(Duration::from_millis(50));
            !ci.s.site.posts().is_empty()
        };
        assert!((0..2000).any(has_draft));
        Command::new("sh").args(["-c", &format!("kill -s TERM {}", step.id())]).status().unwrap();
    };
    let job = ci.run("wait", Schedule, RED);
    assert!(job.log.contains("interrupted: recording"), "{}", job.log);
    ci.s.pull();
    assert_eq!(ci.s.run(&["status", "--format", "json"]).json()["posts"][0]["state"], "draft");
}

fn a_merge_and_the_daily_job_suffice_where_wordpress_keeps_the_time(s: Scenario, host: &'static str) {
    s.configure("slots = ['07:30']", "release = 'wordpress'");
    let ci = Ci::new(s, host);
    ci.s.post("far", "slot: 2040-01-01 07:30");
    ci.s.post("near", &format!("slot: {}", in_seconds(6)));
    ci.s.merge();
    ci.run("publish", Push("main"), GREEN);
    assert_eq!(ci.s.site.states(), ["far future", "near publish"]);

    ci.s.post("dropped", "");
    ci.s.merge();
    ci.run("reconcile", Schedule, GREEN);
    assert_eq!(ci.s.site.post("dropped").status, "publish");
}

fn a_job_with_no_source_says_so(s: Scenario, host: &'static str) {
    let ci = Ci::new(s, host);
    ci.s.git(&ci.s.writer, &["rm", &format!(".{host}/slotpress/source")]);
    ci.s.merge();
    let job = ci.run("publish", Push("main"), RED);
    assert!(job.log.contains("nothing says where slotpress comes from"), "{}", job.log);
}

#[test]
fn a_merge_queue_gets_its_check_and_no_comment() {
    let ci = Ci::new(Scenario::new(), "github");
    for (front_matter, is_green) in [("title: Queued", GREEN), ("slot: teatime", RED)] {
        ci.s.post("brief", front_matter);
        ci.s.commit();
        ci.s.git(&ci.s.writer, &["push", "origin", "HEAD:proposal"]);
        assert_eq!(ci.run("review", Queue, is_green).plan.contains("Queued"), is_green);
    }
    assert!(ci.forge.comments_on_proposal().is_empty());
}

#[test]
fn records_skip_ci_unless_their_branch_may_be_merged_into_another() {
    let staging = "[sites.staging]\nurl = 'https://staging.example.com'\nbranch = 'next'";
    for (top, sites, branch, skips) in [
        ("", "", "main", true),
        ("", staging, "main", false),
        ("ledger_branch = 'records'", staging, "records", true),
    ] {
        let s = Scenario::new();
        s.configure(top, sites);
        s.post("brief", "");
        s.merge();
        s.ci(&["publish", "--site", "blog"]).exits(0);
        let message = s.git(&s.remote, &["log", "-1", "--format=%B", branch]);
        assert!(message.contains("Agent: ") && message.contains("[skip ci]") == skips, "{message}");
    }
}
