//! The invitations that this host has made, and the codes that it has used.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Grants;
use crate::sqlite::{from_json, timestamp};
use crate::{Database, Error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvitationRow {
    /// Rises with each one, whatever the clock does.
    pub seq: i64,
    /// The hash of its secret.
    pub hash: String,
    pub offer: Offer,
    pub expires_at: Timestamp,
    pub redeemed_by: Option<String>,
}

/// What the host that redeems an invitation gets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Offer {
    pub grants: Grants,
    /// Its label, in place of the one that it gives itself.
    pub name: Option<String>,
    /// The id of a team and a role in it, in place of a pairing.
    pub team: Option<(String, Role)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Member,
    Admin,
}

impl Database {
    /// Those that have not expired, oldest first.
    pub fn invitations(&self, now: Timestamp) -> Result<Vec<InvitationRow>, Error> {
        let query = "SELECT seq, hash, offer, expires_at, redeemed_by FROM invitations WHERE expires_at > ? ORDER BY seq";
        self.rows(query, [now.as_millisecond()], |row| {
            Ok(InvitationRow {
                seq: row.get(0)?,
                hash: row.get(1)?,
                offer: from_json(row, 2)?,
                expires_at: timestamp(row.get(3)?),
                redeemed_by: row.get(4)?,
            })
        })
    }

    /// Also forgets those that have expired.
    pub fn add_invitation(
        &self,
        hash: &str,
        offer: &Offer,
        expires_at: Timestamp,
        now: Timestamp,
    ) -> Result<(), Error> {
        self.change("DELETE FROM invitations WHERE expires_at <= ?", [now.as_millisecond()])?;
        let statement = "INSERT INTO invitations (hash, offer, expires_at) VALUES (?, ?, ?)";
        self.change(statement, (hash, json!(offer).to_string(), expires_at.as_millisecond()))
    }

    pub fn redeem_invitation(&self, hash: &str, host_id: &str) -> Result<(), Error> {
        self.change("UPDATE invitations SET redeemed_by = ? WHERE hash = ?", [host_id, hash])
    }

    pub fn remove_invitation(&self, hash: &str) -> Result<(), Error> {
        self.change("DELETE FROM invitations WHERE hash = ?", [hash])
    }

    pub fn has_used_code(&self, hash: &str) -> Result<bool, Error> {
        Ok(!self.rows("SELECT 1 FROM used_codes WHERE hash = ?", [hash], |_| Ok(()))?.is_empty())
    }

    pub fn use_code(&self, hash: &str) -> Result<(), Error> {
        self.change("INSERT OR IGNORE INTO used_codes VALUES (?)", [hash])
    }
}
