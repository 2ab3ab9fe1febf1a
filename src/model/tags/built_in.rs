//! The tags that come with Hugo, Jekyll, Zola and Hexo, as far as they have a meaning on WordPress.

use super::Query;
use super::call::{Arguments, Call, Syntax};
use super::markup::{self, Figure};
use super::placement::Output;
use crate::support::problem::{Problem, Result};

/// One use of a tag.
pub struct Use<'a> {
    pub call: &'a Call<'a>,
    pub arguments: &'a Arguments,
    pub body: Option<&'a str>,
    pub ask: &'a mut dyn FnMut(Query) -> Result<Option<String>>,
}

impl Use<'_> {
    /// `None` if no generator with this syntax has such a tag.
    pub fn output(&mut self) -> Result<Option<Output>> {
        use Syntax::{Hugo, Liquid};
        let arguments = self.arguments;
        Ok(Some(match (self.call.syntax, self.call.name) {
            (_, "youtube") => self.youtube()?,
            (_, "vimeo") => embed(format!("https://vimeo.com/{}", self.needed("id", 0)?)),
            (_, "gist") => self.gist()?,
            (Hugo, "x" | "tweet" | "twitter") => self.tweet()?,
            (Hugo, "instagram") => embed(format!("https://www.instagram.com/p/{}/", self.needed("id", 0)?)),
            (Hugo, "figure") => self.figure()?,
            (Hugo, "details") => self.details()?,
            (Hugo, "ref" | "relref") => Output::Inline(self.post(&self.needed("path", 0)?)?),
            (Syntax::Zola, "get_url") => self.page(self.needed("path", 0)?.trim_start_matches("@/"))?,
            (Hugo, "param") => self.param()?,
            (Hugo | Liquid, "highlight") => self.highlight()?,
            (Hugo | Liquid, "comment") => self.enclosed().map(|_| Output::Inline(String::new()))?,
            (Liquid, "codeblock" | "code") => self.codeblock()?,
            (Liquid, "blockquote" | "quote") => self.blockquote()?,
            (Liquid, "pullquote") => Output::Block(markup::quote(self.enclosed()?)),
            (Liquid, "post_url" | "post_path") => Output::Inline(self.post(&self.words()?.join(" "))?),
            (Liquid, "post_link") => self.post_link()?,
            (Liquid, "link") => self.link()?,
            (Liquid, "img" | "asset_img") => self.image()?,
            (Liquid, "asset_path") => Output::Inline(markup::destination(&self.needed("path", 0)?)),
            (Liquid, "asset_link") => {
                let path = self.needed("path", 0)?;
                Output::Inline(markup::link(&self.label().unwrap_or(path.clone()), &path))
            }
            (Liquid, "url_for" | "full_url_for") => {
                let path = format!("/{}", self.needed("path", 1)?.trim_start_matches('/'));
                Output::Inline(markup::link(&arguments.either("text", 0), &path))
            }
            (Liquid, "iframe") => self.iframe(&self.needed("src", 0)?, 1),
            (Liquid, "jsfiddle") => {
                self.iframe(&format!("https://jsfiddle.net/{}/embedded/", self.needed("id", 0)?), 3)
            }
            _ => return Ok(None),
        }))
    }

    fn lacks(&self, what: &str) -> Problem {
        Problem::new(format!("the tag `{}` lacks its {what}", self.call.name)).hint(format!(
            "add it, or give the tag another meaning in {}",
            super::template_path(self.call.name)
        ))
    }

    fn needed(&self, name: &str, position: usize) -> Result<String> {
        let value = self.arguments.either(name, position);
        if value.is_empty() { Err(self.lacks(&format!("`{name}`"))) } else { Ok(value) }
    }

    fn words(&self) -> Result<&[String]> {
        Some(&self.arguments.unnamed[..]).filter(|words| !words.is_empty()).ok_or_else(|| self.lacks("path"))
    }

    fn enclosed(&self) -> Result<&str> {
        self.body.ok_or_else(|| self.lacks("end tag"))
    }

    /// The words after the first argument, without Hexo's flag for escaping.
    fn label(&self) -> Option<String> {
        let words = match self.arguments.unnamed.get(1..)? {
            [words @ .., flag] if flag == "true" || flag == "false" => words,
            words => words,
        };
        (!words.is_empty()).then(|| words.join(" "))
    }

    fn youtube(&self) -> Result<Output> {
        let id = self.needed("id", 0)?;
        if id.contains("://") {
            return Ok(embed(id));
        }
        if self.arguments.either("type", 1) == "playlist" {
            return Ok(embed(format!("https://www.youtube.com/playlist?list={id}")));
        }
        let start = self.arguments.get("start").parse::<u32>().map(|start| format!("&t={start}"));
        let id = id.replace('?', "&");
        Ok(embed(format!("https://www.youtube.com/watch?v={id}{}", start.unwrap_or_default())))
    }

    fn tweet(&self) -> Result<Output> {
        // Hugo's older form has the id alone. Twitter finds a tweet under any name.
        let (user, id) = match &self.arguments.unnamed[..] {
            [id] => ("i".to_owned(), id.clone()),
            _ => (self.needed("user", 0)?, self.needed("id", 1)?),
        };
        Ok(embed(format!("https://twitter.com/{user}/status/{id}")))
    }

    /// A link, since WordPress does not embed gists.
    fn gist(&self) -> Result<Output> {
        let path = match (self.call.syntax, self.needed("url", 0)?) {
            (Syntax::Hugo, user) => format!("{user}/{}", self.needed("id", 1)?),
            (_, path) => path,
        };
        let url = format!("https://gist.github.com/{}", path.trim_start_matches("https://gist.github.com/"));
        Ok(Output::Either(markup::link(&url, &url)))
    }

    fn figure(&self) -> Result<Output> {
        let get = |name| self.arguments.get(name);
        let credit = match (get("attr"), get("attrlink")) {
            (credit, link) if credit.is_empty() || link.is_empty() => credit,
            (credit, link) => format!("[{credit}]({})", markup::destination(&link)),
        };
        let rest = format!("{} {credit}", get("caption"));
        let title = markup::text(&get("title"));
        let has_both = !title.is_empty() && !rest.trim().is_empty();
        let caption = if has_both { format!("**{title}** {rest}") } else { title + &rest };
        let src = self.needed("src", 0)?;
        let figure = Figure { src, alt: get("alt"), caption, link: get("link"), width: get("width") };
        Ok(Output::Either(figure.markdown()))
    }

    /// Hexo's `[classes] PATH [width] [height] [title [alt]]`.
    fn image(&self) -> Result<Output> {
        let words = self.words()?;
        let at = words.iter().position(|word| word.contains(['/', '.'])).ok_or_else(|| self.lacks("path"))?;
        let sizes = words[at + 1..].iter().take(2).take_while(|word| word.parse::<u16>().is_ok()).count();
        let (title, alt) = match &words[at + 1 + sizes..] {
            [title, alt] if self.call.rest.ends_with(['"', '\'']) => (title.clone(), alt.clone()),
            words => {
                let all = words.join(" ");
                match Vec::from_iter(all.split(['"', '\'']))[..] {
                    ["", title, " ", alt, ""] => (title.to_owned(), alt.to_owned()),
                    _ => (String::new(), all.clone()),
                }
            }
        };
        let width = if sizes > 0 { words[at + 1].clone() } else { String::new() };
        let (src, caption) = (words[at].clone(), markup::text(&title));
        Ok(Output::Either(Figure { src, alt, caption, width, ..Figure::default() }.markdown()))
    }

    fn details(&self) -> Result<Output> {
        let summary = Some(self.arguments.either("summary", 0)).filter(|summary| !summary.is_empty());
        let summary = markup::inline_html(summary.as_deref().unwrap_or("Details"));
        let open = if self.arguments.get("open") == "true" { " open" } else { "" };
        let body = self.enclosed()?.trim();
        Ok(Output::Block(format!("<details{open}>\n<summary>{summary}</summary>\n\n{body}\n\n</details>")))
    }

    fn highlight(&self) -> Result<Output> {
        Ok(match self.call.rest.contains("hl_inline=true") {
            true => Output::Inline(markup::code_span(self.enclosed()?)),
            false => Output::Block(markup::fence(self.enclosed()?, &self.arguments.either("lang", 0))),
        })
    }

    /// Hexo's `[title] [lang:language] [url] [link text] [option:value]`.
    fn codeblock(&self) -> Result<Output> {
        const OPTIONS: [&str; 8] = [
            "lang",
            "line_number",
            "line_threshold",
            "highlight",
            "first_line",
            "mark",
            "wrap",
            "language_attr",
        ];
        let is_option = |word: &&str| word.split_once(':').is_some_and(|(key, _)| OPTIONS.contains(&key));
        let (options, title): (Vec<_>, Vec<_>) = self.call.rest.split_whitespace().partition(is_option);
        let language = options.iter().find_map(|option| option.strip_prefix("lang:"));
        let code = markup::fence(self.enclosed()?, language.unwrap_or_default());
        Ok(Output::Block(format!("{}\n\n{code}", credit(&title)).trim_start().to_owned()))
    }

    /// Hexo's `[author[, source]] [url] [link text]`.
    fn blockquote(&self) -> Result<Output> {
        let source = credit(&Vec::from_iter(self.call.rest.split_whitespace()));
        let source = if source.is_empty() { source } else { format!("\n\n— {source}") };
        Ok(Output::Block(markup::quote(&format!("{}{source}", self.enclosed()?.trim()))))
    }

    fn iframe(&self, url: &str, width_at: usize) -> Output {
        let size =
            |at: usize, default| markup::attribute(self.arguments.unnamed.get(at).map_or(default, |it| it));
        let (width, height) = (size(width_at, "100%"), size(width_at + 1, "300"));
        let src = markup::destination(url);
        Output::Either(format!("<iframe src=\"{src}\" width=\"{width}\" height=\"{height}\"></iframe>"))
    }

    fn param(&mut self) -> Result<Output> {
        let key = self.needed("name", 0)?;
        let value = (self.ask)(Query::Variable(format!("page.{key}")))?;
        let missing =
            || Problem::new(format!("the front matter has no `{key}`")).hint("add it, or write the value");
        Ok(Output::Inline(markup::text(&value.ok_or_else(missing)?)))
    }

    /// A destination for the post with this name, which may end in a heading's anchor.
    fn post(&mut self, name: &str) -> Result<String> {
        let (name, anchor) = name.split_at(name.find('#').unwrap_or(name.len()));
        let missing = || {
            Problem::new(format!("there is no post `{name}`"))
                .hint("give the name of its file, or a full URL")
        };
        let path = match name {
            "" => String::new(),
            _ => (self.ask)(Query::Post(name.to_owned()))?.ok_or_else(missing)?,
        };
        Ok(markup::destination(&(path + anchor)))
    }

    fn post_link(&mut self) -> Result<Output> {
        let name = self.needed("path", 0)?;
        let address = self.post(&name)?;
        let file = name.split('#').next().unwrap_or_default().to_owned();
        let words = match self.label() {
            Some(words) => words,
            None => (self.ask)(Query::Title(file.clone()))?.unwrap_or(file),
        };
        Ok(Output::Inline(markup::link(&words, &address)))
    }

    /// Jekyll's `link PATH`, or Hexo's `link TEXT URL`.
    fn link(&mut self) -> Result<Output> {
        let words = self.words()?;
        if let Some(at) = words.iter().position(|word| word.contains("://") || word.starts_with("mailto:")) {
            return Ok(Output::Inline(markup::link(&words[..at.max(1)].join(" "), &words[at])));
        }
        self.page(&words.join(" "))
    }

    /// A destination for the post, the page or the file at this path.
    fn page(&mut self, path: &str) -> Result<Output> {
        let file = path.split('#').next().unwrap_or_default();
        Ok(Output::Inline(match (self.ask)(Query::Post(file.to_owned()))? {
            None if !file.ends_with(".md") => {
                markup::destination(&format!("/{}", path.trim_start_matches('/')))
            }
            _ => self.post(path)?,
        }))
    }
}

/// An address that WordPress embeds when it stands alone.
fn embed(url: String) -> Output {
    Output::Block(markup::destination(&url))
}

/// Words, in which a URL makes a link of those after it.
fn credit(words: &[&str]) -> String {
    let Some(at) = words.iter().position(|word| word.contains("://")) else { return words.join(" ") };
    let label = if at + 1 < words.len() { words[at + 1..].join(" ") } else { words[at].to_owned() };
    format!("{} {}", words[..at].join(" "), markup::link(&label, words[at])).trim_start().to_owned()
}
