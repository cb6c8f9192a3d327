use std::io::{self, IsTerminal, Write};

use baton_agents::Agent;
use baton_app::{AppError, hook};
use baton_state::Env;

use crate::args::agent_parser;
use crate::ui::{Ui, errors, stdin};

/// The input can hold a tool's whole result.
const MAX_INPUT: u64 = 256 << 20;

/// Tell baton that a session is open, and give the session its waiting messages
///
/// You do not need to run this: `baton setup` makes each agent run it. It reads the agent's JSON from
/// standard input, and always exits with 0.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that runs the hook
    #[arg(long, value_parser = agent_parser(Agent::messageable()))]
    agent: Agent,
}

pub fn run(args: &Args) {
    // An error is shown only to someone who runs this by hand. Gemini CLI would display it after every tool call.
    if let Err(error) = answer(args.agent)
        && io::stderr().is_terminal()
    {
        errors::report(&Ui::plain(), &error);
    }
}

fn answer(agent: Agent) -> Result<(), AppError> {
    let Some(call) = agent.read_hook(stdin::read(MAX_INPUT)?) else { return Ok(()) };
    hook::answer(&Env::from_process()?, agent, &call, |answer| {
        Ok(writeln!(io::stdout(), "{}", in_ascii(answer))?)
    })
}

/// The same JSON. PowerShell may pass a hook's output through the console's code page, which would garble any other
/// character.
fn in_ascii(json: &str) -> String {
    let escape = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii)
            .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    json.encode_utf16().map(escape).collect()
}
