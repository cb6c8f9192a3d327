//! Decrypts, decompresses and checks a bundle.

mod unpack;
mod verdict;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use baton_agents::{Source, neutral};
use baton_identity::Ask;
use baton_os::FileError;
use baton_os::temp;
use baton_state::{Env, Settings};
use serde_json::Value;

use crate::manifest::{CODE, HANDOFF_JSON, NOTE, SESSION};
use crate::{BundleDefect, BundleRefusal, Error, Manifest};
use unpack::{UnpackError, unpack};

pub use verdict::{Signer, TrustStatus, Verdict};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// An intact bundle, unpacked in a private folder that goes when this does. Its signer may be anyone.
pub struct Bundle {
    pub verdict: Verdict,
    pub manifest: Manifest,
    /// Good for as long as this is.
    pub source: Source,
    pub note: Option<String>,
    /// Its `handoff.json`.
    pub record: Value,
    pub(crate) folder: temp::Folder,
}

/// Whether a file is meant to be one, by its name or its first bytes.
pub fn is_bundle(path: &Path) -> bool {
    let start = |stream: &mut dyn Read| {
        let mut start = Vec::new();
        stream.take(262).read_to_end(&mut start).map(|_| start).ok()
    };
    let is_tar = || Some(start(&mut zstd::Decoder::new(File::open(path).ok()?).ok()?)?.ends_with(b"ustar"));
    path.is_file() && (has_ending(path) || is_encrypted(path) || is_tar() == Some(true))
}

pub(crate) fn has_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("baton"))
}

/// Checks a bundle, offline and without writing anything.
pub fn verify(env: &Env, settings: &Settings, path: &Path, ask: Ask<'_>) -> Result<Verdict, Error> {
    match check(env, settings, path, None, ask) {
        Err(Error::Refused { refusal, .. }) => Ok(Verdict::of_refused(&refusal, is_encrypted(path))),
        other => other.map(|(verdict, _)| verdict),
    }
}

impl Bundle {
    pub fn open(env: &Env, settings: &Settings, path: &Path, ask: Ask<'_>) -> Result<Self, Error> {
        let folder = env.temporary_folder("baton-bundle-")?;
        let (verdict, manifest) = check(env, settings, path, Some(folder.path()), ask)?;
        let read = |name: &str| fs::read(folder.path().join(name)).map_err(FileError::at("read", name));
        let note = manifest.part(NOTE).map(|_| read(NOTE)).transpose()?;
        let record = serde_json::from_slice(&read(HANDOFF_JSON)?).map_err(|error| Error::Refused {
            path: path.to_owned(),
            refusal: BundleRefusal::Invalid(BundleDefect::unreadable(&format!("{HANDOFF_JSON}: {error}"))),
        })?;
        let source = neutral::source(&folder.path().join(SESSION), path)?;
        let note = note.map(|note| String::from_utf8_lossy(&note).into_owned());
        Ok(Self { verdict, manifest, source, note, record, folder })
    }

    pub fn code_folder(&self) -> PathBuf {
        self.folder.path().join(CODE)
    }
}

pub(crate) fn is_encrypted(path: &Path) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && baton_identity::is_encrypted(&start)
}

fn check(
    env: &Env,
    settings: &Settings,
    path: &Path,
    folder: Option<&Path>,
    ask: Ask<'_>,
) -> Result<(Verdict, Manifest), Error> {
    let refused = |refusal| Error::Refused { path: path.to_owned(), refusal };
    let mut file = BufReader::new(File::open(path).map_err(FileError::at("read", path))?);
    let encrypted = baton_identity::is_encrypted(file.fill_buf().map_err(FileError::at("read", path))?);
    let mut plain: Box<dyn BufRead> = if encrypted {
        Box::new(BufReader::new(baton_identity::decrypt(env, settings, file, ask).map_err(
            |error| match error {
                baton_identity::Error::NotForYou => refused(BundleRefusal::NotForYou),
                baton_identity::Error::Damaged => refused(BundleRefusal::Tampered(BundleDefect::Encryption)),
                other => other.into(),
            },
        )?))
    } else {
        Box::new(file)
    };
    let decompress_and_unpack = || {
        if !plain.fill_buf()?.starts_with(&ZSTD_MAGIC) {
            return Err(BundleRefusal::Invalid(BundleDefect::OtherFormat).into());
        }
        unpack(&mut zstd::Decoder::with_buffer(plain)?, folder)
    };
    let (manifest, signer) = decompress_and_unpack().map_err(|failure| match failure {
        UnpackError::Refused(refusal) => refused(refusal),
        UnpackError::Local(error) => error.into(),
    })?;
    tracing::debug!(path = %path.display(), signer = signer.fingerprint, encrypted, "the bundle is intact");
    Ok((Verdict::of_intact(env, settings, &manifest, signer, encrypted)?, manifest))
}
