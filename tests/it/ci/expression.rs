//! GitHub's expressions, as far as the workflows use them. Every value is text, and false is empty.

use super::Variables;

/// Replaces each `${{ }}` in `text`.
pub fn expand(text: &str, context: &Variables) -> String {
    let Some((before, rest)) = text.split_once("${{") else { return text.to_owned() };
    let (expression, after) = rest.rsplit_once("}}").unwrap();
    assert!(!expression.contains("${{"), "one expression to a value is enough: {text}");
    format!("{before}{}{after}", evaluate(expression, context))
}

pub fn evaluate(expression: &str, context: &Variables) -> String {
    let (expression, value) = (expression.trim(), |part| evaluate(part, context));
    let truth = |is_true: bool| if is_true { "true" } else { "" }.to_owned();
    if let Some((left, right)) = split(expression, "||") {
        Some(value(left)).filter(|left| !left.is_empty()).unwrap_or_else(|| value(right))
    } else if let Some((left, right)) = split(expression, "&&") {
        if value(left).is_empty() { String::new() } else { value(right) }
    } else if let Some((left, right)) = split(expression, "==") {
        truth(value(left) == value(right))
    } else if let Some((left, right)) = split(expression, "!=") {
        truth(value(left) != value(right))
    } else if let Some(operand) = expression.strip_prefix('!') {
        truth(value(operand).is_empty())
    } else if let Some(inner) = expression.strip_prefix('(') {
        value(inner.strip_suffix(')').unwrap())
    } else if let Some(arguments) = expression.strip_prefix("contains(") {
        let (text, part) = arguments.strip_suffix(')').unwrap().split_once(',').unwrap();
        truth(value(text).contains(&value(part)))
    } else if let Some(text) = expression.strip_prefix('\'') {
        text.strip_suffix('\'').unwrap().to_owned()
    } else {
        context.get(expression).cloned().unwrap_or_default()
    }
}

/// At the first `operator` outside brackets.
fn split<'a>(expression: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let is_outside = |left: &str| left.matches('(').count() == left.matches(')').count();
    let (at, _) = expression.match_indices(operator).find(|(at, _)| is_outside(&expression[..*at]))?;
    Some((&expression[..at], &expression[at + operator.len()..]))
}
