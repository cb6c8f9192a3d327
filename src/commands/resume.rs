use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_handoff::{How, Request, Resumed};
use baton_state::Env;
use serde::Serialize;
use serde_json::json;

use super::receive::{self, ReceiveArgs};
use super::remote::HostArg;
use crate::Context;
use crate::args::{SessionArg, agent_parser};
use crate::error::{CliError, Kind};
use crate::ui::{Output, Ui, inline, sessions, style};

/// Continue a session, in its own agent or in another
///
/// With --in, baton writes a new native session for that agent and starts it. Prompts, replies and
/// tool calls travel; reasoning, permissions and model names do not, and secrets are redacted. The
/// original is only read. With no SESSION, it takes this directory's newest by another agent.
///
/// Without --in, the session itself is resumed in its own agent and directory.
///
/// A bundle is verified first, and continues in the current directory. Another person's is shown to
/// the model as their record, between two trust notices, and starts no turn. With --host, a
/// linked host's session comes as such a bundle; with no SESSION, its newest of this project.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// The agent to continue in
    #[arg(long = "in", alias = "to", value_name = "AGENT", value_parser = agent_parser(), ignore_case = true)]
    target: Option<Agent>,

    /// Continue in this directory; paths under the old one are rewritten
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// The most to carry. Past it, old tool output goes first and prompts last [default: 100000]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<String>,

    /// Write the session and print the command, but do not start the agent
    #[arg(long)]
    no_launch: bool,

    /// Say what would move, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Carry secrets as they are
    #[arg(long, conflicts_with = "host")]
    no_redact: bool,

    #[command(flatten)]
    host: HostArg,

    #[command(flatten)]
    receive: ReceiveArgs,
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    args.receive.check(&context.env)?;
    let named = match args.host.remote(context)? {
        Some(remote) => remote.bundle(&args.session, args.receive.wants_code(), args.dry_run)?,
        None => args.session.open(context, args.target).map_err(|error| {
            match args.session.reference().and_then(Agent::named).filter(|_| error.is_not_found()) {
                Some(agent) => error.without_hints().hint(format!(
                    "to continue in {}, write `baton resume --in {}`",
                    agent.label(),
                    agent.name()
                )),
                None if error.is_not_found() && args.session.reference() == Some("inbox") => {
                    error.without_hints().hint("write inbox:ID, with an id from `baton inbox list`")
                }
                None => error,
            }
        })?,
    };
    let source = &named.source;
    let request = Request {
        // Only a copy can be made smaller.
        target: args.target.or(source.agent().filter(|_| args.budget.is_some())),
        cwd: args.cwd.clone(),
        budget: context.settings.budget(),
        redact: !args.no_redact,
        dry_run: args.dry_run,
        will_launch: !args.no_launch && !args.dry_run,
    };
    if named.bundle.is_none() && !source.is_unsigned_brief() {
        if args.receive.wants_code() {
            return Err(CliError::usage(
                "--apply and --worktree are for a bundle, and this session is not in one",
            ));
        }
        return carry_out(context, source, &request);
    }
    let resumed = receive::run(context, &named, &request, &args.receive)?;
    // The unpacked bundle must go now: nothing is dropped once this process has become the agent.
    drop(named);
    if request.will_launch { launch(&context.env, &resumed) } else { Ok(()) }
}

/// Returns only if the agent is not to be started, or cannot be.
pub fn carry_out(
    context: &Context,
    source: &baton_agents::Source,
    request: &Request,
) -> Result<(), CliError> {
    let resumed = baton_handoff::resume(&context.env, source, request)?;
    report(context, &resumed, request, &json!({}))?;
    if request.will_launch { launch(&context.env, &resumed) } else { Ok(()) }
}

/// `details` are further fields for the JSON.
pub fn report(
    context: &Context,
    resumed: &Resumed,
    request: &Request,
    details: &impl Serialize,
) -> Result<(), CliError> {
    #[derive(Serialize)]
    struct Report<'a, T> {
        #[serde(flatten)]
        resumed: &'a Resumed,
        #[serde(flatten)]
        details: &'a T,
    }
    let Context { env, ui, .. } = context;
    ui.warn(&resumed.warnings);
    if context.json {
        ui.print_json(&Report { resumed, details })?;
    } else {
        let mut out = ui.stdout();
        print(ui, &mut out, resumed)?;
        if !request.will_launch && !resumed.command.is_empty() {
            let enter =
                (Path::new(&resumed.cwd) != env.cwd()).then(|| format!("cd {} && ", quote(&resumed.cwd)));
            let words: Vec<String> = resumed.command.iter().map(|word| quote(word)).collect();
            out.command("run", &(enter.unwrap_or_default() + &words.join(" ")))?;
        }
        out.finish()?;
    }
    Ok(())
}

pub fn print(ui: &Ui, out: &mut Output, resumed: &Resumed) -> io::Result<()> {
    let agent = Agent::named(resumed.agent).map_or(resumed.agent, Agent::label);
    let verb = match (resumed.how, resumed.dry_run) {
        (How::Original, false) => "Resuming in",
        (How::Original, true) => "Would resume in",
        (How::Copied, false) => "Handed over to",
        (How::Copied, true) => "Would hand over to",
        (How::Reused, false) => "Reusing the unchanged copy in",
        (How::Reused, true) => "Would reuse the unchanged copy in",
    };
    let title = resumed.title.as_deref().map_or_else(|| sessions::label(&resumed.source), inline);
    out.spans(&[(style::HEADING, &format!("{verb} {agent}: ")), (style::PLAIN, &title)])?;
    let origin = if resumed.source.archived { " (archived, so it goes on as a new session)" } else { "" };
    out.field("from", &(resumed.source.reference() + origin))?;
    out.field("in", &ui.tilde(&resumed.cwd))?;
    if resumed.how != How::Original {
        out.field(
            "carried",
            &format!("{} (about {} tokens)", resumed.carried.phrases().join(", "), resumed.carried.tokens),
        )?;
        let omitted = resumed.omitted.phrases();
        out.field("left out", &if omitted.is_empty() { "nothing".to_owned() } else { omitted.join(", ") })?;
    }
    Ok(())
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// Becomes the agent, so that it has the terminal and the signals to itself.
fn launch(env: &Env, resumed: &Resumed) -> Result<(), CliError> {
    let (Some(agent), Some((_, arguments))) = (Agent::named(resumed.agent), resumed.command.split_first())
    else {
        return Ok(());
    };
    let program = agent.program(env)?;
    let error = env.command_in(&program, Path::new(&resumed.cwd)).args(arguments).exec();
    let hint = format!("the session is ready; run `{}` in {}", resumed.command.join(" "), resumed.cwd);
    Err(CliError::new(Kind::Failed, format!("cannot start {}: {error}", program.display())).hint(hint))
}
