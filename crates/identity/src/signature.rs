//! Checking signatures in the SSH format, and the keys that may make them.

use curve25519_dalek::edwards::CompressedEdwardsY;
use ssh_key::public::KeyData;
use ssh_key::{EcdsaCurve, HashAlg, PublicKey, SshSig};

use crate::Error;

const FEWEST_RSA_BITS: u32 = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SigningKeyInfo {
    /// `SHA256:…`
    pub fingerprint: String,
    /// `ssh-ed25519 AAAA…`
    pub public_key: String,
}

/// Checks that `signature` is of exactly `message`. Whether to trust its signer is another question.
pub fn verify(signature: &str, namespace: &str, message: &[u8]) -> Result<SigningKeyInfo, Error> {
    let (signature, key) = parse(signature).ok_or(Error::BadSignature)?;
    key.verify(namespace, message, &signature).map_err(|_| Error::BadSignature)?;
    Ok(SigningKeyInfo { fingerprint: fingerprint(&key), public_key: key_line(&key) })
}

fn parse(signature: &str) -> Option<(SshSig, PublicKey)> {
    let signature = SshSig::from_pem(signature).ok()?;
    let key = PublicKey::new(signature.public_key().clone(), "");
    is_supported(&key).then_some((signature, key))
}

pub(crate) fn is_supported(key: &PublicKey) -> bool {
    match key.key_data() {
        // Anyone can sign for a point of low order.
        KeyData::Ed25519(key) => {
            CompressedEdwardsY(key.0).decompress().is_some_and(|point| !point.is_small_order())
        }
        KeyData::SkEd25519(_) | KeyData::SkEcdsaSha2NistP256(_) => true,
        KeyData::Ecdsa(key) => key.curve() == EcdsaCurve::NistP256,
        KeyData::Rsa(key) => key.key_size() >= FEWEST_RSA_BITS,
        _ => false,
    }
}

pub(crate) fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// The algorithm and the key, without a comment.
pub(crate) fn key_line(key: &PublicKey) -> String {
    PublicKey::new(key.key_data().clone(), "").to_string()
}
