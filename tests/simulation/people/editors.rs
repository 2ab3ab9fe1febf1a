//! What happens on the site without slotpress: work in wp-admin, WordPress's cron, and the plugin's releases.

use slotpress::sandbox::{Post, PostType, StandIn, Status, Taxonomy};

use crate::checker::Cause;
use crate::sabotage::Sabotage;
use crate::world::World;

#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub enum Edit {
    Title,
    /// The first paragraph alone, as in the block editor.
    Paragraph,
    Text,
    /// By SQL, which leaves `modified` alone.
    TextUnseen,
    Slug,
    Tag,
    Category,
    Password,
    TakeDown,
    MakePrivate,
    Publish,
    Trash,
    Delete,
    /// A post of the editor's own, with a slug that a file wants.
    Squat,
}

pub fn edit(world: &World) {
    keep_time(world);
    let edit = world.dice.pick(&world.setup.edits);
    match world.dice.any(world.rows()).filter(|_| !matches!(edit, Edit::Squat)) {
        Some(row) => edit_row(world, &row, edit),
        None => squat(world).unwrap_or_default(),
    }
}

pub fn edit_row(world: &World, row: &Post, edit: Edit) {
    let (id, now, serial, before) = (row.id, world.now(), world.serial(), world.rows());
    let (site, words) = (&mut *world.site.borrow_mut(), format!("Edit {serial} there"));
    let set_status = |site: &mut StandIn, status| site.edit(id, now, |row| row.status = status);
    match edit {
        Edit::Tag | Edit::Category if row.post_type == PostType::Page => return,
        Edit::Title => site.edit(id, now, |row| row.title = words),
        Edit::Paragraph => site.edit(id, now, |row| row.content = with_first_paragraph(&row.content, &words)),
        Edit::Text => site.edit(id, now, |row| row.content = words),
        Edit::TextUnseen => site.overwrite(id, |row| row.content = words),
        Edit::Slug => site.edit(id, now, |row| row.slug = format!("edit{serial}")),
        Edit::Tag => {
            let tag = site.add_term(Taxonomy::Tag, &words);
            site.edit(id, now, |row| row.tags.push(tag))
        }
        Edit::Category => {
            let category = site.add_term(Taxonomy::Category, &words);
            site.edit(id, now, |row| row.categories = vec![category])
        }
        Edit::Password => site.edit(id, now, |row| row.password = words),
        Edit::TakeDown => set_status(site, Status::Draft),
        Edit::MakePrivate => set_status(site, Status::Private),
        Edit::Publish => set_status(site, Status::Publish),
        Edit::Trash => set_status(site, Status::Trash),
        Edit::Delete | Edit::Squat => site.remove(id).is_some(),
    };
    if world.sabotage == Some(Sabotage::BlindPlugin) {
        site.overwrite(id, Post::seal);
    }
    world.note(|| format!("an editor does {edit:?} to row {id}: {:?}", site.post(id).map(|row| row.status)));
    world.count(format!("editor {edit:?}"));
    let mut checker = world.checker.borrow_mut();
    checker.see_changes(Cause::Editor, &before, site, now);
    checker.see_save(id, now);
}

fn with_first_paragraph(content: &str, words: &str) -> String {
    match content.find("<p>").zip(content.find("</p>")) {
        Some((start, end)) => format!("{}<p>{words}{}", &content[..start], &content[end..]),
        None => words.to_owned(),
    }
}

fn squat(world: &World) -> Option<()> {
    let (tip, before) = (world.repository.borrow().tip(), world.rows());
    let article = world.dice.any(tip.articles.values()).filter(|_| world.dice.chance(40))?;
    let (slug, post_type) = (&article.slug, if article.is_page { PostType::Page } else { PostType::Post });
    let write = |row: &mut Post| {
        (row.title, row.slug) = (format!("Edit {}", world.serial()), slug.clone());
        row.status = world.dice.pick(&[Status::Draft, Status::Publish]);
    };
    let mut site = world.site.borrow_mut();
    let id = site.insert(post_type, world.now(), write);
    world.note(|| format!("an editor adds row {id} as {slug}: {:?}", site.post(id).map(|row| row.status)));
    world.checker.borrow_mut().see_changes(Cause::Editor, &before, &site, world.now());
    Some(())
}

/// What the plugin does before any request is answered.
pub fn keep_time(world: &World) {
    if !world.setup.has_plugin {
        return;
    }
    let before = world.rows();
    let site = &mut *world.site.borrow_mut();
    let terms = site.terms().count();
    site.keep_time(world.now());
    for row in before.iter().filter_map(|row| site.post(row.id).filter(|now| *now != row)) {
        let deed = match row.status {
            Status::Future => "declined",
            Status::Draft => "expired",
            _ => "released",
        };
        world.note(|| format!("the plugin has {deed} row {}", row.id));
        world.count(format!("plugin {deed} a post"));
    }
    if site.terms().count() > terms {
        world.count("plugin made a term");
    }
    world.enforce(world.checker.borrow_mut().see_time_kept(&before, terms, site, world.now()));
}

pub fn run_cron(world: &World) {
    keep_time(world);
    let before = world.rows();
    let mut site = world.site.borrow_mut();
    site.run_cron(world.now());
    for row in before.iter().filter(|row| site.post(row.id) != Some(row)) {
        world.note(|| format!("cron publishes row {}", row.id));
        world.count("cron published");
    }
    world.checker.borrow_mut().see_changes(Cause::Cron, &before, &site, world.now());
}
