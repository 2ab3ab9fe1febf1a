//! Decides which of a row's changes are drift, and words them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::addresses::Moves;
use super::{Comparison, Likeness, Pair, compare, proof};
use crate::model::content::Timing;
use crate::model::fields::{self, Field, Fields, Mark, Marks};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Evidence, Reason};
use crate::model::plan::{Composed, Composer, World, wanted};
use crate::model::site::{Directory, Row};
use crate::support::diff;

/// A post whose row differs from its binding in these fields.
pub struct ChangedRow {
    pub post: PostId,
    pub row: Row,
    pub fields: Fields,
}

pub type TermNames = BTreeMap<(Field, RowId), String>;

#[derive(Default)]
pub struct Ruling {
    /// The binding with the changes that the file also asks for, and a sentence that says so.
    pub agreement: Option<(Binding, String)>,
    /// The evidence of the other changes.
    pub drift: Option<Evidence>,
}

impl ChangedRow {
    /// The permalink to record. While the status is in dispute, the recorded one stands.
    pub fn link(&self, binding: &Binding) -> Option<String> {
        self.row.link.clone().filter(|_| binding.is_live()).or_else(|| binding.link.clone())
    }

    /// Takes out the changes that are the site's own doing: moved addresses, and the default category on a
    /// post that has none. Gives the binding with those, and a sentence that says so.
    pub fn take_harmless(
        &mut self,
        world: &World,
        directory: &Directory,
        moves: &Moves,
    ) -> Option<(Binding, String)> {
        let history = world.ledger.history(&self.post);
        let mut binding = history.binding()?.clone();
        let is_harmless = |field: &Field| match binding.stored.get(field) {
            Mark::Unset => *field == Field::Categories && directory.has_default_category(&self.row),
            recorded => moves.explain(field, &self.row, recorded, world.post(&self.post), world.ledger),
        };
        let harmless: Fields = self.fields.extract_if(.., is_harmless).collect();
        binding.stored.update(&self.row.marks.only(&harmless));
        if harmless.contains(&Field::Content) {
            binding.links.values_mut().for_each(|address| *address = moves.moved(address));
        }
        let detail = format!("the site itself has adjusted its {}", fields::listed(&harmless));
        // An observation would end the hold on an altered write, which stands until the file changes.
        let hash = world.post(&self.post).map(|post| &post.content_hash);
        let is_held =
            history.altered().is_some_and(|it| hash.is_none_or(|hash| *hash == it.about.content_hash));
        (!harmless.is_empty() && !history.has_open_operation() && !is_held).then_some((binding, detail))
    }

    /// A change is no drift if the file has come to ask for the same.
    pub fn rule(&self, world: &World, composer: &Composer, names: &TermNames) -> Ruling {
        let (history, seen) = (world.ledger.history(&self.post), &self.row.marks);
        let Some(binding) = history.binding() else { return Ruling::default() };
        let pair = world.content.posts.get(&self.post).map(|post| Pair {
            post,
            slot: wanted::instant(post, history, world.now),
            row: &self.row,
            now: world.now,
        });
        // A file that cannot be read asks for nothing new.
        let file = pair.map_or_else(|| binding.file.clone(), |pair| pair.file_marks(composer));
        let comparison = pair.map(|pair| pair.compare(&self.fields, composer));
        let mut agreed =
            Fields::from_iter(comparison.iter().flat_map(|it| it.fields_that_are(Likeness::Identical)));
        if self.fields.contains(&Field::Status) && compare::went_live(binding, seen) {
            agreed.insert(Field::Status);
        }
        let ours = comparison.map(|Comparison { composed, .. }| composed).unwrap_or_default();
        let disputed = &self.fields - &agreed;
        let lines =
            disputed.iter().flat_map(|field| describe(field, &binding.stored, &ours, &self.row, names));
        let mut filed = file.only(&disputed);
        // Until a record fixes it, `slot: now` stands for another date in every run.
        if pair.is_some_and(|pair| pair.post.timing == Timing::Now) {
            filed.remove(&Field::Date);
        }
        if let Some(pair) = pair.filter(|_| disputed.contains(&Field::Status)) {
            filed.set(&Field::Status, pair.post.status_at(world.now).into());
        }
        let drift = (!disputed.is_empty()).then(|| Evidence {
            detail: Some(Vec::from_iter(lines).join("\n")),
            seen: seen.only(&disputed),
            file: filed,
            ..Evidence::new(Reason::Drift)
        });
        let agreement = (!agreed.is_empty() && !history.has_open_operation()).then(|| {
            let detail = format!("the site's {} came to match the file", fields::listed(&agreed));
            (self.with_agreed(binding, &agreed, &file, ours), detail)
        });
        Ruling { agreement, drift }
    }

    fn with_agreed(&self, binding: &Binding, agreed: &Fields, file: &Marks, ours: Composed) -> Binding {
        let Row { marks, link, modified, .. } = &self.row;
        let mut binding = Binding { link: link.clone(), modified: modified.clone(), ..binding.clone() };
        binding.stored.update(&marks.only(agreed));
        binding.file.update(&file.only(agreed));
        if agreed.contains(&Field::Content) {
            binding.links = ours.links;
        }
        binding
    }
}

fn describe(field: &Field, recorded: &Marks, ours: &Composed, row: &Row, names: &TermNames) -> Vec<String> {
    if field.taxonomy().is_some() {
        let name = |id| names.get(&(field.clone(), id)).cloned().unwrap_or(format!("(deleted term {id})"));
        let list = |mark: &Mark| {
            let new = matches!(mark, Mark::AndNewTerms(_)).then(|| "(terms that the site lacks)".to_owned());
            Vec::from_iter(mark.ids().map(name).chain(new)).join(", ")
        };
        let lines = diff::excerpt(&list(recorded.get(field)), &list(row.marks.get(field)));
        return [format!("{field}:")].into_iter().chain(lines).collect();
    }
    // Of prose the ledger keeps only a hash, so the file stands in for what was recorded.
    match field.is_prose() {
        true => proof::difference(field, ours.values.get(field).unwrap_or(&Value::Null), row),
        false => proof::difference(field, &recorded.get(field).text().into(), row),
    }
}
