//! What must hold of the expiries that runs leave to the plugin.

use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::sandbox::{Post, StandIn};
use slotpress::support::clock::Time;

use super::values::chosen;
use super::{Checker, Verdict, ensure};
use crate::repository::Commit;

impl Checker {
    /// A run that has read this commit tells the plugin when to take a post down.
    pub fn see_expiry_leave(&self, post: &PostId, expires: Time, commit: &Commit) -> Verdict {
        let is_filed = commit.articles.get(post).is_some_and(|it| it.expires == Some(expires));
        let is_approved = !self.needs_approval
            || self.records.approvals(post, commit).any(|(it, _)| it.expires == Some(expires));
        ensure!(
            self.hands_over && is_filed && is_approved && !self.records.is_held(post, commit),
            OnlyAsReviewed,
            "the plugin was told to take `{post}` down at {expires}"
        );
        Ok(())
    }

    /// The plugin has stored that for a row.
    pub fn see_expiry_stored(&mut self, post: &PostId, expires: Time, row: &Post) -> Verdict {
        self.rows.entry(row.id).or_default().expiries.push(expires);
        self.check_owner(post, row)
    }

    pub(super) fn see_expired(&mut self, row: &Post, now: Time) -> Verdict {
        let known = self.rows.entry(row.id).or_default();
        let is_asked = known.expiries.iter().any(|expires| *expires <= now);
        ensure!(is_asked, OnlyAsReviewed, "the plugin took row {} down unasked", row.id);
        known.saved = self.ticks;
        known.edits.remove(&Field::Status);
        known.ours.insert(&Field::Status, chosen(row, &Field::Status));
        Ok(())
    }

    /// Once the runs have caught up, the plugin has the expiry of a post that nothing stops, and no other.
    pub(super) fn check_expiry(&self, post: &PostId, row: &Post, site: &StandIn, now: Time) -> Verdict {
        let article = &self.tip.articles[post];
        let is_kept = self.has_plugin && self.hands_over && !article.is_down(now);
        let (filed, stored) = (article.expires.filter(|_| is_kept), site.expiry(row.id));
        let may_lack = stored.is_none() && !row.is_live();
        ensure!(stored == filed || may_lack, AsFiledOrHeld, "the plugin takes `{post}` down at {stored:?}");
        Ok(())
    }
}
