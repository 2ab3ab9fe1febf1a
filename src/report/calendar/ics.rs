//! The calendar as iCalendar (RFC 5545).

use chrono::TimeDelta;
use icalendar::{Component, Event, EventLike};

use super::{Calendar, Slot};
use crate::support::hash::digest;
use crate::support::text::visible;

/// A slot is an instant, but calendar programs draw that too thin to read.
const SHOWN_FOR: TimeDelta = TimeDelta::minutes(15);

impl Calendar {
    pub fn ics(&self) -> String {
        let mut calendar = icalendar::Calendar::from_iter(self.slots().map(|slot| self.event(slot)));
        calendar.name("slotpress").to_string()
    }

    fn event(&self, slot: &Slot) -> Event {
        // A post keeps its UID when it moves, so importing the file again moves its event.
        let key = slot.id.as_ref().map_or_else(|| format!("free {}", slot.slot), |id| format!("post {id}"));
        let remarks = self.remarks(slot);
        let about = [slot.id.as_deref().unwrap_or_default(), slot.state, &remarks];
        Event::new()
            .uid(&format!("slotpress-{}", digest(format!("{} {key}", slot.site_url))))
            .timestamp(self.now)
            .starts(slot.slot)
            .ends(slot.slot + SHOWN_FOR)
            .summary(&visible(slot.title.as_ref().or(slot.id.as_ref()).map_or("Free slot", String::as_str)))
            .description(&visible(&Vec::from_iter(about.into_iter().filter(|it| !it.is_empty())).join(", ")))
            .add_property("TRANSP", "TRANSPARENT")
            .done()
    }
}
