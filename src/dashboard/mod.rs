//! `baton live --watch` on a terminal: the sessions, the hosts and the service on one screen.
//!
//! As in the picker, [`State`] turns each [`Message`] into an [`Action`] and does no I/O. Whatever may take time is
//! in [`work`].

mod draw;
mod state;
#[cfg(test)]
mod tests;
mod work;

use std::io;
use std::sync::mpsc;

use baton_app::AppError;

pub use state::Panel;

use crate::Context;
use crate::tui::look::Look;
use crate::tui::{self, Screen};
use state::{Action, Message, State};
use work::Workers;

pub fn run(context: &Context, panel: Panel) -> Result<(), AppError> {
    if !tui::suits(context) {
        return Err(AppError::usage("the dashboard needs a terminal, outside any agent"));
    }
    show(context, State::new(panel)).map_err(tui::failure)
}

fn show(Context { app, ui, .. }: &Context, mut state: State) -> io::Result<()> {
    let look = Look::new(ui, ui.has_color(), &app.env.project_root(), app.env.cwd());
    let (sender, messages) = mpsc::channel();
    let mut workers = Workers::start(app, sender.clone());
    let mut screen = Screen::open(move |event| sender.send(event.map(Message::Terminal)).is_ok())?;
    loop {
        screen.draw(|frame| draw::draw(frame, &state, &look, app.env.now()))?;
        let first = messages.recv().map_err(io::Error::other)?;
        for message in std::iter::once(first).chain(messages.try_iter()) {
            match state.update(message?) {
                Some(Action::Quit) => return Ok(()),
                Some(action) => workers.carry_out(action),
                None => {}
            }
        }
    }
}
