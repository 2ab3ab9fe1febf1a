//! Walks through a body, and replaces each tag by what its template or its built-in meaning gives.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::budget::Budget;
use super::built_in::Use;
use super::call::{Arguments, Call, Syntax, Tag, split_name};
use super::liquid::{self, Scope};
use super::locate::{self, Found, Meaning};
use super::placement::{Output, Place};
use super::template::Engine;
use super::{Answer, Ask, Expansion, Generator, Inputs, Query, Replacement, UnknownTag, markup};
use crate::model::document::Lines;
use crate::model::render::generator;
use crate::model::render::source::{Span, replace};
use crate::support::path::without_extension;
use crate::support::problem::{Problem, Result};

/// How deep tags may enclose each other.
const MAX_DEPTH: usize = 20;
/// What an include or a round of a loop costs beside its text, so that empty ones end too.
const ROUND_BYTES: usize = 1 << 10;

/// Liquid's own logic, which no template can stand in for.
const LOGIC: [&str; 11] =
    ["if", "elsif", "elif", "else", "unless", "case", "when", "for", "tablerow", "cycle", "liquid"];

/// A tag that cannot be read, or has no meaning here, is left for the renderer's scan to report.
pub fn expand<'a>(body: &'a str, generator: Generator, ask: Ask) -> Expansion<'a> {
    let inputs = Inputs { generator, answers: BTreeMap::new() };
    if !locate::may_have_tags(body) {
        return Expansion { markdown: body.into(), inputs, ..Expansion::default() };
    }
    let mut expander = Expander {
        outside: Outside { ask, inputs },
        budget: Budget::default(),
        engine: None,
        assigned: HashMap::new(),
        lists: HashMap::new(),
        errors: Vec::new(),
        unknown: BTreeMap::new(),
    };
    let (markdown, replacements) = expander.text(body, At { line: 1, depth: 0 });
    let Expander { outside: Outside { inputs, .. }, errors, unknown, .. } = expander;
    let unknown = unknown.into_values().collect();
    Expansion { markdown: markdown.into(), replacements, inputs, errors, unknown }
}

/// Asks for what the body does not have, and keeps the answers.
struct Outside<'a> {
    ask: Ask<'a>,
    inputs: Inputs,
}

impl Outside<'_> {
    fn answer(&mut self, query: Query) -> Result<Option<&Answer>> {
        if !self.inputs.answers.contains_key(&query) {
            self.inputs.answers.extend((self.ask)(&query)?.map(|answer| (query.clone(), answer)));
        }
        Ok(self.inputs.answers.get(&query))
    }

    fn value(&mut self, query: Query) -> Result<Option<String>> {
        Ok(self.answer(query)?.map(|answer| answer.value.to_string()))
    }
}

#[derive(Clone, Copy)]
struct At {
    line: usize,
    depth: usize,
}

struct Expander<'a> {
    outside: Outside<'a>,
    budget: Budget,
    /// Made when the first template runs.
    engine: Option<Engine>,
    assigned: HashMap<String, String>,
    /// The variables that `split` has made lists of.
    lists: HashMap<String, Rc<[String]>>,
    errors: Vec<Problem>,
    unknown: BTreeMap<String, UnknownTag>,
}

