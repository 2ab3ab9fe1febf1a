//! Verifies each decision to adopt a row before binding it.

use super::Engine;
use super::values::{Resolver, binding_to};
use crate::io::wordpress::SitePost;
use crate::model::content::Post;
use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::{Binding, Decision, Evidence, History, Kind, Reason};
use crate::model::plan::{self, compare, wanted};
use crate::support::problem::Result;

impl Engine<'_> {
    pub(super) async fn verify_adoptions(&mut self) -> Result<()> {
        let ledger = self.journal.ledger();
        let sound = ledger.histories().filter(|(post, _)| ledger.damage(post).is_none());
        let mut adoptions: Vec<_> = sound.filter_map(|(_, history)| history.adoption()).cloned().collect();
        if !adoptions.is_empty() {
            // A binding records the file's slot, which must not be another post's.
            let conflicts = plan::conflicts(&self.journal.world());
            adoptions.retain(|it| {
                !conflicts.contains_key(&it.post) || ledger.history(&it.post).has_open_operation()
            });
        }
        for decision in adoptions {
            self.client.account().await?;
            if let Err(why) = self.adopt(&decision).await? {
                let (subject, detail) = (Some(decision.id.clone()), Some(why));
                self.journal
                    .find(&decision.post, Evidence { subject, detail, ..Evidence::new(Reason::Declined) });
            }
        }
        Ok(())
    }

    /// The inner error says why the decision is declined.
    async fn adopt(&mut self, decision: &Decision) -> Result<Result<(), String>> {
        let (content, ledger, id) =
            (self.journal.content(), self.journal.ledger(), decision.remote_id.unwrap_or(0));
        let history = ledger.history(&decision.post);
        let create = history.open_operations().find(|operation| operation.kind == Kind::Create).cloned();
        let post = content.posts.get(&decision.post).filter(|_| !history.has_open_operation());
        let (post_type, fields) = match (&create, post) {
            (Some(create), _) => (create.about.post_type.clone(), compare::fields_to_read(create, None)),
            (None, Some(post)) => (post.post_type.clone(), self.managed_fields(post)),
            (None, None) => return Ok(Ok(())),
        };
        if let Some(owner) = ledger.owners().get(&id).filter(|&&owner| owner != decision.post) {
            return Ok(Err(format!("post {id} was not adopted: it belongs to `{owner}`")));
        }
        if !self.has_type(&post_type, [decision.post.as_str()].into_iter()).await? {
            return Ok(Ok(()));
        }
        let Some(row) = self.client.posts_by_id(&post_type, &[id], &fields).await?.remove(&id) else {
            return Ok(Err(format!(
                "post {id} was not adopted: the site has no {post_type} with that id for this user"
            )));
        };
        if let Some(rival) = self.rival_create(&decision.post, &row) {
            return Ok(Err(format!(
                "post {id} was not adopted: it may be the draft of `{rival}`, which is unsettled"
            )));
        }
        let why = format!("adopted by {}", decision.by);
        match (create, post) {
            (Some(create), _) => self.confirm_by_reading(&create, &row, &why),
            (None, Some(post)) => match self.binding_as_filed(post, &row).await? {
                Ok(binding) => self.journal.observe(&post.id, binding, Some(decision.id.clone()), why),
                Err(problem) => drop(self.summary.problems.insert(post.id.clone(), problem)),
            },
            (None, None) => {}
        }
        self.pass.view.suspects.entry(decision.post.clone()).or_default();
        Ok(Ok(()))
    }

    /// Another post whose open create is likelier to have made this row, and would then share it.
    fn rival_create(&self, post: &str, row: &SitePost) -> Option<&str> {
        let may_have_made = |history: &History| {
            history.open_operations().any(|it| it.kind == Kind::Create && it.about.slug == row.slug())
        };
        let ledger = self.journal.ledger();
        let rival = ledger.histories().find(|(_, history)| may_have_made(history));
        rival.filter(|_| !may_have_made(ledger.history(post))).map(|(rival, _)| rival)
    }

    fn managed_fields(&self, post: &Post) -> Fields {
        let file = wanted::file_marks(post, post.timing.instant(), self.journal.ledger());
        Binding { file, ..Binding::default() }.watched()
    }

    async fn binding_as_filed(&mut self, post: &Post, row: &SitePost) -> Result<Result<Binding>> {
        let (fields, ledger) = (self.managed_fields(post), self.journal.ledger());
        self.pass.view.directory.learn(&self.client, ledger, &[(post, &fields)]).await?;
        let resolver = self.resolver(self.client.account().await?.id);
        Ok(as_filed(post, row, fields, &resolver, self.clock.now()))
    }
}

/// Binds the id only: the binding expects the file's values, so whatever differs is drift.
fn as_filed(
    post: &Post,
    row: &SitePost,
    mut fields: Fields,
    resolver: &Resolver,
    now: crate::support::clock::Time,
) -> Result<Binding> {
    let slot = wanted::instant(post, resolver.ledger.history(&post.id), now);
    let is_draft = matches!(row.status(), status::DRAFT | status::PENDING);
    if is_draft {
        // A draft's date floats until someone sets it.
        fields.remove(fields::DATE);
    }
    let resolved = resolver.resolve(post, slot, &fields)?;
    let mut expected = Marks::of(&resolved.values);
    expected.set(fields::STATUS, if is_draft { row.status() } else { status::DRAFT });
    Ok(Binding {
        stored: compare::expected_or_seen(expected.fields(), &expected, &row.marks).without_empty(),
        links: resolved.links,
        ..binding_to(row, post, slot, resolved.file)
    })
}
