//! Several sites, branches for staging and for the ledger, and bearer tokens.

use slotpress::sandbox::{StandIn, User, serve};

use crate::support::{Scenario, Site};

#[test]
fn a_post_goes_to_the_sites_that_it_names() {
    let (s, news) = (Scenario::new(), Site::stand_in());
    s.configure("", &format!("[sites.news]\nurl = \"{}\"", news.url()));
    s.post("everywhere", "");
    s.post("flash", "sites: [news]");
    s.merge();
    s.ci(&["publish", "--site", "blog"]).exits(0);
    assert!(news.states().is_empty());
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["everywhere publish"]);
    assert_eq!(news.states(), ["everywhere publish", "flash publish"]);
}

#[test]
fn a_staging_site_follows_its_own_branch_and_takes_a_token() {
    let mut stand_in = StandIn::new();
    stand_in.accept_token("a-token", User::Editor);
    let (s, staging) = (Scenario::new(), Site::StandIn(serve(stand_in).unwrap()));
    s.configure(
        "",
        &format!("[sites.staging]\nurl = \"{}\"\nbranch = \"next\"\ntoken_env = \"TOKEN\"", staging.url()),
    );
    s.merge();
    s.git(&s.writer, &["switch", "--create", "next"]);
    s.post("trial", "");
    s.commit();
    s.git(&s.writer, &["push", "origin", "next"]);
    s.start(s.command(&s.checkout(), &["publish"]).env("TOKEN", "a-token")).finish().exits(0);
    assert_eq!((staging.states(), s.site.states()), (vec!["trial publish".to_owned()], vec![]));
    s.git(&s.writer, &["switch", "main"]);
    s.run(&["status"]).says("staging publishes the branch `next`, and this is `main`");
    assert_eq!(s.run(&["status", "--site", "blog"]).stderr, "");
}

#[test]
fn moving_the_ledger_to_its_own_branch_keeps_every_record() {
    let s = Scenario::new();
    s.publish_tea();
    s.configure("ledger_branch = \"records\"", "");
    s.post("rice", "");
    s.post("milk", "");
    s.merge();
    s.decide(&["hold", "milk", "--reason", "decisions still come from main"]);
    let main = s.tip();
    s.hook("update", "[ \"$1\" != refs/heads/main ]");
    s.publish().exits(0);
    assert_eq!((s.site.states().join(", "), s.tip()), ("rice publish, tea publish".to_owned(), main));
    assert_eq!(s.status_of("rice")["state"], "published");
}
