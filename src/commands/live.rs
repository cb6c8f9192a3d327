use std::time::Duration;

use baton_app::AppError;
use baton_app::live::LiveSessions;
use baton_live::protocol::{LiveSession, Presence};
use baton_session::Session;

use crate::Context;
use crate::ui::sessions;

const REFRESH: Duration = Duration::from_secs(1);

/// List the sessions that are running now, here and on linked hosts
///
/// Each row says when the session would get a message from `baton tell`: now, or at its next turn.
/// "recently active" means that its transcript grew in the last ten minutes, but baton cannot tell
/// whether the session is still open.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Keep the list up to date; with --json, print a line at each change
    #[arg(long, short)]
    watch: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let mut shown = None;
    loop {
        let running = context.app.live_sessions()?;
        // On a screen, the ages change although the sessions do not.
        let redraws = args.watch && !context.json && context.ui.width().is_some();
        if redraws || shown.as_ref() != Some(&running) {
            print(context, &running, redraws)?;
        }
        if !args.watch {
            return Ok(());
        }
        shown = Some(running);
        std::thread::sleep(REFRESH);
    }
}

fn print(context: &Context, running: &LiveSessions, redraws: bool) -> Result<(), AppError> {
    let ui = &context.ui;
    if context.json {
        return Ok(ui.print_json(running)?);
    }
    let mut out = ui.stdout();
    if redraws {
        out.clear_screen()?;
    }
    let rows: Vec<Session> = running.sessions.iter().map(row).collect();
    sessions::table(ui, &mut out, &rows.iter().collect::<Vec<_>>())?;
    out.finish()?;
    if rows.is_empty() {
        ui.note("No session is running.");
    }
    Ok(())
}

fn row(each: &LiveSession) -> Session {
    let state = match (each.presence, each.can_wake) {
        (Presence::Live, true) => "gets messages now",
        (Presence::Live, false) => "gets messages next turn",
        (Presence::Observed, _) => "recently active",
        (Presence::Ambiguous, _) => "id is not unique",
        (Presence::Offline, _) => "host is offline",
    };
    let private = if each.is_private { ", private" } else { "" };
    let waiting = if each.waiting > 0 { format!(", {} unread", each.waiting) } else { String::new() };
    let host = each.host_name.as_ref().map(|host| format!("on {host}, ")).unwrap_or_default();
    Session {
        id: each.key.id.clone(),
        agent: each.key.agent.clone(),
        cwd: each.cwd.clone(),
        title: Some(format!("[{host}{state}{private}{waiting}] {}", each.name)),
        updated_at: each.updated_at,
        ..Session::default()
    }
}
