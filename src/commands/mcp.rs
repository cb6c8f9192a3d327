use baton_agents::Agent;
use baton_app::tools::AgentTools;
use baton_app::{AppError, ErrorCode};

use crate::Context;
use crate::args::agent_parser;

/// Serve baton's tools to an agent, over MCP on stdin and stdout
///
/// The agent starts this itself, once `baton setup` has added it. Its sessions can then search and
/// read each other's history, follow and message each other, and hand a task to another agent.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that is starting it
    #[arg(long, value_parser = agent_parser(Agent::messageable()), ignore_case = true)]
    agent: Agent,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    // Agents often end their servers with a signal, whatever those are doing.
    crate::interruption::clean_up_on_signal()?;
    let served = baton_mcp::serve(AgentTools::new(&context.app, args.agent)?);
    served.map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot serve MCP: {error}")))
}
