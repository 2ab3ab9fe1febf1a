//! The drill's report, as text and JSON, and the files that `--out` archives.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::io::git::Change;
use crate::model::config;
use crate::sandbox::drill::evidence::{Counts, Evidence};
use crate::sandbox::drill::jobs::{Group, TWINS};
use crate::sandbox::drill::signature::{Layer, Signature};
use crate::sandbox::drill::{Control, Results};
use crate::support::clock::Time;
use crate::support::text::{BAD, GOOD, STRONG, align_right, count, pad, paint, width, wrap};

const COLUMNS: [&str; 6] =
    ["operation ids", "submissions", "reached WordPress", "creates applied", "posts", "holds"];
const LABEL_WIDTH: usize = 10;
const NOTE_WIDTH: usize = 83;

#[derive(Serialize)]
pub struct Sheet<'a> {
    pub passed: bool,
    #[serde(flatten)]
    totals: Counts,
    groups: Vec<GroupCounts>,
    #[serde(rename = "findings")]
    diagnoses: Vec<Diagnosis>,
    repeats: Repeats,
    holds_ended: usize,
    /// `None` is the embedded site.
    site: Option<&'a str>,
    plugin: bool,
    retention_seconds: Option<u64>,
    control: Option<Control>,
    began: Time,
    version: &'static str,
    slug_prefix: &'a str,
    timeout_ms: u64,
    stall_ms: u64,
    timeouts: usize,
    runs: usize,
    rollback: Option<&'a str>,
    #[serde(skip)]
    results: &'a Results,
}

#[derive(Serialize)]
struct GroupCounts {
    group: Group,
    #[serde(flatten)]
    counts: Counts,
}

/// One way in which jobs went wrong, and the layer to blame for it.
#[derive(Serialize)]
struct Diagnosis {
    layer: Layer,
    signature: Signature,
    meaning: &'static str,
    jobs: Vec<usize>,
}

#[derive(Serialize)]
struct Repeats {
    by: &'static str,
    made: usize,
    stable: usize,
}

impl<'a> Sheet<'a> {
    pub fn of(results: &'a Results) -> Self {
        let (jobs, plugin) = (|| results.evidence.iter(), results.retention.is_some());
        let of_group = |group| {
            let counts = jobs().filter(|it| it.job.group == group).map(Evidence::counts).sum();
            GroupCounts { group, counts }
        };
        let (diagnoses, repeats) =
            (diagnoses(&results.evidence, plugin), || jobs().flat_map(|it| &it.repeats));
        Self {
            passed: diagnoses.is_empty(),
            totals: jobs().map(Evidence::counts).sum(),
            groups: Group::ALL.map(of_group).into(),
            diagnoses,
            repeats: Repeats {
                by: if plugin { "replay" } else { "another-run" },
                made: repeats().count(),
                stable: repeats().filter(|repeat| repeat.is_stable()).count(),
            },
            holds_ended: jobs().flat_map(|it| &it.hold).filter(|hold| hold.is_ended).count(),
            site: results.url.as_deref(),
            plugin,
            retention_seconds: results.retention.map(|retention| retention.as_secs()),
            control: results.options.control,
            began: results.began,
            version: env!("CARGO_PKG_VERSION"),
            slug_prefix: &results.slug_prefix,
            timeout_ms: results.timeout_ms,
            stall_ms: results.stall_ms,
            timeouts: results.timeouts,
            runs: results.runs,
            rollback: results.removal.as_deref(),
            results,
        }
    }

    pub fn text(&self) -> String {
        let site = self.site.unwrap_or("the embedded site");
        let title = format!("Drill on {site}, {} the plugin", if self.plugin { "with" } else { "without" });
        let removal = self.rollback.map(|command| {
            format!(
                "\nTo delete the {} that the drill made:\n\n{command}\n",
                count(self.totals.posts, "post")
            )
        });
        let parts = [paint(STRONG, title) + "\n", self.table(), self.notes(), self.verdict()];
        parts.join("\n") + &removal.unwrap_or_default()
    }

    /// The files that let someone check the result later: the inputs, the counts and the clean-up command.
    pub fn archive(&self) -> Vec<Change> {
        let file = |path: &str, text: String| Change { path: path.to_owned(), text };
        let rollback = self.rollback.unwrap_or("# Nothing that the drill made is left on any site.");
        let posts = self.results.evidence.iter().map(|it| it.job.file());
        let inputs = posts.chain([file(config::FILE, self.results.config.clone())]);
        let reports = [
            file("sheet.txt", anstream::adapter::strip_str(&self.text()).to_string()),
            file("sheet.json", json(self)),
            file("jobs.json", json(&self.results.evidence)),
            file("rollback.sh", format!("#!/bin/sh\n{rollback}\n")),
        ];
        inputs.map(|input| file(&format!("inputs/{}", input.path), input.text)).chain(reports).collect()
    }

