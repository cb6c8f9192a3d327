//! A team's roster: signed entries that are only ever added, so its version, their count, only rises.
//!
//! Each admission makes a seat, named by its hash, and each later entry is signed from a seat. Copies merge
//! by union, so admins can act at the same time and no removal is ever lost. Removing an admin names the
//! seats that it had given; any other that it signs, whatever it claims about when, is void.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::SocketAddr;

use baton_state::hosts::Role;
use iroh::{PublicKey, SecretKey, Signature};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FORMAT: u8 = 1;
const DOMAIN: &[u8] = b"baton roster 1\0";
const MAX_MEMBERS: usize = 128;
/// Admissions stop at half of each, so that there is always room for removals.
const MAX_ENTRIES: usize = 2_048;
const MAX_BYTES: usize = 700 << 10;

type Seat = [u8; 32];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterMember {
    pub host: [u8; 32],
    pub name: String,
    pub role: Role,
    /// Where it was when it joined.
    pub addresses: Vec<SocketAddr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Act {
    Found { team: String, member: RosterMember, nonce: [u8; 16] },
    Admit { by: Seat, member: RosterMember, nonce: [u8; 16] },
    Remove { by: Seat, seat: Seat, keeps: Vec<Seat> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Signed {
    act: Vec<u8>,
    signature: Vec<u8>,
}

/// Every entry comes after those that it names, and the first founds the team.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster {
    entries: Vec<(Seat, Act, Signed)>,
    positions: HashMap<Seat, usize>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the team's roster cannot be read")]
    Damaged,
    #[error("the team's roster has format {0}, and this baton knows formats up to {FORMAT}")]
    Newer(u8),
    #[error("an entry of the roster is not signed by an admin of this team")]
    Forged,
    #[error("only an admin of the team can do this")]
    NotAdmin,
    #[error("the team's roster is full")]
    Full,
}

impl Roster {
    pub fn found(
        key: &SecretKey,
        team: String,
        member: RosterMember,
        nonce: [u8; 16],
    ) -> Result<Self, Error> {
        let mut roster = Self::default();
        roster.sign(key, &Act::Found { team, member, nonce }).map(|()| roster)
    }

    /// Checks every signature.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Self::default().merged(bytes)
    }

    /// For this host's own copy, whose signatures were checked before it was stored.
    pub(crate) fn decode_checked(bytes: &[u8]) -> Result<Self, Error> {
        let mut roster = Self::default();
        entries(bytes)?.into_iter().try_for_each(|entry| roster.add(entry, false)).map(|()| roster)
    }

    /// The id of the team that some bytes claim to be the roster of.
    pub(crate) fn id_in(bytes: &[u8]) -> Option<[u8; 32]> {
        Some(Sha256::digest(&entries(bytes).ok()?.first()?.act).into())
    }

    /// This with the entries of another copy, whose new ones are checked.
    pub(crate) fn merged(&self, bytes: &[u8]) -> Result<Self, Error> {
        let mut roster = self.clone();
        entries(bytes)?.into_iter().try_for_each(|entry| roster.add(entry, true))?;
        if roster.encode().len() > MAX_BYTES { Err(Error::Full) } else { Ok(roster) }
    }

    pub fn encode(&self) -> Vec<u8> {
        encode(&self.entries)
    }

    /// All of it for a member, and for a former one only as far as its removal.
    pub(crate) fn encode_for(&self, host: &[u8; 32]) -> Option<Vec<u8>> {
        let is_its = |seat: &Seat| self.holder(seat).is_some_and(|member| member.host == *host);
        self.entries.iter().find(|(seat, ..)| is_its(seat))?;
        let removal =
            |(_, act, _): &(Seat, Act, Signed)| matches!(act, Act::Remove { seat, .. } if is_its(seat));
        let end = self.entries.iter().rposition(removal).filter(|_| self.role(host).is_none());
        Some(encode(end.map_or(&self.entries[..], |end| &self.entries[..=end])))
    }

    pub(crate) fn id(&self) -> [u8; 32] {
        self.entries.first().map(|(seat, ..)| *seat).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        if let Some((_, Act::Found { team, .. }, _)) = self.entries.first() { team } else { "" }
    }

    pub(crate) fn version(&self) -> usize {
        self.entries.len()
    }

    /// A host with several seats counts once, with its highest role.
    pub fn members(&self) -> Vec<RosterMember> {
        let mut members = BTreeMap::<[u8; 32], RosterMember>::new();
        for (_, member) in self.seats() {
            if members.get(&member.host).is_none_or(|known| known.role == Role::Member) {
                members.insert(member.host, member.clone());
            }
        }
        members.into_values().collect()
    }

    /// The hosts that have lost a seat since `earlier`, whether or not they have another now.
    pub(crate) fn removed_since(&self, earlier: &Self) -> Vec<[u8; 32]> {
        let held: HashSet<Seat> = self.seats().into_iter().map(|(seat, _)| seat).collect();
        earlier
            .seats()
            .into_iter()
            .filter(|(seat, _)| !held.contains(seat))
            .map(|(_, member)| member.host)
            .collect()
    }

    pub(crate) fn role(&self, host: &[u8; 32]) -> Option<Role> {
        self.members().into_iter().find(|member| member.host == *host).map(|member| member.role)
    }

    /// With the same nonce again, it changes nothing.
    pub(crate) fn admit(
        &mut self,
        key: &SecretKey,
        member: RosterMember,
        nonce: [u8; 16],
    ) -> Result<(), Error> {
        let by = self.admin_seat(key)?;
        let is_long = self.version() >= MAX_ENTRIES / 2 || self.encode().len() >= MAX_BYTES / 2;
        if is_long || self.members().len() >= MAX_MEMBERS {
            return Err(Error::Full);
        }
        self.sign(key, &Act::Admit { by, member, nonce })
    }

    /// Any member can remove itself.
    pub(crate) fn remove(&mut self, key: &SecretKey, host: &[u8; 32]) -> Result<(), Error> {
        let admin = if key.public().as_bytes() == host { None } else { Some(self.admin_seat(key)?) };
        let held: Vec<Seat> =
            self.seats().iter().filter(|(_, it)| it.host == *host).map(|(seat, _)| *seat).collect();
        for seat in held {
            let is_given = |act: &Act| matches!(act, Act::Admit { by, .. } if *by == seat);
            let keeps =
                self.entries.iter().filter(|(_, act, _)| is_given(act)).map(|(given, ..)| *given).collect();
            self.sign(key, &Act::Remove { by: admin.unwrap_or(seat), seat, keeps })?;
        }
        Ok(())
    }

    /// Those that are neither void nor removed.
    fn seats(&self) -> Vec<(Seat, &RosterMember)> {
        let mut removals = HashMap::<&Seat, Vec<&Vec<Seat>>>::new();
        for (_, act, _) in &self.entries {
            if let Act::Remove { seat, keeps, .. } = act {
                removals.entry(seat).or_default().push(keeps);
            }
        }
        let (mut sound, mut held) = (HashSet::new(), Vec::new());
        for (seat, act, _) in &self.entries {
            let is_kept =
                |by| removals.get(by).is_none_or(|all| all.iter().all(|keeps| keeps.contains(seat)));
            let member = match act {
                Act::Found { member, .. } => member,
                Act::Admit { by, member, .. } if sound.contains(by) && is_kept(by) => member,
                Act::Admit { .. } | Act::Remove { .. } => continue,
            };
            sound.insert(seat);
            held.extend((!removals.contains_key(seat)).then_some((*seat, member)));
        }
        held
    }

    fn admin_seat(&self, key: &SecretKey) -> Result<Seat, Error> {
        let host = *key.public().as_bytes();
        let own =
            self.seats().into_iter().find(|(_, member)| member.host == host && member.role == Role::Admin);
        own.map(|(seat, _)| seat).ok_or(Error::NotAdmin)
    }

    fn holder(&self, seat: &Seat) -> Option<&RosterMember> {
        match &self.entries.get(*self.positions.get(seat)?)?.1 {
            Act::Found { member, .. } | Act::Admit { member, .. } => Some(member),
            Act::Remove { .. } => None,
        }
    }

    fn sign(&mut self, key: &SecretKey, act: &Act) -> Result<(), Error> {
        let act = postcard::to_stdvec(act).map_err(|_| Error::Damaged)?;
        let signature = key.sign(&[DOMAIN, &act].concat()).to_bytes().to_vec();
        self.add(Signed { act, signature }, false)
    }

    fn add(&mut self, entry: Signed, checks_signature: bool) -> Result<(), Error> {
        let id: Seat = Sha256::digest(&entry.act).into();
        if self.positions.contains_key(&id) {
            return Ok(());
        }
        // One act has one spelling, or a member could fill the roster by leaving again and again.
        let is_canonical = |act: &Act| postcard::to_stdvec(act).is_ok_and(|bytes| bytes == entry.act);
        let act = postcard::from_bytes(&entry.act).ok().filter(is_canonical).ok_or(Error::Damaged)?;
        let is_admin = |member: &&RosterMember| member.role == Role::Admin;
        let signer = match &act {
            Act::Found { member, .. } => Some(member).filter(|it| self.entries.is_empty() && is_admin(it)),
            Act::Admit { by, .. } => self.holder(by).filter(is_admin),
            Act::Remove { by, seat, keeps } => self
                .holder(seat)
                .and(self.holder(by))
                .filter(|it| is_admin(it) || (by == seat && keeps.is_empty())),
        };
        let signer = signer.ok_or(Error::Forged)?;
        if checks_signature {
            let signature = Signature::try_from(&entry.signature[..]).map_err(|_| Error::Forged)?;
            let key = PublicKey::from_bytes(&signer.host).map_err(|_| Error::Forged)?;
            key.verify(&[DOMAIN, &entry.act].concat(), &signature).map_err(|_| Error::Forged)?;
        }
        if self.entries.len() >= MAX_ENTRIES {
            return Err(Error::Full);
        }
        self.positions.insert(id, self.entries.len());
        self.entries.push((id, act, entry));
        Ok(())
    }
}

fn encode(entries: &[(Seat, Act, Signed)]) -> Vec<u8> {
    let signed: Vec<&Signed> = entries.iter().map(|(.., signed)| signed).collect();
    // Nothing in it can fail to be written to memory.
    postcard::to_extend(&signed, vec![FORMAT]).unwrap_or_default()
}

fn entries(bytes: &[u8]) -> Result<Vec<Signed>, Error> {
    match bytes {
        [FORMAT, rest @ ..] if bytes.len() <= MAX_BYTES => {
            let count = postcard::from_bytes::<usize>(rest).map_err(|_| Error::Damaged)?;
            let entries = (1..=MAX_ENTRIES).contains(&count).then(|| postcard::from_bytes(rest).ok());
            entries.flatten().ok_or(Error::Damaged)
        }
        [found, ..] if *found > FORMAT => Err(Error::Newer(*found)),
        _ => Err(Error::Damaged),
    }
}
