//! Sending to a linked host, and not to a git inbox.

use baton_bundle::Draft;
use baton_identity::{Contacts, Identity, Wanted};
use baton_inbox::Delivery;
use baton_remote::{KeyProof, Peer};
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
    if has_hosts { error.hint(t!("hint-peers")) } else { error }
}

/// Returns once the host has verified the bundle and stored it.
pub fn deliver(
    context: &Context,
    host: &Host,
    draft: &Draft,
    identity: &Identity,
) -> Result<Delivery, CliError> {
    let env = &context.env;
    let (client, folder) = (daemon::client(context)?, env.temporary_folder("baton-send-")?);
    let path = folder.path().join("session.baton");
    let mut passphrase = None;
    let unlock = &mut |wanted: Wanted<'_>| passphrase.get_or_insert_with(|| ask::unlock(env, wanted)).clone();
    draft.write(env, identity, None, &path, unlock)?;
    let signer = KeyProof::new(env, identity, unlock)?;
    let mut delivery = Delivery::begin(env, host, draft)?;
    let is_new = Peer::new(env, &client, host.clone()).deliver(&path, &signer, &delivery.attempt);
    delivery.was_there = !is_new.map_err(|error| undelivered(&host.name, error))?;
    draft.record_departure(env, host)?;
    Ok(delivery)
}
