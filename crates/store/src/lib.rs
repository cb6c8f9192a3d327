//! A folder of verified handoffs, in the layout of agents-handoff. See `docs/store.md`.
//!
//! A handoff's record is its manifest and its timeline. Every other file is rendered from those two,
//! except the evidence contract, which its author adds to `HANDOFF.md`.

mod build;
mod catalog;
mod config;
mod consent;
mod contract;
mod disk;
mod dispatch;
mod error;
mod evidence;
mod extend;
mod federate;
mod gate;
mod hashing;
mod layout;
mod manifest;
mod moving;
mod names;
mod reading;
mod render;
mod replay;
pub mod runtime;
mod save;
mod turn;
mod unchanged;
mod verify;

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use baton_history::shared::View;
use baton_state::{Env, Settings};

pub use build::{Build, Built, MIN_FRESH_MS};
pub use catalog::{IndexRow, Indexed, Listing, ShortBrief};
pub use config::{Config, RootSource};
pub use dispatch::{Dispatch, Dispatched, Envelope};
pub use error::Error;
pub use federate::{Federated, ImportedEntry};
pub use gate::{Gate, Promoted};
pub use moving::Saved;
pub use verify::{EntryCheck, EntryFault, EntrySigner, Verification};

use baton_identity::{Identity, PassphraseRequest};

/// The namespace of the store's SSH signatures.
const NAMESPACE: &str = "baton-store";

/// Gets the passphrase of the signing key, or `None` if there is nobody to ask.
pub type Unlock<'a> = Box<dyn Fn(PassphraseRequest<'_>) -> Option<String> + 'a>;

pub struct Store<'a> {
    env: &'a Env,
    settings: &'a Settings,
    config: Config,
    unlock: Unlock<'a>,
    /// Asked for once, however much is signed.
    passphrase: OnceCell<Option<String>>,
    /// Set if an agent is asking. The user's own store has every project's handoffs.
    pub view: Option<RefCell<View>>,
}

impl<'a> Store<'a> {
    /// Finds the root. Nothing is written.
    pub fn open(env: &'a Env, settings: &'a Settings, unlock: Unlock<'a>) -> Result<Self, Error> {
        Ok(Self {
            env,
            settings,
            config: Config::find(env)?,
            unlock,
            passphrase: OnceCell::new(),
            view: None,
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    fn root(&self) -> &Path {
        &self.config.root
    }

    fn sign(&self, message: &[u8]) -> Result<String, Error> {
        let mut ask =
            |wanted: PassphraseRequest<'_>| self.passphrase.get_or_init(|| (self.unlock)(wanted)).clone();
        Ok(Identity::load_or_create(self.env, self.settings)?.sign(NAMESPACE, message, &mut ask)?)
    }

    fn now(&self) -> String {
        turn::iso(self.env.now())
    }
}
