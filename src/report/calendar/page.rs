//! The calendar as a page of months.

use askama::Template;
use chrono::{Datelike, NaiveDate};

use super::{Calendar, Slot, days_of, months_of};

#[derive(Template)]
#[template(path = "calendar.html")]
struct Page<'a> {
    calendar: &'a Calendar,
    months: Vec<Month<'a>>,
}

struct Month<'a> {
    first: NaiveDate,
    days: Vec<Day<'a>>,
}

struct Day<'a> {
    date: NaiveDate,
    /// `None` outside the period.
    slots: Option<&'a Vec<Slot>>,
}

impl Calendar {
    pub fn html(&self) -> String {
        let month = |first| Month {
            first,
            days: days_of(first).map(|date| Day { date, slots: self.days.get(&date) }).collect(),
        };
        let months = months_of(self.days.keys().copied()).into_iter().map(month).collect();
        Page { calendar: self, months }.to_string()
    }
}
