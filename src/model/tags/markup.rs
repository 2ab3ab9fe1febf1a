//! Writes the Markdown for figures, code, links and quotes, so that an argument cannot break out of it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Plain text as Markdown, on one line.
pub fn text(plain: &str) -> String {
    let mut out = String::new();
    for c in one_line(plain).chars() {
        out.extend("\\`*_[]<>&!\"|{}$~#%^:=".contains(c).then_some('\\').into_iter().chain([c]));
    }
    out
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn attribute(plain: &str) -> String {
    html_escape::encode_quoted_attribute(&one_line(plain)).replace('{', "&#123;")
}

/// An address in a form that both a link's brackets and an attribute can hold.
pub fn destination(address: &str) -> String {
    let mut out = String::new();
    for c in address.trim().chars() {
        match c {
            ' ' | '(' | ')' | '<' | '>' | '"' | '\n' | '\t' => out += &format!("%{:02X}", c as u8),
            _ => out.push(c),
        }
    }
    out
}

pub fn link(words: &str, address: &str) -> String {
    format!("[{}]({})", text(words), destination(address))
}

pub fn quote(markdown: &str) -> String {
    let quoted = |line: &str| if line.is_empty() { ">".to_owned() } else { format!("> {line}") };
    Vec::from_iter(markdown.trim().lines().map(quoted)).join("\n")
}

pub fn fence(code: &str, language: &str) -> String {
    let marks = "`".repeat(longest_backticks(code).max(2) + 1);
    let language = language.split(|c: char| c.is_whitespace() || c == '`').next().unwrap_or_default();
    let first = code.find(|c: char| !c.is_whitespace()).unwrap_or(0);
    let code = code[code[..first].rfind('\n').map_or(0, |end| end + 1)..].trim_end();
    format!("{marks}{language}\n{code}\n{marks}")
}

pub fn code_span(code: &str) -> String {
    let marks = "`".repeat(longest_backticks(code) + 1);
    format!("{marks} {} {marks}", code.trim().replace('\n', " "))
}

fn longest_backticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One line of Markdown as HTML, or else as the plain text that it is.
fn inline(markdown: &str) -> Result<String, String> {
    let line = one_line(markdown);
    let events = Vec::from_iter(Parser::new(&line));
    let [Event::Start(Tag::Paragraph), inner @ .., Event::End(TagEnd::Paragraph)] = &events[..] else {
        return Err(line.clone());
    };
    let words = inner.iter().map(|event| if let Event::Text(text) = event { Some(&**text) } else { None });
    if let Some(plain) = words.collect::<Option<String>>() {
        return Err(plain);
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, inner.iter().cloned());
    Ok(html)
}

pub fn inline_html(markdown: &str) -> String {
    inline(markdown).unwrap_or_else(|plain| attribute(&plain))
}

#[derive(Default)]
pub struct Figure {
    pub src: String,
    pub alt: String,
    /// Markdown.
    pub caption: String,
    pub link: String,
    pub width: String,
}

impl Figure {
    /// An image. Its title cannot hold links or emphasis, so a caption with those takes HTML.
    pub fn markdown(&self) -> String {
        let (src, link) = (destination(&self.src), destination(&self.link));
        let width = self.width.trim().trim_end_matches("px");
        let width = Some(width).filter(|width| width.trim_end_matches('%').parse::<u16>().is_ok());
        match inline(&self.caption) {
            Err(plain) => {
                let title = if plain.is_empty() { plain } else { format!(" \"{}\"", text(&plain)) };
                let width = width.map(|width| format!("{{width={width}}}")).unwrap_or_default();
                let image = format!("![{}]({src}{title}){width}", text(&self.alt));
                if link.is_empty() { image } else { format!("[{image}]({link})") }
            }
            Ok(caption) => {
                let width = width.map(|width| format!(" width=\"{width}\"")).unwrap_or_default();
                // A block theme loads the styles for images only on a page with an Image block.
                let fit = "style=\"max-width:100%;height:auto\"";
                let mut image = format!("<img src=\"{src}\" alt=\"{}\"{width} {fit}>", attribute(&self.alt));
                if !link.is_empty() {
                    image = format!("<a href=\"{link}\">{image}</a>");
                }
                let caption = format!("<figcaption class=\"wp-element-caption\">{caption}</figcaption>");
                format!("<figure class=\"wp-block-image\">{image}{caption}</figure>")
            }
        }
    }
}
