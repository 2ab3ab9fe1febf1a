//! The advice for a blog that has formulas, and has not said how they are drawn.

use super::Content;
use crate::model::config::Config;
use crate::support::problem::Problem;
use crate::support::text::some_of;

const SHOWN_FILES: usize = 5;

impl Content {
    pub fn math_warning(&self, config: &Config) -> Option<Problem> {
        let paths = self.posts.values().filter(|post| post.formulas.is_some()).map(|post| post.path.as_str());
        let paths = Vec::from_iter(paths);
        (config.math.is_none() && !paths.is_empty()).then(|| {
            Problem::new(format!("a stock WordPress shows formulas as raw TeX; in {}", some_of(paths, SHOWN_FILES)))
                .hint("set `math = \"mathml\"` in slotpress.toml, or `math = \"tex\"` if the site has MathJax or KaTeX")
        })
    }
}
