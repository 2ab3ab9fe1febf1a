use super::*;
use crate::support::hash::digest;

fn hashed(folder: &str, front: &str, body: &str, image: &str) -> Post {
    let (post, map) = (format!("content/{folder}tea.md"), format!("content/{folder}map.png"));
    only_post(load(&[(&post, &file(front, body)), (&map, image)]))
}

/// If this fails, the change would make every live post look edited.
#[test]
fn the_encoding_is_fixed() {
    let front = "slot: 2024-01-01 08:00\ntype: book\nstatus: private\nsites: blog\nexcerpt: E\nauthor: mei\nsticky: true\n\
                 template: wide\ncomments: no\npings: yes\ncategory: A > B\nmeta: {k: {b: 1, a: x}}\nimage: map.png";
    let (body, map) = ("![](map.png) [](tea.md)", digest("map"));
    let expected = format!(
        "title 3:Tea\nslug 3:tea\ntype 4:book\nslot 10:1704067200\nstatus 7:private\nsites 4:blog\nexcerpt 1:E\n\
         author 3:mei\nsticky 4:true\ntemplate 4:wide\ncomments 5:false\npings 4:true\nterm 10:categories 1:A 1:B\n\
         meta 1:k 15:{{\"a\":\"x\",\"b\":1}}\nimage 32:{map}\nbody 32:{}\nfile 7:map.png 32:{map}\nlink 6:tea.md 3:tea\n",
        digest(body)
    );
    assert_eq!(hashed("", front, body, "map").content_hash, digest(expected));
    assert_eq!(
        post("").content_hash,
        digest(format!("title 3:Tea\nslug 3:tea\nbody 32:{}\n", digest("Warm.")))
    );
}

#[test]
fn it_covers_what_a_reviewer_saw_and_nothing_else() {
    let (front, body) = ("slot: 2024-01-01 08:00", "![](map.png)");
    let first = hashed("", front, body, "map");
    assert_eq!(
        hashed("drinks/", &format!("toc: true\nid: tea\n{front}"), body, "map").content_hash,
        first.content_hash
    );
    for changed in [
        hashed("", front, body, "new map"),
        hashed("", "slot: 2024-01-01 08:01", body, "map"),
        hashed("", "date: 2024-01-01 08:00", body, "map"),
        hashed("", front, &format!(" {body}"), "map"),
    ] {
        assert_ne!(changed.content_hash, first.content_hash);
        assert_eq!(changed.body_hash, first.body_hash);
    }
}

#[test]
fn mathml_changes_only_the_posts_that_have_formulas() {
    let loaded = |lines, body| load_with(lines, &[("content/tea.md", &file("", body))]);
    let hashes = |lines, body| {
        let post = only_post(loaded(lines, body));
        [post.source_hash, post.content_hash]
    };
    assert_eq!(hashes("math = 'mathml'", "From $5 to $6"), hashes("", "From $5 to $6"));
    assert_eq!(hashes("math = 'tex'", "$a$"), hashes("", "$a$"));
    assert!(hashes("math = 'mathml'", "$a$").iter().all(|hash| !hashes("", "$a$").contains(hash)));
    for (lines, body, is_mentioned) in [("", "$a$", true), ("", "a", false), ("math = 'tex'", "$a$", false)] {
        assert_eq!(loaded(lines, body).math_warning(&config(lines)).is_some(), is_mentioned);
    }
}
