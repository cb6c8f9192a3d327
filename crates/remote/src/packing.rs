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

/// Whether the code goes too, and with it the files that are to travel even if they hold a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Code<'a> {
    Needed(&'a [String]),
    IfPossible(&'a [String]),
    None,
}

pub(super) fn pack(
    env: &Env,
    settings: &Settings,
    host: &Host,
    shared: &SharedSession,
    code: Code<'_>,
    path: &Path,
) -> Result<(Packed, Draft), Error> {
    let (needs_code, include) = match code {
        Code::Needed(include) => (true, include),
        Code::IfPossible(include) => (false, include),
        Code::None => (false, &[][..]),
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
    let draft = match draft(host.grants.mine && code != Code::None) {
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
