//! The user's own keys: one that signs, which they may choose, and one that decrypts.

use std::path::{Path, PathBuf};

use age::x25519;
use baton_state::{Env, Settings};

use crate::signature::fingerprint;
use crate::signing_key::SigningKey;
use crate::{Ask, Card, Error, keys, name};

#[derive(Debug)]
pub struct Identity {
    env: Env,
    card: Card,
    signing: SigningKey,
}

impl Identity {
    /// Fails if the name or the key that the settings give cannot be used. It creates nothing.
    pub fn check_settings(env: &Env, settings: &Settings) -> Result<(), Error> {
        name::own(env, settings).and_then(|_| named_key(env, settings)).map(drop)
    }

    /// Makes whichever keys are missing.
    pub fn load_or_create(env: &Env, settings: &Settings) -> Result<Self, Error> {
        name::own(env, settings)?;
        let signing = match named_key(env, settings)? {
            Some(named) => named,
            None => {
                keys::create_signing(env)?;
                SigningKey::require(&keys::signing_path(env))?
            }
        };
        keys::create_encryption(env)?;
        let gone = || Error::BadKey { path: keys::encryption_path(env), reason: "it has gone".to_owned() };
        Self::new(env, settings, signing, &keys::encryption(env)?.ok_or_else(gone)?)
    }

    /// The identity, if both its keys exist. Nothing is written.
    pub fn existing(env: &Env, settings: &Settings) -> Result<Option<Self>, Error> {
        let Some(encryption) = keys::encryption(env)? else { return Ok(None) };
        let signing = match named_key(env, settings)? {
            Some(named) => Some(named),
            None => SigningKey::read(&keys::signing_path(env))?,
        };
        signing.map(|signing| Self::new(env, settings, signing, &encryption)).transpose()
    }

    fn new(
        env: &Env,
        settings: &Settings,
        signing: SigningKey,
        encryption: &x25519::Identity,
    ) -> Result<Self, Error> {
        let card = Card::new(name::own(env, settings)?, &signing.public, Some(&encryption.to_public()));
        Ok(Self { env: env.clone(), card, signing })
    }

    pub fn card(&self) -> &Card {
        &self.card
    }

    pub fn signing_key_file(&self) -> &Path {
        &self.signing.path
    }

    /// A file that `age --decrypt --identity` takes.
    pub fn encryption_key_file(&self) -> PathBuf {
        keys::encryption_path(&self.env)
    }

    /// An armored signature, which `ssh-keygen -Y verify` accepts.
    pub fn sign(&self, namespace: &str, message: &[u8], ask: Ask<'_>) -> Result<String, Error> {
        let signature = self.signing.sign(&self.env, namespace, message, ask)?;
        // Only now, so that merely naming someone's public key does not trust it for good.
        if self.signing.path != keys::signing_path(&self.env) {
            keys::record_use(&self.env, &self.signing.public)?;
        }
        Ok(signature)
    }
}

/// The signing keys that are the user's: baton's own, the named one, and each that has signed here.
///
/// A machine that only names a key has these before it has an [`Identity`].
#[derive(Clone, Debug)]
pub struct OwnKeys(Vec<String>);

impl OwnKeys {
    /// Nothing is written.
    pub fn load(env: &Env, settings: &Settings) -> Result<Self, Error> {
        let mut own = current_keys(env, settings)?;
        for path in keys::used(env)? {
            own.extend(SigningKey::read(&path)?);
        }
        Ok(Self(own.iter().map(|key| fingerprint(&key.public)).collect()))
    }

    pub fn contains(&self, fingerprint: &str) -> bool {
        self.0.iter().any(|own| own == fingerprint)
    }
}

/// baton's own signing key and the named one, of those that are there.
pub(crate) fn current_keys(env: &Env, settings: &Settings) -> Result<Vec<SigningKey>, Error> {
    Ok(SigningKey::read(&keys::signing_path(env))?.into_iter().chain(named_key(env, settings)?).collect())
}

fn named_key(env: &Env, settings: &Settings) -> Result<Option<SigningKey>, Error> {
    settings.ssh_key().map(|path| SigningKey::require(&env.resolve(path))).transpose()
}
