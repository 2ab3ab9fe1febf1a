//! Tags and categories.

use serde_json::{Value, json};

use super::paging::{Order, Paging};
use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{StandIn, Status, Taxonomy, Term, kses, slug};

pub struct NewTerm {
    taxonomy: Taxonomy,
    name: String,
    slug: Option<String>,
    parent: Option<u64>,
}

impl NewTerm {
    fn named(taxonomy: Taxonomy, name: &str) -> Self {
        let name = kses::filter(name, "").split_whitespace().collect::<Vec<_>>().join(" ");
        Self { taxonomy, name, slug: None, parent: None }
    }

    pub fn read(request: &ApiRequest, taxonomy: Taxonomy) -> ApiResult<Self> {
        let name = request.text("name")?.ok_or_else(|| Reply::missing_param("name"))?;
        let slug = request.text("slug")?.map(slug::sanitize).filter(|slug| !slug.is_empty());
        Ok(Self { slug, parent: request.id("parent")?, ..Self::named(taxonomy, name) })
    }
}

impl StandIn {
    /// Adds a top-level term as an editor does, and returns its id, or that of the term which has the name.
    pub fn add_term(&mut self, taxonomy: Taxonomy, name: &str) -> u64 {
        let term = NewTerm::named(taxonomy, name);
        self.namesake(&term).unwrap_or_else(|| self.store_term(term))
    }

    /// The same under a parent. `None` if that is gone.
    pub(super) fn add_term_under(&mut self, taxonomy: Taxonomy, name: &str, parent: u64) -> Option<u64> {
        let term = NewTerm { parent: Some(parent), ..NewTerm::named(taxonomy, name) };
        let has_parent = parent == 0 || self.term(taxonomy, parent).is_some();
        has_parent.then(|| self.namesake(&term).unwrap_or_else(|| self.store_term(term)))
    }

    pub(super) fn create_term(&mut self, term: NewTerm, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let taxonomy = term.taxonomy;
        if term.parent.is_some() && taxonomy == Taxonomy::Tag {
            return Err(Reply::error(400, "rest_taxonomy_not_hierarchical", "Cannot set parent term."));
        }
        if term.parent.is_some_and(|id| id != 0 && self.term(taxonomy, id).is_none()) {
            return Err(Reply::error(400, "rest_term_invalid", "Parent term does not exist."));
        }
        if term.name.is_empty() {
            return Err(Reply::error(500, "empty_term_name", "A name is required for this term."));
        }
        if let Some(id) = self.namesake(&term) {
            let exists = Reply::error(400, "term_exists", "A term with the name provided already exists.");
            return Err(exists.data("term_id", json!(id)));
        }
        let id = self.store_term(term);
        self.log(id, request, visit);
        Ok(Reply { status: 201, ..self.get_term(taxonomy, id, visit)? })
    }

    /// The sibling that has the name already. A fresh slug lets a name be repeated.
    fn namesake(&self, new: &NewTerm) -> Option<u64> {
        if new.slug.as_ref().is_some_and(|slug| !self.has_term_slug(new.taxonomy, slug)) {
            return None;
        }
        let (name, parent) = (new.name.to_lowercase(), new.parent.unwrap_or(0));
        let siblings = || self.terms_in(new.taxonomy).filter(move |term| term.parent == parent);
        let alike = siblings().find(|term| term.name.to_lowercase() == name)?;
        if new.taxonomy == Taxonomy::Tag || siblings().any(|term| term.name == new.name) {
            return Some(alike.id);
        }
        // A category in another case is caught only if a sibling has the slug that it would get.
        let slug = slug::sanitize(&new.name);
        siblings().find(|term| term.slug == slug).map(|term| term.id)
    }

