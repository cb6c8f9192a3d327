//! The user's own keys.

use baton_identity::{Card, Identity};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError};

#[derive(Clone, Serialize, JsonSchema)]
pub struct CardInfo {
    /// The whole card, as one line.
    pub card: String,
    pub name: String,
    /// The fingerprint of the signing key.
    pub fingerprint: String,
    /// An SSH public key.
    pub signing_key: String,
    /// An age recipient. It is null if the card is a bare SSH key.
    pub encryption_key: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct OwnCard {
    #[serde(flatten)]
    pub card: CardInfo,
    pub signing_key_file: String,
    pub encryption_key_file: String,
}

impl CardInfo {
    pub(super) fn new(name: &str, card: &Card) -> Self {
        Self {
            card: card.to_string(),
            name: name.to_owned(),
            fingerprint: card.fingerprint(),
            signing_key: card.signing_key(),
            encryption_key: card.encryption_key().map(str::to_owned),
        }
    }
}

impl App {
    /// The keys are made on first use.
    pub fn own_card(&self) -> Result<OwnCard, AppError> {
        let identity = Identity::load_or_create(&self.env, &self.settings)?;
        Ok(OwnCard {
            card: CardInfo::new(&identity.card().name, identity.card()),
            signing_key_file: identity.signing_key_file().to_string_lossy().into_owned(),
            encryption_key_file: identity.encryption_key_file().to_string_lossy().into_owned(),
        })
    }
}
