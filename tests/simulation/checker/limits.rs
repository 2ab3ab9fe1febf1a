//! What the checker excuses. Each is a limit that `docs/simulation.md` states, and each use is counted.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Limit {
    /// A field changed between a re-read and its write.
    RacedEdit,
    /// A write arrived after `settle`.
    LateWrite,
    /// A write was taken for done while under way, since someone else had done the same.
    OvertakenWrite,
    /// A create that a person called absent had been out of sight.
    HiddenCreate,
    /// A person forgot a row, or adopted another in its place.
    AbandonedRow,
    /// An editor unscheduled a post beside a lost unschedule.
    TwinUnschedule,
    /// A row was saved in the minute before a write whose outcome was lost.
    SaveBeforeLostWrite,
    /// A write lost its reply, and the row then showed only a part of it.
    PartlyShownWrite,
    /// An editor deleted a page, whose uploads WordPress then attached to its parent.
    MovedUpload,
    /// `pull` met an accepted body that has a link.
    AcceptedLink,
    /// After a restore, an adopted row had another term under a lost term's id.
    ReusedTerm,
    /// A post was bound to another id's identical draft.
    TwinDraft,
    /// A row that the run could not see had taken the slug.
    UnseenSlug,
    /// A hand-over was delayed into the last minute before its slot.
    LastMinute,
    /// A run handed a post over, and ended before the plugin had its expiry.
    UntoldExpiry,
    /// A term was made for a hand-over.
    EarlyTerm,
    /// A scheduled post could not be taken off the schedule.
    StuckSchedule,
    /// A second draft was changed or hidden before `reconcile` saw it.
    DisguisedStray,
    /// After a restore, a row with a lost row's id resembled it.
    Lookalike,
    /// A link's target changed in WordPress after the link was written.
    MovedTarget,
    /// An editor changed the title of a post that the plugin had, and the hand-over was left to lapse.
    VoidHandOver,
    /// An adopted row was public already, with a value that no write has sent since.
    AdoptedInPublic,
    /// A person accepted an editor's terms, and so did without a change of git's.
    WaivedTerms,
    /// A write was rejected for a row that was gone at the time.
    GoneMeanwhile,
}
