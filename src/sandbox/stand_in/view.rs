//! A row as the API shows it.

use serde_json::{Value, json};

use super::router::Visit;
use super::{Post, PostType, StandIn, Status, ZONE, registry, save};

const SHARED: &str = "id date date_gmt guid modified modified_gmt slug status type link title author \
    comment_status ping_status template meta permalink_template generated_slug";

impl StandIn {
    /// Builds only the members that `fields` reaches into, or all of them if it is empty.
    pub(super) fn view(&self, post: &Post, edit_context: bool, fields: &[&str], visit: &Visit) -> Value {
        let own = match post.post_type {
            PostType::Post => "password content excerpt featured_media sticky format categories tags",
            PostType::Page => "password content excerpt featured_media parent menu_order",
            PostType::Attachment => {
                "description caption alt_text media_type mime_type media_details post source_url"
            }
        };
        let wanted = |name: &&str| {
            fields.is_empty() || fields.iter().any(|field| field.split('.').next() == Some(name))
        };
        let names = SHARED.split(' ').chain(own.split(' ')).filter(wanted);
        let names = names.chain(fields.iter().copied().filter(|field| field.starts_with("slotpress_")));
        names.filter_map(|name| Some((name, self.member(name, post, edit_context, &visit.home)?))).collect()
    }

    fn member(&self, name: &str, post: &Post, edit_context: bool, home: &str) -> Option<Value> {
        const STAMP: &str = "%Y-%m-%dT%H:%M:%S";
        let text = |raw: &str, rendered: &str| match edit_context {
            true => json!({"raw": raw, "rendered": rendered}),
            false => json!({"rendered": rendered}),
        };
        let guarded = |raw: &str| {
            let locked = !post.password.is_empty();
            let mut member = text(raw, &if locked && !edit_context { String::new() } else { render(raw) });
            member["protected"] = json!(locked);
            member
        };
        Some(match name {
            "password" | "permalink_template" | "generated_slug" | "slotpress_state" | "slotpress_order"
                if !edit_context =>
            {
                return None;
            }
            "id" => json!(post.id),
            "date" => json!(post.date.with_timezone(&ZONE).format(STAMP).to_string()),
            "date_gmt" => json!(post.date.format(STAMP).to_string()),
            "modified" => json!(post.modified.with_timezone(&ZONE).format(STAMP).to_string()),
            "modified_gmt" => json!(post.modified.format(STAMP).to_string()),
            "guid" => text(&plain_link(post, home), &plain_link(post, home)),
            "slug" => json!(post.slug),
            "status" => json!(post.shown_status().name()),
            "type" => json!(post.post_type.name()),
            "link" => json!(self.link(post, home)),
            "permalink_template" => json!(self.permalink_template(post, home)),
            "generated_slug" => json!(self.unique_slug(&save::slug_from_title(post), post, post.parent)),
            "title" => text(&post.title, &post.title.replace('\'', "&#8217;")),
            "content" | "description" => guarded(&post.content),
            "excerpt" | "caption" => guarded(&post.excerpt),
            "author" => json!(post.author),
            "comment_status" => json!(post.comment_status),
            "ping_status" => json!(post.ping_status),
            "template" => json!(post.template),
            "password" => json!(post.password),
            "featured_media" => json!(post.featured_media),
            "sticky" => json!(post.sticky),
            "format" => json!(post.format),
            "categories" => json!(post.categories),
            "tags" => json!(post.tags),
            "parent" => json!(post.parent),
            "menu_order" => json!(post.menu_order),
            "post" => json!((post.parent != 0).then_some(post.parent)),
            "meta" => meta(post),
            "slotpress_state" => json!(self.plugin_state(post)?),
            "slotpress_order" => self.order_report(post, self.address(post, &post.slug, home))?,
            _ => post.file.as_ref()?.member(name, home)?,
        })
    }

    fn link(&self, post: &Post, home: &str) -> String {
        match post.status {
            Status::Publish | Status::Private => self.address(post, &post.slug, home),
            _ => plain_link(post, home),
        }
    }

    fn permalink_template(&self, post: &Post, home: &str) -> String {
        match post.post_type {
            PostType::Post => self.address(post, "%postname%", home),
            PostType::Page => self.address(post, "%pagename%", home),
            PostType::Attachment => plain_link(post, home),
        }
    }

    fn address(&self, post: &Post, last: &str, home: &str) -> String {
        let folders = self.ancestors(post.parent).filter(|ancestor| !ancestor.slug.is_empty());
        let path = folders.fold(last.to_owned(), |path, ancestor| format!("{}/{path}", ancestor.slug));
        format!("{home}/{path}/")
    }
}

fn plain_link(post: &Post, home: &str) -> String {
    let parameter = match post.post_type {
        PostType::Post => "p",
        PostType::Page => "page_id",
        PostType::Attachment => "attachment_id",
    };
    format!("{home}/?{parameter}={}", post.id)
}

/// The `rendered` form always differs from the raw text, so that a client which mixes them up fails its
/// tests.
fn render(raw: &str) -> String {
    let lines = raw.lines().filter(|line| !line.starts_with("<!-- wp:") && !line.starts_with("<!-- /wp:"));
    lines.flat_map(|line| ["\n", line]).chain(["\n"]).collect()
}

fn meta(post: &Post) -> Value {
    if post.post_type == PostType::Attachment {
        return json!([]);
    }
    let value =
        |key, meta_type: registry::MetaType| post.meta.get(key).cloned().unwrap_or_else(|| meta_type.unset());
    registry::META.into_iter().map(|(key, meta_type)| (key, value(key, meta_type))).collect()
}
