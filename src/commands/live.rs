use std::time::Duration;

use baton_app::AppError;
use baton_app::live::LiveSessions;
use baton_live::protocol::LiveSession;
use baton_session::id;
use baton_session::text::count;

use crate::dashboard::{self, Panel};
use crate::ui::sessions::{PROJECT_COLUMNS, fit};
use crate::ui::{live, style};
use crate::{Context, tui};

const REFRESH: Duration = Duration::from_secs(1);

/// Say what each open session is doing, here and on linked hosts
///
/// A session is working, waiting for you, idle, or at its usage limit. Those that need you come first.
/// With --json, the closed sessions of the last ten minutes are listed too, as "observed".
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Open a dashboard of sessions, hosts and the service; when piped, print the list again at each change
    #[arg(long, short)]
    watch: bool,

    /// Also list the sessions that were active in the last ten minutes, and are not known to be open
    #[arg(long, short)]
    all: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    if args.watch && tui::suits(context) {
        return dashboard::run(context, Panel::Sessions);
    }
    let mut shown = None;
    loop {
        let running = context.app.live_sessions()?;
        if shown.as_ref() != Some(&running) {
            print(context, &running, args.all)?;
        }
        if !args.watch {
            return Ok(());
        }
        shown = Some(running);
        std::thread::sleep(REFRESH);
    }
}

fn print(
    Context { app, ui, json }: &Context,
    running: &LiveSessions,
    with_closed: bool,
) -> Result<(), AppError> {
    if *json {
        return Ok(ui.print_json(running)?);
    }
    let (shown, closed): (Vec<&LiveSession>, Vec<_>) =
        running.sessions.iter().partition(|each| with_closed || live::is_current(each));
    let cells = |each: &&LiveSession| {
        let (agent, id) = (each.key.agent.clone(), id::short(&each.key.id).to_owned());
        [
            agent,
            id,
            live::state(each, app.env.now()),
            ui.age(each.updated_at),
            fit(live::project(each), PROJECT_COLUMNS),
        ]
    };
    let mut out = ui.stdout();
    let styles = [style::ACCENT, style::ID, style::HEADING, style::DIM, style::PLAIN];
    out.table(styles, &Vec::from_iter(shown.iter().map(cells)), |index, used| {
        fit(
            &live::label(shown[index]),
            ui.width().map_or(usize::MAX, |width| width.saturating_sub(used).max(20)),
        )
    })?;
    out.finish()?;
    ui.warn(&live::conflicts(&running.sessions));
    if shown.is_empty() {
        ui.note("No session is running.");
    }
    if !closed.is_empty() {
        ui.hint(&format!(
            "--all also lists {} that worked in the last ten minutes",
            count(closed.len(), "closed session")
        ));
    }
    Ok(())
}
