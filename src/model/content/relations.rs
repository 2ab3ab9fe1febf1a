//! What can be judged only with all the posts at hand: links, parents and collisions.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use percent_encoding::percent_decode_str;

use super::source::{FileLink, Source};
use super::{Link, Post, Reference, layout};
use crate::model::config::Config;
use crate::model::document::Member;
use crate::model::ids::PostId;
use crate::support::files::FileEntry;
use crate::support::path::{folder_of, join_path, name_of};
use crate::support::problem::{Problem, Result};

/// The most ancestors that a page may have.
const MAX_ANCESTORS: usize = 32;

/// Fills in parents and links to posts, and notes what is wrong between files.
pub fn connect(sources: &mut [Source], config: &Config) -> Vec<Link> {
    let index = Index::new(sources, config);
    let parents: Vec<_> = sources.iter().map(|source| index.parent(source)).collect();
    let targets: Vec<Vec<_>> = sources
        .iter()
        .map(|source| source.links.iter().map(|link| index.target(source, link)).collect())
        .collect();

    let mut links = Vec::new();
    for ((source, parent), targets) in sources.iter_mut().zip(parents).zip(targets) {
        let Source { post: Some(post), notes, .. } = source else { continue };
        post.parent = notes.keep(parent).flatten();
        for (link, target) in source.links.drain(..).zip(targets) {
            if let (Err(problem), true) = (&target, link.is_lenient) {
                notes.warnings.push(problem.clone().hint("the link is shown as it is written"));
                continue;
            }
            let Some((id, warning)) = notes.keep(target) else { continue };
            notes.warnings.extend(warning);
            links.push(Link { from: post.id.clone(), to: id.clone(), line: link.line });
            post.references.insert(link.destination, Reference::Post { id, fragment: link.fragment });
        }
    }
    for (position, problem) in collisions(sources, config) {
        sources[position].notes.errors.push(problem);
    }
    links
}

/// The skipped files that must be read after all: those that `sources` link to. If a source has a parent,
/// that is all of them, since any file could have the parent's id.
pub fn needed<'a>(sources: &[Source], mut others: Vec<&'a FileEntry>) -> Vec<&'a FileEntry> {
    if sources.iter().all(|source| source.parent.is_none()) {
        let linked: HashSet<_> = sources.iter().flat_map(|source| &source.links).map(|it| &it.path).collect();
        others.retain(|entry| linked.contains(&entry.path));
    }
    others
}

/// Finds the file that a link or a `parent` key names.
struct Index<'a> {
    config: &'a Config,
    by_id: HashMap<&'a str, &'a Source>,
    by_path: HashMap<&'a str, &'a Source>,
}

impl<'a> Index<'a> {
    fn new(sources: &'a [Source], config: &'a Config) -> Self {
        let by_id = sources.iter().map(|source| (source.id.as_str(), source)).collect();
        let by_path = sources.iter().map(|source| (source.path.as_str(), source)).collect();
        Self { config, by_id, by_path }
    }

    /// The linked post's id, and a warning if it lacks the heading.
    fn target(&self, source: &Source, link: &FileLink) -> Result<(PostId, Option<Problem>)> {
        let problem = |cause: String| Problem::new(cause).at_line(link.line);
        let target = self.by_path.get(link.path.as_str()).ok_or_else(|| {
            problem(format!("the link goes to {}, which is not a post", link.path))
                .hint("give a full URL, or remove the link")
        })?;
        self.on_same_sites(source, target).map_err(|problem| problem.at_line(link.line))?;
        let is_missing = |fragment: &&String| {
            let decoded = percent_decode_str(fragment).decode_utf8_lossy();
            target.post.is_some() && !target.anchors.iter().any(|anchor| *anchor == decoded)
        };
        let warning = link.fragment.as_ref().filter(is_missing).map(|fragment| {
            problem(format!("{} has no heading `#{fragment}`", link.path))
                .hint("the link leads to the top of that post")
        });
        Ok((target.id.clone(), warning))
    }

    /// Refuses a link's target or a parent that does not go to every site that `source` goes to.
    fn on_same_sites(&self, source: &Source, target: &Source) -> Result<()> {
        let (Some(post), Some(other)) = (&source.post, &target.post) else { return Ok(()) };
        match self.config.sites.keys().find(|site| post.is_for(site) && !other.is_for(site)) {
            Some(site) => {
                Err(Problem::new(format!("this post goes to the site `{site}`, and {} does not", other.path))
                    .hint("change `sites` in one of the two"))
            }
            None => Ok(()),
        }
    }

