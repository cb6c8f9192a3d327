use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use baton_handoff::bundle::{Draft, Order};
use baton_handoff::identity::{self, Contact, Contacts, Identity, Lock};
use baton_handoff::record::Additions;
use baton_session::text::{count, one_line};
use indicatif::DecimalBytes;
use serde_json::json;

use crate::Context;
use crate::args::SessionArg;
use crate::error::{CliError, Kind};
use crate::ui::{Output, ask, sessions, style, to_json};

/// Write a session and its uncommitted work as one signed file
///
/// The file holds the redacted session, a summary for people, and your unpushed commits, changes and
/// untracked files. A file or commit with a secret in it is left out and named. Your repository is
/// only read. Whoever gets it runs `baton resume FILE --apply`, in any agent.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// The file to write, such as fix.baton
    #[arg(long, short, value_name = "FILE", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Encrypt it to this contact, and name them as its recipient
    #[arg(long = "for", value_name = "NAME")]
    recipient: Option<String>,

    /// Encrypt it with a passphrase, which is asked for or taken from BATON_PASSPHRASE
    #[arg(long, conflicts_with = "recipient")]
    passphrase: bool,

    /// A few words for the receiver
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,

    /// Leave out the code, and all facts about the repository
    #[arg(long)]
    no_code: bool,

    /// Take the code from this directory, rather than the session's own
    #[arg(long, value_name = "DIR", conflicts_with = "no_code")]
    cwd: Option<PathBuf>,

    /// Print the exact content, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// A decision, as "WHAT because WHY"; repeat it for several
    #[arg(long = "decision", value_name = "TEXT", help_heading = "For handoff.json")]
    decisions: Vec<String>,

    /// What stands in the way; repeat it for several
    #[arg(long = "blocker", value_name = "TEXT", help_heading = "For handoff.json")]
    blockers: Vec<String>,

    /// What to do next
    #[arg(long, visible_alias = "next", value_name = "TEXT", help_heading = "For handoff.json")]
    next_action: Option<String>,

    /// A JSON file with decisions, blockers and next_action
    #[arg(long, value_name = "FILE", help_heading = "For handoff.json")]
    additions: Option<PathBuf>,
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    let Context { env, ui, settings, .. } = context;
    let output = args.output.as_ref().map(|path| env.resolve(path)).filter(|_| !args.dry_run);
    if let Some(path) = &output {
        super::refuse_inside_agent(context, "pack")?;
        Draft::check_destination(path)?;
    }
    if let Some(path) = args.session.bundle_path(env) {
        let error = CliError::usage(format!("{} is a bundle already", path.display()));
        return Err(error.hint("send it as it is, or resume it and pack the new session"));
    }
    let (source, recipient, additions) =
        (args.session.resolve(env, None)?, recipient(context, args)?, additions(context, args)?);
    let passphrase = (args.passphrase && output.is_some()).then(|| ask::new_passphrase(env)).transpose()?;
    let identity = if args.dry_run {
        Identity::existing(env, settings)?
    } else {
        Some(Identity::load_or_create(env, settings)?)
    };
    let file_name =
        args.output.as_deref().and_then(Path::file_name).map_or("FILE".into(), |name| name.to_string_lossy());
    let order = Order {
        sender: identity.as_ref().map(Identity::card),
        recipient: recipient.as_ref(),
        note: args.note.clone(),
        additions,
        with_code: !args.no_code,
        directory: args.cwd.clone(),
        file_name: &file_name,
    };
    crate::interruption::clean_up_on_signal()?;
    let draft = Draft::new(env, &source, order)?;
    ui.warn(&draft.warnings);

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
            .or(recipient.is_some().then_some(Lock::Cards(&cards)));
        bytes = Some(draft.write(env, identity, lock, path, &mut |wanted| ask::unlock(env, wanted))?);
    }
    let contents = if args.dry_run { draft.contents(env)? } else { Vec::new() };
    if context.json {
        let report = to_json(&json!({
            "id": draft.manifest.id,
            "path": output,
            "bytes": bytes,
            "dry_run": args.dry_run,
            "encrypted": args.passphrase || recipient.is_some(),
            "redactions": draft.manifest.contents.redactions,
            "session": draft.session,
            "manifest": draft.manifest,
            "warnings": draft.warnings,
        }))?;
        print_json(&mut out, &report, &contents)?;
    } else if let Some((path, bytes)) = output.zip(bytes) {
        out.spans(&[
            (style::HEADING, "Wrote "),
            (style::PLAIN, &format!("{} ({})", ui.tilde(&path.to_string_lossy()), DecimalBytes(bytes))),
        ])?;
    } else {
        for (name, path) in &contents {
            out.spans(&[(style::HEADING, &format!("\n==> {name} <=="))])?;
            each_line(path, &mut |line| out.line(line.trim_end_matches('\n')))?;
        }
    }
    Ok(out.finish()?)
}

