//! How a plugin gets a session's direct messages.

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use baton_agents::Agent;
use baton_app::AppError;
use baton_live::Client;
use baton_live::protocol::Announcement;
use baton_state::Env;
use serde_json::json;

use super::daemon::own_program;
use super::hook::{announcement, failure, notice};
use crate::args::agent_parser;

/// An agent that is closing waits for this.
const LEAVE_TIMEOUT: Duration = Duration::from_millis(1000);

/// Print each direct message to a session as a line of JSON, until stdin closes
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[arg(long, value_parser = agent_parser())]
    agent: Agent,
    #[arg(long, value_name = "ID")]
    session: String,
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
}

pub fn run(env: &Env, args: &Args) -> Result<(), AppError> {
    let announcement = announcement(args.agent, &args.session, args.cwd.clone());
    let who = announcement.who.clone();
    let client = Client::starting(env, &own_program()?);
    let (input_ended, ended) = mpsc::channel();
    let relay_ended = input_ended.clone();
    std::thread::spawn(move || relay_ended.send(relay(&client, announcement)));
    std::thread::spawn(move || {
        input_ended.send(io::copy(&mut io::stdin(), &mut io::sink()).map(drop).map_err(failure))
    });
    ended.recv().map_err(failure)??;
    match Client::if_running(env).with_timeout(LEAVE_TIMEOUT).leave(&who) {
        Err(baton_live::Error::NotRunning) => Ok(()),
        left => left.map_err(failure),
    }
}

fn relay(client: &Client, announcement: Announcement) -> Result<(), AppError> {
    let mut stream = client.listen(announcement).map_err(failure)?;
    loop {
        let message = stream.receive().map_err(failure)?;
        let line = json!({ "id": message.id, "text": message.framed(), "notice": notice(&message) });
        writeln!(io::stdout(), "{line}").map_err(failure)?;
    }
}
