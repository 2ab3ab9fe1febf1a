//! `import`: a new file, and a binding, for each of the site's posts that has neither.

mod claims;
mod filing;

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use self::claims::Claims;
use self::filing::Place;
use super::lookup::{Ids, Names};
use super::proposal::Proposal;
use super::{Filter, LeftOut, Sources, Texts, keys};
use crate::io::wordpress::{PAGE_SIZE, READS_AT_ONCE, edit_link};
use crate::model::config::Config;
use crate::model::content::{Content, Post, names_file};
use crate::model::convert;
use crate::model::fields::{self, Field, Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Decision};
use crate::model::site::{Keeping, Row};
use crate::model::verify::Pair;
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

const FRONT_MATTER_BYTES: usize = 400;

#[derive(Debug, Default)]
pub struct Imported {
    pub texts: Texts,
    pub decisions: Vec<Decision>,
    pub left_out: LeftOut,
    /// The ids of the unbound files that have the slug of a post on the site.
    pub to_bind: Vec<PostId>,
    /// The paths of the files whose slug only stands in for the site's.
    pub stand_ins: Vec<String>,
    /// Why each of the posts that could not be imported was not.
    pub problems: Vec<Problem>,
}

/// A post of the site, with its body as Markdown.
struct Converted {
    post_type: String,
    /// Of the body, it keeps only the mark.
    row: Row,
    /// The file to be. This is the only copy, since the texts are most of an import's memory.
    text: String,
    body_start: usize,
}

struct Import<'a> {
    sources: &'a Sources<'a>,
    filter: &'a Filter,
    names: Names,
    ids: Ids<'a>,
    posts: Vec<Converted>,
    /// As listed, so that even a post that cannot be read has one.
    titles: HashMap<RowId, String>,
    imported: Imported,
}

pub async fn import(sources: &Sources<'_>, filter: &Filter) -> Result<Imported> {
    sources.check_ledger()?;
    let (ids, names) = (Ids::new(sources).await?, Names::new(sources).await?);
    let mut import = Import {
        sources,
        filter,
        names,
        ids,
        posts: Vec::new(),
        titles: HashMap::new(),
        imported: Imported::default(),
    };
    let claims = Claims::of(sources);
    let given = Vec::from_iter(filter.types.iter().map(String::as_str));
    for post_type in if given.is_empty() { vec!["post", "page"] } else { given } {
        let fields = keys::all_fields(sources.client, post_type).await?;
        let (list, ahead) = read_ahead(sources, filter, post_type, &fields).await;
        let wanted = import.choose(post_type, list, &claims).await?;
        import.read(post_type, &wanted, &fields, ahead).await?;
    }
    // A post that is skipped changes the files of its children, so they are all written again.
    while !import.posts.is_empty() {
        import.file_all().await?;
    }
    super::bind_terms_once(&mut import.imported.decisions);
    Ok(import.imported)
}

/// A repository with few files needs most of the site's posts. Gives their list, if whole, and those that were read.
async fn read_ahead(
    sources: &Sources<'_>,
    filter: &Filter,
    post_type: &str,
    fields: &Fields,
) -> (Option<Vec<Row>>, HashMap<RowId, Converted>) {
    let mut read = HashMap::new();
    if sources.world.posts().nth(PAGE_SIZE).is_some() {
        return (None, read);
    }
    let keep = |rows| read.extend(Converted::by_id(rows, post_type, sources));
    (sources.read_ahead(post_type, filter, fields, usize::MAX, keep).await, read)
}

