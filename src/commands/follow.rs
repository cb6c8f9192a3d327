use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use baton_app::AppError;
use baton_app::live::{FollowEvent, FollowRequest};
use baton_live::protocol::{Message, MessageKind};
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::Context;
use crate::ui::{live, style};

/// Print a session's replies, and the tools that it uses, as they happen
///
/// You see the replies, and each tool with its command or file, with secrets removed. Of a session on
/// another host you see only the tools' names. Prompts, reasoning and tool output are left out. With
/// --json, each event is one line.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Each session's name in `baton live`, its id, the start or end of its id, AGENT:ID, or an agent that has one session open
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,

    /// Print only the replies
    #[arg(long)]
    no_tools: bool,
}

/// The first feed that fails ends them all.
pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (stop, printing) = (AtomicBool::new(false), Mutex::new(()));
    let until_failure = |session: &str| {
        let request = FollowRequest { session, with_tools: !args.no_tools, stop: &stop };
        follow(context, &request, args.sessions.len() > 1, &printing)
            .inspect_err(|_| stop.store(true, Ordering::Relaxed))
    };
    thread::scope(|scope| {
        let threads: Vec<_> =
            args.sessions.iter().map(|session| scope.spawn(|| until_failure(session))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

fn follow(
    context: &Context,
    request: &FollowRequest<'_>,
    is_one_of_several: bool,
    printing: &Mutex<()>,
) -> Result<(), AppError> {
    let ui = &context.ui;
    context.app.follow(request, |event| {
        let _printing = printing.lock();
        match event {
            FollowEvent::Started { reference, is_running } => {
                let absent = if is_running { "" } else { ", which is not running now" };
                ui.note(&format!("Following {reference}{absent}. Ctrl-C ends this."));
            }
            FollowEvent::Message(message) => print(context, message, is_one_of_several)?,
            FollowEvent::HostOffline { name } => {
                ui.warn(&[format!("{name} is offline; the feed goes on when it is back")]);
            }
            FollowEvent::HostBack { name } => ui.note(&format!("{name} is back.")),
        }
        Ok(())
    })
}

fn print(context: &Context, message: &Message, names_session: bool) -> Result<(), AppError> {
    if context.json {
        return Ok(context.ui.print_json(message)?);
    }
    let style = match message.kind {
        MessageKind::Activity | MessageKind::Direct => style::PLAIN,
        MessageKind::Announcement => style::ACCENT,
        MessageKind::Tool => style::DIM,
        MessageKind::Gap | MessageKind::SessionEnded | MessageKind::Conflict => style::WARNING,
    };
    let time = message.at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S  ").to_string();
    let (first, rest) = message.text.split_once('\n').unwrap_or((&message.text, ""));
    let mut out = context.ui.stdout();
    let from = message.from.as_ref().filter(|_| names_session);
    let from = from.map(|from| format!("{}  ", live::short_reference(from))).unwrap_or_default();
    let subject = message.subject.as_ref().map(|subject| format!("  {subject}")).unwrap_or_default();
    out.spans(&[(style::DIM, &time), (style::ID, &from), (style, first), (style::PLAIN, &subject)])?;
    out.block((style::PLAIN, &" ".repeat(time.len())), style, rest)?;
    Ok(out.finish()?)
}
