//! Makes the file of a new post, for `slotpress new`.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::yaml;
use crate::model::config::Config;
use crate::model::content::{Content, Post, Timing, one_line, slugify};
use crate::support::files::{MemoryFiles, is_device};
use crate::support::path::join_path;
use crate::support::problem::{Problem, Result};
use crate::support::typed_time::parse_time;

/// The text of a file for a post with this title and timing, and the post that it loads as, which has its
/// path. Without `id`, the file's name gives the id.
pub fn fresh(title: &str, id: Option<&str>, timing: Timing, config: &Config) -> Result<(String, Post)> {
    let title = one_line(title);
    let slug = percent_decode_str(&slugify(&title)).decode_utf8_lossy().into_owned();
    let is_safe = |c: &char| c.is_alphanumeric() || "-_".contains(*c) || !(c.is_ascii() || c.is_control());
    let name: String = slug.chars().filter(is_safe).collect();
    let attempt = |name: &str, slug: Option<&str>, id: Option<&str>, timing| {
        let keys = [
            ("title", title.as_str().into()),
            ("id", id.into()),
            ("slug", slug.into()),
            ("slot", slot(timing, config)),
        ];
        let (path, text) = (join_path(&config.content, &format!("{name}.md"))?, yaml(&keys) + "\n");
        let content = Content::load(&MemoryFiles::from_iter([(path, text.clone())]), config).ok()?;
        let post = content.posts.into_values().next()?;
        (post.timing == timing && id.is_none_or(|id| post.id.as_str() == id) && !is_device(name))
            .then_some((text, post))
    };
    // A name can mean something else: `readme` is no post, a leading date publishes, `feed` is reserved.
    let other = format!("post-{name}");
    let mut names = [(&name, None), (&other, Some(slug.as_str())), (&other, None)].into_iter();
    let plain =
        names.find(|&(file, slug)| !name.is_empty() && attempt(file, slug, None, Timing::Undated).is_some());
    let (file, slug) = plain.ok_or_else(|| {
        Problem::new("no file name can be made of this title")
            .hint("give it a few words; you can edit it later")
    })?;
    attempt(file, slug, id, timing).ok_or_else(|| match id {
        Some(_) => Problem::new("a post cannot have this id").hint("use letters, digits and `-`"),
        None => Problem::new("a post cannot have this slot"),
    })
}

/// The value for the `slot` key: the shortest spelling that reads back as the same instant.
fn slot(timing: Timing, config: &Config) -> Value {
    let Some(time) = timing.instant() else { return (timing == Timing::Now).then_some("now").into() };
    let local = time.with_timezone(&config.timezone);
    let mut spellings =
        ["%F %R", "%F %T", "%F %R%:z", "%F %T%:z"].map(|it| local.format(it).to_string()).into_iter();
    let exact = spellings.find(|text| parse_time(text, config.timezone) == Ok(time));
    exact.unwrap_or_else(|| time.to_rfc3339()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn berlin() -> Config {
        Config::parse("timezone = 'Europe/Berlin'").unwrap()
    }

    #[test]
    fn any_title_reads_back_and_its_file_name_means_nothing_else() {
        for (title, name, slug) in [
            ("Tea: a \"history\" #1", "tea-a-history-1", "tea-a-history-1"),
            ("no", "no", "no"),
            ("茶", "茶", "%e8%8c%b6"),
            ("../../.git/x", "git-x", "git-x"),
            ("README", "post-readme", "readme"),
            ("NUL", "post-nul", "nul"),
            ("2031-03-05 results", "post-2031-03-05-results", "2031-03-05-results"),
            ("Feed", "post-feed", "post-feed"),
        ] {
            let (_, post) = fresh(title, None, Timing::Now, &berlin()).unwrap();
            assert_eq!((&*post.title, post.path, &*post.slug), (title, format!("content/{name}.md"), slug));
        }
        assert!(fresh("?!", None, Timing::Undated, &berlin()).is_err());
    }

    #[test]
    fn a_title_cannot_add_a_key() {
        let (text, post) = fresh("Tea\nslot: now\n---", None, Timing::Undated, &berlin()).unwrap();
        assert_eq!(
            (text.as_str(), post.timing),
            ("---\ntitle: \"Tea slot: now ---\"\n---\n\n", Timing::Undated)
        );
    }

    #[test]
    fn a_time_that_happens_twice_gets_its_offset() {
        let spelled = |utc: &str| slot(Timing::Slot(utc.parse().unwrap()), &berlin());
        assert_eq!(spelled("2031-10-25T00:30:00Z"), "2031-10-25 02:30");
        assert_eq!(spelled("2031-10-26T01:30:00Z"), "2031-10-26 02:30+01:00");
    }
}
