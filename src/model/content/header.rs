//! Front matter to a post's fields.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::keys::Keys;
use super::slug::{is_reserved, slugify};
use super::{Post, heading, layout, plugin_fields, schedule, settings, terms};
use crate::model::config::Config;
use crate::model::document::{Member, Value};
use crate::model::fields::{Field, entities};
use crate::support::files::composed;
use crate::support::path::name_of;
use crate::support::problem::{Problem, Result};

const MAX_ID_BYTES: usize = 200;

/// A post without its body, image, parent and hashes, which need other files.
pub fn read(keys: &mut Keys, path: &str, body: &str, config: &Config) -> Post {
    let default_id = layout::default_id(path, config);
    let name = name_of(&default_id);
    let explicit_id = keys.read(&["id"], |member| id(member).map(Some));
    let post_type = keys.read(&["posttype", "type"], post_type).unwrap_or_else(|| "post".into());
    let schedule = schedule::read(keys, name, config.timezone);
    let (title, title_is_heading) = title(keys, name, body);
    let author = author(keys);
    Post {
        slug: slug(keys, explicit_id.as_deref(), &default_id, &post_type),
        title,
        title_is_heading,
        id_is_explicit: explicit_id.is_some(),
        id: explicit_id.unwrap_or(default_id).into(),
        path: path.into(),
        timing: schedule.timing,
        timing_line: schedule.line,
        status: schedule.status,
        expires: schedule.expires,
        is_protected: keys.read(&["protected"], |member| Ok(member.flag())).unwrap_or(false),
        sites: schedule::sites(keys, config),
        excerpt: excerpt(keys),
        author_mapping: author.as_deref().and_then(|name| config.authors.of(name)),
        author,
        parent: None,
        settings: settings::read(keys, &post_type),
        terms: terms::read(keys, layout::is_jekyll_post(path)),
        meta: keys.read(&["meta"], |member| member.map().map(object).transpose()).unwrap_or_default(),
        plugin_fields: plugin_fields::read(keys),
        image: None,
        image_alt: None,
        image_caption: None,
        inline_files: Default::default(),
        zipped_files: Default::default(),
        filtered_tags: Default::default(),
        formulas: None,
        indent: None,
        tag_inputs: Default::default(),
        lenient: Default::default(),
        references: BTreeMap::new(),
        body_hash: String::new(),
        source_hash: String::new(),
        content_hash: String::new(),
        post_type,
    }
}

pub fn id(member: &Member) -> Result<String> {
    let id = composed(member.text()?);
    let is_path_trick = id.split('/').any(|part| matches!(part, "." | ".."));
    if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) || is_path_trick {
        return Err(member
            .must_be(&format!("one line of up to {MAX_ID_BYTES} bytes"))
            .hint("use a short name, such as `green-tea`"));
    }
    Ok(id)
}

/// With composed accents, and single spaces for all line breaks, control characters and runs of blanks.
pub fn one_line(text: &str) -> String {
    let words =
        text.split(|letter: char| letter == ' ' || letter.is_control()).filter(|word| !word.is_empty());
    composed(words.collect::<Vec<_>>().join(" ").trim())
}

/// As [`one_line`], with the characters for references such as `&amp;`, which exporters leave in.
pub fn prose(text: &str) -> String {
    one_line(&entities::decoded(text))
}

