//! Packs files into a ZIP archive. The same files give the same bytes: nothing is dated or compressed.

use std::io::Write;

use rawzip::ZipArchiveWriter;

use super::problem::{Context, Result};

/// Each file is a path and its bytes.
pub fn pack<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Result<Vec<u8>> {
    let pack = || -> Result<Vec<u8>, rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        for (path, bytes) in files {
            let (mut entry, config) = archive.new_file(path.as_str()).unix_permissions(0o100644).start()?;
            let mut writer = config.wrap(&mut entry);
            writer.write_all(bytes)?;
            let (_, descriptor) = writer.finish()?;
            entry.finish(descriptor)?;
        }
        archive.finish()
    };
    pack().context("cannot pack a ZIP archive")
}
