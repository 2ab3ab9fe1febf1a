//! Compares posts on the site with their records: drift becomes a hold, and a hold whose cause is gone ends.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::values::Resolved;
use super::{Engine, by_type, proof};
use crate::content::Post;
use crate::fields::{self, Fields, Marks};
use crate::ledger::{Binding, Evidence, Operation, Reason};
use crate::plan::{compare, wanted};
use crate::problem::Result;
use crate::wordpress::{PAGE_SIZE, READS_AT_ONCE, SitePost};

struct Drifted {
    post: String,
    row: SitePost,
    fields: Fields,
}

/// By field and id.
type TermNames = BTreeMap<(String, String), String>;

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
            is_news |= self.judge(found, content.posts.get(&found.post), user, &names);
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

    /// A change that the file also asks for is no drift, and moves the binding on.
    fn judge(&mut self, found: &Drifted, post: Option<&Post>, user: u64, names: &TermNames) -> bool {
        let world = self.journal.world();
        let history = world.ledger.history(&found.post);
        let Some(binding) = history.binding() else { return false };
        let slot = post.and_then(|post| wanted::instant(post, history, world.now));
        let file = post.map(|post| wanted::file_marks(post, slot, world.ledger)).unwrap_or_default();
        let resolver = self.resolver(user);
        let ours = post.and_then(|post| resolver.resolve(post, slot, &found.fields).ok()).unwrap_or_default();
        let seen = &found.row.marks;
        let is_due = |post: &&Post| !wanted::goes_live(post) || slot.is_some_and(|slot| slot <= world.now);
        let is_as_filed = |field: &str| match (field, ours.values.get(field)) {
            (fields::STATUS, _) => {
                compare::went_live(binding, seen)
                    || post.filter(is_due).map(wanted::named_status) == Some(seen.get(field))
            }
            (_, Some(value)) => {
                ours.file.get(field) == file.get(field) && fields::mark(field, value) == seen.get(field)
            }
            (_, None) => false,
        };
        let (agreed, disputed): (Vec<&str>, Vec<&str>) =
            found.fields.iter().map(String::as_str).partition(|field| is_as_filed(field));
        let lines =
            disputed.iter().flat_map(|field| describe(field, &binding.stored, &ours, &found.row, names));
        let drift = Evidence {
            detail: Some(lines.collect::<Vec<_>>().join("\n")),
            seen: seen.only(disputed.iter().copied()),
            file: file.only(disputed.iter().copied()),
            ..Evidence::new(Reason::Drift)
        };
        let moves_on = !agreed.is_empty() && !history.has_open_operation();
        if moves_on {
            let mut binding = binding.clone();
            binding.stored.update(&seen.only(agreed.iter().copied()));
            binding.file.update(&file.only(agreed.iter().copied()));
            if agreed.contains(&fields::CONTENT) {
                binding.links = ours.links;
            }
            (binding.link, binding.modified) = (found.row.link.clone(), found.row.modified.clone());
            let detail = format!("the site's {} came to match the file", agreed.join(", "));
            self.journal.observe(&found.post, binding, None, detail);
        }
        (!disputed.is_empty() && self.journal.find(&found.post, drift)) || moves_on
    }
}

fn describe(
    field: &str,
    recorded: &Marks,
    ours: &Resolved,
    row: &SitePost,
    names: &TermNames,
) -> Vec<String> {
    if fields::taxonomy(field).is_some() {
        let name = |id: &str| {
            names.get(&(field.to_owned(), id.to_owned())).cloned().unwrap_or(format!("(deleted term {id})"))
        };
        let list =
            |marks: &Marks| Vec::from_iter(marks.get(field).split_terminator(',').map(name)).join(", ");
        return [format!("{field}:")]
            .into_iter()
            .chain(crate::diff::excerpt(&list(recorded), &list(&row.marks)))
            .collect();
    }
    // Of prose the ledger keeps only a hash, so the file stands in for what was recorded.
    match fields::is_html(field) || fields::is_meta(field) {
        true => proof::difference(field, ours.values.get(field).unwrap_or(&Value::Null), row),
        false => proof::difference(field, &recorded.get(field).into(), row),
    }
}
