//! The calendar as a list of days.

use super::{Calendar, FREE, Slot};
use crate::support::text::{BAD, FAINT, GOOD, NOTICE, STRONG, pad, paint, visible};

impl Calendar {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (date, slots) in &self.days {
            let mut day = date.format("%a %F").to_string();
            for slot in slots {
                text += &format!("{}  {}\n", paint(STRONG, pad(&day, 14)), self.line(slot));
                day.clear();
            }
        }
        let gap = if text.is_empty() { "" } else { "\n" };
        format!("{text}{gap}{}\n", self.totals())
    }

    fn line(&self, slot: &Slot) -> String {
        let style = match slot.state {
            FREE => FAINT,
            "published" => GOOD,
            "pending" | "held" => NOTICE,
            "failed" | "error" => BAD,
            _ => anstyle::Style::new(),
        };
        let remarks = Some(self.remarks(slot)).filter(|it| !it.is_empty()).map(|it| format!("({it})"));
        let words = [&slot.id, &slot.title, &remarks].into_iter().flatten().map(|text| visible(text));
        let words = Vec::from_iter(words).join("  ");
        let state = if words.is_empty() { slot.state.to_owned() } else { pad(slot.state, 11) };
        format!("{}  {}{words}", self.clock(slot), paint(style, state))
    }
}
