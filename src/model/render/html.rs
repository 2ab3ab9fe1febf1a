//! What the renderer and the converter know about HTML elements.
//!
//! The tokenizer is borrowed from the frozen `canonical` module. To read HTML in another way, add a function
//! here: changing that one would change stored hashes.

pub use crate::model::canonical::tokens::{Attributes, Token, tokens, without_controls};

/// How deep lists, quotes, emphasis and HTML elements may nest.
pub const MAX_DEPTH: usize = 100;

/// Tracks the elements that are open while tokens are read in order. The caller labels each with a number,
/// such as its offset, and gets that back when the element closes.
#[derive(Default)]
pub struct Nesting {
    open: Vec<(String, usize)>,
    /// The number of the first element that was nested deeper than [`MAX_DEPTH`].
    pub too_deep: Option<usize>,
}

impl Nesting {
    /// Notes a start tag. Elements that need no end tag are not tracked.
    pub fn start(&mut self, name: &str, self_closing: bool, number: usize) {
        let ends_by_itself = listed("p li dd dt tr td th thead tbody tfoot option optgroup", name);
        if is_void(name) || ends_by_itself || self_closing && !is_block(name) {
            return;
        }
        if self.open.len() < MAX_DEPTH {
            self.open.push((name.to_owned(), number));
        } else {
            self.too_deep.get_or_insert(number);
        }
    }

    /// Closes the innermost element of this name, with all that is open inside it, and gives its number.
    pub fn end(&mut self, name: &str) -> Option<usize> {
        let depth = self.open.iter().rposition(|(open, _)| open == name)?;
        self.open.drain(depth..).next().map(|(_, number)| number)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.open.iter().map(|(name, _)| name.as_str())
    }
}

/// Whether `html` nests at most [`MAX_DEPTH`] levels. Ask before building a tree: parsers take quadratic time
/// over deep nesting.
pub fn is_shallow(html: &str) -> bool {
    let mut open = Nesting::default();
    for (token, _) in tokens(html) {
        match token {
            Token::Start { name, self_closing, .. } => open.start(&name, self_closing, 0),
            Token::End(name) => _ = open.end(&name),
            _ => {}
        }
    }
    open.too_deep.is_none()
}

/// The attributes whose value can name a file of the repository.
pub const ADDRESSES: [&str; 3] = ["href", "poster", "src"];

/// Elements that have no content and no end tag.
pub fn is_void(name: &str) -> bool {
    listed("area base br col embed hr img input link meta param source track wbr", name)
}

/// Elements that cannot stand in a paragraph, and around which blank space does not show.
pub fn is_block(name: &str) -> bool {
    const NAMES: &str = "p li ul ol h1 h2 h3 h4 h5 h6 div td tr th pre figure figcaption blockquote address article \
        aside caption center col colgroup dd details dialog dir dl dt fieldset footer form header hgroup hr legend \
        main menu nav search section summary table tbody tfoot thead";
    listed(NAMES, name)
}

/// Elements whose content is not HTML.
pub fn is_raw_text(name: &str) -> bool {
    listed("script style iframe noscript noembed xmp", name)
}

/// Elements whose content is shown or run exactly as typed.
pub fn is_code(name: &str) -> bool {
    listed("code pre kbd samp tt textarea script style", name)
}

/// SVG and MathML, whose children are not HTML elements.
pub fn is_foreign(name: &str) -> bool {
    matches!(name, "svg" | "math")
}

/// Whether a post's body can hold this element. Anything else in angle brackets is prose, such as `Vec<T>`.
pub fn is_known(name: &str) -> bool {
    const INLINE: &str = "a em strong span abbr acronym audio b bdi bdo big button canvas cite data datalist del dfn \
        font i iframe ins label map mark marquee meter nobr noscript object optgroup option output picture \
        progress q rb rp rt rtc ruby s select small strike sub sup time u var video";
    listed(INLINE, name) || is_block(name) || is_void(name) || is_code(name) || is_foreign(name)
}

/// Elements that no release of WordPress lets through for users without `unfiltered_html`.
pub fn is_filtered(name: &str) -> bool {
    const NAMES: &str = "base canvas center datalist embed form iframe input link marquee meta nobr noscript \
        optgroup option output param picture script select source style svg";
    listed(NAMES, name)
}

fn listed(names: &str, name: &str) -> bool {
    names.contains(name) && names.split(' ').any(|listed| listed == name)
}
