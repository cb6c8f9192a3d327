use std::io::{self, IsTerminal};
use std::time::Duration;

use baton_agents::Agent;
use baton_app::run::{RunReport, RunRequest};
use baton_app::{AppError, ErrorCode, Prompter};
use baton_os::process;
use baton_session::Ending;
use jiff::{Span, SpanRelativeTo};

use crate::Context;
use crate::args::agent_parser;
use crate::ui::{ask, between_agents, stdin};

const MAX_PIPED_BYTES: usize = 8 << 20;
/// The program that started baton may hold its input open and never write to it.
const TIME_FOR_INPUT: Duration = Duration::from_secs(5);

/// Start an agent, and go on in the next one when it meets its usage limit
///
/// The agent runs in this terminal as if you had typed its name. When its plan is spent, baton ends it,
/// counts down for five seconds, and opens the task in the best agent of --then that has room. That agent
/// is told to carry on, and keeps its own permission settings. If no agent has room, baton waits for the
/// first reset.
///
/// With no --then and no setting run.then, baton asks before it moves the task. With no AGENT, it starts
/// the first agent of --then that has room, or else the one that you last used in this checkout.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent to start, which is your first choice
    #[arg(value_parser = agent_parser(Agent::runnable()), ignore_case = true)]
    agent: Option<Agent>,

    /// The agents to move to at a limit, best first, with commas between them [default: the setting run.then]
    #[arg(long, value_name = "AGENTS", value_delimiter = ',', value_parser = agent_parser(Agent::runnable()), ignore_case = true)]
    then: Vec<Agent>,

    /// Go on with the latest work of this session's task, or of this checkout's newest task
    #[arg(long, value_name = "SESSION")]
    resume: Option<Option<String>>,

    /// The first prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = parse_prompt)]
    prompt: Option<String>,

    /// Run the prompt with no terminal, and exit with 0 only if the last turn finished. Piped input is added to the prompt
    #[arg(long)]
    headless: bool,

    /// Give up if no agent has room within this time, such as 90m or 6h [default: wait for the reset]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_wait: Option<Duration>,

    /// Arguments for AGENT, and for no other agent [default: the setting args.AGENT]
    #[arg(last = true, value_name = "AGENT_ARGS")]
    arguments: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<(), AppError> {
    if context.json && !args.headless {
        return Err(AppError::usage("`run --json` needs --headless, since the agent would have the output"));
    }
    if !args.headless && args.arguments.is_empty() && !ask::is_possible() {
        return Err(AppError::usage("there is no terminal for the agent")
            .hint("to run without one, add --prompt TEXT --headless"));
    }
    process::share_signals(between_agents::leave_raw_mode)
        .map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot watch for signals: {error}")))?;
    let Args { agent, then, resume, prompt, headless: is_headless, max_wait, arguments } = args;
    let prompt = if is_headless { with_piped_input(context, prompt)? } else { prompt };
    let request = RunRequest {
        agent,
        then,
        resume,
        prompt,
        is_headless,
        keeps_stdout: context.json,
        max_wait,
        arguments,
    };
    let report = context.app.run(&request, context)?;
    if context.json {
        context.ui.print_json(&report)?;
    }
    match report {
        RunReport { failure: Some(error), .. } => Err(error),
        RunReport { exit: Some(status), .. } if !is_headless || status.code().is_none() => {
            process::exit_like(status)
        }
        RunReport { legs, .. } => match legs.last().map(|leg| (leg.agent, leg.ended)) {
            // An agent that stores no session has only its exit code to go by.
            None | Some((_, Ending::Finished | Ending::Unknown)) => Ok(()),
            Some((agent, _)) => {
                let label = Agent::named(agent).map_or(agent, Agent::label);
                Err(AppError::new(ErrorCode::Failed, format!("{label} did not finish its turn")))
            }
        },
    }
}

fn with_piped_input(context: &Context, prompt: Option<String>) -> Result<Option<String>, AppError> {
    if io::stdin().is_terminal() {
        return Ok(prompt);
    }
    if !stdin::is_ready_within(TIME_FOR_INPUT) {
        context.warn(
            "nothing came on standard input within five seconds, so the agent starts without it".into(),
        );
        return Ok(prompt);
    }
    let bytes = stdin::read(MAX_PIPED_BYTES as u64 + 1)?;
    if bytes.len() > MAX_PIPED_BYTES {
        return Err(AppError::usage("the piped input is longer than 8 MiB")
            .hint("save it in a file, and name that file in the prompt"));
    }
    let piped = parse_prompt(&String::from_utf8_lossy(&bytes)).ok();
    Ok(prompt.into_iter().chain(piped).reduce(|prompt, piped| format!("{prompt}\n\n{piped}")))
}

fn parse_prompt(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("the prompt is empty") } else { Ok(text.to_owned()) }
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let span = text.trim().parse::<Span>().ok().or_else(|| (text.trim() == "0").then(Span::new));
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    duration.and_then(|duration| duration.try_into().ok()).ok_or("write a time like 90m, 6h or 2d")
}
