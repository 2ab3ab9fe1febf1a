//! Every read that a wave needs before it is recorded, made at once.

use std::collections::{BTreeMap, BTreeSet};

use super::{Engine, slugs};
use crate::model::content::Post;
use crate::model::fields::{self, Fields};
use crate::model::ledger::Kind;
use crate::model::plan::Step;
use crate::support::problem::Result;

impl Engine<'_> {
    /// Gives the posts whose steps no longer stand: a slug is taken, or an upload is gone.
    pub(super) async fn read_ahead(
        &mut self,
        steps: &[Step],
        posts: &BTreeMap<String, Post>,
    ) -> Result<BTreeSet<String>> {
        let writing = steps.iter().filter(|step| step.kind != Kind::Unschedule && step.uploads.is_empty());
        let filed: Vec<_> = writing.filter_map(|step| Some((posts.get(&step.post)?, step))).collect();
        let wants: Vec<_> = filed.iter().map(|&(post, step)| (post, &step.fields)).collect();
        let claimants: Vec<_> =
            filed.iter().filter(|(post, step)| self.needs_slug(step, post)).map(|it| it.0).collect();
        let (client, ledger, known_guard) = (&*self.client, self.journal.ledger(), self.pass.guard);
        let hashes = wants.iter().flat_map(|&(post, fields)| files_sent(post, fields));
        let unseen = hashes.filter(|hash| !self.pass.view.present_media.contains(*hash));
        let media: BTreeMap<_, _> = unseen.filter_map(|hash| Some((hash, ledger.media(hash)?))).collect();
        let (account, guard, _, holders, learned, lost) = tokio::join!(
            client.account(),
            async { if let Some(guard) = known_guard { Ok(guard) } else { client.prove_guard().await } },
            async { steps.len() > 1 && client.can_batch().await },
            slugs::holders(client, ledger, &claimants),
            self.pass.view.directory.learn(client, ledger, &wants),
            client.lost_uploads(&media),
        );
        // Bad credentials make the other reads fail too, less clearly.
        account?;
        let (guard, holders, (), lost) = (guard?, holders?, learned?, BTreeSet::from_iter(lost?));
        self.pass.guard = Some(guard);
        self.pass
            .view
            .present_media
            .extend(media.into_keys().filter(|hash| !lost.contains(hash)).map(str::to_owned));
        lost.iter().for_each(|hash| self.journal.forget_media(hash));
        let lacking =
            wants.iter().filter(|(post, fields)| files_sent(post, fields).any(|hash| lost.contains(hash)));
        let outdated = holders.keys().chain(lacking.map(|(post, _)| &post.id)).cloned().collect();
        self.note_holders(&claimants, holders);
        Ok(outdated)
    }
}

/// The hashes of the files that a write of these fields would point to.
fn files_sent<'a>(post: &'a Post, fields: &Fields) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_sent = fields.contains(fields::CONTENT) || fields.contains(fields::IMAGE);
    post.assets().filter(move |_| is_sent).map(|asset| asset.hash.as_str())
}
