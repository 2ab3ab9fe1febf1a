//! `slotpress audit` and `check --base`, on ledgers that real runs wrote.

mod faults;
mod innocent;
mod proposal;

use crate::support::Scenario;

const CREATE: &str = "ledger/blog/0001/tea.1.create.toml";
const PUBLISH: &str = "ledger/blog/0001/tea.2.publish.toml";

/// `tea` is live, and the writer's clone is up to date.
fn published() -> Scenario {
    let s = Scenario::new();
    s.post("tea", "slot: 2024-02-01 07:30");
    publish(&s);
    s
}

fn publish(s: &Scenario) {
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
}

/// Runs git commands, parted by `&&`, in the writer's clone.
#[track_caller]
fn git(s: &Scenario, commands: &str) -> String {
    let run = |command: &str| s.git(&s.writer, &Vec::from_iter(command.split_whitespace()));
    commands.split("&&").map(run).collect()
}

#[track_caller]
fn rewrite(s: &Scenario, path: &str, old: &str, new: &str) {
    assert!(s.read(path).contains(old), "{path} has no {old:?}");
    s.write(path, s.read(path).replace(old, new));
}

/// As `RULE POST`, with `restored` after those that are.
#[track_caller]
fn faults(s: &Scenario) -> Vec<String> {
    let audit = s.run(&["audit", "--format", "json"]);
    let line = |fault: &serde_json::Value| {
        let restored = if fault["restored"] == true { " restored" } else { "" };
        format!("{} {}{restored}", fault["rule"].as_str().unwrap(), fault["post"].as_str().unwrap())
    };
    let faults: Vec<_> = audit.json()["faults"].as_array().unwrap().iter().map(line).collect();
    audit.exits(i32::from(!faults.is_empty()));
    faults
}

#[track_caller]
fn assert_sound(s: &Scenario) {
    s.run(&["audit"]).exits(0).says("no faults");
}

/// A second site, `stage`, that publishes the branch `staging`. The writer ends on that branch.
fn with_staging(stage: &crate::support::Site) -> Scenario {
    let s = Scenario::new();
    s.configure("", &format!("[sites.stage]\nurl = \"{}\"\nbranch = \"staging\"", stage.url()));
    s.merge();
    git(&s, "switch -c staging && push --set-upstream origin staging");
    s.post("tea", "");
    s.merge();
    s.ci(&["publish", "--site", "stage"]).exits(0);
    s.pull();
    s
}

/// `tea` went live with its records on the branch `ledger`. Then the setting was dropped, and the
/// records were brought over to the writer's index.
fn leaving_the_ledger_branch() -> Scenario {
    let s = Scenario::new();
    s.configure("ledger_branch = \"ledger\"", "");
    s.post("tea", "");
    s.merge();
    s.run(&["publish"]).exits(0);
    s.configure("", "");
    git(&s, "fetch origin refs/slotpress/ledger/ledger && checkout FETCH_HEAD -- ledger");
    s
}
