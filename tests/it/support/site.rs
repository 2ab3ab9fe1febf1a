//! An empty site of either kind, behind one face.

use serde::Deserialize;
use slotpress::sandbox::{Post, Served, StandIn, Taxonomy, User, serve};

use super::Client;
use super::real::RealSite;

pub enum Site {
    StandIn(Served),
    Real(RealSite),
}

/// A post, page or attachment as it is stored, read past the API.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Row {
    pub id: u64,
    pub post_type: String,
    pub slug: String,
    pub status: String,
    /// Such as `2027-03-05 07:30:00`; all zeros while the date floats.
    pub date_gmt: String,
    pub title: String,
    pub content: String,
    pub parent: u64,
}

impl Site {
    pub fn stand_in() -> Self {
        Self::StandIn(serve(StandIn::new()).unwrap())
    }

    pub fn real() -> Self {
        Self::Real(RealSite::lease())
    }

    /// For plugins and SQL, in a test that runs only on real WordPress.
    #[track_caller]
    pub fn wordpress(&self) -> &RealSite {
        match self {
            Self::Real(site) => site,
            Self::StandIn(_) => panic!("only real WordPress can do this: use on_real_site!"),
        }
    }

    pub fn url(&self) -> &str {
        match self {
            Self::StandIn(served) => served.url(),
            Self::Real(site) => &site.url,
        }
    }

    pub fn password(&self, user: User) -> &str {
        match self {
            Self::StandIn(_) => user.password(),
            Self::Real(site) => site.password(user),
        }
    }

    pub fn visitor(&self) -> Client {
        Client::new(self.url())
    }

    /// A person who works in WordPress itself, past any proxy.
    pub fn user(&self, user: User) -> Client {
        self.visitor().login(user.login(), self.password(user))
    }

    pub fn editor(&self) -> Client {
        self.user(User::Editor)
    }

    /// Posts and pages in every status, by id.
    pub fn posts(&self) -> Vec<Row> {
        self.rows().into_iter().filter(|row| row.post_type != "attachment").collect()
    }

    pub fn media(&self) -> Vec<Row> {
        self.rows().into_iter().filter(|row| row.post_type == "attachment").collect()
    }

    /// The one post or page with this slug.
    #[track_caller]
    pub fn post(&self, slug: &str) -> Row {
        let mut found: Vec<Row> = self.posts().into_iter().filter(|row| row.slug == slug).collect();
        assert_eq!(found.len(), 1, "{slug} among {:?}", self.states());
        found.remove(0)
    }

    /// `"SLUG STATUS"` for each post and page, sorted.
    pub fn states(&self) -> Vec<String> {
        sorted(self.posts().iter().map(|row| format!("{} {}", row.slug, row.status)))
    }

    /// The names of a post's terms, sorted.
    pub fn terms(&self, id: u64, taxonomy: Taxonomy) -> Vec<String> {
        match self {
            Self::StandIn(served) => {
                let site = served.site();
                let post = site.post(id).unwrap();
                let ids = if taxonomy == Taxonomy::Tag { &post.tags } else { &post.categories };
                sorted(site.terms().filter(|term| ids.contains(&term.id)).map(|term| term.name.clone()))
            }
            Self::Real(site) => {
                let names = site.sql(&format!(
                    "SELECT name FROM wp_term_relationships JOIN wp_term_taxonomy USING (term_taxonomy_id)
                     JOIN wp_terms USING (term_id) WHERE object_id = {id} AND taxonomy = '{}'",
                    taxonomy.name()
                ));
                sorted(names.lines().map(str::to_owned))
            }
        }
    }

    fn rows(&self) -> Vec<Row> {
        const ROWS: &str = "SELECT JSON_OBJECT('id', ID, 'post_type', post_type, 'slug', post_name,
            'status', post_status, 'date_gmt', post_date_gmt, 'title', post_title, 'content', post_content,
            'parent', post_parent) FROM wp_posts WHERE post_type IN ('post', 'page', 'attachment') ORDER BY ID";
        match self {
            Self::StandIn(served) => {
                let site = served.site();
                site.posts().chain(site.media()).map(Row::from).collect()
            }
            Self::Real(site) => {
                site.sql(ROWS).lines().map(|row| serde_json::from_str(row).unwrap()).collect()
            }
        }
    }
}

impl From<&Post> for Row {
    fn from(post: &Post) -> Self {
        Self {
            id: post.id,
            post_type: post.post_type.name().to_owned(),
            slug: post.slug.clone(),
            status: post.shown_status().name().to_owned(),
            date_gmt: if post.floating {
                "0000-00-00 00:00:00".into()
            } else {
                post.date.naive_utc().to_string()
            },
            title: post.title.clone(),
            content: post.content.clone(),
            parent: post.parent,
        }
    }
}

fn sorted(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<String> = items.collect();
    items.sort();
    items
}
