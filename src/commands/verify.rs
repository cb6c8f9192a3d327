use std::path::PathBuf;

use baton_app::AppError;
use baton_bundle::{TrustStatus, Verdict};
use baton_session::text::one_line;

use crate::Context;
use crate::language::t;
use crate::ui::{Ui, bundles, style};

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
    let (ui, outcome) = (&context.ui, context.app.verify_bundle(&args.file, context)?);
    let printed = if context.json { ui.print_json(&outcome.report) } else { print(ui, &outcome.report) };
    // A closed pipe counts as success, and must not turn a refusal into one.
    outcome.into_result()?;
    Ok(printed?)
}

fn print(ui: &Ui, verdict: &Verdict) -> std::io::Result<()> {
    let heading = match verdict.status {
        _ if verdict.intact != Some(true) => return Ok(()),
        TrustStatus::Trusted => t!("intact-trusted"),
        TrustStatus::NotAddressedToYou => t!("intact-other-recipient"),
        _ => t!("intact-unknown-signer"),
    };
    let mut out = ui.stdout();
    out.spans(&[(style::HEADING, &heading)])?;
    bundles::sender(ui, &mut out, verdict)?;
    bundles::recipient(&mut out, verdict)?;
    out.field(&t!("field-id"), &one_line(verdict.id.as_deref().unwrap_or_default(), 64))?;
    out.finish()
}
