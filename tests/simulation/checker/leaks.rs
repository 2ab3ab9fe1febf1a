//! What a visitor may not find of a post before its slot: its text, its address, its files and its terms.

use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::Action;
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::rows::Row;
use super::updates::Update;
use super::values::{self, is_released};
use super::{Checker, Limit, Sent, Verdict, ensure};
use crate::people::article::Article;
use crate::repository::Commit;

impl Checker {
    /// A cache has stored a reply with these rows, and will serve it to anyone.
    pub fn see_cached(&self, rows: &[u64], site: &StandIn) -> Verdict {
        let secret = rows.iter().filter_map(|id| site.post(*id)).find(|row| row.status != Status::Publish);
        ensure!(secret.is_none(), NoLeaks, "a cache serves {secret:?}");
        Ok(())
    }

    pub(super) fn check_term(&self, sent: &Sent, now: Time) -> Verdict {
        let post = &sent.post;
        let article = sent.commit.articles.get(post).filter(|article| !article.is_draft);
        let mut pulls = self.records.decisions(post, Action::Bind, &sent.commit).flat_map(|it| &it.binding);
        let is_scheduled = if self.hands_over { !self.has_plugin } else { pulls.any(|it| it.is_scheduled()) };
        let is_allowed = article.is_some_and(|article| match article.timing {
            Timing::Undated => self.was_live(post),
            _ => article.has_come(now) || self.allows(Limit::EarlyTerm, is_scheduled && !article.is_private),
        });
        ensure!(is_allowed, NoLeaks, "a term of `{post}` was made before its slot");
        Ok(())
    }

    pub(super) fn check_upload(&self, sent: &Sent, media: &Post, site: &StandIn) -> Verdict {
        let post = &sent.post;
        ensure!(media.parent != 0, NoLeaks, "an upload of `{post}` is attached to nothing, and so is listed");
        let holder = site.post(media.parent).expect("WordPress attaches only to a row that it has");
        self.check_owner(post, holder)
    }

    pub(super) fn check_attach(&self, sent: &Sent, media: &Post, site: &StandIn) -> Verdict {
        let is_ours = self.inserts.iter().any(|insert| insert.row == media.id && !insert.is_lost);
        ensure!(is_ours, EditsSurvive, "`{}` changed media item {}, which is not ours", sent.post, media.id);
        if media.status == Status::Private { Ok(()) } else { self.check_upload(sent, media, site) }
    }

    /// The row is released, so whatever it shows is, or will be at its date.
    pub(super) fn check_leaks(&self, update: &Update) -> Verdict {
        let Update { sent, before, after, now, .. } = *update;
        let (post, shown) = (&sent.post, now.max(after.date));
        let is_private =
            |it: &Article| after.status == Status::Private || (it.is_private && after.is_handed_over());
        let Some(article) = sent.commit.articles.get(post).filter(|it| !is_private(it)) else {
            return Ok(());
        };
        let is_news = before.status != after.status;
        let is_open = article.is_protected && after.password.is_empty();
        let is_unprotected = is_open && (is_news || before.content != after.content);
        // To make a post private clears its password.
        ensure!(
            !is_unprotected || self.is_blind_to(update, &Field::Status),
            NoLeaks,
            "`{post}` is protected, and went out with no password"
        );
        if is_news || values::link(before) != values::link(after) {
            self.check_link(update, shown)?;
        }
        let is_chosen = self.is_accepted(post, after, &Field::Parent, &sent.commit);
        if !is_chosen && (is_news || before.parent != after.parent) {
            self.check_parent(update, shown)?;
        }
        if !is_released(before) && !update.is_out_of_turn {
            self.check_media(update, shown)?;
        }
        Ok(())
    }

