//! What a person can ask of the daemon about hosts and teams, and its answers.

use std::net::SocketAddr;

use baton_state::hosts::{Grants, Role};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, GrantChange, NetworkMode};

/// Each is sent with [`baton_live::Client::control`], and says what it gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlCommand {
    /// [`Invited`]. With a role, it is to the team.
    Invite { sharing: GrantChange, name: Option<String>, role: Option<Role>, seconds: u32 },
    /// [`Joined`]
    Join { code: String, sharing: GrantChange, name: Option<String> },
    /// [`Overview`]
    Overview,
    /// The [`HostStatus`]s as they then are.
    Allow { host_ids: Vec<String>, sharing: GrantChange },
    /// The [`HostStatus`]s as they then are.
    Deny { host_ids: Vec<String>, sharing: GrantChange },
    /// The [`HostStatus`]s as they then are.
    Rename { host_id: String, name: String },
    /// Nothing.
    Revoke { host_id: String },
    /// Nothing.
    RevokeInvitation { id: String },
    /// [`Team`]
    CreateTeam { name: String },
    /// The [`Team`] as it then is. This host's own id leaves it.
    RemoveMember { host_id: String, is_forced: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    pub host: Own,
    pub peers: Vec<HostStatus>,
    /// Those that can still be redeemed.
    pub invitations: Vec<Invitation>,
    pub team: Option<Team>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Own {
    pub host_id: String,
    pub name: String,
    pub mode: NetworkMode,
    pub addresses: Vec<SocketAddr>,
    /// Why it cannot be reached, although its mode is not local.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HostStatus {
    pub host_id: String,
    pub name: String,
    pub connected: bool,
    /// The address or relay in use, while it is connected.
    pub path: Option<String>,
    /// Why it is not connected, or what is wrong although it is.
    pub problem: Option<String>,
    pub is_paired: bool,
    /// Its role in the team.
    pub role: Option<Role>,
    pub grants: Grants,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Invitation {
    pub id: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
    pub grants: Grants,
    /// The role in the team that the invitation gives.
    pub role: Option<Role>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Invited {
    pub code: String,
    pub host_id: String,
    pub addresses: Vec<SocketAddr>,
    #[serde(flatten)]
    pub invitation: Invitation,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Joined {
    #[serde(flatten)]
    pub peer: HostStatus,
    pub team: Option<Team>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Team {
    pub id: String,
    pub name: String,
    pub version: usize,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub host_id: String,
    pub name: String,
    pub role: Role,
}

impl Team {
    /// By its id, a start of that, or its label. A member that this host has revoked is found too.
    pub fn find(&self, named: &str) -> Result<&Member, Error> {
        let is_it = |member: &&Member| crate::host::is_called(&member.host_id, &member.name, named);
        let as_host = |member: &&Member| crate::trust::new_host(&member.host_id, &member.name);
        match &self.members.iter().filter(is_it).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(Error::NoSuchHost(named.to_owned())),
            all => Err(Error::AmbiguousHost {
                named: named.to_owned(),
                candidates: all.iter().map(as_host).collect(),
            }),
        }
    }
}
