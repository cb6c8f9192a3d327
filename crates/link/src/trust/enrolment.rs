//! Invitations: making one, redeeming one, and joining with one.

use baton_live::protocol::DaemonCode;
use baton_state::Database;
use baton_state::hosts::{Grants, Host, InvitationRow, Offer, Role};
use jiff::SignedDuration;

use super::team::in_a_team;
use super::{MAX_HOSTS, Trust, add_host, denied, new_host};
use crate::host::{label, random, unhex};
use crate::invitation::{InvitationCode, InvitationSecret};
use crate::roster::{self, RosterMember};
use crate::wire::{Enrolment, Hello, RefusalReason};
use crate::{Error, GrantChange, control};

const MAX_INVITATIONS: usize = 512;
/// How much of the hash of an invitation's secret names it.
const ID_DIGITS: usize = 8;

/// Whether the two hosts already trusted each other, or why the invitation is not taken.
pub(crate) type Admission = Result<bool, RefusalReason>;

impl Trust {
    /// Also returns the team that it is to.
    pub fn invite(
        &self,
        grants: Grants,
        name: Option<&str>,
        role: Option<Role>,
        seconds: u32,
    ) -> Result<(InvitationSecret, control::Invitation, Option<[u8; 32]>), Error> {
        let secret = InvitationSecret(random());
        let now = self.env.now();
        let expires_at = now.checked_add(SignedDuration::from_secs(seconds.into())).unwrap_or(now);
        self.change(|database| {
            if database.invitations(now)?.iter().filter(|it| it.redeemed_by.is_none()).count()
                >= MAX_INVITATIONS
            {
                return Err(denied(format!("{MAX_INVITATIONS} invitations are open; revoke one first")));
            }
            let team = role.map(|_| self.administered(database).map(|roster| roster.id())).transpose()?;
            let offer = Offer { grants, name: name.map(label), team: team.map(hex::encode).zip(role) };
            database.add_invitation(&secret.hash(), &offer, expires_at, now)?;
            let invitation =
                InvitationRow { seq: 0, hash: secret.hash(), offer, expires_at, redeemed_by: None };
            Ok((secret, invitation_view(invitation), team))
        })
    }

    pub fn revoke_invitation(&self, id: &str) -> Result<(), Error> {
        self.change(|database| {
            let mut named =
                database.invitations(self.env.now())?.into_iter().filter(|it| it.hash[..ID_DIGITS] == *id);
            named.try_for_each(|invitation| Ok(database.remove_invitation(&invitation.hash)?))
        })
    }

    /// On the inviter's side.
    pub fn redeem(&self, host_id: &str, hello: &Hello, enrolment: &Enrolment) -> Result<Admission, Error> {
        let hash = enrolment.secret.hash();
        self.change(|database| {
            let open = database.invitations(self.env.now())?;
            let Some(InvitationRow { seq, offer, redeemed_by, .. }) =
                open.into_iter().find(|it| it.hash == hash)
            else {
                return Ok(Err(RefusalReason::NoInvitation));
            };
            if database.revoked_host(host_id)?.is_some_and(|revoked| seq <= revoked.last_invitation) {
                return Ok(Err(RefusalReason::Revoked));
            }
            let earlier = database.host(host_id)?;
            match redeemed_by {
                // The answer to its first try was lost.
                Some(by) if by == host_id && earlier.is_some() => return Ok(Ok(enrolment.is_known)),
                Some(_) => return Ok(Err(RefusalReason::Used)),
                None if earlier.is_none() && database.hosts()?.len() >= MAX_HOSTS => {
                    return Ok(Err(RefusalReason::Full));
                }
                None => {}
            }
            let name = offer.name.as_deref();
            let mut team = None;
            if let Some((id, role)) = &offer.team {
                let roster =
                    self.administered(database).ok().filter(|roster| hex::encode(roster.id()) == *id);
                let Some((mut roster, host)) = roster.zip(unhex(host_id)) else {
                    return Ok(Err(RefusalReason::NoInvitation));
                };
                let name = label(name.unwrap_or(&hello.name));
                let member = RosterMember { host, name, role: *role, addresses: hello.addresses.clone() };
                match roster.admit(&self.key, member, random()) {
                    Err(roster::Error::Full) => return Ok(Err(RefusalReason::Full)),
                    admitted => admitted?,
                }
                team = Some(roster);
            }
            let was_known = earlier.is_some() && enrolment.is_known;
            let grants =
                |old: Grants| if offer.grants == Grants::default() { old } else { offer.grants.clone() };
            link(
                database,
                host_id,
                hello,
                PairingOptions { was_known, is_paired: team.is_none(), name },
                grants,
            )?;
            team.iter().try_for_each(|roster| self.put_roster(database, roster))?;
            database.redeem_invitation(&hash, host_id)?;
            Ok(Ok(was_known))
        })
    }

