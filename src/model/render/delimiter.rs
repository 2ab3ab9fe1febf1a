//! Finds and writes whole blocks. The delimiters around them are read by the frozen `canonical` module.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

pub use crate::model::canonical::delimiter::{Delimiter, Role, all, attributes};

/// Every complete block in `text`, inner ones too, in the order of their starts.
pub fn complete_blocks(text: &str) -> Vec<Range<usize>> {
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut blocks = Vec::new();
    for Delimiter { role, name, span, .. } in all(text) {
        match role {
            Role::Whole => blocks.push(span),
            Role::Opens => open.entry(name).or_default().push(span.start),
            Role::Closes => blocks.extend(open.get_mut(name).and_then(Vec::pop).map(|start| start..span.end)),
        }
    }
    blocks.sort_by_key(|block| block.start);
    blocks
}

/// A block as the editor writes it. Attributes that are null are left out.
pub fn wrap(name: &str, mut json: Value, html: &str) -> String {
    if let Value::Object(object) = &mut json {
        object.retain(|_, value| !value.is_null());
    }
    format!("<!-- wp:{name} {}-->\n{html}\n<!-- /wp:{name} -->", attributes(&json))
}
