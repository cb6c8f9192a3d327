//! The team that this host is in, if any. Its members are trusted for as long as both are on the roster.

use std::net::SocketAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_state::Database;
use baton_state::hosts::{Role, TeamRow};

use super::{MAX_HOSTS, Trust, add_host, denied, new_host};
use crate::host::{label, random, unhex};
use crate::roster::{self, Roster, RosterMember};
use crate::wire::MAX_ADDRESSES;
use crate::{Error, control};

impl Trust {
    pub fn create_team(
        &self,
        team: &str,
        name: String,
        addresses: Vec<SocketAddr>,
    ) -> Result<control::Team, Error> {
        self.change(|database| {
            if let Some(current) = self.current_roster(database)? {
                return Err(in_a_team(&current));
            }
            let member = RosterMember { host: self.own_key(), name, role: Role::Admin, addresses };
            let roster = Roster::found(&self.key, label(team), member, random())?;
            self.put_roster(database, &roster)?;
            team_view(database, &roster)
        })
    }

    pub fn remove_member(&self, host_id: &str) -> Result<control::Team, Error> {
        self.change(|database| {
            let mut roster = self.current_roster(database)?.ok_or_else(no_team)?;
            roster.remove(&self.key, &unhex(host_id).ok_or_else(|| Error::NoSuchHost(host_id.to_owned()))?)?;
            let left = roster.members();
            if !left.is_empty() && left.iter().all(|member| member.role != Role::Admin) {
                return Err(denied(
                    "this host is the team's only admin; first make another with `baton team invite --admin`, or remove the members",
                ));
            }
            self.put_roster(database, &roster)?;
            team_view(database, &roster)
        })
    }

    pub fn team(&self, database: &Database) -> Result<Option<control::Team>, Error> {
        self.current_roster(database)?.map(|roster| team_view(database, &roster)).transpose()
    }

    /// What to tell a host of a team that it is or was in: the one whose roster it sent, or else the current one.
    pub fn roster_for(&self, host_id: &str, theirs: Option<&str>) -> Result<Option<String>, Error> {
        let asked = theirs.and_then(|text| Roster::id_in(&STANDARD.decode(text).ok()?)).map(hex::encode);
        let mut teams = self.read(|database| Ok(database.teams()?))?;
        teams.sort_by_key(|team| (Some(&team.id) != asked.as_ref(), !team.is_current));
        let Some(host) = unhex(host_id) else { return Ok(None) };
        for team in teams {
            if let Some(bytes) = Roster::decode_checked(&team.roster)?.encode_for(&host) {
                return Ok(Some(STANDARD.encode(bytes)));
            }
        }
        Ok(None)
    }

    pub(super) fn current_roster(&self, database: &Database) -> Result<Option<Roster>, Error> {
        let current = database.teams()?.into_iter().find(|team| team.is_current);
        Ok(current.map(|team| Roster::decode_checked(&team.roster)).transpose()?)
    }

    pub(super) fn administered(&self, database: &Database) -> Result<Roster, Error> {
        let roster = self.current_roster(database)?.ok_or_else(no_team)?;
        if roster.role(&self.own_key()) == Some(Role::Admin) {
            Ok(roster)
        } else {
            Err(roster::Error::NotAdmin.into())
        }
    }

    /// Returns whether there was anything new. Only a member's copy is taken, so that an admin who is known
    /// to have been removed cannot go on signing. A copy that does not hold is passed over.
    pub(super) fn take_roster(
        &self,
        database: &Database,
        host_id: &str,
        text: Option<&str>,
    ) -> Result<bool, Error> {
        let bytes = text.and_then(|text| STANDARD.decode(text).ok());
        let Some(((bytes, host), ours)) = bytes.zip(unhex(host_id)).zip(self.current_roster(database)?)
        else {
            return Ok(false);
        };
        let is_newer = |merged: &Roster| {
            merged.version() > ours.version() && ours.role(&host).or(merged.role(&host)).is_some()
        };
        let merged = ours.merged(&bytes).ok().filter(is_newer);
        merged.map_or(Ok(false), |merged| self.put_roster(database, &merged).map(|()| true))
    }

    /// `id` is from the invitation, and the roster from the inviter.
    pub(super) fn enter_team(
        &self,
        database: &Database,
        id: &[u8; 32],
        text: Option<&str>,
    ) -> Result<(), Error> {
        let bytes = text.and_then(|text| STANDARD.decode(text).ok()).ok_or(roster::Error::Damaged)?;
        let teams = database.teams()?;
        let earlier = teams
            .iter()
            .find(|team| team.id == hex::encode(id))
            .map(|team| Roster::decode_checked(&team.roster));
        let roster = earlier.transpose()?.unwrap_or_default().merged(&bytes)?;
        let is_elsewhere = teams.iter().any(|team| team.is_current && team.id != hex::encode(id));
        if roster.id() != *id || roster.role(&self.own_key()).is_none() || is_elsewhere {
            return Err(denied("the roster that the inviter sent does not admit this host"));
        }
        self.put_roster(database, &roster)
    }

    /// Stores it, and makes the trusted hosts agree with it.
    pub(super) fn put_roster(&self, database: &Database, roster: &Roster) -> Result<(), Error> {
        let is_current = roster.role(&self.own_key()).is_some();
        let before = self.current_roster(database)?.unwrap_or_default();
        database.put_team(&TeamRow { id: hex::encode(roster.id()), roster: roster.encode(), is_current })?;
        let members = if is_current { roster.members() } else { Vec::new() };
        let routes = database.routes()?;
        // One that was admitted again meanwhile comes back as a new host, with no grants.
        let everyone = || before.members().into_iter().map(|member| member.host).collect();
        for gone in if is_current { roster.removed_since(&before) } else { everyone() } {
            let id = hex::encode(gone);
            database.mark_revoked(&id, false, self.env.now())?;
            if routes.iter().any(|route| route.host_id == id && !route.is_paired) {
                database.remove_host(&id)?;
            }
        }
        let routes = database.routes()?;
        let mut room = MAX_HOSTS.saturating_sub(routes.len());
        for RosterMember { host, name, mut addresses, .. } in members {
            let id = hex::encode(host);
            let is_new = id != self.own_id && routes.iter().all(|route| route.host_id != id);
            if is_new && room > 0 && !database.revoked_host(&id)?.is_some_and(|revoked| revoked.is_blocked) {
                addresses.truncate(MAX_ADDRESSES);
                add_host(database, &new_host(&id, &name), false, addresses)?;
                room -= 1;
            }
        }
        Ok(())
    }

    fn own_key(&self) -> [u8; 32] {
        *self.key.public().as_bytes()
    }
}

/// A member has the label that it has here.
fn team_view(database: &Database, roster: &Roster) -> Result<control::Team, Error> {
    let hosts = database.hosts()?;
    let member = |RosterMember { host, name, role, .. }| {
        let host_id = hex::encode(host);
        let name = hosts
            .iter()
            .find(|host| host.id == host_id)
            .map_or_else(|| label(&name), |host| host.name.clone());
        control::Member { host_id, name, role }
    };
    let mut members: Vec<_> = roster.members().into_iter().map(member).collect();
    members.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(control::Team {
        id: hex::encode(roster.id()),
        name: label(roster.name()),
        version: roster.version(),
        members,
    })
}

pub(super) fn in_a_team(roster: &Roster) -> Error {
    denied(format!("this host is in the team {}; leave it first", label(roster.name())))
}

fn no_team() -> Error {
    denied("this host is in no team")
}
