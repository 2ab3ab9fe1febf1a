//! Pure: a file's text with the editor's changes, and git's markers where both sides changed one thing.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use similar::{DiffTag, TextDiff};

use super::Case;
use super::front_matter::FrontMatter;
use super::terms;
use crate::jobs::publish::values::Resolver;
use crate::jobs::sync::comparison::Pair;
use crate::jobs::sync::lookup::Names;
use crate::jobs::sync::{keys, naming};
use crate::model::content::{Post, Reference, split};
use crate::model::convert::merge_body;
use crate::model::fields::{self, Fields, status};
use crate::model::plan::World;
use crate::model::render::Target;
use crate::support::problem::Result;

pub struct Merge<'a> {
    pub world: World<'a>,
    pub resolver: Resolver<'a>,
    pub names: &'a Names,
    pub owners: &'a BTreeMap<u64, &'a str>,
}

impl Merge<'_> {
    /// The new text, and the fields that conflict.
    pub fn file(&self, case: &Case) -> Result<(String, Fields)> {
        let Case { post, row, sides, text, .. } = case;
        let pair = Pair::new(post, row, &self.resolver, self.world.now);
        let differing = pair.compare(&sides.theirs, &self.resolver).differing;
        let split = split(text)?;
        let mut front = FrontMatter::of(text, &split, post)?;
        let mut conflicts = Fields::new();
        for field in differing.iter().filter(|field| *field != fields::CONTENT) {
            if !self.merge_key(case, field, &mut front) {
                conflicts.insert(field.clone());
            }
        }
        if row.has_password && !post.is_protected {
            front.set(&["protected"], true.into());
        }
        let mut theirs = front.clone();
        conflicts.iter().for_each(|field| self.take_key(case, field, &mut theirs));
        let mut body = text[split.body].to_owned();
        if differing.contains(fields::CONTENT) {
            let is_clean;
            (body, is_clean) = self.body(case, &body);
            conflicts.extend((!is_clean).then(|| fields::CONTENT.to_owned()));
        }
        let head = marked(&front.written()?, &theirs.written()?);
        // A file that had no body may end at its closing fence.
        let is_unended = split.syntax.is_some() && !head.ends_with('\n') && !body.is_empty();
        Ok(([head.as_str(), if is_unended { "\n" } else { "" }, &body].concat(), conflicts))
    }

    /// Says whether the two sides could be reconciled.
    fn merge_key(&self, case: &Case, field: &str, front: &mut FrontMatter) -> bool {
        let is_down = matches!(case.row.status(), status::DRAFT | status::TRASH);
        match fields::taxonomy(field) {
            _ if !case.sides.ours.contains(field) => self.take_key(case, field, front),
            // What either side has taken down stays down.
            _ if field == fields::STATUS && is_down => self.take_key(case, field, front),
            _ if field == fields::STATUS => {}
            Some(taxonomy) => match terms::merged(self, case, field, taxonomy) {
                Some(terms) => front.set_terms(taxonomy, terms),
                None => return false,
            },
            None => return false,
        }
        true
    }

    fn take_key(&self, case: &Case, field: &str, front: &mut FrontMatter) {
        let Case { post, row, .. } = case;
        match (field, fields::taxonomy(field), field.strip_prefix(fields::META_PREFIX)) {
            (_, Some(taxonomy), _) => front.set_terms(taxonomy, terms::theirs(self, case, field, taxonomy)),
            (_, _, Some(key)) => front.set_meta(key, row.values[field].clone()),
            (fields::STATUS, ..) => front.set_status(row.status()),
            (fields::SLUG, ..) => {
                front.set_field(field, naming::readable(&naming::slugs(row, &post.post_type)[0]).into())
            }
            (fields::PARENT, ..) => {
                let parent = row.marks.get(field).parse().ok().and_then(|id| self.owners.get(&id).copied());
                front.set(&["parent"], parent.filter(|id| self.world.post(id).is_some()).into());
            }
            _ => front.set_field(field, keys::value(field, row, self.names, self.world.config.timezone)),
        }
    }

    /// The merged body, and whether it is free of conflicts.
    fn body(&self, Case { post, row, sides, base, .. }: &Case, ours: &str) -> (String, bool) {
        let sent = base.as_ref().map_or(*post, |base| &base.post);
        let resolve = |destination: &str| self.target_as_sent(sent, destination, &sides.base.links);
        let present = post.references.keys().filter_map(|it| Some((self.resolver.target(post, it)?.url, it)));
        let destinations: HashMap<_, _> = present.collect();
        let unresolve = |url: &str| destinations.get(url).map(|destination| destination.to_string());
        let html = row.values.get(fields::CONTENT).and_then(Value::as_str).unwrap_or_default();
        // The file itself keeps any mixed line ends, which a loaded body has lost.
        let base_text = base.as_ref().and_then(|base| base.other_body.as_deref()).unwrap_or(ours);
        let merged = merge_body(base_text, ours, html, &resolve, &unresolve);
        match base {
            Some(_) => (merged.markdown, merged.conflicts == 0),
            // Without a base there is no telling whose each difference is.
            None => (marked(ours, &merged.markdown), merged.markdown == ours),
        }
    }

    /// A post that was linked to may have moved since.
    fn target_as_sent(
        &self,
        sent: &Post,
        destination: &str,
        links: &BTreeMap<String, String>,
    ) -> Option<Target> {
        match sent.references.get(destination)? {
            Reference::Post { id, fragment } if links.contains_key(id) => {
                let anchor = fragment.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
                Some(Target { url: format!("{}{anchor}", links[id]), media_id: None })
            }
            _ => self.resolver.target(sent, destination),
        }
    }
}

/// Both texts in one, with markers around each run of lines that differs.
fn marked(ours: &str, theirs: &str) -> String {
    let end = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    let (ours, theirs) =
        (Vec::from_iter(ours.split_inclusive('\n')), Vec::from_iter(theirs.split_inclusive('\n')));
    let side = |lines: &[&str]| match lines.concat() {
        text if text.is_empty() || text.ends_with('\n') => text,
        text => text + end,
    };
    let diff = TextDiff::configure().diff_slices(&ours, &theirs);
    let runs = diff.ops().iter().map(|op| match op.as_tag_tuple() {
        (DiffTag::Equal, same, _) => ours[same].concat(),
        (_, old, new) => {
            format!(
                "<<<<<<< git{end}{}======={end}{}>>>>>>> WordPress{end}",
                side(&ours[old]),
                side(&theirs[new])
            )
        }
    });
    runs.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_stand_on_lines_of_their_own() {
        assert_eq!(marked("a\nb", "a\nb"), "a\nb");
        assert_eq!(
            marked("a\r\nb", "a\r\nc"),
            "a\r\n<<<<<<< git\r\nb\r\n=======\r\nc\r\n>>>>>>> WordPress\r\n"
        );
    }
}
