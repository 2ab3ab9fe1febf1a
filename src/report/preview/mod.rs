//! One self-contained page of posts, as they will be sent.
//!
//! Three things keep a post from running scripts or reaching the network: its frame's sandbox, the
//! page's content security policy, which the frame inherits, and `frame`'s disarming of the elements
//! that could still open a connection.

mod frame;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::mpsc;
use std::{io, thread};

use askama::Template;
use chrono_tz::Tz;

use super::plan::changes;
use crate::model::content::{Asset, Post, Timing};
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::{both_zones, count, local_time};

/// Chromium draws at most 1,000 frames in a page, so beyond this many posts, several share one.
const MAX_FRAMES: usize = 500;
const MAX_IMAGE_BYTES: u64 = 16 << 20;
/// The limit on all the images together. More would make a page that no browser opens.
const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// How many frames are rendered ahead of the one that is being written.
const FRAMES_AHEAD: usize = 4;

pub struct Preview<'a> {
    posts: Vec<&'a Post>,
    errors: Vec<&'a Problem>,
    zone: Tz,
    files: &'a dyn Files,
}

#[derive(Template)]
#[template(path = "preview.html")]
struct Page<'a> {
    /// The posts of each frame.
    sheets: Vec<&'a [&'a Post]>,
    /// Their bodies, a frame at a time.
    bodies: mpsc::Receiver<Result<Vec<String>>>,
    errors: &'a [&'a Problem],
    zone: Tz,
    images: &'a Images<'a>,
}

/// Reads images one at a time, as the page is written.
struct Images<'a> {
    files: &'a dyn Files,
    room: Cell<u64>,
    left_out: RefCell<BTreeSet<String>>,
}

impl<'a> Preview<'a> {
    pub fn new(mut posts: Vec<&'a Post>, errors: Vec<&'a Problem>, zone: Tz, files: &'a dyn Files) -> Self {
        // Newest first, as the likeliest to be wanted. A post without a time counts as the newest.
        posts.sort_by_key(|post| post.timing.instant().map(std::cmp::Reverse));
        Self { posts, errors, zone, files }
    }

    /// Gives a warning if images had to be left out.
    pub fn write(self, out: &mut dyn io::Write) -> io::Result<Option<Problem>> {
        let Self { posts, errors, zone, files } = self;
        let images = Images { files, room: Cell::new(MAX_TOTAL_BYTES), left_out: RefCell::default() };
        let mut sheets = posts.chunks(posts.len().div_ceil(MAX_FRAMES).max(1));
        let (sender, bodies) = mpsc::sync_channel(FRAMES_AHEAD);
        let page = Page { sheets: sheets.clone().collect(), bodies, errors: &errors, zone, images: &images };
        thread::scope(move |scope| {
            scope.spawn(move || sheets.all(|sheet| sender.send(frame::bodies(sheet, files)).is_ok()));
            // Dropping the page stops the renderer, which a failed write would leave waiting.
            let page = page;
            page.write_into(out)
        })?;
        let left_out = images.left_out.into_inner();
        let (each, total) = (MAX_IMAGE_BYTES >> 20, MAX_TOTAL_BYTES >> 20);
        Ok(left_out.first().map(|first| {
            Problem::new(format!(
                "the preview leaves out {}, such as {first}",
                count(left_out.len(), "image")
            ))
            .hint(format!("it holds {each} MiB for one and {total} MiB for all; name fewer posts"))
        }))
    }
}

impl Page<'_> {
    fn totals(&self) -> String {
        count(self.sheets.iter().map(|sheet| sheet.len()).sum(), "post")
    }

    /// To be called once for each sheet, in their order.
    fn frame<'b>(&'b self, posts: &'b [&'b Post]) -> Result<frame::Frame<'b>> {
        let bodies = self.bodies.recv().context("rendering was cut short")??;
        Ok(frame::Frame::of(posts, bodies, self.images))
    }

    fn local_time(&self, post: &Post) -> String {
        self.when(post, local_time)
    }

    fn both_zones(&self, post: &Post) -> String {
        self.when(post, both_zones)
    }

    fn when(&self, post: &Post, spell: fn(Time, Tz) -> String) -> String {
        match post.timing.instant() {
            _ if !post.goes_live() => "stays a draft".to_owned(),
            Some(time) => spell(time, self.zone),
            None if post.timing == Timing::Now => "as soon as it is merged".to_owned(),
            None => "stays a draft: it has no slot".to_owned(),
        }
    }

    /// The front matter that neither the frame nor the heading shows.
    fn facts(&self, post: &Post) -> changes::Named {
        let mut fields = changes::fields(post, self.zone);
        fields.retain(|key, _| !["title", "slot", "date", "image"].contains(&key.as_str()));
        fields
            .extend([("file".to_owned(), post.path.clone()), ("hash".to_owned(), post.content_hash.clone())]);
        fields
    }
}

impl Images<'_> {
    fn read(&self, asset: &Asset) -> Option<Vec<u8>> {
        let bytes = self.files.read(&asset.path, MAX_IMAGE_BYTES.min(self.room.get())).ok();
        match &bytes {
            Some(bytes) => self.room.set(self.room.get() - bytes.len() as u64),
            None => drop(self.left_out.borrow_mut().insert(asset.path.clone())),
        }
        bytes
    }
}
