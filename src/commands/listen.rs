use std::io::{self, Write};
use std::sync::mpsc;

use baton_agents::Agent;
use baton_app::live::RelayedMessage;
use baton_app::{App, AppError, ErrorCode};

use crate::args::agent_parser;

/// Print each direct message to a session as a line of JSON, until stdin closes
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[arg(long, value_parser = agent_parser(Agent::messageable()))]
    agent: Agent,
    #[arg(long, value_name = "ID")]
    session: String,
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<(), AppError> {
    let listener = app.listener(args.agent, &args.session, args.cwd.clone())?;
    let (input_ended, first_to_end) = mpsc::channel();
    let (relay_ended, relay) = (input_ended.clone(), listener.clone());
    std::thread::spawn(move || relay_ended.send(relay.relay(print)));
    std::thread::spawn(move || {
        input_ended.send(io::copy(&mut io::stdin(), &mut io::sink()).map(drop).map_err(failure))
    });
    first_to_end.recv().map_err(failure)??;
    listener.leave()
}

fn print(message: &RelayedMessage) -> Result<(), AppError> {
    let line = serde_json::to_string(message).map_err(failure)?;
    writeln!(io::stdout(), "{line}").map_err(failure)
}

/// A closed pipe is a failure here, because a message was not delivered.
fn failure(error: impl std::error::Error) -> AppError {
    AppError::new(ErrorCode::Failed, error)
}
