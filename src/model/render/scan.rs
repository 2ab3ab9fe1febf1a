//! What a body points to and what is wrong with it, found without rendering it.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use pulldown_cmark::{LinkType, Tag};
use regex::Regex;

use super::dialect::{contents, mdx, shortcodes};
use super::html::{self, MAX_DEPTH, Nesting, Token};
use super::image::ImageClasses;
use super::source::{MaskedBody, Span, covers, is_escaped, merged};
use super::tree::{self, Container, Node, NodeKind};
use super::{Math, generator, kramdown, layout, math, pasted, pattern};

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
    };
    scanner.nodes(&tree.nodes);
    scanner.code = merged(std::mem::take(&mut scanner.code));
    scanner.generator_tags();
    scanner.foreign_syntax();
    scanner.components();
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
}

impl Scanner<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            let Node { kind, span, children, .. } = node;
            if !matches!(kind, NodeKind::Element(Tag::Heading { .. })) {
                self.scan.anchors.extend(node.attributes().id.clone());
            }
            match kind {
                NodeKind::Unsure { form, destination, typed } => {
                    self.unsure(node.inner(), *form, destination, typed);
                    continue;
                }
                NodeKind::Container(container) => self.container(node, container),
                NodeKind::Shortcode(typed) => self.shortcode(typed, span),
                NodeKind::Tex(tex) => {
                    self.scan.formulas.push((self.source.written_at(span.start), tex.to_string()));
                    self.code.push(span.clone());
                }
                NodeKind::Element(Tag::Paragraph) if self.source.text[span.clone()].trim_end() == "[toc]" => {
                    let hint =
                        format!("write {} for a table of contents that needs no plugin", contents::MARKER);
                    self.warn(span.start, "`[toc]` is left for a plugin to run as a shortcode".into(), &hint);
                }
                NodeKind::Element(Tag::Image { dest_url, .. }) => {
                    self.destination(
                        ImageClasses::split_from(dest_url).0,
                        span.start,
                        Usage::Image,
                        Form::Path,
                    );
                    continue;
                }
                NodeKind::Element(Tag::Link { dest_url, link_type, .. }) if *link_type != LinkType::Email => {
                    self.destination(dest_url, span.start, Usage::Link, Form::Path);
                }
                NodeKind::Element(Tag::Heading { id: Some(id), .. }) => {
                    self.scan.anchors.push(id.to_string())
                }
                NodeKind::Element(Tag::CodeBlock(_)) | NodeKind::Code(_) | NodeKind::Typed(_) => {
                    self.code.push(span.clone())
                }
                NodeKind::Html(html) => self.html(html, span),
                NodeKind::InlineHtml(html) => self.html(html, span),
                NodeKind::Verbatim(markup) => self.block_markup(markup, span),
                _ => {}
            }
            self.nodes(children);
        }
    }

    fn unsure(&mut self, link: &Node, form: Form, destination: &str, typed: &str) {
        self.scan.anchors.extend(link.attributes().id.clone());
        if matches!(link.kind, NodeKind::Element(Tag::Image { .. })) {
            return self.destination(destination, link.span.start, Usage::Image, form);
        }
        self.destination(destination, link.span.start, Usage::Link, form);
        if typed.starts_with('!') {
            let hint = "remove the `!`, or copy in the text that readers should see here";
            self.warn(link.span.start, format!("`{}` is linked, and not embedded", brief(typed)), hint);
        }
        self.nodes(&link.children);
    }

    fn container(&mut self, node: &Node, container: &Container) {
        let holds = |is_wanted: fn(&Node) -> bool| {
            layout::items(node.title_and_content().1).is_some_and(|items| items.into_iter().all(is_wanted))
        };
        let (name, items) = match container {
            Container::Gallery if !holds(layout::is_image) => ("gallery", "images"),
            Container::Buttons if !holds(layout::is_link) => ("buttons", "links"),
            _ => return,
        };
        let cause = format!("`::: {name}` can hold only {items}, so its content is shown as ordinary text");
        self.warn(node.span.start, cause, "move the rest out of the block");
    }

    fn shortcode(&mut self, typed: &str, span: &Span) {
        let Some((_, inside)) = typed.split_once(']').filter(|(_, inside)| !inside.is_empty()) else {
            return;
        };
        let name = shortcodes::name(typed);
        if shortcodes::is_for_data(name) {
            self.code.push(span.clone());
            self.as_typed.push(span.clone());
        } else if kramdown::looks_like_markdown(inside) {
            let cause = format!("what `[{}]` encloses is sent as it is written", brief(name));
            self.warn(
                span.start,
                cause,
                "if it is Markdown, put a blank line after the first tag and before the last",
            );
        }
        html::tokens(inside).iter().for_each(|(token, _)| self.note_element(token));
    }

    fn block_markup(&mut self, markup: &str, span: &Span) {
        self.code.push(span.clone());
        self.as_typed.push(span.clone());
        let first = self.scan.destinations.len();
        let (mut open, mut in_shortcode, mut has_warned) = (Nesting::default(), false, false);
        for (token, within) in html::tokens(markup) {
            let start = span.start + within.start;
            self.note_element(&token);
            for address in pasted::inner_addresses(&token, &markup[within]) {
                self.destination(address, start, Usage::Link, Form::Tentative);
            }
            match token {
                Token::Start { name, attributes, self_closing } => {
                    self.addresses(&attributes, start, Form::Tentative);
                    open.start(&name, self_closing, start);
                }
                Token::End(name) => _ = open.end(&name),
                Token::Comment(comment) => in_shortcode = comment.trim() == "wp:shortcode",
                Token::Text(_) if has_warned || in_shortcode || open.names().any(html::is_code) => {}
                Token::Text(text) if is_surely_markdown(&text) => {
                    has_warned = true;
                    let cause = "Markdown inside block markup is shown as it is written";
                    let hint =
                        "write it as HTML, or use `::: columns` or another block in place of the markup";
                    self.warn(start + text.len() - text.trim_start().len(), cause.into(), hint);
                }
                Token::Text(_) => {}
            }
        }
        // In markup from the site, an address that starts at the root is the site's, even if a file has that path.
        let found = self.scan.destinations.split_off(first);
        self.scan.destinations.extend(found.into_iter().filter(|it| !it.text.starts_with('/')));
    }

    fn addresses(&mut self, attributes: &html::Attributes, offset: usize, form: Form) {
        for key in html::ADDRESSES {
            let usage = if key == "href" { Usage::Link } else { Usage::Image };
            attributes.get(key).inspect(|address| self.destination(address.trim(), offset, usage, form));
        }
    }

    /// Warns once of each of MDX's components.
    fn components(&mut self) {
        let (text, mut seen) = (&self.source.text, HashSet::new());
        for (offset, name) in mdx::components(text) {
            if !covers(&self.code, offset) && !is_escaped(text, offset) && seen.insert(name) {
                let cause =
                    format!("`<{}>` looks like an MDX component, which WordPress cannot run", brief(name));
                self.warn(
                    offset,
                    cause,
                    "replace it with Markdown or HTML, or put it in backticks to show it",
                );
            }
        }
    }

    fn html(&mut self, html: &str, span: &Span) {
        // Inside a list or a quote, the lines of `html` have lost their indent.
        let indents = self.source.text[span.clone()].len().saturating_sub(html.len());
        let (mut asks_for_markdown, mut has_warned) = (false, false);
        for (token, within) in html::tokens(html) {
            let (start, end) = (span.start + within.start, span.start + within.end + indents);
            self.note_element(&token);
            match token {
                Token::Start { name, attributes, self_closing } => {
                    asks_for_markdown |=
                        attributes.get(kramdown::MARKDOWN_ATTRIBUTE).is_some_and(|on| on != "0");
                    self.addresses(&attributes, start, Form::Path);
                    if html::is_known(&name) || name.contains('-') {
                        self.open.start(&name, self_closing, start);
                    }
                }
                Token::End(name) => {
                    let element = self.open.end(&name).map(|start| start..end);
                    self.code.extend(element.filter(|_| html::is_code(&name)));
                }
                Token::Comment(_) => self.code.push(start..end),
                Token::Text(_) if has_warned || self.open.names().any(html::is_code) => {}
                Token::Text(text)
                    if asks_for_markdown && kramdown::looks_like_markdown(&text)
                        || is_surely_markdown(&text) =>
                {
                    has_warned = true;
                    let cause = "Markdown right after an HTML tag is shown as it is written";
                    self.warn(start, cause.into(), "put a blank line between the tag and the Markdown");
                }
                Token::Text(_) => {}
            }
        }
    }

    /// Notes the anchor that a start tag declares, and whether WordPress would strip the element.
    fn note_element(&mut self, token: &Token) {
        if let Token::Start { name, attributes, .. } = token {
            let old_style = attributes.get("name").filter(|_| name == "a");
            self.scan.anchors.extend(attributes.get("id").or(old_style).cloned());
            self.scan.filtered_tags.extend(html::is_filtered(name).then(|| name.clone()));
        }
    }

    /// Reports the template tags of site generators, which WordPress would show as text.
    fn generator_tags(&mut self) {
        let text = &self.source.text;
        for span in generator::tags(text).filter(|span| !covers(&self.source.raw, span.start)) {
            let tag = &text[span.clone()];
            if covers(&self.code, span.start) {
                self.tag_in_code(tag, span.start);
                continue;
            }
            self.scan.tags.push(self.source.written_at(span.start));
            if generator::is_meant_to_run(tag) {
                let cause = format!("`{}` is a site generator's tag, which WordPress cannot run", brief(tag));
                self.fault(span.start, cause, generator::advice(tag));
            } else {
                let hint = "if it is a template variable, write its value instead";
                self.warn(span.start, format!("`{}` is shown as it is written", brief(tag)), hint);
            }
        }
    }

    /// Warns of syntax that only shielded code from a generator, since readers would now see it.
    fn tag_in_code(&mut self, tag: &str, offset: usize) {
        if covers(&self.source.verbatim, offset) {
            return;
        }
        self.scan.tags_in_code.push(self.source.written_at(offset));
        if generator::is_wrapper(tag) && tag.contains("end") {
            let hint = "if it only shields the code from a site generator, move the pair outside the code";
            self.warn(offset, "`{% raw %}` inside code is shown as it is written".into(), hint);
        } else if generator::is_commented_out(tag) {
            let hint = "if `/*` and `*/` only shield the code from Hugo, remove them";
            self.warn(offset, format!("`{}` is shown as it is written", brief(tag)), hint);
        }
    }

    /// Reports syntax that is not Markdown: git's conflict markers and kramdown's attribute lists.
    fn foreign_syntax(&mut self) {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(r"<<<<<<<|>>>>>>>|\{:[^{}\n]+\}"));
        let text = &self.source.text;
        let mut in_conflict = false;
        for found in PATTERN.find_iter(text) {
            let (offset, typed) = (found.start(), found.as_str());
            let in_prose = !covers(&self.code, offset) && !is_escaped(text, offset);
            let is_marker = (offset == 0 || text[..offset].ends_with('\n'))
                && text[found.end()..].chars().next().is_none_or(char::is_whitespace);
            match typed.as_bytes()[0] {
                b'<' if is_marker && (in_prose || covers(&self.as_typed, offset)) => {
                    in_conflict = true;
                    self.conflict(offset);
                }
                b'>' if is_marker && in_prose && !std::mem::take(&mut in_conflict) => self.conflict(offset),
                b'{' if in_prose => {
                    let cause = format!("kramdown's `{}` is shown as it is written", brief(typed));
                    self.warn(offset, cause, "remove it, or write the element in HTML");
                }
                _ => {}
            }
        }
    }

    fn conflict(&mut self, offset: usize) {
        self.fault(
            offset,
            "a merge conflict marker is left in the text".into(),
            "finish the merge and remove the markers",
        );
    }

    fn unused_footnotes(&mut self, nodes: &[Node]) {
        let (mut used, mut defined) = (HashSet::new(), Vec::new());
        tree::walk(nodes, &mut |node| match &node.kind {
            NodeKind::Footnote(label) => used.extend([label.to_lowercase()]),
            NodeKind::Element(Tag::FootnoteDefinition(label)) => defined.push((label, node.span.start)),
            _ => {}
        });
        // Each label is removed at its first definition, so a second definition counts as unused.
        for (label, offset) in defined.into_iter().filter(|(label, _)| !used.remove(&label.to_lowercase())) {
            let cause = format!("nothing refers to this footnote `[^{}]`, so it is left out", brief(label));
            self.warn(offset, cause, "refer to it in the text under a label of its own, or remove it");
        }
    }

    fn destination(&mut self, text: &str, offset: usize, usage: Usage, form: Form) {
        let offset = self.source.written_at(offset);
        self.scan.destinations.push(Destination { text: text.to_owned(), offset, usage, form });
    }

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

/// Whether text inside HTML has bold, a link, code, a heading, a list or a fence.
fn is_surely_markdown(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let inline = r"(?:^|[\s(])(?:\*\*?[^\s*][^*\n]*\*|__[^\s_][^_\n]*__|`[^`\n]+`|!?\[[^\[\]\n]*\]\([^()\s]+[ )]|!\[\[)";
        pattern(&format!(r"{inline}|\n[ \t]*(?:#{{1,6}} |[-*>] |1\. |```|:::|\|.*\|)"))
    });
    SIGN.is_match(text)
}

/// The start of `text`, short enough for one line of a message.
fn brief(text: &str) -> String {
    let start: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
    if start.len() < text.len() { start + "…" } else { start }
}
