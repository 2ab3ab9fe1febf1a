//! Formulas as MathML, which a browser draws without any script on the site.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathDisplay};
use regex::Regex;
use strum::{Display, EnumString, VariantNames};

use super::{pattern, plain};

/// The converter recurses once for each command and each open brace, so both are bounded.
const MAX_COMMANDS: usize = 300;
const MAX_BRACES: usize = 30;

/// What a formula is published as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Math {
    /// As typed, for MathJax or KaTeX on the site.
    #[default]
    Tex,
    MathMl,
}

/// The `<math>` element for a formula with its delimiters. The error says what is wrong with the formula.
pub fn mathml(typed: &str) -> Result<String, String> {
    static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(LatexToMathML::default);
    static EMPTY: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([a-z]+)([^<>]*?) ?/>"));
    let delimiters = [
        ("$$", "$$", MathDisplay::Block),
        (r"\[", r"\]", MathDisplay::Block),
        ("$", "$", MathDisplay::Inline),
        (r"\(", r"\)", MathDisplay::Inline),
    ];
    let inside = |(open, close, display)| Some((typed.strip_prefix(open)?.strip_suffix(close)?, display));
    let (tex, display) = delimiters.into_iter().find_map(inside).unwrap_or((typed, MathDisplay::Block));
    let mut depths = tex.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    if tex.matches('\\').count() > MAX_COMMANDS || depths.any(|depth| depth > MAX_BRACES) {
        return Err(format!("it has more than {MAX_COMMANDS} commands, or {MAX_BRACES} levels of braces"));
    }
    let converted =
        CONVERTER.convert_with_local_state(tex, display).map_err(|error| error.error_message())?;
    if plain(&converted.mathml).trim().is_empty() {
        // The editor would drop it, and call the block invalid.
        return Err("it draws nothing".to_owned());
    }
    // The editor saves `<mspace/>` with an end tag, which would look like an edit.
    Ok(EMPTY.replace_all(&converted.mathml, "<$1$2></$1>").replace('[', "&#91;"))
}
