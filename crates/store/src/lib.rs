//! A folder of signed session records, in the layout of agents-handoff, with checks that prove work is done.
//!
//! Each session has one store entry, whose record is its manifest and its timeline. Every other file is
//! rendered from those two, except the evidence contract, which its author adds to `HANDOFF.md`.

mod agents_handoff;
mod build;
mod consent;
mod error;
mod format;
mod gate;
mod jobs;

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use baton_history::shared::View;
use baton_identity::{Identity, PassphraseRequest};
use baton_state::{Env, Settings};

pub use agents_handoff::config::{Config, RootSource};
pub use agents_handoff::self_improve::ShortBrief;
pub use build::federate::{Federated, ImportedEntry};
pub use build::moving::Saved;
pub use build::{Build, Built, MIN_FRESH_MS};
pub use error::Error;
pub use format::catalog::{IndexRow, Indexed, Listing};
pub use format::verify::{EntryCheck, EntryFault, EntrySigner, Verification};
pub use gate::dispatch::{Dispatch, Dispatched, Envelope};
pub use gate::{Gate, Promoted};

pub use agents_handoff::capabilities::{Capabilities, Subject};
pub use agents_handoff::operation::{Operation, Performed};
pub use agents_handoff::probe::{CapabilityHealth, Probed};
pub use jobs::{
    Approve, Checkpoint, Classification, CommandPolicy, Decision, Exit, Job, JobStatus, PolicyVerdict, Risk,
    RunOptions, Step, StepOutcome,
};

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
    /// Set if an agent is asking. The user's own store has every project's entries.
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
        baton_session::text::rfc3339(self.env.now())
    }
}
