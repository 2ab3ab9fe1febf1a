//! What WordPress's revisions tell of who changed a post's text.

use std::collections::BTreeMap;

use super::Row;
use crate::model::fields::{Field, Marks, parse_rest_date};
use crate::model::ids::UserId;
use crate::model::ledger::Save;

#[derive(Clone, Debug)]
pub struct Revision {
    pub author: UserId,
    /// Its title, body, excerpt and `modified_gmt`.
    pub text: Row,
}

#[derive(Clone, Debug)]
pub struct Revisions {
    pub newest_first: Vec<Revision>,
    /// The site may have older ones.
    pub is_cut_short: bool,
}

impl Revisions {
    /// The saves that led from the `stored` text to the `seen` one, oldest first and without names.
    ///
    /// A revision holds the whole text, so it counts only for the fields in which it differs from the one
    /// before. With none before it, one that `is_ours` only carried someone else's text along.
    pub fn saves(&self, stored: &Marks, seen: &Marks, is_ours: impl Fn(&Revision) -> bool) -> Vec<Save> {
        let mut changes = BTreeMap::<usize, Vec<Field>>::new();
        for (field, seen) in seen.iter() {
            let mark = |index: usize| self.newest_first.get(index).map(|it| it.text.marks.get(field));
            // Otherwise the last change left no revision, as when it was made in the database.
            if mark(0) != Some(seen) {
                continue;
            }
            for index in (0..).take_while(|&index| mark(index).is_some_and(|it| it != stored.get(field))) {
                let has_changed = match mark(index + 1) {
                    None => !self.is_cut_short && !is_ours(&self.newest_first[index]),
                    before => before != mark(index),
                };
                if has_changed {
                    changes.entry(index).or_default().push(field.clone());
                }
            }
        }
        let save = |(index, fields): (usize, Vec<Field>)| {
            let Revision { author, text } = &self.newest_first[index];
            Some(Save { at: parse_rest_date(text.modified.as_deref()?)?, user: *author, name: None, fields })
        };
        changes.into_iter().rev().filter_map(save).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titled(title: &str) -> Marks {
        let mut marks = Marks::default();
        marks.set_text(&Field::Title, title);
        marks
    }

    /// The minutes of the saves that are blamed, given one title for each minute from 1 on.
    fn blamed(titles: &[&str], is_cut_short: bool, is_ours: bool) -> Vec<i64> {
        let revision = |(index, title): (usize, &&str)| {
            let modified = Some(format!("1970-01-01T00:{:02}:00", index + 1));
            let text = Row { marks: titled(title), modified, ..Row::default() };
            Revision { author: UserId::default(), text }
        };
        let newest_first = titles.iter().enumerate().map(revision).rev().collect();
        let revisions = Revisions { newest_first, is_cut_short };
        let saves = revisions.saves(&titled("git"), &titled("theirs"), |_| is_ours);
        saves.iter().map(|save| save.at.timestamp() / 60).collect()
    }

    #[test]
    fn only_a_save_that_changed_the_field_since_git_sent_it_is_blamed() {
        assert_eq!(blamed(&["old", "git", "first", "theirs", "theirs"], false, false), [3, 4]);
        assert_eq!(blamed(&["theirs"], false, false), [1]);
        assert!(blamed(&["theirs"], false, true).is_empty());
        assert!(blamed(&["theirs"], true, false).is_empty());
        assert!(blamed(&["git", "other"], false, false).is_empty());
    }
}
