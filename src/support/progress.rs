//! What long work tells of itself. Whoever started it decides how that is shown.

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// Worth a line of its own, such as the time that a run waits for.
    Note(&'a str),
    /// The work at hand, until the next one.
    Doing(&'a str),
    /// How far it has got. The total may be an estimate.
    Count { done: usize, total: usize },
}
