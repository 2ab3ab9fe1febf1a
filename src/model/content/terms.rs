//! Tags, categories and custom taxonomies.

use std::collections::BTreeMap;

use super::Term;
use super::header::{is_wordpress_name, prose};
use super::keys::Keys;
use crate::model::document::{Member, Value};
use crate::model::fields::Field::{Categories, Tags};
use crate::support::problem::{Problem, Result};

/// The width of WordPress's column, in characters.
const MAX_NAME: usize = 200;

pub fn read(keys: &mut Keys, is_jekyll: bool) -> BTreeMap<String, Vec<Term>> {
    let mut fields: Vec<_> = [Tags, Categories]
        .iter()
        .flat_map(|field| field.describe().keys)
        .filter_map(|name| keys.take(name))
        .collect();
    fields.extend(keys.read(&["taxonomies"], taxonomies).unwrap_or_default());
    let mut by_taxonomy = BTreeMap::<_, Vec<_>>::new();
    for member in &fields {
        let key = member.key.to_lowercase();
        let taxonomy = match key.as_str() {
            "tag" | "post_tag" => "tags",
            "category" => "categories",
            other => other,
        };
        keys.notes.warnings.extend(number_warning(member));
        let at_spaces = is_jekyll && matches!(key.as_str(), "tags" | "categories");
        for term in keys.notes.keep(terms(member, taxonomy != "tags", at_spaces)).unwrap_or_default() {
            by_taxonomy.entry(taxonomy.to_owned()).or_default().push(term);
        }
    }
    by_taxonomy.values_mut().for_each(drop_repeats);
    by_taxonomy
}

fn taxonomies(member: &Member) -> Result<Option<Vec<Member>>> {
    let fields = member
        .map()
        .ok_or_else(|| member.must_be("a map").hint("indent lines such as `genre: [jazz]` below it"))?;
    match fields.iter().find(|member| !is_wordpress_name(&member.key.to_lowercase(), 32)) {
        Some(member) => Err(member
            .problem(format!("`{}` cannot be a taxonomy's name", member.key))
            .hint("use the name that the site registers: up to 32 letters, digits, `_` and `-`")),
        None => Ok(Some(fields.to_vec())),
    }
}

fn terms(member: &Member, can_nest: bool, at_spaces: bool) -> Result<Vec<Term>> {
    let mut paths = Vec::new();
    if let Some(text) = member.scalar().filter(|_| !member.is_empty()) {
        let at_spaces = at_spaces && !text.contains([',', '，', '>']);
        let names = text.split(|letter| matches!(letter, ',' | '，') || (at_spaces && letter == ' '));
        paths.extend(names.map(|name| vec![name]));
    } else {
        for item in member.items() {
            let names = item.items().map(|name| name.scalar().ok_or_else(|| not_a_name(member, name)));
            let names = names.collect::<Result<Vec<_>>>()?;
            match item.value {
                // Hexo's `- [Parent, Child]`.
                Value::List(_) if can_nest => paths.push(names),
                _ => paths.extend(names.into_iter().map(|name| vec![name])),
            }
        }
    }
    let terms = paths.iter().map(|path| term(member, path, can_nest));
    terms.filter(|term| !term.as_ref().is_ok_and(|term| term.0.is_empty())).collect()
}

fn term(member: &Member, path: &[&str], can_nest: bool) -> Result<Term> {
    let names = path.iter().flat_map(|name| name.splitn(if can_nest { usize::MAX } else { 1 }, " > "));
    let names: Vec<_> = names.map(prose).filter(|name| !name.is_empty()).collect();
    if names.iter().any(|name| name.chars().count() > MAX_NAME) {
        let cause =
            format!("a name in `{}` is longer than WordPress's limit of {MAX_NAME} characters", member.key);
        return Err(member.problem(cause).hint("separate names with commas"));
    }
    Ok(Term(names))
}

/// Other publishers take a bare number for a term's id. A year is most likely meant as a name.
fn number_warning(member: &Member) -> Option<Problem> {
    let is_id = |text: &&str| text.parse::<u64>().is_ok_and(|number| !(1900..2100).contains(&number));
    let mut bare = member.items().filter(|item| matches!(item.value, Value::Bare(_)));
    let number = bare.find_map(|item| item.scalar()?.split(',').map(str::trim).find(is_id))?;
    let cause = format!("the number {number} in `{}` is taken for a term's name, not for its id", member.key);
    Some(member.problem(cause).hint("write the term's name; if that is the number, put it in quotes"))
}

fn not_a_name(member: &Member, item: &Member) -> Problem {
    member.must_be("a list of names").at_line(item.line).hint("put a name that holds `: ` in quotes")
}

/// WordPress matches names without regard to case; the first spelling stays.
fn drop_repeats(terms: &mut Vec<Term>) {
    let folded = |term: &Term| term.0.join("\n").to_lowercase();
    terms.sort_by_cached_key(folded);
    terms.dedup_by_key(|term| folded(term));
    terms.sort();
}
