//! Verifies the local copy of a bundle. It needs no repository, so it can be done again at any time.

use std::path::Path;

use baton_bundle::Bundle;
use baton_identity::{Ask, PassphraseRequest};
use baton_session::text::one_line;
use baton_state::{Env, Settings};
use jiff::SignedDuration;

use crate::{Error, Item, Problem};

const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);

/// For a message that is accepted: what its sender signed to tell it from all others.
pub(crate) type Acceptance = Result<String, Problem>;

/// Nothing is unpacked unless the signer is trusted. In a repository, anyone could have put there a bundle
/// that was not written for the user, so there it `must_be_addressed` to them.
pub(crate) fn bundle(
    env: &Env,
    settings: &Settings,
    path: &Path,
    item: &mut Item,
    must_be_addressed: bool,
    ask: Ask<'_>,
) -> Result<Acceptance, Error> {
    let mut passphrase = None;
    let ask = &mut |wanted: PassphraseRequest<'_>| match wanted {
        PassphraseRequest::File => None,
        PassphraseRequest::Key(_) => passphrase.get_or_insert_with(|| ask(wanted)).clone(),
    };
    let verdict = match baton_bundle::verify(env, settings, path, ask) {
        Err(error) => return blame(error).map(Err),
        Ok(verdict) => verdict,
    };
    let is_misplaced =
        must_be_addressed && verdict.intact == Some(true) && verdict.addressed_to_you != Some(true);
    item.fingerprint = verdict.signer.as_ref().map(|signer| signer.fingerprint.clone());
    if let Some(problem) = is_misplaced.then_some(Problem::NotForYou).or_else(|| Problem::of(&verdict)) {
        return Ok(Err(problem));
    }
    let opened =
        Bundle::open(env, settings, path, ask).and_then(|bundle| Ok((bundle.source.read_summary()?, bundle)));
    let (summary, Bundle { manifest, note, .. }) = match opened {
        Err(error) => return blame(error).map(Err),
        Ok(opened) => opened,
    };
    item.sent_at = Some(manifest.created_at);
    Ok(check_age(settings, item).map(|()| {
        item.is_own = verdict.provenance().is_none();
        item.from = verdict.signer.and_then(|signer| signer.name);
        item.title = Some(one_line(summary.session.label(), 200));
        item.note = note.map(|note| one_line(&note, 1_000));
        format!("bundle {} {}", item.fingerprint.as_deref().unwrap_or_default(), one_line(&manifest.id, 200))
    }))
}

/// One bad message must not stop the others, so only what is wrong with this machine stays an error.
fn blame(error: baton_bundle::Error) -> Result<Problem, Error> {
    use baton_identity::Error::{NeedsPassphrase, TooCostly};
    let detail = one_line(&error.to_string(), 300);
    match error {
        baton_bundle::Error::State(error) => Err(error.into()),
        baton_bundle::Error::File(error) => Err(error.into()),
        baton_bundle::Error::Identity(NeedsPassphrase | TooCostly { .. }) => Ok(Problem::NotForYou),
        baton_bundle::Error::Refused { refusal, .. } => Ok(Problem::from(&refusal)),
        _ => Ok(Problem::Unopened { detail }),
    }
}

pub(crate) fn check_age(settings: &Settings, item: &Item) -> Result<(), Problem> {
    let days = settings.inbox_expire_days();
    match item.sent_at.map(|sent_at| item.received_at.duration_since(sent_at)) {
        Some(age) if age.as_hours() / 24 >= days as i64 => Err(Problem::Expired { days }),
        Some(age) if age < -CLOCK_SLACK => Err(Problem::Postdated),
        _ => Ok(()),
    }
}
