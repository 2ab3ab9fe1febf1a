//! Runs a blog's own templates. They see their arguments and the post's front matter, and nothing else:
//! no file, no variable of the environment, no other template.
//!
//! The engine's fuel counts steps and not bytes, and one step could double a text. So the operators that
//! build a value are refused, and every filter pays for its result from the post's budget.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use minijinja::machinery::{Instruction, Instructions, Token, get_compiled_template, tokenize};
use minijinja::value::{Kwargs, Serde};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value, filters, tests};

use super::Answer;
use super::budget::Budget;
use super::call::Arguments;
use super::markup::{self, Figure};
use crate::support::problem::{Problem, Result};

/// The most steps that the templates of one post may take together.
const MAX_STEPS: u64 = 1_000_000;
/// The engine recurses once for each link in a chain of operators or of `elif`, and bounds only nesting.
const MAX_TOKENS_IN_A_TAG: usize = 200;
const MAX_ELIFS: usize = 50;

/// Gives the value of a key of the post's front matter.
pub type Page<'a> = &'a mut dyn FnMut(&str) -> Result<Option<String>>;

/// Runs the templates of one post.
pub struct Engine {
    environment: Environment<'static>,
    budget: Budget,
    steps_left: u64,
    /// For each template that has run, by its file: the front matter that it names.
    pages: HashMap<String, Value>,
}

impl Engine {
    pub fn new(budget: &Budget) -> Self {
        let mut environment = Environment::empty();
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_recursion_limit(50);
        add_text_filters(&mut environment, budget);
        add_list_filters(&mut environment, budget);
        add_functions(&mut environment, budget);
        environment.add_test("defined", tests::is_defined);
        environment.add_test("startingwith", tests::is_startingwith);
        environment.add_test("endingwith", tests::is_endingwith);
        Self { environment, budget: budget.clone(), steps_left: MAX_STEPS, pages: HashMap::new() }
    }

    pub fn run(
        &mut self,
        template: &Answer,
        arguments: &Arguments,
        body: &str,
        page: Page,
    ) -> Result<String> {
        self.render(template, arguments, body, page).map_err(|error| {
            let what = match error.kind() {
                ErrorKind::OutOfFuel => {
                    self.steps_left = 0;
                    format!("this post's templates take more than {MAX_STEPS} steps")
                }
                kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
            };
            let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
            let failed = Problem::new(format!("{}{line}: {what}", template.file)).hint("mend the template");
            self.budget.spend(0).err().unwrap_or(failed)
        })
    }

    fn render(
        &mut self,
        template: &Answer,
        arguments: &Arguments,
        body: &str,
        page: Page,
    ) -> Result<String, Error> {
        if !self.pages.contains_key(&template.file) {
            self.load(template, page)?;
        }
        let named = arguments.named.iter().map(|(name, value)| (name.as_str(), Value::from(Serde(value))));
        let defaults = [("body", body.into()), ("page", self.pages[&template.file].clone())];
        let args = ("args", arguments.unnamed.clone().into());
        let variables = BTreeMap::from_iter(defaults.into_iter().chain(named).chain([args]));
        self.environment.set_fuel(Some(self.steps_left));
        let mut out = Paid { bytes: Vec::new(), budget: &self.budget };
        let done = self
            .environment
            .get_template(&template.file)?
            .render_captured_to(Value::from(variables), &mut out)?;
        self.steps_left = done.state().fuel_levels().map_or(0, |(_, left)| left);
        Ok(String::from_utf8_lossy(&out.bytes).into_owned())
    }

    fn load(&mut self, Answer { file, value: text }: &Answer, page: Page) -> Result<(), Error> {
        self.budget.spend(text.len()).map_err(refusal)?;
        refuse_long_chains(text)?;
        self.environment.add_template_owned(file.clone(), text.to_string())?;
        let template = self.environment.get_template(file)?;
        let instructions = &get_compiled_template(&template).instructions;
        refuse_operators(instructions)?;
        let mut values = BTreeMap::new();
        for key in page_keys(instructions)? {
            values.extend(page(key).map_err(refusal)?.map(|value| (key.to_owned(), value)));
        }
        self.pages.insert(file.clone(), if values.is_empty() { Value::default() } else { values.into() });
        Ok(())
    }
}

fn numbered<'a, 's>(instructions: &'a Instructions<'s>) -> impl Iterator<Item = (u32, &'a Instruction<'s>)> {
    (0..).map_while(|index| Some((index, instructions.get(index)?)))
}

/// The keys of the front matter that a template names. The post's hashes cover just those.
fn page_keys<'a>(instructions: &'a Instructions) -> Result<BTreeSet<&'a str>, Error> {
    let mut keys = BTreeSet::new();
    for (index, _) in numbered(instructions).filter(|(_, it)| matches!(it, Instruction::Lookup("page"))) {
        match (instructions.get(index + 1), instructions.get(index + 2)) {
            (Some(Instruction::GetAttr(key)), _) => _ = keys.insert(*key),
            (Some(Instruction::LoadConst(key)), Some(Instruction::GetItem)) => keys.extend(key.as_str()),
            (Some(Instruction::Lookup(_)), Some(Instruction::GetItem)) => {
                return Err(forbidden(
                    instructions,
                    index,
                    "a key of `page` by a variable; write `page.KEY`",
                ));
            }
            _ => {}
        }
    }
    Ok(keys)
}