/// Whether WordPress could register a post type or a taxonomy under this name.
pub fn is_wordpress_name(name: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

pub fn cut_short(member: &Member) -> Problem {
    member
        .problem(format!(
            "`{}` is cut short: YAML drops what follows ` #`, and a first word with `!` or `&`",
            member.key
        ))
        .hint("put the text in quotes")
}

/// The title, and whether it is the body's first heading.
fn title(keys: &mut Keys, name: &str, body: &str) -> (String, bool) {
    let member = keys.take_any("title");
    keys.notes.errors.extend(member.iter().filter(|member| member.is_cut).map(cut_short));
    // `title: Null` is a word.
    let given = member.as_ref().filter(|member| !matches!(member.scalar(), Some("" | "~")));
    if let Some(member) = given {
        return (keys.notes.keep(member.text()).map(prose).unwrap_or_default(), false);
    }
    if let Some(title) = heading::first(body).and_then(|heading| heading.title()) {
        return (title, true);
    }
    let words = one_line(&layout::undated(name).replace(['-', '_'], " "));
    let mut letters = words.chars();
    let title = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let warning = Problem::new(format!("there is no `title`, so the file's name gives one: {title}"));
    keys.notes.warnings.push(warning.at_line(member.map_or(1, |member| member.line)).hint("add a `title`"));
    (title, false)
}

fn slug(keys: &mut Keys, explicit_id: Option<&str>, default_id: &str, post_type: &str) -> String {
    let from_id = |id: &str| {
        let parts: Vec<_> = id.split('/').filter(|&part| part != "_posts").map(layout::undated).collect();
        slugify(&parts.join("-"))
    };
    let given =
        keys.read(Field::Slug.describe().keys, |member| Ok(Some((slugify(member.text()?), member.line))));
    let (slug, line) = given.unwrap_or_else(|| {
        // Exporters write WordPress's own number as the `id`.
        let id = explicit_id.filter(|id| !id.bytes().all(|byte| byte.is_ascii_digit()));
        (from_id(id.unwrap_or(default_id)), 1)
    });
    let cause = match slug.as_str() {
        "" => "nothing is left of the slug in WordPress's form".into(),
        _ if is_reserved(&slug, post_type) => {
            format!("WordPress reserves the slug `{slug}`, and would make it `{slug}-2`")
        }
        _ => return slug,
    };
    keys.notes.errors.push(Problem::new(cause).at_line(line).hint("set `slug` to a few words"));
    slug
}

/// To Hugo, `type` picks a layout; `post_type` is always WordPress's.
fn post_type(member: &Member) -> Result<Option<String>> {
    let name = member.scalar().unwrap_or_default().to_lowercase();
    let may_be_layout = member.key.eq_ignore_ascii_case("type");
    match name.as_str() {
        "posts" | "pages" => Ok(Some(name.trim_end_matches('s').into())),
        "blog" if may_be_layout => Ok(None),
        "attachment" | "revision" | "nav_menu_item" => Err(member
            .problem(format!("a Markdown file cannot be of the type `{name}`"))
            .hint("use `post`, `page` or a custom type")),
        _ if is_wordpress_name(&name, 20) => Ok(Some(name)),
        _ if may_be_layout => Ok(None),
        _ => Err(member.must_be("a post type's name").hint("use up to 20 letters, digits, `_` and `-`")),
    }
}

fn excerpt(keys: &mut Keys) -> Option<String> {
    let (text, warning) = keys.read(Field::Excerpt.describe().keys, |member| {
        let is_switch = matches!(&member.value, Value::Bare(text) if text == "true" || text == "false");
        Ok(member
            .scalar()
            .filter(|_| !is_switch)
            .map(|text| (prose(text), member.is_cut.then(|| cut_short(member)))))
    })?;
    keys.notes.warnings.extend(warning);
    Some(text)
}

fn author(keys: &mut Keys) -> Option<String> {
    let (name, warning) = keys.read(Field::Author.describe().keys, |member| {
        let mut names = member.items().filter_map(|item| item.scalar_or(&["login", "name", "display_name"]));
        Ok(names.next().filter(|_| member.flag().is_none()).map(|name| {
            let cause = || format!("a WordPress post has one author, so only `{name}` is used");
            (one_line(name), names.next().map(|_| member.problem(cause())))
        }))
    })?;
    keys.notes.warnings.extend(warning);
    Some(name)
}

/// A map of front matter as JSON, without the members that are empty.
pub fn object(fields: &[Member]) -> Result<BTreeMap<String, Json>> {
    let mut object = BTreeMap::new();
    for member in fields {
        if object.insert(member.key.clone(), json(member)?).is_some() {
            return Err(member
                .problem(format!("`{}` is given twice", member.key))
                .hint("keep one of the two"));
        }
    }
    object.retain(|_, value| !value.is_null());
    Ok(object)
}

/// A bare value is a number or a switch only if JSON spells it the same way: `007` and `1.10` stay text.
fn json(member: &Member) -> Result<Json> {
    Ok(match &member.value {
        Value::Bare(_) if member.is_empty() => Json::Null,
        Value::Bare(text) => {
            let typed = text.parse::<Json>().ok().map(|value| (value.to_string(), value));
            typed
                .filter(|(spelled, _)| spelled == text)
                .map_or_else(|| text.as_str().into(), |(_, value)| value)
        }
        Value::Quoted(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect::<Result<_>>()?,
        Value::Map(fields) => Json::Object(object(fields)?.into_iter().collect()),
    })
}
