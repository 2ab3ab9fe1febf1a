//! The protocol of orders, on both kinds of site.

use serde_json::{Value, json};
use slotpress::sandbox::{Taxonomy, User};

use super::*;
use crate::support::{on_both_sites, on_real_site};

on_both_sites!(
    an_order_that_is_due_is_carried_out_before_the_next_request,
    an_edit_voids_an_order_and_a_status_withdraws_it,
    an_order_waits_for_the_posts_that_it_gives_away,
    a_bad_order_writes_nothing,
    a_label_that_is_due_takes_its_post_down_once,
    a_post_that_has_expired_is_not_released,
);
on_real_site!(a_batch_counts_each_term_once_even_if_it_dies);

const PAST: &str = "2020-03-05T07:30:00";
const FAR: &str = "2090-03-05T07:30:00";

pub fn new_draft(editor: &Client, slug: &str) -> u64 {
    editor.post(POSTS, json!({"title": slug, "slug": slug, "status": "draft"})).is(201).id()
}

pub fn order(client: &Client, id: u64, date: &str, order: Value) -> Reply {
    let body = json!({"status": "future", "date_gmt": date, "slotpress_order": order});
    keyed(client, &format!("order-{id:012}")).post(&format!("{POSTS}/{id}"), body)
}

fn report(editor: &Client, id: u64) -> Value {
    editor.get(&format!("{POSTS}/{id}?context=edit&_fields=slotpress_order")).is(200).body["slotpress_order"]
        .take()
}

fn an_order_that_is_due_is_carried_out_before_the_next_request(site: Site) {
    let editor = enforce(&site);
    let [tea, later] = ["tea", "later"].map(|slug| new_draft(&editor, slug));
    let terms = |name| json!([{"taxonomy": "categories", "parent": 0, "path": ["Drinks", name]}]);
    order(&editor, later, FAR, json!({"status": "publish", "terms": terms("Milk")})).is(200);
    order(&editor, tea, PAST, json!({"status": "publish", "terms": terms("Tea")}))
        .has(json!({"status": "draft"}));
    assert_eq!(site.visitor().get(POSTS).each("slug"), ["tea"]);
    assert_eq!(site.terms(tea, Taxonomy::Category), ["Tea"]);
    let categories = site.visitor().get("/wp/v2/categories");
    assert_eq!(categories.each("name"), ["Drinks", "Tea", "Uncategorized"]);
    assert_eq!(categories.each("count"), [0, 1, 0]);
    let done = report(&editor, tea);
    assert_eq!((&done["state"], &done["made"]), (&json!("done"), &json!([categories.each("id")[..2]])));
    assert_eq!(done["link"], format!("{}/tea/", site.url()));
    assert_eq!(report(&editor, later)["state"], "waiting");
}

/// Labels a row with an expiry that has passed. Gives the rows that were skipped.
fn expire(editor: &Client, id: u64, slug: &str) -> Value {
    let label = json!({"row": id, "mark": "m", "post": "offer", "slug": slug, "takes_down": 1000});
    editor.post("/slotpress/v1/labels", json!({"labels": [label]})).is(200).body["skipped"].take()
}

fn a_label_that_is_due_takes_its_post_down_once(site: Site) {
    let editor = enforce(&site);
    let id = editor.post(POSTS, json!({"title": "Offer", "status": "publish"})).is(201).id();
    assert_eq!(
        (expire(&editor, id, "other"), expire(&editor, id + 9, "offer")),
        (json!([id]), json!([id + 9]))
    );
    assert_eq!(site.visitor().get(POSTS).each("slug"), ["offer"]);
    assert_eq!(expire(&editor, id, "offer"), json!([]));
    assert_eq!(site.visitor().get(POSTS).body, json!([]));
    assert_eq!(site.states(), ["offer draft"]);
    assert_eq!(report(&editor, id)["expired"], 1000);
    assert_eq!(editor.get("/slotpress/v1/labels").body["marks"], json!({id.to_string(): "m"}));
    editor.post(&format!("{POSTS}/{id}"), json!({"status": "publish"})).is(200);
    assert_eq!(
        (site.states(), report(&editor, id)),
        (vec!["offer publish".into()], json!({"state": "none"}))
    );
}

