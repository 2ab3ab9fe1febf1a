//! A plan's posts as people read them: each once, for all the sites on which it fares alike.

use std::collections::HashMap;

use super::entry::Entry;
use super::{Plan, facts};

pub struct Listed<'a> {
    pub post: &'a Entry<'a>,
    /// The id, with the sites if the config has several. It must be escaped.
    pub name: String,
}

impl Plan<'_> {
    pub(super) fn listed(&self) -> Vec<Listed<'_>> {
        let is_alike = |one: &Entry, other: &Entry| {
            one.way() == other.way()
                && one.body.hashes() == other.body.hashes()
                && facts(self, one) == facts(self, other)
        };
        let mut groups: Vec<(&Entry, Vec<&str>)> = Vec::new();
        let mut places = HashMap::<_, Vec<usize>>::new();
        for post in &self.posts {
            let places = places.entry(post.id).or_default();
            match places.iter().copied().find(|&place| is_alike(groups[place].0, post)) {
                Some(place) => groups[place].1.push(post.site),
                None => {
                    places.push(groups.len());
                    groups.push((post, vec![post.site]));
                }
            }
        }
        groups.into_iter().map(|(post, sites)| Listed { post, name: self.name_on(post.id, &sites) }).collect()
    }
}
