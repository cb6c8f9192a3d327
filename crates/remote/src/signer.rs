//! How a host's signing key comes to be trusted.
//!
//! Beside each bundle, a host sends that key's signature of its own id. The link has authenticated the id,
//! so the key is stored with the pairing, and counts for as long as that lasts. To name a key, or to pass
//! on what it has signed for another host, proves nothing.

use baton_identity::{self, Ask, Identity};
use baton_state::hosts::Host;
use baton_state::{Database, Env};
use serde::{Deserialize, Serialize};

use super::host::trusted;
use super::{Error, RemoteCode};

const NAMESPACE: &str = "baton-host";

/// A signing key's signature of this host's id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyProof(String);

/// A key that a host has proved to be its own.
pub(super) struct ProvenKey<'a> {
    host: &'a Host,
    fingerprint: String,
}

impl KeyProof {
    pub fn new(env: &Env, identity: &Identity, ask: Ask<'_>) -> Result<Self, Error> {
        let id = baton_link::own_id(env)
            .map_err(|_| RemoteCode::Internal.refuse("the host key cannot be read"))?;
        Ok(Self(identity.sign(NAMESPACE, id.as_bytes(), ask).map_err(baton_bundle::Error::from)?))
    }

    pub(super) fn check<'a>(&self, host: &'a Host) -> Result<ProvenKey<'a>, Error> {
        let signer = baton_identity::verify(&self.0, NAMESPACE, host.id.as_bytes()).map_err(|_| {
            RemoteCode::BundleRefused.refuse("the signing key is not proved to be the sending host's")
        })?;
        Ok(ProvenKey { host, fingerprint: signer.fingerprint })
    }
}

impl ProvenKey<'_> {
    /// It fails if the pairing has ended in the meantime.
    pub fn store(self, env: &Env) -> Result<(), Error> {
        let Self { host, fingerprint } = self;
        if trusted(env, &host.id)?.pairing != host.pairing {
            return Err(RemoteCode::PeerUnavailable.refuse(format!("{} was revoked", host.name)));
        }
        if host.signer.as_ref() != Some(&fingerprint) {
            Database::open(env)?.set_host_signer(&host.id, &host.pairing, &fingerprint)?;
        }
        Ok(())
    }
}
