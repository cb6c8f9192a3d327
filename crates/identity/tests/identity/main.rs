//! Identities, cards and encryption. Every key is made while the tests run.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "the tests play the system")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod cards;
mod keys;
mod sealing;

use std::path::PathBuf;

use baton_identity::{Card, Identity, PassphraseRequest};
use baton_state::{Env, Settings};
use ssh_key::getrandom::SysRng;
use ssh_key::rand_core::UnwrapErr;
use ssh_key::{Algorithm, LineEnding, PrivateKey};
use tempfile::TempDir;

struct Home {
    dir: TempDir,
    env: Env,
}

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self { env: Env::isolated(dir.path()).with_var("USER", "alice"), dir }
    }

    fn settings(&self) -> Settings {
        Settings::resolve(&self.env, &[]).unwrap()
    }

    fn identity(&self) -> Identity {
        Identity::load_or_create(&self.env, &self.settings()).unwrap()
    }

    fn is_empty(&self) -> bool {
        std::fs::read_dir(self.dir.path()).unwrap().count() == 0
    }

    fn name_key(&mut self, path: &str) {
        self.env = self.env.clone().with_var("BATON_IDENTITY_SSH_KEY", path);
    }

    /// Makes `~/FILE` and `~/FILE.pub`, and names the first. Returns the plain key as a card.
    fn name_new_key(&mut self, file: &str, passphrase: Option<&str>) -> Card {
        let mut key = PrivateKey::random(&mut UnwrapErr(SysRng), Algorithm::Ed25519).unwrap();
        if let Some(passphrase) = passphrase {
            key = key.encrypt(&mut SysRng, passphrase).unwrap();
        }
        key.write_openssh_file(self.path(file), LineEnding::LF).unwrap();
        key.public_key().write_openssh_file(self.path(&format!("{file}.pub"))).unwrap();
        self.name_key(&format!("~/{file}"));
        Card::parse(&key.public_key().to_string()).unwrap()
    }

    fn path(&self, file: &str) -> PathBuf {
        self.dir.path().join(file)
    }
}

fn never_asked(wanted: PassphraseRequest<'_>) -> Option<String> {
    panic!("asked for: {wanted:?}")
}
