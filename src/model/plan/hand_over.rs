//! What is left to the companion plugin, with `release = "wordpress"`: releases and expiries.

use super::{Step, World};
use crate::model::config::Release;
use crate::model::content::Post;
use crate::model::fields::Field;
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Order, OrderedTerm};
use crate::model::site::Directory;
use crate::support::clock::Time;

impl World<'_> {
    /// The order for a step that schedules the post.
    pub fn order(&self, post: &Post, step: &Step, directory: &Directory) -> Order {
        let linked = post.links().filter(|id| **id != post.id && !step.unlinked.contains(*id));
        let rows = linked.chain(&post.parent).chain(self.hidden_accepted_links(post));
        let rows = rows.filter_map(|id| self.ledger.binding(id));
        let mut after = Vec::from_iter(rows.filter(|it| !it.is_live()).map(|it| it.remote_id));
        after.sort();
        after.dedup();
        let sent = post.terms.iter().filter(|(name, _)| step.fields.contains(&Field::of_taxonomy(name)));
        let terms = sent.flat_map(|(taxonomy, terms)| {
            let lacking = terms.iter().filter_map(|term| directory.lacking(taxonomy, term));
            lacking.map(|(parent, path)| OrderedTerm { taxonomy: taxonomy.clone(), parent, path })
        });
        let status = post.named_status().name().to_owned();
        Order { status, reviews_terms: self.config.approvals > 0, after, terms: terms.collect() }
    }

    /// An expiry that is still to come, and that the plugin is to carry out once it has its approvals.
    pub fn coming_expiry(&self, post: &Post) -> Option<Time> {
        let expires = post.expires.filter(|&expires| expires > self.now)?;
        let history = self.ledger.history(&post.id);
        let is_handed_over = self.site.release == Release::Wordpress
            && post.goes_live()
            && history.binding().is_some()
            && history.holds().next().is_none();
        is_handed_over.then_some(expires)
    }

    pub(super) fn approved_expiry(&self, post: &Post) -> Option<Time> {
        self.coming_expiry(post).filter(|&expires| {
            !self.lacks_approvals(post)
                || self.approvers_of_expiry(post, expires).len() >= self.config.approvals
        })
    }

    /// Whether the plugin may have published the post or taken it down, with no record of that yet.
    pub fn may_have_been_switched(&self, id: &PostId) -> bool {
        let has_expired = self.site.release == Release::Wordpress
            && self.post(id).is_some_and(|post| post.has_expired(self.now));
        let is_due = |it: &Binding| it.custody().is_some() && it.about.slot <= Some(self.now);
        self.ledger.binding(id).is_some_and(|it| is_due(it) || (it.is_live() && has_expired))
    }
}
