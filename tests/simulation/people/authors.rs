//! Merges of new and changed files.

use std::collections::BTreeSet;
use std::rc::Rc;

use chrono::TimeDelta;
use slotpress::model::content::Timing;
use slotpress::model::ids::PostId;
use slotpress::support::clock::Time;

use super::approvers;
use super::article::{Article, Articles, IMAGES};
use crate::repository::Proposal;
use crate::world::{START, World};

/// In minutes from the start. There are few, so that claims clash.
const SLOTS: [i64; 6] = [-10, -5, 1, 4, 12, 25];
pub const LAST_SLOT: Time = Time::from_timestamp(START.timestamp() + 60 * SLOTS[5], 0).unwrap();
/// Likewise. The last is still to come when a simulation ends.
const EXPIRIES: [i64; 5] = [2, 6, 14, 24, 100_000];
const TAGS: [&str; 2] = ["markets", "weather"];
const CATEGORIES: [&str; 2] = ["Reports", "Opinion"];

#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub enum Revision {
    Add,
    Title,
    Text,
    Slug,
    Slot,
    Expiry,
    Draft,
    Private,
    Protected,
    Parent,
    Tag,
    Category,
    Image,
    Link,
    Move,
    /// A move without an `id` key, which gives the post another id.
    Rename,
    Remove,
    /// Back to the files of an earlier commit.
    Revert,
}

pub fn begin(world: &Rc<World>) {
    // It takes several posts for one wave to overlap with the next.
    let most = if world.setup.instalment == 1 { 5 } else { 3 };
    merge(world, |articles| (0..world.dice.pick(&[1, 1, 2, 2, most])).for_each(|_| add(world, articles)));
}

pub fn merge(world: &Rc<World>, change: impl FnOnce(&mut Articles)) {
    let mut articles = Articles::clone(&world.repository.borrow().tip().articles);
    change(&mut articles);
    world.commit(Proposal { articles: Some(Rc::new(articles)), ..Proposal::default() });
    approvers::review(world);
}

pub fn revise(world: &Rc<World>) {
    let (dice, revision) = (&world.dice, world.dice.pick(&world.setup.revisions));
    world.count(format!("author {revision:?}"));
    merge(world, |articles| {
        let Some(mut id) = dice.any(articles.keys().cloned()) else { return add(world, articles) };
        let (mut article, serial) = (articles.remove(&id).expect("it was listed"), world.serial());
        match revision {
            Revision::Add => add(world, articles),
            Revision::Title => article.title = format!("Title {serial}"),
            Revision::Text => article.text = text(serial),
            Revision::Slug => article.slug = dice.pick(&["news", &format!("slug-{serial}x")]).to_owned(),
            Revision::Slot => {
                article.timing = timing(world);
                article.expires = article.expires.filter(|&time| may_expire(article.timing, time));
            }
            Revision::Expiry => article.expires = expiry(world, article.timing),
            Revision::Draft => article.is_draft = !article.is_draft,
            Revision::Private => article.is_private = !article.is_private && !article.is_protected,
            Revision::Protected => article.is_protected = !article.is_protected && !article.is_private,
            Revision::Parent => article.parent = parent(world, articles).filter(|_| article.is_page),
            Revision::Tag | Revision::Category if article.is_page => {}
            Revision::Tag => article.tags = terms(world, 70, &TAGS),
            Revision::Category => article.categories = terms(world, 70, &CATEGORIES),
            Revision::Image => article.image = dice.chance(70).then(|| dice.pick(&IMAGES)),
            Revision::Link => article.link = dice.any(articles.keys().cloned()),
            Revision::Move => (article.name, article.has_id_key) = (format!("moved{serial}"), true),
            Revision::Rename => {
                id = format!("renamed{serial}").into();
                (article.name, article.has_id_key) = (id.to_string(), false);
            }
            Revision::Remove => return,
            Revision::Revert => return *articles = earlier_articles(world),
        }
        articles.insert(id, article);
    });
}

fn earlier_articles(world: &World) -> Articles {
    let repository = world.repository.borrow();
    let versions = repository.commits.iter().filter_map(|commit| commit.proposal.articles.as_deref());
    world.dice.any(versions).cloned().unwrap_or_default()
}

pub fn add(world: &World, articles: &mut Articles) {
    let (dice, serial) = (&world.dice, world.serial());
    let id = format!("post{serial}");
    let is_page = dice.chance(world.setup.pages);
    let term_rate = if is_page { 0 } else { 20 };
    let timing = timing(world);
    let article = Article {
        name: id.clone(),
        has_id_key: false,
        title: format!("Title {serial}"),
        // Identical text in two posts must still make two posts.
        text: text(if dice.chance(15) { 0 } else { serial }),
        slug: id.clone(),
        timing,
        expires: expiry(world, timing),
        is_draft: dice.chance(5),
        is_private: dice.chance(5),
        is_protected: false,
        is_page,
        parent: parent(world, articles).filter(|_| is_page),
        tags: terms(world, term_rate, &TAGS),
        categories: terms(world, term_rate, &CATEGORIES),
        image: dice.chance(20).then(|| dice.pick(&IMAGES)),
        link: dice.any(articles.keys().cloned()).filter(|_| dice.chance(20)),
    };
    articles.insert(id.into(), article);
}

fn parent(world: &World, articles: &Articles) -> Option<PostId> {
    let pages = articles.iter().filter(|(_, it)| it.is_page).map(|(id, _)| id.clone());
    world.dice.any(pages).filter(|_| world.dice.chance(70))
}

fn terms(world: &World, percent: usize, names: &[&str]) -> BTreeSet<String> {
    world.dice.chance(percent).then(|| world.dice.pick(names).to_owned()).into_iter().collect()
}

fn text(serial: u32) -> String {
    format!("Text {serial} here")
}

fn timing(world: &World) -> Timing {
    let time = START + TimeDelta::minutes(world.dice.pick(&SLOTS));
    match world.dice.below(12) {
        0 => Timing::Undated,
        1 | 2 => Timing::Now,
        3 | 4 => Timing::Date(time),
        _ => Timing::Slot(time),
    }
}

fn expiry(world: &World, timing: Timing) -> Option<Time> {
    let time = START + TimeDelta::minutes(world.dice.pick(&EXPIRIES));
    (world.dice.chance(world.setup.expiries) && may_expire(timing, time)).then_some(time)
}

fn may_expire(timing: Timing, expires: Time) -> bool {
    timing.instant().is_none_or(|slot| slot < expires)
}
