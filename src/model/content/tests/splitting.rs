use proptest::prelude::*;

use super::*;

#[test]
fn front_matter_with_a_spoiled_fence_is_never_taken_for_text() {
    for (text, line, words) in [
        ("\n---\ntitle: Tea\n\nWarm.", 2, "never closed"),
        ("+++\ntitle = 'Tea'\n---\nWarm.", 1, "`+++`"),
        ("title: Tea\ndraft: true\n\nWarm.", 1, "never closed"),
        ("--\ndraft: true\n---\nWarm.", 2, "first line"),
        ("—\ndraft: true\n—\nWarm.", 2, "first line"),
        ("# Tea\n---\ndraft: true\n---", 3, "first line"),
        ("title = 'Tea'\n+++", 1, "first line"),
        ("<<<<<<< HEAD\n---\ntitle: Tea\n---", 3, "conflict"),
    ] {
        assert_says(&[split(text).unwrap_err()], line, words);
    }
    assert_eq!(split("Note: hot\n\n---\n\nWarm.").unwrap().syntax, None);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_parts_come_back_byte_for_byte(
        lead in "\u{feff}?( ?\r?\n){0,2}",
        fence in "(---|\\+\\+\\+) ?\r?\n",
        front in "([a-z]{1,5}: \\PC{0,9}\r?\n){0,4}",
        body in "(\\PC{0,9}\n|---\n|\\+\\+\\+\r\n){0,5}",
    ) {
        let text = format!("{lead}{fence}{front}{fence}{body}");
        let parts = split(&text).unwrap();
        prop_assert_eq!((&text[parts.front_matter], &text[parts.body]), (front.as_str(), body.as_str()));
    }

    #[test]
    fn any_file_is_a_post_or_has_a_problem_with_a_line(
        text in "(---\n|\\+\\+\\+\n)((title|slot|id|tags|meta|image|parent)(: | = )|[\\[\\]{}&*!#'\"|>,\n\t-]|\\PC){0,30}\n(---|\\+\\+\\+)\n",
    ) {
        let content = load(&[("content/tea.md", &text)]);
        prop_assert_eq!(content.posts.len() + content.broken.len(), 1);
        prop_assert!(content.broken.values().flatten().all(|problem| problem.line.is_some()));
    }
}
