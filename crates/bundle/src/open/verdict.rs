//! What checking a bundle showed, as this user sees it.

use baton_identity::{Contacts, Identity, OwnKeys, SigningKeyInfo};
use baton_session::Provenance;
use baton_state::hosts::Host;
use baton_state::{Database, Env, Settings};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{BundleRefusal, Error, Link, Manifest, Recipient};

const HOST_ID_DIGITS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Verdict {
    pub status: TrustStatus,
    /// `None` if it could not be decrypted, so that nothing is known.
    pub intact: Option<bool>,
    /// The signer is this user, a contact or a linked host.
    pub trusted: bool,
    pub signer: Option<Signer>,
    pub recipient: Option<Recipient>,
    /// `None` if it names nobody.
    pub addressed_to_you: Option<bool>,
    pub encrypted: bool,
    pub id: Option<String>,
    #[schemars(with = "Option<String>")]
    pub created_at: Option<Timestamp>,
    /// Why the status is not `trusted`.
    pub reason: Option<String>,
    /// Set if it is the user's copy of a share link that someone sent them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// Why nothing of it could be used.
    #[serde(skip)]
    pub refusal: Option<BundleRefusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrustStatus {
    Trusted,
    UnknownSigner,
    NotAddressedToYou,
    Tampered,
    Invalid,
    NewerFormat,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Signer {
    /// This user's name for the key, and never the one that the bundle claims.
    pub name: Option<String>,
    pub fingerprint: String,
    pub public_key: String,
    pub is_you: bool,
}

impl Verdict {
    pub(super) fn of_intact(
        env: &Env,
        settings: &Settings,
        manifest: &Manifest,
        SigningKeyInfo { fingerprint, public_key }: SigningKeyInfo,
        encrypted: bool,
    ) -> Result<Self, Error> {
        let (own, me) = (OwnKeys::load(env, settings)?, Identity::existing(env, settings)?);
        let host = signing_host(env, &fingerprint)?;
        let is_you = own.contains(&fingerprint) || host.as_ref().is_some_and(|(host, _)| host.grants.mine);
        let contact = Contacts::load(env)?.by_fingerprint(&fingerprint).map(|contact| contact.name.clone());
        let name = contact.or(me.as_ref().filter(|_| is_you).map(|me| me.card().name.clone()));
        let name = name.or(host.map(|(_, name)| name));
        let my_key = me.as_ref().and_then(|me| me.card().encryption_key());
        // Whoever can decrypt a bundle can pass it on, so only the signed name says who it was for.
        let addressed_to_you = manifest.recipient.as_ref().map(|recipient| {
            recipient.fingerprints().any(|fingerprint| own.contains(fingerprint))
                || (my_key.is_some() && my_key == recipient.encryption_key.as_deref())
        });
        let trusted = is_you || name.is_some();
        let (status, reason) = if addressed_to_you == Some(false) && !is_you {
            (TrustStatus::NotAddressedToYou, Some("it is intact, but it is not addressed to you".to_owned()))
        } else if trusted {
            (TrustStatus::Trusted, None)
        } else {
            (
                TrustStatus::UnknownSigner,
                Some(format!("it is intact, but has an unknown signer: {fingerprint}")),
            )
        };
        Ok(Self {
            status,
            intact: Some(true),
            trusted,
            signer: Some(Signer { name, fingerprint, public_key, is_you }),
            recipient: manifest.recipient.clone(),
            addressed_to_you,
            encrypted,
            id: Some(manifest.id.clone()),
            created_at: Some(manifest.created_at),
            reason,
            link: manifest.link.clone().filter(|_| is_you),
            refusal: None,
        })
    }

    pub(super) fn of_refused(refusal: &BundleRefusal, encrypted: bool) -> Self {
        let status = match refusal {
            BundleRefusal::Tampered(_) => TrustStatus::Tampered,
            BundleRefusal::Invalid(_) => TrustStatus::Invalid,
            BundleRefusal::Newer(_) => TrustStatus::NewerFormat,
            BundleRefusal::NotForYou => TrustStatus::NotAddressedToYou,
        };
        let is_unread = *refusal == BundleRefusal::NotForYou;
        Self {
            status,
            intact: (!is_unread).then_some(false),
            trusted: false,
            signer: None,
            recipient: None,
            addressed_to_you: is_unread.then_some(false),
            encrypted,
            id: None,
            created_at: None,
            reason: Some(refusal.to_string()),
            link: None,
            refusal: Some(refusal.clone()),
        }
    }

    /// `None` for the user's own bundle.
    pub fn provenance(&self) -> Option<Provenance> {
        if let Some(Link { url, login, signature_verified }) = self.link.clone() {
            return Some(Provenance::Link { login, url, signature_verified });
        }
        let Some(Signer { name, fingerprint, is_you, .. }) = self.signer.clone() else {
            return Some(Provenance::Unsigned);
        };
        let is_addressed_to_you = self.addressed_to_you == Some(true);
        (!is_you).then_some(Provenance::Signed { fingerprint, contact: name, is_addressed_to_you })
    }
}

/// The linked host that has proved that it signs with this key, and what to call it. Of several, one of the
/// user's own. A host chooses its name, so one that another has too is shown with its id.
fn signing_host(env: &Env, fingerprint: &str) -> Result<Option<(Host, String)>, Error> {
    let hosts =
        Database::open_existing(env)?.map(|database| database.hosts()).transpose()?.unwrap_or_default();
    let signing = hosts.iter().filter(|host| host.signer.as_deref() == Some(fingerprint));
    Ok(signing.max_by_key(|host| host.grants.mine).map(|host| {
        let is_namesake = |other: &Host| other.id != host.id && other.name.eq_ignore_ascii_case(&host.name);
        let name = if hosts.iter().any(is_namesake) {
            format!("host {} ({:.HOST_ID_DIGITS$})", host.name, host.id)
        } else {
            format!("host {}", host.name)
        };
        (host.clone(), name)
    }))
}