    fn table(&self) -> String {
        let row = |label: &str, cells: [String; 6]| {
            let cells = cells
                .iter()
                .zip(COLUMNS)
                .map(|(cell, column)| format!("  {}", align_right(cell, width(column))));
            format!("{}{}\n", pad(label, 15), cells.collect::<String>())
        };
        let groups = self.groups.iter().map(|it| (it.group.name(), it.counts)).chain([("all", self.totals)]);
        let rows = groups.map(|(label, it)| {
            let cells = [
                it.operation_ids,
                it.submissions,
                it.reached_wordpress,
                it.creates_applied,
                it.posts,
                it.holds,
            ];
            row(label, cells.map(|number| number.to_string()))
        });
        row("group", COLUMNS.map(str::to_owned)) + &rows.collect::<String>()
    }

    fn notes(&self) -> String {
        let jobs = format!(
            "{} drafts, {}NN, in {}. Jobs {} and {} have identical text.",
            self.results.evidence.len(),
            self.slug_prefix,
            count(self.runs, "run"),
            TWINS[0],
            TWINS[1]
        );
        let stalls = format!(
            "{} stalled for {} ms and timed out after {} ms.",
            count(self.timeouts, "create"),
            self.stall_ms,
            self.timeout_ms
        );
        let notes = [
            ("Control", self.control.map(control_note)),
            ("Plugin", self.plugin_note()),
            ("Jobs", Some(jobs)),
            ("Stalls", Some(stalls)),
            ("Holds", self.holds_note()),
            ("Repeats", Some(self.repeats_note())),
        ];
        notes.into_iter().filter_map(|(label, words)| Some(note(label, &words?))).collect()
    }

    fn plugin_note(&self) -> Option<String> {
        let days = |seconds: u64| count((seconds / 86_400) as usize, "day");
        let enforcing = |seconds| format!("It enforces, and keeps each key for {}.", days(seconds));
        let is_hidden = self.results.options.hides_plugin && self.site.is_some();
        let hidden = "If the site has it, the proxy hid its routes and withheld every key.";
        self.retention_seconds.map(enforcing).or(is_hidden.then(|| hidden.to_owned()))
    }

    fn holds_note(&self) -> Option<String> {
        let holds = self.results.evidence.iter().filter_map(|it| Some((it.job.number, it.hold.as_ref()?)));
        let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
        holds.for_each(|(job, hold)| kinds.entry((hold.reason, hold.is_ended)).or_default().push(job));
        let sentences = kinds.iter().map(|((reason, is_ended), jobs)| {
            let fate = match is_ended {
                true => {
                    "As an operator would, the drill checked that the site had no such post, and merged \
                     a `resolve --absent` decision for each."
                }
                false => "The drill left that for a person.",
            };
            format!("The engine held {} ({reason}). {fate}", job_list(jobs))
        });
        (!kinds.is_empty()).then(|| Vec::from_iter(sentences).join(" "))
    }

    fn repeats_note(&self) -> String {
        let Repeats { made, stable, .. } = self.repeats;
        match self.plugin {
            true => format!(
                "Every submission was sent again, byte for byte, and is counted twice above: \
                 {stable} of {made} got the first reply's status and post id."
            ),
            false => format!(
                "Stock WordPress would apply a replayed request, so the jobs were repeated by running the \
                 engine again: {stable} of {made} kept their state and post id, and sent nothing."
            ),
        }
    }

    fn verdict(&self) -> String {
        let Counts { operation_ids, creates_applied, posts, .. } = self.totals;
        let word = if self.passed { paint(GOOD.bold(), "PASS") } else { paint(BAD.bold(), "FAIL") };
        let diagnoses = self.diagnoses.iter();
        let diagnoses =
            diagnoses.map(|it| note("At fault", &format!("{} ({}).", it.meaning, job_list(&it.jobs))));
        format!(
            "{word}      {operation_ids} operation ids : {creates_applied} creates applied : {posts} posts\n{}",
            diagnoses.collect::<String>()
        )
    }
}

fn diagnoses(evidence: &[Evidence], has_plugin: bool) -> Vec<Diagnosis> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (signature, job) in evidence.iter().filter_map(|it| Some((Signature::of(it, has_plugin)?, &it.job))) {
        found.entry(signature).or_default().push(job.number);
    }
    let diagnosis = |(signature, jobs): (Signature, _)| Diagnosis {
        layer: signature.layer(),
        signature,
        meaning: signature.meaning(),
        jobs,
    };
    found.into_iter().map(diagnosis).collect()
}

fn control_note(control: Control) -> String {
    let what = match control {
        Control::BlindRetries => "the client sent each failed create again, under a new id",
        Control::RepeatingProxy => "the proxy passed on twice each create that met no other fault",
    };
    format!("On purpose, {what}.")
}

fn note(label: &str, words: &str) -> String {
    let margin = format!("\n{:LABEL_WIDTH$}", "");
    format!("{}{}\n", pad(label, LABEL_WIDTH), wrap(words, NOTE_WIDTH).replace('\n', &margin))
}

fn job_list(numbers: &[usize]) -> String {
    let list = Vec::from_iter(numbers.iter().map(usize::to_string)).join(", ");
    format!("job{} {list}", if numbers.len() == 1 { "" } else { "s" })
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the sheet has only string keys") + "\n"
}
