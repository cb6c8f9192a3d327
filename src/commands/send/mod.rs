mod host;

use baton_app::{App, AppError, OpenSession};
use baton_bundle::EncryptedCopy;
use baton_inbox::{self, Packing, PreparedSend, SendInput, SendReceipt};

use crate::Context;
use crate::args::{PackingArgs, SessionArg};
use crate::language::t;
use crate::ui::{Output, ask, drafts, parcels, style, to_json};

/// Send a session to a teammate's git inbox, or to a linked host
///
/// It shows who will get it and what leaves, and asks. The session and its uncommitted work go as a
/// bundle that is redacted, signed, and encrypted to the recipient, who runs `baton inbox` at any later
/// time. Trust them first, with `baton trust add gh:LOGIN`.
///
/// SESSION may also be an OpenCode share link of your own, which goes in opencode-handoff's format.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// A contact, gh:LOGIN, or a linked host
    #[arg(long, alias = "for", value_name = "WHO")]
    to: String,

    #[command(flatten)]
    packing: PackingArgs,

    /// Print the exact content, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Send without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, settings: _, .. }, ui, .. } = context;
    if !args.dry_run {
        context.app.refuse_inside_agent("send")?;
    }
    let mut parcel = match what(context, args)? {
        SendInput::Session(packing) => {
            let parcel = |include| {
                prepare(context, &args.to, SendInput::Session(Packing { include, ..packing.clone() }))
            };
            super::including::pack(context, &packing.include, !args.yes && !args.dry_run, parcel, |it| {
                it.draft()?.manifest.code.as_ref()
            })?
        }
        ready_made => prepare(context, &args.to, ready_made)?,
    };
    ui.warn(&parcels::warnings(&parcel));
    if args.dry_run {
        return preview(context, &parcel);
    }
    if !context.json || !args.yes {
        let mut out = if context.json { ui.stderr() } else { ui.stdout() };
        print(&mut out, &t!("send-heading"), &parcel)?;
        out.finish()?;
    }
    if !args.yes && !ask::confirm(&t!("send-question", name = parcel.recipient()), "--yes")? {
        return Err(AppError::declined(&t!("nothing-sent")));
    }
    let sent = deliver(context, &mut parcel)?;
    if context.json {
        ui.print_json(&parcels::to_json(&parcel, Some(&sent)))?;
    } else {
        let mut out = ui.stdout();
        out.spans(&[(style::HEADING, &t!("sent", name = parcel.recipient(), earlier = sent.was_there()))])?;
        out.finish()?;
    }
    Ok(sent.finish(env)?)
}

pub fn prepare<'a>(context: &'a Context, to: &str, what: SendInput) -> Result<PreparedSend<'a>, AppError> {
    PreparedSend::new(&context.app.env, &context.app.settings, to, host::named(context, to)?, what).map_err(
        |error| match error {
            baton_inbox::Error::Identity(baton_identity::Error::NoContact { .. }) => {
                host::suggest(context, error.into())
            }
            other => other.into(),
        },
    )
}

pub fn deliver(context: &Context, parcel: &mut PreparedSend<'_>) -> Result<SendReceipt, AppError> {
    parcel.send(&mut |wanted| ask::unlock(&context.app.env, wanted), |to, draft, identity| {
        host::deliver(context, to, draft, identity)
    })
}

fn what(context: &Context, args: &Args) -> Result<SendInput, AppError> {
    let ready_made = match args.session.url() {
        Some(url) => SendInput::Link(url.to_owned()),
        None => match args.session.open(context) {
            Err(error) => SendInput::Sealed(Box::new(sealed(context, args, error)?)),
            Ok(OpenSession { bundle: Some(bundle), .. }) => SendInput::Bundle(Box::new(bundle)),
            Ok(OpenSession { source, .. }) => {
                let (note, directory) = (args.packing.note.clone(), args.packing.cwd.clone());
                return Ok(SendInput::Session(Packing {
                    source: Box::new(source),
                    note,
                    with_code: !args.packing.no_code,
                    include: args.packing.include.clone(),
                    directory,
                }));
            }
        },
    };
    if args.packing != PackingArgs::default() {
        return Err(AppError::usage(t!("flags-need-a-session")));
    }
    Ok(ready_made)
}

/// A file that cannot be opened may be one that the user packed for a contact. If not, the usual hints do
/// not help, since they are for whoever receives a bundle.
fn sealed(context: &Context, args: &Args, error: AppError) -> Result<EncryptedCopy, AppError> {
    let env = &context.app.env;
    let Some(path) = args.session.bundle_path(context) else {
        let is_file = args.session.reference().is_some_and(|name| env.resolve(name.as_ref()).is_file());
        return Err(if is_file { error.hint(t!("hint-plain-file")) } else { error });
    };
    EncryptedCopy::recall(env, &path)?.ok_or_else(|| error.without_hints().hint(t!("hint-send-the-session")))
}

fn preview(context: &Context, parcel: &PreparedSend<'_>) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let contents = parcel.draft().map(|draft| draft.contents(env)).transpose()?.unwrap_or_default();
    let mut out = if context.json { ui.stdout() } else { ui.paged(env) };
    if context.json {
        drafts::print_json(&mut out, &to_json(&parcels::to_json(parcel, None))?, &contents)?;
    } else {
        print(&mut out, &t!("send-dry-heading"), parcel)?;
        drafts::print_contents(&mut out, &contents)?;
    }
    Ok(out.finish()?)
}

fn print(out: &mut Output, heading: &str, parcel: &PreparedSend<'_>) -> std::io::Result<()> {
    out.spans(&[(style::HEADING, heading), (style::PLAIN, &parcels::title(parcel))])?;
    parcels::fields(parcel).iter().try_for_each(|(name, lines)| out.fields(name, lines))
}
