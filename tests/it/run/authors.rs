//! The config's map from names in front matter to the site's users.

use serde_json::json;
use slotpress::sandbox::User;

use crate::support::{Scenario, on_both_sites};

on_both_sites!(the_doctors_line_gets_every_post_live, a_file_calls_a_user_by_the_mapped_name);

fn id_of(s: &Scenario, user: User) -> u64 {
    s.site.user(user).get("/wp/v2/users/me").is(200).id()
}

fn the_doctors_line_gets_every_post_live(s: Scenario) {
    s.configure("authors = { 'Ann Lee' = 'author' }", "");
    for (name, author) in [("tea", "ann lee"), ("rice", "A Guest"), ("milk", "A Guest"), ("salt", "admin")] {
        s.post(name, &format!("author: {author}"));
    }
    let advice = s.run(&["doctor"]).exits(0).text();
    assert_eq!(advice.matches("A Guest").count(), 1, "{advice}");
    s.configure(advice.lines().find(|line| line.contains("authors = {")).unwrap(), "");
    s.run(&["doctor"]).exits(0).says("each with a user");
    s.merge_and_publish().exits(0);
    for (name, user) in [("tea", User::Author), ("rice", User::Editor), ("salt", User::Admin)] {
        assert_eq!(s.stored(name)["author"], id_of(&s, user), "{name}");
    }

    s.configure("authors = { 'Ann Lee' = 'admin', '*' = 'nobody' }", "");
    s.run(&["plan", "--base", "HEAD"]).says("Ann Lee");
    s.run(&["doctor"]).says("no author `nobody`, which `authors` in slotpress.toml gives for `*`");
    s.merge_and_publish().exits(0);
    assert_eq!(s.stored("tea")["author"], id_of(&s, User::Admin));
}

fn a_file_calls_a_user_by_the_mapped_name(s: Scenario) {
    s.configure("authors = { 'Ann Lee' = 'author', '*' = 'editor' }", "");
    s.post("tea", "author: A Guest");
    s.merge_and_publish().exits(0);
    let ann = id_of(&s, User::Author);
    s.by_hand("tea", json!({"author": ann}));
    let rice = json!({"title": "Rice", "status": "publish", "date": "2020-06-01T12:00:00", "author": ann});
    s.site.editor().create("posts", rice);
    s.decide(&["sync"]);
    for path in ["content/tea.md", "content/2020/rice.md"] {
        assert!(s.read(path).contains("\nauthor: Ann Lee\n"), "{path}");
    }
    s.assert_at_rest(0);
}
