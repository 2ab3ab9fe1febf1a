//! GitHub's names for emoji, such as `:tea:`.

use std::borrow::Cow;

/// Prose with each name replaced. One that touches a word or an address, as in `10:100:20`, stays.
pub fn replaced(prose: &str) -> Cow<'_, str> {
    let touches = |c: char| c.is_ascii_alphanumeric() || "/=_".contains(c);
    let (mut out, mut done) = (String::new(), 0);
    let mut colons = memchr::memchr_iter(b':', prose.as_bytes()).peekable();
    while let (Some(open), Some(&close)) = (colons.next(), colons.peek()) {
        let (before, after) = (&prose[done..open], &prose[close + 1..]);
        let is_apart = !before.ends_with(touches) && !before.ends_with(':') && !after.starts_with(touches);
        if let Some(emoji) = is_apart.then(|| emojis::get_by_shortcode(&prose[open + 1..close])).flatten() {
            out += before;
            out += emoji.as_str();
            done = close + 1;
            colons.next();
        }
    }
    if done == 0 { prose.into() } else { (out + &prose[done..]).into() }
}
