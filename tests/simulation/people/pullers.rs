//! `pull`, which takes an editor's changes into git.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use slotpress::jobs::sync::{self, LocalClone, Pull, Pulled, Sources};
use slotpress::model::content::{self, FiledStatus};
use slotpress::model::ids::PostId;
use slotpress::support::files::{Files, MemoryFiles};
use slotpress::support::problem::{Problem, Result};

use super::approvers;
use super::article::{Article, Articles};
use super::operators::Checkout;
use crate::checker::{Promise, Verdict, Violation, ensure};
use crate::repository::{Commit, Proposal};
use crate::runner::Runner;
use crate::seams::clock::FakeClock;
use crate::world::World;

pub async fn pull_any(world: &Rc<World>) {
    let tip = world.repository.borrow().tip();
    if let Some(post) = world.dice.any(tip.articles.keys()) {
        pull(world, post).await;
    }
}

/// Says whether it made a commit. A conflict is left for someone else to settle.
pub async fn pull(world: &Rc<World>, post: &PostId) -> bool {
    let (checkout, runner) = (Checkout::of(world), Runner::exact(world));
    let sources = Sources {
        world: checkout.view(world),
        repository: &Commits(world.repository.borrow().commits.clone()),
        files: &*checkout.commit.files,
        client: &runner.client(),
        clock: &FakeClock::exact(world),
        by: "author@example.com",
        progress: &|_| {},
    };
    runner.note(|| format!("pulls {post}"));
    let request = Pull { posts: vec![post], includes_private: true, is_sweep: false, resolved: None };
    let began = world.checker.borrow_mut().tick();
    let Some(Ok(pulled)) = runner.unless_killed(sync::pull(&sources, &request)).await else { return false };
    runner.note(|| format!("has pulled {:?} {:?} {:?}", pulled.texts, pulled.conflicts, pulled.problems));
    if !pulled.conflicts.is_empty() {
        world.count("pull met a conflict");
    }
    // Git refuses the push if the branch has moved.
    let is_current = world.repository.borrow().tip().number == checkout.commit.number;
    is_current && world.enforce(merge(world, &checkout.commit, post, pulled, began)) == Some(true)
}

fn merge(world: &Rc<World>, base: &Commit, post: &PostId, mut pulled: Pulled, began: u64) -> Verdict<bool> {
    let Some(decision) = pulled.decisions.pop() else { return Ok(false) };
    let (old, row) = (&base.articles[post], decision.binding.as_ref().expect("a pull binds").remote_id.0);
    let new = match read_back(world, base, old, &pulled.texts[&old.path()]) {
        // An adopted or restored row can show an image or a link that the file lacks. Its reviewer turns that down.
        Err(_) if !world.checker.borrow().has_own_body(post, row) => return Ok(false),
        Err(_)
            if pulled.texts[&old.path()].contains("[More](https:")
                && world.checker.borrow().has_accepted_link(post) =>
        {
            return Ok(false);
        }
        Err(_) if world.checker.borrow().has_unproved_body(post, row) => return Ok(false),
        new => new?,
    };
    world.checker.borrow().see_pull(post, &new, row, began, &world.site.borrow())?;
    world.count(if new == *old { "pull changed no file" } else { "pull changed a file" });
    let mut articles = Articles::clone(&base.articles);
    articles.insert(post.clone(), new);
    world.commit(Proposal { articles: Some(Rc::new(articles)), ..Proposal::of_decision(decision) });
    approvers::review(world);
    Ok(true)
}

/// The article that a pulled file stands for. No editor here writes anything that an article cannot hold.
fn read_back(world: &World, base: &Commit, old: &Article, text: &str) -> Verdict<Article> {
    let mut files = MemoryFiles::clone(&base.files);
    files.0.insert(old.path(), text.into());
    let unreadable = || Violation::new(Promise::PullMerges, format!("a pull wrote no post: {text}"));
    let post = content::read_alone(&files, &world.config, &old.path()).ok_or_else(unreadable)?;
    let body = text[content::split(text).map_err(|_| unreadable())?.body].trim();
    let names = |taxonomy| {
        BTreeSet::from_iter(post.terms.get(taxonomy).into_iter().flatten().map(|it| it.0.concat()))
    };
    let new = Article {
        title: post.title.clone(),
        text: body.split("\n\n").next().unwrap_or_default().to_owned(),
        slug: post.slug.clone(),
        timing: post.timing,
        is_draft: post.status == FiledStatus::Draft,
        is_private: post.status == FiledStatus::Private,
        is_protected: post.is_protected,
        parent: text.lines().find_map(|line| line.strip_prefix("parent: ")).map(|id| id.to_owned().into()),
        tags: names("tags"),
        categories: names("categories"),
        image: old.image.filter(|_| body.contains("![")),
        link: old.link.clone().filter(|_| body.contains("[More]")),
        ..old.clone()
    };
    ensure!(
        new.body(&base.articles).trim() == body,
        PullMerges,
        "a pull wrote a body that nobody did: {body}"
    );
    Ok(new)
}

/// A clone with every commit, oldest first.
struct Commits(Vec<Rc<Commit>>);

impl LocalClone for Commits {
    fn tree(&self, rev: &str) -> Result<Arc<dyn Files>> {
        let commit = self.0.iter().rfind(|commit| rev == "HEAD" || rev == commit.name());
        Ok(commit.ok_or_else(|| Problem::new("there is no such commit"))?.files.clone())
    }

    fn commits_of(&self, path: &str) -> Box<dyn Iterator<Item = Result<String>>> {
        let changes =
            self.0.windows(2).rev().filter(|pair| pair[0].files.0.get(path) != pair[1].files.0.get(path));
        Box::new(Vec::from_iter(changes.map(|pair| Ok(pair[1].name()))).into_iter())
    }

    fn is_shallow(&self) -> bool {
        false
    }

    fn is_occupied(&self, path: &str) -> bool {
        self.0.last().is_some_and(|tip| tip.files.0.contains_key(path))
    }
}
