use std::cell::RefCell;

use proptest::prelude::*;

use super::generate::{noise, post, seeded};
use super::resolve;
use crate::model::canonical::canonical;
use crate::model::render::{blocks, delimiter, plain, scan, source, text};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_stands_outside_a_complete_block(markdown in noise()) {
        let markup = blocks(&markdown, &resolve);
        let outside = source::replace(&markup, &source::merged(delimiter::complete_blocks(&markup)), |_| String::new());
        prop_assert_eq!(outside.trim(), "");
    }

    #[test]
    fn scan_lists_every_destination_that_is_resolved(markdown in prop_oneof![noise(), post()]) {
        let asked = RefCell::new(Vec::new());
        blocks(&markdown, &|destination| {
            asked.borrow_mut().push(destination.to_owned());
            None
        });
        let found = scan(&markdown);
        for destination in asked.into_inner() {
            prop_assert!(found.destinations.iter().any(|found| found.text == destination), "{destination}");
        }
        prop_assert!(found.faults.iter().chain(&found.warnings).all(|fault| fault.offset < markdown.len()));
    }

    #[test]
    fn code_shows_exactly_what_was_typed(code in noise()) {
        let code = code.replace(['\r', '\u{1}'], "");
        let markdown = format!("~~~~~~~~~~~~~~~~~~~~\n{code}\n~~~~~~~~~~~~~~~~~~~~\n");
        let markup = blocks(&markdown, &resolve);
        prop_assert_eq!(plain(&markup), format!("\n{code}\n"));
        prop_assert!(!markup.contains('[') && scan(&markdown).faults.is_empty());
    }

    #[test]
    fn a_comment_is_never_published(before in post(), after in post(), gap in prop_oneof![Just(" "), Just("\n"), Just("\n\n")]) {
        let markdown = format!("{before}\n%%{gap}secret{gap}%%\n\n{after}");
        prop_assert_eq!(blocks(&markdown, &resolve), blocks(&format!("{before}\n{after}"), &resolve));
    }

    #[test]
    fn no_filler_is_published(markdown in noise()) {
        let shown = plain(&blocks(&markdown, &resolve));
        prop_assert!(!shown.contains([',', '+']), "{shown}");
    }

    #[test]
    fn plain_undoes_text(typed in noise()) {
        let typed = typed.replace(['\r', '\u{1}'], "");
        prop_assert_eq!(plain(&text(&typed)), typed);
    }

    #[test]
    fn windows_line_ends_change_nothing(markdown in post()) {
        let windows = blocks(&markdown.replace('\n', "\r\n"), &resolve);
        prop_assert_eq!(canonical(&windows), canonical(&blocks(&markdown, &resolve)));
    }

    #[test]
    fn rendered_markup_passes_through_and_is_canonical_in_one_step(markdown in post()) {
        let markup = blocks(&markdown, &resolve);
        prop_assert_eq!(scan(&markdown).faults, []);
        prop_assert_eq!(&blocks(&markup, &resolve), &markup);
        prop_assert_eq!(canonical(&canonical(&markup)), canonical(&markup));
    }
}