fn a_post_that_has_expired_is_not_released(site: Site) {
    let editor = enforce(&site);
    let (id, slot) = (new_draft(&editor, "offer"), crate::support::in_seconds(3));
    order(&editor, id, &slot, json!({"status": "publish"})).is(200);
    let expires = slot.parse::<chrono::DateTime<chrono::Utc>>().unwrap();
    let label = json!({"row": id, "mark": "m", "slug": "offer", "takes_down": expires.timestamp()});
    editor.post("/slotpress/v1/labels", json!({"labels": [label]})).is(200);
    std::thread::sleep((expires - chrono::Utc::now()).to_std().unwrap_or_default());
    assert_eq!(site.visitor().get(POSTS).body, json!([]));
    assert_eq!(report(&editor, id)["state"], "void");
}

fn an_edit_voids_an_order_and_a_status_withdraws_it(site: Site) {
    let editor = enforce(&site);
    let tag = editor.post("/wp/v2/tags", json!({"name": "theirs"})).id();
    let cases = [
        (false, json!({}), "waiting"),
        (false, json!({"tags": [tag]}), "waiting"),
        (true, json!({"tags": [tag]}), "void"),
        (false, json!({"excerpt": "Theirs."}), "void"),
        (false, json!({"content": "Theirs.", "status": "future"}), "void"),
        (false, json!({"status": "draft"}), "none"),
        (false, json!({"status": "pending"}), "none"),
    ];
    for (number, (reviews_terms, edit, state)) in cases.into_iter().enumerate() {
        let id = new_draft(&editor, &format!("tea-{number}"));
        order(&editor, id, FAR, json!({"status": "publish", "reviews_terms": reviews_terms})).is(200);
        assert_ne!(editor.update("posts", id, edit.clone()).body["status"], "future");
        assert_eq!(report(&editor, id)["state"], state, "{edit}");
    }
}

fn an_order_waits_for_the_posts_that_it_gives_away(site: Site) {
    let editor = enforce(&site);
    let [one, other, leaky, secret] =
        ["one", "other", "leaky", "secret"].map(|slug| new_draft(&editor, slug));
    let item = |(id, after): (u64, u64)| {
        let order = json!({"status": "publish", "after": [after]});
        json!({"path": format!("{POSTS}/{id}"), "body": {"status": "future", "date_gmt": PAST, "slotpress_order": order}})
    };
    editor
        .post("/batch/v1", json!({"requests": ([(one, other), (other, one), (leaky, secret)].map(item))}))
        .is(207);
    assert_eq!(report(&editor, leaky)["state"], "void");
    assert_eq!(site.states(), ["leaky draft", "one publish", "other publish", "secret draft"]);
}

fn a_bad_order_writes_nothing(site: Site) {
    enforce(&site);
    let author = site.user(User::Author);
    let id = new_draft(&author, "tea");
    order(&author, id, PAST, json!({"status": "trash"})).fails(400, "rest_invalid_field");
    let terms = json!([{"taxonomy": "categories", "parent": 0, "path": ["Drinks"]}]);
    order(&author, id, PAST, json!({"status": "publish", "terms": terms})).fails(403, "rest_cannot_create");
    assert_eq!(report(&author, id)["state"], "none");
    assert_eq!(site.states(), ["tea draft"]);
}

fn a_batch_counts_each_term_once_even_if_it_dies(site: Site) {
    let editor = enforce(&site);
    let php = "<?php add_action('edited_term_taxonomy', fn () => update_option('counts', get_option('counts') + 1));
        add_filter('title_save_pre', fn ($title) => $title === 'fatal' ? trigger_error('no', E_USER_ERROR) : $title);";
    site.wordpress().install_plugin("counts", php);
    let batch = |titles: [&str; 3]| {
        let item = |title: &str| {
            let headers = json!({"Idempotency-Key": format!("{title:-<16}")});
            json!({"path": POSTS, "headers": headers, "body": {"title": title, "status": "publish"}})
        };
        let status = editor.post("/batch/v1", json!({"requests": titles.map(item)})).status;
        let counts = "SELECT count, option_value FROM wp_term_taxonomy, wp_options
            WHERE term_id = 1 AND option_name = 'counts'";
        format!("{status} {}", site.wordpress().sql(counts).trim())
    };
    assert_eq!(batch(["a", "b", "c"]), "207 3\t1");
    assert_eq!(batch(["d", "e", "fatal"]), "500 5\t2");
}
