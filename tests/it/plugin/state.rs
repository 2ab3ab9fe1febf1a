//! An update that names the state it expects.

use serde_json::json;

use super::*;
use crate::support::{on_both_sites, on_real_site};

on_both_sites!(
    the_state_is_shown_only_on_request,
    every_edit_changes_the_state,
    an_update_needs_the_state_it_expects,
);
on_real_site!(the_state_ignores_what_changes_by_itself);

fn the_state_is_shown_only_on_request(site: Site) {
    let editor = enforce(&site);
    let fields = json!({"title": "Tea", "status": "publish"});
    let created = keyed(&editor, KEY).create("posts?_fields=id,slotpress_state", fields);
    let (id, state) = (created.id(), &created.body["slotpress_state"]);
    assert_eq!(state_of(&editor, id), *state);
    let listed = editor.get("/wp/v2/posts?context=edit&_fields=id,slotpress_state");
    assert_eq!(&listed.each("slotpress_state")[0], state);
    for query in ["context=edit", "_fields=id,slotpress_state"] {
        assert_eq!(editor.get(&format!("{POSTS}/{id}?{query}")).is(200).body.get("slotpress_state"), None);
    }
}

fn every_edit_changes_the_state(site: Site) {
    let editor = enforce(&site);
    let id = editor.create("posts", draft()).id();
    let [image, tag, category] =
        [Kind::Media, Kind::Tag, Kind::Category].map(|kind| kind.create(&editor, &kind.name(0)).id());
    let edits = json!({
        "title": "Coffee", "content": "Other", "excerpt": "Short", "slug": "coffee", "status": "pending",
        "date_gmt": "2020-01-01T00:00:00", "author": 1, "comment_status": "closed", "sticky": true,
        "tags": [tag], "categories": [category], "featured_media": image, "meta": {"rating": 5},
    });
    for (field, value) in edits.as_object().unwrap() {
        let before = state_of(&editor, id);
        editor.update("posts", id, json!({field: value}));
        assert_ne!(state_of(&editor, id), before, "{field}");
    }
}

fn an_update_needs_the_state_it_expects(site: Site) {
    let editor = enforce(&site);
    let (id, client) = (editor.create("posts", draft()).id(), keyed(&editor, KEY));
    let publish = |state: &str| update_from(&client, id, state, json!({"status": "publish"}));
    let stale = state_of(&editor, id);
    editor.update("posts", id, json!({"title": "Theirs"}));

    publish(&stale).fails(412, "slotpress_state_changed");
    assert_eq!(site.posts()[0].status, "draft");
    assert_eq!(look_up(&editor, KEY), without_row("unseen"));

    publish(&state_of(&editor, id)).is(200).has(json!({"status": "publish", "title": {"raw": "Theirs"}}));
    assert!(replayed(&publish(&stale).is(200)));
}

fn the_state_ignores_what_changes_by_itself(site: Site) {
    let editor = enforce(&site);
    let id = editor.create("posts", draft()).id();
    let before = state_of(&editor, id);
    site.wordpress().sql(&format!(
        "UPDATE wp_posts SET post_date = '2020-01-01', post_modified = '2020-01-01', comment_count = 3;
         INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES ({id}, '_edit_lock', '1:1')"
    ));
    assert_eq!(state_of(&editor, id), before);
}
