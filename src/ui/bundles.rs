//! Who a bundle is from and for. A name that the bundle itself supplies is shown as a claim.

use std::io;

use baton_bundle::{Bundle, Link, Signer, Verdict};
use baton_session::text::one_line;

use super::{Output, Ui};
use crate::language::{self, t};

pub fn verdict(ui: &Ui, out: &mut Output, verdict: &Verdict) -> io::Result<()> {
    if let Some(Link { url, login, signature_verified }) = &verdict.link {
        out.field(&t!("field-from"), &t!("link-sender", login = login, signed = signature_verified))?;
        return out.field(&t!("field-link"), url);
    }
    if let Some(Signer { name, fingerprint, is_you, .. }) = &verdict.signer {
        let who = if *is_you { t!("you") } else { name.clone().unwrap_or_else(|| t!("an-unknown-signer")) };
        out.field(&t!("field-signed-by"), &format!("{who} ({fingerprint}), {}", ui.age(verdict.created_at)))?;
    }
    let recipient = match &verdict.recipient {
        _ if verdict.addressed_to_you == Some(true) => t!("you"),
        Some(recipient) => t!("someone-else", name = format!("{:?}", one_line(&recipient.name, 64))),
        None => t!("nobody"),
    };
    out.field(&t!("field-addressee"), &t!("addressee", who = recipient, encrypted = verdict.encrypted))
}

/// The verdict, and what the sender added to the session.
pub fn cover(ui: &Ui, out: &mut Output, bundle: &Bundle) -> io::Result<()> {
    verdict(ui, out, &bundle.verdict)?;
    out.fields(&t!("field-note"), &note_lines(bundle.note.as_deref(), 1_000))?;
    bundle.manifest.code.iter().try_for_each(|code| {
        out.fields(&t!("field-code"), &baton_app::language::code_summary(language::chosen(), code))
    })
}

/// The first lines of a note, each cut at `max_chars`.
pub fn note_lines(note: Option<&str>, max_chars: usize) -> Vec<String> {
    const SHOWN: usize = 12;
    let mut lines = note.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty());
    let mut shown: Vec<String> = lines.by_ref().take(SHOWN).map(|line| one_line(line, max_chars)).collect();
    shown.extend(Some(lines.count()).filter(|more| *more > 0).map(|more| t!("and-more", count = more)));
    shown
}
