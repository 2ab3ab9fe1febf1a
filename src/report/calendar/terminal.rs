//! The calendar as a list of days.

use super::{Calendar, Subject};
use crate::report::label::{Label, short_byline};
use crate::support::text::{FAINT, NOTICE, STRONG, pad, paint, visible};

const SHOWN_UNTIMED: usize = 10;

impl Calendar {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (date, slots) in &self.days {
            let lines =
                slots.iter().map(|slot| format!("{}  {}", self.clock(slot), self.line(&slot.subject)));
            text += &headed(&date.format("%a %F").to_string(), lines);
        }
        let untimed = self.untimed.iter().take(SHOWN_UNTIMED).map(|post| self.line(post));
        let more = Some(self.untimed.len().saturating_sub(SHOWN_UNTIMED))
            .filter(|more| *more > 0)
            .map(|more| paint(FAINT, format!("… and {more} more in `slotpress status --state untimed`")));
        text += &headed("No time yet", untimed.chain(more).map(|line| format!("       {line}")));
        let gap = if text.is_empty() { "" } else { "\n" };
        format!("{text}{gap}{}\n", self.totals())
    }

    fn line(&self, subject: &Subject) -> String {
        let remarks = Some(self.remarks(subject)).filter(|it| !it.is_empty()).map(|it| format!("({it})"));
        let name = subject.id.as_deref().map(visible);
        let by = short_byline(subject.title.as_deref(), subject.editorial.author.as_deref());
        let words = [name, Some(by).filter(|by| !by.is_empty()), remarks];
        let words = Vec::from_iter(words.into_iter().flatten()).join("  ");
        let style = if subject.is_expiry { NOTICE } else { subject.label.map_or(FAINT, Label::style) };
        let word = if words.is_empty() { subject.word().to_owned() } else { pad(subject.word(), 11) };
        format!("{}{words}", paint(style, word))
    }
}

/// The heading stands beside the first line.
fn headed(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let margins = [heading].into_iter().chain(std::iter::repeat(""));
    margins.zip(lines).map(|(margin, line)| format!("{}  {line}\n", paint(STRONG, pad(margin, 14)))).collect()
}
