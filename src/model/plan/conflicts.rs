//! What is wrong between posts, or between files and records: taken slots, renames, shared rows.

use std::collections::{BTreeMap, HashMap};

use super::World;
use super::renames::renames;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::ledger::file::ROOT;
use crate::support::clock::Time;
use crate::support::problem::Problem;

/// What stops each post, by id.
pub type Conflicts = BTreeMap<PostId, Problem>;

pub fn conflicts(world: &World) -> Conflicts {
    // A later entry wins: a refused rename explains the clash of slots that comes with it.
    let found = [taken_slots(world), changed_types(world), renames(world), shared_rows(world)];
    found.into_iter().flatten().map(|(post, problem)| (post.to_owned(), problem)).collect()
}

pub(super) type Found<'a> = Vec<(&'a PostId, Problem)>;

/// The post that each slot is recorded for, and still belongs to.
pub fn slot_owners<'a>(world: &World<'a>) -> BTreeMap<Time, &'a PostId> {
    let mut claims: Vec<_> = world
        .ledger
        .histories()
        .filter_map(|(id, history)| {
            let (slot, since) = history.claim()?;
            let still_claims = world.post(id).is_some_and(|post| post.timing.claim() == Some(slot));
            let stands =
                still_claims || world.content.broken.contains_key(id) || history.has_open_operation();
            stands.then_some((since, slot, id))
        })
        .collect();
    // Two recorded claims mean that the earlier one lapsed before the later was made.
    claims.sort();
    claims.into_iter().map(|(_, slot, id)| (slot, id)).collect()
}

fn taken_slots<'a>(world: &World<'a>) -> Found<'a> {
    let owners = slot_owners(world);
    let mut claimants: BTreeMap<Time, Vec<&Post>> = BTreeMap::new();
    for post in world.posts() {
        if let Some(slot) = post.timing.claim() {
            claimants.entry(slot).or_default().push(post);
        }
    }
    let mut found = Vec::new();
    for (slot, posts) in claimants {
        for &post in &posts {
            let when = slot.with_timezone(&world.config.timezone).format("%Y-%m-%d %H:%M %Z");
            let cause = match (owners.get(&slot), posts.iter().find(|rival| rival.id != post.id)) {
                (Some(&owner), _) if *owner != post.id => format!("the slot {when} belongs to `{owner}`"),
                (None, Some(rival)) => format!("{} claims the slot {when} too, so both wait", rival.path),
                _ => continue,
            };
            let problem = Problem::new(cause).in_file(&post.path).at_line(post.timing_line);
            let hint = "choose a free slot (`slotpress calendar`), or use `date:`, which claims nothing";
            found.push((&post.id, problem.hint(hint)));
        }
    }
    found
}

fn changed_types<'a>(world: &World<'a>) -> Found<'a> {
    let changed = world.posts().filter_map(|post| {
        let was = &world.ledger.binding(&post.id)?.about.post_type;
        (*was != post.post_type).then(|| {
            let cause = format!("`{}` is a {was} on the site, and WordPress cannot change its type", post.id);
            let hint = format!("set `type: {was}` again, or give the file a new `id` to make a new post");
            (&post.id, Problem::new(cause).in_file(&post.path).hint(hint))
        })
    });
    changed.collect()
}

fn shared_rows<'a>(world: &World<'a>) -> Found<'a> {
    let folder = format!("{ROOT}/{}", world.site.name);
    let mut first_owners = HashMap::new();
    let mut found = Vec::new();
    for (id, history) in world.ledger.histories() {
        let Some(row) = history.binding().map(|binding| binding.remote_id) else { continue };
        let mut refuse = |post: &'a PostId, cause: String| {
            let hint = "end the wrong binding with `slotpress resolve POST --forget --reason TEXT`";
            found.push((post, Problem::new(cause).in_file(&folder).hint(hint)));
        };
        if let Some(second) = history.second_id() {
            refuse(id, format!("the records give `{id}` two ids on the site, {row} and {second}"));
        }
        if let Some(other) = world.ledger.successor(id) {
            if !world.is_removed(id) {
                refuse(id, format!("the site has lost `{id}`, and has given its id, {row}, to `{other}`"));
            }
        } else if let Some(other) = first_owners.insert(row, id) {
            refuse(id, format!("`{id}` is bound to post {row}, and so is `{other}`"));
            refuse(other, format!("`{other}` is bound to post {row}, and so is `{id}`"));
        }
    }
    found
}
