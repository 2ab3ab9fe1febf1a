//! The work tree's config, posts and records, for the commands that need no network.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::io::git::{Change, Repository};
use crate::model::config::{Config, Site};
use crate::model::content::{Content, Post, read_alone};
use crate::model::ids::PostId;
use crate::model::ledger::{Decision, Ledger, file};
use crate::model::load;
use crate::model::plan::World;
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

/// The posts and records are left for the process's exit to free: dropping them would take a seventh of a
/// command's time.
pub struct Workspace {
    pub repository: Repository,
    pub config: Config,
    pub files: Arc<dyn Files>,
    pub content: ManuallyDrop<Content>,
    /// The sites that were asked for, each with its ledger. Empty if the config has no site.
    pub ledgers: ManuallyDrop<Vec<(Site, Ledger)>>,
    pub now: Time,
    /// How many of the ledger's files the branch has lost. `files` has them from a marker.
    lost_files: usize,
}

impl Workspace {
    /// Loads the work tree, with the ledger of `site`, or of every site if none is named.
    pub fn open(repository: Repository, site: Option<&str>, now: Time) -> Result<Self> {
        let config = Config::load(&*repository.work_tree())?;
        let (files, lost) = repository.offline_files_and_losses(&config)?;
        Ok(Self { lost_files: lost.len(), ..Self::from_files(repository, config, files, site, now)? })
    }

    /// As [`Workspace::open`], but with no site, which saves reading their ledgers.
    pub fn of_posts(repository: Repository, now: Time) -> Result<Self> {
        let config = Config::load(&*repository.work_tree())?;
        let files = repository.offline_files_and_losses(&config)?.0;
        let content =
            ManuallyDrop::new(load::posts(&*files, &config, &Vec::from_iter(config.sites.values()))?);
        Ok(Self { content, ledgers: ManuallyDrop::default(), repository, config, files, now, lost_files: 0 })
    }

    /// As [`Workspace::open`], but reads `files` in place of the work tree.
    pub fn from_files(
        repository: Repository,
        config: Config,
        files: Arc<dyn Files>,
        site: Option<&str>,
        now: Time,
    ) -> Result<Self> {
        let sites =
            if site.is_none() && config.sites.is_empty() { Vec::new() } else { config.select(site)? };
        let (content, ledgers) = load::for_sites(&*files, &config, &sites)?;
        let ledgers = sites.into_iter().cloned().zip(ledgers).collect();
        let (content, ledgers) = (ManuallyDrop::new(content), ManuallyDrop::new(ledgers));
        Ok(Self { content, ledgers, repository, config, files, now, lost_files: 0 })
    }

    /// Adds a made-up site with no records if the config has none, so that posts can be planned all the same.
    pub fn or_placeholder_site(mut self) -> Self {
        if self.ledgers.is_empty() {
            let example = Config::parse("timezone = 'UTC'\nsites.none.url = 'https://example.com'");
            let sites = example.expect("a valid config").sites;
            self.ledgers.extend(sites.into_iter().map(|(name, site)| (site, Ledger::empty(&name))));
        }
        self
    }

    /// What can be read of the posts whose files have errors.
    pub fn broken_posts(&self) -> Vec<Post> {
        let paths: BTreeSet<_> = self.content.broken.values().flatten().flat_map(|it| &it.file).collect();
        paths.into_iter().filter_map(|path| read_alone(&*self.files, &self.config, path)).collect()
    }

    /// What the planner needs to know, for each site.
    pub fn worlds(&self) -> impl Iterator<Item = World<'_>> {
        self.ledgers
            .iter()
            .map(|(site, ledger)| World::new(&self.config, site, &self.content, ledger, self.now))
    }

    /// Warns of each of `sites` that publishes another branch, if the branch checked out is some site's own.
    /// What this clone shows of such a site is not what its runs see.
    pub fn other_branch_warnings<'a>(&self, sites: impl IntoIterator<Item = &'a str>) -> Vec<Problem> {
        let is_published = |branch: &String| self.config.sites.values().any(|site| site.branch == *branch);
        let Some(here) = self.repository.current_branch().filter(is_published) else { return Vec::new() };
        let warning = |Site { name, branch, .. }: &Site| {
            Problem::new(format!("{name} publishes the branch `{branch}`, and this is `{here}`"))
                .hint(format!("its runs read the posts, records and decisions there: switch to `{branch}`"))
        };
        let sites = BTreeSet::from_iter(sites).into_iter().filter_map(|name| self.config.sites.get(name));
        sites.filter(|site| site.branch != here).map(warning).collect()
    }

    pub fn loss_warning(&self) -> Option<Problem> {
        (self.lost_files > 0).then(|| {
            Problem::new(format!("the branch has lost {}", count(self.lost_files, "ledger file")))
                .hint("they still count, and the next `slotpress publish` restores them")
        })
    }

    pub fn site_names(&self) -> impl Iterator<Item = &str> {
        self.ledgers.iter().map(|(site, _)| site.name.as_str())
    }

    /// The id of the post that a person means by an id, or by a path from the current folder.
    pub fn post_id(&self, name: &str) -> Result<PostId> {
        let is_known = |id: &PostId| {
            self.content.posts.contains_key(id)
                || self.content.broken.contains_key(id)
                || self.ledgers.iter().any(|(_, ledger)| !ledger.history(id).is_empty())
        };
        if is_known(&name.into()) {
            return Ok(name.into());
        }
        let (file, root) = (
            std::fs::canonicalize(name).ok(),
            std::fs::canonicalize(self.repository.root()).unwrap_or_default(),
        );
        let sound = self.content.posts.values().map(|post| (&post.id, Some(&post.path)));
        let broken = self.content.broken.iter().map(|(id, problems)| (id, problems[0].file.as_ref()));
        if let Some((id, _)) =
            sound.chain(broken).find(|(_, path)| file.is_some() && path.map(|path| root.join(path)) == file)
        {
            return Ok(id.clone());
        }
        let nearest = self.content.posts.keys().map(|id| (strsim::damerau_levenshtein(id, name), id)).min();
        let hint = match nearest.filter(|(distance, _)| *distance <= 2) {
            Some((_, id)) => format!("did you mean `{id}`?"),
            None => "`slotpress status --all` lists the ids".to_owned(),
        };
        Err(Problem::new(format!("there is no post `{name}`")).hint(hint))
    }

    /// The worlds in which a post has a file or a record.
    pub fn worlds_of(&self, id: &PostId) -> Result<Vec<World<'_>>> {
        let has_post = |world: &World| !world.is_removed(id) || !world.ledger.history(id).is_empty();
        let worlds: Vec<_> = self.worlds().filter(has_post).collect();
        if worlds.is_empty() {
            self.config.select(None)?;
            return Err(
                Problem::new(format!("`{id}` is not meant for this site")).hint("see its `sites` key")
            );
        }
        Ok(worlds)
    }

    /// Commits decisions, each for its site, and any other files that go with them. Returns the commit's id.
    pub fn commit(
        &self,
        decisions: &[(&str, Decision)],
        mut files: Vec<Change>,
        message: &str,
    ) -> Result<String> {
        let as_file = |(site, decision): &(&str, Decision)| Change {
            path: file::decision_path(site, decision),
            text: file::text(decision),
        };
        files.extend(decisions.iter().map(as_file));
        self.repository.commit_files(&files, message)
    }
}
