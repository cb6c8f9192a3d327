use std::io;
use std::time::Duration;

use baton_app::AppError;
use baton_app::live::{TellRequest, TellWait};
use baton_live::protocol::Receipt;
use baton_os::FileError;
use baton_session::text::{decode, refuse_unmarked_utf16};

use crate::Context;
use crate::args::refuse_detached_value;
use crate::ui::{Output, live, stdin, style};

/// Far more than a message keeps, so that a secret at the cut is still whole when it is redacted.
const MAX_INPUT: u64 = 1 << 20;

/// Send a message to a session
///
/// An idle session starts a turn at once, if its agent supports that. Otherwise the message waits for
/// the session's next turn, or until the session is opened again. Secrets are removed from the
/// message, and the model is told to treat it as untrusted data.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The session's name in `baton live`, its id, the start or end of its id, AGENT:ID, or an agent that has one session open
    #[arg(required_unless_present_any = ["status", "withdraw"])]
    session: Option<String>,

    /// The message, or - to read it from standard input
    #[arg(required_unless_present_any = ["status", "withdraw"])]
    text: Vec<String>,

    /// The id of the message that this answers
    #[arg(long, value_name = "ID")]
    reply_to: Option<String>,

    /// Wait until the session has seen the message, and fail if that takes longer than SECONDS [default: 30]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true, default_missing_value = "30")]
    wait: Option<u64>,

    /// Send nothing, and show what became of your latest messages, or of the message ID
    #[arg(long, value_name = "ID", conflicts_with_all = ["session", "reply_to", "wait"])]
    status: Option<Option<String>>,

    /// Take back the message ID, if it is still queued
    #[arg(long, value_name = "ID", conflicts_with_all = ["session", "reply_to", "wait", "status"])]
    withdraw: Option<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    refuse_detached_value("--wait", |word| word.parse::<u64>().is_ok())?;
    match (&args.status, &args.withdraw) {
        (Some(id), _) => status(context, id.as_deref()),
        (None, Some(id)) => withdraw(context, id),
        (None, None) => send(context, args),
    }
}

fn withdraw(Context { app, ui, json }: &Context, id: &str) -> Result<(), AppError> {
    let withdrawn = app.withdraw_message(id)?;
    if *json {
        return Ok(ui.print_json(&withdrawn)?);
    }
    let mut out = ui.stdout();
    out.line(&format!("Withdrew the message for {}", withdrawn.receipt.to.reference()))?;
    Ok(out.finish()?)
}

fn send(Context { app, ui, json }: &Context, args: &Args) -> Result<(), AppError> {
    let wait = match args.wait {
        Some(seconds) => TellWait::Seen(Duration::from_secs(seconds)),
        None if *json || ui.width().is_none() => TellWait::Nothing,
        None => TellWait::FirstAttempt,
    };
    let session = args.session.as_deref().unwrap_or_default();
    let sent = app.tell(&TellRequest { session, reply_to: args.reply_to.as_deref(), wait }, || text(args))?;
    ui.warn(&sent.warnings());
    if *json {
        ui.print_json(&sent)?;
    } else {
        let mut out = ui.stdout();
        print(&mut out, &sent.receipt)?;
        out.finish()?;
    }
    sent.check()
}

fn text(args: &Args) -> Result<String, AppError> {
    let text = args.text.join(" ");
    if text != "-" {
        return Ok(text);
    }
    let bytes = stdin::read(MAX_INPUT)?;
    refuse_unmarked_utf16(&bytes).map_err(FileError::at("read", "standard input"))?;
    Ok(decode(&bytes).into_owned())
}

fn status(Context { app, ui, json }: &Context, id: Option<&str>) -> Result<(), AppError> {
    let sent = app.sent_messages(id)?;
    if *json {
        return Ok(ui.print_json(&sent)?);
    }
    if sent.messages.is_empty() {
        ui.note("No message has been sent from a terminal lately.");
    }
    let mut out = ui.stdout();
    for receipt in &sent.messages {
        out.styled(style::DIM, &format!("{:10}  ", ui.age(Some(receipt.at))))?;
        print(&mut out, receipt)?;
    }
    Ok(out.finish()?)
}

fn print(out: &mut Output, receipt: &Receipt) -> io::Result<()> {
    let detail = receipt.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    out.spans(&[
        (style::HEADING, live::receipt_state(receipt.state)),
        (style::PLAIN, " "),
        (style::ID, &receipt.to.reference()),
        (style::PLAIN, &receipt.host_name.as_ref().map(|host| format!(" on {host}")).unwrap_or_default()),
        (style::DIM, &format!(" ({}){detail}", receipt.id)),
    ])
}
