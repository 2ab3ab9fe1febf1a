//! Compares posts on the site with their records: drift becomes a hold, and a hold whose cause is gone ends.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::drift::{Drifted, Ruling, TermNames};
use super::{Engine, by_type};
use crate::io::wordpress::{PAGE_SIZE, READS_AT_ONCE, SitePost};
use crate::model::content::Post;
use crate::model::fields::{self, Fields};
use crate::model::ledger::{Binding, Evidence, Operation, Reason};
use crate::model::plan::compare;
use crate::support::problem::Result;

impl Engine<'_> {
    pub(super) fn suspect_write(&mut self, operation: &Operation) {
        let writing = operation.sent.fields().map(str::to_owned);
        self.pass.view.suspects.entry(operation.post.clone()).or_default().extend(writing);
    }

    /// A page's permalink holds its ancestors' slugs.
    pub(super) fn suspect_descendants(&mut self, operation: &Operation) {
        if operation.kind.inserts()
            || operation.about.post_type == "post"
            || !(operation.sent.has(fields::SLUG) || operation.sent.has(fields::PARENT))
        {
            return;
        }
        let world = self.journal.world();
        let is_descendant = |post: &&Post| {
            let mut ancestors = successors(post.parent.as_ref(), |id| world.post(id)?.parent.as_ref());
            ancestors.any(|id| *id == operation.post)
        };
        for post in world.posts().filter(is_descendant) {
            self.pass.view.suspects.entry(post.id.clone()).or_default();
        }
    }

    /// Reviews every post that has a file and a row.
    pub(super) async fn sweep(&mut self) -> Result<()> {
        let world = self.journal.world();
        let histories = world.posts().map(|post| (post, world.ledger.history(&post.id)));
        let at_rest = histories
            .filter(|(post, it)| !it.has_open_operation() && world.ledger.damage(&post.id).is_none());
        self.pass.view.suspects = at_rest.map(|(post, it)| (post.id.clone(), it.drifted_fields())).collect();
        (self.progress)(&format!("{}: comparing {} posts", world.site.name, self.pass.view.suspects.len()));
        self.review_suspects().await.map(drop)
    }

    /// Says whether it found anything new.
    pub(super) async fn review_suspects(&mut self) -> Result<bool> {
        let suspects = std::mem::take(&mut self.pass.view.suspects);
        let ledger = self.journal.ledger();
        let typed: Vec<_> = suspects
            .keys()
            .filter_map(|id| Some((id, ledger.binding(id)?.about.post_type.clone())))
            .collect();
        let mut is_news = false;
        for (post_type, group) in by_type(&typed, |(_, post_type)| post_type) {
            self.client.account().await?;
            if !self.has_type(post_type, group.iter().map(|(id, _)| id.as_str())).await? {
                continue;
            }
            // Only so many bodies are held at once.
            for chunk in group.chunks(PAGE_SIZE * READS_AT_ONCE * 2) {
                let chunk: Vec<_> = chunk.iter().map(|(id, _)| (id.as_str(), &suspects[*id])).collect();
                is_news |= self.review(post_type, &chunk).await?;
            }
        }
        Ok(is_news)
    }

    async fn review(&mut self, post_type: &str, posts: &[(&str, &Fields)]) -> Result<bool> {
        let mut rows = self.read_bound(post_type, posts).await?;
        let content = self.journal.content();
        let linked = content.posts.values().flat_map(Post::links).collect();
        let (mut is_news, mut drifted) = (false, Vec::new());
        for &(post, writing) in posts {
            let history = self.journal.ledger().history(post);
            let Some(binding) = history.binding() else { continue };
            let Some(row) = rows.remove(&binding.remote_id) else {
                self.journal.end_finding(post, Reason::Drift);
                is_news |= self.journal.find(post, Evidence::new(Reason::Deleted));
                continue;
            };
            let fields = compare::drifted(binding, history.accepted(), writing, &row.marks);
            self.journal.end_finding(post, Reason::Deleted);
            if fields.is_empty() {
                self.journal.end_finding(post, Reason::Drift);
                self.follow_permalink(post, row, &linked);
            } else {
                drifted.push(Drifted { post: post.to_owned(), row, fields });
            }
        }
        let wants: Vec<_> =
            drifted.iter().filter_map(|it| Some((content.posts.get(&it.post)?, &it.fields))).collect();
        self.pass.view.directory.learn(&self.client, self.journal.ledger(), &wants).await?;
        let (user, names) = (self.client.account().await?.id, self.term_names(&drifted).await?);
        for found in &drifted {
            is_news |= self.note_drift(found, content.posts.get(&found.post), user, &names);
        }
        Ok(is_news)
    }

    /// A permalink can change with no write to its post, and the posts that link to it must follow.
    fn follow_permalink(&mut self, post: &str, row: SitePost, linked: &BTreeSet<&str>) {
        let history = self.journal.ledger().history(post);
        let Some(binding) = history.binding().filter(|binding| binding.link != row.link) else { return };
        if linked.contains(post) && !history.has_open_operation() && !history.is_held_by_site() {
            let binding = Binding { link: row.link, ..binding.clone() };
            self.journal.observe(post, binding, None, "its permalink has changed".to_owned());
        }
    }

    async fn read_bound(
        &self,
        post_type: &str,
        posts: &[(&str, &Fields)],
    ) -> Result<BTreeMap<u64, SitePost>> {
        let read_page = async |page: &[(&str, &Fields)]| {
            let bound = || {
                page.iter()
                    .filter_map(|(post, writing)| Some((self.journal.ledger().binding(post)?, *writing)))
            };
            let fields = bound().flat_map(|(binding, writing)| &binding.watched() | writing).collect();
            self.client
                .posts_by_id(post_type, &Vec::from_iter(bound().map(|(it, _)| it.remote_id)), &fields)
                .await
        };
        let pages = stream::iter(posts.chunks(PAGE_SIZE)).map(read_page).buffered(READS_AT_ONCE);
        Ok(pages.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    async fn term_names(&self, drifted: &[Drifted]) -> Result<TermNames> {
        let mut ids: BTreeMap<(&str, &str), BTreeSet<String>> = BTreeMap::new();
        for Drifted { post, row, fields } in drifted {
            let Some(binding) = self.journal.ledger().binding(post) else { continue };
            for (field, taxonomy) in fields.iter().filter_map(|field| Some((field, fields::taxonomy(field)?)))
            {
                let both =
                    [&binding.stored, &row.marks].into_iter().flat_map(|marks| marks.get(field).split(','));
                let numbers = both.filter(|id| id.parse::<u64>().is_ok() && !row.values[field].is_null());
                ids.entry((field, taxonomy)).or_default().extend(numbers.map(str::to_owned));
            }
        }
        let mut names = TermNames::new();
        for ((field, taxonomy), ids) in ids.into_iter().filter(|(_, ids)| !ids.is_empty()) {
            let terms =
                self.client.terms_by_id(&self.client.taxonomy(taxonomy).await?, &Vec::from_iter(ids)).await?;
            names.extend(terms.into_iter().map(|term| ((field.to_owned(), term.id.to_string()), term.name)));
        }
        Ok(names)
    }

    /// Says whether it was news.
    fn note_drift(&mut self, found: &Drifted, post: Option<&Post>, user: u64, names: &TermNames) -> bool {
        let Ruling { agreement, dispute } =
            found.weigh(post, &self.journal.world(), &self.resolver(user), names);
        let moves_on = agreement.is_some();
        if let Some((binding, detail)) = agreement {
            self.journal.observe(&found.post, binding, None, detail);
        }
        dispute.is_some_and(|drift| self.journal.find(&found.post, drift)) || moves_on
    }
}
