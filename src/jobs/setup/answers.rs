//! A new config, from a person's answers and from what the repository shows.

use std::fmt::Write;

use super::within;
use super::workflows::has_folder;
use crate::model::config::{Config, Release};
use crate::model::content::HUGO_AND_ZOLA_CONFIGS;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};

/// A site generator's folder of posts, and the folder that its rooted image paths start from.
type Folders = (&'static str, &'static str);

const JEKYLL_AND_HEXO: [Folders; 2] = [("source/_posts", "source"), ("_posts", ".")];
const HUGO_AND_ZOLA: [Folders; 4] = [
    ("content/posts", "static"),
    ("content/post", "static"),
    ("content/blog", "static"),
    ("content", "static"),
];

/// By the name that starts the generator's config file.
const SCRIPTED: [(&str, Folders); 3] = [
    ("docusaurus", ("blog", "static")),
    ("astro", ("src/content/blog", "public")),
    ("astro", ("src/content/posts", "public")),
];

/// What `init` asks, or works out, to write a new config.
#[derive(Clone, Debug)]
pub struct Answers {
    pub url: String,
    pub timezone: String,
    pub slots: Vec<String>,
    pub branch: String,
    pub approvals: usize,
    pub release: Release,
    pub folders: Option<Folders>,
}

/// The defaults make a valid config, so that each answer can be checked alone by putting it among them.
impl Default for Answers {
    fn default() -> Self {
        let (url, timezone, branch) = ("https://example.com".into(), "UTC".into(), "main".into());
        Self {
            url,
            timezone,
            slots: Vec::new(),
            branch,
            approvals: 0,
            release: Release::default(),
            folders: None,
        }
    }
}

impl Answers {
    /// The text of the config. It is parsed first, so that a bad answer is an error here.
    pub fn config_text(&self) -> Result<String> {
        let quoted = |text: &str| toml::Value::from(text.trim());
        let mut text = format!("timezone = {}\n", quoted(&self.timezone));
        if self.branch != "main" {
            let _ = writeln!(text, "branch = {}", quoted(&self.branch));
        }
        if let Some((content, static_folder)) = self.folders {
            let _ = writeln!(text, "content = \"{content}\"\nstatic = \"{static_folder}\"");
        }
        if !self.slots.is_empty() {
            let _ = writeln!(
                text,
                "slots = {}",
                toml::Value::Array(self.slots.iter().map(|slot| quoted(slot)).collect())
            );
        }
        if self.approvals > 0 {
            let _ = writeln!(text, "approvals = {}\napprovals_from = \"reviews\"", self.approvals);
        }
        let _ = writeln!(text, "\n[sites.blog]\nurl = {}", quoted(&self.url));
        if self.release == Release::Wordpress {
            text += "release = \"wordpress\"\n";
        }
        // The file does not exist yet, so the error names no file or line.
        Config::parse(&text).map_err(|problem| Problem { file: None, line: None, ..problem })?;
        Ok(text)
    }
}

/// Where a generator's blog in this `folder` of the repository keeps its posts.
pub fn existing_blog(top: &dyn Files, folder: &str) -> Option<Folders> {
    let has = |path: &str| top.kind(&within(folder, path)).is_some();
    let is_hugo_or_zola = HUGO_AND_ZOLA_CONFIGS.into_iter().any(has);
    let is_used =
        |name| ["js", "mjs", "ts"].iter().any(|extension| has(&format!("{name}.config.{extension}")));
    let mut layouts = (JEKYLL_AND_HEXO.into_iter())
        .chain(HUGO_AND_ZOLA.into_iter().filter(|_| is_hugo_or_zola))
        .chain(SCRIPTED.into_iter().filter(|(name, _)| is_used(*name)).map(|(_, folders)| folders));
    layouts.find(|(content, _)| has_folder(top, &within(folder, content)))
}
