//! The progress of long work: a bar on a terminal, and a plain line now and then in a log.

use std::io::IsTerminal;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

const LOG_EVERY: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(120);

static CURRENT: Mutex<Option<Bar>> = Mutex::new(None);

struct Bar {
    /// In a log it is hidden, and only makes the estimate.
    shown: ProgressBar,
    logged: Instant,
}

fn current() -> MutexGuard<'static, Option<Bar>> {
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bar {
    fn new() -> Self {
        // Some CI runners give a job a terminal, and keep every frame in the log.
        let is_watched = std::io::stderr().is_terminal() && std::env::var_os("CI").is_none();
        let target = if is_watched { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let shown = ProgressBar::with_draw_target(None, target).with_style(style("{spinner} {wide_msg}"));
        if !shown.is_hidden() {
            shown.enable_steady_tick(TICK);
        }
        Self { shown, logged: Instant::now() }
    }
}

/// Names the work at hand. Gives the line to log, if there is no bar to see.
pub fn doing(what: &str) -> Option<String> {
    let mut current = current();
    let bar = current.get_or_insert_with(Bar::new);
    bar.shown.set_message(what.to_owned());
    bar.logged = Instant::now();
    bar.shown.is_hidden().then(|| what.to_owned())
}

/// Gives a line to log, if there is no bar to see and the log has been quiet.
pub fn count(done: u64, total: u64) -> Option<String> {
    let mut current = current();
    let Bar { shown, logged } = current.get_or_insert_with(Bar::new);
    if shown.length().is_none() {
        shown.set_style(style("{spinner} {bar:20} {tally}  {wide_msg}"));
    }
    shown.set_length(total.max(done));
    shown.set_position(done);
    (shown.is_hidden() && logged.elapsed() >= LOG_EVERY).then(|| {
        *logged = Instant::now();
        format!("{} ({})", shown.message(), tally(done, total.max(done), shown.eta()))
    })
}

/// Makes way for other output.
pub fn clear() {
    if let Some(bar) = current().take() {
        bar.shown.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    let write_tally = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        _ = out.write_str(&tally(state.pos(), state.len().unwrap_or_default(), state.eta()));
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    style.with_key("tally", write_tally)
}

fn tally(done: u64, total: u64, left: Duration) -> String {
    match done > 0 && left >= Duration::from_secs(2) {
        true => format!("{done} of {total}, about {} left", HumanDuration(left)),
        false => format!("{done} of {total}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_needs_something_done_and_something_left() {
        let minutes = Duration::from_secs(180);
        assert_eq!(tally(300, 4000, minutes), "300 of 4000, about 3 minutes left");
        assert_eq!(tally(0, 4000, minutes), "0 of 4000");
        assert_eq!(tally(3990, 4000, Duration::from_millis(80)), "3990 of 4000");
    }
}
