use std::time::Duration;

use baton_app::AppError;
use baton_live::protocol::{FeedFilter, FeedMode, Message, MessageKind};
use jiff::tz::TimeZone;

use super::daemon;
use crate::Context;
use crate::ui::style;

/// After so long without an event, it looks whether the session's host is still connected.
const QUIET: Duration = Duration::from_secs(1);

/// Print a session's replies, and the tools that it uses, as they happen
///
/// It shows what a subscribed agent would get: replies, redacted, and the names of tools. Prompts,
/// reasoning and tool output are left out. With --json, each event is one line.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// An id, a unique start or end of one, AGENT:ID, or a name from `baton live`
    session: String,

    /// Leave out the tools
    #[arg(long)]
    no_tools: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (client, ui) = (daemon::client(context)?, &context.ui);
    let filter = FeedFilter {
        mode: if args.no_tools { FeedMode::Text } else { FeedMode::Full },
        ..FeedFilter::default()
    };
    // An agent that names no session of its own is one that no session is.
    let caller = context.app.agent_sessions().map(|own| own.into_iter().next().unwrap_or_default());
    let (mut stream, place, reference) = daemon::with_session(context, &client, &args.session, |target| {
        let place = client.locate(caller.as_ref(), target)?;
        Ok((client.follow(target, filter.clone())?, place, target.to_owned()))
    })?;
    let host = place.host_id.map(|id| baton_link::find_host(&context.app.env, &id)).transpose()?;
    let is_listed = client.sessions(None)?.iter().any(|each| each.who == place.who);
    let absent = if is_listed { "" } else { ", which is not running now" };
    ui.note(&format!("Following {reference}{absent}. Ctrl-C ends this."));
    let mut was_offline = false;
    loop {
        let message = stream.receive_within(QUIET)?;
        if let Some(host) = host.as_ref().filter(|_| message.is_none() || was_offline) {
            let is_offline = client.health()?.offline.contains(&host.id);
            match (std::mem::replace(&mut was_offline, is_offline), is_offline) {
                (false, true) => {
                    ui.warn(&[format!("{} is offline; the feed goes on when it is back", host.name)])
                }
                (true, false) => ui.note(&format!("{} is back.", host.name)),
                (false, false) | (true, true) => {}
            }
        }
        let Some(message) = message else { continue };
        // The session may have turned private.
        caller.iter().try_for_each(|caller| client.locate(Some(caller), &reference).map(drop))?;
        let text = "The connection to the daemon broke, so events may be missing.".to_owned();
        let gap =
            stream.take_interruption().then(|| Message { kind: MessageKind::Gap, text, ..message.clone() });
        gap.iter().chain([&message]).try_for_each(|message| print(context, message))?;
    }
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
