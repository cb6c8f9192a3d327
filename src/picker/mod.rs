//! Bare `baton` on a terminal: find a session and continue it.
//!
//! [`State`] turns each [`Message`] into [`Effect`]s and does no I/O. This thread only feeds it and
//! draws; whatever may take time is in [`work`].

mod draw;
mod keys;
mod message;
mod reader;
mod rows;
mod state;
#[cfg(test)]
mod tests;
mod work;

use std::io;
use std::sync::mpsc;

use baton_app::AppError;
use baton_app::resume::ResumeChoice;
use baton_app::sessions::Browser;

use crate::Context;
use crate::commands::resume;
use crate::tui::look::Look;
use crate::tui::{self, Screen};
use message::{Effect, Message};
use state::State;
use work::Workers;

/// With `hosts`, which is one host or `all`, their tasks are offered too.
pub fn run(context: &Context, hosts: Option<&str>) -> Result<(), AppError> {
    let mut state = State::default();
    let chosen =
        pick(context, context.app.browser()?.with_hosts(hosts)?, &mut state).map_err(tui::failure)?;
    context.ui.warn(&state.warnings);
    chosen.map_or(Ok(()), |choice| resume::carry_out(context, choice.into_request()))
}

/// The terminal is restored by the time this returns. The workers are left to end with the process.
fn pick(
    Context { app, ui, .. }: &Context,
    browser: Browser,
    state: &mut State,
) -> io::Result<Option<ResumeChoice>> {
    let root = app.env.project_root();
    let look = Look::new(ui, ui.has_color(), &root, app.env.cwd());
    let (sender, messages) = mpsc::channel();
    let keys = sender.clone();
    let mut screen = Screen::open(move |event| {
        keys.send(event.map_or_else(|error| Message::TerminalFailed(error.to_string()), Message::Terminal))
            .is_ok()
    })?;
    let mut workers = Workers::start(app, browser, sender);
    loop {
        screen.draw(|frame| draw::draw(frame, state, &look))?;
        let first = messages.recv().map_err(io::Error::other)?;
        for message in std::iter::once(first).chain(messages.try_iter()) {
            for effect in state.update(message) {
                match effect {
                    Effect::Search(search) => workers.search(search),
                    Effect::CancelSearch => workers.cancel_search(),
                    Effect::Read(reading) => workers.read(reading),
                    Effect::Brief(row) => workers.brief(row),
                    Effect::Check(choice) => workers.check(choice),
                    Effect::Redraw => screen.forget()?,
                    Effect::Launch(choice) => return Ok(Some(*choice)),
                    Effect::Quit => return Ok(None),
                    Effect::Fail(reason) => return Err(io::Error::other(reason)),
                }
            }
        }
    }
}
