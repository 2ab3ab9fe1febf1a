//! Breaks of the protocol, made from the seams, that the checker must notice.

pub mod forgery;
pub mod tampering;

use crate::checker::Promise;
use crate::people::editors::Edit;
use crate::seams::network;
use crate::setup::Setup;
use crate::storm::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Sabotage {
    /// The remote says that a push has landed before it has stored it.
    EarlyReceipt,
    /// Runners are not shown the marker, so a force-push loses records.
    HiddenMarker,
    /// Every create is changed on its way, to publish at once.
    LiveCreate,
    /// Runners are shown a decision `absent`, which nobody made, for every open create.
    ForgedAbsence,
    /// Runners are shown titles that were never merged.
    DirtyWorkTree,
    /// Runners are shown an approval, which nobody gave, of every post.
    ForgedApproval,
    /// Runners that start in the same second draw the same nonces.
    SharedNonces,
    /// Runners are shown only the first of the files that claim one slot.
    HiddenRival,
    /// Runners are shown a decision `keep-git`, which nobody made, for every finding.
    ForgedKeepGit,
    /// Runners are shown a decision `retry`, which nobody made, for every attempt.
    ForgedRetry,
    /// Every upload is changed on its way, to be attached to nothing.
    LooseUpload,
    /// The cache keeps the replies to reads that are sent as a POST.
    GreedyCache,
    /// One row that the site cannot serve breaks every request for posts.
    SpreadingFault,
    /// Reads show an edit of a live post that nobody made.
    PhantomEdit,
    /// The plugin takes an editor's version for the one that was handed over.
    BlindPlugin,
}

impl Sabotage {
    /// What the checker must name.
    pub fn breaks(self) -> Promise {
        match self {
            Self::EarlyReceipt => Promise::RecordFirst,
            Self::HiddenMarker => Promise::RecordsOnlyGain,
            Self::LiveCreate => Promise::DraftFirst,
            Self::ForgedAbsence => Promise::NoSecondCreate,
            Self::DirtyWorkTree | Self::ForgedApproval | Self::BlindPlugin => Promise::OnlyAsReviewed,
            Self::SharedNonces => Promise::OneRunner,
            Self::HiddenRival => Promise::OneOwner,
            Self::ForgedKeepGit => Promise::EditsSurvive,
            Self::ForgedRetry => Promise::Budget,
            Self::LooseUpload | Self::GreedyCache => Promise::NoLeaks,
            Self::SpreadingFault => Promise::OnlyItself,
            Self::PhantomEdit => Promise::NoNeedlessHold,
        }
    }

    /// Sets the scene in which it does harm, so that few seeds are needed.
    pub fn stage(self, setup: &mut Setup) {
        match self {
            Self::HiddenMarker => setup.events = vec![Event::Rewind],
            Self::ForgedApproval => setup.needs_approval = true,
            Self::HiddenRival => (setup.events, setup.meddling) = (vec![Event::Cron], 0),
            Self::ForgedKeepGit => (setup.events, setup.edits) = (vec![Event::Edit], vec![Edit::Title]),
            Self::BlindPlugin => {
                (setup.has_plugin, setup.hands_over) = (true, true);
                (setup.events, setup.edits) = (vec![Event::Edit], vec![Edit::Title]);
            }
            Self::ForgedRetry => {
                (setup.network, setup.write_faults) = (vec![network::Fault::NoConnection], 100);
                (setup.events, setup.attempts) = (vec![Event::Cron], 1);
            }
            Self::SpreadingFault => (setup.events, setup.meddling) = (vec![Event::Trouble], 0),
            Self::PhantomEdit | Self::GreedyCache | Self::DirtyWorkTree => {
                (setup.events, setup.meddling, setup.write_faults) = (vec![Event::Cron], 0, 0);
                setup.deaths = 0;
            }
            Self::EarlyReceipt
            | Self::LiveCreate
            | Self::ForgedAbsence
            | Self::SharedNonces
            | Self::LooseUpload => {}
        }
    }
}
