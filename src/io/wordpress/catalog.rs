//! The site's post types and taxonomies, and where the REST API keeps each field.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

use super::client::Client;
use super::plugin::ORDER;
use crate::model::fields::{Field, Fields, Seo, Values};
use crate::support::problem::{Context, Problem, ProblemKind, Result};

/// The member in which the companion plugin has the SEO fields, whichever plugin keeps them.
const SEO: &str = "slotpress_seo";

type Collections = BTreeMap<String, Collection>;

/// Each part is read once, and only when a post has a type or a taxonomy that is not built in.
#[derive(Default)]
pub(super) struct Catalog {
    types: OnceCell<Collections>,
    taxonomies: OnceCell<Collections>,
    /// By type and taxonomies, so that a failing route is not asked again for every post.
    failures: RefCell<BTreeMap<(String, String), Problem>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Collection {
    rest_base: String,
    rest_namespace: Option<String>,
    #[serde(default)]
    hierarchical: bool,
    /// The post types that have a taxonomy. PHP sends a list with gaps as an object.
    #[serde(default)]
    types: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taxonomy {
    pub route: String,
    pub is_hierarchical: bool,
}

/// How to read and write some fields of one type of post.
#[derive(Clone, Debug)]
pub struct Shape {
    pub route: String,
    /// Each field's key in the post's JSON.
    keys: BTreeMap<Field, String>,
}

impl Collection {
    fn route(&self) -> String {
        format!("/{}/{}", self.rest_namespace.as_deref().unwrap_or("wp/v2"), self.rest_base)
    }

    fn is_for(&self, post_type: &str) -> bool {
        let listed = self.types.as_array().into_iter().flatten();
        listed.chain(self.types.as_object().into_iter().flat_map(Map::values)).any(|name| name == post_type)
    }
}

fn named<'a>(taxonomies: &'a Collections, name: &str) -> Option<&'a Collection> {
    taxonomies.get(name).or_else(|| taxonomies.values().find(|known| known.rest_base == name))
}

impl Client {
    async fn types(&self) -> Result<&Collections> {
        self.catalog.types.get_or_try_init(|| self.collections("/wp/v2/types")).await
    }

    async fn taxonomies(&self) -> Result<&Collections> {
        self.catalog.taxonomies.get_or_try_init(|| self.collections("/wp/v2/taxonomies")).await
    }

    async fn collections(&self, route: &str) -> Result<Collections> {
        self.on_route(route, async { serde_json::from_value(self.get(route, &[]).await?).context(route) })
            .await
    }

    pub async fn taxonomy(&self, name: &str) -> Result<Taxonomy> {
        if is_built_in(name) {
            return Ok(Taxonomy {
                route: format!("/wp/v2/{name}"),
                is_hierarchical: Field::of_taxonomy(name) == Field::Categories,
            });
        }
        let known = named(self.taxonomies().await?, name).ok_or_else(|| no_such("taxonomy", name))?;
        Ok(Taxonomy { route: known.route(), is_hierarchical: known.hierarchical })
    }

    /// The names of the taxonomies that a type of post has, as files spell them.
    pub async fn taxonomies_of(&self, post_type: &str) -> Result<Vec<String>> {
        let known = self.taxonomies().await?.iter().filter(|(_, taxonomy)| taxonomy.is_for(post_type));
        let name = |(name, taxonomy): (&String, &Collection)| match taxonomy.rest_base.as_str() {
            base if is_built_in(base) => taxonomy.rest_base.clone(),
            _ => name.clone(),
        };
        Ok(known.map(name).collect())
    }

