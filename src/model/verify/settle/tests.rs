use super::*;
use crate::model::fields::rest_date;
use crate::model::ids::{RowId, UserId};
use crate::model::ledger::{Binding, Fate, Outcome};
use crate::model::testing::{at, binding, operation, row};

/// The write was recorded at 07:30, and settles at 07:40.
const EARLY: &str = "07:31:00";
const SETTLED: &str = "07:41:00";

fn standpoint(clock: &str) -> Standpoint {
    Standpoint { pass_began: at(clock), now: at(clock), settle: Duration::from_secs(600), may_write: true }
}

/// Its runner has recorded that no reply came.
fn unanswered(kind: Kind, sent: &str) -> Operation {
    let mut operation = Operation { author: UserId(2), ..operation(kind, sent) };
    let unknown =
        Outcome { result: Fate::Unknown, at: at("07:30:30"), agent: None, detail: None, retry_at: None };
    operation.attempts[0].outcomes.push(unknown);
    operation
}

fn guarded(mut operation: Operation) -> Operation {
    operation.attempts[0].guarded_until = Some(at("23:00:00"));
    operation
}

/// Such as `lapsed undone changed`.
fn in_words(Settlement { ending, finding, is_changed }: Settlement) -> String {
    let ending = match ending {
        Some((Ending::Applied(_), _)) => "applied",
        Some((Ending::Lapsed, _)) => "lapsed",
        Some((Ending::Absent, _)) => "absent",
        None => "open",
    };
    let rest = finding.map(|it| it.reason.name()).into_iter().chain(is_changed.then_some("changed"));
    Vec::from_iter([ending].into_iter().chain(rest)).join(" ")
}

/// The row was last known as saved at 07:00. An empty `seen` is a row that is gone.
fn by_id(operation: &Operation, was: &str, seen: &str, saved: &str, standpoint: Standpoint) -> String {
    let before = Binding { modified: Some(rest_date(at("07:00:00"))), ..binding(was) };
    let row = Row { modified: Some(rest_date(at(saved))), ..row(7, seen) };
    let doubt = Doubt::of(operation, standpoint).unwrap();
    in_words(doubt.settle_by_id(&before, Some(&row).filter(|_| !seen.is_empty())))
}

#[test]
fn a_publish_that_does_not_show_may_be_undone_only_if_the_post_was_saved_since() {
    let publish = unanswered(Kind::Publish, "status=publish");
    for (seen, saved, read, expected) in [
        ("status=publish", "07:29:30", EARLY, "applied"),
        ("status=draft", "07:00:00", EARLY, "open"),
        ("status=draft", "07:29:30", EARLY, "open"),
        ("status=draft", "07:00:00", SETTLED, "lapsed"),
        ("status=draft", "07:28:00", SETTLED, "lapsed"),
        ("status=draft", "07:29:30", SETTLED, "lapsed undone"),
        ("status=trash", "07:29:30", EARLY, "open changed"),
        ("status=trash", "07:29:30", SETTLED, "lapsed undone changed"),
        ("", "07:00:00", SETTLED, "lapsed changed"),
    ] {
        assert_eq!(
            by_id(&publish, "status=draft", seen, saved, standpoint(read)),
            expected,
            "{seen} {saved} {read}"
        );
    }
}

#[test]
fn an_editors_take_down_never_passes_for_an_unschedule() {
    let plain = unanswered(Kind::Unschedule, "status=draft");
    for (unschedule, saved, expected) in [
        (&plain, "07:29:30", "applied"),
        (&plain, "07:00:00", "lapsed changed"),
        (&guarded(plain.clone()), "07:29:30", "lapsed changed"),
    ] {
        assert_eq!(by_id(unschedule, "status=future", "status=draft", saved, standpoint(SETTLED)), expected);
    }
}

#[test]
fn a_write_that_may_be_half_done_is_not_reviewed_yet() {
    let under_way = operation(Kind::Update, "title=b tags=4");
    assert_eq!(by_id(&under_way, "title=a", "title=b", "07:30:01", standpoint(EARLY)), "open");
    assert_eq!(by_id(&under_way, "title=a", "title=b", "07:30:01", standpoint(SETTLED)), "lapsed changed");
}

