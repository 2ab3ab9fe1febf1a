//! Builds a runner's commit without touching the index, the work tree or any ref.

use std::io::Write as _;

use gix::ObjectId;
use gix::objs::Write as _;
use gix::objs::tree::EntryKind;
use gix::odb::memory::Storage;
use gix::odb::pack::data::{Version, entry::Header, header};
use gix::zlib::{Compression, stream::deflate};

use super::{Change, Repository};
use crate::support::problem::{Context, Result};

const FAILED: &str = "cannot commit the records";

/// From this many objects on, one pack is quicker to write and to push than a file for each.
const PACK_FROM: usize = 32;

impl Repository {
    /// Makes a commit of `changes` on `parent`; without a parent, it holds only those files. `publishing_tip`
    /// goes into the seal, if the message asks for one.
    pub(super) fn build_commit(
        &self,
        parent: Option<ObjectId>,
        changes: &[Change],
        message: &str,
        publishing_tip: Option<ObjectId>,
    ) -> Result<ObjectId> {
        let mut handle = self.new_handle().with_object_memory();
        handle.committer_or_set_fallback("slotpress", "slotpress@invalid").context(FAILED)?;
        let commit = commit_in_memory(self, &handle, parent, changes, message, publishing_tip);
        let commit = commit.map_err(|error| error.probable_cause().to_string()).context(FAILED)?;
        let objects = handle.objects.take_object_memory().unwrap_or_default();
        if objects.len() < PACK_FROM {
            for (&id, (kind, data)) in objects.iter() {
                handle.write_buf_with_known_id(*kind, data, id).context(FAILED)?;
            }
        } else {
            let pack = pack(&objects, handle.object_hash()).context(FAILED)?;
            let index = ["index-pack", "--stdin", "--threads=1"];
            self.git().settings(&["pack.writeReverseIndex=false"]).args(index).input(pack).run(FAILED)?;
        }
        Ok(commit)
    }
}

fn commit_in_memory(
    repository: &Repository,
    handle: &gix::Repository,
    parent: Option<ObjectId>,
    changes: &[Change],
    message: &str,
    publishing_tip: Option<ObjectId>,
) -> gix::Result<ObjectId> {
    let base = parent.map(|parent| handle.find_commit(parent)?.tree()).transpose()?;
    let mut tree = base.unwrap_or_else(|| handle.empty_tree()).edit()?;
    for change in changes {
        tree.upsert(
            repository.full_path(&change.path).as_str(),
            EntryKind::Blob,
            handle.write_blob(&change.text)?,
        )?;
    }
    // gix's own time is that of opening the repository, which is long ago after a wait.
    let now = gix::date::Time::now_utc().to_string();
    let committer =
        gix::actor::SignatureRef { time: &now, ..handle.committer().transpose()?.unwrap_or_default() };
    let author = gix::actor::SignatureRef { time: &now, ..handle.author().transpose()?.unwrap_or(committer) };
    let tree = tree.write()?.detach();
    let message = repository.seal(message.replace('\0', " ").trim_end(), tree, publishing_tip) + "\n";
    let commit = handle.new_commit_as(committer, author, message, tree, parent)?;
    let signs = handle.config_snapshot().boolean("commit.gpgSign") == Some(true);
    Ok(if signs { commit.signed()?.id } else { commit.id })
}

/// A pack of whole objects, which `git push` copies without compressing them again.
fn pack(objects: &Storage, hash: gix::hash::Kind) -> std::io::Result<Vec<u8>> {
    let mut pack = header::encode(Version::V2, objects.len() as u32).to_vec();
    for (kind, data) in objects.values() {
        let header = match kind {
            gix::objs::Kind::Blob => Header::Blob,
            gix::objs::Kind::Tree => Header::Tree,
            gix::objs::Kind::Commit => Header::Commit,
            gix::objs::Kind::Tag => Header::Tag,
        };
        header.write_to(data.len() as u64, &mut pack)?;
        let mut compressor = deflate::Write::new(&mut pack, Compression::BEST_SPEED);
        compressor.write_all(data)?;
        compressor.flush()?;
    }
    let mut hasher = gix::hash::hasher(hash);
    hasher.update(&pack);
    pack.extend(hasher.try_finalize().map_err(std::io::Error::other)?.as_bytes());
    Ok(pack)
}
