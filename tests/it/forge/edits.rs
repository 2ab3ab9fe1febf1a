//! `sync --propose`.

use http::Method;
use serde_json::json;

use super::on_every_forge;
use super::rig::{Fault, Rig, Seen, only};

on_every_forge!(
    one_pull_request_follows_the_site,
    a_persons_commit_is_kept,
    both_sides_changes_merge_in_a_shallow_checkout,
);

impl Rig {
    /// A person changes a post on the pull request's branch. Gives the commit.
    fn work_on(&self, pull: &Seen, (post, old, new): (&str, &str, &str), commit: &str) -> String {
        let git = |line: &str| self.s.git(&self.s.writer, &Vec::from_iter(line.split(' ')));
        git("fetch");
        git(&format!("switch --detach origin/{}", pull.branch));
        self.s.edit(post, old, new);
        git(commit);
        git(&format!("push --force origin HEAD:{}", pull.branch));
        git("switch main");
        self.tip_of(pull)
    }

    fn proposed(&self, pull: &Seen, post: &str) -> String {
        self.s.git(&self.s.remote, &["show", &format!("{}:content/{post}.md", pull.branch)])
    }
}

fn one_pull_request_follows_the_site(r: Rig) {
    r.publish_new(&["tea", "soup"]);
    r.job("sync --propose").exits(0);
    assert!(r.open_pulls().is_empty());

    r.retitle("tea", "Green tea");
    r.once(Method::POST, r.word("/merge_requests", "/pulls"), Fault::LoseReply);
    r.job("sync --propose").exits(0).says("Opened");
    r.assert_faults_happened();
    let pull = only(r.open_pulls());
    let first = r.tip_of(&pull);
    r.job("reconcile").exits(3);
    r.job("sync --propose").exits(0).says("as it is");
    assert_eq!(r.tip_of(&pull), first);

    r.retitle("soup", "Miso soup");
    r.job("sync --propose").exits(0).says("Updated");
    let updated = only(r.open_pulls());
    assert!(updated.number == pull.number && updated.text.contains("soup: took WordPress's title"));
    r.merge(&pull);
    assert!(r.s.read("content/tea.md").contains("Green") && r.s.read("content/soup.md").contains("Miso"));
    r.job("publish").exits(0);
    r.job("reconcile").exits(0);

    r.retitle("tea", "A slip");
    r.job("sync --propose").exits(0).says("Opened");
    r.retitle("tea", "Green tea");
    r.job("sync --propose").exits(0).says("Closed");
    assert!(r.open_pulls().is_empty());
    assert_eq!(r.s.git(&r.s.remote, &["branch", "--list", "slotpress/*"]), "");
}

fn a_persons_commit_is_kept(r: Rig) {
    r.publish_new(&["tea", "soup"]);
    r.retitle("tea", "Green tea");
    r.job("sync --propose").exits(0);
    let pull = only(r.open_pulls());
    // It keeps slotpress's author and message.
    let amended = r.work_on(&pull, ("tea", "All on", "Much on"), "commit --all --amend --no-edit");
    r.job("sync --propose").exits(0).says("as it is");

    r.publish_new(&["rice"]);
    r.retitle("rice", "Fried rice");
    r.job("sync --propose").exits(0).says("Updated");
    r.s.git(&r.s.remote, &["merge-base", "--is-ancestor", &amended, &pull.branch]);
    assert!(r.proposed(&pull, "tea").contains("Much on") && r.proposed(&pull, "rice").contains("Fried"));

    let last = r.work_on(&pull, ("soup", "All on", "Little on"), "commit --all --message=Mend");
    r.s.edit("soup", "All on", "Nothing on");
    r.s.merge();
    r.job("sync --propose").exits(3).says("conflicts with its base");
    r.close(&pull);
    r.job("sync --propose").exits(0).says("Opened");
    assert_eq!(r.tip_of(&pull), last);
    assert!(r.proposed(&only(r.open_pulls()), "tea").contains("Green"));
}

fn both_sides_changes_merge_in_a_shallow_checkout(r: Rig) {
    r.s.post_with("tea", "", "First.\n\nSecond.\n\nThird.");
    r.publish_new(&[]);
    let row = r.s.site.post("tea");
    r.s.site.editor().update("posts", row.id, json!({"content": row.content.replace("First", "Edited")}));
    r.s.edit("tea", "Third", "Merged");
    r.s.merge();
    r.job("sync --propose").exits(0);
    assert!(r.proposed(&only(r.open_pulls()), "tea").ends_with("Edited.\n\nSecond.\n\nMerged."));
}
