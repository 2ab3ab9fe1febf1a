//! Keeps the arrows between the modules of `src/` pointing one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Each may use only those after it.
const LAYERS: [&str; 7] = ["cli", "sandbox", "report", "jobs", "io", "model", "support"];

/// The text of each Rust file, by its path below `src/`.
type Sources = BTreeMap<String, String>;

#[test]
fn src_holds_only_the_layers() {
    let entries = fs::read_dir(src()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let known = LAYERS.into_iter().chain(["lib.rs", "main.rs"]).map(str::to_owned);
    let visible = entries.filter(|name| !name.starts_with('.'));
    assert_eq!(BTreeSet::from_iter(visible), BTreeSet::from_iter(known), "put new code inside a layer");
}

#[test]
fn no_layer_uses_one_above_it() {
    assert_none(upward_uses(&uses(&sources())));
}

#[test]
fn the_config_does_not_use_the_content() {
    let is_forbidden = |it: &&Use| it.from.path() == "model::config" && it.to.path() == "model::content";
    assert_none(uses(&sources()).iter().filter(is_forbidden).map(Use::describe).collect());
}

#[test]
fn the_modules_of_a_layer_form_no_cycle() {
    assert_none(cycles(&uses(&sources())));
}

#[test]
fn every_way_of_writing_an_upward_path_is_caught() {
    let upward = |code: &str| upward_uses(&uses(&Sources::from([("io/git/mod.rs".into(), code.into())])));
    for code in [
        "use crate::jobs::audit;",
        "use crate::{model::{config, plan}, jobs::audit as other};",
        "use super::super::jobs::audit;",
        "fn f() { crate::jobs::audit() }",
        "mod tests { use super::super::super::jobs::audit; }",
        "mod tests { fn f() { '{'; } } use super::{super::jobs::audit};",
    ] {
        assert_eq!(upward(&format!("\n{code}")), ["src/io/git/mod.rs:2: io::git uses jobs::audit"], "{code}");
    }
    for code in ["// crate::jobs", r##"r#"" crate::jobs"#"##, "mod tests { use super::super::jobs; }"] {
        assert_none(upward(code));
    }
}

#[test]
fn a_cycle_is_caught_through_a_re_export() {
    let files = [
        ("io/mod.rs", "pub use http::{Reply, Request as Call};"),
        ("io/git.rs", "use super::Call;"),
        ("io/http/mod.rs", "use crate::io::git;"),
        ("io/journal.rs", "use super::git;"),
    ];
    let found = cycles(&uses(&files.map(|(path, code)| (path.into(), code.into())).into()));
    assert_eq!(
        found,
        ["src/io/git.rs:1: io::git uses io::http", "src/io/http/mod.rs:1: io::http uses io::git"]
    );
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "see the layers in docs/architecture.md:\n{}", faults.join("\n"));
}

fn upward_uses(uses: &[Use]) -> Vec<String> {
    let depth = |module: &Module| LAYERS.iter().position(|layer| *layer == module.layer);
    let is_upward = |it: &&Use| depth(&it.to).zip(depth(&it.from)).is_some_and(|(to, from)| to < from);
    uses.iter().filter(is_upward).map(Use::describe).collect()
}

/// The uses that are part of a cycle. A layer's own `mod.rs` ties its modules together, and does not count.
fn cycles(uses: &[Use]) -> Vec<String> {
    let is_between_siblings = |Use { from, to, .. }: &&Use| {
        from.layer == to.layer && from != to && !from.name.is_empty() && !to.name.is_empty()
    };
    let arrows = Vec::from_iter(uses.iter().filter(is_between_siblings));
    let leads_back = |arrow: &&&Use| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![&arrow.to]);
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(arrows.iter().filter(|it| it.from == *module).map(|it| &it.to));
            }
        }
        reached.contains(&arrow.from)
    };
    arrows.iter().filter(leads_back).map(|arrow| arrow.describe()).collect()
}

/// A file or folder directly inside a layer. The name is empty for the layer's own `mod.rs`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Module {
    layer: String,
    name: String,
}

impl Module {
    fn holding(path: &[&str]) -> Self {
        let part = |index: usize| path.get(index).copied().unwrap_or_default().to_owned();
        Self { layer: part(0), name: part(1) }
    }

