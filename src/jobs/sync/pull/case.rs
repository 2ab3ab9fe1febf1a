//! One post that is being pulled, and what to tell a person who must finish it by hand.

use super::sides::Sides;
use super::{Pull, base};
use crate::io::wordpress::edit_link;
use crate::jobs::sync::Sources;
use crate::jobs::sync::lookup::Ids;
use crate::model::content::{MAX_POST_BYTES, Post};
use crate::model::fields::{Field, Mark};
use crate::model::ledger::Binding;
use crate::model::site::Row;
use crate::model::verify::Pair;
use crate::support::hash::digest;
use crate::support::problem::{Problem, Result};
use crate::support::text::shell_word;

pub struct Case<'a> {
    pub post: &'a Post,
    pub row: Row,
    pub sides: Sides,
    /// The file as it is on the disk.
    pub text: String,
    /// The post whose body the editor started from, if the body must be merged and that can be found.
    pub base: Option<base::Base>,
}

impl<'a> Case<'a> {
    /// `None` if there is nothing to pull and no hold to end.
    pub fn open(
        sources: &Sources,
        request: &Pull,
        ids: &Ids,
        post: &'a Post,
        binding: &Binding,
        row: Row,
    ) -> Result<Option<Self>> {
        let (composer, history) = (ids.composer(), sources.world.ledger.history(&post.id));
        let sides = Sides::of(Pair::new(post, &row, &composer, sources.world.now), binding, &composer);
        if sides.theirs.is_empty() && !history.has_site_finding() && request.resolved.is_none() {
            return Ok(None);
        }
        let refuse = |cause, hint| Err(Problem::new(cause).in_file(&post.path).hint(hint));
        let Ok(text) = String::from_utf8(sources.files.read(&post.path, MAX_POST_BYTES)?) else {
            return refuse(
                "the file is UTF-16, which `pull` cannot edit",
                "save it as UTF-8, and commit that",
            );
        };
        let mut case = Self { post, row, sides, text, base: None };
        match request.resolved {
            Some(token) if token == case.token() => {}
            Some(_) => {
                let hint = "set your merge aside (`git stash`), and pull again without --resolved";
                return refuse("the post has changed in WordPress since that conflict", hint);
            }
            None if case.sides.theirs.contains(&Field::Content) => {
                case.base = base::find(sources, post, &case.sides)?
            }
            // The binding that follows must still say which body the site has, if that can be told.
            None if *case.sides.base.file.get(&Field::Content) == Mark::Unsent => {
                case.base = base::find(sources, post, &case.sides).unwrap_or_default()
            }
            None => {}
        }
        Ok(Some(case))
    }

    pub fn has_private_words(&self) -> bool {
        self.row.is_confidential() && self.sides.theirs.iter().any(|field| field.is_prose())
    }

    /// Whether the file still has the body that the editor started from.
    pub fn has_base_body(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.other_body.is_none())
    }

    /// Names the site's version, so that a merge by hand never passes over a later edit.
    fn token(&self) -> String {
        let marks = self.row.marks.iter().filter(|(field, _)| **field != Field::Date && !field.is_meta());
        let marks: Vec<_> = marks.map(|(_, mark)| mark.text()).chain(self.row.modified.as_deref()).collect();
        digest(marks.join("\n"))[..8].to_owned()
    }

    pub fn finish(&self, sources: &Sources) -> String {
        format!("{} --resolved {}", command(sources, "pull", self.post), self.token())
    }

    pub fn by_hand(&self, sources: &Sources, problem: Problem) -> Problem {
        let link = edit_link(sources.client.home(), self.row.id);
        let hint =
            format!("see the post at {link}, edit the file yourself, and run\n    {}", self.finish(sources));
        Problem::new(format!("WordPress's version does not fit the file: {}", problem.cause))
            .in_file(&self.post.path)
            .hint(hint)
    }
}

pub fn command(sources: &Sources, name: &str, post: &Post) -> String {
    let has_several_sites = sources.world.config.sites.len() > 1;
    let site = if has_several_sites { format!(" --site {}", sources.world.site.name) } else { String::new() };
    format!(
        "slotpress {name} {}{site}",
        shell_word(if post.id.starts_with('-') { &post.path } else { post.id.as_str() })
    )
}
