//! What a body points to and what is wrong with it, found without rendering it.

mod leftovers;
mod nodes;

use std::collections::BTreeSet;

use super::html::{MAX_DEPTH, Nesting};
use super::source::{MaskedBody, Span, covers, merged};
use super::{Math, math, tree};

/// What `check` and the loader need to know of a body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    pub destinations: Vec<Destination>,
    /// The ids of headings, and those that raw HTML or block markup declares.
    pub anchors: Vec<String>,
    /// The elements that stock WordPress strips for users without `unfiltered_html`.
    pub filtered_tags: BTreeSet<String>,
    /// The TeX in the body, each formula with its offset.
    pub formulas: Vec<(usize, String)>,
    /// Where the tags that a generator would run start, and those that stand in code.
    pub tags: Vec<usize>,
    pub tags_in_code: Vec<usize>,
    /// Reasons not to publish.
    pub faults: Vec<Flaw>,
    pub warnings: Vec<Flaw>,
}

/// The address of one link or image in a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    /// Exactly what [`blocks`](super::blocks) passes to `resolve`.
    pub text: String,
    /// In bytes, from the start of the body.
    pub offset: usize,
    pub usage: Usage,
    pub form: Form,
}

/// How a destination is written. That decides where to look for it, and what a miss means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A path or a URL, in Markdown or HTML.
    Path,
    /// The name in `[[Note#anchor]]` or `![[image.png]]`, without its alias or size. A note's name need not
    /// end in `.md`. A miss is shown as it is written.
    Wiki,
    /// A path with a bare space, or an address in block markup. It counts only if it names a file or a post:
    /// a miss is shown as it is written, and is no error.
    Tentative,
}

/// What a body does with a destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Link,
    /// Shows it in the page: a Markdown image, or a `src` or `poster` attribute.
    Image,
}

/// Something wrong in a body, with advice. The list that it is in says whether it stops the post.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// In bytes, from the start of the body.
    pub offset: usize,
    pub cause: String,
    pub hint: String,
}

/// Flaws that a pass has found.
#[derive(Default)]
pub struct Findings {
    faults: Vec<Flaw>,
    warnings: Vec<Flaw>,
}

impl Findings {
    pub fn fault(&mut self, offset: usize, cause: String, hint: &str) {
        self.faults.push(Flaw { offset, cause, hint: hint.to_owned() });
    }

    pub fn warn(&mut self, offset: usize, cause: String, hint: &str) {
        self.warnings.push(Flaw { offset, cause, hint: hint.to_owned() });
    }
}

impl Scan {
    /// Adds what there is to say of the formulas in this form. Gives the form, if there are any.
    pub fn check_formulas(&mut self, math: Math) -> Option<Math> {
        for (offset, tex) in self.formulas.iter().filter(|_| math == Math::MathMl) {
            match math::mathml(tex) {
                // WordPress lets it through only since 6.9.
                Ok(_) => self.filtered_tags.extend(["math".to_owned()]),
                Err(why) => self.warnings.push(Flaw {
                    offset: *offset,
                    cause: format!("the formula `{}` is shown as it is written: {}", brief(tex), brief(&why)),
                    hint: "mend the formula, or write \\$ for a dollar sign".into(),
                }),
            }
        }
        (!self.formulas.is_empty()).then_some(math)
    }
}

pub fn scan(markdown: &str) -> Scan {
    let source = MaskedBody::new(markdown);
    let tree = tree::parse(&source);
    let mut scanner = Scanner {
        source: &source,
        scan: Scan::default(),
        code: tree.understood.clone(),
        as_typed: Vec::new(),
        open: Nesting::default(),
        shown_end_tags: Vec::new(),
    };
    scanner.nodes(&tree.nodes);
    scanner.code = merged(std::mem::take(&mut scanner.code));
    scanner.generator_tags();
    scanner.foreign_syntax();
    scanner.components();
    scanner.unknown_elements();
    scanner.broken_comments();
    for Flaw { offset, cause, hint } in &source.doubts.warnings {
        if !covers(&scanner.code, *offset) {
            scanner.warn(*offset, cause.clone(), hint);
        }
    }
    scanner.unused_footnotes(&tree.nodes);
    for &offset in &tree.stray_delimiters {
        let hint = "start block markup on a line of its own and close it, or put it in backticks to show it";
        scanner.fault(offset, "this `<!-- wp:… -->` comment is not part of a complete block".into(), hint);
    }
    if let Some(offset) = tree.too_deep.or(scanner.open.too_deep) {
        let hint = "flatten the lists, quotes or HTML elements here";
        scanner.fault(offset, format!("the text nests more than {MAX_DEPTH} levels deep"), hint);
    }
    let mut scan = scanner.scan;
    scan.faults.extend_from_slice(&source.about_dropped.faults);
    scan.warnings.extend_from_slice(&source.about_dropped.warnings);
    scan.faults.sort_by_key(|fault| fault.offset);
    scan.warnings.sort_by_key(|warning| warning.offset);
    scan
}

struct Scanner<'a> {
    source: &'a MaskedBody<'a>,
    scan: Scan,
    /// The stretches in which odd syntax is no flaw: code, TeX, comments and block markup.
    code: Vec<Span>,
    /// Those of them that are published as they are: block markup, and what shortcodes enclose.
    as_typed: Vec<Span>,
    /// The HTML elements that are open, and where each starts.
    open: Nesting,
    /// The end tags that were taken for prose, each with its offset.
    shown_end_tags: Vec<(usize, String)>,
}

impl Scanner<'_> {
    fn fault(&mut self, offset: usize, cause: String, hint: &str) {
        self.scan.faults.push(Flaw { offset: self.source.written_at(offset), cause, hint: hint.to_owned() });
    }

    fn warn(&mut self, offset: usize, cause: String, hint: &str) {
        self.scan.warnings.push(Flaw {
            offset: self.source.written_at(offset),
            cause,
            hint: hint.to_owned(),
        });
    }
}

/// The start of `text`, short enough for one line of a message.
fn brief(text: &str) -> String {
    let start: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
    if start.len() < text.len() { start + "…" } else { start }
}
