mod choice;

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_agents::Agent;
use baton_app::{App, AppError, ErrorCode};
use baton_handoff::{ResumeKind, ResumeOptions, Resumed, whereabouts};
use baton_state::Env;
use serde::Serialize;
use serde_json::json;

use super::receive::{self, ReceiveArgs};
use super::remote::HostArg;
use crate::Context;
use crate::args::{SessionArg, agent_parser};
use crate::ui::{Output, Ui, inline, sessions, style};

/// An agent's screen covers whatever was printed before it started.
const TIME_TO_READ: Duration = Duration::from_secs(3);

/// Continue a task, in the same agent or in another
///
/// With no SESSION, baton takes the latest work of this checkout's newest task. If that is already in
/// the agent that you want, it is reopened. Otherwise baton writes a new native session for that agent
/// and starts it. Prompts, replies and tool calls travel; reasoning, permissions and model names do
/// not, and secrets are redacted. The original is only read.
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

    /// Arguments for the agent [default: the setting args.AGENT]
    #[arg(last = true, value_name = "AGENT_ARGS", help_heading = None::<&str>)]
    arguments: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    args.receive.check(&context.app.env)?;
    if args.no_redact {
        context.app.refuse_inside_agent("resume --no-redact")?;
    }
    let named = match args.host.remote(context)? {
        Some(remote) => remote.bundle(&args.session, &args.receive, args.dry_run)?,
        None => args.session.open(context).map_err(|error| {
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
    // With no terminal an agent exits at once, unless its arguments give it something to do.
    let can_run = !args.arguments.is_empty() || (io::stdin().is_terminal() && io::stdout().is_terminal());
    let request = ResumeOptions {
        // Only a copy can be made smaller.
        must_copy: args.budget.is_some(),
        cwd: args.cwd.clone(),
        redact: !args.no_redact,
        dry_run: args.dry_run,
        will_launch: !args.no_launch && !args.dry_run && can_run,
        arguments: Some(args.arguments.clone()).filter(|arguments| !arguments.is_empty()),
        ..ResumeOptions::new(&context.app.settings, args.target)
    };
    if named.bundle.is_none() && !source.is_unsigned_brief() {
        if args.receive.wants_code() {
            return Err(AppError::usage(
                "--apply and --worktree are for a bundle, and this session is not in one",
            ));
        }
        return match args.session.reference() {
            Some(_) => {
                carry_out(context, &choice::named_or_head(&context.app.env, source, &request)?, &request)
            }
            None => carry_out(context, source, &choice::in_this_checkout(context, source, request)?),
        };
    }
    let resumed = receive::run(context, &named, &request, &args.receive, args.session.reference().is_none())?;
    // The unpacked bundle must go now: nothing is dropped once this process has become the agent.
    drop(named);
    if request.will_launch { launch(&context.app.env, &resumed) } else { Ok(()) }
}

/// Returns only if the agent is not to be started, or cannot be.
pub fn carry_out(
    context: &Context,
    source: &baton_agents::Source,
    request: &ResumeOptions<'_>,
) -> Result<(), AppError> {
    let mut resumed = baton_handoff::resume(&context.app.env, source, request)?;
    resumed.warnings.extend(open_window_warning(&context.app.env, &resumed)?);
    if let Some(mut view) = context.app.agent_view()? {
        resumed.source = view.describe(&resumed.source).unwrap_or_else(|| {
            source.redact_description(&mut resumed.source);
            resumed.source.clone()
        });
        resumed.title = resumed.title.filter(|_| resumed.how != ResumeKind::Original);
    }
    report(context, &resumed, request, &json!({}))?;
    if request.will_launch { launch(&context.app.env, &resumed) } else { Ok(()) }
}

/// Two agents in one tree overwrite each other's work.
fn open_window_warning(env: &Env, Resumed { source, how, .. }: &Resumed) -> Result<Option<String>, AppError> {
    let Some(agent) = Agent::named(&source.agent).filter(|_| whereabouts::is_open(env, source)) else {
        return Ok(None);
    };
    let (label, name) = (agent.label(), source.short_reference());
    Ok(match how {
        ResumeKind::Original => Some(format!("{name} is already open in another window of {label}")),
        _ if agent.has_hooks(env, &super::setup::launch(env)?) => None,
        ResumeKind::Copied | ResumeKind::Reused => Some(format!(
            "{name} is still open in {label}; close it, so that only one agent works on the task \
             (after `baton setup`, baton tells that window itself)"
        )),
    })
}

/// `details` are further fields for the JSON.
pub fn report(
    context: &Context,
    resumed: &Resumed,
    request: &ResumeOptions<'_>,
    details: &impl Serialize,
) -> Result<(), AppError> {
    #[derive(Serialize)]
    struct Report<'a, T> {
        #[serde(flatten)]
        resumed: &'a Resumed,
        #[serde(flatten)]
        details: &'a T,
    }
    let Context { app: App { env, .. }, ui, .. } = context;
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
        (ResumeKind::Original, false) => "Resuming in",
        (ResumeKind::Original, true) => "Would resume in",
        (ResumeKind::Copied, false) => "Handed over to",
        (ResumeKind::Copied, true) => "Would hand over to",
        (ResumeKind::Reused, false) => "Reusing the unchanged copy in",
        (ResumeKind::Reused, true) => "Would reuse the unchanged copy in",
    };
    let title = resumed.title.as_deref().map_or_else(|| sessions::label(&resumed.source), inline);
    out.spans(&[(style::HEADING, &format!("{verb} {agent}: ")), (style::PLAIN, &title)])?;
    let origin = if resumed.source.archived { " (archived, so it goes on as a new session)" } else { "" };
    out.field("from", &(resumed.source.reference() + origin))?;
    out.field("in", &ui.tilde(&resumed.cwd))?;
    if resumed.how != ResumeKind::Original {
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
fn launch(env: &Env, resumed: &Resumed) -> Result<(), AppError> {
    let (Some(agent), Some((_, arguments))) = (Agent::named(resumed.agent), resumed.command.split_first())
    else {
        return Ok(());
    };
    let program = agent.program(env)?;
    if !resumed.warnings.is_empty() && io::stderr().is_terminal() {
        std::thread::sleep(TIME_TO_READ);
    }
    resumed.id.iter().for_each(|id| whereabouts::record_window(env, agent, id));
    let error = env.command_in(&program, Path::new(&resumed.cwd)).args(arguments).exec();
    let hint = format!("the session is ready; run `{}` in {}", resumed.command.join(" "), resumed.cwd);
    Err(AppError::new(ErrorCode::Failed, format!("cannot start {}: {error}", program.display())).hint(hint))
}
