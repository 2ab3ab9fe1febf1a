//! The plugin's labels, and the expiries that they carry. `plugin/src/labels.php` and `release.php` are the originals.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::{Post, StandIn, Status, User};
use crate::support::clock::Time;

const MOST_IN_A_REQUEST: usize = 100;

/// Without the members that only wp-admin shows.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Label {
    row: u64,
    mark: String,
    #[serde(default)]
    post: String,
    #[serde(default)]
    slug: String,
    #[serde(default)]
    title: String,
    /// A Unix time, or 0.
    #[serde(default)]
    takes_down: i64,
}

impl StandIn {
    /// When the plugin is to take the post down.
    pub fn expiry(&self, id: u64) -> Option<Time> {
        let seconds = self.labels.get(&id)?.takes_down;
        Time::from_timestamp(seconds, 0).filter(|_| seconds > 0)
    }

    pub(super) fn list_labels(&self) -> Reply {
        let labels = self.labels.iter().filter(|(id, _)| self.post(**id).is_some());
        let marks = labels.map(|(id, label)| (id.to_string(), Value::from(&*label.mark)));
        Reply::ok(json!({"marks": Map::from_iter(marks)}))
    }

    pub(super) fn set_labels(&mut self, request: &ApiRequest, user: User) -> ApiResult {
        let given = request.param("labels").ok_or_else(|| Reply::missing_param("labels"))?;
        let labels = Vec::<Label>::deserialize(given).ok().filter(|it| it.len() <= MOST_IN_A_REQUEST);
        let mut skipped = Vec::new();
        for label in labels.ok_or_else(|| Reply::invalid_param("labels", "These are no labels."))? {
            match self.post(label.row).filter(|post| user.may_edit(post)) {
                Some(_) if label.mark.is_empty() => _ = self.labels.remove(&label.row),
                Some(post) if self.is_meant_for(post, &label) => _ = self.labels.insert(label.row, label),
                _ => skipped.push(label.row),
            }
        }
        Ok(Reply::ok(json!({"skipped": skipped})))
    }

    /// After a restore, the id may be a stranger's.
    fn is_meant_for(&self, post: &Post, label: &Label) -> bool {
        let named = self.labels.get(&post.id).map_or("", |earlier| &earlier.post);
        let pairs = [(named, &label.post), (&post.slug, &label.slug), (&post.title, &label.title)];
        pairs.iter().any(|(has, given)| !has.is_empty() && has == given)
    }

    /// Carries out each expiry that is due, once.
    pub(super) fn expire(&mut self, now: Time) {
        let expiries = self.labels.keys().filter_map(|&id| Some((id, self.expiry(id)?)));
        for (id, expiry) in Vec::from_iter(expiries.filter(|(_, expiry)| *expiry <= now)) {
            self.labels.entry(id).and_modify(|label| label.takes_down = 0);
            if let Some(post) = self.post(id).filter(|post| post.is_live()) {
                self.store(Post { status: Status::Draft, ..post.clone() });
                self.expired.insert(id, expiry);
            }
        }
    }
}
