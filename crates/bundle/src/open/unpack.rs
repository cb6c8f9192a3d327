//! Reads the tar of a bundle, trusting nothing in it.
//!
//! Only a few fixed names are taken, so no path is ever made from the archive's own text. Entries may
//! come in any order, as they do after `tar` has unpacked and packed a bundle.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use baton_identity::SigningKeyInfo;
use baton_os::FileError;
use baton_session::text::one_line;
use tar::{Archive, Entry, EntryType};

use crate::manifest::{CODE, MANIFEST, NAMESPACE, SIGNATURE, limit};
use crate::{BundleDefect, BundleRefusal, Digest, MAX_BYTES, Manifest, hashing};

/// Twice as many as a bundle can have files and folders, since each may have an extended header.
const MAX_ENTRIES: usize = 24;
/// The most bytes of one such header, and of padding at the end.
const MAX_FILLER: u64 = 1 << 20;

pub(super) enum UnpackError {
    Refused(BundleRefusal),
    /// A part could not be stored, which is no fault of the bundle's.
    Local(FileError),
}

#[derive(Default)]
struct Unpacker {
    manifest: Option<Vec<u8>>,
    signature: Option<Vec<u8>>,
    /// As soon as both of those are there.
    signed: Option<(Manifest, SigningKeyInfo)>,
    parts: BTreeMap<String, Digest>,
    /// Of the parts together, as the sender counts them.
    bytes: u64,
}

/// Checks every part against the signed manifest, and copies each into `folder` if there is one.
pub(super) fn unpack(
    tar: &mut dyn Read,
    folder: Option<&Path>,
) -> Result<(Manifest, SigningKeyInfo), UnpackError> {
    let (mut unpacker, mut archive) = (Unpacker::default(), Archive::new(tar));
    // Raw, or the library would read a long name of any size into memory.
    for (number, entry) in archive.entries()?.raw(true).enumerate() {
        if number == MAX_ENTRIES {
            return Err(invalid(BundleDefect::TooManyEntries));
        }
        unpacker.entry(&mut entry?, folder)?;
    }
    // Compression and encryption prove themselves whole only at their end.
    let mut rest = Vec::new();
    archive.into_inner().take(MAX_FILLER).read_to_end(&mut rest)?;
    if rest.len() as u64 == MAX_FILLER || rest.iter().any(|byte| *byte != 0) {
        return Err(invalid(BundleDefect::TrailingData));
    }
    unpacker.finish()
}

impl Unpacker {
    fn entry(&mut self, entry: &mut Entry<'_, impl Read>, folder: Option<&Path>) -> Result<(), UnpackError> {
        let spelt = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let (name, size) = (spelt.strip_prefix("./").unwrap_or(&spelt), entry.size());
        let shown = || one_line(name, 100);
        match entry.header().entry_type() {
            EntryType::Regular => {}
            EntryType::Directory if size == 0 && ["", ".", CODE].contains(&name.trim_end_matches('/')) => {
                return Ok(());
            }
            EntryType::XHeader if size <= MAX_FILLER => return check_extended_header(entry),
            EntryType::Link | EntryType::Symlink => {
                return Err(invalid(BundleDefect::Link(shown())));
            }
            _ => {
                return Err(invalid(objection(name, BundleDefect::NotPlain)));
            }
        }
        let most = limit(name).ok_or_else(|| invalid(objection(name, BundleDefect::Unknown)))?;
        if ![MANIFEST, SIGNATURE].contains(&name) {
            self.bytes = self.bytes.saturating_add(size);
        }
        if size > most || self.bytes > MAX_BYTES {
            let most = if size > most { most } else { MAX_BYTES };
            return Err(invalid(BundleDefect::TooLarge { entry: shown(), most }));
        }
        let is_new = match name {
            MANIFEST => self.manifest.replace(read_all(entry)?).is_none(),
            SIGNATURE => self.signature.replace(read_all(entry)?).is_none(),
            _ => !self.parts.contains_key(name) && self.part(name, entry, folder).map(|()| true)?,
        };
        if !is_new {
            return Err(invalid(BundleDefect::Twice(shown())));
        }
        self.check_signature()
    }

