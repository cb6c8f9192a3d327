use std::io;
use std::path::PathBuf;

use baton_app::AppError;
use baton_app::share::{FileTransfers, OfferFile};
use baton_remote::files::{Direction, Transfer, TransferState};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::Context;
use crate::ui::{Output, style};

/// How much of an id is shown.
const ID_DIGITS: usize = 12;

/// Offer a file to a session or a linked host, and accept what was offered
///
/// Nothing is downloaded until it is accepted. It is then checked against its hash, and put in a
/// folder of baton's own. With no command, this lists the transfers.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// Act as this session on this host, and see only that session's transfers
    #[arg(long, global = true, value_name = "SESSION")]
    session: Option<String>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the transfers in both directions, newest first
    List,
    /// Offer a copy of a regular file of up to 1 GiB, as it is now
    Send {
        path: PathBuf,

        /// A linked host, or a session from `baton live`
        #[arg(long, value_name = "WHO")]
        to: String,

        /// Send it even if it holds a secret
        #[arg(long)]
        allow_secrets: bool,
    },
    /// Download a file, or go on with a download that was cut off
    Accept {
        /// A transfer's id, the first characters of that id, or the file's name
        id: String,
    },
    /// Withdraw or decline an offer, or delete a file that was accepted
    Cancel {
        /// A transfer's id, the first characters of that id, or the file's name
        id: String,
        /// Delete an accepted file without being asked
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let files = context.app.file_transfers(args.session.as_deref())?;
    let transfer = match &args.action {
        None | Some(Action::List) => return list(context, &files),
        Some(Action::Send { path, to, allow_secrets }) => offer(
            context,
            &files,
            &OfferFile { path: path.clone(), to: to.clone(), allow_secrets: *allow_secrets },
        )?,
        Some(Action::Accept { id }) => accept(&files, id)?,
        Some(Action::Cancel { id, yes }) => files.cancel(id, *yes, context)?,
    };
    if context.json {
        return Ok(context.ui.print_json(&transfer)?);
    }
    print_all(context, &files, &[transfer])
}

fn offer(context: &Context, files: &FileTransfers<'_>, request: &OfferFile) -> Result<Transfer, AppError> {
    let offered = files.offer(request, context)?;
    context.ui.warn(&offered.warnings);
    if offered.transfer.queued {
        context.ui.note("The host is offline. The offer waits in the outbox for up to 7 days.");
    }
    if !offered.warnings.is_empty() || offered.transfer.queued {
        context.ui.hint(&format!("`baton files cancel {}` withdraws the offer", short(&offered.transfer.id)));
    }
    Ok(offered.transfer)
}

fn accept(files: &FileTransfers<'_>, id: &str) -> Result<Transfer, AppError> {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let template = "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}";
    ProgressStyle::with_template(template).into_iter().for_each(|style| bar.set_style(style));
    files.accept(id, |arrived, size| {
        bar.update(|state| {
            state.set_len(size);
            state.set_pos(arrived);
        });
    })
}

fn list(context: &Context, files: &FileTransfers<'_>) -> Result<(), AppError> {
    let list = files.list()?;
    if context.json {
        return Ok(context.ui.print_json(&list)?);
    }
    if list.transfers.is_empty() {
        context.ui.note("No files have been offered.");
    }
    print_all(context, files, &list.transfers)?;
    let is_waiting =
        |each: &&Transfer| each.state == TransferState::Offered && each.direction == Direction::Incoming;
    if let Some(waiting) = list.transfers.iter().find(is_waiting) {
        context.ui.hint(&format!("`baton files accept {}` downloads {}", short(&waiting.id), waiting.name));
    }
    Ok(())
}

fn print_all(context: &Context, files: &FileTransfers<'_>, transfers: &[Transfer]) -> Result<(), AppError> {
    let names = files.host_names()?;
    let name_of = |id: &str| names.get(id).map_or(short(id), String::as_str).to_owned();
    let mut out = context.ui.stdout();
    for transfer in transfers {
        print(context, &mut out, transfer, transfer.host_id.as_deref().map(name_of))?;
    }
    Ok(out.finish()?)
}

fn print(context: &Context, out: &mut Output, transfer: &Transfer, host: Option<String>) -> io::Result<()> {
    let state = match (transfer.state, transfer.received) {
        (TransferState::Offered, Some(bytes)) => {
            format!("{}% here", bytes.saturating_mul(100) / transfer.size.max(1))
        }
        (TransferState::Offered, None) if transfer.queued => "queued".to_owned(),
        (TransferState::Offered, None) => "offered".to_owned(),
        (TransferState::Verified, _) => "verified".to_owned(),
        (TransferState::Cancelled, _) => "cancelled".to_owned(),
        (TransferState::Failed, _) => "failed".to_owned(),
    };
    let (word, session) = match transfer.direction {
        Direction::Incoming => ("from", &transfer.sender),
        Direction::Outgoing => ("to", &transfer.recipient),
    };
    let other = match (session, host) {
        (Some(session), Some(host)) => format!("{session} on {host}"),
        (session, host) => session.clone().or(host).unwrap_or_else(|| "a terminal".to_owned()),
    };
    out.spans(&[
        (style::ID, short(&transfer.id)),
        (style::ACCENT, &format!("  {state:9}  ")),
        (style::PLAIN, &transfer.name),
        (style::DIM, &format!("  {}, {word} {other}", DecimalBytes(transfer.size))),
    ])?;
    transfer.path.iter().try_for_each(|path| out.line(&format!("  {}", context.ui.path(path))))
}

fn short(id: &str) -> &str {
    id.get(..ID_DIGITS).unwrap_or(id)
}
