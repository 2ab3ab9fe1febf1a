//! Decides which of a post's changes on the site are drift, and words them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::proof;
use super::values::{Resolved, Resolver};
use crate::io::wordpress::SitePost;
use crate::model::content::Post;
use crate::model::fields::{self, Fields, Marks};
use crate::model::ledger::{Binding, Evidence, Reason};
use crate::model::plan::{World, compare, wanted};

/// A post whose row differs from its binding in these fields.
pub(super) struct Drifted {
    pub post: String,
    pub row: SitePost,
    pub fields: Fields,
}

/// By field and id.
pub(super) type TermNames = BTreeMap<(String, String), String>;

#[derive(Default)]
pub(super) struct Ruling {
    /// The binding with the changes that the file also asks for, and why it moved on.
    pub agreement: Option<(Binding, String)>,
    /// Of the other changes.
    pub dispute: Option<Evidence>,
}

impl Drifted {
    pub fn weigh(
        &self,
        post: Option<&Post>,
        world: &World,
        resolver: &Resolver,
        names: &TermNames,
    ) -> Ruling {
        let (history, seen) = (world.ledger.history(&self.post), &self.row.marks);
        let Some(binding) = history.binding() else { return Ruling::default() };
        let slot = post.and_then(|post| wanted::instant(post, history, world.now));
        let file = post.map(|post| wanted::file_marks(post, slot, world.ledger)).unwrap_or_default();
        let ours = post.and_then(|post| resolver.resolve(post, slot, &self.fields).ok()).unwrap_or_default();
        let is_due = |post: &&Post| !wanted::goes_live(post) || slot.is_some_and(|slot| slot <= world.now);
        let is_as_filed = |field: &str| match (field, ours.values.get(field)) {
            (fields::STATUS, _) => {
                compare::went_live(binding, seen)
                    || post.filter(is_due).map(wanted::named_status) == Some(seen.get(field))
            }
            (_, Some(value)) => {
                ours.file.get(field) == file.get(field) && fields::mark(field, value) == seen.get(field)
            }
            (_, None) => false,
        };
        let (agreed, disputed): (Vec<&str>, Vec<&str>) =
            self.fields.iter().map(String::as_str).partition(|field| is_as_filed(field));
        let lines =
            disputed.iter().flat_map(|field| describe(field, &binding.stored, &ours, &self.row, names));
        let dispute = (!disputed.is_empty()).then(|| Evidence {
            detail: Some(Vec::from_iter(lines).join("\n")),
            seen: seen.only(disputed.iter().copied()),
            file: file.only(disputed.iter().copied()),
            ..Evidence::new(Reason::Drift)
        });
        let agreement = (!agreed.is_empty() && !history.has_open_operation()).then(|| {
            let detail = format!("the site's {} came to match the file", agreed.join(", "));
            (self.moved_on(binding, &agreed, &file, ours), detail)
        });
        Ruling { agreement, dispute }
    }

    fn moved_on(&self, binding: &Binding, agreed: &[&str], file: &Marks, ours: Resolved) -> Binding {
        let SitePost { marks, link, modified, .. } = &self.row;
        let mut binding = Binding { link: link.clone(), modified: modified.clone(), ..binding.clone() };
        binding.stored.update(&marks.only(agreed.iter().copied()));
        binding.file.update(&file.only(agreed.iter().copied()));
        if agreed.contains(&fields::CONTENT) {
            binding.links = ours.links;
        }
        binding
    }
}

fn describe(
    field: &str,
    recorded: &Marks,
    ours: &Resolved,
    row: &SitePost,
    names: &TermNames,
) -> Vec<String> {
    if fields::taxonomy(field).is_some() {
        let name = |id: &str| {
            names.get(&(field.to_owned(), id.to_owned())).cloned().unwrap_or(format!("(deleted term {id})"))
        };
        let list =
            |marks: &Marks| Vec::from_iter(marks.get(field).split_terminator(',').map(name)).join(", ");
        return [format!("{field}:")]
            .into_iter()
            .chain(crate::support::diff::excerpt(&list(recorded), &list(&row.marks)))
            .collect();
    }
    // Of prose the ledger keeps only a hash, so the file stands in for what was recorded.
    match fields::is_html(field) || fields::is_meta(field) {
        true => proof::difference(field, ours.values.get(field).unwrap_or(&Value::Null), row),
        false => proof::difference(field, &recorded.get(field).into(), row),
    }
}