    /// The id of the post's parent, if it names one, after checking that this can be its parent.
    fn parent(&self, source: &Source) -> Result<Option<PostId>> {
        let (Some(member), Some(post)) = (&source.parent, &source.post) else { return Ok(None) };
        if post.post_type == "post" {
            return Err(member
                .problem("a WordPress post cannot have a `parent`")
                .hint("add `type: page`, or remove the key"));
        }
        let name = member.text()?;
        let parent = self.named_parent(source).ok_or_else(|| {
            member
                .problem(format!("the parent `{name}` is not a post here"))
                .hint("give another file's id or path")
        })?;
        if let Some(other) = parent.post.as_ref().filter(|other| other.post_type != post.post_type) {
            let cause =
                format!("the parent {} is a {}, not a {}", other.path, other.post_type, post.post_type);
            return Err(member.problem(cause).hint("give both the same `type`"));
        }
        self.on_same_sites(source, parent).map_err(|problem| problem.at_line(member.line))?;
        self.refuse_cycle(parent, member)?;
        Ok(Some(parent.id.clone()))
    }

    /// The file that the `parent` key names, by id or else by path.
    fn named_parent(&self, source: &Source) -> Option<&'a Source> {
        let name = source.parent.as_ref()?.scalar()?;
        let at_path = |folder| {
            let path = join_path(folder, name)?;
            ["", ".md", "/index.md"]
                .iter()
                .find_map(|ending| self.by_path.get(format!("{path}{ending}").as_str()))
        };
        let folders = [folder_of(&source.path), &self.config.content, ""];
        self.by_id.get(name).or_else(|| folders.into_iter().find_map(at_path)).copied()
    }

    fn refuse_cycle(&self, parent: &'a Source, member: &Member) -> Result<()> {
        let mut ancestors = std::iter::successors(Some(parent), |source| self.named_parent(source));
        match ancestors.nth(MAX_ANCESTORS) {
            None => Ok(()),
            Some(_) => Err(member
                .problem(format!(
                    "the parents from {} on form a cycle, or pass the limit of {MAX_ANCESTORS}",
                    parent.path
                ))
                .hint("remove `parent` from the top page")),
        }
    }
}

/// An error for each file that shares its id or slug with another, by its position in `sources`. Both files
/// are stopped, since either could be the one that the site already has.
fn collisions(sources: &[Source], config: &Config) -> Vec<(usize, Problem)> {
    let ids = sources.iter().enumerate().map(|(position, source)| (&source.id, position));
    let same_ids = sharing(ids).map(|(position, other)| {
        let cause = format!("the id `{}` is also that of {}", sources[position].id, sources[other].path);
        let hint = "give the newer post its own `id`, or set `ids = \"path\"` in slotpress.toml before the first run";
        (position, Problem::new(cause).at_line(1).hint(hint))
    });
    let posts =
        sources.iter().enumerate().filter_map(|(position, source)| Some((source.post.as_deref()?, position)));
    // A page whose parent cannot be found has no address to share.
    let posts = posts.filter(|&(post, position)| post.parent.is_some() || sources[position].parent.is_none());
    let slugs =
        posts.flat_map(|(post, position)| addresses(post, config).map(move |address| (address, position)));
    let same_slugs =
        sharing(slugs).filter(|&(a, b)| sources[a].id != sources[b].id).filter_map(|(position, other)| {
            let post = sources[position].post.as_ref()?;
            let cause = format!("the slug `{}` is also that of {}", post.slug, sources[other].path);
            let hint = match layout::split_date(name_of(&post.path)) {
                Some(_) => {
                    "give the newer post its own `slug`, or list this one in `dated_slugs` in slotpress.toml"
                }
                None => "give the newer post its own `slug`",
            };
            Some((position, Problem::new(cause).at_line(1).hint(hint)))
        });
    same_ids.chain(same_slugs).collect()
}

/// The post's site, type, parent and slug, for each of its sites. No two posts may share all four.
fn addresses<'a>(post: &'a Post, config: &'a Config) -> impl Iterator<Item = impl Hash + Eq + 'a> {
    let sites = config.sites.keys().filter(|site| post.is_for(site)).map(Some);
    let sites = sites.chain(config.sites.is_empty().then_some(None)).filter(|_| !post.slug.is_empty());
    sites.map(|site| (site, &post.post_type, &post.parent, &post.slug))
}

/// Each position whose key is shared, with another that shares it.
fn sharing<K: Hash + Eq>(keyed: impl Iterator<Item = (K, usize)>) -> impl Iterator<Item = (usize, usize)> {
    let mut groups = HashMap::<K, Vec<usize>>::new();
    keyed.for_each(|(key, position)| groups.entry(key).or_default().push(position));
    let shared = groups.into_values().filter(|group| group.len() > 1);
    shared.flat_map(|group| (0..group.len()).map(move |place| (group[place], group[usize::from(place == 0)])))
}
