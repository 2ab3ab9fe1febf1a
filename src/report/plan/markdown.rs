//! A plan as a comment on a pull request.

use super::listing::Listed;
use super::words::{self, Span};
use super::{Fact, Plan, facts};
use crate::report::markdown::{MAX_BYTES, append_section, code, fenced, fitting, html_text};
use crate::support::problem::Problem;
use crate::support::text::{count, one_line};

/// The comment's greatest length in bytes after each section, so that none takes the room of the next.
const ALERTS_END: usize = 14_000;
const CONFIG_END: usize = 18_000;
const TABLE_END: usize = 34_000;
/// The limits on one post's list of facts, and on its diff.
const FACTS_BYTES: usize = 6_000;
const DIFF_BYTES: usize = 12_000;

const HEADING: &str = "### slotpress plan\n\n";

pub fn render(plan: &Plan) -> String {
    let posts = plan.listed();
    let mut page = format!("{HEADING}{}\n", plan.totals(&posts));
    let errors = plan.errors.iter().map(|error| format!("> - **Error**: {}\n", code(&one_line(error))));
    let alerts = plan.alerts.iter().map(|alert| format!("> - **{}**: {}\n", alert.what, code(&alert.detail)));
    let config =
        plan.config.iter().map(|it| format!("- {}\n", code(&format!("{}: {}", it.name, it.values()))));
    let table = "| Post | Title | What happens | When |\n|---|---|---|---|\n";
    let left_out = [
        (
            append_section(&mut page, "> [!WARNING]\n", alerts.chain(errors), ALERTS_END),
            plan.alerts.len() + plan.errors.len(),
        ),
        (append_section(&mut page, "Also in the config:\n", config, CONFIG_END), plan.config.len()),
        (append_section(&mut page, table, posts.iter().map(|post| row(plan, post)), TABLE_END), posts.len()),
        (append_section(&mut page, "", posts.iter().map(|post| details(plan, post)), MAX_BYTES), posts.len()),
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

fn row(plan: &Plan, Listed { post, name }: &Listed) -> String {
    // Parsers differ on how a table's cell escapes a bar.
    let cell = |text: &str| code(&text.replace('|', "¦"));
    let by = post.editorial.author.as_deref().map(|author| format!(" by {}", cell(author)));
    let title = post.title.map(cell).unwrap_or_default() + &by.unwrap_or_default();
    let when = post.times(plan.at, plan.zone).map(|(label, time)| format!("{label}: {time}"));
    format!("| {} | {title} | {} | {} |\n", cell(name), post.way(), Vec::from_iter(when).join("; "))
}

fn details(plan: &Plan, Listed { post, name }: &Listed) -> String {
    let open = if post.errors.is_empty() { "" } else { " open" };
    let name = html_text(name);
    let named = [("title", post.title), ("author", post.editorial.author.as_deref())];
    let named = named
        .into_iter()
        .filter_map(|(label, text)| Some(Fact { label, ours: String::new(), theirs: Some(text?.into()) }));
    let facts = Vec::from_iter(named.chain(facts(plan, post)));
    let (shown, mut list) = fitting(facts.iter().map(item), FACTS_BYTES);
    if shown < facts.len() {
        list += &format!("- … and {} left out\n", count(facts.len() - shown, "line"));
    }
    let unread = |problem| format!("\n**There is no diff**: {}\n", code(&one_line(&problem)));
    let diff = post.body.show(diff).unwrap_or_else(unread);
    format!("<details{open}><summary><code>{name}</code></summary>\n\n{list}{diff}\n</details>\n")
}

fn item(Fact { label, ours, theirs }: &Fact) -> String {
    let text = format!("{ours} {}", theirs.as_deref().map(code).unwrap_or_default());
    format!("- {label}: {}\n", text.trim())
}

fn diff(body: &[Span]) -> String {
    let (shown, text) = fitting(words::lines(body).map(|line| line + "\n"), DIFF_BYTES);
    if shown == 0 {
        return String::new();
    }
    let is_cut = words::lines(body).nth(shown).is_some();
    let note = if is_cut { "\nThe rest of this diff is left out to fit.\n" } else { "" };
    format!("\n{}{note}", fenced("diff", &text))
}
