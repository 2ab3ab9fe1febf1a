//! What the site says of itself: its index, post types, taxonomies, templates and meta keys.

use serde_json::{Value, json};

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{PostType, Taxonomy, ZONE, params};

/// The theme's templates and meta keys are those of `tests/wordpress/theme`.
pub const TEMPLATES: [&str; 1] = ["wide.php"];
pub const META: [(&str, MetaType); 3] =
    [("subtitle", MetaType::String), ("rating", MetaType::Integer), ("featured", MetaType::Boolean)];

#[derive(Clone, Copy)]
pub enum MetaType {
    String,
    Integer,
    Boolean,
}

impl MetaType {
    pub fn unset(self) -> Value {
        match self {
            Self::String => json!(""),
            Self::Integer => json!(0),
            Self::Boolean => json!(false),
        }
    }

    pub fn coerce(self, value: &Value) -> Option<Value> {
        match self {
            _ if value.is_null() => Some(self.unset()),
            Self::String => value.as_str().map(Value::from),
            Self::Integer => params::integer(value).map(Value::from),
            Self::Boolean => params::boolean(value).map(Value::from),
        }
    }
}

pub fn api_link(home: &str) -> String {
    format!("<{home}/wp-json/>; rel=\"https://api.w.org/\"")
}

pub fn index(visit: &Visit) -> Reply {
    let authorization = format!("{}/wp-admin/authorize-application.php", visit.home);
    Reply::ok(json!({
        "name": "Stand-in",
        "url": visit.home,
        "home": visit.home,
        "timezone_string": ZONE.name(),
        "namespaces": ["wp/v2"],
        "authentication": {"application-passwords": {"endpoints": {"authorization": authorization}}},
    }))
}

pub fn types(name: Option<&str>) -> ApiResult {
    let described = PostType::ALL.map(|post_type| {
        let mut description = describe(post_type.name(), post_type.rest_base(), post_type == PostType::Page);
        let taxonomies = Taxonomy::ALL.into_iter().filter(|_| post_type == PostType::Post);
        description["taxonomies"] = taxonomies.map(Taxonomy::name).collect();
        (post_type.name(), description)
    });
    pick(Value::from_iter(described), name, "rest_type_invalid")
}

pub fn taxonomies(name: Option<&str>, request: &ApiRequest) -> ApiResult {
    let described = Taxonomy::ALL.map(|taxonomy| {
        let mut description = describe(taxonomy.name(), taxonomy.rest_base(), taxonomy == Taxonomy::Category);
        description["types"] = json!(["post"]);
        (taxonomy.name(), description)
    });
    let applies = request.text("type")?.is_none_or(|post_type| post_type == "post");
    pick(described.into_iter().filter(|_| applies).collect(), name, "rest_taxonomy_invalid")
}

fn describe(name: &str, rest_base: &str, hierarchical: bool) -> Value {
    json!({"slug": name, "rest_base": rest_base, "rest_namespace": "wp/v2", "hierarchical": hierarchical})
}

fn pick(all: Value, name: Option<&str>, unknown: &str) -> ApiResult {
    let Some(name) = name else { return Ok(Reply::ok(all)) };
    all.get(name).cloned().map(Reply::ok).ok_or_else(|| Reply::error(404, unknown, "Invalid name."))
}

pub const FORMATS: [&str; 10] =
    ["standard", "aside", "chat", "gallery", "link", "image", "quote", "status", "video", "audio"];
