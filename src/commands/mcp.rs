use baton_agents::Agent;
use baton_app::{AppError, ErrorCode};

use crate::Context;
use crate::args::agent_parser;
use crate::mcp::Server;

/// Serve baton's tools to an agent, over MCP on stdin and stdout
///
/// The agent starts this itself, once `baton setup` has added it. Its sessions can then search and
/// read each other's history, follow and message each other, and hand over.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that is starting it
    #[arg(long, value_parser = agent_parser(), ignore_case = true)]
    agent: Agent,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let program = super::daemon::own_program()?;
    let served = Server::new(&context.app.env, &context.app.settings, args.agent, &program).serve();
    served.map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot serve MCP: {error}")))
}
