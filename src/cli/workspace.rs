//! The work tree's config, posts and records, for the commands that need no network.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::io::git::{Change, Repository};
use crate::model::config::{Config, Site};
use crate::model::content::{Content, Post, read_alone};
use crate::model::ledger::{Decision, Ledger, file};
use crate::model::load;
use crate::model::plan::World;
use crate::support::clock::{Clock, SystemClock, Time};
use crate::support::files::Files;
use crate::support::problem::{Context, Problem, Result};

/// Its posts and records are never freed, which would take a seventh of a command's time.
pub struct Workspace {
    pub repository: Repository,
    pub config: Config,
    pub files: Arc<dyn Files>,
    pub content: ManuallyDrop<Content>,
    /// Of the sites that were asked for; none if the config has none.
    pub ledgers: ManuallyDrop<Vec<(Site, Ledger)>>,
    pub now: Time,
}

pub fn repository() -> Result<Repository> {
    Repository::discover(&std::env::current_dir().context("the current folder")?)
}

impl Workspace {
    pub fn open(site: Option<&str>) -> Result<Self> {
        let repository = repository()?;
        let config = Config::load(&*repository.work_tree())?;
        let files = repository.offline_files(&config)?;
        Self::of(repository, config, files, site)
    }

    pub fn of(
        repository: Repository,
        config: Config,
        files: Arc<dyn Files>,
        site: Option<&str>,
    ) -> Result<Self> {
        let sites =
            if site.is_none() && config.sites.is_empty() { Vec::new() } else { config.select(site)? };
        let now = SystemClock.now();
        let (content, ledgers) = load::for_sites(&*files, &config, &sites, now)?;
        let ledgers = sites.into_iter().cloned().zip(ledgers).collect();
        let (content, ledgers) = (ManuallyDrop::new(content), ManuallyDrop::new(ledgers));
        Ok(Self { content, ledgers, repository, config, files, now })
    }

    /// Gives a repository without a site an empty one, so that its posts can be planned all the same.
    pub fn with_some_site(mut self) -> Self {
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

    pub fn worlds(&self) -> impl Iterator<Item = World<'_>> {
        self.ledgers
            .iter()
            .map(|(site, ledger)| World::new(&self.config, site, &self.content, ledger, self.now))
    }

    /// On one site's branch, another's files, records and decisions are not those that its runs see.
    pub fn warn_of_other_branches<'a>(&self, sites: impl IntoIterator<Item = &'a str>) {
        let Some(here) = self.repository.current_branch() else { return };
        if self.config.sites.values().all(|site| site.branch != here) {
            return;
        }
        let sites = BTreeSet::from_iter(sites).into_iter().filter_map(|name| self.config.sites.get(name));
        for Site { name, branch, .. } in sites.filter(|site| site.branch != here) {
            let cause = format!("{name} publishes the branch `{branch}`, and this is `{here}`");
            let hint = format!("its runs read the posts, records and decisions there: switch to `{branch}`");
            super::terminal::warning(&Problem::new(cause).hint(hint));
        }
    }

    pub fn site_names(&self) -> impl Iterator<Item = &str> {
        self.ledgers.iter().map(|(site, _)| site.name.as_str())
    }

    /// The id of the post that a person means by an id, or by a path from the current folder.
    pub fn post_id(&self, name: &str) -> Result<String> {
        let is_known = |id: &str| {
            self.content.posts.contains_key(id)
                || self.content.broken.contains_key(id)
                || self.ledgers.iter().any(|(_, ledger)| !ledger.history(id).is_empty())
        };
        if is_known(name) {
            return Ok(name.to_owned());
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
            None => "`slotpress status` lists the ids".to_owned(),
        };
        Err(Problem::new(format!("there is no post `{name}`")).hint(hint))
    }

    /// The worlds in which a post has a file or a record.
    pub fn worlds_of(&self, id: &str) -> Result<Vec<World<'_>>> {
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

    /// Commits decisions, each for its site, and any other files that go with them.
    pub fn commit(
        &self,
        decisions: &[(&str, Decision)],
        mut files: Vec<Change>,
        message: &str,
    ) -> Result<()> {
        let as_file = |(site, decision): &(&str, Decision)| Change {
            path: file::decision_path(site, decision),
            text: file::text(decision),
        };
        files.extend(decisions.iter().map(as_file));
        let commit = self.repository.commit_files(&files, message)?;
        let subject = message.lines().next().unwrap_or_default();
        let short = &commit[..commit.len().min(8)];
        super::terminal::print(&format!(
            "Committed {short}: {subject}\nIt takes effect once pushed and merged.\n"
        ));
        self.warn_of_other_branches(decisions.iter().map(|(site, _)| *site));
        Ok(())
    }
}
