//! What a seed fixes for its whole simulation: the site, the config and the weather.

use std::time::Duration;

use slotpress::jobs::publish::INSTALMENT;
use slotpress::model::config::Config;
use strum::VariantArray;

use crate::dice::Dice;
use crate::people::{authors, editors};
use crate::seams::{network, remote};
use crate::storm::Event;

pub const SITE: &str = "blog";

/// In seconds: under and over the five minutes past which a runner refuses to write.
const SKEWS: [i64; 6] = [-10_800, -120, -20, 20, 120, 10_800];

#[derive(Debug)]
pub struct Setup {
    pub has_plugin: bool,
    pub has_batches: bool,
    /// `release = "wordpress"`.
    pub hands_over: bool,
    pub max_late: Option<Duration>,
    pub has_ledger_branch: bool,
    /// `approvals = 1`.
    pub needs_approval: bool,
    /// Whether `publish` believes a commit that says that nothing is due, as it does unless it prints JSON.
    pub takes_short_cut: bool,
    /// A cache keeps the reply to every GET, and serves it to anyone.
    pub has_cache: bool,
    /// The size that a theme forces on every list of posts.
    pub page_size: Option<usize>,
    /// How far runners' clocks may be ahead, in seconds.
    pub skews: Vec<i64>,
    /// The most writes that one push records.
    pub instalment: usize,
    pub attempts: usize,
    pub timeout: Duration,
    pub settle: Duration,
    /// This and the next six are percentages.
    pub pages: usize,
    pub expiries: usize,
    pub write_faults: usize,
    pub read_faults: usize,
    pub git_faults: usize,
    pub deaths: usize,
    /// How often a person acts just before a request or a push arrives.
    pub meddling: usize,
    pub network: Vec<network::Fault>,
    pub remote: Vec<remote::Fault>,
    pub revisions: Vec<authors::Revision>,
    pub edits: Vec<editors::Edit>,
    /// What may happen between runs. One that is listed twice is twice as likely.
    pub events: Vec<Event>,
}

impl Setup {
    pub fn draw(dice: &Dice) -> Self {
        let (timeout, settle) = dice.pick(&[(60, 600), (20, 120)]);
        // Little else spends a whole budget.
        let is_down = dice.chance(4);
        let mut events = Event::USUAL.to_vec();
        for (event, percent) in Event::RARE {
            if dice.chance(percent) {
                events.extend([event; 2]);
            }
        }
        let has_plugin = dice.chance(35);
        Self {
            events,
            has_plugin,
            instalment: dice.pick(&[1, 2, INSTALMENT]),
            has_batches: dice.chance(75),
            hands_over: dice.chance(if has_plugin { 60 } else { 30 }),
            max_late: dice.chance(10).then_some(Duration::from_mins(15)),
            has_ledger_branch: dice.chance(25),
            needs_approval: dice.chance(12),
            takes_short_cut: dice.chance(70),
            has_cache: dice.chance(30),
            page_size: dice.chance(12).then(|| dice.pick(&[1, 2])),
            skews: if dice.chance(15) { dice.some(&SKEWS) } else { vec![0] },
            pages: dice.pick(&[0, 0, 0, 40, 100]),
            expiries: dice.pick(if has_plugin { &[0, 70] } else { &[0, 0, 0, 70] }),
            attempts: dice.pick(&[1, 1, 2, 3]),
            timeout: Duration::from_secs(timeout),
            settle: Duration::from_secs(settle),
            write_faults: if is_down { 100 } else { dice.pick(&[5, 20, 35, 35, 70, 100]) },
            read_faults: dice.pick(&[0, 0, 3, 15]),
            git_faults: dice.pick(&[0, 10, 30]),
            deaths: dice.pick(&[0, 20, 50]),
            meddling: dice.pick(&[0, 0, 5, 20]),
            network: if is_down {
                vec![network::Fault::NoConnection]
            } else {
                dice.some(network::Fault::VARIANTS)
            },
            remote: dice.some(remote::Fault::VARIANTS),
            revisions: dice.some(authors::Revision::VARIANTS),
            edits: dice.some(editors::Edit::VARIANTS),
        }
    }

    pub fn config(&self) -> Config {
        let Self { attempts, timeout, settle, .. } = self;
        let max_late = self.max_late.map(|most| format!("max_late = '{most:?}'")).unwrap_or_default();
        let release = if self.hands_over { "wordpress" } else { "slotpress" };
        let ledger_branch = if self.has_ledger_branch { "ledger_branch = 'ledger'" } else { "" };
        let approvals = usize::from(self.needs_approval);
        let text = format!(
            "timezone = 'UTC'\n{max_late}\n{ledger_branch}\napprovals = {approvals}\n\
             [sites.{SITE}]\nurl = 'https://blog.example.com'\n\
             attempts = {attempts}\ntimeout = '{timeout:?}'\nsettle = '{settle:?}'\nrelease = '{release}'"
        );
        Config::parse(&text).expect("the config is valid")
    }
}
