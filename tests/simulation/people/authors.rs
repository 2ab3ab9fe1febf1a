//! Merges of new and changed files.

use std::rc::Rc;

use chrono::TimeDelta;
use slotpress::model::content::Timing;
use slotpress::support::clock::Time;

use super::article::{Article, Articles, IMAGES};
use crate::repository::Proposal;
use crate::world::{START, World};

/// In minutes from the start. There are few, so that claims clash.
const SLOTS: [i64; 6] = [-10, -5, 1, 4, 12, 25];
pub const LAST_SLOT: Time = Time::from_timestamp(START.timestamp() + 60 * SLOTS[5], 0).unwrap();
const TAGS: [&str; 2] = ["markets", "weather"];

#[derive(Clone, Copy, Debug)]
pub enum Revision {
    Add,
    Title,
    Text,
    Slug,
    Slot,
    Draft,
    Tag,
    Image,
    Link,
    Move,
    /// A move without an `id` key, which gives the post another id.
    Rename,
    Remove,
    /// Back to the files of an earlier commit.
    Revert,
}

impl Revision {
    pub const ALL: [Self; 13] = {
        use Revision::*;
        [Add, Title, Text, Slug, Slot, Draft, Tag, Image, Link, Move, Rename, Remove, Revert]
    };
}

pub fn begin(world: &World) {
    merge(world, |articles| (0..world.dice.pick(&[1, 1, 2, 2, 3])).for_each(|_| add(world, articles)));
}

pub fn merge(world: &World, change: impl FnOnce(&mut Articles)) {
    let mut articles = Articles::clone(&world.repository.borrow().tip().articles);
    change(&mut articles);
    world.commit(Proposal { articles: Some(Rc::new(articles)), ..Proposal::default() });
}

pub fn revise(world: &World) {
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
            Revision::Slot => article.timing = timing(world),
            Revision::Draft => article.is_draft = !article.is_draft,
            Revision::Tag => article.tag = dice.chance(70).then(|| dice.pick(&TAGS)),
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

fn add(world: &World, articles: &mut Articles) {
    let (dice, serial) = (&world.dice, world.serial());
    let id = format!("post{serial}");
    let article = Article {
        name: id.clone(),
        has_id_key: false,
        title: format!("Title {serial}"),
        // Identical text in two posts must still make two posts.
        text: text(if dice.chance(15) { 0 } else { serial }),
        slug: id.clone(),
        timing: timing(world),
        is_draft: dice.chance(5),
        tag: dice.chance(25).then(|| dice.pick(&TAGS)),
        image: dice.chance(20).then(|| dice.pick(&IMAGES)),
        link: dice.any(articles.keys().cloned()).filter(|_| dice.chance(20)),
    };
    articles.insert(id.into(), article);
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
