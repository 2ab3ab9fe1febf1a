//! What the generated workflows cost in a month, and which times they keep.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{Datelike, TimeDelta};
use serde_json::Value;
use slotpress::jobs::setup::Timetable;
use slotpress::support::clock::Time;

use crate::support::Scenario;

const HOSTS: [&str; 3] = ["github", "gitlab", "gitea"];
const TWO_SLOTS: &str = "--slots=07:30,14:30";

/// A month of a busy blog.
const POSTS: usize = 60;
const PUSHES_TO_EACH: usize = 2;
const COMMENTS: usize = 5;
const EDITORS_PULL_REQUESTS: usize = 5;

/// A repository in which `init` has run.
struct Blog<'a> {
    s: &'a Scenario,
    host: &'static str,
    folder: PathBuf,
}

impl<'a> Blog<'a> {
    fn new(s: &'a Scenario, host: &'static str, zone: &str, options: &[&str]) -> Self {
        let folder = s.checkout();
        fs::remove_file(folder.join("slotpress.toml")).unwrap();
        let init = ["init", "--url", "https://example.com", "--timezone", zone, "--ci", host];
        s.run_in(&folder, &[&init, options].concat()).exits(0);
        Self { s, host, folder }
    }

    fn workflow(&self, name: &str) -> PathBuf {
        self.folder.join(match self.host {
            "gitlab" => ".gitlab/slotpress/pipeline.yml".to_owned(),
            host => format!(".{host}/workflows/slotpress-{name}.yml"),
        })
    }

    /// How many jobs one run of the workflow has. Of `publish`, a merge starts all and a schedule one.
    fn jobs(&self, workflow: &str) -> usize {
        let yaml: Value = serde_saphyr::from_str(&read(&self.workflow(workflow))).unwrap();
        let jobs = if self.host == "gitlab" { &yaml } else { &yaml["jobs"] };
        let is_in_workflow = |name: &str| {
            let name = name.trim_start_matches("slotpress ").replace("wait", "publish");
            self.host != "gitlab" || name == workflow
        };
        jobs.as_object().unwrap().keys().filter(|name| is_in_workflow(name)).count()
    }

    /// The runs of the schedules in each month of a year.
    fn idle_minutes(&self) -> [usize; 12] {
        assert_eq!(self.jobs("reconcile"), 1);
        let texts = ["publish", "reconcile"].map(|name| read(&self.workflow(name)));
        let lines =
            texts.iter().take(if self.host == "gitlab" { 1 } else { 2 }).flat_map(|text| text.lines());
        let lines = lines.filter_map(|line| match line.strip_prefix("#   slotpress ") {
            Some(schedule) => Some(schedule.split_once(' ')?.1),
            None => line.split_once("- cron: \"")?.1.split('"').next(),
        });
        let (timetable, mut months) = (Timetable::parse(lines).unwrap(), [0; 12]);
        let start: Time = "2031-01-01T00:00:00Z".parse().unwrap();
        for time in (0..365 * 24 * 60).map(|minute| start + TimeDelta::minutes(minute)) {
            months[time.month0() as usize] += timetable.runs_at(time);
        }
        months
    }

    /// Every job of the busiest month, each rounded up to a minute.
    fn all_minutes(&self) -> usize {
        let [review, merge, comment] = ["review", "publish", "notify"].map(|name| self.jobs(name));
        self.idle_minutes().into_iter().max().unwrap()
            + POSTS * (PUSHES_TO_EACH * review + merge)
            + COMMENTS * (comment + review + merge)
            + EDITORS_PULL_REQUESTS * (review + merge)
    }

