//! One file, read without regard to the other posts.

use std::collections::BTreeSet;

use super::assets::{self, Assets};
use super::destination::{Finder, Meaning};
use super::keys::{Keys, Notes};
use super::split::{salvage_id, split};
use super::{Asset, MAX_POST_BYTES, Post, Reference, cover, fingerprint, header, layout, refused};
use crate::model::document::{Lines, Member};
use crate::model::ids::PostId;
use crate::model::render::{self, Form};
use crate::model::tags::{self, Expansion, UnknownTag};
use crate::support::files::{FileEntry, FileKind, read_text};
use crate::support::path::name_of;
use crate::support::problem::{Problem, Result};

/// One Markdown file after reading: its post, its problems, and what `relations` has yet to resolve.
#[derive(Default)]
pub struct Source {
    pub path: String,
    pub id: PostId,
    /// As much as could be read, even if there are errors.
    pub post: Option<Box<Post>>,
    /// The file's errors and warnings.
    pub notes: Notes,
    /// Front matter keys that slotpress does not use.
    pub theme_keys: Vec<String>,
    pub parent: Option<Member>,
    /// The ids in the body that another post's link can point to.
    pub anchors: Vec<String>,
    pub links: Vec<FileLink>,
    pub unknown_tags: Vec<UnknownTag>,
}

/// A link to a Markdown file whose id is not known yet.
pub struct FileLink {
    pub destination: String,
    pub path: String,
    pub fragment: Option<String>,
    pub line: usize,
    /// If that file is no post, the link is shown as it is written.
    pub is_lenient: bool,
}

/// Reads one file. `None` if it is not a post: it has neither front matter nor a date in its name.
pub fn read(entry: &FileEntry, finder: &Finder, assets: &Assets) -> Option<Source> {
    let id = layout::default_id(&entry.path, finder.config);
    let source = Source { path: entry.path.clone(), id: id.into(), ..Source::default() };
    let mut reader = PostReader { finder, assets, source };
    match reader.text(entry).and_then(|text| reader.post(&text)) {
        Ok(post) => reader.source.post = Some(Box::new(post?)),
        Err(problem) => reader.source.notes.errors.push(problem),
    }
    Some(reader.source)
}

struct PostReader<'a> {
    finder: &'a Finder<'a>,
    assets: &'a Assets<'a>,
    source: Source,
}

impl PostReader<'_> {
    fn text(&self, entry: &FileEntry) -> Result<String> {
        match entry.kind {
            FileKind::File => read_text(self.finder.files, &entry.path, MAX_POST_BYTES),
            _ => {
                Err(Problem::new("a post cannot be a symlink or a submodule").hint("commit the file itself"))
            }
        }
    }

    fn post(&mut self, text: &str) -> Result<Option<Post>> {
        let parsed = split(text).and_then(|split| Ok((split.fields(text)?, split)));
        let (fields, split) = parsed.inspect_err(|_| {
            if let Some(Ok(id)) =
                salvage_id(text).filter(|member| !member.is_empty()).as_ref().map(header::id)
            {
                self.source.id = id.into();
            }
        })?;
        let is_dated = layout::split_date(name_of(&self.source.id)).is_some();
        if split.syntax.is_none() && (!is_dated || text.trim().is_empty()) {
            return Ok(None);
        }
        let mut keys = Keys::new(fields, &mut self.source.notes);
        let mut post =
            header::read(&mut keys, &self.source.path, &text[split.body.clone()], self.finder.config);
        self.source.parent = keys.take("parent").filter(|member| member.scalar() != Some("0"));
        cover::read(&mut post, &mut keys, self.finder, self.assets);
        self.source.theme_keys = keys.finish(self.finder.config);
        self.source.id.clone_from(&post.id);
        layout::date_slug(&mut post.slug, &post.path, self.finder.config);

        let split = post.without_title(split, text);
        let body = &text[split.body.clone()];
        post.body_hash = fingerprint::body_hash(body);
        post.indent = fingerprint::first_indent(body).map(str::to_owned);
        let lines = Lines::new(text);
        let line_at = |offset| lines.at(split.body.start + offset);
        let expansion = self.expand_tags(body, &line_at);
        self.scan_body(&mut post, &expansion.markdown, &|offset, words| {
            line_at(expansion.written_at(body, offset, words))
        });
        post.tag_inputs = expansion.inputs;
        Ok(Some(post))
    }

    fn expand_tags<'a>(&mut self, body: &'a str, line_at: &dyn Fn(usize) -> usize) -> Expansion<'a> {
        let mut expansion =
            tags::expand(body, layout::generator(&self.source.path), &|it| self.finder.answer(it));
        let in_file = |line: usize| line_at(0) + line - 1;
        for error in expansion.errors.drain(..) {
            self.source.notes.errors.push(Problem { line: error.line.map(in_file), ..error });
        }
        for mut tag in expansion.unknown.drain(..) {
            tag.line = in_file(tag.line);
            self.source.notes.errors.push(tag.problem());
            self.source.unknown_tags.push(tag);
        }
        expansion
    }

    /// Checks the body, and follows its links and images to the files that they name.
    fn scan_body(&mut self, post: &mut Post, body: &str, line_of: &dyn Fn(usize, Option<&str>) -> usize) {
        let (mut scan, line_at) = (render::scan(body), &|offset| line_of(offset, None));
        post.formulas = scan.check_formulas(self.finder.config.math.unwrap_or_default());
        let problem =
            |fault: render::Flaw| Problem::new(fault.cause).at_line(line_at(fault.offset)).hint(fault.hint);
        self.source.notes.errors.extend(scan.faults.into_iter().map(problem));
        self.source.notes.warnings.extend(scan.warnings.into_iter().map(problem));
        self.source.anchors = scan.anchors;
        post.filtered_tags = scan.filtered_tags;

        let mut seen = BTreeSet::new();
        for found in
            scan.destinations.iter().filter(|found| seen.insert((&found.text, found.usage, found.form)))
        {
            let (destination, line) = (|| found.text.clone(), || line_of(found.offset, Some(&found.text)));
            let (meaning, is_lenient) = (self.finder.meaning_in_body(found), found.form != Form::Path);
            if is_lenient && meaning != Ok(Some(Meaning::Address)) {
                post.lenient.insert(destination());
            }
            let Some(meaning) = meaning.transpose() else { continue };
            match meaning {
                Ok(Meaning::Address) => {}
                Ok(Meaning::Doubtful(warning)) => self.source.notes.warnings.push(warning.at_line(line())),
                Ok(Meaning::File(path)) => {
                    post.references.extend(
                        self.asset(path, line()).map(|asset| (destination(), Reference::File(asset))),
                    );
                }
                Ok(Meaning::Markdown { path, fragment }) => {
                    self.source.links.push(FileLink {
                        destination: destination(),
                        path,
                        fragment,
                        line: line(),
                        is_lenient,
                    });
                }
                Err(problem) => self.source.notes.errors.push(problem.at_line(line())),
            }
        }
        for strict in scan.destinations.iter().filter(|found| found.form == Form::Path) {
            post.lenient.remove(&strict.text);
        }
        refused::place(post, &scan.destinations, self.finder.files, &mut self.source.notes, line_at);
    }

    fn asset(&mut self, path: String, line: usize) -> Option<Asset> {
        let notes = &mut self.source.notes;
        let asset = notes.keep(self.assets.get(path).map_err(|problem| problem.at_line(line)))?;
        notes.warnings.extend(assets::version_warning(&asset.path).map(|warning| warning.at_line(line)));
        Some(asset)
    }
}
