//! Reads the settings: the fields that `fields::table` describes in full.

use serde_json::Value as Json;
use strum::IntoEnumIterator;

use super::keys::Keys;
use crate::model::document::Member;
use crate::model::fields::{Field, Mark, Notation, Setting};
use crate::support::path::extension;
use crate::support::problem::Result;

/// A setting at its default is left out, so that writing the default changes no hash.
pub fn read(keys: &mut Keys, post_type: &str) -> Vec<(Setting, Json)> {
    let applicable = Setting::iter().filter(|setting| setting.describe().not_on != Some(post_type));
    let given = applicable.filter_map(|setting| {
        let description = setting.describe();
        let value = keys.read(description.keys, |member| value(description.notation, member))?;
        let mark = Mark::of(&Field::Setting(setting), &description.notation.to_site(&value));
        mark.is_set().then_some((setting, value))
    });
    given.collect()
}

/// `None` for a value that only a theme or a generator could mean.
fn value(notation: Notation, member: &Member) -> Result<Option<Json>> {
    let word = member.scalar().map(str::to_ascii_lowercase).unwrap_or_default();
    Ok(match notation {
        Notation::Own => None,
        Notation::Switch => {
            // Hexo's themes rank pinned posts by a number.
            let ranked = word.parse::<i64>().ok().map(|rank| rank > 0);
            Some(member.flag().or(ranked).ok_or_else(|| member.must_be("true or false"))?.into())
        }
        Notation::OpenOrClosed => match word.as_str() {
            "open" => Some(true.into()),
            "closed" => Some(false.into()),
            _ => member.flag().map(Json::from),
        },
        Notation::Template => member.scalar().filter(|name| is_wordpress_template(name)).map(Json::from),
        // WordPress's column has 32 bits.
        Notation::WholeNumber => word.parse::<i32>().ok().map(Json::from),
        Notation::OneOf(words) => words.contains(&word.as_str()).then(|| word.into()),
    })
}

/// WordPress's are PHP files or, in block themes, bare names. `page.html` is a generator's.
fn is_wordpress_template(name: &str) -> bool {
    matches!(extension(name).as_str(), "" | "php") && !matches!(name, "default" | "post" | "page")
}