    /// On the joiner's side, before anything is sent.
    pub fn enrolment(&self, code: &InvitationCode) -> Result<Enrolment, Error> {
        let host_id = hex::encode(code.host);
        if host_id == self.own_id {
            return Err(Error::refused(
                DaemonCode::InvalidArgument,
                "this code was made here; use it on the other host",
            ));
        }
        self.read(|database| {
            if database.has_used_code(&code.secret.hash())? {
                return Err(denied("this code has been used; ask for a new one"));
            }
            if database
                .revoked_host(&host_id)?
                .is_some_and(|it| it.is_blocked && code.made_at < it.ended_at.as_millisecond())
            {
                return Err(denied("that host was revoked after it made this code; ask for a new one"));
            }
            let current = self.current_roster(database)?;
            if let Some(other) = current.filter(|roster| code.team.is_some_and(|id| id != roster.id())) {
                return Err(in_a_team(&other));
            }
            let is_known = database.host(&host_id)?.is_some();
            if !is_known && database.hosts()?.len() >= MAX_HOSTS {
                return Err(denied(format!("this host is linked with {MAX_HOSTS} others; revoke one first")));
            }
            Ok(Enrolment { secret: code.secret, is_known })
        })
    }

    /// On the joiner's side, once the inviter has agreed.
    pub fn join(
        &self,
        code: &InvitationCode,
        hello: &Hello,
        was_known: bool,
        sharing: &GrantChange,
        name: Option<&str>,
    ) -> Result<(), Error> {
        self.change(|database| {
            let options = PairingOptions { was_known, is_paired: code.team.is_none(), name };
            link(database, &hex::encode(code.host), hello, options, |old| sharing.added_to(old))?;
            code.team.iter().try_for_each(|id| self.enter_team(database, id, hello.roster.as_deref()))?;
            Ok(database.use_code(&code.secret.hash())?)
        })
    }
}

struct PairingOptions<'a> {
    was_known: bool,
    is_paired: bool,
    name: Option<&'a str>,
}

/// Unless both hosts still trusted each other, nothing of an earlier pairing is kept.
fn link(
    database: &Database,
    host_id: &str,
    hello: &Hello,
    PairingOptions { was_known, is_paired, name }: PairingOptions<'_>,
    grants: impl FnOnce(Grants) -> Grants,
) -> Result<(), Error> {
    let host =
        database.host(host_id)?.filter(|_| was_known).unwrap_or_else(|| new_host(host_id, &hello.name));
    let was_paired =
        was_known && database.routes()?.iter().any(|route| route.host_id == host_id && route.is_paired);
    let host =
        Host { name: name.map_or(host.name.clone(), label), grants: grants(host.grants.clone()), ..host };
    database.unblock_host(host_id)?;
    add_host(database, &host, is_paired || was_paired, hello.addresses.clone())
}

pub(crate) fn invitation_view(
    InvitationRow { hash, offer, expires_at, .. }: InvitationRow,
) -> control::Invitation {
    let role = offer.team.map(|(_, role)| role);
    control::Invitation { id: hash[..ID_DIGITS].to_owned(), expires_at, grants: offer.grants, role }
}