impl Import<'_> {
    async fn choose(
        &mut self,
        post_type: &str,
        list: Option<Vec<Row>>,
        claims: &Claims<'_>,
    ) -> Result<Vec<RowId>> {
        let Imported { left_out, problems, .. } = &mut self.imported;
        let mut rows = self.sources.unbound(post_type, list, self.filter, left_out, problems).await?;
        let copies = claims::stray_copies(self.sources.world.ledger, post_type, &rows);
        left_out.strays += rows.extract_if(.., |row| copies.contains(&row.id)).count();
        let mut wanted = Vec::new();
        for row in rows {
            match claims.claimant(&row, post_type) {
                _ if row.status() == Status::Trash => {}
                Some(id) => self.imported.to_bind.push(id.to_owned()),
                None if self.admits(&row) => {
                    self.titles.extend(row.prose(&Field::Title).map(|title| (row.id, title)));
                    wanted.push(row.id);
                }
                None => {}
            }
        }
        Ok(wanted)
    }

    fn admits(&mut self, row: &Row) -> bool {
        // The row lacks its order's terms and expiry, and a run for the new file would withdraw the order.
        if row.status() == Status::Future && row.keeping.as_ref().is_some_and(Keeping::has_order) {
            self.imported.left_out.handed_over += 1;
            return false;
        }
        if self.filter.skips_drafts && !row.status().is_released() && row.status() != Status::Trash {
            self.imported.left_out.unfinished += 1;
            return false;
        }
        let is_withheld = row.is_confidential() && !self.filter.includes_private;
        self.imported.left_out.confidential += usize::from(is_withheld);
        !is_withheld && row.status() != Status::Trash
    }

    /// Only so many posts are held as HTML at once.
    async fn read(
        &mut self,
        post_type: &str,
        wanted: &[RowId],
        fields: &Fields,
        mut read: HashMap<RowId, Converted>,
    ) -> Result<()> {
        let unread = Vec::from_iter(wanted.iter().copied().filter(|id| !read.contains_key(id)));
        if !unread.is_empty() {
            self.sources.doing(&format!("reading {}", count(unread.len(), post_type)));
        }
        let mut done = 0;
        for chunk in unread.chunks(PAGE_SIZE * READS_AT_ONCE) {
            let rows = self.read_readable(post_type, chunk, fields).await?;
            read.extend(Converted::by_id(rows, post_type, self.sources));
            done += chunk.len();
            self.sources.count(done, unread.len());
        }
        let mut posts = Vec::from_iter(wanted.iter().filter_map(|id| read.remove(id)));
        // It was read and listed at different times, and may have been private at either.
        posts.retain(|post| self.admits(&post.row));
        self.names.learn(self.sources.client, &Vec::from_iter(posts.iter().map(|post| &post.row))).await?;
        self.posts.append(&mut posts);
        Ok(())
    }

    /// A post that the site cannot serve is skipped.
    async fn read_readable(&mut self, post_type: &str, ids: &[RowId], fields: &Fields) -> Result<Vec<Row>> {
        let rows = self.sources.client.posts_by_id(post_type, ids, fields).await?.into_iter();
        Ok(rows
            .filter_map(|(id, row)| row.map_err(|problem| self.skip(post_type, id, &problem.cause)).ok())
            .collect())
    }

    fn skip(&mut self, post_type: &str, id: RowId, why: &str) {
        let link = edit_link(self.sources.client.home(), id);
        let title = self.titles.get(&id).map_or("", String::as_str);
        let problem = Problem::new(format!("`{title}`: {post_type} {id} was not imported: {why}"));
        self.imported.problems.push(problem.hint(format!("change it at {link} and import again")));
    }

    /// Writes every post's file and loads them all back. If each says just what its row has, they move to the
    /// result. Otherwise the unfaithful ones are dropped, and the rest stay for another round.
    async fn file_all(&mut self) -> Result<()> {
        let sources = self.sources;
        sources.doing(&format!("checking {}", count(self.posts.len(), "file")));
        let filed = filing::file(sources, &mut self.posts, &self.names);
        let texts = filed.iter().zip(&self.posts).map(|(filed, it)| (&*filed.path, &*it.text)).collect();
        let content = Content::load(&Proposal { base: sources.files, texts }, sources.world.config)?;
        self.ids.ledger = sources.world.ledger.clone();
        // Only a parent's id is ever looked up: a file that links to another is not imported.
        let parents: HashSet<_> = content.posts.values().filter_map(|post| post.parent.as_ref()).collect();
        for (filed, converted) in filed.iter().zip(&self.posts).filter(|(it, _)| parents.contains(&it.id)) {
            let binding = Binding { remote_id: converted.row.id, ..Binding::default() };
            self.ids.ledger.assume(sources.decision(&filed.id, binding));
        }
        let loaded: Vec<_> = filed.iter().filter_map(|filed| content.posts.get(&filed.id)).collect();
        self.ids.learn(sources.client, &loaded).await?;
        let (ids, now) = (&self.ids, sources.world.now);
        let bind =
            |(filed, it): (&Place, &Converted)| binding(loaded_post(&content, filed)?, &it.row, ids, now);
        let bindings: Vec<_> = filed.par_iter().zip(&self.posts).map(bind).collect();
        if bindings.iter().any(Result::is_err) {
            for (converted, binding) in std::mem::take(&mut self.posts).into_iter().zip(bindings) {
                match binding {
                    Ok(_) => self.posts.push(converted),
                    Err(why) => self.skip(&converted.post_type, converted.row.id, &why),
                }
            }
            return Ok(());
        }
        for ((filed, converted), binding) in
            filed.into_iter().zip(self.posts.drain(..)).zip(bindings.into_iter().flatten())
        {
            let slug = binding.stored.slug();
            if !slug.is_empty() && slug != binding.about.slug {
                self.imported.stand_ins.push(filed.path.clone());
            }
            self.imported.decisions.push(sources.decision(&filed.id, binding));
            self.imported.texts.insert(filed.path, converted.text);
        }
        Ok(())
    }
}

