//! A plan as a comment on a pull request.
//!
//! Users' text appears only as code, where GitHub and GitLab see no markup, link,
//! mention or quick action.

use super::entry::Entry;
use super::{Fact, Plan, facts, one_line, words};
use crate::problem::Problem;
use crate::report::text::{count, visible};

/// A comment holds 65,536 characters. The rest is for the last lines, and for a workflow's own.
const MAX_BYTES: usize = 62_000;
/// Where the parts before the details must end, so that each leaves room for the next.
const ALERTS_END: usize = 14_000;
const CONFIG_END: usize = 18_000;
const TABLE_END: usize = 34_000;
/// Of one post.
const FACTS_BYTES: usize = 6_000;
const DIFF_BYTES: usize = 12_000;
const SPAN_CHARS: usize = 600;

const HEADING: &str = "### slotpress plan\n\n";

pub fn render(plan: &Plan) -> String {
    let mut page = format!("{HEADING}{}\n", plan.totals());
    let errors = plan.errors.iter().map(|error| format!("> - **Error**: {}\n", code(&one_line(error))));
    let alerts = plan.alerts.iter().map(|alert| format!("> - **{}**: {}\n", alert.what, code(&alert.detail)));
    let config =
        plan.config.iter().map(|it| format!("- {}\n", code(&format!("{}: {}", it.name, it.values()))));
    let table = "| Post | What happens | Goes live |\n|---|---|---|\n";
    let left_out = [
        (
            part(&mut page, "> [!WARNING]\n", alerts.chain(errors), ALERTS_END),
            plan.alerts.len() + plan.errors.len(),
        ),
        (part(&mut page, "Also in the config:\n", config, CONFIG_END), plan.config.len()),
        (part(&mut page, table, plan.posts.iter().map(|post| row(plan, post)), TABLE_END), plan.posts.len()),
        (part(&mut page, "", plan.posts.iter().map(|post| details(plan, post)), MAX_BYTES), plan.posts.len()),
    ]
    .map(|(shown, all)| all - shown);
    let phrases =
        [("", "warning"), ("", "config change"), ("the rows of ", "post"), ("the details of ", "post")];
    let omitted = phrases.iter().zip(left_out).filter(|(_, number)| *number > 0);
    let omitted =
        Vec::from_iter(omitted.map(|((what, noun), number)| format!("{what}{}", count(number, noun))));
    if !omitted.is_empty() {
        let base = plan.base.map(|commit| format!(" --base {}", &commit[..12])).unwrap_or_default();
        page += &format!("\n**Left out to fit**: {}. See `slotpress plan{base}`.\n", omitted.join(", "));
    }
    page
}

/// In place of a plan that could not be made.
pub fn failure(problem: &Problem) -> String {
    format!("{HEADING}> [!CAUTION]\n> **There is no plan**: {}\n", code(&one_line(problem)))
}

/// Adds the items that fit before the page reaches `end`, and says how many did.
fn part(page: &mut String, heading: &str, items: impl Iterator<Item = String>, end: usize) -> usize {
    let (shown, text) = fitting(items, end.saturating_sub(page.len() + heading.len() + 1));
    if shown > 0 {
        page.extend(["\n", heading, &text]);
    }
    shown
}

fn fitting(items: impl Iterator<Item = String>, bytes: usize) -> (usize, String) {
    let mut text = String::new();
    let add = |item: String| (text.len() + item.len() <= bytes).then(|| text.push_str(&item));
    (items.map_while(add).count(), text)
}

fn row(plan: &Plan, post: &Entry) -> String {
    // Parsers differ on how a table's cell escapes a bar.
    let name = code(&plan.name(post).replace('|', "¦"));
    format!("| {name} | {} | {} |\n", post.way(), post.going_live(plan.at).unwrap_or_default())
}

fn details(plan: &Plan, post: &Entry) -> String {
    let open = if post.errors.is_empty() { "" } else { " open" };
    let name = html_text(&plan.name(post));
    let title =
        post.title.map(|title| Fact { label: "title", ours: String::new(), theirs: Some(title.into()) });
    let facts = Vec::from_iter(title.into_iter().chain(facts(post, plan.at)));
    let (shown, mut list) = fitting(facts.iter().map(item), FACTS_BYTES);
    if shown < facts.len() {
        list += &format!("- … and {} left out\n", count(facts.len() - shown, "line"));
    }
    format!("<details{open}><summary><code>{name}</code></summary>\n\n{list}{}\n</details>\n", diff(post))
}

fn item(Fact { label, ours, theirs }: &Fact) -> String {
    let text = format!("{ours} {}", theirs.as_deref().map(code).unwrap_or_default());
    format!("- {label}: {}\n", text.trim())
}

fn diff(post: &Entry) -> String {
    let (shown, text) = fitting(words::lines(&post.body).map(|line| line + "\n"), DIFF_BYTES);
    if shown == 0 {
        return String::new();
    }
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let is_cut = words::lines(&post.body).nth(shown).is_some();
    let note = if is_cut { "\nThe rest of this diff is left out to fit.\n" } else { "" };
    format!("\n{fence}diff\n{text}{fence}\n{note}")
}

/// A code span. It holds no backtick, so nothing in it can end it.
fn code(text: &str) -> String {
    format!("`{}`", if text.is_empty() { " ".to_owned() } else { clipped(text).replace('`', "'") })
}

/// For a `<code>` element, with nothing left that looks like markup or a mention.
fn html_text(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let spell =
        |letter| if is_plain(letter) { letter.into() } else { format!("&#x{:x};", u32::from(letter)) };
    clipped(text).chars().map(spell).collect()
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(SPAN_CHARS) {
        Some((end, _)) => format!("{}…", visible(&text[..end])),
        None => visible(text),
    }
}
