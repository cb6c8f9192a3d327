//! Sending to a linked host, and not to a git inbox.

use baton_handoff::bundle::Draft;
use baton_handoff::identity::{Contacts, Identity};
use baton_link::services::Peer;
use baton_state::Database;
use baton_state::hosts::Host;

use crate::Context;
use crate::commands::{daemon, remote};
use crate::error::{CliError, Kind, undelivered};
use crate::language::t;
use crate::ui::ask;

/// A host chooses its own name, so one that a contact has as well means neither.
pub fn named(context: &Context, who: &str) -> Result<Option<Host>, CliError> {
    let Some(host) = remote::linked_host(context, who)? else { return Ok(None) };
    if host.id == who || Contacts::load(&context.env)?.keys_of(who).is_empty() {
        return Ok(Some(host));
    }
    Err(CliError::new(Kind::Ambiguous, t!("host-and-contact", name = who))
        .hint(t!("hint-host-or-contact", id = host.id)))
}

/// A name that is no contact's may be a slip for a host's.
pub fn suggest(context: &Context, error: CliError) -> CliError {
    let hosts =
        Database::open_existing(&context.env).ok().flatten().and_then(|database| database.hosts().ok());
    let has_hosts = hosts.is_some_and(|hosts| !hosts.is_empty());
    if has_hosts && error.is_not_found() { error.hint(t!("hint-peers")) } else { error }
}

/// Returns once the host has verified the bundle and stored it.
pub fn deliver(context: &Context, host: &Host, draft: &Draft, identity: &Identity) -> Result<(), CliError> {
    let Context { env, settings, .. } = context;
    let (client, folder) = (daemon::client(context)?, env.temporary_folder("baton-send-")?);
    let path = folder.path().join("session.baton");
    draft.write(env, identity, None, &path, &mut |wanted| ask::unlock(env, wanted))?;
    let delivered = Peer::new(env, &client, host.clone()).deliver(settings, &path);
    delivered.map_err(|error| undelivered(&host.name, error))
}