    fn check_link(&self, update: &Update, shown: Time) -> Verdict {
        let Update { sent, after, .. } = *update;
        let (post, Some(address)) = (&sent.post, values::link(after)) else { return Ok(()) };
        let target = sent.commit.articles[post].link.as_ref();
        let has_had = |row: &Row| row.slugs.iter().any(|slug| address.contains(slug));
        let is_adopted =
            |target| self.rows.iter().any(|(id, row)| has_had(row) && self.records.is_adopted(target, *id));
        ensure!(
            !address.contains("stranger") || target.is_some_and(is_adopted),
            NoLeaks,
            "`{post}` links to {address}"
        );
        // An accepted body can still link to a post that the file linked to before.
        let earlier = self.versions(post).filter_map(|it| it.link.as_ref());
        let is_at_address = |other: &&PostId| {
            self.rows.iter().any(|(id, row)| {
                row.slugs.iter().any(|slug| address.ends_with(&format!("/{slug}/")))
                    && self.is_own(other, *id)
            })
        };
        let is_kept =
            !self.operation(sent).sent.has(&Field::Content) && self.is_body_accepted(post, &sent.commit);
        let shown_target = target.into_iter().chain(earlier).filter(|_| is_kept).find(is_at_address);
        let Some(target) = shown_target.or(target) else { return Ok(()) };
        let is_known = self.was_live(target) || self.is_free_to_go(target, sent, shown);
        ensure!(
            is_known || self.is_blind_to(update, &Field::Content),
            NoLeaks,
            "`{post}` shows the address of `{target}`, which is not live"
        );
        Ok(())
    }

    pub(super) fn is_body_accepted(&self, post: &PostId, commit: &Commit) -> bool {
        self.records
            .answered(post, Action::Accept, commit)
            .any(|(_, it)| it.evidence.seen.has(&Field::Content))
    }

    /// A page's address holds its parent's slug.
    fn check_parent(&self, update: &Update, shown: Time) -> Verdict {
        let Update { sent, after, site, .. } = *update;
        let post = &sent.post;
        let Some((id, parent)) = sent.commit.articles[post].parent.as_ref().zip(site.post(after.parent))
        else {
            return Ok(());
        };
        self.check_owner(id, parent)?;
        let is_known = self.rows[&parent.id].was_live || self.is_free_to_go(id, sent, shown);
        ensure!(is_known, NoLeaks, "`{post}` shows the slug of `{id}`, which is not live");
        Ok(())
    }

    /// Media records are listed as soon as the post that they are attached to is live.
    fn check_media(&self, &Update { sent, after, site, .. }: &Update, shown: Time) -> Verdict {
        let listed = site.media().filter(|it| it.parent == after.id && it.status != Status::Private);
        for (id, file) in listed.filter_map(|it| Some((it.id, it.file.as_ref()?))) {
            let shows_it = |image: &str| file.path.contains(image.trim_end_matches(".png"));
            let mut users = sent.commit.articles.iter().filter(|(_, it)| it.image.is_some_and(shows_it));
            let is_early = users.clone().all(|(id, it)| !it.has_come(shown) && !self.was_live(id));
            let user = users.next().filter(|_| is_early && !self.rows[&after.id].was_live);
            let is_moved = || self.holders.get(&id).is_some_and(|holder| *holder != after.id);
            let is_excused = user.is_none() || self.allows(Limit::MovedUpload, is_moved());
            ensure!(is_excused, NoLeaks, "`{}` lists the image of {user:?}", sent.post);
        }
        Ok(())
    }

    pub(super) fn was_live(&self, post: &PostId) -> bool {
        let mut rows = self.rows.iter().filter(|(_, row)| row.was_live);
        rows.any(|(id, _)| self.is_own(post, *id))
            || self.records.operations_of(post).any(|it| it.link.is_some() && it.kind.writes_post())
    }

    /// Whether git lets another post be live at that time.
    fn is_free_to_go(&self, other: &PostId, sent: &Sent, time: Time) -> bool {
        sent.commit.articles.get(other).is_some_and(|it| it.has_come(time))
            && !self.records.is_held(other, &sent.commit)
    }
}