fn refuse_operators(instructions: &Instructions) -> Result<(), Error> {
    for (index, instruction) in numbered(instructions) {
        let what = match instruction {
            Instruction::Add | Instruction::Mul | Instruction::Pow | Instruction::StringConcat => {
                "`+`, `*` or `~`; write the parts side by side"
            }
            Instruction::Slice => "a slice; use the filter `skip`",
            Instruction::BeginCapture(_) => "a `set` block or a `filter` block",
            Instruction::BuildList(Some(1..)) | Instruction::BuildTuple(_) | Instruction::BuildMap(_) => {
                "a list or a map of variables"
            }
            _ => continue,
        };
        return Err(forbidden(instructions, index, what));
    }
    Ok(())
}

fn forbidden(instructions: &Instructions, index: u32, what: &str) -> Error {
    let line = instructions.get_line(index).unwrap_or(1);
    Error::new(ErrorKind::SyntaxError, format!("line {line} may not have {what}"))
}

fn refuse_long_chains(template: &str) -> Result<(), Error> {
    let (mut in_tag, mut elifs) = (0, 0);
    for (token, span) in tokenize(template, false, Default::default()).map_while(Result::ok) {
        in_tag = if matches!(token, Token::VariableStart | Token::BlockStart) { 0 } else { in_tag + 1 };
        elifs += usize::from(matches!(token, Token::Ident("elif")));
        if in_tag > MAX_TOKENS_IN_A_TAG || elifs > MAX_ELIFS {
            let limits =
                format!("{MAX_TOKENS_IN_A_TAG} words and signs in a tag, or {MAX_ELIFS} `elif` in all");
            return Err(Error::new(
                ErrorKind::SyntaxError,
                format!("line {} passes {limits}", span.start_line),
            ));
        }
    }
    Ok(())
}

fn refusal(problem: Problem) -> Error {
    Error::new(ErrorKind::InvalidOperation, problem.cause)
}

fn add_text_filters(environment: &mut Environment, budget: &Budget) {
    type Filter = fn(&str) -> String;
    let simple: [(&str, Filter); 9] = [
        ("lower", str::to_lowercase),
        ("upper", str::to_uppercase),
        ("capitalize", capitalized),
        ("trim", |text| text.trim().to_owned()),
        ("text", markup::text),
        ("escape", markup::attribute),
        ("url", markup::destination),
        ("html", markup::inline_html),
        ("quote", markup::quote),
    ];
    for (name, filter) in simple {
        let budget = budget.clone();
        environment.add_filter(name, move |value: Value| {
            let text = value.to_string();
            budget.spend(text.len()).and_then(|()| budget.paid(filter(&text))).map_err(refusal)
        });
    }
    let budget = budget.clone();
    environment.add_filter("replace", move |value: Value, old: &str, new: &str| {
        let text = value.to_string();
        let cost = text.matches(old).count().saturating_mul(new.len()).saturating_add(text.len());
        budget.spend(cost).map(|()| text.replace(old, new)).map_err(refusal)
    });
    environment.add_filter("default", filters::default);
}

fn add_list_filters(environment: &mut Environment, budget: &Budget) {
    const ITEM: usize = size_of::<Value>();
    let (splitting, skipping, joining) = (budget.clone(), budget.clone(), budget.clone());
    environment.add_filter("split", move |value: Value, separator: &str| {
        let text = value.to_string();
        splitting.spend(text.len() + ITEM * text.matches(separator).count()).map_err(refusal)?;
        Ok::<_, Error>(Value::from_iter(text.split(separator)))
    });
    environment.add_filter("skip", move |items: Vec<Value>, count: usize| {
        skipping.spend(ITEM * items.len()).map_err(refusal)?;
        Ok::<_, Error>(Value::from_iter(items.into_iter().skip(count)))
    });
    environment.add_filter("join", move |items: Vec<Value>, separator: &str| {
        let items = Vec::from_iter(items.iter().map(Value::to_string));
        let cost = items.iter().map(|item| ITEM + item.len() + separator.len()).sum();
        joining.spend(cost).map(|()| items.join(separator)).map_err(refusal)
    });
    environment.add_filter("length", |value: Value| value.len().unwrap_or(0));
}

fn add_functions(environment: &mut Environment, budget: &Budget) {
    let (drawing, fencing) = (budget.clone(), budget.clone());
    environment.add_function("figure", move |named: Kwargs| {
        let get = |name| Ok::<_, Error>(named.get::<Option<Value>>(name)?.unwrap_or_default().to_string());
        let (src, alt, caption) = (get("src")?, get("alt")?, get("caption")?);
        let figure = Figure { src, alt, caption, link: get("link")?, width: get("width")? };
        named.assert_all_used()?;
        drawing.paid(figure.markdown()).map_err(refusal)
    });
    environment.add_function("fence", move |code: &str, language: Option<Value>| {
        fencing.paid(markup::fence(code, &language.unwrap_or_default().to_string())).map_err(refusal)
    });
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Takes a template's output for as long as the budget lasts.
struct Paid<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget,
}

impl io::Write for Paid<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.budget.spend(bytes.len()).map_err(io::Error::other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