#[test]
fn reconcile_leaves_a_guarded_write_to_a_run_that_can_close_its_key() {
    let update = guarded(unanswered(Kind::Update, "title=b"));
    let reconcile = Standpoint { may_write: false, ..standpoint(SETTLED) };
    assert_eq!(by_id(&update, "title=a", "title=a", "07:00:00", reconcile), "open");
}

const SENT: &str = "title=a slug=tea status=draft";
const OURS: &str = "title=a slug=tea status=draft author=2";

fn create(search: &mut DraftSearch, rows: &[&str], is_said_absent: bool, read: &str) -> String {
    let create = unanswered(Kind::Create, SENT);
    let rows = Vec::from_iter(rows.iter().zip(1..).map(|(text, id)| row(id, text)));
    let doubt = Doubt::of(&create, standpoint(read)).unwrap();
    in_words(doubt.settle_insert(search.claim(&create, &rows), is_said_absent))
}

#[test]
fn a_create_is_never_given_up_or_confirmed_on_a_guess() {
    let suffixed = "title=a slug=tea-2 status=draft author=2";
    let trashed = "title=a slug=tea__trashed status=trash author=2";
    let cases: [(&[&str], bool, &str, &str); 14] = [
        (&[OURS], false, EARLY, "applied"),
        (&["title=a slug=chaj status=draft author=2"], true, SETTLED, "open unproved"),
        (&[suffixed], false, EARLY, "applied"),
        (&[OURS], true, SETTLED, "applied"),
        (&[], false, EARLY, "open"),
        (&[], false, SETTLED, "open unproved"),
        (&[], true, EARLY, "open"),
        (&[], true, SETTLED, "absent"),
        (&[trashed], true, SETTLED, "absent"),
        (&[OURS, suffixed], false, EARLY, "open unproved"),
        (&["title=b slug=tea status=draft author=2"], true, SETTLED, "open unproved"),
        (&["title=a slug=tea status=draft author=3"], true, SETTLED, "open unproved"),
        (&["title=a slug=tea status=publish author=2"], false, EARLY, "open unproved"),
        (&["title=b slug=tea-2 status=draft author=2"], true, SETTLED, "absent"),
    ];
    for (rows, is_said_absent, read, expected) in cases {
        let found = create(&mut DraftSearch::default(), rows, is_said_absent, read);
        assert_eq!(found, expected, "{rows:?}, said absent: {is_said_absent}, at {read}");
    }
}

#[test]
fn a_draft_that_could_be_anothers_is_not_taken() {
    let sent = unanswered(Kind::Create, SENT).sent;
    let mut owned = DraftSearch { owned: [RowId(1)].into(), ..DraftSearch::default() };
    let mut twins = DraftSearch { open_creates: vec![sent.clone(), sent], ..DraftSearch::default() };
    let mut wanted = DraftSearch { wanted_slugs: ["tea-2".to_owned()].into(), ..DraftSearch::default() };
    assert_eq!(create(&mut owned, &[OURS], false, EARLY), "open");
    assert_eq!(create(&mut twins, &[OURS], false, EARLY), "open unproved");
    assert_eq!(create(&mut wanted, &["title=a slug=tea-2 status=draft author=2"], false, EARLY), "open");

    let mut once = DraftSearch::default();
    assert_eq!([(); 2].map(|()| create(&mut once, &[OURS], false, EARLY)), ["applied", "open"]);
}

#[test]
fn an_upload_that_is_not_found_needs_a_persons_word_too() {
    let upload = unanswered(Kind::Upload, "");
    let settle = |search, is_said_absent| {
        in_words(Doubt::of(&upload, standpoint(SETTLED)).unwrap().settle_insert(search, is_said_absent))
    };
    assert_eq!(settle(Search::Found(Proof::default()), false), "applied");
    assert_eq!(settle(Search::Inconclusive(Vec::new()), false), "open");
    assert_eq!(settle(Search::Inconclusive(Vec::new()), true), "absent");
}
