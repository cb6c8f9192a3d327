//! The team, whose hosts all link with each other.

use baton_link::control::{ControlCommand, Member, Team};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode};

/// The result of `baton team` and `baton team create`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TeamStatus {
    /// Null if this host is in no team.
    pub team: Option<Team>,
}

/// The result of `baton team remove` and `baton team leave`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TeamRemoval {
    /// The team after the change. Null if this host has left it.
    pub team: Option<Team>,
    #[serde(skip)]
    pub departure: Departure,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub enum Departure {
    ThisHost { team_name: String },
    OtherHost(Member),
}

impl App {
    pub fn team(&self) -> Result<TeamStatus, AppError> {
        Ok(TeamStatus { team: self.overview()?.team })
    }

    pub fn create_team(&self, name: &str) -> Result<TeamStatus, AppError> {
        self.refuse_inside_agent("team create")?;
        Ok(TeamStatus { team: self.control(&ControlCommand::CreateTeam { name: name.to_owned() })? })
    }

    /// With no `host`, this host leaves. `is_forced` removes an admin even if the member list may be out of date.
    pub fn remove_from_team(&self, host: Option<&str>, is_forced: bool) -> Result<TeamRemoval, AppError> {
        let before = self.overview()?;
        let team =
            before.team.ok_or_else(|| AppError::new(ErrorCode::NotFound, "this host is in no team"))?;
        let member = team.find(host.unwrap_or(&before.host.host_id))?.clone();
        let after: Team =
            self.control(&ControlCommand::RemoveMember { host_id: member.host_id.clone(), is_forced })?;

        let (has_left, mut warnings) = (member.host_id == before.host.host_id, Vec::new());
        if !has_left && after.members.len() > 1 && !self.is_any_member_connected()? {
            let warning = "no other member is connected; the team learns of this when a member next connects";
            warnings.push(warning.to_owned());
        }
        if before.peers.iter().any(|peer| peer.host_id == member.host_id && peer.is_paired) {
            warnings.push(format!(
                "{} is still linked with this host outside the team; `baton peers revoke` ends that link",
                member.name
            ));
        }
        Ok(if has_left {
            TeamRemoval { team: None, departure: Departure::ThisHost { team_name: team.name }, warnings }
        } else {
            TeamRemoval { team: Some(after), departure: Departure::OtherHost(member), warnings }
        })
    }

    fn is_any_member_connected(&self) -> Result<bool, AppError> {
        Ok(self.overview()?.peers.iter().any(|peer| peer.role.is_some() && peer.connected))
    }
}
