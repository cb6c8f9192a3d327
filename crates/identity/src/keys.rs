//! The files of the identity folder. Each is written once and never replaced.

use std::path::{Path, PathBuf};

use age::secrecy::{ExposeSecret, SecretString};
use age::x25519;
use baton_os::{FileError, fs};
use baton_state::Env;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey};

use crate::Error;
use crate::signature::key_line;

/// Of a key file. An RSA key of 16,384 bits has 13 KiB.
const MAX_BYTES: u64 = 64 << 10;

fn folder(env: &Env) -> PathBuf {
    env.data_dir().join("identity")
}

pub(crate) fn signing_path(env: &Env) -> PathBuf {
    folder(env).join("id_ed25519")
}

pub(crate) fn encryption_path(env: &Env) -> PathBuf {
    folder(env).join("age.key")
}

/// Holds the public half of each named key that has signed.
fn used_folder(env: &Env) -> PathBuf {
    folder(env).join("used")
}

pub(crate) fn create_signing(env: &Env) -> Result<(), Error> {
    create(&signing_path(env), || {
        let failed = |reason: String| Error::Generate { reason };
        let mut seed = [0; 32];
        ssh_key::getrandom::fill(&mut seed).map_err(|error| failed(error.to_string()))?;
        let key = PrivateKey::new(Ed25519Keypair::from_seed(&seed).into(), "baton");
        let text = key.and_then(|key| key.to_openssh(LineEnding::LF));
        Ok(text.map_err(|error| failed(error.to_string()))?.as_str().into())
    })
}

pub(crate) fn create_encryption(env: &Env) -> Result<(), Error> {
    create(&encryption_path(env), || {
        let key = x25519::Identity::generate();
        Ok(format!("# public key: {}\n{}\n", key.to_public(), key.to_string().expose_secret()).into())
    })
}

pub(crate) fn encryption(env: &Env) -> Result<Option<x25519::Identity>, Error> {
    let path = encryption_path(env);
    let Some(text) = read(&path)? else { return Ok(None) };
    let key = text.expose_secret().lines().find_map(|line| line.trim().parse().ok());
    key.map(Some).ok_or_else(|| Error::BadKey { path, reason: "it holds no age key".to_owned() })
}

pub(crate) fn record_use(env: &Env, key: &PublicKey) -> Result<(), Error> {
    let name = hex::encode(key.fingerprint(HashAlg::Sha256).as_bytes());
    create(&used_folder(env).join(format!("{name}.pub")), || Ok(format!("{}\n", key_line(key)).into()))
}

pub(crate) fn used(env: &Env) -> Result<Vec<PathBuf>, Error> {
    let folder = used_folder(env);
    let paths =
        std::fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = present(paths, &folder)?.unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "pub"));
    Ok(paths)
}

/// The text of a key file, if there is one.
pub(crate) fn read(path: &Path) -> Result<Option<SecretString>, Error> {
    let bytes = present(fs::read_at_most(path, MAX_BYTES), path)?;
    Ok(bytes.map(|bytes| baton_session::text::decode(&bytes).as_ref().into()))
}

fn present<T>(result: std::io::Result<T>, path: &Path) -> Result<Option<T>, Error> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if fs::is_absent(&error) => Ok(None),
        Err(error) => Err(FileError::at("read", path)(error).into()),
    }
}

/// Of processes that race, one wins, and all go on to read what it wrote.
fn create(path: &Path, content: impl FnOnce() -> Result<SecretString, Error>) -> Result<(), Error> {
    if path.exists() {
        return Ok(());
    }
    tracing::debug!(path = %path.display(), "creating a key file");
    match fs::write_new(path, content()?.expose_secret().as_bytes()) {
        Err(_) if path.exists() => Ok(()),
        written => Ok(written?),
    }
}
