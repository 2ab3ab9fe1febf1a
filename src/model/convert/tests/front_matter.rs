use proptest::prelude::*;
use serde_json::{Value, json};

use crate::model::content::Syntax;
use crate::model::convert::{set_keys, yaml};
use crate::model::render::tests::generate::{noise, seeded};

#[track_caller]
fn assert_sets(syntax: Syntax, text: &str, cases: &[(&str, Value, &str, &str)]) {
    for (key, value, old, new) in cases {
        assert!(text.contains(old));
        let (changes, expected) = ([(*key, value.clone())], text.replacen(old, new, 1));
        assert_eq!(set_keys(text, syntax, &changes).unwrap(), expected);
        assert_eq!(
            set_keys(&text.replace('\n', "\r\n"), syntax, &changes).unwrap(),
            expected.replace('\n', "\r\n")
        );
    }
}

#[test]
fn yaml_keys_change_in_place() {
    let text = "# top\nTitle: 'a # b'  # why\ntags:\n  - \"x\" # kept\n  - y2\n\n# about\nexcerpt: |\n  one\n\n  # two\nextra:\n  title: inner\n";
    assert_sets(
        Syntax::Yaml,
        text,
        &[
            ("title", json!("Bread: a start"), "'a # b'", "\"Bread: a start\""),
            ("tags", json!(["x", "z"]), "- y2", "- z"),
            ("title", json!("Bread"), "'a # b'", "\"Bread\""),
            ("extra", json!({"title": "inner", "new": 1}), "inner\n", "inner\n  new: 1\n"),
            ("tags", json!(null), "tags:\n  - \"x\" # kept\n  - y2\n", ""),
            ("excerpt", json!("New"), "|\n  one\n\n  # two", "New"),
            ("draft", json!(true), "inner\n", "inner\ndraft: true\n"),
            ("absent", json!(null), "", ""),
        ],
    );
    assert_eq!(set_keys("", Syntax::Yaml, &[("draft", json!(true))]).unwrap(), "draft: true\n");
}

#[test]
fn yaml_that_lines_cannot_edit_is_refused() {
    for text in ["title: &t a\nother: *t\n", "{\n\"title\": \"a\"\n}\n"] {
        assert!(
            set_keys(text, Syntax::Yaml, &[("title", json!("b"))]).unwrap_err().cause.contains("`title`")
        );
    }
}

#[test]
fn toml_keys_change_in_place() {
    let text = "# top\nTitle  = 'a'  # why\n# when\ndate = 2020-01-01\n\n[taxonomies]\ntags = [\n  \"x\",\n] # few\n";
    assert_sets(
        Syntax::Toml,
        text,
        &[
            ("title", json!("b\n+++"), "'a'", r#""b\n+++""#),
            ("date", json!("2021-02-03"), "2020-01-01", "2021-02-03"),
            ("date", json!(null), "date = 2020-01-01\n", ""),
            ("draft", json!(true), "01\n", "01\ndraft = true\n"),
            ("taxonomies", json!({"tags": ["y"]}), "[\n  \"x\",\n]", "[\"y\"]"),
        ],
    );
}

#[test]
fn fresh_yaml_is_quoted_only_where_it_must_be() {
    let keys = [
        ("title", json!("Tea, please")),
        ("date", json!("2020-01-01 10:00")),
        ("image", json!(null)),
        ("tags", json!(["C++", "C#", "no", "1", "a, b"])),
    ];
    assert_eq!(
        yaml(&keys),
        "---\ntitle: Tea, please\ndate: 2020-01-01 10:00\ntags: [C++, \"C#\", \"no\", \"1\", \"a, b\"]\n---\n"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_reads_back(text in prop_oneof![noise(), any::<String>(), "[a-z _.,:#'!?&-]{0,6}"]) {
        let keys = [("a", json!(text)), ("b", json!([text]))];
        let expected = json!({"a": text, "b": [text]});
        prop_assert_eq!(&serde_saphyr::from_str::<Value>(yaml(&keys).trim_end_matches("---\n")).unwrap(), &expected);
        prop_assert_eq!(&toml::from_str::<Value>(&set_keys("", Syntax::Toml, &keys).unwrap()).unwrap(), &expected);
    }
}
