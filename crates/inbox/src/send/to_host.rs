//! Remembers a send to a linked host, so that repeating it after an interruption delivers it only once.

use baton_bundle::Draft;
use baton_state::hosts::Host;
use baton_state::inbox::Attempt;
use baton_state::{Database, Env};

use crate::Error;
use crate::names::digest;

/// A send to a host. Until it is [finished](Self::finish), sending the same again is the same attempt.
#[derive(Debug)]
pub struct HostSend {
    pub attempt: String,
    /// An earlier try, which was interrupted, had already delivered it.
    pub was_there: bool,
    /// The host is offline, and the bundle waits in the outbox.
    pub is_queued: bool,
    digest: String,
}

impl HostSend {
    pub fn begin(env: &Env, host: &Host, draft: &Draft) -> Result<Self, Error> {
        let digest = digest(&[host.id.as_bytes(), draft.substance().as_bytes()]);
        let new = Attempt { id: draft.manifest.id.clone(), sent_at: env.now() };
        let attempt = Database::open(env)?.begin_attempt(&digest, &new)?.id;
        Ok(Self { attempt, was_there: false, is_queued: false, digest })
    }

    /// Records that the user has been told.
    pub fn finish(self, env: &Env) -> Result<(), Error> {
        Ok(Database::open(env)?.finish_attempt(&self.digest)?)
    }
}
