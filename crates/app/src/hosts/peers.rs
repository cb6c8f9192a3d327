//! The linked hosts, and what each may do.

use baton_link::control::{ControlCommand, HostStatus, Invitation, Overview, Own};
use baton_link::{GrantChange, find_host, trusted_hosts};
use baton_remote::files::Files;
use baton_remote::outbox::{self, QueuedBundle};
use schemars::JsonSchema;
use serde::Serialize;

use super::grants::GrantRequest;
use crate::{App, AppError, ErrorCode};

/// The result of `baton peers`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct HostList {
    /// This host.
    pub host: Own,
    /// The hosts that are linked with this one.
    pub peers: Vec<LinkedHost>,
    /// The invitations that can still be used.
    pub invitations: Vec<Invitation>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LinkedHost {
    #[serde(flatten)]
    pub status: HostStatus,
    /// How many messages are waiting to be sent to this host.
    pub outbox: usize,
    /// The bundles that wait for it, and those that lately failed after waiting.
    pub queued_bundles: Vec<QueuedBundle>,
    /// How many offers of files wait for it.
    pub queued_offers: usize,
}

/// The result of `baton peers invitations`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct InvitationList {
    /// Those that can still be used.
    pub invitations: Vec<Invitation>,
}

#[derive(Debug)]
pub struct HostSelection<'a> {
    /// Each is a host's name, its id, or the start of its id.
    pub named: &'a [String],
    /// Also every host that is in the team now.
    pub whole_team: bool,
}

/// The result of `baton peers allow`, `deny` and `rename`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedHosts {
    /// The hosts that were named, after the change.
    pub peers: Vec<HostStatus>,
}

/// The result of `baton peers revoke`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Revocation {
    pub revoked: Revoked,
    #[serde(skip)]
    pub warning: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Revoked {
    Invitation {
        /// The invitation's id.
        invitation: String,
    },
    Host {
        host_id: String,
        name: String,
    },
}

impl App {
    pub fn linked_hosts(&self) -> Result<HostList, AppError> {
        let Overview { host, peers, invitations, .. } = self.overview()?;
        let (daemon, trusted) = (self.daemon()?, trusted_hosts(&self.env)?);
        let outboxes = daemon.health()?.outbox;
        // `baton files` reports a damaged record, which must not hide the hosts.
        let transfers = Files::new(&self.env, &daemon, None).list().unwrap_or_default();
        let with_outbox = |status: HostStatus| LinkedHost {
            outbox: outboxes.get(&status.host_id).copied().unwrap_or_default(),
            queued_bundles: trusted
                .iter()
                .filter(|it| it.id == status.host_id)
                .flat_map(|it| outbox::queued(&self.env, it))
                .collect(),
            queued_offers: transfers
                .iter()
                .filter(|it| it.queued && it.host_id.as_ref() == Some(&status.host_id))
                .count(),
            status,
        };
        Ok(HostList { host, peers: peers.into_iter().map(with_outbox).collect(), invitations })
    }

    /// Unlike [`Self::linked_hosts`], it does not start the daemon.
    pub fn host_names(&self) -> Result<Vec<String>, AppError> {
        Ok(trusted_hosts(&self.env)?.into_iter().map(|host| host.name).collect())
    }

    pub fn allow_hosts(
        &self,
        hosts: &HostSelection<'_>,
        grants: &GrantRequest,
    ) -> Result<ChangedHosts, AppError> {
        self.refuse_inside_agent("peers allow")?;
        let sharing = grants.to_allow(&self.env)?;
        if sharing == GrantChange::default() {
            return Err(AppError::usage("you did not say what to allow")
                .hint("give --project DIR, --wake, --history or --mine"));
        }
        self.change_hosts(&ControlCommand::Allow { host_ids: self.host_ids(hosts)?, sharing })
    }

    pub fn deny_hosts(
        &self,
        hosts: &HostSelection<'_>,
        grants: &GrantRequest,
    ) -> Result<ChangedHosts, AppError> {
        let sharing = grants.to_deny(&self.env)?;
        self.change_hosts(&ControlCommand::Deny { host_ids: self.host_ids(hosts)?, sharing })
    }

    pub fn rename_host(&self, host: &str, name: &str) -> Result<ChangedHosts, AppError> {
        // The name decides where `send --to` goes, and the user goes by it when granting permissions.
        self.refuse_inside_agent("peers rename")?;
        let host_id = find_host(&self.env, host)?.id;
        self.change_hosts(&ControlCommand::Rename { host_id, name: name.to_owned() })
    }

    pub fn invitations(&self) -> Result<InvitationList, AppError> {
        Ok(InvitationList { invitations: self.overview()?.invitations })
    }

    pub fn revoke_invitation(&self, id: &str) -> Result<Revocation, AppError> {
        if self.overview()?.invitations.iter().all(|invitation| invitation.id != id) {
            return Err(AppError::new(ErrorCode::NotFound, format!("no open invitation has the id {id:?}"))
                .hint("`baton peers invitations` lists them"));
        }
        self.control::<()>(&ControlCommand::RevokeInvitation { id: id.to_owned() })?;
        Ok(Revocation { revoked: Revoked::Invitation { invitation: id.to_owned() }, warning: None })
    }

    /// `named` is a host, or the id of an invitation.
    pub fn revoke(&self, named: &str) -> Result<Revocation, AppError> {
        let before = self.overview()?;
        if before.invitations.iter().any(|invitation| invitation.id == named) {
            return self.revoke_invitation(named);
        }
        let host = find_host(&self.env, named)?;
        self.control::<()>(&ControlCommand::Revoke { host_id: host.id.clone() })?;
        let is_in_team = before.peers.iter().any(|peer| peer.host_id == host.id && peer.role.is_some());
        let warning = is_in_team.then(|| {
            format!(
                "{} is in your team, and the rest of the team still trusts it; an admin can remove it with \
                 `baton team remove`",
                host.name
            )
        });
        Ok(Revocation { revoked: Revoked::Host { host_id: host.id, name: host.name }, warning })
    }

    fn change_hosts(&self, command: &ControlCommand) -> Result<ChangedHosts, AppError> {
        Ok(ChangedHosts { peers: self.control(command)? })
    }

    fn host_ids(&self, hosts: &HostSelection<'_>) -> Result<Vec<String>, AppError> {
        let named = hosts.named.iter().map(|named| find_host(&self.env, named).map(|host| host.id));
        let mut ids = named.collect::<Result<Vec<_>, _>>()?;
        if hosts.whole_team {
            let members = self.overview()?.peers.into_iter().filter(|peer| peer.role.is_some());
            ids.extend(members.map(|member| member.host_id));
        }
        if ids.is_empty() {
            return Err(AppError::new(ErrorCode::NotFound, "this host has no teammate"));
        }
        Ok(ids)
    }
}
