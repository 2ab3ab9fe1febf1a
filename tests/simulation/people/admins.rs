//! Whoever runs the site: plugins that break it for some posts, and backups that get restored.

use slotpress::sandbox::{Post, PostType, StandIn, Status, Taxonomy};

use crate::checker::Cause;
use crate::seams::host::Trouble;
use crate::storm::Event;
use crate::world::World;

pub fn cause_trouble(world: &World) {
    let (dice, tip) = (&world.dice, world.repository.borrow().tip());
    let trouble = match dice.below(3) {
        0 => dice.any(world.rows()).map(|row| Trouble::Unservable(row.id)),
        1 => dice.any(tip.articles.values()).map(|article| Trouble::RefusedText(article.text.clone())),
        _ => Some(Trouble::BlockedRoute(dice.pick(&["media", "tags", "categories", "pages"]))),
    };
    let mut host = world.host.borrow_mut();
    // With more, hardly any post would be left to show that it is not stopped.
    if let Some(trouble) = trouble.filter(|_| host.troubles.len() < 2) {
        world.note(|| format!("the site gets a trouble: {trouble:?}"));
        host.troubles.push(trouble);
    }
}

pub fn unlist(world: &World) {
    let Some(row) = world.dice.any(world.rows()) else { return };
    world.note(|| format!("a plugin leaves row {} out of lists", row.id));
    world.host.borrow_mut().unlisted.insert(row.id);
    world.checker.borrow_mut().see_unlisting(row.id);
}

/// Copies of the site, each with the checker's tick at which it was taken.
#[derive(Default)]
pub struct Backups(Vec<(u64, StandIn)>);

impl Backups {
    pub fn take(&mut self, world: &World) {
        if world.setup.events.contains(&Event::Restore) {
            self.0.push((world.checker.borrow_mut().tick(), world.site.borrow().clone()));
        }
    }

    /// Nobody restores a site while requests are under way, so this waits for them.
    pub async fn restore(&mut self, world: &World) {
        world.come_to_rest().await;
        self.0.truncate(1 + world.dice.below(self.0.len()));
        let (taken, backup) = self.0.last().expect("a backup comes before the first run");
        let (before, old) = (world.rows(), world.site.replace(backup.clone()));
        world.note(|| {
            format!("the site is restored, to rows {:?}", Vec::from_iter(backup.posts().map(|it| it.id)))
        });
        world.count("site restored");
        let mut host = world.host.borrow_mut();
        host.unlisted.retain(|id| backup.post(*id).is_some());
        host.troubles.retain(|it| !matches!(it, Trouble::Unservable(id) if backup.post(*id).is_none()));
        world.checker.borrow_mut().see_restore(*taken, &before, backup, world.now());
        if world.dice.chance(70) {
            give_ids_to_strangers(world, &old);
        }
    }
}

/// Colleagues write on, until the ids that `old` had in use have been handed out again.
fn give_ids_to_strangers(world: &World, old: &StandIn) {
    let before = world.rows();
    let mut site = world.site.borrow_mut();
    let last_id = old.posts().chain(old.media()).map(|row| row.id).max().unwrap_or(0);
    let post_type = world.dice.any(old.posts()).map_or(PostType::Post, |row| row.post_type);
    loop {
        let serial = world.serial();
        let id = site.insert(post_type, world.now(), |row: &mut Post| {
            (row.title, row.content) = (format!("Stranger {serial}"), format!("Secret {serial}"));
            row.slug = format!("stranger{serial}");
            row.status = world.dice.pick(&[Status::Draft, Status::Publish, Status::Future]);
            if row.status == Status::Future {
                row.date += chrono::TimeDelta::days(30);
            }
        });
        if old.post(id).is_some() {
            world.note(|| format!("a stranger's post gets id {id}"));
            world.count("site gave an id to a stranger");
        } else {
            site.remove(id);
        }
        if id >= last_id {
            break;
        }
    }
    while site.terms().map(|term| term.id).max() < old.terms().map(|term| term.id).max() {
        site.add_term(Taxonomy::Tag, &format!("Stranger {}", world.serial()));
    }
    world.checker.borrow_mut().see_changes(Cause::Editor, &before, &site, world.now());
}
