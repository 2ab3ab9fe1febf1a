//! Gives each imported post its path, id, slug and front matter.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::Converted;
use crate::jobs::sync::lookup::Names;
use crate::jobs::sync::naming::{self, Taken};
use crate::jobs::sync::{Sources, keys};
use crate::model::content::default_id;
use crate::model::convert;
use crate::model::fields::{Field, Status};
use crate::model::ids::PostId;
use crate::model::plan::World;
use crate::model::site::slug;

pub struct Place {
    pub id: PostId,
    pub path: String,
}

/// What must be unique on a site: a type, a parent's id and a slug.
type Address<'a> = (String, Option<&'a PostId>, String);

/// Gives each post's text its front matter, and returns their places in the order given.
pub fn file(sources: &Sources, posts: &mut [Converted], names: &Names) -> Vec<Place> {
    let world = &sources.world;
    // Live posts choose first, so a draft never takes a name or a slug from one.
    let mut order = Vec::from_iter(0..posts.len());
    order.sort_by_key(|&index| !posts[index].row.status().is_live());
    let mut taken = taken_names(world);
    let mut places: HashMap<_, _> =
        order.iter().map(|&index| (posts[index].row.id, place(sources, &posts[index], &mut taken))).collect();

    let mut owners: HashMap<_, _> =
        world.ledger.owners().into_iter().filter(|(_, id)| world.post(id).is_some()).collect();
    owners.extend(places.iter().map(|(row, filed)| (*row, &filed.id)));
    let mut addresses: HashSet<Address> =
        world.posts().map(|post| (post.post_type.clone(), post.parent.as_ref(), post.slug.clone())).collect();
    for index in order {
        let post = &mut posts[index];
        // A parent without a file stays on the site, unmanaged.
        let parent = post.row.marks.parent().and_then(|id| owners.get(&id).copied());
        let [own, numbered] = slug::for_file(&post.row, &post.post_type);
        let slug =
            if addresses.insert((post.post_type.clone(), parent, own.clone())) { own } else { numbered };
        let front_matter = convert::yaml(&front_matter(world, post, &slug, parent, names));
        post.set_front_matter(&front_matter);
    }
    posts.iter().filter_map(|post| places.remove(&post.row.id)).collect()
}

/// The ids of files and of records: a post that is gone keeps its history.
fn taken_names(world: &World) -> Taken {
    let filed = world.content.posts.keys().chain(world.content.broken.keys());
    let mut taken = Taken::default();
    for id in filed.chain(world.ledger.histories().map(|(id, _)| id)) {
        taken.add(id);
    }
    taken
}

fn place(sources: &Sources, Converted { post_type, row, .. }: &Converted, taken: &mut Taken) -> Place {
    let config = sources.world.config;
    let folder = match post_type.as_str() {
        "post" => {
            row.date().unwrap_or(sources.world.now).with_timezone(&config.timezone).format("%Y").to_string()
        }
        "page" => "pages".to_owned(),
        custom => naming::file_name(custom, "type"),
    };
    let mut name = naming::file_name(&slug::for_file(row, post_type)[0], post_type);
    loop {
        let path = format!("{}/{folder}/{name}.md", config.content).trim_start_matches('/').to_owned();
        let id = default_id(&path, config);
        // The disk also knows the files that git ignores, and those that are not posts.
        if !sources.repository.is_occupied(&path) && !taken.has(&id) {
            taken.add(&id);
            return Place { id: id.into(), path };
        }
        name = format!("{name}-{}", row.id);
    }
}

fn front_matter<'a>(
    world: &World,
    Converted { post_type, row, .. }: &'a Converted,
    slug: &str,
    parent: Option<&PostId>,
    names: &Names,
) -> Vec<(&'a str, Value)> {
    // A private post can be live with a date ahead, which in a file would mean "not yet".
    let is_early = row.status().is_live() && row.date().is_some_and(|date| date > world.now);
    let value = |field: &Field| match field {
        Field::Slug => Some(slug::readable(slug).into()),
        Field::Date if is_early || row.is_undated(world.now) => None,
        Field::Setting(_) if *row.value(field) == (field.describe().cleared)(post_type) => None,
        _ => keys::value(field, row, names, world.config.timezone),
    };
    let mut entries = Vec::from_iter(
        Field::built_in().filter_map(|field| value(&field).map(|value| (field.describe().keys[0], value))),
    );
    let (built_in, custom): (Vec<_>, Vec<_>) = keys::terms(row, names)
        .into_iter()
        .partition(|(taxonomy, _)| !matches!(Field::of_taxonomy(taxonomy), Field::Terms(_)));
    entries.extend(built_in.into_iter().map(|(taxonomy, terms)| (taxonomy, terms.into())));
    let custom: Map<_, _> = custom.into_iter().map(|(name, terms)| (name.to_owned(), terms.into())).collect();
    entries.extend([
        ("taxonomies", (!custom.is_empty()).then_some(custom).into()),
        ("seo", keys::seo(row)),
        ("post_type", (post_type != "post").then_some(post_type.as_str()).into()),
        ("parent", parent.map(PostId::as_str).into()),
        ("sites", (world.config.sites.len() > 1).then(|| vec![world.site.name.as_str()]).into()),
        ("protected", row.has_password.then_some(true).into()),
        match row.status() {
            Status::Private | Status::Pending => ("status", row.status_name().into()),
            other => ("draft", (other == Status::Draft).then_some(true).into()),
        },
    ]);
    entries
}
