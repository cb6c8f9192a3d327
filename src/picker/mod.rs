//! Bare `baton` on a terminal: find a session and continue it.
//!
//! [`State`] turns each [`Message`] into [`Effect`]s and does no I/O. This thread only feeds it and
//! draws; whatever may take time is in [`work`].

mod draw;
mod find;
mod keys;
mod launch;
mod message;
mod rows;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod work;

use std::io::{self, IsTerminal};
use std::sync::mpsc;

use baton_app::{App, AppError, ErrorCode};
use baton_handoff::ResumeOptions;

use crate::Context;
use crate::commands::resume;
use draw::Look;
use launch::Launch;
use message::Effect;
use state::State;
use terminal::Screen;
use work::Workers;

/// Whether a person is at a terminal that can show it.
pub fn suits(context: &Context) -> bool {
    let is_capable = context.app.env.var("TERM") != Some("dumb");
    !context.json
        && !context.app.is_inside_agent()
        && is_capable
        && io::stdin().is_terminal()
        && io::stdout().is_terminal()
}

pub fn run(context: &Context) -> Result<(), AppError> {
    let mut state = State::default();
    let chosen = pick(context, &mut state)
        .map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot use the terminal: {error}")))?;
    context.ui.warn(&state.warnings);
    let Some(Launch { source, target, cwd }) = chosen else { return Ok(()) };
    let request =
        ResumeOptions { cwd, will_launch: true, ..ResumeOptions::new(&context.app.settings, target) };
    resume::carry_out(context, &source, &request)
}

/// The terminal is restored by the time this returns. The workers are left to end with the process.
fn pick(
    Context { app: App { env, settings, .. }, ui, .. }: &Context,
    state: &mut State,
) -> io::Result<Option<Launch>> {
    let root = env.project_root();
    let look = Look::new(ui, ui.has_color(), &root, env.cwd());
    let (sender, messages) = mpsc::channel();
    let mut screen = Screen::open(sender.clone())?;
    let workers = Workers::start(env, settings, &root, sender);
    loop {
        screen.draw(|frame| draw::draw(frame, state, &look))?;
        let first = messages.recv().map_err(io::Error::other)?;
        for message in std::iter::once(first).chain(messages.try_iter()) {
            for effect in state.update(message) {
                match effect {
                    Effect::Search(search) => workers.search(search),
                    Effect::Brief(row) => workers.brief(row),
                    Effect::Check(choice) => workers.check(choice),
                    Effect::Redraw => screen.forget()?,
                    Effect::Launch(launch) => return Ok(Some(*launch)),
                    Effect::Quit => return Ok(None),
                    Effect::Fail(reason) => return Err(io::Error::other(reason)),
                }
            }
        }
    }
}
