use std::io;
use std::path::{Path, PathBuf};

use baton_app::{App, AppError, ErrorCode};
use baton_bundle::handoff_json::Additions;
use baton_bundle::{Draft, EncryptedCopy, PackOptions, Recipient};
use baton_identity::{Contact, Contacts, Identity, Lock};
use baton_state::Env;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::Context;
use crate::args::{PackingArgs, SessionArg};
use crate::language::t;
use crate::ui::{Output, ask, drafts, sessions, style, to_json};

/// Write a session and its uncommitted work as one signed file
///
/// The file holds the redacted session, a summary for people, and your unpushed commits, changes and
/// untracked files. A file or commit that adds a secret is left out and named, unless you include it.
/// Your repository is only read. Whoever gets it runs `baton resume FILE --apply`, in any agent.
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

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    if args.output.as_deref() == Some(Path::new("-")) {
        return Err(AppError::usage(t!("pack-needs-a-file")).hint(t!("hint-other-name")));
    }
    let output = args.output.as_ref().map(|path| env.resolve(path)).filter(|_| !args.dry_run);
    if let Some(path) = &output {
        context.app.refuse_inside_agent("pack")?;
        Draft::check_destination(path)?;
    }
    if args.session.is_received() {
        return Err(baton_inbox::Error::Forwarding.into());
    }
    if let Some(path) = args.session.bundle_path(context) {
        let error = AppError::usage(t!("bundle-already", path = path.display()));
        return Err(error.hint(t!("hint-bundle-already")));
    }
    let (source, recipient, additions) =
        (args.session.resolve(context)?, recipient(context, args)?, additions(context, args)?);
    let passphrase = (args.passphrase && output.is_some()).then(|| ask::new_passphrase(env)).transpose()?;
    let identity = if args.dry_run {
        Identity::existing(env, settings)?
    } else {
        Some(Identity::load_or_create(env, settings)?)
    };
    let file_name =
        args.output.as_deref().and_then(Path::file_name).map_or("FILE".into(), |name| name.to_string_lossy());
    let draft = |include| {
        let order = PackOptions {
            sender: identity.as_ref().map(Identity::card),
            recipient: recipient.first(),
            note: args.packing.note.clone(),
            additions: additions.clone(),
            with_code: !args.packing.no_code,
            include,
            directory: args.packing.cwd.clone(),
            file_name: &file_name,
        };
        Ok(Draft::new(env, &source, order)?)
    };
    let mut draft = super::including::pack(context, &args.packing.include, !args.dry_run, draft, |it| {
        it.manifest.code.as_ref()
    })?;
    draft.manifest.recipient = Recipient::of(&recipient);
    ui.warn(&drafts::warnings(&draft));

    let mut out = if args.dry_run && !context.json { ui.paged(env) } else { ui.stdout() };
    if !context.json {
        print_summary(&mut out, &draft, args)?;
    }
    let mut bytes = None;
    if let Some((path, identity)) = output.as_ref().zip(identity.as_ref()) {
        out.flush()?;
        let cards: Vec<_> = recipient.iter().map(|contact| &contact.card).collect();
        let lock = passphrase
            .as_deref()
            .map(Lock::Passphrase)
            .or(args.recipient.is_some().then_some(Lock::Cards(&cards)));
        bytes = Some(draft.write(env, identity, lock, path, &mut |wanted| ask::unlock(env, wanted))?);
        if args.recipient.is_some() {
            EncryptedCopy::remember(env, &draft, path)?;
        }
    }
    let contents = if args.dry_run { draft.contents(env)? } else { Vec::new() };
    if context.json {
        let report = to_json(&json!({
            "id": draft.manifest.id,
            "path": output.as_deref().map(Path::to_string_lossy),
            "bytes": bytes,
            "dry_run": args.dry_run,
            "encrypted": args.passphrase || args.recipient.is_some(),
            "redactions": draft.manifest.contents.redactions,
            "session": draft.session,
            "manifest": draft.manifest,
            "warnings": drafts::json_warnings(&draft),
        }))?;
        drafts::print_json(&mut out, &report, &contents)?;
    } else if let Some((path, bytes)) = output.zip(bytes) {
        out.spans(&[
            (style::HEADING, &t!("wrote")),
            (style::PLAIN, &format!("{} ({})", ui.path(&path), DecimalBytes(bytes))),
        ])?;
        if draft.manifest.code.is_some() && is_in_repository(&context.app.env, &path) {
            out.flush()?;
            ui.hint(&t!("hint-inside-repository"));
        }
    } else {
        drafts::print_contents(&mut out, &contents)?;
    }
    Ok(out.finish()?)
}

fn is_in_repository(env: &Env, path: &Path) -> bool {
    let real = path.canonicalize().ok().zip(env.project_root().canonicalize().ok());
    real.is_some_and(|(path, root)| path.starts_with(&root) && root.join(".git").exists())
}

/// Those of their keys that can be encrypted to.
fn recipient(context: &Context, args: &Args) -> Result<Vec<Contact>, AppError> {
    let Some(name) = &args.recipient else { return Ok(Vec::new()) };
    Ok(Contacts::load(&context.app.env)?.recipient(name)?)
}

fn additions(context: &Context, args: &Args) -> Result<Additions, AppError> {
    let from_file = args.additions.as_ref().map(|path| Additions::from_file(&context.app.env.resolve(path)));
    let mut additions =
        from_file.transpose().map_err(|error| AppError::of(ErrorCode::Failed, &error))?.unwrap_or_default();
    args.decisions.iter().for_each(|text| additions.add_decision(text));
    args.blockers.iter().for_each(|text| additions.add_blocker(text));
    args.next_action.iter().for_each(|text| additions.set_next_action(text));
    Ok(additions)
}

fn print_summary(out: &mut Output, draft: &Draft, args: &Args) -> io::Result<()> {
    out.spans(&[
        (style::HEADING, &t!("pack-heading", dry = args.dry_run)),
        (style::PLAIN, &sessions::label(&draft.session)),
    ])?;
    drafts::fields(draft).iter().try_for_each(|(name, lines)| out.fields(name, lines))?;
    let readers = match &draft.manifest.recipient {
        Some(recipient) => t!("for-one", name = recipient.name, fingerprint = recipient.fingerprint),
        None if args.passphrase => t!("for-passphrase"),
        None => t!("for-anyone"),
    };
    out.field(&t!("field-for"), &readers)
}