    fn part(
        &mut self,
        name: &str,
        entry: &mut Entry<'_, impl Read>,
        folder: Option<&Path>,
    ) -> Result<(), UnpackError> {
        if let Some((manifest, _)) = &self.signed {
            compare(manifest, name, |listed| listed.bytes == entry.size())?;
        }
        let digest = match folder.map(|folder| folder.join(name)) {
            None => hashing::digest(name, entry)?,
            Some(path) => {
                let mut file = baton_os::fs::open_private(&path).map_err(UnpackError::Local)?;
                let copied = hashing::copy(name, entry, &mut file)?;
                copied.map_err(FileError::at("write", path)).map_err(UnpackError::Local)?
            }
        };
        self.parts.insert(name.to_owned(), digest);
        Ok(())
    }

    fn check_signature(&mut self) -> Result<(), UnpackError> {
        let Some(manifest) = self.manifest.as_ref().filter(|_| self.signed.is_none()) else { return Ok(()) };
        Manifest::check_format(manifest)?;
        if let Some(signature) = &self.signature {
            // Its parser would pass over text around it, and that would be a change that nobody caught.
            let is_bare = |text: &&str| text.starts_with("-----BEGIN") && text.ends_with("SIGNATURE-----\n");
            let signer = std::str::from_utf8(signature)
                .ok()
                .filter(is_bare)
                .and_then(|text| baton_identity::verify(text, NAMESPACE, manifest).ok());
            let signer = signer.ok_or_else(|| tampered(BundleDefect::Signature))?;
            self.signed = Some((Manifest::parse(manifest)?, signer));
        }
        Ok(())
    }

    fn finish(self) -> Result<(Manifest, SigningKeyInfo), UnpackError> {
        let missing = |name: &str| tampered(BundleDefect::Missing(one_line(name, 100)));
        let Some((manifest, signer)) = self.signed else {
            return Err(missing(if self.manifest.is_none() { MANIFEST } else { SIGNATURE }));
        };
        self.parts
            .values()
            .try_for_each(|found| compare(&manifest, &found.name, |listed| listed == found))?;
        match manifest.parts.iter().find(|listed| self.parts.get(&listed.name) != Some(listed)) {
            Some(listed) => Err(missing(&listed.name)),
            None => Ok((manifest, signer)),
        }
    }
}

fn compare(manifest: &Manifest, name: &str, agrees: impl FnOnce(&Digest) -> bool) -> Result<(), UnpackError> {
    let listed = manifest.part(name).ok_or_else(|| tampered(BundleDefect::Unlisted(name.into())))?;
    if agrees(listed) { Ok(()) } else { Err(tampered(BundleDefect::Changed(name.into()))) }
}

/// Times and owners do no harm. A name or a size would make `tar` unpack something else than was checked.
fn check_extended_header(entry: &mut Entry<'_, impl Read>) -> Result<(), UnpackError> {
    const HARMLESS: [&str; 7] = ["mtime", "atime", "ctime", "uid", "gid", "uname", "gname"];
    let header = read_all(entry)?;
    let mut keys = tar::PaxExtensions::new(&header).map(|each| each.ok().and_then(|each| each.key().ok()));
    let is_harmless = keys.all(|key| key.is_some_and(|key| HARMLESS.contains(&key)));
    if is_harmless { Ok(()) } else { Err(invalid(BundleDefect::ExtendedHeader)) }
}

fn objection(name: &str, otherwise: fn(String) -> BundleDefect) -> BundleDefect {
    let mut parts = name.split(['/', '\\']);
    let defect = if name.starts_with('/') || parts.clone().any(|part| part == "..") {
        BundleDefect::Escapes
    } else if parts.any(|part| part.eq_ignore_ascii_case(".git")) {
        BundleDefect::UnderGit
    } else {
        otherwise
    };
    defect(one_line(name, 100))
}

fn read_all(entry: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes).map(|_| bytes)
}

fn invalid(defect: BundleDefect) -> UnpackError {
    BundleRefusal::Invalid(defect).into()
}

fn tampered(defect: BundleDefect) -> UnpackError {
    BundleRefusal::Tampered(defect).into()
}

impl From<BundleRefusal> for UnpackError {
    fn from(refusal: BundleRefusal) -> Self {
        Self::Refused(refusal)
    }
}

/// What cannot be decrypted, decompressed or read as a tar is not what was written.
impl From<io::Error> for UnpackError {
    fn from(error: io::Error) -> Self {
        tampered(BundleDefect::unreadable(&error.to_string()))
    }
}
