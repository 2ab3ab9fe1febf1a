//! What happens on the site without slotpress: work in wp-admin, and WordPress's cron.

use slotpress::sandbox::{Post, PostType, StandIn, Status, Taxonomy};

use crate::world::World;

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Title,
    Text,
    /// By SQL, which leaves `modified` alone.
    TextUnseen,
    Slug,
    Tag,
    TakeDown,
    Publish,
    Trash,
    Delete,
    /// A post of the editor's own, with a slug that a file wants.
    Squat,
}

impl Edit {
    pub const ALL: [Self; 10] = {
        use Edit::*;
        [Title, Text, TextUnseen, Slug, Tag, TakeDown, Publish, Trash, Delete, Squat]
    };
}

pub fn edit(world: &World) {
    let (edit, now, serial) = (world.dice.pick(&world.setup.edits), world.now(), world.serial());
    let mut site = world.site.borrow_mut();
    let before = world.dice.any(site.posts()).cloned();
    let Some(id) = before.as_ref().map(|row| row.id).filter(|_| !matches!(edit, Edit::Squat)) else {
        return squat(world, &mut site).unwrap_or_default();
    };
    let words = format!("Edit {serial}");
    match edit {
        Edit::Title => site.edit(id, now, |row| row.title = words),
        Edit::Text => site.edit(id, now, |row| row.content = words),
        Edit::TextUnseen => site.overwrite(id, |row| row.content = words),
        Edit::Slug => site.edit(id, now, |row| row.slug = format!("edit{serial}")),
        Edit::Tag => {
            let tag = site.add_term(Taxonomy::Tag, &words);
            site.edit(id, now, |row| row.tags.push(tag))
        }
        Edit::TakeDown => site.edit(id, now, |row| row.status = Status::Draft),
        Edit::Publish => site.edit(id, now, |row| row.status = Status::Publish),
        Edit::Trash => site.edit(id, now, |row| row.status = Status::Trash),
        Edit::Delete | Edit::Squat => site.remove(id).is_some(),
    };
    world.note(|| format!("an editor does {edit:?} to row {id}: {:?}", site.post(id).map(|row| row.status)));
    world.count(format!("editor {edit:?}"));
    world.checker.borrow_mut().see_edit(id, before.as_ref(), &site, now);
}

fn squat(world: &World, site: &mut StandIn) -> Option<()> {
    let tip = world.repository.borrow().tip();
    let slug = &world.dice.any(tip.articles.values()).filter(|_| world.dice.chance(40))?.slug;
    let write = |row: &mut Post| {
        (row.title, row.slug) = (format!("Edit {}", world.serial()), slug.clone());
        row.status = world.dice.pick(&[Status::Draft, Status::Publish]);
    };
    let id = site.insert(PostType::Post, world.now(), write);
    world.note(|| format!("an editor adds row {id} as {slug}: {:?}", site.post(id).map(|row| row.status)));
    world.checker.borrow_mut().see_edit(id, None, site, world.now());
    Some(())
}

pub fn run_cron(world: &World) {
    let mut site = world.site.borrow_mut();
    let scheduled = Vec::from_iter(site.posts().filter(|row| row.status == Status::Future).cloned());
    site.run_cron(world.now());
    for row in scheduled.iter().filter(|row| site.post(row.id) != Some(row)) {
        world.note(|| format!("cron publishes row {}", row.id));
        world.count("cron published");
        world.checker.borrow_mut().see_cron(row.id);
    }
}