    fn path(&self) -> String {
        format!("{}::{}", self.layer, self.name).trim_end_matches(':').to_owned()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    file: String,
    line: usize,
    from: Module,
    to: Module,
}

impl Use {
    fn describe(&self) -> String {
        format!("src/{}:{}: {} uses {}", self.file, self.line, self.from.path(), self.to.path())
    }
}

/// Every use of one module by another. A name that a layer re-exports counts as the module that has it.
fn uses(sources: &Sources) -> Vec<Use> {
    let (mut uses, mut re_exports) = (Vec::new(), BTreeMap::new());
    for (file, code) in sources {
        let here = Vec::from_iter(file.trim_end_matches(".rs").trim_end_matches("/mod").split('/'));
        for Mention { line, path, name } in mentions(&here, code) {
            let (from, to) = (Module::holding(&here), Module::holding(&path));
            if from.name.is_empty() && from.layer == to.layer && path.len() > 2 {
                re_exports.insert(Module::holding(&[here[0], name]), to.clone());
            }
            uses.push(Use { file: file.clone(), line, from, to });
        }
    }
    let resolved =
        uses.into_iter().map(|it| Use { to: re_exports.get(&it.to).unwrap_or(&it.to).clone(), ..it });
    BTreeSet::from_iter(resolved).into_iter().collect()
}

/// A path in the code, spelled out from the crate's root, and the name that it goes by there.
struct Mention<'a> {
    line: usize,
    path: Vec<&'a str>,
    name: &'a str,
}

/// The paths in the `use` items of the module `here`, and those elsewhere that start at `crate` or `super`.
fn mentions<'a>(here: &[&'a str], code: &'a str) -> Vec<Mention<'a>> {
    let (lines, tokens): (Vec<_>, Vec<_>) = tokens(code).unzip();
    let (mut mentions, mut rest) = (Vec::new(), tokens.as_slice());
    // For each open brace, the name of the inline module that it opens, if it opens one.
    let mut braces = Vec::new();
    while !rest.is_empty() {
        rest = match rest {
            ["use", after @ ..] | after @ ["crate" | "super", "::", ..] => {
                let line = lines[tokens.len() - rest.len()];
                let module = here.iter().chain(braces.iter().flatten()).copied().collect();
                read_path(after, module, &mut |path, name| mentions.push(Mention { line, path, name }))
            }
            ["mod", name, "{", after @ ..] => {
                braces.push(Some(*name));
                after
            }
            _ => {
                match rest[0] {
                    "{" => braces.push(None),
                    "}" => drop(braces.pop()),
                    _ => {}
                }
                &rest[1..]
            }
        };
    }
    mentions
}

/// Follows one path, or each of a group in braces, on from `path`. Returns the tokens after it.
fn read_path<'t, 'a>(
    tokens: &'t [&'a str],
    mut path: Vec<&'a str>,
    found: &mut dyn FnMut(Vec<&'a str>, &'a str),
) -> &'t [&'a str] {
    let [first, after @ ..] = tokens else { return tokens };
    let mut rest = after;
    match *first {
        "{" => {
            while let [next, after @ ..] = rest {
                match *next {
                    "}" => return after,
                    "," => rest = after,
                    _ => rest = read_path(rest, path.clone(), found),
                }
            }
            return rest;
        }
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name),
    }
    let (name, rest) = match rest {
        ["::", after @ ..] => return read_path(after, path, found),
        ["as", alias, after @ ..] => (*alias, after),
        _ => (*first, rest),
    };
    found(path, name);
    rest
}

/// Words and punctuation with their line numbers, without comments and literals.
fn tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let raw_strings = (0..=4).map(|hashes| format!("b?r{0}\".*?\"{0}", "#".repeat(hashes)));
        let skipped = [r"//[^\n]*", r"/\*.*?\*/", r#""(?:\\.|[^"\\])*""#, r"'(?:\\.|[^'\\])'"];
        let skipped = Vec::from_iter(raw_strings.chain(skipped.map(str::to_owned))).join("|");
        Regex::new(&format!(r"(?s){skipped}|([A-Za-z0-9_]+|::|\S)")).unwrap()
    });
    let line_starts = Vec::from_iter(code.match_indices('\n').map(|(offset, _)| offset + 1));
    let line_at = move |offset| 1 + line_starts.partition_point(|&start| start <= offset);
    let tokens = TOKEN.captures_iter(code).filter_map(|found| found.get(1));
    tokens.map(move |token| (line_at(token.start()), token.as_str()))
}

fn src() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
}

fn sources() -> Sources {
    let (mut sources, mut paths) = (Sources::new(), Vec::from(LAYERS.map(|layer| src().join(layer))));
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(src()).unwrap().to_str().unwrap().to_owned();
            sources.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    sources
}
