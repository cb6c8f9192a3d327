use std::path::PathBuf;

use baton_app::error::rejection;
use baton_app::{App, AppError};
use baton_bundle::{self, EncryptedCopy, TrustStatus, Verdict};
use baton_session::text::one_line;

use crate::Context;
use crate::language::t;
use crate::ui::{Ui, ask, bundles, style};

/// Check who signed a bundle, and that it is unchanged
///
/// It works offline and writes nothing. The exit code is 0 if the bundle is intact and signed by you
/// or a contact. It is 6 if the signer is unknown, if it was tampered with, or if it is not addressed
/// to you.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file from `baton pack`
    file: PathBuf,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    let path = env.resolve(&args.file);
    if !path.exists() {
        return Err(AppError::from(baton_history::Error::NoSuchFile { path }).without_hints());
    }
    let verdict = baton_bundle::verify(env, settings, &path, &mut |wanted| ask::unlock(env, wanted))?;
    let printed = if context.json { ui.print_json(&verdict) } else { print(ui, &verdict) };
    // A closed pipe counts as success, and must not turn a refusal into one.
    let Some(error) = rejection(&path, &verdict) else { return Ok(printed?) };
    let own = (verdict.status == TrustStatus::NotAddressedToYou)
        .then(|| EncryptedCopy::recall(env, &path).ok()?)
        .flatten();
    Err(match own.and_then(|sealed| sealed.label.manifest.recipient) {
        Some(recipient) => error.without_hints().hint(t!("hint-packed-here", name = recipient.name)),
        None => error,
    })
}

fn print(ui: &Ui, verdict: &Verdict) -> std::io::Result<()> {
    if verdict.intact != Some(true) {
        return Ok(());
    }
    let mut out = ui.stdout();
    let heading =
        if verdict.status == TrustStatus::Trusted { t!("intact-trusted") } else { t!("intact-untrusted") };
    out.spans(&[(style::HEADING, &heading)])?;
    bundles::verdict(ui, &mut out, verdict)?;
    out.field(&t!("field-id"), &one_line(verdict.id.as_deref().unwrap_or_default(), 64))?;
    out.finish()
}
