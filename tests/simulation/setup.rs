//! What a seed fixes for its whole simulation: the site, the config and the weather.

use std::time::Duration;

use slotpress::model::config::Config;

use crate::dice::Dice;
use crate::people::{authors, editors};
use crate::seams::{network, remote};

pub const SITE: &str = "blog";

/// A break of the protocol, made from the seams, that the checker must notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// The remote says that a push has landed before it has stored it.
    EarlyReceipt,
    /// Runners that start in the same second draw the same nonces.
    SharedNonces,
    /// Runners are shown a decision `absent`, which nobody made, for every open create.
    ForgedAbsence,
}

#[derive(Debug)]
pub struct Setup {
    pub has_plugin: bool,
    pub has_batches: bool,
    /// `release = "wordpress"`.
    pub hands_over: bool,
    pub has_max_late: bool,
    pub attempts: usize,
    pub timeout: Duration,
    pub settle: Duration,
    /// This and the next four are percentages.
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
}

impl Setup {
    pub fn draw(dice: &Dice) -> Self {
        let (timeout, settle) = dice.pick(&[(60, 600), (20, 120)]);
        // Little else spends a whole budget.
        let is_down = dice.chance(4);
        Self {
            has_plugin: dice.chance(35),
            has_batches: dice.chance(75),
            hands_over: dice.chance(30),
            has_max_late: dice.chance(10),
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
                dice.some(&network::Fault::ALL)
            },
            remote: dice.some(&remote::Fault::ALL),
            revisions: dice.some(&authors::Revision::ALL),
            edits: dice.some(&editors::Edit::ALL),
        }
    }

    pub fn config(&self) -> Config {
        let Self { attempts, timeout, settle, .. } = self;
        let max_late = if self.has_max_late { "max_late = '15m'" } else { "" };
        let release = if self.hands_over { "wordpress" } else { "slotpress" };
        let text = format!(
            "timezone = 'UTC'\n{max_late}\n[sites.{SITE}]\nurl = 'https://blog.example.com'\n\
             attempts = {attempts}\ntimeout = '{timeout:?}'\nsettle = '{settle:?}'\nrelease = '{release}'"
        );
        Config::parse(&text).expect("the config is valid")
    }
}
