//! Decides, now that the site has answered, whether a post is handed over to the plugin or to WP-Cron.

use super::runner::Runner;
use crate::model::config::Release;
use crate::model::content::Post;
use crate::model::ledger::{Kind, Order};
use crate::model::plan::Step;
use crate::model::site::Directory;

pub fn plugin_keeps_time(runner: &Runner) -> bool {
    runner.journal.site().release == Release::Wordpress && runner.client.plugin_keeps_time()
}

/// The order that goes with a step, if any. An error says why the step must wait: WP-Cron keeps fewer promises,
/// so it does not take the place of a plugin that has gone missing.
pub fn order(
    runner: &Runner,
    post: Option<&Post>,
    step: &Step,
    directory: &Directory,
) -> Result<Option<Box<Order>>, String> {
    let world = runner.journal.world();
    match post.filter(|_| step.kind == Kind::Schedule) {
        Some(post) if plugin_keeps_time(runner) => Ok(Some(world.order(post, step, directory).into())),
        Some(post) if world.ledger.history(&post.id).relies_on_plugin() => Err(
            "the plugin that was to publish it does not answer; until it does, that takes a run after its slot".into(),
        ),
        _ => Ok(None),
    }
}
