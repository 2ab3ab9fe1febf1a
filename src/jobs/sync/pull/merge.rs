//! Pure: a file's text with the editor's changes, and git's markers where both sides changed one thing.

use std::collections::{BTreeMap, HashMap};

use similar::{DiffTag, TextDiff};

use super::Case;
use super::front_matter::FrontMatter;
use super::terms;
use crate::jobs::sync::keys;
use crate::jobs::sync::lookup::Names;
use crate::model::content::{Post, Reference, names_file};
use crate::model::convert::{self, Merged, Unfilled, merge_tagged};
use crate::model::fields::{Field, Fields, Mark, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::plan::Composer;
use crate::model::plan::World;
use crate::model::render::Target;
use crate::model::site::slug;
use crate::model::verify::Pair;
use crate::model::verify::keeping;
use crate::support::files::Files;
use crate::support::problem::Result;

pub struct Merge<'a> {
    pub world: World<'a>,
    pub files: &'a dyn Files,
    pub composer: Composer<'a>,
    pub names: &'a Names,
    pub owners: &'a BTreeMap<RowId, &'a PostId>,
}

/// Both sides have changed a field, each in its own way.
struct Conflicting;

impl Merge<'_> {
    /// Saving a post in wp-admin respells its body, whatever was edited. If the site still shows the body
    /// that both sides started from, the editor has not changed it.
    pub fn overlook_respelling(&self, case: &mut Case) {
        let mark = case.sides.base.file.get(&Field::Content).clone();
        let is_unchanged = match (&mark, &case.base) {
            (Mark::Merged(look), _) => convert::look(case.row.html(&Field::Content)) == look.as_str(),
            (_, Some(base)) => {
                let own = || Some(&case.text[case.post.split(&case.text).ok()?.body]);
                let body = base.other_body.as_deref().or_else(own);
                body.is_some_and(|body| self.merged(case, body, body).markdown == body)
            }
            (_, None) => false,
        };
        if is_unchanged {
            case.sides.theirs.remove(&Field::Content);
            if let (Mark::Unsent, Some(base)) = (mark, &case.base) {
                let incomplete = Mark::Incomplete(base.post.source_hash.as_str().into());
                case.sides.base.file.set(&Field::Content, incomplete);
            }
        }
    }

    /// The new text, and the fields that conflict.
    pub fn file(&self, case: &Case) -> Result<(String, Fields)> {
        let Case { post, row, sides, text, .. } = case;
        let pair = Pair::new(post, row, &self.composer, self.world.now);
        let mut differing = pair.compare(&sides.theirs, &self.composer).differing();
        // A draft before its slot is as the file has it, unless an editor has taken it off the schedule.
        let is_withdrawn = sides.base.is_scheduled()
            && row.status() == Status::Draft
            && post.goes_live()
            && !keeping::is_stranded(&sides.base, row);
        differing.extend((is_withdrawn && sides.theirs.contains(&Field::Status)).then_some(Field::Status));
        let split = post.split(text)?;
        let mut front = FrontMatter::of(text, &split, post)?;
        let mut conflicts = Fields::new();
        for field in differing.iter().filter(|field| **field != Field::Content) {
            if self.merge_key(case, field, &mut front).is_err() {
                conflicts.insert(field.clone());
            }
        }
        if row.has_password && !post.is_protected {
            front.set(&["protected"], true.into());
        }
        let mut theirs = front.clone();
        conflicts.iter().for_each(|field| self.take_key(case, field, &mut theirs));
        let mut body = text[split.body].to_owned();
        if differing.contains(&Field::Content) {
            body = self.body(case, &body).unwrap_or_else(|marked| {
                conflicts.insert(Field::Content);
                marked
            });
        }
        let head = marked(&front.written()?, &theirs.written()?);
        // A file that had no body may end at its closing fence.
        let is_unended = split.syntax.is_some() && !head.ends_with('\n') && !body.is_empty();
        Ok(([head.as_str(), if is_unended { "\n" } else { "" }, &body].concat(), conflicts))
    }

    fn merge_key(&self, case: &Case, field: &Field, front: &mut FrontMatter) -> Result<(), Conflicting> {
        let is_down = matches!(case.row.status(), Status::Draft | Status::Trash);
        match field.taxonomy() {
            _ if *field == Field::Status && case.sides.is_publish_in_doubt => return Err(Conflicting),
            _ if !case.sides.ours.contains(field) => self.take_key(case, field, front),
            // What either side has taken down stays down.
            _ if *field == Field::Status && is_down => self.take_key(case, field, front),
            _ if *field == Field::Status => {}
            Some(taxonomy) => {
                front.set_terms(taxonomy, terms::merged(self, case, field, taxonomy).ok_or(Conflicting)?)
            }
            None => return Err(Conflicting),
        }
        Ok(())
    }

    /// Gives the file the site's value of a field.
    fn take_key(&self, case: &Case, field: &Field, front: &mut FrontMatter) {
        let Case { post, row, .. } = case;
        match (field, field.taxonomy()) {
            (_, Some(taxonomy)) => front.set_terms(taxonomy, terms::theirs(self, case, field, taxonomy)),
            (Field::Meta(key), _) => front.set_meta(key, row.value(field).clone()),
            (Field::Status, _) => front.set_status(row.status()),
            (Field::Slug, _) => {
                front.set_field(field, slug::readable(&slug::for_file(row, &post.post_type)[0]).into())
            }
            (Field::Parent, _) => {
                let parent = row.marks.parent().and_then(|id| self.owners.get(&id).copied());
                front.set_field(
                    field,
                    parent.filter(|id| self.world.post(id).is_some()).map(PostId::as_str).into(),
                );
            }
            _ => {
                let value = keys::value(field, row, self.names, self.world.config.timezone);
                value.into_iter().for_each(|value| front.set_field(field, value));
            }
        }
    }

    /// The merged body. The error is the body with git's markers in it.
    fn body(&self, case: &Case, ours: &str) -> Result<String, String> {
        // The file itself keeps any mixed line ends, which a loaded body has lost.
        let base_text = case.base.as_ref().and_then(|base| base.other_body.as_deref()).unwrap_or(ours);
        let Merged { markdown, conflicts } = self.merged(case, base_text, ours);
        let as_sent = |destination: &str| {
            self.target_as_sent(&case.base.as_ref()?.post, destination, &case.sides.base.links)
        };
        let expanded = |body: &str| case.post.tag_inputs.expand(body).markdown.into_owned();
        match case.base {
            Some(_)
                if conflicts == 0
                    && convert::loses_withheld_link(&expanded(ours), &expanded(&markdown), &as_sent) =>
            {
                Err(marked(ours, &markdown))
            }
            Some(_) if conflicts == 0 => Ok(markdown),
            Some(_) => Err(markdown),
            None if markdown == ours => Ok(markdown),
            // Without a base there is no telling whose each difference is.
            None => Err(marked(ours, &markdown)),
        }
    }

    /// `ours` with the changes that turn `base_text` into the site's body.
    fn merged(&self, case: &Case, base_text: &str, ours: &str) -> Merged {
        let Case { post, row, sides, base, .. } = case;
        let (sent, unfilled) = (base.as_ref().map_or(*post, |base| &base.post), unfilled(case));
        let resolve = |destination: &str| match unfilled.has(destination) {
            true => None,
            false => self.target_as_sent(sent, destination, &sides.base.links),
        };
        let filled = post.references.keys().filter(|it| !unfilled.has(it));
        let present = filled.filter_map(|it| Some((self.composer.target(post, it)?, it.as_str())));
        let destinations: HashMap<_, _> =
            present.flat_map(|(target, it)| target.into_addresses().map(move |url| (url, it))).collect();
        let unresolve =
            |url: &str| unfilled.destination(url).or(destinations.get(url).copied()).map(str::to_owned);
        let is_file =
            |destination: &str, usage| names_file(self.files, self.world.config, destination, usage);
        merge_tagged(
            &sent.tag_inputs,
            base_text,
            ours,
            row.html(&Field::Content),
            (&resolve, &unresolve),
            sent.math(),
            &is_file,
        )
    }

    /// A post that was linked to may have moved since.
    fn target_as_sent(
        &self,
        sent: &Post,
        destination: &str,
        links: &BTreeMap<PostId, String>,
    ) -> Option<Target> {
        match sent.references.get(destination)? {
            Reference::Post { id, .. } if links.get(id).is_some_and(String::is_empty) => {
                Some(Target::withheld())
            }
            Reference::Post { id, fragment } if links.contains_key(id) => {
                let anchor = fragment.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
                Some(Target::new(format!("{}{anchor}", links[id]), None))
            }
            _ => self.composer.target(sent, destination),
        }
    }
}

/// The paths that the site's body has as the file writes them, or wrote them when it was sent.
fn unfilled<'a>(Case { post, row, base, .. }: &'a Case) -> Unfilled<'a> {
    let versions = base.iter().map(|base| &base.post).chain([*post]);
    Unfilled::find(row.html(&Field::Content), versions.flat_map(|version| version.references.keys()))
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
