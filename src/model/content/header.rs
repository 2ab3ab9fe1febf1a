//! Front matter to a post's fields.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::keys::Keys;
use super::slug::{is_reserved, slugify};
use super::{Post, layout, schedule, terms};
use crate::model::config::Config;
use crate::model::document::{Field, Value};
use crate::support::files::composed;
use crate::support::path::{extension, name_of};
use crate::support::problem::{Problem, Result};

const MAX_ID_BYTES: usize = 200;

/// A post without its body, image, parent and hashes, which need other files.
pub fn read(keys: &mut Keys, path: &str, config: &Config) -> Post {
    let default_id = layout::default_id(path, config);
    let name = name_of(&default_id);
    let explicit_id = keys.read(&["id"], |field| id(field).map(Some));
    let post_type = keys.read(&["posttype", "type"], post_type).unwrap_or_else(|| "post".into());
    let schedule = schedule::read(keys, name, config.timezone);
    Post {
        slug: slug(keys, explicit_id.as_deref(), &default_id, &post_type),
        title: title(keys, name),
        id_is_explicit: explicit_id.is_some(),
        id: explicit_id.unwrap_or(default_id),
        path: path.into(),
        post_type,
        timing: schedule.timing,
        timing_line: schedule.line,
        status: schedule.status,
        is_protected: keys.read(&["protected"], |field| Ok(field.flag())).unwrap_or(false),
        sites: schedule::sites(keys, config),
        excerpt: excerpt(keys),
        author: author(keys),
        parent: None,
        sticky: keys.read(&["sticky"], sticky).unwrap_or(false),
        template: keys.read(&["template"], |field| Ok(template(field))),
        comments: keys.read(&["comments", "commentstatus"], |field| Ok(is_open(field))),
        pings: keys.read(&["pings", "pingstatus"], |field| Ok(is_open(field))),
        terms: terms::read(keys, layout::is_jekyll_post(path)),
        meta: keys.read(&["meta"], |field| field.map().map(object).transpose()).unwrap_or_default(),
        image: None,
        filtered_tags: Default::default(),
        indent: None,
        references: BTreeMap::new(),
        body_hash: String::new(),
        source_hash: String::new(),
        content_hash: String::new(),
    }
}

pub fn id(field: &Field) -> Result<String> {
    let id = composed(field.text()?);
    let is_path_trick = id.split('/').any(|part| matches!(part, "." | ".."));
    if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) || is_path_trick {
        return Err(field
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

/// Whether WordPress could register a post type or a taxonomy under this name.
pub fn is_wordpress_name(name: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

fn cut_short(field: &Field) -> Problem {
    field
        .problem(format!(
            "`{}` is cut short: YAML drops what follows ` #`, and a first word with `!` or `&`",
            field.key
        ))
        .hint("put the text in quotes")
}

fn title(keys: &mut Keys, name: &str) -> String {
    let field = keys.take_any("title");
    keys.notes.errors.extend(field.iter().filter(|field| field.is_cut).map(cut_short));
    // `title: Null` is a word.
    let given = field.as_ref().filter(|field| !matches!(field.scalar(), Some("" | "~")));
    if let Some(field) = given {
        return keys.notes.keep(field.text()).map(one_line).unwrap_or_default();
    }
    let words = one_line(&layout::undated(name).replace(['-', '_'], " "));
    let mut letters = words.chars();
    let title = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let warning = Problem::new(format!("there is no `title`, so the file's name gives one: {title}"));
    keys.notes.warnings.push(warning.at_line(field.map_or(1, |field| field.line)).hint("add a `title`"));
    title
}

fn slug(keys: &mut Keys, explicit_id: Option<&str>, default_id: &str, post_type: &str) -> String {
    let from_id = |id: &str| {
        let parts: Vec<_> = id.split('/').filter(|&part| part != "_posts").map(layout::undated).collect();
        slugify(&parts.join("-"))
    };
    let given = keys.read(&["slug"], |field| Ok(Some((slugify(field.text()?), field.line))));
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
fn post_type(field: &Field) -> Result<Option<String>> {
    let name = field.scalar().unwrap_or_default().to_lowercase();
    let may_be_layout = field.key.eq_ignore_ascii_case("type");
    match name.as_str() {
        "posts" | "pages" => Ok(Some(name.trim_end_matches('s').into())),
        "blog" if may_be_layout => Ok(None),
        "attachment" | "revision" | "nav_menu_item" => Err(field
            .problem(format!("a Markdown file cannot be of the type `{name}`"))
            .hint("use `post`, `page` or a custom type")),
        _ if is_wordpress_name(&name, 20) => Ok(Some(name)),
        _ if may_be_layout => Ok(None),
        _ => Err(field.must_be("a post type's name").hint("use up to 20 letters, digits, `_` and `-`")),
    }
}

fn excerpt(keys: &mut Keys) -> Option<String> {
    let (text, warning) = keys.read(&["excerpt", "description", "summary"], |field| {
        let is_switch = matches!(&field.value, Value::Bare(text) if text == "true" || text == "false");
        Ok(field
            .scalar()
            .filter(|_| !is_switch)
            .map(|text| (one_line(text), field.is_cut.then(|| cut_short(field)))))
    })?;
    keys.notes.warnings.extend(warning);
    Some(text)
}

fn author(keys: &mut Keys) -> Option<String> {
    let (name, warning) = keys.read(&["author", "authors"], |field| {
        let mut names = field.items().filter_map(|item| item.scalar_or(&["login", "name", "display_name"]));
        Ok(names.next().filter(|_| field.flag().is_none()).map(|name| {
            let cause = || format!("a WordPress post has one author, so only `{name}` is used");
            (one_line(name), names.next().map(|_| field.problem(cause())))
        }))
    })?;
    keys.notes.warnings.extend(warning);
    Some(name)
}

/// Hexo's themes rank pinned posts by a number.
fn sticky(field: &Field) -> Result<Option<bool>> {
    let ranked = || field.scalar()?.parse::<i64>().ok().map(|rank| rank > 0);
    field.flag().or_else(ranked).map(Some).ok_or_else(|| field.must_be("true or false"))
}

/// WordPress's are PHP files or, in block themes, bare names. `page.html` is a generator's.
fn template(field: &Field) -> Option<String> {
    let name = field.scalar()?;
    let is_wordpress = matches!(extension(name).as_str(), "" | "php");
    (is_wordpress && !matches!(name, "default" | "post" | "page")).then(|| name.into())
}

fn is_open(field: &Field) -> Option<bool> {
    match field.scalar()?.to_ascii_lowercase().as_str() {
        "open" => Some(true),
        "closed" => Some(false),
        _ => field.flag(),
    }
}

fn object(fields: &[Field]) -> Result<BTreeMap<String, Json>> {
    let mut object = BTreeMap::new();
    for field in fields {
        if object.insert(field.key.clone(), json(field)?).is_some() {
            return Err(field.problem(format!("`{}` is given twice", field.key)).hint("keep one of the two"));
        }
    }
    object.retain(|_, value| !value.is_null());
    Ok(object)
}

/// A bare value is a number or a switch only if JSON spells it the same way: `007` and `1.10` stay text.
fn json(field: &Field) -> Result<Json> {
    Ok(match &field.value {
        Value::Bare(_) if field.is_empty() => Json::Null,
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
