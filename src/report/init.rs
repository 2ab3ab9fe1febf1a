//! What `init` wrote, and the steps that are left.

use crate::io::git::Change;
use crate::support::text::{FAINT, GOOD, STRONG, paint};

pub fn text(written: &[Change], kept: &[Change], steps: &[String]) -> String {
    let written = written.iter().map(|file| format!("{} {}\n", paint(GOOD, "wrote"), file.path));
    let kept = kept.iter().map(|file| format!("{}  {}\n", paint(FAINT, "kept"), file.path));
    let steps =
        steps.iter().zip(1..).map(|(step, number)| format!("{number:2}. {}\n", step.replace('\n', "\n    ")));
    written.chain(kept).chain([format!("\n{}\n", paint(STRONG, "Steps left:"))]).chain(steps).collect()
}
