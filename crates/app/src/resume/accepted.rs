//! The step from a bundle that may be read to one that may be acted on.

use std::ops::Deref;
use std::path::Path;

use baton_bundle::{Bundle, TrustStatus};

use crate::AppError;
use crate::error::rejection;

/// Whose bundles the user takes. Nobody takes one that is addressed to someone else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SignerPolicy {
    /// The user's own, a contact's or a linked host's.
    KnownOnly,
    AllowUnknown,
}

/// Only such a bundle can be resumed, or have its code applied.
pub(super) struct AcceptedBundle(Bundle);

impl AcceptedBundle {
    pub fn accept(bundle: Bundle, policy: SignerPolicy) -> Result<Self, AppError> {
        let path = bundle.source.read_summary()?.session.path;
        let is_unknown = bundle.verdict.status == TrustStatus::UnknownSigner;
        match rejection(Path::new(&path), &bundle.verdict) {
            None => Ok(Self(bundle)),
            Some(_) if is_unknown && policy == SignerPolicy::AllowUnknown => Ok(Self(bundle)),
            Some(error) if is_unknown => {
                Err(error.hint("or accept this bundle anyway with --allow-unknown-signer"))
            }
            Some(error) => Err(error),
        }
    }
}

impl Deref for AcceptedBundle {
    type Target = Bundle;

    fn deref(&self) -> &Bundle {
        &self.0
    }
}
