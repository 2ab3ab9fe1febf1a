//! A branch that moves just before a run's pushes.

use super::*;
use crate::support::{Finished, on_both_sites, png};

on_both_sites!(unrelated_pushes_do_not_starve_a_run_with_a_ledger_branch);

/// Publishes from a clone whose nth push first runs `merge`, with `$n` set, in the writer's clone, and pushes
/// what that changed.
fn publish_against(s: &Scenario, merge: &str) -> Finished {
    let (job, rival) = (s.checkout(), s.remote.join("rival"));
    let (writer, count) = (s.writer.display(), format!("{}.count", rival.display()));
    let text = format!(
        "echo >> {count}; n=$(wc -l < {count})\n\
         (unset GIT_DIR; cd {writer}; git pull --rebase; {merge}; git add -A; git commit -m Tick; git push) \
         </dev/null >/dev/null 2>&1\nexec git receive-pack \"$@\""
    );
    script(&rival, &text);
    s.git(&job, &["config", "remote.origin.receivepack", rival.to_str().unwrap()]);
    s.run_in(&job, &["publish"])
}

fn unrelated_pushes_do_not_starve_a_run_with_a_ledger_branch(s: Scenario) {
    s.configure(LEDGER_BRANCH, "settle = \"600s\"");
    s.post("tea", "");
    s.merge();
    publish_against(&s, "echo $n > ticker.txt").exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn without_a_ledger_branch_the_wave_is_moved_onto_an_unrelated_push() {
    let s = Scenario::new();
    s.configure("", "settle = \"600s\"");
    s.post("tea", "");
    s.merge();
    let run = publish_against(&s, "[ $((n % 3)) = 0 ] || echo $n > ticker.txt");
    assert_eq!(run.exits(0).text().matches("making 1 draft").count(), 1);
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn a_hold_an_edit_or_a_lost_image_still_voids_a_wave_on_a_busy_branch() {
    let edit = "sed -i 's/^title/draft: true\\ntitle/' content/tea.md";
    for merge in ["git cherry-pick held", edit, "rm cup.png"] {
        let s = Scenario::new();
        s.configure(LEDGER_BRANCH, "settle = \"600s\"");
        s.write("cup.png", png(1));
        s.post_with("tea", "slot: 2041-03-05 07:30", "![A cup](../cup.png)");
        s.merge();
        s.ci(&["publish"]).exits(0);
        git(&s, "switch -c held");
        s.run(&["hold", "tea", "--reason", "wait"]).exits(0);
        git(&s, "switch main");
        s.edit("tea", "2041", "2021");
        s.merge();
        // By its third push, the run has given up its lease on the publishing branch.
        let _ = publish_against(&s, &format!("echo $n > ticker.txt; [ $n != 3 ] || {merge}"));
        assert_eq!(s.site.states(), ["tea draft"], "{merge}");
    }
}