fn recipient(context: &Context, args: &Args) -> Result<Option<Contact>, CliError> {
    let Some(name) = &args.recipient else { return Ok(None) };
    let unknown = || {
        CliError::from(identity::Error::NoContact { name: name.clone() })
            .hint("add them with `baton trust add NAME CARD`")
    };
    Ok(Some(Contacts::load(&context.env)?.named(name).cloned().ok_or_else(unknown)?))
}

fn additions(context: &Context, args: &Args) -> Result<Additions, CliError> {
    let from_file = args.additions.as_ref().map(|path| Additions::from_file(&context.env.resolve(path)));
    let mut additions =
        from_file.transpose().map_err(|error| CliError::of(Kind::Failed, &error))?.unwrap_or_default();
    args.decisions.iter().for_each(|text| additions.add_decision(text));
    args.blockers.iter().for_each(|text| additions.add_blocker(text));
    args.next_action.iter().for_each(|text| additions.set_next_action(text));
    Ok(additions)
}

fn print_summary(out: &mut Output, draft: &Draft, args: &Args) -> io::Result<()> {
    let (manifest, verb) = (&draft.manifest, if args.dry_run { "Would pack: " } else { "Packing: " });
    out.spans(&[(style::HEADING, verb), (style::PLAIN, &sessions::label(&draft.session))])?;
    out.field("from", &draft.session.reference())?;
    out.field("session", &manifest.contents.carried())?;
    let images = if manifest.contents.images > 0 { "; images are not searched for them" } else { "" };
    out.field("redacted", &format!("{}{images}", count(manifest.contents.redactions, "secret")))?;
    let left_out = manifest.contents.left_out();
    if !left_out.is_empty() {
        out.field("left out", &left_out)?;
    }
    out.fields(
        "code",
        &manifest.code.as_ref().map_or_else(|| vec!["none".to_owned()], |code| code.summary()),
    )?;
    if let Some(note) = &draft.note {
        out.field("note", &one_line(note, 200))?;
    }
    let readers = match &manifest.recipient {
        Some(recipient) => format!("{} alone ({})", recipient.name, recipient.fingerprint),
        None if args.passphrase => "anyone with the passphrase".to_owned(),
        None => "anyone who has the file; --for NAME encrypts it".to_owned(),
    };
    out.field("for", &readers)
}

/// The content is added to the report piece by piece, since it may be larger than memory.
fn print_json(out: &mut Output, report: &str, contents: &[(String, PathBuf)]) -> Result<(), CliError> {
    out.json(report.strip_suffix('}').unwrap_or(report))?;
    for (index, (name, path)) in contents.iter().enumerate() {
        out.json(&format!("{}{}:\"", if index == 0 { ",\"content\":{" } else { "," }, to_json(name)?))?;
        each_line(path, &mut |line| {
            to_json(&line).and_then(|quoted| out.json(&quoted[1..quoted.len() - 1]))
        })?;
        out.json(if index + 1 == contents.len() { "\"}" } else { "\"" })?;
    }
    Ok(out.line("}")?)
}

fn each_line(path: &Path, visit: &mut dyn FnMut(&str) -> io::Result<()>) -> Result<(), CliError> {
    let unreadable = || baton_state::Error::io("read", path);
    let (mut file, mut line) = (BufReader::new(File::open(path).map_err(unreadable())?), Vec::new());
    while file.read_until(b'\n', &mut line).map_err(unreadable())? > 0 {
        visit(&String::from_utf8_lossy(&line))?;
        line.clear();
    }
    Ok(())
}
