//! `status` for the terminal: an overview, or a list of posts.

use anstyle::Style;

use super::coming::{self, Event};
use super::crowds::{self, Crowd};
use super::{PostStatus, SiteChanges, SiteStatus, details};
use crate::model::fields;
use crate::model::plan::State;
use crate::report::columns::lined_up;
use crate::report::label::short_byline;
use crate::support::clock::Time;
use crate::support::text::{FAINT, STRONG, local_time, paint, visible};

/// How many posts each part of the overview shows.
const SHOWN: usize = 15;

impl SiteStatus {
    /// What needs a person, then what is coming. The posts that are at rest are only counted.
    pub fn overview(&self, now: Time) -> String {
        let (crowds, rest) = self.crowds();
        let (mut urgent, others): (Vec<_>, Vec<_>) = rest.into_iter().partition(|post| post.needs_person());
        // A post that is about to miss its slot, or just has, matters more than one of years ago.
        urgent.sort_by_key(|post| (post.slot.is_none(), post.slot.map(|slot| (slot - now).abs())));
        let waiting = Vec::from_iter(others.into_iter().filter(|post| post.stop.is_some()));
        let needs_person = self.explained(&urgent, "--attention")
            + &details(&self.problems, [])
            + &crowds::in_brief(&crowds);
        let parts = [
            part("Needs a person", needs_person.trim_start_matches('\n')),
            part("Coming", &self.coming(now)),
            self.site_changes(SHOWN),
            part("Waiting", &self.explained(&waiting, "--all")),
        ];
        let calm = if needs_person.is_empty() { "Nothing needs a person.\n\n" } else { "" };
        format!("{calm}{}{}", parts.concat(), self.last_line())
    }

    /// Every post, with all that is out of the ordinary.
    pub fn list(&self) -> String {
        let (table, changes) = (self.table(&self.posts), self.site_changes(usize::MAX));
        let crowds = String::from_iter(self.crowds().0.iter().map(Crowd::text));
        let text = format!("{table}{}{crowds}\n{changes}{}", self.details(), self.last_line());
        text.trim_start_matches('\n').to_owned()
    }

    fn last_line(&self) -> String {
        format!("{}: {}\n", self.site, self.totals_by(PostStatus::label))
    }

    fn explained(&self, posts: &[&PostStatus], option: &str) -> String {
        let shown = || posts.iter().copied().take(SHOWN);
        let more = more(posts.len(), SHOWN, &format!("status {option}"));
        format!("{}{more}{}", self.table(shown()), details(&[], shown()))
    }

    fn table<'a>(&self, posts: impl IntoIterator<Item = &'a PostStatus>) -> String {
        let row = |post: &PostStatus| {
            let expiry = post.editorial.coming_expiry();
            let expiry = expiry.map(|at| format!("  (expires {})", local_time(at, self.zone)));
            let cells = [
                post.label_or_error().name().to_owned(),
                visible(&post.id),
                post.slot.map_or("no slot".to_owned(), |at| local_time(at, self.zone)),
                post.remote_id.map(|id| format!("#{id}")).unwrap_or_default(),
                post.next.map(|kind| format!("next: {}", kind.name())).unwrap_or_default(),
                named(post) + &expiry.unwrap_or_default(),
            ];
            (post.label_or_error().style(), cells)
        };
        lined_up(&Vec::from_iter(posts.into_iter().map(row)))
    }

    /// The next run's work has its own limit, so that a large one does not hide the slots.
    fn coming(&self, now: Time) -> String {
        let events = coming::events(&self.posts, now);
        let (next_run, timed) = events.split_at(events.partition_point(|event| event.at.is_none()));
        let row = |Event { at, what, post }: &Event| {
            let when = at.map_or("next run".to_owned(), |at| local_time(at, self.zone));
            let caveat = match post.state {
                State::Held => "  (held)",
                _ if post.editorial.lacks_approvals => "  (if approved)",
                _ if post.editorial.is_unconfirmed && at.is_none() => {
                    "  (the site should have done this already)"
                }
                _ => "",
            };
            (Style::new(), [when, (*what).to_owned(), visible(&post.id), named(post) + caveat])
        };
        let rows = Vec::from_iter(next_run.iter().take(SHOWN).chain(timed.iter().take(SHOWN)).map(row));
        lined_up(&rows) + &more(next_run.len(), SHOWN, "plan") + &more(timed.len(), SHOWN, "calendar")
    }

    fn site_changes(&self, limit: usize) -> String {
        let changed =
            Vec::from_iter(self.posts.iter().filter_map(|it| Some((it, it.site_changes.as_ref()?))));
        let Some((_, SiteChanges { remedy, .. })) = changed.first() else { return String::new() };
        let rows = changed.iter().take(limit).map(|(post, changes)| {
            (Style::new(), [visible(&post.id), visible(&fields::listed(&changes.fields)), named(post)])
        });
        let text = format!(
            "{}{}  {}  {}\n",
            lined_up(&Vec::from_iter(rows)),
            more(changed.len(), limit, "status --state edited"),
            paint(STRONG, remedy),
            paint(FAINT, "# to bring these into git; this holds nothing up"),
        );
        part("Changed in WordPress", &text)
    }
}

fn named(post: &PostStatus) -> String {
    short_byline(post.title.as_deref(), post.editorial.author.as_deref())
}

fn part(heading: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{}\n{text}\n", paint(STRONG, heading)) }
}

/// Where to find the posts that a part leaves out.
fn more(all: usize, shown: usize, command: &str) -> String {
    match all.saturating_sub(shown) {
        0 => String::new(),
        more => format!("{}\n", paint(FAINT, format!("… and {more} more in `slotpress {command}`"))),
    }
}