impl Converted {
    fn by_id(rows: Vec<Row>, post_type: &str, sources: &Sources) -> HashMap<RowId, Self> {
        let (files, config) = (sources.files, sources.world.config);
        rows.into_par_iter().map(|row| (row.id, Self::of(row, post_type, files, config))).collect()
    }

    fn of(mut row: Row, post_type: &str, files: &dyn Files, config: &Config) -> Self {
        let html = row.values.remove(&Field::Content).unwrap_or_default();
        let is_file = |destination: &str, usage| names_file(files, config, destination, usage);
        let mut text = convert::to_markdown_among(html.as_str().unwrap_or_default(), &is_file);
        // Room for the front matter, so that no text has to move to another thread's heap.
        text.reserve_exact(FRONT_MATTER_BYTES);
        text.shrink_to(text.len() + FRONT_MATTER_BYTES);
        Self { post_type: post_type.to_owned(), row, text, body_start: 0 }
    }

    fn set_front_matter(&mut self, front_matter: &str) {
        let head = [front_matter, if self.text.len() == self.body_start { "" } else { "\n" }].concat();
        self.text.replace_range(..self.body_start, &head);
        self.body_start = head.len();
    }
}

fn loaded_post<'a>(content: &'a Content, filed: &Place) -> Result<&'a Post, String> {
    content.posts.get(&filed.id).ok_or_else(|| {
        match content.broken.get(&filed.id).and_then(|it| it.first()) {
            Some(problem) => format!("its file would not pass `check`: {}", problem.cause),
            None => format!("{} would not be read as a post", filed.path),
        }
    })
}

/// The binding, if the file says what the site has and so gives a run nothing to do.
fn binding(post: &Post, row: &Row, ids: &Ids, now: Time) -> Result<Binding, String> {
    let composer = ids.composer();
    let pair = Pair::new(post, row, &composer, now);
    if row.status() == Status::Future && pair.slot.is_some_and(|slot| slot <= now) {
        return Err("it has missed its schedule, so the next run would publish it".to_owned());
    }
    if let Some(destination) = post.references.keys().next() {
        return Err(format!("its link to `{destination}` would be taken for a file of this repository"));
    }
    // The conversion has checked the body.
    let mut fields = pair.watched(&composer);
    fields.remove(&Field::Content);
    let comparison = pair.compare(&fields, &composer);
    match fields::listed(&comparison.differing()).as_str() {
        "" => {
            Ok(Binding { terms: comparison.composed.bound_terms, ..pair.binding(pair.file_marks(&composer)) })
        }
        differing => Err(match composer.compose(post, pair.slot, &comparison.differing()) {
            Err(problem) => problem.cause,
            Ok(ref composed) if let Some(term) = composed.new_terms.first() => format!(
                "front matter cannot spell its {differing}: it would name `{}`, which the site does not have",
                term.name
            ),
            Ok(_) => format!("front matter cannot spell its {differing}"),
        }),
    }
}
