//! Tool output that an agent moved to a file of its own.
//!
//! The path comes from the transcript, where a tool or a web page could have put it. So it is only
//! followed into the folder that the agent keeps for such output, never to its credentials or beyond.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use baton_os::fs::RealPath;

use super::storage::Storage;
use crate::Source;

/// A larger file stays as the preview that the transcript has.
const MAX_BYTES: u64 = 16 << 20;

/// Where an agent keeps such files.
pub(crate) struct ExternalOutput {
    /// Below the agent's own folder.
    pub base: &'static str,
    /// The name of the folder that holds them, at some depth below that.
    pub folder: &'static str,
}

impl ExternalOutput {
    /// The text of the file that `named` meant, even if the home has moved since.
    pub fn follow(&self, source: &Source, named: &str) -> Option<String> {
        let named = named.trim();
        let bytes = match &source.storage {
            Storage::Live => {
                let mut bytes = Vec::new();
                File::open(self.locate(source, named)?).ok()?.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
                bytes
            }
            Storage::Archived(archived) => archived.external_output(named)?,
            Storage::Noting(external_outputs) => {
                external_outputs.lock().insert(named.to_owned(), self.locate(source, named)?);
                Vec::new()
            }
        };
        Some(
            String::from_utf8(bytes)
                .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned()),
        )
    }

    fn locate(&self, source: &Source, named: &str) -> Option<PathBuf> {
        let base = source.root.as_ref()?.real_path().ok()?.join(self.base).real_path().ok()?;
        let parts: Vec<_> = baton_session::path::names(named).collect();
        let below_base = parts.iter().rposition(|part| *part == self.base)? + 1;
        let path = base.join(parts[below_base..].iter().collect::<PathBuf>()).real_path().ok()?;
        let inside = path.strip_prefix(&base).ok()?.parent()?;
        let is_in_folder = self.base == self.folder || inside.iter().any(|part| part == self.folder);
        let metadata = path.metadata().ok()?;
        (is_in_folder && metadata.is_file() && metadata.len() <= MAX_BYTES).then_some(path)
    }

    /// The same, for the path that fills the rest of the line after `phrase`.
    pub fn follow_after(&self, source: &Source, text: &str, phrase: &str) -> Option<String> {
        let at = memchr::memmem::find(text.as_bytes(), phrase.as_bytes())?;
        self.follow(source, text[at + phrase.len()..].lines().next()?.trim_end_matches(']'))
    }
}
