use std::io;
use std::path::PathBuf;

use baton_app::{AppError, ErrorCode};
use baton_live::Client;
use baton_live::protocol::SessionAddress;
use baton_remote::files::{Direction, Files, OfferRecipient, Transfer, TransferState};
use baton_state::Database;
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::{daemon, remote};
use crate::Context;
use crate::ui::{Output, ask, style};

/// So much of an id is shown, and any unique start of one is taken.
const ID_DIGITS: usize = 12;

/// Offer a file to a session or a linked host, and accept what was offered
///
/// Nothing is downloaded until it is accepted. It is then checked against its hash, and put in a
/// folder of baton's own. With no command, this lists the transfers.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// Act as this session of this machine, which has only its own transfers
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
        /// A transfer's id, a unique start of one, or its file's name
        id: String,
    },
    /// Withdraw or decline an offer, or delete a file that was accepted
    Cancel {
        /// A transfer's id, a unique start of one, or its file's name
        id: String,
        /// Delete an accepted file without being asked
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (client, ui) = (daemon::client(context)?, &context.ui);
    let session = match args.session.as_deref().map(|named| locate(context, &client, named)).transpose()? {
        Some(SessionAddress { host_id: Some(_), .. }) => {
            return Err(AppError::usage("--session is one of this machine's"));
        }
        place => place.map(|place| place.who),
    };
    let files = Files::new(&context.app.env, &client, session);
    let transfer = match &args.action {
        None | Some(Action::List) => return list(context, &files.list()?),
        Some(Action::Send { path, to, allow_secrets }) => {
            context
                .app
                .refuse_inside_agent("files send")
                .map_err(|error| error.hint("an agent has the `send_file` tool for this"))?;
            let mut has_secret = false;
            let mut allows = |finding: &str| {
                has_secret = true;
                *allow_secrets
                    || ask::confirm(&format!("{finding}. Send it all the same?"), "--allow-secrets")
                        .unwrap_or(false)
            };
            let offered = match files.offer(path, recipient(context, &client, to)?, None, &mut allows) {
                Err(error) if has_secret && !allow_secrets && !ask::is_possible() => {
                    return Err(AppError::from(error)
                        .without_hints()
                        .hint("files are sent as they are; --allow-secrets sends it all the same"));
                }
                offered => offered?,
            };
            ui.warn(&offered.warnings);
            if !offered.warnings.is_empty() {
                ui.hint(&format!("`baton files cancel {}` withdraws the offer", short(&offered.transfer.id)));
            }
            offered.transfer
        }
        Some(Action::Accept { id }) => {
            let Transfer { id, size, .. } = find(&files, id)?;
            let bar = ProgressBar::new(size).with_finish(ProgressFinish::AndClear);
            let template = "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}";
            ProgressStyle::with_template(template).into_iter().for_each(|style| bar.set_style(style));
            files.accept(&id, &mut move |bytes| bar.set_position(bytes))?
        }
        Some(Action::Cancel { id, yes }) => {
            let Transfer { id, name, path, .. } = find(&files, id)?;
            let question = format!("{name} was accepted, and its sender may have no copy. Delete it?");
            if path.is_some_and(|path| path.exists()) && !yes && !ask::confirm(&question, "--yes")? {
                return Err(AppError::declined("the file is kept"));
            }
            files.cancel(&id)?
        }
    };
    if context.json {
        return Ok(ui.print_json(&transfer)?);
    }
    print_all(context, &[transfer])
}

fn list(context: &Context, transfers: &[Transfer]) -> Result<(), AppError> {
    if context.json {
        return Ok(context.ui.print_json(&json!({ "transfers": transfers }))?);
    }
    if transfers.is_empty() {
        context.ui.note("No files have been offered.");
    }
    print_all(context, transfers)?;
    let is_waiting =
        |each: &&Transfer| each.state == TransferState::Offered && each.direction == Direction::Incoming;
    if let Some(waiting) = transfers.iter().find(is_waiting) {
        context.ui.hint(&format!("`baton files accept {}` downloads {}", short(&waiting.id), waiting.name));
    }
    Ok(())
}

fn locate(context: &Context, client: &Client, named: &str) -> Result<SessionAddress, AppError> {
    daemon::with_session(context, client, named, |target| client.locate(None, target))
}

/// A host chooses its own name, so one that a session answers to as well means neither.
fn recipient(context: &Context, client: &Client, named: &str) -> Result<OfferRecipient, AppError> {
    match (remote::linked_host(context, named)?, locate(context, client, named)) {
        (Some(host), Ok(place)) if host.id != named => {
            Err(AppError::new(ErrorCode::Ambiguous, format!("{named:?} is both a host and a session"))
                .hint(format!("write {} or {}", host.id, place.exact_reference())))
        }
        (Some(host), _) => Ok(OfferRecipient { host_id: Some(host.id), session: None }),
        (None, Err(error)) if error.is_not_found() => {
            Err(AppError::new(ErrorCode::NotFound, format!("no session or linked host matches {named:?}"))
                .hint("`baton live` shows the running sessions, and `baton peers` the hosts"))
        }
        (None, place) => {
            place.map(|SessionAddress { who, host_id }| OfferRecipient { host_id, session: Some(who) })
        }
    }
}

fn find(files: &Files<'_>, start: &str) -> Result<Transfer, AppError> {
    let mut found = files.list()?;
    // A sender chooses the name, so it never wins over an id.
    let is_id = |each: &Transfer| !start.is_empty() && each.id.starts_with(start);
    let is_by_id = found.iter().any(is_id);
    found.retain(|each| if is_by_id { is_id(each) } else { each.name == start });
    if found.len() > 1 {
        let error =
            AppError::new(ErrorCode::Ambiguous, format!("{start:?} matches {} transfers", found.len()));
        return Err(error.hint("give more of the id; `baton files --json` has it whole"));
    }
    found.pop().ok_or_else(|| {
        AppError::new(ErrorCode::NotFound, format!("no transfer matches {start:?}"))
            .hint("`baton files` shows them")
    })
}

fn print_all(context: &Context, transfers: &[Transfer]) -> Result<(), AppError> {
    let hosts = Database::open_existing(&context.app.env)?.map(|database| database.hosts()).transpose()?;
    let mut out = context.ui.stdout();
    for transfer in transfers {
        let name_of = |id: &str| {
            hosts.iter().flatten().find(|host| host.id == id).map_or(short(id), |host| &host.name).to_owned()
        };
        print(context, &mut out, transfer, transfer.host_id.as_deref().map(name_of))?;
    }
    Ok(out.finish()?)
}

fn print(context: &Context, out: &mut Output, transfer: &Transfer, host: Option<String>) -> io::Result<()> {
    let state = match (transfer.state, transfer.received) {
        (TransferState::Offered, Some(bytes)) => {
            format!("{}% here", bytes.saturating_mul(100) / transfer.size.max(1))
        }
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
