//! Comments on an issue or a pull request.

use http::Method;
use serde_json::json;

use super::{Entry, Forge, ForgeKind, Marker, Thread};
use crate::support::problem::Result;

impl Forge {
    /// Everyone's, oldest first.
    pub async fn comments(&self, thread: Thread) -> Result<Vec<Entry>> {
        let mut comments = self.list::<Entry>(&self.comments_route(thread)).await?;
        comments.sort_by_key(|comment| comment.number);
        comments.dedup_by_key(|comment| comment.number);
        Ok(comments)
    }

    /// Leaves one comment of slotpress's with this marker, and gives it this text.
    pub async fn keep_comment(&self, thread: Thread, marker: &Marker, text: &str) -> Result<()> {
        let (route, text) = (self.comments_route(thread), marker.above(text));
        let (fields, own) = (json!({ "body": text }), async || self.own_in(&route, marker).await);
        let mut comments = own().await?;
        match comments.first() {
            Some(kept) if kept.text.trim_end() == text => {}
            Some(kept) => self.change(&self.comment_route(thread, kept), &fields).await?,
            None => {
                self.make_once(&route, &fields, async || Ok(own().await?.pop())).await?;
                comments = own().await?;
            }
        }
        // Two jobs at once may each have made one. Both keep the oldest.
        for copy in comments.iter().skip(1) {
            self.ask(Method::DELETE, &self.comment_route(thread, copy), None).await?;
        }
        Ok(())
    }

    fn comments_route(&self, thread: Thread) -> String {
        let (Thread::Issue(number) | Thread::PullRequest(number)) = thread;
        match self.kind() {
            ForgeKind::GitLab => format!("{}/notes", self.route_of(thread)),
            ForgeKind::GitHub | ForgeKind::Gitea => format!("issues/{number}/comments"),
        }
    }

    fn comment_route(&self, thread: Thread, comment: &Entry) -> String {
        match self.kind() {
            ForgeKind::GitLab => format!("{}/{}", self.comments_route(thread), comment.number),
            ForgeKind::GitHub | ForgeKind::Gitea => format!("issues/comments/{}", comment.number),
        }
    }
}