    /// Why the site cannot take a post of this type with these taxonomies, if it cannot.
    pub async fn why_unsupported(&self, post_type: &str, taxonomies: &[&str]) -> Result<Option<Problem>> {
        if let Some(known) = self.catalog.failures.borrow().get(&(post_type.to_owned(), taxonomies.join(",")))
        {
            return Ok(Some(known.clone()));
        }
        match self.find_unsupported(post_type, taxonomies).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => {
                self.catalog
                    .failures
                    .borrow_mut()
                    .insert((post_type.to_owned(), taxonomies.join(",")), problem.clone());
                Ok(Some(problem))
            }
            found => found,
        }
    }

    /// A route that failed may be back by the next pass.
    pub fn forget_failures(&self) {
        self.catalog.failures.take();
    }

    async fn find_unsupported(&self, post_type: &str, taxonomies: &[&str]) -> Result<Option<Problem>> {
        if !matches!(post_type, "post" | "page") && !self.types().await?.contains_key(post_type) {
            return Ok(Some(no_such("post type", post_type)));
        }
        if post_type != "post" {
            let route = self.shape(post_type, &Fields::new()).await?.route;
            if let Some(denial) = self.denial(&route, &[("context", "edit"), ("status", "draft")]).await? {
                return Ok(Some(denial));
            }
        }
        if taxonomies.is_empty() || (post_type == "post" && taxonomies.iter().all(|name| is_built_in(name))) {
            return Ok(None);
        }
        let known = self.taxonomies().await?;
        Ok(taxonomies.iter().find_map(|name| match named(known, name) {
            None => Some(no_such("taxonomy", name)),
            Some(taxonomy) if taxonomy.is_for(post_type) => None,
            Some(_) => Some(
                Problem::of_one_post(format!(
                    "on this site a {post_type} has no {name}, so WordPress would drop them"
                ))
                .hint(format!("remove `{name}` from the front matter")),
            ),
        }))
    }

    /// Fails if the site lacks this type of post, or keeps it from this user.
    pub async fn check_type(&self, post_type: &str) -> Result<()> {
        self.why_unsupported(post_type, &[]).await?.map_or(Ok(()), Err)
    }

    pub async fn shape(&self, post_type: &str, fields: &Fields) -> Result<Shape> {
        let route = match post_type {
            "post" | "page" => format!("/wp/v2/{post_type}s"),
            _ => self.types().await?.get(post_type).ok_or_else(|| no_such("post type", post_type))?.route(),
        };
        let mut keys = BTreeMap::new();
        for field in fields {
            let key = match field {
                Field::Terms(name) => {
                    named(self.taxonomies().await?, name).map_or(&**name, |it| &it.rest_base)
                }
                _ => field.describe().name,
            };
            keys.insert(field.clone(), key.to_owned());
        }
        Ok(Shape { route, keys })
    }
}

fn is_built_in(taxonomy: &str) -> bool {
    !matches!(Field::of_taxonomy(taxonomy), Field::Terms(_))
}

fn no_such(what: &str, name: &str) -> Problem {
    Problem::of_one_post(format!("the site has no {what} `{name}` in its REST API"))
        .hint(format!("check the spelling, and that the {what} is registered with `show_in_rest`"))
}

impl Shape {
    /// For `_fields`. Asking for no more than is needed halves the site's work.
    pub(super) fn selection(&self, extra: &[&str]) -> String {
        let keys = |(field, key): (&Field, &String)| match field {
            Field::Seo(_) => vec![SEO.to_owned(), "meta".to_owned()],
            Field::Status => vec![key.clone(), ORDER.to_owned()],
            _ if field.is_html() => vec![format!("{key}.raw")],
            _ => vec![key.clone()],
        };
        let keys: BTreeSet<_> =
            self.keys.iter().flat_map(keys).chain(extra.iter().map(|&key| key.to_owned())).collect();
        Vec::from_iter(keys).join(",")
    }

    /// An SEO field that the site gives no access to is left out.
    pub(super) fn values(&self, row: &Value) -> Values {
        let value = |field: &Field, key: &str| match field {
            Field::Seo(key) => seo_value(*key, row),
            Field::Meta(name) | Field::Acf(name) => Some(row[key][&**name].clone()),
            _ if field.is_html() => Some(row[key]["raw"].clone()),
            _ => Some(row[key].clone()),
        };
        self.keys.iter().filter_map(|(field, key)| Some((field.clone(), value(field, key)?))).collect()
    }

    pub(super) fn body(&self, values: &Values) -> Value {
        let mut body = Value::Object(Map::new());
        for (field, value) in values {
            let key = self.keys.get(field).map_or(field.describe().name, String::as_str);
            match field {
                // WordPress ignores what nothing has registered, so no request goes to finding the plugin.
                Field::Seo(key) => {
                    body[SEO][key.name()] = value.clone();
                    key.meta_keys().iter().for_each(|meta| body["meta"][meta.name] = meta.to_meta(value));
                }
                Field::Meta(name) | Field::Acf(name) => body[key][&**name] = value.clone(),
                _ => body[key] = value.clone(),
            }
        }
        body
    }
}

fn seo_value(key: Seo, row: &Value) -> Option<Value> {
    let in_meta = || key.meta_keys().iter().find_map(|it| Some(it.to_field(row["meta"].get(it.name)?)));
    row[SEO].get(key.name()).cloned().or_else(in_meta)
}
