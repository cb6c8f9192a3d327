//! Whom this host trusts. Each change is one transaction of the state database, and none touches the network.

mod enrolment;
mod team;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;

use baton_live::protocol::{DaemonCode, short_host};
use baton_state::hosts::{Grants, Host, HostRoute};
use baton_state::{Database, Env};
use iroh::SecretKey;

use crate::Error;
use crate::host::{self, label, random};
use crate::wire::Hello;

pub(crate) use enrolment::invitation_view;

/// Paired hosts and members of the team together.
const MAX_HOSTS: usize = 256;

pub(crate) struct Trust {
    pub env: Env,
    pub key: SecretKey,
    pub own_id: String,
}

/// What came of another host's greeting.
pub(crate) struct HelloOutcome {
    /// `None` if it is not trusted.
    pub host: Option<Host>,
    pub has_team_changed: bool,
}

impl Trust {
    pub fn new(env: &Env) -> Result<Self, Error> {
        let key = host::key(env)?;
        Ok(Self { env: env.clone(), own_id: key.public().to_string(), key })
    }

    pub fn read<T>(&self, work: impl FnOnce(&Database) -> Result<T, Error>) -> Result<T, Error> {
        work(&Database::open(&self.env)?)
    }

    /// For a message: its name if that can be read, and the start of its id, since two may have one name.
    pub fn describe(&self, host_id: &str) -> String {
        let id = short_host(host_id);
        let host = self.read(|database| Ok(database.host(host_id)?)).ok().flatten();
        host.map_or_else(|| id.to_owned(), |host| format!("{} ({id})", host.name))
    }

    fn change<T>(&self, work: impl FnOnce(&Database) -> Result<T, Error>) -> Result<T, Error> {
        self.read(|database| database.with_hosts_locked(|| work(database)))
    }

    /// Takes in a host's roster and, if it is then trusted, its addresses. Its name was fixed when it was linked.
    pub fn record_hello(&self, host_id: &str, hello: &Hello) -> Result<HelloOutcome, Error> {
        self.change(|database| {
            let has_team_changed = self.take_roster(database, host_id, hello.roster.as_deref())?;
            if !hello.addresses.is_empty() {
                set_route(database, host_id, |route| route.addresses.clone_from(&hello.addresses))?;
            }
            Ok(HelloOutcome { host: database.host(host_id)?, has_team_changed })
        })
    }

    pub fn regrant(
        &self,
        host_ids: &[String],
        change: impl Fn(Grants) -> Result<Grants, Error>,
    ) -> Result<(), Error> {
        self.change(|database| {
            host_ids.iter().try_for_each(|id| {
                let host = known(database, id)?;
                Ok(database.put_host(&Host { grants: change(host.grants.clone())?, ..host })?)
            })
        })
    }

    pub fn rename(&self, host_id: &str, name: &str) -> Result<(), Error> {
        self.change(|database| {
            Ok(database.put_host(&Host { name: label(name), ..known(database, host_id)? })?)
        })
    }

    pub fn revoke(&self, host_id: &str) -> Result<(), Error> {
        self.change(|database| {
            database.remove_host(host_id)?;
            Ok(database.mark_revoked(host_id, true, self.env.now())?)
        })
    }
}

/// A host with a new pairing and no grants.
pub(crate) fn new_host(id: &str, name: &str) -> Host {
    let pairing = hex::encode(random::<16>());
    Host { id: id.to_owned(), name: label(name), pairing, grants: Grants::default(), signer: None }
}

fn known(database: &Database, id: &str) -> Result<Host, Error> {
    database.host(id)?.ok_or_else(|| Error::NoSuchHost(id.to_owned()))
}

/// Writes only if something changes.
fn set_route(database: &Database, host_id: &str, change: impl FnOnce(&mut HostRoute)) -> Result<(), Error> {
    let Some(old) = database.routes()?.into_iter().find(|route| route.host_id == host_id) else {
        return Ok(());
    };
    let mut new = old.clone();
    change(&mut new);
    if new != old { Ok(database.set_route(&new)?) } else { Ok(()) }
}

fn add_host(
    database: &Database,
    host: &Host,
    is_paired: bool,
    addresses: Vec<SocketAddr>,
) -> Result<(), Error> {
    database.put_host(host)?;
    Ok(database.set_route(&HostRoute { host_id: host.id.clone(), is_paired, addresses })?)
}

fn denied(message: impl Into<String>) -> Error {
    Error::refused(DaemonCode::PolicyDenied, message)
}
