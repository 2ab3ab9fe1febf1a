//! Sites as people have them: caches, firewalls, plugins that filter or die, and clocks that differ.

mod access;
mod clocks;
mod failures;
mod lists;
mod races;

use slotpress::sandbox::{Canned, Fault};

use crate::support::{Finished, Scenario};

const ERROR: i32 = 1;
const HELD: i32 = 3;

fn go(s: &Scenario) -> Finished {
    s.merge();
    s.ci(&["publish"])
}

fn plugin(s: &Scenario, php: &str) {
    s.site.wordpress().install_plugin("cause", &format!("<?php {php}"));
}

fn page(status: u16) -> Fault {
    Fault::Reply(Canned::html(status))
}

/// Writes posts named `p0`, `p1` and so on, which are due.
fn many_posts(s: &Scenario, count: usize) {
    s.configure("", "settle = '10m'");
    (0..count).for_each(|number| s.post(&format!("p{number}"), ""));
}
