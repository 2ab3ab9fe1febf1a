//! How front matter writes a setting's value, which is not always how the REST API does.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Not a setting: the field has its own reader in `content`.
    Own,
    /// `true` or `false`.
    Switch,
    /// `true` or `false` in a file, and `open` or `closed` on the site.
    OpenOrClosed,
    /// The name of one of the WordPress theme's templates.
    Template,
    WholeNumber,
    OneOf(&'static [&'static str]),
}

impl Notation {
    /// The REST API's spelling of a file's value. `plan` shows this one.
    pub fn to_site(self, filed: &Value) -> Value {
        match self {
            Self::OpenOrClosed => if *filed == true { "open" } else { "closed" }.into(),
            Self::Own | Self::Switch | Self::Template | Self::WholeNumber | Self::OneOf(_) => filed.clone(),
        }
    }

    /// Front matter's spelling of a site's value.
    pub fn to_file(self, stored: &Value) -> Value {
        match self {
            Self::OpenOrClosed => (*stored == "open").into(),
            Self::Own | Self::Switch | Self::Template | Self::WholeNumber | Self::OneOf(_) => stored.clone(),
        }
    }
}

/// A setting's value without JSON's quotes.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
