//! Linking hosts and teams, and choosing what each may see.

mod control;
mod grants;
mod pairing;
mod peers;
mod team;

pub use grants::GrantRequest;
pub use pairing::{InviteRequest, InviteResult, JoinRequest, MAX_INVITATION_LIFETIME};
pub use peers::{ChangedHosts, HostList, HostSelection, InvitationList, LinkedHost, Revocation, Revoked};
pub use team::{Departure, TeamRemoval, TeamStatus};
