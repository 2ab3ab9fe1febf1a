//! What `new` says of the post that it made.

use chrono_tz::Tz;
use serde_json::{Value, json};

use crate::jobs::new::Outcome;
use crate::model::content::Timing;
use crate::support::clock::Time;
use crate::support::text::{both_zones, visible};

pub fn json(Outcome { post, is_new, branch }: &Outcome, zone: Tz) -> Value {
    let slot = post.timing.instant();
    json!({
        "created": is_new,
        "id": post.id,
        "file": post.path,
        "branch": branch,
        "title": post.title,
        "slug": post.slug,
        "slot": slot,
        "slot_local": slot.map(|slot| slot.with_timezone(&zone).fixed_offset()),
    })
}

pub fn remark(Outcome { post, is_new, branch }: &Outcome, now: Time, zone: Tz) -> String {
    if *is_new {
        return next_step(post.timing, now, zone);
    }
    let place = branch.as_ref().map(|branch| format!(", on the branch `{branch}`")).unwrap_or_default();
    visible(&format!("`{}` exists already{place}, so nothing was written.", post.id))
}

fn next_step(timing: Timing, now: Time, zone: Tz) -> String {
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
