//! What must hold of a file that `pull` has merged.

use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::Operation;
use slotpress::sandbox::StandIn;

use super::values::term_names;
use super::{Checker, Limit, Verdict, ensure};
use crate::people::article::Article;

impl Checker {
    /// Whether the row's body, but for editors' words, is the one that the post last sent.
    pub fn has_own_body(&self, post: &PostId, row: u64) -> bool {
        !self.records.is_adopted(post, row)
            && self.rows.get(&row).is_some_and(|row| !row.was_set_back)
            && self.inserts.iter().any(|it| it.row == row && it.subject == **post && !it.is_lost)
    }

    /// Whether the post has an accepted body, whose links are no longer tied to posts.
    pub fn has_accepted_link(&self, post: &PostId) -> bool {
        self.allows(
            Limit::AcceptedLink,
            self.tip.articles[post].link.is_some() && self.is_body_accepted(post, &self.tip),
        )
    }

    /// Whether the row may show a body of the post's own that no run could prove.
    pub fn has_unproved_body(&self, post: &PostId, row: u64) -> bool {
        let mut unproved =
            self.records.operations_of(post).filter(|it| it.sent.has(&Field::Content) && !it.is_confirmed());
        let was_last = |write: &Operation| {
            let mut commits = self.records.commits.iter().filter(|(id, _)| id.key == write.id);
            commits.any(|(_, (_, commit))| commit.number == self.rows[&row].newest)
        };
        self.allows(Limit::PartlyShownWrite, !self.has_plugin && unproved.any(was_last))
    }

    /// It takes what an editor changed, and keeps the rest as git has it. It began to read at that tick.
    pub fn see_pull(&self, post: &PostId, new: &Article, id: u64, began: u64, site: &StandIn) -> Verdict {
        let (Some(row), Some(known)) = (site.post(id), self.rows.get(&id)) else { return Ok(()) };
        self.check_owner(post, row)?;
        let old = &self.tip.articles[post];
        let has_terms = |field, names| term_names(row, field, site).is_subset(names);
        for (field, is_kept, is_taken) in [
            (&Field::Title, new.title == old.title, new.title == row.title),
            (&Field::Slug, new.slug == old.slug, row.slug.starts_with(&new.slug)),
            (&Field::Content, new.text == old.text, row.content.contains(&new.text)),
            (
                &Field::Tags,
                new.tags == old.tags,
                !new.tags.is_subset(&old.tags) || has_terms(&Field::Tags, &new.tags),
            ),
        ] {
            // What changed while it was reading may or may not be in the file.
            if known.disturbances.get(field).is_some_and(|it| it.tick > began) {
                continue;
            }
            let is_theirs =
                known.cause(field).is_some() || self.records.is_adopted(post, id) || self.lost.contains(&id);
            ensure!(is_kept || is_theirs, PullMerges, "a pull of `{post}` dropped git's {field}: {new:?}");
            ensure!(is_kept || is_taken, PullMerges, "a pull of `{post}` made up a {field}: {new:?}");
        }
        Ok(())
    }
}
