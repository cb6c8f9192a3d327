use baton_app::AppError;
use baton_app::live::{FollowEvent, FollowRequest};
use baton_live::protocol::{Message, MessageKind};
use jiff::tz::TimeZone;

use crate::Context;
use crate::ui::style;

/// Print a session's replies, and the tools that it uses, as they happen
///
/// You see the replies with secrets removed, and the names of the tools. Prompts, reasoning and tool
/// output are left out. With --json, each event is one line.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The session's name in `baton live`, its id, or the start or end of its id. AGENT:ID also works
    session: String,

    /// Print only the replies
    #[arg(long)]
    no_tools: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (request, ui) = (FollowRequest { session: &args.session, with_tools: !args.no_tools }, &context.ui);
    context.app.follow(&request, |event| {
        match event {
            FollowEvent::Started { reference, is_running } => {
                let absent = if is_running { "" } else { ", which is not running now" };
                ui.note(&format!("Following {reference}{absent}. Ctrl-C ends this."));
            }
            FollowEvent::Message(message) => print(context, message)?,
            FollowEvent::HostOffline { name } => {
                ui.warn(&[format!("{name} is offline; the feed goes on when it is back")]);
            }
            FollowEvent::HostBack { name } => ui.note(&format!("{name} is back.")),
        }
        Ok(())
    })
}

fn print(context: &Context, message: &Message) -> Result<(), AppError> {
    if context.json {
        return Ok(context.ui.print_json(message)?);
    }
    let style = match message.kind {
        MessageKind::Activity | MessageKind::Direct => style::PLAIN,
        MessageKind::Announcement => style::ACCENT,
        MessageKind::Tool => style::DIM,
        MessageKind::Gap | MessageKind::SessionEnded => style::WARNING,
    };
    let time = message.at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S  ").to_string();
    let (first, rest) = message.text.split_once('\n').unwrap_or((&message.text, ""));
    let mut out = context.ui.stdout();
    out.spans(&[(style::DIM, &time), (style, first)])?;
    out.block((style::PLAIN, &" ".repeat(time.len())), style, rest)?;
    Ok(out.finish()?)
}
