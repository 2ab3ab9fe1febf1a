use proptest::prelude::*;

use super::*;

#[test]
fn as_wordpress_makes_them() {
    for (text, slug) in [
        ("Café Ünï", "cafe-uni"),
        ("a_b.c/d+e", "a_b-c-de"),
        ("Straße – Œuvre × 2", "strase-oeuvre-x-2"),
        ("Tiếng Việt", "tieng-viet"),
        ("“It’s” 100% <b>true</b> &amp; more…", "its-100-true-more"),
        ("Vec<Box<T>> or <a b='>'>not", "vec-or-not"),
        ("1 < 2", "1-2"),
        ("Чай 茶", "%d1%87%d0%b0%d0%b9-%e8%8c%b6"),
        ("%E8%8C%B6", "%e8%8c%b6"),
        ("--a--b--", "a-b"),
        ("!!!", ""),
    ] {
        assert_eq!(slugify(text), slug);
    }
    assert_eq!(slugify(&"茶".repeat(30)), "%e8%8c%b6".repeat(22));
    assert_eq!(slugify(&"a".repeat(300)).len(), 200);
}

#[test]
fn reserved_ones_depend_on_the_type() {
    assert!(is_reserved_slug("page2", "page") && is_reserved_slug("embed", "book"));
    assert!(!is_reserved_slug("page2", "post") && !is_reserved_slug("1984", "book"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_slug_is_short_and_stays_as_it_is(text in "(\\PC|[%<>&; -]|%c2|%a0){0,120}") {
        let slug = slugify(&text);
        prop_assert!(slug.len() <= 200 && slug.is_ascii());
        prop_assert_eq!(slugify(&slug), slug);
    }
}
