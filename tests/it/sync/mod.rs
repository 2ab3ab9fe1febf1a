//! `sync`, `import`, `pull` and `rebind`.

mod all;
mod bind;
mod edits;
mod import;
mod killed;
mod pull;
mod pull_holds;
mod pull_unsent;
mod rebind;
mod settings;
mod tags;

use serde_json::{Value, json};

use crate::support::{Finished, Scenario};

fn paragraph(html: &str) -> String {
    format!("<!-- wp:paragraph -->\n<p>{html}</p>\n<!-- /wp:paragraph -->")
}

/// An editor makes a post or a page. Unless `fields` says otherwise, it was published in 2020.
fn existing(s: &Scenario, collection: &str, slug: &str, fields: Value) -> u64 {
    let mut post = json!({
        "slug": slug, "title": format!("About {slug}"), "status": "publish",
        "date_gmt": "2020-06-01T04:00:00", "content": paragraph(&format!("All on {slug}.")),
    });
    post.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    post.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    s.site.editor().create(collection, post).id()
}

/// An editor changes the post with this slug.
fn editor_sets(s: &Scenario, slug: &str, fields: Value) {
    s.site.editor().update("posts", s.site.post(slug).id, fields);
}

fn editor_replaces(s: &Scenario, slug: &str, old: &str, new: &str) {
    let content = s.site.post(slug).content;
    assert!(content.contains(old), "{content}");
    editor_sets(s, slug, json!({"content": content.replace(old, new)}));
}

#[track_caller]
fn publish(s: &Scenario) {
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
}

/// The files are sound, `publish` makes no request, and `reconcile` has nothing to record.
#[track_caller]
fn assert_at_rest(s: &Scenario) {
    let (calls, tip, clone) = (s.proxy.calls().len(), s.tip(), s.checkout());
    s.run_in(&clone, &["check"]).exits(0);
    let publish = s.run_in(&clone, &["publish"]);
    publish.exits(0);
    assert_eq!(s.proxy.calls().len(), calls, "{publish}");
    let reconcile = s.run_in(&clone, &["reconcile"]);
    reconcile.exits(0);
    assert_eq!(s.tip(), tip, "{reconcile}");
}

/// The paths of the committed posts, below `content/`.
fn files(s: &Scenario) -> Vec<String> {
    let paths = s.git(&s.writer, &["ls-files", "-z", "--", ":!ledger", ":!slotpress.toml"]);
    paths.split_terminator('\0').map(|path| path.strip_prefix("content/").unwrap().to_owned()).collect()
}

/// What a refusal says to give to `--resolved`.
fn token(conflict: &Finished) -> &str {
    conflict.stderr.split("--resolved ").nth(1).unwrap().trim()
}

fn head(s: &Scenario) -> String {
    s.git(&s.writer, &["rev-parse", "HEAD"])
}

/// The names of the fields in the latest write to the site.
fn last_sent(s: &Scenario) -> Vec<String> {
    let mut fields =
        Vec::from_iter(s.proxy.writes().pop().unwrap().body.as_object().unwrap().keys().cloned());
    fields.sort();
    fields
}
