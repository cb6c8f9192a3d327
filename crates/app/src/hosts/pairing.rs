//! Linking with another host: one invites, and the other joins.

use baton_link::control::{ControlCommand, Invited, Joined};
use baton_link::invitation::InvitationCode;
use baton_state::hosts::Role;
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use super::grants::GrantRequest;
use crate::{App, AppError};

pub const MAX_INVITATION_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug)]
pub struct InviteRequest {
    /// The user's name for the host that joins, in place of the name that it gives.
    pub name: Option<String>,
    /// With a role, the invitation is to the team.
    pub role: Option<Role>,
    pub expires_in_seconds: u32,
    pub grants: GrantRequest,
}

/// The result of `baton invite` and `baton team invite`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct InviteResult {
    #[serde(flatten)]
    pub invited: Invited,
    #[serde(skip)]
    pub warning: Option<String>,
}

#[derive(Debug)]
pub struct JoinRequest {
    /// The user's name for the inviting host, in place of the name that it gives.
    pub name: Option<String>,
    pub grants: GrantRequest,
}

impl App {
    pub fn invite(&self, request: InviteRequest) -> Result<InviteResult, AppError> {
        let InviteRequest { name, role, expires_in_seconds: seconds, grants } = request;
        self.refuse_inside_agent(if role.is_some() { "team invite" } else { "invite" })?;
        if i64::from(seconds) > MAX_INVITATION_LIFETIME.as_secs() {
            return Err(AppError::usage("an invitation lasts at most 7 days"));
        }
        let sharing = grants.to_allow(&self.env)?;
        let invited: Invited = self.control(&ControlCommand::Invite { sharing, name, role, seconds })?;
        let is_unreachable = self.settings.relay_url().is_none()
            && invited.addresses.iter().all(|address| address.ip().is_loopback());
        let warning = is_unreachable
            .then(|| "this host listens only on loopback, so no other host can reach it".to_owned());
        Ok(InviteResult { invited, warning })
    }

    /// `read_code` may block on input, so it is called only once the caller is known to be allowed.
    pub fn join(
        &self,
        request: JoinRequest,
        read_code: impl FnOnce() -> Result<Vec<u8>, AppError>,
    ) -> Result<Joined, AppError> {
        self.refuse_inside_agent("join")?;
        let code = InvitationCode::decode(&read_code()?).map_err(baton_link::Error::from)?.encode();
        let sharing = request.grants.to_allow(&self.env)?;
        self.control(&ControlCommand::Join { code, sharing, name: request.name })
    }
}
