//! Paths as git has them: bytes, relative to the root, with `/` between the names.

use std::path::{Path, PathBuf};

use baton_os::fs::path_from_bytes;

/// What a checkout's disk makes of the case of a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Significant,
    Ignored,
}

impl Case {
    /// The same for all paths that mean the same file.
    pub fn key(self, path: &[u8]) -> Vec<u8> {
        if self == Self::Ignored { String::from_utf8_lossy(path).to_lowercase().into() } else { path.into() }
    }
}

pub(crate) fn on_disk(root: &Path, path: &[u8]) -> PathBuf {
    root.join(path_from_bytes(path))
}

/// The directories above `path`, outermost first.
pub(crate) fn parents(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..path.len()).filter(|at| path[*at] == b'/').map(|at| &path[..at])
}

pub fn is_safe(path: &[u8]) -> bool {
    !path.contains(&0) && names(path).all(|name| !matches!(name, b"" | b"." | b"..") && !is_git(name))
}

/// Whether a file here can have this path. On Windows that rules out `aux.c`, `a:b` and `a\b`, among others.
pub(crate) fn fits_this_system(path: &[u8]) -> bool {
    names(path).all(|name| baton_os::fs::can_be_name(&String::from_utf8_lossy(name)))
}

/// Whether a link at `path` stays in the tree. `..` may only open the target: after a name, which may
/// itself be a link, there is no telling where it leads.
pub fn is_safe_link(path: &[u8], target: &[u8]) -> bool {
    let steps: Vec<_> = names(target).filter(|name| !matches!(*name, b"" | b".")).collect();
    let up = steps.iter().take_while(|name| **name == b"..").count();
    target.first().is_some_and(|first| *first != b'/')
        && up <= parents(path).count()
        && steps[up..].iter().all(|name| is_safe(name) && fits_this_system(name))
}

fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| *byte == b'/')
}

/// Also the spellings that HFS+ and NTFS take for `.git`.
fn is_git(name: &[u8]) -> bool {
    let is_ignored = |c: char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name = String::from_utf8_lossy(name).replace(is_ignored, "").to_ascii_lowercase();
    name.split('\\').any(|name| {
        matches!(name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']), ".git" | "git~1")
    })
}

/// The path itself if it is plain text, and otherwise quoted.
pub fn show(path: &[u8]) -> String {
    let is_plain = |text: &&str| !text.starts_with('"') && !text.contains(char::is_control);
    str::from_utf8(path).ok().filter(is_plain).map_or_else(|| quote(path), str::to_owned)
}

/// In double quotes with octal escapes, which git reads too.
pub fn quote(path: &[u8]) -> String {
    let escape = |byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(byte) => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.iter().map(escape).collect::<String>())
}

/// The reverse of [`show`].
pub fn unquote(text: &str) -> Option<Vec<u8>> {
    let Some(quoted) = text.strip_prefix('"') else { return Some(text.into()) };
    let mut pieces = quoted.strip_suffix('"')?.split('\\');
    let mut path = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(3)?;
        path.push(u8::from_str_radix(digits, 8).ok()?);
        path.extend(rest.bytes());
    }
    Some(path)
}

/// For a command's `-z --stdin`.
pub(crate) fn joined<'a>(paths: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.iter().copied().chain([0])).collect()
}
