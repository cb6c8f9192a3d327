//! Sending to a linked host, and not to a git inbox.

use baton_app::error::undelivered;
use baton_app::{AppError, ErrorCode};
use baton_bundle::Draft;
use baton_identity::{Contacts, Identity, PassphraseRequest};
use baton_inbox::HostSend;
use baton_remote::{KeyProof, RemoteHost};
use baton_state::Database;
use baton_state::hosts::Host;

use crate::Context;
use crate::commands::{daemon, remote};
use crate::language::t;
use crate::ui::ask;

/// A host chooses its own name, so one that a contact has as well means neither.
pub fn named(context: &Context, who: &str) -> Result<Option<Host>, AppError> {
    let Some(host) = remote::linked_host(context, who)? else { return Ok(None) };
    if host.id == who || Contacts::load(&context.app.env)?.keys_of(who).is_empty() {
        return Ok(Some(host));
    }
    Err(AppError::new(ErrorCode::Ambiguous, t!("host-and-contact", name = who))
        .hint(t!("hint-host-or-contact", id = host.id)))
}

/// A name that is no contact's may be a slip for a host's.
pub fn suggest(context: &Context, error: AppError) -> AppError {
    let hosts =
        Database::open_existing(&context.app.env).ok().flatten().and_then(|database| database.hosts().ok());
    let has_hosts = hosts.is_some_and(|hosts| !hosts.is_empty());
    if has_hosts { error.hint(t!("hint-peers")) } else { error }
}

/// Returns once the host has verified the bundle and stored it.
pub fn deliver(
    context: &Context,
    host: &Host,
    draft: &Draft,
    identity: &Identity,
) -> Result<HostSend, AppError> {
    let env = &context.app.env;
    let (client, folder) = (daemon::client(context)?, env.temporary_folder("baton-send-")?);
    let path = folder.path().join("session.baton");
    let mut passphrase = None;
    let unlock = &mut |wanted: PassphraseRequest<'_>| {
        passphrase.get_or_insert_with(|| ask::unlock(env, wanted)).clone()
    };
    draft.write(env, identity, None, &path, unlock)?;
    let signer = KeyProof::new(env, identity, unlock)?;
    let mut delivery = HostSend::begin(env, host, draft)?;
    let is_new = RemoteHost::new(env, &client, host.clone()).deliver(&path, &signer, &delivery.attempt);
    delivery.was_there = !is_new.map_err(|error| undelivered(&host.name, error))?;
    draft.record_departure(env, host)?;
    Ok(delivery)
}
