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

    fn event(&self, Slot { slot, subject, .. }: &Slot) -> Event {
        // A post keeps its UID when it moves, so importing the file again moves its event.
        let (kind, prefix) = if subject.is_expiry { ("expiry", "Expires: ") } else { ("post", "") };
        let key = subject.id.as_ref().map_or_else(|| format!("free {slot}"), |id| format!("{kind} {id}"));
        let by = subject.editorial.author.as_ref().map(|author| format!("by {author}")).unwrap_or_default();
        let remarks = self.remarks(subject);
        let about = [subject.id.as_deref().unwrap_or_default(), &by, subject.word(), &remarks];
        Event::new()
            .uid(&format!("slotpress-{}", digest(format!("{} {key}", subject.site_url))))
            .timestamp(self.now)
            .starts(*slot)
            .ends(*slot + SHOWN_FOR)
            .summary(&format!("{prefix}{}", visible(subject.name().unwrap_or("Free slot"))))
            .description(&visible(&Vec::from_iter(about.into_iter().filter(|it| !it.is_empty())).join(", ")))
            .add_property("TRANSP", "TRANSPARENT")
            .done()
    }
}
