//! The change to a post's body. The two versions are read only to show it, so a plan never holds every body.

use serde::ser::{Error as _, Serialize, Serializer};

use super::words::{self, Span};
use crate::model::content::Post;
use crate::model::convert;
use crate::model::tags::Inputs;
use crate::support::files::Files;
use crate::support::problem::Result;

/// A post, and the files that it was read from.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub post: &'a Post,
    pub files: &'a dyn Files,
}

/// `None` is a side with no body to show.
#[derive(Default)]
pub struct BodyChange<'a> {
    pub old: Option<Version<'a>>,
    pub new: Option<Version<'a>>,
}

impl BodyChange<'_> {
    /// Whether it adds the first block that classic content cannot hold.
    pub fn outgrows_classic(&self) -> bool {
        let read = |side: Option<Version>| side.and_then(|it| it.post.markdown_in(it.files).ok());
        read(self.old).zip(read(self.new)).is_some_and(|(old, new)| convert::outgrows_classic(&old, &new))
    }

    /// Equal for two changes that show the same.
    pub fn hashes(&self) -> [Option<(&str, &Inputs)>; 2] {
        [self.old, self.new].map(|side| side.map(|it| (it.post.body_hash.as_str(), &it.post.tag_inputs)))
    }

    pub fn show<T>(&self, show: impl FnOnce(&[Span]) -> T) -> Result<T> {
        let read = |side: Option<Version>| side.map_or(Ok(String::new()), |it| it.post.markdown_in(it.files));
        Ok(show(&words::diff(&read(self.old)?, &read(self.new)?)))
    }
}

impl Serialize for BodyChange<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.show(|spans| spans.serialize(serializer)).map_err(S::Error::custom)?
    }
}
