use std::path::PathBuf;

use baton_app::AppError;
use baton_app::share::{Encryption, PackAdditions, PackRequest};
use indicatif::DecimalBytes;

use crate::Context;
use crate::args::{PackingArgs, SessionArg};
use crate::language::{say, t};
use crate::ui::{ask, preview, style};

/// Write a session and its uncommitted work as one signed file
///
/// The file holds the redacted session, a summary for people, and your unpushed commits, changes and
/// untracked files. A file or commit that adds a secret is left out and named, unless you include it.
/// Your repository is only read. Whoever gets the file runs `baton resume FILE --apply`, in any agent.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// The file to write, such as ../fix.baton
    #[arg(long, short, value_name = "FILE", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Encrypt it to this contact, and name them as its recipient
    #[arg(long = "for", alias = "to", value_name = "NAME")]
    recipient: Option<String>,

    /// Encrypt it with a passphrase, which is asked for or taken from BATON_PASSPHRASE
    #[arg(long, conflicts_with = "recipient")]
    passphrase: bool,

    #[command(flatten)]
    packing: PackingArgs,

    /// Print the exact content, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// A decision, as "WHAT because WHY"; repeat it for several
    #[arg(long = "decision", value_name = "TEXT", help_heading = "For the note and handoff.json")]
    decisions: Vec<String>,

    /// What stands in the way; repeat it for several
    #[arg(long = "blocker", value_name = "TEXT", help_heading = "For the note and handoff.json")]
    blockers: Vec<String>,

    /// What to do next
    #[arg(long, visible_alias = "next", value_name = "TEXT", help_heading = "For the note and handoff.json")]
    next_action: Option<String>,

    /// A JSON file with decisions, blockers and next_action
    #[arg(long, value_name = "FILE", help_heading = "For the note and handoff.json")]
    additions: Option<PathBuf>,
}

impl Args {
    fn request(&self) -> PackRequest {
        PackRequest {
            session: self.session.reference().map(str::to_owned),
            output: self.output.clone(),
            encryption: match &self.recipient {
                Some(name) => Encryption::ToContact(name.clone()),
                None if self.passphrase => Encryption::Passphrase,
                None => Encryption::None,
            },
            packing: self.packing.options(),
            additions: PackAdditions {
                file: self.additions.clone(),
                decisions: self.decisions.clone(),
                blockers: self.blockers.clone(),
                next_action: self.next_action.clone(),
            },
            dry_run: self.dry_run,
        }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    let plan = app.plan_pack(args.request(), context, || ask::new_passphrase(&app.env))?;
    let shown = plan.preview();
    preview::print_warnings(ui, &shown);
    let mut out = if args.dry_run && !context.json { ui.paged(&app.env) } else { ui.stdout() };
    if !context.json {
        preview::print(&mut out, &t!("pack-heading", dry = args.dry_run), &shown)?;
        out.flush()?;
    }
    let report = app.run_pack(&plan, context)?;
    let contents = if args.dry_run { plan.contents()? } else { Vec::new() };
    if context.json {
        preview::print_json(&mut out, &report, &contents)?;
    } else if let Some((path, bytes)) = report.path.zip(report.bytes) {
        let file = format!("{} ({})", ui.tilde(&path), DecimalBytes(bytes));
        out.spans(&[(style::HEADING, &t!("wrote")), (style::PLAIN, &file)])?;
        out.flush()?;
        report.hint.iter().for_each(|hint| ui.hint(&say(hint)));
    } else {
        preview::print_contents(&mut out, &contents)?;
    }
    Ok(out.finish()?)
}
