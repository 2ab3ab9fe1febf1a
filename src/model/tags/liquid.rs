//! Liquid's expressions, as far as posts use them: text, variables, and the filters that build an address.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Query;
use super::budget::Budget;
use super::call::unquoted;
use crate::model::render::pattern;
use crate::support::problem::Result;

pub struct Scope<'a> {
    /// What `assign` and `capture` have set.
    pub assigned: &'a HashMap<String, String>,
    pub budget: &'a Budget,
    pub ask: &'a mut dyn FnMut(Query) -> Result<Option<String>>,
}

/// Whether the variable is the start of the site's addresses. Paths start at `/` without it.
pub fn is_site_root(expression: &str) -> bool {
    matches!(expression, "site.baseurl" | "site.url" | "site.github.url" | "root_url" | "config.root")
}

impl Scope<'_> {
    /// `None` if it has a variable or a filter that is not known.
    pub fn value(&mut self, expression: &str) -> Result<Option<String>> {
        static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:"[^"]*"|'[^']*'|[^|])+"#));
        let mut steps = STEP.find_iter(expression).map(|step| step.as_str().trim());
        let Some(mut value) = self.term(steps.next().unwrap_or_default())? else { return Ok(None) };
        for step in steps {
            let (filter, argument) = step.split_once(':').unwrap_or((step, ""));
            value = match (filter.trim(), self.term(argument.trim())?) {
                ("relative_url" | "absolute_url", _) if value.contains("//") => value,
                ("relative_url" | "absolute_url", _) => format!("/{}", value.trim_start_matches('/')),
                ("append", Some(end)) => value + &end,
                ("prepend", Some(start)) => start + &value,
                ("downcase", _) => value.to_lowercase(),
                ("upcase", _) => value.to_uppercase(),
                ("strip", _) => value.trim().to_owned(),
                ("markdownify", _) => format!("\n\n{}\n\n", value.trim()),
                ("escape" | "xml_escape", _) => html_escape::encode_quoted_attribute(&value).into_owned(),
                _ => return Ok(None),
            };
            self.budget.spend(value.len())?;
        }
        Ok(Some(value))
    }

    /// The items of `TEXT | split: SIGN`. `None` for any other expression.
    pub fn list(&mut self, expression: &str) -> Result<Option<Vec<String>>> {
        static SPLIT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?s)\A(.*)\|\s*split:\s*(?:"([^"]+)"|'([^']+)')\s*\z"#));
        let Some((_, [text, sign])) = SPLIT.captures(expression).map(|found| found.extract()) else {
            return Ok(None);
        };
        let Some(text) = self.value(text)? else { return Ok(None) };
        self.budget.spend(size_of::<String>() * text.matches(sign).count())?;
        let mut items: Vec<String> = match sign {
            " " => text.split_whitespace().map(str::to_owned).collect(),
            _ => text.split(sign).map(str::to_owned).collect(),
        };
        // As Ruby does.
        items.truncate(items.iter().rposition(|item| !item.is_empty()).map_or(0, |last| last + 1));
        Ok(Some(items))
    }

    fn term(&mut self, term: &str) -> Result<Option<String>> {
        let is_key = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let value = match self.assigned.get(term) {
            Some(value) => Some(value.clone()),
            None if is_site_root(term) => Some(String::new()),
            None if (term.starts_with("page.") || term.starts_with("site.")) && term.chars().all(is_key) => {
                (self.ask)(Query::Variable(term.to_owned()))?
            }
            None => unquoted(term).filter(|inside| !inside.contains(&term[..1])),
        };
        value.map(|value| self.budget.paid(value)).transpose()
    }
}
