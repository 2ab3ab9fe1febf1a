//! Tests that load a whole folder of files, and check the posts and problems that result.

mod borrowed_keys;
mod files;
mod front_matter;
mod hashes;
mod links;
mod slugs;
mod splitting;
mod tags;
mod times;

use proptest::test_runner::{Config as Runs, RngSeed};

use super::*;
use crate::model::ids::PostId;
use crate::support::clock::Time;
use crate::support::files::MemoryFiles;

fn seeded() -> Runs {
    Runs { rng_seed: RngSeed::Fixed(730), failure_persistence: None, ..Runs::default() }
}

/// With the sites `blog` and `shop`.
fn config(lines: &str) -> Config {
    let sites = "sites.blog.url = 'https://blog.example.com'\nsites.shop.url = 'https://shop.example.com'";
    Config::parse(&format!("timezone = 'Asia/Kuala_Lumpur'\n{lines}\n{sites}")).unwrap()
}

fn load_with(lines: &str, files: &[(&str, &str)]) -> Content {
    Content::load(&files.iter().copied().collect::<MemoryFiles>(), &config(lines)).unwrap()
}

fn load(files: &[(&str, &str)]) -> Content {
    load_with("", files)
}

/// `front` starts on line 3; if it is one line, `body` starts on line 5.
fn file(front: &str, body: &str) -> String {
    format!("---\ntitle: Tea\n{front}\n---\n{body}\n")
}

#[track_caller]
fn only_post(mut content: Content) -> Post {
    assert_eq!((content.posts.len(), &content.broken), (1, &BTreeMap::new()));
    content.posts.pop_first().unwrap().1
}

#[track_caller]
fn post(front: &str) -> Post {
    only_post(load(&[("content/tea.md", &file(front, "Warm."))]))
}

fn ids(content: &Content) -> Vec<&str> {
    content.posts.keys().map(PostId::as_str).collect()
}

fn utc(text: &str) -> Time {
    format!("{text}:00Z").parse().unwrap()
}

#[track_caller]
fn assert_says(problems: &[Problem], line: usize, words: &str) {
    let says = |problem: &Problem| problem.line == Some(line) && problem.to_string().contains(words);
    assert!(problems.iter().any(says), "expected `{words}` on line {line}, found {problems:#?}");
}

#[track_caller]
fn assert_stopped(content: &Content, id: &str, line: usize, words: &str) {
    assert!(!content.posts.contains_key(id), "{id} was not stopped for `{words}`");
    assert_says(&content.broken[id], line, words);
}
