//! Who a bundle is from and for. A name that the bundle itself supplies is shown as a claim.

use std::io;

use baton_handoff::bundle::{Bundle, Signer, Verdict};
use baton_session::text::one_line;

use super::{Output, Ui};

pub fn verdict(ui: &Ui, out: &mut Output, verdict: &Verdict) -> io::Result<()> {
    if let Some(Signer { name, fingerprint, is_you, .. }) = &verdict.signer {
        let who = if *is_you { "you" } else { name.as_deref().unwrap_or("an unknown signer") };
        out.field("signed by", &format!("{who} ({fingerprint}), {}", ui.age(verdict.created_at)))?;
    }
    let recipient = match &verdict.recipient {
        _ if verdict.addressed_to_you == Some(true) => "you".to_owned(),
        Some(recipient) => format!("someone whom the signer calls {:?}", one_line(&recipient.name, 64)),
        None => "nobody in particular".to_owned(),
    };
    out.field(
        "for",
        &format!("{recipient}; {}", if verdict.encrypted { "encrypted" } else { "not encrypted" }),
    )
}

/// The verdict, and what the sender added to the session.
pub fn cover(ui: &Ui, out: &mut Output, bundle: &Bundle) -> io::Result<()> {
    verdict(ui, out, &bundle.verdict)?;
    bundle.note.iter().try_for_each(|note| out.field("note", &one_line(note, 1_000)))?;
    bundle.manifest.code.iter().try_for_each(|code| out.fields("code", &code.summary()))
}
