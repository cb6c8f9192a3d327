//! A person's commands, carried out in the daemon.

use baton_live::protocol::DaemonCode;
use baton_state::Settings;
use baton_state::hosts::{Grants, Host, Role};
use serde_json::{Value, json};

use super::Network;
use crate::control::{ControlCommand, HostStatus, Invited, Joined, Overview, Own};
use crate::invitation::InvitationCode;
use crate::trust::{Trust, invitation_view};
use crate::{Error, GrantChange, NetworkMode};

impl Network {
    pub(super) fn run_command(&self, command: ControlCommand) -> Result<Value, Error> {
        let trust = Trust::new(&self.env)?;
        let synced_statuses = |host_ids: &[String]| {
            self.sync_hosts()?;
            let mut peers = self.overview(&trust)?.peers;
            peers.retain(|peer| host_ids.contains(&peer.host_id));
            Ok(json!(peers))
        };
        match command {
            ControlCommand::Overview => {
                self.endpoint().iter().for_each(|endpoint| endpoint.await_first_attempts());
                Ok(json!(self.overview(&trust)?))
            }
            ControlCommand::Invite { sharing, name, role, seconds } => {
                Ok(json!(self.invite(&trust, &sharing, name.as_deref(), role, seconds)?))
            }
            ControlCommand::Join { code, sharing, name } => {
                Ok(json!(self.join(&trust, &code, sharing, name)?))
            }
            ControlCommand::Allow { host_ids, sharing } => {
                trust.regrant(&host_ids, |grants| Ok(sharing.added_to(grants)))?;
                synced_statuses(&host_ids)
            }
            ControlCommand::Deny { host_ids, sharing } => {
                let still_covered = |project| {
                    let message =
                        format!("{project} is granted as part of a directory above it; deny that one");
                    Error::refused(DaemonCode::InvalidArgument, message)
                };
                trust.regrant(&host_ids, |grants| sharing.taken_from(grants).map_err(still_covered))?;
                synced_statuses(&host_ids)
            }
            ControlCommand::Rename { host_id, name } => {
                trust.rename(&host_id, &name).and_then(|()| synced_statuses(&[host_id]))
            }
            ControlCommand::Revoke { host_id } => {
                trust.revoke(&host_id).and_then(|()| self.sync_hosts()).map(|()| Value::Null)
            }
            ControlCommand::RevokeInvitation { id } => trust.revoke_invitation(&id).map(|()| Value::Null),
            ControlCommand::CreateTeam { name } => {
                let endpoint = self.endpoint()?;
                Ok(json!(trust.create_team(&name, endpoint.plan.name.clone(), endpoint.addresses())?))
            }
            ControlCommand::RemoveMember { host_id, is_forced } => {
                self.catch_up(&trust, &host_id, is_forced)?;
                let (team, endpoint) = (trust.remove_member(&host_id)?, self.endpoint().ok());
                // One that leaves tells the others while it still has links to them.
                endpoint
                    .iter()
                    .filter(|_| host_id == trust.own_id)
                    .for_each(|endpoint| endpoint.publish_roster());
                self.sync_hosts()?;
                endpoint.iter().for_each(|endpoint| endpoint.publish_roster());
                Ok(json!(team))
            }
        }
    }

    /// Removing an admin voids those of its admissions that the roster lacks, so it needs the newest.
    fn catch_up(&self, trust: &Trust, removed: &str, is_forced: bool) -> Result<(), Error> {
        let members =
            trust.read(|database| trust.team(database))?.map(|team| team.members).unwrap_or_default();
        let is_admin = members.iter().any(|member| member.host_id == removed && member.role == Role::Admin);
        let others: Vec<String> =
            members.into_iter().map(|it| it.host_id).filter(|id| *id != trust.own_id).collect();
        let is_current = self.endpoint().is_ok_and(|endpoint| endpoint.catch_up(&others));
        if is_current || is_forced || !is_admin || others.iter().all(|id| id == removed) {
            return Ok(());
        }
        let message = "no other member can be reached, so this host's roster may be old, and the hosts that the admin \
                       has admitted since would be removed with it; try again when one is online, or add --force";
        Err(Error::refused(DaemonCode::PeerUnavailable, message))
    }

    fn invite(
        &self,
        trust: &Trust,
        sharing: &GrantChange,
        name: Option<&str>,
        role: Option<Role>,
        seconds: u32,
    ) -> Result<Invited, Error> {
        let endpoint = self.endpoint()?;
        endpoint.await_relay()?;
        let (secret, invitation, team) =
            trust.invite(sharing.added_to(Grants::default()), name, role, seconds)?;
        let code = InvitationCode {
            mode: endpoint.plan.mode,
            host: *trust.key.public().as_bytes(),
            secret,
            addresses: endpoint.addresses(),
            relay: endpoint.plan.relay.as_ref().map(ToString::to_string),
            team,
            made_at: self.env.now().as_millisecond(),
        };
        Ok(Invited {
            code: code.encode(),
            host_id: trust.own_id.clone(),
            addresses: code.addresses,
            invitation,
        })
    }

    fn join(
        &self,
        trust: &Trust,
        code: &str,
        sharing: GrantChange,
        name: Option<String>,
    ) -> Result<Joined, Error> {
        let code = InvitationCode::decode(code.as_bytes())?;
        let (host_id, is_to_team) = (hex::encode(code.host), code.team.is_some());
        let endpoint = self.endpoint().map_err(|refusal| {
            let message = format!("{refusal}; the invitation is for {} mode", code.mode.name());
            Error::refused(refusal.code, message)
        })?;
        endpoint.join(trust.enrolment(&code)?, code, sharing, name)?;
        let Overview { peers, team, .. } = self.overview(trust)?;
        let peer =
            peers.into_iter().find(|peer| peer.host_id == host_id).ok_or(Error::NoSuchHost(host_id))?;
        Ok(Joined { peer, team: team.filter(|_| is_to_team) })
    }

    fn overview(&self, trust: &Trust) -> Result<Overview, Error> {
        let (settings, endpoint) = (Settings::resolve(&self.env, &[])?, self.endpoint());
        let mode = NetworkMode::of(&settings);
        let host = Own {
            host_id: trust.own_id.clone(),
            name: self.own_name(&settings),
            mode,
            addresses: endpoint.as_ref().map(|endpoint| endpoint.addresses()).unwrap_or_default(),
            problem: match &endpoint {
                Ok(endpoint) => endpoint.relay_problem(),
                Err(refusal) => (mode != NetworkMode::Local).then(|| refusal.message.clone()),
            },
        };
        trust.read(|database| {
            let (team, routes) = (trust.team(database)?, database.routes()?);
            let host_status = |Host { id, name, grants, .. }| {
                let status = endpoint.as_ref().map_or(Err(None), |endpoint| endpoint.status(&id));
                let mut members = team.iter().flat_map(|team| &team.members);
                HostStatus {
                    name,
                    connected: status.is_ok(),
                    path: status.clone().ok().flatten(),
                    problem: endpoint.as_ref().ok().and_then(|it| it.warning(&id)).or(status.err().flatten()),
                    is_paired: routes.iter().any(|route| route.host_id == id && route.is_paired),
                    role: members.find(|member| member.host_id == id).map(|member| member.role),
                    grants,
                    host_id: id,
                }
            };
            let open =
                database.invitations(self.env.now())?.into_iter().filter(|it| it.redeemed_by.is_none());
            let peers = database.hosts()?.into_iter().map(host_status).collect();
            Ok(Overview { host, peers, invitations: open.map(invitation_view).collect(), team })
        })
    }
}
