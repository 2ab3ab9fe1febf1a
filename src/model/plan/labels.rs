//! What the plugin is to say of each post in wp-admin. No label depends on whether its post is live, since the
//! site knows that better. A label also tells the plugin when to take its post down.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::{Conflicts, Hold, Stop, Wait, World, conflicts};
use crate::model::ids::{PostId, RowId};
use crate::support::hash::digest;

const MARK_LENGTH: usize = 16;
/// In the mark of a label that has the plugin take its post down, this comes before the time.
const EXPIRY: char = '@';

/// The mark of each labelled row.
pub type LabelMarks = BTreeMap<RowId, String>;

#[derive(Clone, Debug, Serialize)]
pub struct Label {
    row: RowId,
    /// Stands for the wording. An empty one removes the row's label.
    mark: String,
    #[serde(flatten)]
    wording: Option<Wording>,
}

#[derive(Clone, Debug, Serialize)]
struct Wording {
    /// By this, `slug` and `title`, the plugin tells our row from a stranger's that has its id.
    post: PostId,
    slug: String,
    title: String,
    file: String,
    /// Unix times, or 0.
    live: i64,
    expires: i64,
    /// When the plugin is to take the post down, or 0.
    takes_down: i64,
    waits_for: &'static str,
}

/// The label of every post that has both a file and a row.
pub struct Labels(Vec<Label>);

impl Label {
    pub fn row(&self) -> RowId {
        self.row
    }

    pub fn gives_expiry(&self) -> bool {
        self.mark.contains(EXPIRY)
    }

    pub fn replaces_expiry(&self, on_site: &LabelMarks) -> bool {
        on_site.get(&self.row).is_some_and(|mark| mark.contains(EXPIRY))
    }
}

impl Labels {
    pub fn of(world: &World) -> Self {
        let (conflicts, owners) = (conflicts(world), Vec::from_iter(world.ledger.owners()));
        let label = |&(row, id): &(RowId, &PostId)| {
            let wording = Wording::of(world, id, &conflicts)?;
            let Wording { post, file, live, expires, takes_down, waits_for, .. } = &wording;
            let mark = mark(&format!("{row}\0{post}\0{file}\0{live}\0{expires}\0{waits_for}"));
            let mark = if *takes_down == 0 { mark } else { format!("{mark}{EXPIRY}{takes_down}") };
            Some(Label { row, mark, wording: Some(wording) })
        };
        Self(owners.par_iter().filter_map(label).collect())
    }

    /// Stands for them all.
    pub fn mark(&self) -> String {
        mark(&String::from_iter(self.0.iter().map(|label| label.mark.as_str())))
    }

    /// What to send to a site that has these labels. A row that was never ours may be another repository's.
    pub fn changes(self, world: &World, on_site: &LabelMarks) -> Vec<Label> {
        let wanted = BTreeSet::from_iter(self.0.iter().map(|label| label.row));
        let moments = world.ledger.histories().flat_map(|(_, history)| history.moments());
        let ever_ours = BTreeSet::from_iter(moments.filter_map(|moment| moment.remote_id));
        let unwanted = on_site.keys().filter(|row| ever_ours.contains(row) && !wanted.contains(row));
        let removals = unwanted.map(|&row| Label { row, mark: String::new(), wording: None });
        self.0
            .into_iter()
            .filter(|label| on_site.get(&label.row) != Some(&label.mark))
            .chain(removals)
            .collect()
    }
}

impl Wording {
    fn of(world: &World, id: &PostId, conflicts: &Conflicts) -> Option<Self> {
        let history = world.ledger.history(id);
        let binding = history.binding().filter(|_| !history.has_lost_its_row())?;
        let broken = || world.content.broken.get(id)?.first()?.file.clone();
        let file = world.post(id).map(|post| post.path.clone()).or_else(broken)?;
        let timed = world.post(id).filter(|post| post.goes_live());
        Some(Self {
            post: id.clone(),
            slug: binding.stored.slug().to_owned(),
            title: binding.about.title.clone(),
            file,
            live: timed.and_then(|post| post.timing.instant()).map_or(0, |time| time.timestamp()),
            expires: timed.and_then(|post| post.expires).map_or(0, |time| time.timestamp()),
            takes_down: timed
                .filter(|_| !conflicts.contains_key(id) && world.ledger.damage(id).is_none())
                .and_then(|post| world.approved_expiry(post))
                .map_or(0, |time| time.timestamp()),
            waits_for: match world.verdict(id, conflicts).stop {
                Some(Stop::Held(Hold::Approvals { .. }) | Stop::Waiting(Wait::Approvals { .. })) => {
                    "approval"
                }
                Some(Stop::Held(_) | Stop::Failed(..) | Stop::Broken(_)) => "person",
                Some(Stop::Pending(..) | Stop::Waiting(_)) | None => "",
            },
        })
    }
}

fn mark(text: &str) -> String {
    digest(text)[..MARK_LENGTH].to_owned()
}
