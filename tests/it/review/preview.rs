//! Which posts `preview` writes, and where.

use crate::support::{Scenario, png};

#[test]
fn it_shows_the_named_or_changed_posts_and_says_which_it_cannot() {
    let s = Scenario::new();
    s.write("content/cup.png", png(1));
    s.post_with("tea", "", "![A cup](cup.png)");
    s.post("rice", "");
    s.merge();
    s.write("content/cup.png", png(2));
    let shown = |args: &[&str], code| {
        s.run(&[&["preview", "--out", "out/page.html"], args].concat()).exits(code);
        let page = s.read("out/page.html");
        ["About tea", "About rice", "Not shown"].map(|words| page.contains(words))
    };
    assert_eq!(shown(&[], 0), [true, true, false]);
    assert_eq!(shown(&["--base", "origin/main"], 0), [true, false, false]);
    s.post("bad", "slot: soon");
    assert_eq!(shown(&["content/rice.md"], 0), [false, true, false]);
    assert_eq!(shown(&["content/bad.md", "tea"], 1), [true, false, true]);
}

#[test]
fn it_writes_where_git_does_not_look_and_over_nothing_but_a_page() {
    let s = Scenario::new();
    s.post("tea", "");
    std::os::unix::fs::symlink("content/tea.md", s.writer.join("link.html")).unwrap();
    s.commit();
    assert!(s.read(s.run(&["preview"]).exits(0).stdout.trim()).contains("All on tea."));
    s.run(&["preview", "--out", "content/tea.md"]).exits(1).says("not a page");
    s.run(&["preview", "--out", "link.html"]).exits(1).says("symbolic link");
    assert_eq!(s.git(&s.writer, &["status", "--porcelain"]), "");
}

#[test]
fn an_image_past_the_limit_is_left_out_with_a_warning() {
    let s = Scenario::new();
    s.write("content/huge.png", vec![1; (16 << 20) + 1]);
    s.post_with("tea", "", "![Huge](huge.png)");
    s.run(&["preview", "--out", "page.html"]).exits(0).says("leaves out 1 image, such as content/huge.png");
    assert!(s.read("page.html").len() < 20_000);
}
