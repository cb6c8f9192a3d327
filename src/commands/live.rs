use std::time::Duration;

use baton_app::AppError;
use baton_live::protocol::{LiveSession, Presence};
use baton_session::Session;
use serde_json::json;

use super::daemon;
use crate::Context;
use crate::ui::sessions;

const REFRESH: Duration = Duration::from_secs(1);

/// List the sessions that are running now, here and on linked hosts
///
/// "wakes" means that a message starts a turn, and "next turn" that it waits for one. "observed"
/// means only that the transcript grew in the last ten minutes.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Keep the list up to date; with --json, print a line at each change
    #[arg(long, short)]
    watch: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (client, mut shown) = (daemon::client(context)?, None);
    loop {
        let running = daemon::sessions(context, &client)?;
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

fn print(context: &Context, running: &[LiveSession], redraws: bool) -> Result<(), AppError> {
    let ui = &context.ui;
    if context.json {
        return Ok(ui.print_json(&json!({ "sessions": running }))?);
    }
    let mut out = ui.stdout();
    if redraws {
        out.clear_screen()?;
    }
    let rows: Vec<Session> = running.iter().map(row).collect();
    sessions::table(ui, &mut out, &rows.iter().collect::<Vec<_>>())?;
    out.finish()?;
    if running.is_empty() {
        ui.note("No session is running.");
    }
    Ok(())
}

fn row(each: &LiveSession) -> Session {
    let state = match (each.presence, each.can_wake) {
        (Presence::Live, true) => "wakes",
        (Presence::Live, false) => "next turn",
        (Presence::Observed, _) => "observed",
        (Presence::Ambiguous, _) => "ambiguous id",
        (Presence::Offline, _) => "offline",
    };
    let private = if each.is_private { ", private" } else { "" };
    let waiting = if each.waiting > 0 { format!(", {} unseen", each.waiting) } else { String::new() };
    let host = each.host_name.as_ref().map(|host| format!("on {host}, ")).unwrap_or_default();
    Session {
        id: each.who.id.clone(),
        agent: each.who.agent.clone(),
        cwd: each.cwd.clone(),
        title: Some(format!("[{host}{state}{private}{waiting}] {}", each.name)),
        updated_at: each.updated_at,
        ..Session::default()
    }
}
