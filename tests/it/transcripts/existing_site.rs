//! Taking what is already in WordPress into git.

use insta::assert_snapshot;
use serde_json::json;

use super::transcript::Transcript;
use crate::support::Scenario;

/// An editor publishes a post in WordPress. Gives the id of its row.
fn editor_publishes(s: &Scenario, slug: &str) -> u64 {
    let content = format!("<!-- wp:paragraph -->\n<p>All on {slug}.</p>\n<!-- /wp:paragraph -->");
    let post = json!({
        "slug": slug, "title": format!("About {slug}"), "content": content,
        "status": "publish", "date_gmt": "2020-06-01T04:00:00",
    });
    s.site.editor().create("posts", post).id()
}

#[test]
fn an_import_and_a_pull() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    let tea = editor_publishes(&s, "tea");
    editor_publishes(&s, "milk");
    t.run("import");
    s.merge();
    t.run("status --all");
    t.note("An editor changes a title.");
    s.site.editor().update("posts", tea, json!({"title": "Green tea"}));
    t.ci("reconcile");
    t.run("pull tea");
    s.merge();
    t.ci("reconcile");
    assert_snapshot!(t.text());
}

#[test]
fn files_bound_to_their_rows() {
    let s = Scenario::new();
    let mut t = Transcript::new(&s);
    for slug in ["tea", "milk", "rice"] {
        editor_publishes(&s, slug);
    }
    t.note("The file of tea matches the site, that of milk differs, and rice has none.");
    s.post("tea", "date: 2020-06-01 12:00");
    s.post_with("milk", "date: 2020-06-01 12:00", "Other words.");
    s.merge();
    t.run("import --bind");
    s.merge();
    t.run("status --all");
    assert_snapshot!(t.text());
}
