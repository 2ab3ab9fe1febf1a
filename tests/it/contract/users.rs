use serde_json::json;
use slotpress::sandbox::User;

use super::{post, stored};
use crate::support::{Site, on_both_sites};

on_both_sites!(
    me_tells_the_capabilities,
    a_wrong_password_is_a_visitor,
    a_bearer_token_needs_a_plugin,
    an_editor_lists_only_those_who_have_published,
    an_author_keeps_to_their_own_posts,
);

fn me_tells_the_capabilities(site: Site) {
    let me = |user| site.user(user).get("/wp/v2/users/me?context=edit").is(200);
    let capabilities = json!({"unfiltered_html": true, "publish_pages": true, "list_users": null});
    me(User::Editor)
        .has(json!({"id": 2, "username": "editor", "roles": ["editor"], "capabilities": capabilities}));
    let capabilities =
        json!({"unfiltered_html": null, "publish_posts": true, "upload_files": true, "edit_pages": null});
    me(User::Author).has(json!({"id": 3, "capabilities": capabilities}));
    me(User::Admin).has(json!({"id": 1, "roles": ["administrator"], "capabilities": {"list_users": true}}));
    site.editor().get("/wp/v2/users/me").has(json!({"slug": "editor", "capabilities": null}));

    let (first, rest) = site.password(User::Editor).split_at(4);
    site.visitor().login("editor", &format!("{first} {rest}")).get("/wp/v2/users/me").is(200);
}

fn a_wrong_password_is_a_visitor(site: Site) {
    let id = post(&site.editor(), "secret", "draft").id();
    for client in [site.visitor(), site.visitor().login("editor", "wrong")] {
        client.get("/wp/v2/users/me").fails(401, "rest_not_logged_in");
        client.get("/wp/v2/posts?slug=secret").is(200).has(json!([]));
        client.get("/wp/v2/posts?status=any,trash&context=edit").fails(400, "rest_invalid_param");
        client.get("/wp/v2/posts?context=edit").fails(401, "rest_forbidden_context");
        client.get(&format!("/wp/v2/posts/{id}")).fails(401, "rest_forbidden");
        stored(&client, id).fails(401, "rest_forbidden_context");
        client.post("/wp/v2/posts", json!({"title": "x"})).fails(401, "rest_cannot_create");
        client.post("/wp/v2/posts", json!({"title": "x", "author": 2})).fails(401, "rest_cannot_edit_others");
        client.post(&format!("/wp/v2/posts/{id}"), json!({})).fails(401, "rest_cannot_edit");
        client.delete(&format!("/wp/v2/posts/{id}")).fails(401, "rest_cannot_delete");
    }
    assert_eq!(site.states(), ["secret draft"]);
}

fn a_bearer_token_needs_a_plugin(site: Site) {
    let me =
        |token| site.visitor().header("authorization", &format!("Bearer {token}")).get("/wp/v2/users/me");
    me("token").is(401);
    me(site.password(User::Editor)).is(401);
    match &site {
        Site::StandIn(served) => served.site().accept_token("token", User::Editor),
        Site::Real(real) => real.install_plugin(
            "token",
            "<?php add_filter('determine_current_user',
                fn ($user) => ($_SERVER['HTTP_AUTHORIZATION'] ?? '') === 'Bearer token' ? 2 : $user, 30);",
        ),
    }
    me("token").has(json!({"slug": "editor"}));
    me("other").is(401);
}

fn an_editor_lists_only_those_who_have_published(site: Site) {
    let slugs = |user, query: &str| site.user(user).get(&format!("/wp/v2/users?{query}")).each("slug");
    assert_eq!(slugs(User::Admin, "context=edit"), ["admin", "author", "editor"]);
    assert_eq!(slugs(User::Editor, "who=authors&slug=author,nobody"), ["author"]);
    assert!(slugs(User::Editor, "slug=author").is_empty());
    site.editor().get("/wp/v2/users?context=edit").fails(403, "rest_forbidden_context");
    site.editor().get("/wp/v2/users/3").fails(403, "rest_user_cannot_view");
    site.visitor().get("/wp/v2/users?who=authors").fails(401, "rest_forbidden_who");

    post(&site.user(User::Author), "first", "publish");
    for query in ["slug=author", "search=AUTH", "include=1,3"] {
        assert_eq!(slugs(User::Editor, query), ["author"], "{query}");
    }
    site.editor().get("/wp/v2/users/3").has(json!({"name": "author"}));
    site.editor().get("/wp/v2/users/9").fails(404, "rest_user_invalid_id");
}

fn an_author_keeps_to_their_own_posts(site: Site) {
    let (author, id) = (site.user(User::Author), post(&site.editor(), "theirs", "publish").id());
    author.post(&format!("/wp/v2/posts/{id}"), json!({})).fails(403, "rest_cannot_edit");
    stored(&author, id).fails(403, "rest_forbidden_context");
    author.post("/wp/v2/posts", json!({"title": "x", "author": 2})).fails(403, "rest_cannot_edit_others");
    author
        .post("/wp/v2/posts", json!({"title": "x", "sticky": true}))
        .fails(403, "rest_cannot_assign_sticky");
    author.post("/wp/v2/pages", json!({"title": "x"})).fails(403, "rest_cannot_create");
    author.get("/wp/v2/pages?status=any").fails(400, "rest_invalid_param");
    author.create("posts", json!({"title": "x", "author": 3, "sticky": false})).has(json!({"author": 3}));
}
