//! What must hold of everything that the plugin does by itself.

use std::collections::BTreeSet;

use serde_json::json;
use slotpress::model::fields::Field;
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::values::{self, chosen};
use super::{Checker, Limit, Sent, Verdict, ensure};

impl Checker {
    /// The plugin has kept the time on a site that had these posts, and this many terms.
    pub fn see_time_kept(&mut self, before: &[Post], terms: usize, site: &StandIn, now: Time) -> Verdict {
        let tick = self.tick();
        let pairs = before.iter().filter_map(|was| Some((was, site.post(was.id)?)));
        let (expired, released): (Vec<_>, Vec<_>) =
            pairs.filter(|(was, is)| was.status != is.status).partition(|(was, _)| was.is_live());
        expired.into_iter().try_for_each(|(_, row)| self.see_expired(row, now))?;
        let used = released.iter().flat_map(|(_, row)| row.tags.iter().chain(&row.categories));
        let used = BTreeSet::from_iter(used);
        let unused = site.terms().skip(terms).find(|term| !used.contains(&term.id));
        ensure!(unused.is_none(), NoLeaks, "the plugin made {unused:?} for no live post");
        released.iter().for_each(|(_, row)| self.rows.entry(row.id).or_default().was_live = true);
        for (was, row) in released {
            let key = &row.handed.as_ref().expect("the plugin needs an order").key;
            let sent = self.hand_overs[key.as_str()].clone();
            self.check_kept(&sent, row, site, now)?;
            let known = self.rows.entry(row.id).or_default();
            known.saved = tick;
            known.ours.insert(&Field::Status, chosen(row, &Field::Status));
            for field in [&Field::Tags, &Field::Categories] {
                let made = &values::terms(row, field) - &values::terms(was, field);
                known.ours.insert(field, json!(&known.our_terms(field) | &made));
            }
        }
        Ok(())
    }

    fn check_kept(&self, sent: &Sent, row: &Post, site: &StandIn, now: Time) -> Verdict {
        let (post, known) = (&sent.post, &self.rows[&row.id]);
        let article = &sent.commit.articles[post];
        let is_untold = article.is_due(row.date) && site.expiry(row.id) != article.expires;
        let is_due = article.is_due(now) || self.allows(Limit::UntoldExpiry, is_untold);
        let is_right = is_due && row.status == article.live_status();
        ensure!(is_right, NoLeaks, "the plugin made `{post}` {:?} at {now}", row.status);
        for field in self.differences(post, &sent.commit, row, site) {
            let may_merge = field.taxonomy().is_some() && known.is_others(field) && !self.needs_approval;
            ensure!(may_merge, OnlyAsReviewed, "the plugin published `{post}` with another {field}: {row:?}");
        }
        let parent = site.post(row.parent).filter(|_| article.parent.is_some());
        let target =
            article.link.as_ref().filter(|_| row.status == Status::Publish && values::link(row).is_some());
        let is_discreet = parent.is_none_or(|parent| self.rows[&parent.id].was_live)
            && target.is_none_or(|target| self.was_live(target));
        ensure!(is_discreet, NoLeaks, "the plugin published `{post}` with the address of a hidden post");
        Ok(())
    }
}
