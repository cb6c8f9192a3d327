//! Signs a draft, and writes it as one file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use baton_git::CodeState;
use baton_identity::{Ask, Identity, Lock};
use baton_os::FileError;
use baton_os::fs::{Durability, Existing};
use baton_state::{Database, Env};

use super::pretty;
use crate::manifest::{MANIFEST, NAMESPACE, SIGNATURE, limit};
use crate::open::has_ending;
use crate::{Draft, Error};

const COMPRESSION: i32 = 6;

impl Draft {
    /// Refuses a path at which writing would destroy something other than an earlier bundle.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        let is_replaceable = || has_ending(path) || starts_as_written(path) == Some(true);
        let is_free =
            path.metadata().map_or(true, |found| found.is_file() && (found.len() == 0 || is_replaceable()));
        if is_free { Ok(()) } else { Err(Error::InTheWay { path: path.to_owned() }) }
    }

    /// The file appears whole or not at all. Returns its size.
    pub fn write(
        &self,
        env: &Env,
        identity: &Identity,
        lock: Option<Lock<'_>>,
        path: &Path,
        ask: Ask<'_>,
    ) -> Result<u64, Error> {
        Self::check_destination(path)?;
        let signature = identity.sign(NAMESPACE, self.write_manifest()?.1.as_bytes(), ask)?;
        let signature_path = self.folder.path().join(SIGNATURE);
        fs::write(&signature_path, signature).map_err(FileError::at("write", signature_path))?;

        let staged = baton_os::fs::stage(path)?;
        let out = BufWriter::new(staged.as_file());
        let written = match lock {
            Some(lock) => {
                self.archive(baton_identity::encrypt(lock, out)?).and_then(|encrypted| encrypted.finish())
            }
            None => self.archive(out),
        };
        let flushed = written.and_then(|mut out| out.flush());
        let size =
            flushed.and_then(|()| staged.as_file().metadata()).map_err(FileError::at("write", path))?.len();
        staged.commit(Durability::Contents, Existing::Replace)?;
        tracing::debug!(path = %path.display(), size, encrypted = lock.is_some(), "wrote a bundle");
        if let Some(checkpoint) = &self.checkpoint {
            // Without it, the next bundle only names no predecessor. The draft has warned of the database.
            drop(
                Database::open(env)
                    .and_then(|it| it.record_checkpoint(&self.session.agent, &self.session.id, checkpoint)),
            );
        }
        if let Some(captured) = self.manifest.code.as_ref().and_then(|code| code.captured.as_ref())
            && let Err(error) = captured.remember(env, &self.session.task)
        {
            // Without it, work that is handed back only finds local changes in its way.
            tracing::debug!(%error, "could not note what was packed");
        }
        Ok(size)
    }

    /// Returns the file's name, and the exact text that is signed.
    pub(super) fn write_manifest(&self) -> Result<(&'static str, String), Error> {
        let (path, text) = (self.folder.path().join(MANIFEST), pretty(&self.manifest)?);
        if let Some(most) = limit(MANIFEST).filter(|most| text.len() as u64 > *most) {
            let files = self.manifest.code.as_ref().map_or(0, CodeState::files);
            return Err(Error::TooManyFiles { files: files + self.manifest.subagent_changes.len(), most });
        }
        fs::write(&path, &text).map_err(FileError::at("write", path))?;
        Ok((MANIFEST, text))
    }

    /// The manifest comes first, so that a reader can refuse the rest unread.
    fn archive<W: Write>(&self, out: W) -> io::Result<W> {
        let mut compressed = zstd::Encoder::new(out, COMPRESSION)?;
        compressed.include_checksum(true)?;
        let mut archive = tar::Builder::new(compressed);
        for name in
            [MANIFEST, SIGNATURE].into_iter().chain(self.manifest.parts.iter().map(|part| part.name.as_str()))
        {
            let file = File::open(self.folder.path().join(name))?;
            let mut header = tar::Header::new_ustar();
            header.set_size(file.metadata()?.len());
            header.set_mode(0o600);
            header.set_uid(0);
            header.set_gid(0);
            header.set_mtime(self.manifest.created_at.as_second().try_into().unwrap_or_default());
            archive.append_data(&mut header, name, file)?;
        }
        archive.into_inner()?.finish()
    }
}

/// Its first bytes alone would fit any `.tar.zst`. What an encrypted file holds cannot be told at all.
fn starts_as_written(path: &Path) -> Option<bool> {
    let mut archive = tar::Archive::new(zstd::Decoder::new(File::open(path).ok()?).ok()?);
    let mut entries = archive.entries().ok()?.raw(true);
    let mut is_next = |name: &str| Some(*entries.next()?.ok()?.path_bytes() == *name.as_bytes());
    Some(is_next(MANIFEST)? && is_next(SIGNATURE)?)
}