    fn store_term(&mut self, new: NewTerm) -> u64 {
        self.last_term_id += 1;
        let (id, taxonomy, parent) = (self.last_term_id, new.taxonomy, new.parent.unwrap_or(0));
        let taken = |slug: &str| self.has_term_slug(taxonomy, slug);
        let mut slug = new.slug.unwrap_or_else(|| slug::sanitize(&new.name));
        if slug.is_empty() {
            slug = id.to_string();
        }
        if let Some(parent) = self.term(taxonomy, parent).filter(|_| taken(&slug)) {
            slug = format!("{slug}-{}", parent.slug);
        }
        if taken(&slug) {
            slug = slug::numbered(&slug, taken);
        }
        self.terms.insert(id, Term { id, taxonomy, name: new.name, slug, parent });
        id
    }

    pub(super) fn get_term(&self, taxonomy: Taxonomy, id: u64, visit: &Visit) -> ApiResult {
        let term = self
            .term(taxonomy, id)
            .ok_or_else(|| Reply::error(404, "rest_term_invalid", "Term does not exist."))?;
        Ok(Reply::ok(self.view_term(term, &[], visit)))
    }

    /// Anyone can list every term, used or not.
    pub(super) fn list_terms(&self, taxonomy: Taxonomy, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let (include, slugs, search) =
            (request.id_filter("include")?, request.slug_filter()?, request.search()?);
        let parent = request.id("parent")?.filter(|_| taxonomy == Taxonomy::Category);
        let (paging, order) = (Paging::read(request)?, request.one_of("orderby", &["id", "name"])?);
        if request.wants_edit_context()? {
            visit.require("rest_forbidden_context", |user| user.can("manage_categories"))?;
        }
        let mut terms: Vec<&Term> = (self.terms_in(taxonomy))
            .filter(|term| include.admits(&term.id) && slugs.admits(&term.slug))
            .filter(|term| parent.is_none_or(|parent| term.parent == parent))
            .filter(|term| term.name.to_lowercase().contains(&search) || term.slug.contains(&search))
            .collect();
        if order != Some("id") {
            sort_by_name(&mut terms);
        }
        paging.order(&mut terms, Order::Ascending);
        let fields = request.fields();
        Ok(paging.reply(&terms, |term| Some(self.view_term(term, &fields, visit))))
    }

    /// Those of `ids` that exist, by name, as a post lists them.
    pub(super) fn existing_terms(&self, taxonomy: Taxonomy, ids: &[u64]) -> Vec<u64> {
        let mut terms: Vec<&Term> = ids.iter().filter_map(|&id| self.term(taxonomy, id)).collect();
        sort_by_name(&mut terms);
        terms.dedup();
        terms.into_iter().map(|term| term.id).collect()
    }

    fn view_term(&self, term: &Term, fields: &[&str], visit: &Visit) -> Value {
        let folder = if term.taxonomy == Taxonomy::Tag { "tag" } else { "category" };
        let mut view = json!({
            "id": term.id,
            "name": term.name,
            "slug": term.slug,
            "taxonomy": term.taxonomy.name(),
            "description": "",
            "link": format!("{}/{folder}/{}/", visit.home, term.slug),
        });
        if term.taxonomy == Taxonomy::Category {
            view["parent"] = json!(term.parent);
        }
        if fields.is_empty() || fields.contains(&"count") {
            let live = self.posts().filter(|post| post.status == Status::Publish);
            view["count"] = json!(
                live.filter(|post| post.tags.contains(&term.id) || post.categories.contains(&term.id))
                    .count()
            );
        }
        view
    }

    fn term(&self, taxonomy: Taxonomy, id: u64) -> Option<&Term> {
        self.terms.get(&id).filter(|term| term.taxonomy == taxonomy)
    }

    fn terms_in(&self, taxonomy: Taxonomy) -> impl Iterator<Item = &Term> {
        self.terms().filter(move |term| term.taxonomy == taxonomy)
    }

    fn has_term_slug(&self, taxonomy: Taxonomy, slug: &str) -> bool {
        self.terms_in(taxonomy).any(|term| term.slug == slug)
    }
}

fn sort_by_name(terms: &mut [&Term]) {
    terms.sort_by_cached_key(|term| (term.name.to_lowercase(), term.id));
}
