//! A session as a bundle for another host, within what that host may see.

use std::path::Path;

use baton_bundle::handoff_json::Additions;
use baton_bundle::{Draft, PackOptions};
use baton_history::shared::SharedSession;
use baton_identity::Identity;
use baton_session::text::count;
use baton_state::hosts::Host;
use baton_state::{Env, Settings};
use serde::{Deserialize, Serialize};

use crate::bundles::MAX_BYTES;
use crate::{Error, KeyProof, RemoteCode};

/// It comes before the bundle's bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Packed {
    pub bytes: u64,
    pub signer: KeyProof,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// The host has asked for it. The files of `include` travel even if they hold a secret.
    Fetch { needs_code: bool, include: &'a [String] },
    /// The host is to keep it in case.
    Keep { with_code: bool },
}

pub(super) fn pack(
    env: &Env,
    settings: &Settings,
    host: &Host,
    shared: &SharedSession,
    purpose: Purpose<'_>,
    path: &Path,
) -> Result<(Packed, Draft), Error> {
    let (with_code, needs_code, include) = match purpose {
        Purpose::Fetch { needs_code, include } => (true, needs_code, include),
        Purpose::Keep { with_code } => (with_code, false, &[][..]),
    };
    let identity = Identity::load_or_create(env, settings).map_err(baton_bundle::Error::from)?;
    let (source, missed) = shared.excerpt(&path.with_extension("jsonl"))?;
    let draft = |with_code| {
        let options = PackOptions {
            sender: Some(identity.card()),
            recipient: None,
            note: None,
            additions: Additions::default(),
            with_code,
            include: include.iter().map(|path| format!(":/{path}").into()).collect(),
            directory: None,
            file_name: "FILE",
        };
        Draft::new(env, &source, options)
    };
    let mut warnings = Vec::new();
    let mut draft = match draft(host.grants.mine && with_code) {
        Err(baton_bundle::Error::Code(error)) if needs_code => {
            return Err(RemoteCode::HistoryUnavailable
                .refuse(format!("the session's code cannot be packed: {error}")));
        }
        Err(baton_bundle::Error::Code(error)) => {
            warnings.push(format!("no code is included: {error}"));
            draft(false)?
        }
        other => other?,
    };
    if let Purpose::Keep { .. } = purpose {
        draft.mark_as_spare();
    }
    if host.grants.mine {
        warnings.extend(draft.warnings.iter().cloned());
    }
    if missed > 0 {
        let events = count(missed, "event");
        let has_lookback = host.grants.lookback_for(&shared.profile.session.agent).is_some();
        let old = if has_lookback { "outside the lookback, or " } else { "" };
        warnings.push(format!("{events} left out: {old}received from other sessions"));
    }
    let bytes = draft.write(env, &identity, None, path, &mut |_| None)?;
    if bytes > MAX_BYTES {
        return Err(
            RemoteCode::HistoryUnavailable.refuse("the session is too large for a link; use `baton pack`")
        );
    }
    Ok((Packed { bytes, signer: KeyProof::new(env, &identity, &mut |_| None)?, warnings }, draft))
}
