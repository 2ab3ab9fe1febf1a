//! Pure: changes a field under whichever key the file has for it.

use serde_json::{Map, Value};

use crate::model::content::{self, DRAFT_SWITCHES, Post, Split, Timing};
use crate::model::convert;
use crate::model::document::{self, Member};
use crate::model::fields::{Field, Status};
use crate::support::problem::Result;

#[derive(Clone)]
pub struct FrontMatter<'a> {
    text: &'a str,
    split: Split,
    post: &'a Post,
    fields: Vec<Member>,
    /// By key, as the file spells it. Null removes the key.
    changes: Vec<(String, Value)>,
}

impl<'a> FrontMatter<'a> {
    pub fn of(text: &'a str, split: &Split, post: &'a Post) -> Result<Self> {
        Ok(Self { text, split: split.clone(), post, fields: split.fields(text)?, changes: Vec::new() })
    }

    /// All of the file before its body.
    pub fn written(&self) -> Result<String> {
        let (text, Split { syntax, front_matter, body }) = (self.text, &self.split);
        let changes: Vec<_> = self.changes.iter().map(|(key, value)| (key.as_str(), value.clone())).collect();
        let edited = match syntax {
            _ if changes.is_empty() => return Ok(text[..body.start].to_owned()),
            Some(syntax) => convert::set_keys(&text[front_matter.clone()], *syntax, &changes)?,
            None if text.contains("\r\n") => convert::yaml(&changes).replace('\n', "\r\n"),
            None => convert::yaml(&changes),
        };
        // With a `title`, a heading that stood for it would become part of the body.
        let has_title = changes.iter().any(|(key, _)| key.eq_ignore_ascii_case("title"));
        let end = if has_title { content::split(text)?.body.start } else { body.start };
        Ok([&text[..front_matter.start], &edited, &text[front_matter.end..end]].concat())
    }

    pub fn set_field(&mut self, field: &Field, value: Value) {
        let is_timed =
            *field == Field::Date && self.post.timing != Timing::Undated && self.post.timing_line > 1;
        let timing =
            self.fields.iter().find(|it| is_timed && it.line == self.post.timing_line && !is(it, "path"));
        match timing {
            Some(timing) => self.changes.push((timing.key.clone(), value)),
            None if *field == Field::Image => self.set_image(value),
            None if let (map, Some(key)) = field.name_parts() => self.set_member(map, key, value),
            None => self.set(field.describe().keys, value),
        }
    }

    /// The old image's texts go with it, and a theme's cover must not take its place.
    fn set_image(&mut self, value: Value) {
        self.set(content::ALT_KEYS, Value::Null);
        self.set(content::CAPTION_KEYS, Value::Null);
        let has_cover = content::THEMES_COVER_KEYS.iter().any(|key| self.find(key).is_some());
        self.set(
            Field::Image.describe().keys,
            if value.is_null() && has_cover { false.into() } else { value },
        );
    }

    /// Sets a key under `seo` or `acf`, as the file spells it.
    fn set_member(&mut self, map: &str, key: &str, value: Value) {
        let members = self.find(map).and_then(Member::map).unwrap_or_default();
        let spelled = members.iter().find(|it| it.key == key).or(members.iter().find(|it| is(it, key)));
        let key = spelled.map_or(key, |member| &member.key).to_owned();
        self.set_inner(map, content::object(members).unwrap_or_default().into_iter().collect(), &key, value);
    }

    /// Sets the first of these keys that the file has, else the first. Null removes them all.
    pub fn set(&mut self, spellings: &[&str], value: Value) {
        let mut present: Vec<_> =
            spellings.iter().filter_map(|name| Some(self.find(name)?.key.clone())).collect();
        if !value.is_null() {
            present.push(spellings[0].to_owned());
            present.truncate(1);
        }
        self.changes.extend(present.into_iter().map(|key| (key, value.clone())));
    }

    pub fn set_status(&mut self, status: Status) {
        if matches!(status, Status::Draft | Status::Trash) {
            return self.set(&["draft"], true.into());
        }
        for (name, keeps_back) in DRAFT_SWITCHES {
            if self.find(name).and_then(Member::flag) == Some(keeps_back) {
                self.set(&[name], Value::Null);
            }
        }
        let stated = self.find("status").and_then(Member::scalar).unwrap_or_default().to_lowercase();
        match status {
            Status::Private | Status::Pending => self.set(&["status"], status.name().into()),
            _ if matches!(Status::named(&stated), Status::Private | Status::Pending | Status::Draft) => {
                self.set(&["status"], Value::Null);
            }
            _ => {}
        }
    }

    pub fn set_meta(&mut self, key: &str, value: Value) {
        let value = if value == "" { Value::Null } else { value };
        self.set_inner("meta", self.post.meta.clone().into_iter().collect(), key, value);
    }

    /// Names that stay keep their order.
    pub fn set_terms(&mut self, taxonomy: &str, mut names: Vec<String>) {
        let spellings: &[&str] = match taxonomy {
            "tags" => &["tags", "tag", "post_tag"],
            "categories" => &["categories", "category"],
            _ => &[taxonomy],
        };
        let is_list = |field: &&Member| spellings.iter().any(|name| is(field, name));
        let nested = self.find("taxonomies").and_then(Member::map).unwrap_or_default().to_vec();
        let is_built_in = spellings.len() > 1;
        let top: Vec<_> = self.fields.iter().filter(is_list).filter(|_| is_built_in).cloned().collect();
        let inner = nested.iter().find(is_list);
        let items = top.iter().chain(inner).flat_map(Member::items).filter_map(Member::scalar);
        let listed: Vec<_> =
            items.flat_map(|item| [item].into_iter().chain(item.split(',').map(str::trim))).collect();
        names.sort_by_key(|name| listed.iter().position(|item| item == name).unwrap_or(usize::MAX));
        // The whole list goes under one key.
        let mut value = Some(names).filter(|names| !names.is_empty());
        for field in &top {
            self.changes.push((field.key.clone(), value.take().into()));
        }
        if inner.is_some() || !is_built_in {
            let others = nested.iter().map(|field| (field.key.clone(), json(field))).collect();
            self.set_inner("taxonomies", others, inner.map_or(taxonomy, |inner| &inner.key), value.into());
        } else if value.is_some() {
            self.set(spellings, value.into());
        }
    }

    /// Sets one key of a map that has `entries` in the file.
    fn set_inner(&mut self, map: &str, entries: Map<String, Value>, key: &str, value: Value) {
        let earlier = self.changes.extract_if(.., |(name, _)| name.eq_ignore_ascii_case(map)).last();
        let mut entries =
            earlier.map_or(entries, |(_, value)| value.as_object().cloned().unwrap_or_default());
        entries.insert(key.to_owned(), value);
        entries.retain(|_, value| !value.is_null());
        self.set(&[map], Some(entries).filter(|entries| !entries.is_empty()).into());
    }

    fn find(&self, name: &str) -> Option<&Member> {
        self.fields.iter().find(|field| is(field, name))
    }
}

/// Keys are read without regard to case and punctuation.
fn is(field: &Member, name: &str) -> bool {
    let letters = |key: &str| key.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    letters(&field.key) == letters(name)
}

fn json(field: &Member) -> Value {
    match &field.value {
        document::Value::List(items) => items.iter().map(json).collect(),
        _ => field.scalar().filter(|_| !field.is_empty()).into(),
    }
}
