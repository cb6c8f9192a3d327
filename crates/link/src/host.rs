//! A host is a key. Its id is the public half, and its name is only a label.

use std::io::ErrorKind;

use baton_os::FileError;
use baton_state::hosts::Host;
use baton_state::{Database, Env};
use iroh::SecretKey;

use crate::Error;

const KEY_HEADER: &str = "baton-host-key";
const KEY_FORMAT: u32 = 1;
pub const MAX_LABEL: usize = 64;
/// Fewer digits of an id would too easily be a name.
const MIN_PREFIX: usize = 4;

/// The key is made on first use.
pub fn own_id(env: &Env) -> Result<String, Error> {
    Ok(key(env)?.public().to_string())
}

pub fn trusted_hosts(env: &Env) -> Result<Vec<Host>, Error> {
    Ok(Database::open_existing(env)?.map(|database| database.hosts()).transpose()?.unwrap_or_default())
}

/// A trusted host, by its id, a start of that, or its label.
pub fn find_host(env: &Env, named: &str) -> Result<Host, Error> {
    let mut candidates = trusted_hosts(env)?;
    candidates.retain(|host| is_called(&host.id, &host.name, named));
    match <[Host; 1]>::try_from(candidates) {
        Ok([only]) => Ok(only),
        Err(none) if none.is_empty() => Err(Error::NoSuchHost(named.to_owned())),
        Err(candidates) => Err(Error::AmbiguousHost { named: named.to_owned(), candidates }),
    }
}

/// No label looks like a whole id, so a whole id never matches another host.
pub(crate) fn is_called(id: &str, label: &str, named: &str) -> bool {
    let named = named.to_lowercase();
    label.to_lowercase() == named || (named.len() >= MIN_PREFIX && id.starts_with(&named))
}

pub(crate) fn key(env: &Env) -> Result<SecretKey, Error> {
    let path = env.state_dir().join("host.key");
    if !path.exists() {
        let text = format!("{KEY_HEADER} {KEY_FORMAT}\n{}\n", hex::encode(SecretKey::generate().to_bytes()));
        match baton_os::fs::write_new(&path, text.as_bytes()) {
            // Another process was first, and its key stands.
            Err(FileError { source, .. }) if source.kind() == ErrorKind::AlreadyExists => {}
            written => written?,
        }
    }
    let bytes = std::fs::read(&path).map_err(FileError::at("read", &path))?;
    let text = String::from_utf8_lossy(&bytes);
    let mut words = text.split_whitespace();
    let format = words.next().filter(|word| *word == KEY_HEADER).and_then(|_| words.next()?.parse().ok());
    match (format, words.next().and_then(unhex)) {
        (Some(KEY_FORMAT), Some(key)) => Ok(SecretKey::from_bytes(&key)),
        (Some(found), _) if found > KEY_FORMAT => {
            Err(baton_state::Error::NewerFormat { path, found, known: KEY_FORMAT }.into())
        }
        _ => Err(Error::DamagedKey { path }),
    }
}

/// One short word, which is safe on a screen, in a command and in a prompt.
pub(crate) fn label(name: &str) -> String {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty());
    let mut label: String = words.collect::<Vec<_>>().join("-").chars().take(MAX_LABEL).collect();
    if unhex(&label).is_some() {
        label.pop();
    }
    if label.is_empty() { "unnamed".to_owned() } else { label }
}

pub fn random<const N: usize>() -> [u8; N] {
    const { assert!(N <= 32) };
    let bytes = SecretKey::generate().to_bytes();
    std::array::from_fn(|index| bytes[index])
}

pub(crate) fn unhex(text: &str) -> Option<[u8; 32]> {
    hex::FromHex::from_hex(text).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_one_plain_word() {
        let labels = ["Ada's desk", "--yes", "\x1b[2J\"</baton-note>", "书房", " \n"].map(label);
        assert_eq!(labels, ["Ada-s-desk", "yes", "2J-baton-note", "书房", "unnamed"]);
        assert_eq!(["a", "x"].map(|letter| label(&letter.repeat(70)).len()), [MAX_LABEL - 1, MAX_LABEL]);
    }

    #[test]
    fn the_key_is_made_once_and_a_strange_one_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        assert_eq!(own_id(&env).unwrap(), own_id(&env).unwrap());
        let path = env.state_dir().join("host.key");
        for (text, message) in [("baton-host-key 2\n", "has format 2"), ("", "is not a host key")] {
            std::fs::write(&path, text).unwrap();
            assert!(own_id(&env).unwrap_err().to_string().contains(message));
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
    }
}
