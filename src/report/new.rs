//! What `new` says of the post that it made.

use chrono_tz::Tz;

use crate::model::content::Timing;
use crate::support::clock::Time;
use crate::support::text::both_zones;

pub fn next_step(timing: Timing, now: Time, zone: Tz) -> String {
    let when = match timing {
        Timing::Undated => "It has no `slot`, and stays a draft until you give it one.".to_owned(),
        Timing::Slot(slot) if slot > now => {
            format!("Once merged, it goes live at {}.", both_zones(slot, zone))
        }
        Timing::Now => "It goes live as soon as it is merged.".to_owned(),
        _ => "Its slot has passed, so it is due as soon as it is merged.".to_owned(),
    };
    format!("{when}\nNext: write it, look at `slotpress preview`, then commit it and open a pull request.")
}