    fn check(&self, posts: &[(&str, &str)]) -> String {
        for (name, times) in posts {
            let text = format!("---\ntitle: {name}\n{times}\n---\n\nAll on {name}.\n");
            fs::write(self.folder.join(format!("content/{name}.md")), text).unwrap();
        }
        self.s.run_in(&self.folder, &["check"]).exits(0).text()
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// The figures are those of docs/setup.md.
#[test]
fn a_month_costs_what_the_manual_says() {
    let s = Scenario::new();
    for host in HOSTS {
        let handing_over = Blog::new(&s, host, "Europe/Berlin", &[TWO_SLOTS, "--release", "wordpress"]);
        assert_eq!((handing_over.idle_minutes()[0], handing_over.all_minutes()), (31, 236), "{host}");
        let waiting = Blog::new(&s, host, "Europe/Berlin", &[TWO_SLOTS]);
        assert_eq!(
            waiting.idle_minutes(),
            [124, 112, 186, 150, 155, 150, 155, 155, 150, 186, 120, 124],
            "{host}"
        );
        assert_eq!(waiting.all_minutes(), 461, "{host}");
    }
    for (zone, slots, most) in [
        ("Asia/Tokyo", TWO_SLOTS, 124),
        ("America/New_York", TWO_SLOTS, 186),
        ("Europe/Berlin", "--slots=Mon-Fri 07:30,Mon-Fri 14:30", 146),
        ("Asia/Tokyo", "--slots=06:00,09:00,12:00,15:00,18:00", 186),
        ("Europe/Berlin", "--slots=07:30,12:00,18:00", 217),
        ("UTC", "--approvals=0", 775),
    ] {
        let minutes = Blog::new(&s, "github", zone, &[slots]).idle_minutes();
        assert_eq!(minutes.into_iter().max(), Some(most), "{zone} {slots}: {minutes:?}");
    }
}

#[test]
fn check_warns_of_the_times_that_no_job_waits_for() {
    let s = Scenario::new();
    for host in HOSTS {
        let blog = Blog::new(&s, host, "Europe/Berlin", &["--slots=Mon-Fri 07:30,Mon-Fri 14:30"]);
        let kept = [
            ("winter", "slot: 2035-01-08 07:30\nexpires: 2035-01-09 14:30"),
            ("summer", "slot: 2035-07-02 14:40"),
            ("past", "slot: 2024-01-01 11:11"),
            ("draft", "slot: 2035-01-08 11:11\ndraft: true"),
        ];
        assert_eq!(blog.check(&kept), "5 posts checked, 0 errors\n", "{host}");
        let said = blog.check(&[
            ("noon", "slot: 2035-01-08 12:00"),
            ("sunday", "slot: 2035-01-07 07:30"),
            ("offer", "slot: 2035-01-10 07:30\nexpires: 2035-01-10 23:00"),
        ]);
        for words in [
            "noon.md:3: no scheduled job waits for the slot at 2035-01-08 12:00 CET",
            "would go live at about 2035-01-08 14:07 CET",
            "would go live at about 2035-01-07 15:07 CET",
            "would come down at about 2035-01-11 07:07 CET",
        ] {
            assert!(said.contains(words), "{host}: {words} in {said}");
        }

        assert_eq!(said.matches("warning:").count(), 3, "{host}: {said}");

        let (old, new) = match host {
            "gitlab" => {
                ("#   slotpress reconcile", "#   slotpress publish 37 10 8 1 *\n#   slotpress reconcile")
            }
            _ => ("# in UTC\n", "\n    - cron: '37 10 8 1 *'\n"),
        };
        fs::write(blog.workflow("publish"), read(&blog.workflow("publish")).replace(old, new)).unwrap();
        assert!(!blog.check(&[]).contains("noon.md"), "{host}");
    }
}

#[test]
fn wordpress_keeps_a_slot_but_an_expiry_takes_the_plugin() {
    let s = Scenario::new();
    let blog = Blog::new(&s, "github", "UTC", &["--release", "wordpress"]);
    let said = blog.check(&[("offer", "slot: 2035-01-08 12:00\nexpires: 2035-01-09 12:00")]);
    assert!(!said.contains("the slot") && said.contains("come down at about 2035-01-10 03:41"), "{said}");
}
