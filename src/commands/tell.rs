use std::io::{self, Read};
use std::time::{Duration, Instant};

use baton_app::{AppError, ErrorCode};
use baton_live::protocol::{MAX_TEXT, MessageState, Receipt};
use baton_session::text::{count, decode};
use serde_json::json;

use super::daemon;
use crate::Context;
use crate::args::refuse_detached_value;
use crate::ui::{Output, style};

/// Far more than is kept, so that a secret at the cut is still whole when it is redacted.
const MAX_INPUT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(50);
/// A person is told how the first push went, such as that the session is closed, if that is known so soon.
const FIRST_TRY: Duration = Duration::from_millis(500);

/// Send a message to a session
///
/// It is stored first, and then wakes the session if its agent allows that. Otherwise it waits for
/// the next turn, or for a closed session to be opened. The model gets it as untrusted data, redacted.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// An id, a unique start or end of one, AGENT:ID, or a name from `baton live`
    #[arg(required_unless_present = "status")]
    session: Option<String>,

    /// The message, or - to read it from standard input
    #[arg(required_unless_present = "status")]
    text: Vec<String>,

    /// The id of the message that this answers
    #[arg(long, value_name = "ID")]
    reply_to: Option<String>,

    /// Wait until the session has seen it, and fail if it has not in this time [default: 30]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true, default_missing_value = "30")]
    wait: Option<u64>,

    /// Send nothing, and say what became of the latest messages from a terminal, or of this one
    #[arg(long, value_name = "ID", conflicts_with_all = ["session", "reply_to", "wait"])]
    status: Option<Option<String>>,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    refuse_detached_value("--wait", |word| word.parse::<u64>().is_ok())?;
    let (client, ui) = (daemon::client(context)?, &context.ui);
    let mut out = ui.stdout();
    if let Some(id) = &args.status {
        let receipts = client.receipts(None, id.as_deref())?;
        if let Some(id) = id.as_ref().filter(|_| receipts.is_empty()) {
            return Err(AppError::new(
                ErrorCode::NotFound,
                format!("no message from a terminal has the id {id:?}"),
            ));
        }
        if context.json {
            return Ok(ui.print_json(&json!({ "messages": receipts }))?);
        }
        if receipts.is_empty() {
            ui.note("No message has been sent from a terminal lately.");
        }
        for receipt in &receipts {
            out.styled(style::DIM, &format!("{:10}  ", ui.age(Some(receipt.at))))?;
            print(&mut out, receipt)?;
        }
        return Ok(out.finish()?);
    }
    // It would have no sender, and so none of the limits that end an exchange between agents.
    context
        .app
        .refuse_inside_agent("tell")
        .map_err(|error| error.hint("an agent has the `send` tool for this"))?;
    let (text, named) = (text(args)?, args.session.as_deref().unwrap_or_default());
    let mut receipt = daemon::with_session(context, &client, named, |to| {
        client.send(None, to, &text, args.reply_to.as_deref())
    })?;
    let began = Instant::now();
    let is_open = |receipt: &Receipt| match args.wait {
        Some(seconds) => {
            began.elapsed().as_secs() < seconds
                && !matches!(receipt.state, MessageState::Seen | MessageState::Failed)
        }
        None if context.json || ui.width().is_none() => false,
        None => {
            began.elapsed() < FIRST_TRY && receipt.state == MessageState::Queued && receipt.detail.is_none()
        }
    };
    while is_open(&receipt) {
        std::thread::sleep(POLL);
        receipt = client.receipts(None, Some(&receipt.id))?.pop().unwrap_or(receipt);
    }
    let redacted =
        (receipt.redactions > 0).then(|| format!("{} redacted", count(receipt.redactions, "secret")));
    let cut = receipt.was_cut.then(|| format!("the text was cut to {} KiB", MAX_TEXT >> 10));
    ui.warn(&redacted.into_iter().chain(cut).collect::<Vec<_>>());
    if context.json {
        ui.print_json(&receipt)?;
    } else {
        print(&mut out, &receipt)?;
        out.finish()?;
    }
    if receipt.state == MessageState::Failed {
        return Err(AppError::new(ErrorCode::Failed, "the message was not delivered"));
    }
    if args.wait.is_some() && receipt.state != MessageState::Seen {
        let hint = format!("it is kept; `baton tell --status {}` says what becomes of it", receipt.id);
        return Err(AppError::new(ErrorCode::Failed, "the session has not seen the message yet").hint(hint));
    }
    Ok(())
}

fn text(args: &Args) -> Result<String, AppError> {
    let mut text = args.text.join(" ");
    if text == "-" {
        let mut bytes = Vec::new();
        io::stdin()
            .take(MAX_INPUT)
            .read_to_end(&mut bytes)
            .map_err(baton_state::Error::io("read", "standard input"))?;
        text = decode(&bytes).into_owned();
    }
    if text.trim().is_empty() { Err(AppError::usage("the message is blank")) } else { Ok(text) }
}

fn print(out: &mut Output, receipt: &Receipt) -> io::Result<()> {
    let state = match receipt.state {
        MessageState::Queued => "Queued for",
        MessageState::Pushed => "Pushed to",
        MessageState::Unconfirmed => "Pushed, unconfirmed, to",
        MessageState::Seen => "Seen by",
        MessageState::Failed => "Not delivered to",
    };
    let detail = receipt.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    out.spans(&[
        (style::HEADING, state),
        (style::PLAIN, " "),
        (style::ID, &receipt.to.reference()),
        (style::PLAIN, &receipt.host_name.as_ref().map(|host| format!(" on {host}")).unwrap_or_default()),
        (style::DIM, &format!(" ({}){detail}", receipt.id)),
    ])
}
