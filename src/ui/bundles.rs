//! Who a bundle is from and for. A name that the bundle itself supplies is shown as a claim.

use std::io;

use baton_app::language::code_summary;
use baton_app::share::note_lines;
use baton_bundle::{Bundle, Link, Signer, Verdict};
use baton_session::text::one_line;

use super::{Output, Ui};
use crate::language::{self, say_all, t};

const NOTE_LINE_CHARS: usize = 1_000;

/// A bundle that passes between the user's own hosts names no recipient, which is not worth a line.
pub fn verdict(ui: &Ui, out: &mut Output, verdict: &Verdict) -> io::Result<()> {
    sender(ui, out, verdict)?;
    let is_own = verdict.signer.as_ref().is_some_and(|signer| signer.is_you);
    if is_own && verdict.recipient.is_none() { Ok(()) } else { recipient(out, verdict) }
}

pub fn sender(ui: &Ui, out: &mut Output, verdict: &Verdict) -> io::Result<()> {
    if let Some(Link { url, login, signature_verified }) = &verdict.link {
        out.field(&t!("field-from"), &t!("link-sender", login = login, signed = signature_verified))?;
        return out.field(&t!("field-link"), url);
    }
    let Some(Signer { name, fingerprint, is_you, .. }) = &verdict.signer else { return Ok(()) };
    let key = if *is_you { t!("you") } else { name.clone().unwrap_or_else(|| t!("an-unknown-signer")) };
    out.field(&t!("field-signed-by"), &format!("{key} ({fingerprint}), {}", ui.age(verdict.created_at)))
}

pub fn recipient(out: &mut Output, verdict: &Verdict) -> io::Result<()> {
    let addressee = |name: String| t!("addressee", who = name, encrypted = verdict.encrypted);
    let line = match &verdict.recipient {
        _ if verdict.link.is_some() => return Ok(()),
        _ if verdict.addressed_to_you == Some(true) => addressee(t!("you")),
        Some(recipient) => {
            addressee(t!("someone-else", name = format!("{:?}", one_line(&recipient.name, 64))))
        }
        None => t!("no-recipient", encrypted = verdict.encrypted),
    };
    out.field(&t!("field-addressee"), &line)
}

/// The verdict, and what the sender added to the session.
pub fn cover(ui: &Ui, out: &mut Output, bundle: &Bundle) -> io::Result<()> {
    verdict(ui, out, &bundle.verdict)?;
    out.fields(&t!("field-note"), &say_all(&note_lines(bundle.note.as_deref(), NOTE_LINE_CHARS)))?;
    let code = bundle.manifest.code.iter().flat_map(|code| code_summary(language::chosen(), code));
    out.fields(&t!("field-code"), &code.collect::<Vec<_>>())
}
