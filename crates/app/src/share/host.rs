//! Linked hosts as recipients.

use baton_bundle::Draft;
use baton_identity::{Contacts, Identity, PassphraseRequest};
use baton_inbox::HostSend;
use baton_remote::{KeyProof, RemoteHost};
use baton_state::Database;
use baton_state::hosts::Host;

use crate::error::undelivered;
use crate::{App, AppError, ErrorCode, Prompter, message};

pub(super) fn all(app: &App) -> Result<Vec<Host>, AppError> {
    let hosts = Database::open_existing(&app.env)?.map(|database| database.hosts());
    Ok(hosts.transpose()?.unwrap_or_default())
}

/// `None` if no linked host has this name or id.
pub(super) fn find(app: &App, name: &str) -> Result<Option<Host>, AppError> {
    match baton_link::find_host(&app.env, name) {
        Err(baton_link::Error::NoSuchHost(_)) => Ok(None),
        found => Ok(Some(found?)),
    }
}

/// A host chooses its own name, so a name that a contact has too is refused as ambiguous.
pub(super) fn find_unless_contact(app: &App, name: &str) -> Result<Option<Host>, AppError> {
    let Some(host) = find(app, name)? else { return Ok(None) };
    if host.id == name || Contacts::load(&app.env)?.keys_of(name).is_empty() {
        return Ok(Some(host));
    }
    Err(AppError::new(ErrorCode::Ambiguous, message!("host-and-contact", name = name))
        .hint(message!("hint-host-or-contact", id = host.id)))
}

/// Returns once the host has verified the bundle and stored it. If the host is offline, the bundle is queued.
pub(super) fn deliver(
    app: &App,
    host: &Host,
    draft: &Draft,
    identity: &Identity,
    prompter: &dyn Prompter,
) -> Result<HostSend, AppError> {
    let env = &app.env;
    let (daemon, folder) = (app.daemon()?, env.temporary_folder("baton-send-")?);
    let path = folder.path().join("session.baton");
    // The key signs twice, and its passphrase is asked for once.
    let mut passphrase = None;
    let unlock = &mut |request: PassphraseRequest<'_>| {
        passphrase.get_or_insert_with(|| prompter.passphrase(request)).clone()
    };
    draft.write(env, identity, None, &path, unlock)?;
    let proof = KeyProof::new(env, identity, unlock)?;
    let mut send = HostSend::begin(env, host, draft)?;
    let remote = RemoteHost::new(env, &daemon, host.clone());
    let is_new = match remote.deliver(&path, &proof, &send.attempt) {
        Err(error) if error.is_unreachable() && remote.may_return() => {
            send.is_queued = true;
            remote.queue(draft, &path, proof, &send.attempt).map(|()| true)
        }
        delivered => delivered,
    };
    send.was_there = !is_new.map_err(|error| undelivered(&host.name, error))?;
    draft.record_departure(env, host)?;
    Ok(send)
}
