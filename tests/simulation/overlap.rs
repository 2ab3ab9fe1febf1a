//! A first publish whose waves overlap, with no faults.

use std::collections::BTreeMap;

use slotpress::jobs::publish::INSTALMENT;
use slotpress::model::content::Timing;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::Kind;

use crate::dice::Dice;
use crate::people::authors;
use crate::runner::Runner;
use crate::setup::Setup;
use crate::storm::PUBLISH;
use crate::sweep::on_a_fake_clock;
use crate::world::World;

const POSTS: usize = 30;

/// Gives the kinds of each post's writes, and whether it kept a reserve.
async fn first_publish(seed: u64, instalment: usize) -> (BTreeMap<PostId, Vec<Kind>>, bool) {
    let dice = Dice::new(seed);
    let setup =
        Setup { instalment, expiries: 0, needs_approval: false, has_batches: false, ..Setup::draw(&dice) };
    let world = World::with(dice, setup, None, false);
    world.is_calm.set(true);
    authors::merge(&world, |articles| {
        (0..POSTS).for_each(|_| authors::add(&world, articles));
        let ids = Vec::from_iter(articles.keys().cloned());
        for (id, article) in articles {
            (article.timing, article.is_draft, article.is_private) = (Timing::Now, false, false);
            article.link = world.dice.any(&ids).filter(|it| *it != id && world.dice.chance(50)).cloned();
        }
    });
    let summary = Runner::exact(&world).run(PUBLISH).await.expect("nothing kills it").expect("it starts");
    assert!(!world.has_failed(), "seed {seed}: {}", world.violation.take().expect("it has failed"));
    assert!(summary.left.is_empty() && summary.error.is_none(), "seed {seed}: {summary:?}");
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (post, kind) in summary.done.into_iter().filter(|(_, kind)| kind.writes_post()) {
        kinds.entry(post).or_default().push(kind);
    }
    (kinds, world.tally.take().contains_key("wave sent a reserve"))
}

/// A post that was planned while its link's target was in the reserve would be written twice.
#[test]
fn overlapping_waves_write_no_post_more_often_than_waves_in_turn() {
    let mut overlapped = 0;
    for seed in 0..20 {
        let [(in_turn, _), (writes, has_reserve)] =
            [INSTALMENT, 4].map(|size| on_a_fake_clock(async || first_publish(seed, size).await));
        for (post, kinds) in &writes {
            assert!(kinds.len() <= in_turn[post].len(), "seed {seed}: `{post}` took {kinds:?}");
        }
        assert_eq!(
            writes.values().filter(|kinds| kinds.last() == Some(&Kind::Publish)).count(),
            POSTS,
            "seed {seed}"
        );
        overlapped += usize::from(has_reserve);
    }
    assert!(overlapped >= 15, "only {overlapped} runs kept a reserve");
}
