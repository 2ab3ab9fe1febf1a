//! A plan for the terminal.

use rayon::prelude::*;

use super::entry::Effect;
use super::listing::Listed;
use super::words::{self, Span};
use super::{Fact, Plan, facts};
use crate::report::label::byline;
use crate::support::problem::Result;
use crate::support::text::{self, BAD, FAINT, GOOD, NOTICE, STRONG, paint, visible};

/// How many lines of a diff to show. A new post gets few: it is best read in its file or the preview.
const EDITED_LINES: usize = 400;
const NEW_LINES: usize = 4;

pub fn render(plan: &Plan) -> Result<String> {
    let alerts = plan.alerts.iter().map(|alert| {
        format!("{}\n  {}\n", paint(NOTICE.bold(), format!("! {}", alert.what)), visible(&alert.detail))
    });
    let config = plan.config.iter().map(|it| format!("config: {}: {}\n", it.name, visible(&it.values())));
    let top: String = alerts.chain(config).chain(plan.errors.iter().map(text::error)).collect();
    let listed = plan.listed();
    let posts = listed.par_iter().map(|it| it.post.body.show(|body| section(plan, it, body)));
    let posts: Vec<_> = posts.collect::<Result<_>>()?;
    let all =
        [top].into_iter().filter(|top| !top.is_empty()).chain(posts).chain([plan.totals(&listed) + "\n"]);
    Ok(Vec::from_iter(all).join("\n"))
}

fn section(plan: &Plan, Listed { post, name }: &Listed, body: &[Span]) -> String {
    let style = match post.effect {
        Effect::Error | Effect::TakeDown => BAD,
        Effect::Update | Effect::Held | Effect::Removed => NOTICE,
        Effect::Publish => GOOD,
        Effect::Draft | Effect::Nothing => FAINT,
    };
    let heading =
        format!("{}  {}", paint(STRONG, visible(name)), byline(post.title, post.editorial.author.as_deref()));
    let heading = format!("{}\n  {}\n", heading.trim_end(), paint(style, post.way()));
    let mut lines = words::lines(body);
    let limit = if post.compared { EDITED_LINES } else { NEW_LINES };
    let body: String =
        lines.by_ref().take(limit).map(|line| format!("    {}\n", text::evidence(&line))).collect();
    let more = lines.next().map(|_| format!("    {}\n", paint(FAINT, "… `--format json` has the rest")));
    [heading].into_iter().chain(facts(plan, post).iter().map(line)).chain([body]).chain(more).collect()
}

fn line(Fact { label, ours, theirs }: &Fact) -> String {
    let text = format!("{ours} {}", visible(theirs.as_deref().unwrap_or_default()));
    format!("  {} {}\n", paint(FAINT, format!("{label}:")), text.trim())
}