impl Expander<'_> {
    fn text(&mut self, text: &str, start: At) -> (String, Vec<Replacement>) {
        let (mut out, mut replacements, mut done) = (String::new(), Vec::new(), 0);
        let lines = Lines::new(text);
        let line_at = |offset| start.line + lines.at(offset) - 1;
        for Found { span, meaning } in locate::tags(text, self.outside.inputs.generator) {
            let at = At { line: line_at(span.start), ..start };
            out += &text[done..span.start];
            done = span.start;
            let place = Place::new(&out, &text[span.end..]);
            let output = match meaning {
                _ if self.budget.is_spent() => Ok(Some(Output::Inline(String::new()))),
                Meaning::Shown { text, in_code: true } => {
                    replacements
                        .push(Replacement { written: span.clone(), expanded: pushed(&mut out, &text) });
                    done = span.end;
                    continue;
                }
                Meaning::Shown { text, .. } => Ok(Some(Output::Inline(markup::text(&text)))),
                Meaning::Tag { tag: Tag::Output(it), .. } => self.output(it, &text[span.end..]),
                Meaning::Tag { tag, body } => {
                    let inside = |offset| At { line: line_at(offset), depth: at.depth + 1 };
                    self.tag(&tag, body.map(|body| (&text[body.clone()], inside(body.start))), &place, at)
                }
            };
            let paid = |output: Output| match output.text().len() {
                0 => Ok(output),
                length => self.budget.spend(length + place.overhead(&output)).map(|()| output),
            };
            let Some(output) = output.transpose().map(|output| output.and_then(paid)) else { continue };
            let (markdown, blanks) = place.fit(output.unwrap_or_else(|problem| {
                self.errors.push(problem.at_line(at.line));
                Output::Inline(String::new())
            }));
            done = span.end + blanks;
            replacements
                .push(Replacement { written: span.start..done, expanded: pushed(&mut out, &markdown) });
        }
        (out + &text[done..], replacements)
    }

    fn tag(&mut self, tag: &Tag, body: Option<(&str, At)>, place: &Place, at: At) -> Result<Option<Output>> {
        let call = match tag {
            Tag::Call(call)
                if let Some(((name, items), (body, inside))) = self.known_loop(call).zip(body)
                    && at.depth < MAX_DEPTH =>
            {
                return self.repeat(name, &items, &place.inner(body, true), inside).map(Some);
            }
            Tag::Call(call) if call.syntax != Syntax::Liquid || !LOGIC.contains(&call.name) => call,
            Tag::Comment => return Ok(Some(Output::Inline(String::new()))),
            Tag::Call(call) => {
                return Err(Problem::new(format!("slotpress does not run Liquid's `{}`", call.name))
                    .hint("write out the text that it gives, or move it into a template"));
            }
            Tag::End(_) | Tag::Output(_) => return Ok(None),
        };
        if at.depth >= MAX_DEPTH {
            return Err(Problem::new(format!("tags nest more than {MAX_DEPTH} levels deep here"))
                .hint("close the tags above, or flatten them"));
        }
        let body = body.map(|(body, inside)| match locate::encloses_code(call) {
            true => locate::unshielded(&place.inner(body, true), self.outside.inputs.generator),
            false => self.text(&place.inner(body, false), inside).0,
        });
        match (call.syntax, call.name, body) {
            (Syntax::Liquid, "capture", Some(body)) => self.assign(call.rest, body),
            (Syntax::Liquid, "assign", _) => {
                let Some((name, expression)) = call.rest.split_once('=') else { return Ok(None) };
                if let Some(items) = self.in_scope(|scope| scope.list(expression))? {
                    self.assigned.remove(name.trim());
                    self.lists.insert(name.trim().to_owned(), items.into());
                    return Ok(Some(Output::Inline(String::new())));
                }
                self.value(expression)?.map_or(Ok(None), |value| self.assign(name, value))
            }
            (Syntax::Liquid, "include" | "include_cached" | "include_relative", _) => {
                let path = call.rest.trim_start_matches(['/', '"', '\'']);
                let Some((file, rest)) = split_name(path) else { return Ok(None) };
                let (name, rest) = (without_extension(file), rest.trim_start_matches(['"', '\'']));
                let include = Call { name, rest, ..*call };
                let arguments = self.arguments(&include);
                let output = match self.template(name, &arguments, "")? {
                    None if call.name != "include_relative" => self.include(file, &arguments, at)?,
                    output => output,
                };
                Ok(Some(output.unwrap_or_else(|| self.note_unknown(name, &arguments, None, at))))
            }
            (_, _, body) => self.call(call, body.as_deref(), at).map(Some),
        }
    }

    /// The variable and the items of `for NAME in LIST`, if the post itself has made that list.
    fn known_loop<'c>(&self, call: &Call<'c>) -> Option<(&'c str, Rc<[String]>)> {
        (call.syntax == Syntax::Liquid && call.name == "for").then_some(())?;
        let [name, "in", list] = Vec::from_iter(call.rest.split_whitespace())[..] else { return None };
        Some((name, self.lists.get(list)?.clone()))
    }

    fn repeat(&mut self, name: &str, items: &[String], body: &str, inside: At) -> Result<Output> {
        let mut out = String::new();
        for item in items {
            self.budget.spend(ROUND_BYTES + body.len() + item.len())?;
            out += &self.text_with([(name.to_owned(), item.clone())], body, inside);
        }
        Ok(Output::Inline(out))
    }

    /// Expands a text in which these variables hide any others of their names.
    fn text_with(
        &mut self,
        variables: impl IntoIterator<Item = (String, String)>,
        text: &str,
        at: At,
    ) -> String {
        let hide = |(name, value): (String, String)| (name.clone(), self.assigned.insert(name, value));
        let hidden = Vec::from_iter(variables.into_iter().map(hide));
        let (markdown, _) = self.text(text, at);
        for (name, value) in hidden {
            self.assigned.remove(&name);
            self.assigned.extend(value.map(|value| (name, value)));
        }
        markdown
    }

    fn call(&mut self, call: &Call, body: Option<&str>, at: At) -> Result<Output> {
        let arguments = self.arguments(call);
        if let Some(output) = self.template(call.name, &arguments, body.unwrap_or_default())? {
            return Ok(output);
        }
        let ask = &mut |query| self.outside.value(query);
        let output = Use { call, arguments: &arguments, body, ask }.output()?;
        Ok(output.unwrap_or_else(|| self.note_unknown(call.name, &arguments, body, at)))
    }

    /// `None` if the blog has no template of this name.
    fn template(&mut self, name: &str, arguments: &Arguments, body: &str) -> Result<Option<Output>> {
        let template = self.outside.answer(Query::Template(name.to_owned()))?;
        let Some(template) = template.cloned() else { return Ok(None) };
        let engine = self.engine.get_or_insert_with(|| Engine::new(&self.budget));
        let page = &mut |key: &str| self.outside.value(Query::Variable(format!("page.{key}")));
        Ok(Some(Output::of_template(&engine.run(&template, arguments, body.trim_matches('\n'), page)?)))
    }

    /// `None` unless Jekyll has a Markdown file of this name. Any other is a theme's markup.
    fn include(&mut self, file: &str, arguments: &Arguments, at: At) -> Result<Option<Output>> {
        let Some(text) = self.outside.value(Query::Include(file.to_owned()))? else { return Ok(None) };
        self.budget.spend(ROUND_BYTES + text.len())?;
        let variables = arguments.named.keys().map(|name| (format!("include.{name}"), arguments.get(name)));
        let known_errors = self.errors.len();
        let markdown = self.text_with(variables, &text, At { depth: at.depth + 1, ..at });
        for error in &mut self.errors[known_errors..] {
            error.line = Some(at.line);
        }
        Ok(Some(Output::of_include(&markdown)))
    }

    /// Gives what the tag encloses, so that this is checked all the same.
    fn note_unknown(&mut self, name: &str, arguments: &Arguments, body: Option<&str>, at: At) -> Output {
        let found = UnknownTag::new(name, at.line, arguments, body.is_some());
        self.unknown.entry(name.to_owned()).and_modify(|tag| tag.add(&found)).or_insert(found);
        Output::Inline(body.unwrap_or_default().to_owned())
    }

    /// In Liquid, an argument may be a variable, or hold `{{ … }}`.
    fn arguments(&mut self, call: &Call) -> Arguments {
        let mut arguments = call.arguments(|name| self.value(name).ok().flatten());
        let named = arguments.named.values_mut().filter_map(|value| match value {
            Value::String(text) => Some(text),
            _ => None,
        });
        for text in named.chain(&mut arguments.unnamed).filter(|text| text.contains("{{")) {
            let spans = Vec::from_iter(generator::tags(text));
            *text = replace(text, &spans, |written| match Tag::read(written) {
                Some(Tag::Output(it)) if let Ok(Some(value)) = self.value(it) => value,
                _ => written.to_owned(),
            });
        }
        arguments
    }

    fn output(&mut self, expression: &str, after: &str) -> Result<Option<Output>> {
        if liquid::is_site_root(expression) && !after.starts_with(['/', '{']) {
            return Ok(Some(Output::Inline("/".to_owned())));
        }
        let is_address = expression.ends_with("_url") || expression.ends_with("site.baseurl");
        let spelled = |value: String| if is_address { markup::destination(&value) } else { value };
        match self.value(expression)? {
            // A theme's own variable for a folder, such as `BASE_PATH`. Elsewhere it may be prose.
            None if after.starts_with('/')
                && split_name(expression)
                    .is_some_and(|(name, rest)| rest.is_empty() && !name.contains(['.', '/'])) =>
            {
                self.template(expression, &Arguments::default(), "")
            }
            value => Ok(value.map(spelled).map(Output::Inline)),
        }
    }

    fn value(&mut self, expression: &str) -> Result<Option<String>> {
        self.in_scope(|scope| scope.value(expression))
    }

    fn in_scope<T>(&mut self, read: impl FnOnce(&mut Scope) -> T) -> T {
        let ask = &mut |query| self.outside.value(query);
        read(&mut Scope { assigned: &self.assigned, budget: &self.budget, ask })
    }

    fn assign(&mut self, name: &str, value: String) -> Result<Option<Output>> {
        self.lists.remove(name.trim());
        self.assigned.insert(name.trim().to_owned(), self.budget.paid(value)?);
        Ok(Some(Output::Inline(String::new())))
    }
}

/// Appends `text`, and gives its span.
fn pushed(out: &mut String, text: &str) -> Span {
    out.push_str(text);
    out.len() - text.len()..out.len()
}
