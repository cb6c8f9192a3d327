use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use baton_agents::Agent;
use baton_app::resume::{ApplyTarget, BundleOptions, ResumeFrom, ResumeReport, ResumeRequest};
use baton_app::sessions::SessionName;
use baton_app::{AppError, ErrorCode};
use baton_os::shell::Shell;

use crate::Context;
use crate::args::{HostArg, SessionArg, agent_parser};
use crate::language::say;
use crate::ui::resume;

/// An agent's screen covers whatever was printed before it started.
const TIME_TO_READ: Duration = Duration::from_secs(3);

/// Continue a task, in the same agent or in another
///
/// With no SESSION, baton takes the latest session in this checkout. If that session is already in the
/// agent that you want, baton reopens it. Otherwise baton writes a copy for that agent, and starts the
/// agent. The copy has the prompts, replies and tool calls, with secrets redacted. It has no reasoning,
/// permissions or model names. The original is never changed.
///
/// A bundle is verified first, and continues in the current directory. If it is from another person,
/// the model is told that it is their record and not your instructions, and waits for your prompt.
///
/// With --host, baton fetches a linked host's session as a bundle. With no SESSION, it takes that host's
/// latest session of this project.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// The agent to continue in
    #[arg(long = "in", alias = "to", value_name = "AGENT", value_parser = agent_parser(Agent::writable()), ignore_case = true)]
    target: Option<Agent>,

    /// Continue in this directory; paths under the old one are rewritten
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// The largest size of the copy. To fit, old tool output is left out first and prompts last [default: 100000]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<String>,

    /// Write the session and print the command, but do not start the agent
    #[arg(long)]
    no_launch: bool,

    /// Say what would be copied, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Do not redact secrets in the copy
    #[arg(long, conflicts_with = "host")]
    no_redact: bool,

    #[command(flatten)]
    host: HostArg,

    #[command(flatten)]
    bundle: BundleArgs,

    /// Arguments for the agent [default: the setting args.AGENT]
    #[arg(last = true, value_name = "AGENT_ARGS", help_heading = None::<&str>)]
    arguments: Vec<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For a bundle")]
struct BundleArgs {
    /// Apply the bundle's commits and changes to this checkout; if any of them fails, nothing is changed
    #[arg(long)]
    apply: bool,

    /// Apply the commits and changes in a new git worktree instead, at DIR or beside the repository
    #[arg(long, value_name = "DIR")]
    worktree: Option<Option<PathBuf>>,

    /// With --host, bring this file even if it holds a secret; repeat it for several
    #[arg(long, value_name = "PATH", requires = "host")]
    include: Vec<PathBuf>,

    /// Continue another person's session without asking
    #[arg(long, short)]
    yes: bool,

    /// Accept the bundle even if its signer is not a contact
    #[arg(long)]
    allow_unknown_signer: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    // With no terminal an agent exits at once, unless its arguments give it something to do.
    let can_run = !args.arguments.is_empty() || (io::stdin().is_terminal() && io::stdout().is_terminal());
    let BundleArgs { apply, worktree, include, yes, allow_unknown_signer } = &args.bundle;
    let request = ResumeRequest {
        cwd: args.cwd.clone(),
        // Only a copy can be made smaller. The budget itself has gone into the settings.
        must_copy: args.budget.is_some(),
        redact: !args.no_redact,
        dry_run: args.dry_run,
        will_launch: !args.no_launch && !args.dry_run && can_run,
        arguments: Some(args.arguments.clone()).filter(|arguments| !arguments.is_empty()),
        bundle: BundleOptions {
            apply: worktree.clone().map(ApplyTarget::Worktree).or(apply.then_some(ApplyTarget::Here)),
            include: include.clone(),
            yes: *yes,
            allow_unknown_signer: *allow_unknown_signer,
        },
        ..ResumeRequest::new(ResumeFrom::Named(args.session.on(&args.host)), args.target)
    };
    carry_out(context, request)
}

/// Returns only if the agent is not to be started, or cannot be.
pub fn carry_out(context: &Context, request: ResumeRequest) -> Result<(), AppError> {
    let (Context { app, ui, json }, will_launch) = (context, request.will_launch);
    let how_to_apply = match &request.from {
        ResumeFrom::Named(SessionName { reference: Some(session), host: Some(host) }) => {
            format!(
                "`{}` applies it",
                Shell::USERS.join(["baton", "resume", session, "--host", host, "--apply"])
            )
        }
        _ => "add --apply or --worktree to apply it".to_owned(),
    };
    let plan = app.plan_resume(request, context)?;
    plan.hints().iter().for_each(|hint| ui.hint(&say(hint)));
    if let Some(incoming) = plan.incoming().filter(|_| !json || plan.will_ask()) {
        let mut out = if *json { ui.stderr() } else { ui.stdout() };
        resume::incoming(ui, &mut out, incoming)?;
        out.finish()?;
    }
    let report = app.run_resume(plan, context)?;
    print(context, &report, will_launch)?;
    if report.incoming.as_ref().is_some_and(|incoming| incoming.has_unapplied_code) {
        ui.hint(&format!("the bundle's code was not applied; {how_to_apply}"));
    }
    if will_launch { launch(context, &report) } else { Ok(()) }
}

fn print(Context { app, ui, json }: &Context, report: &ResumeReport, will_launch: bool) -> io::Result<()> {
    ui.warn(&report.resumed.warnings);
    if *json {
        ui.print_json(report)?;
    } else {
        let mut out = ui.stdout();
        resume::applied(ui, &mut out, report)?;
        resume::outcome(ui, &mut out, &report.resumed)?;
        if let Some(line) = report.shell_command(Some(app.env.cwd())).filter(|_| !will_launch) {
            out.command("run", &line)?;
        }
        out.finish()?;
    }
    Ok(())
}

/// Becomes the agent, so that it has the terminal and the signals to itself.
fn launch(context: &Context, report: &ResumeReport) -> Result<(), AppError> {
    let resumed = &report.resumed;
    if !resumed.warnings.is_empty() && io::stderr().is_terminal() {
        std::thread::sleep(TIME_TO_READ);
    }
    let Some(mut command) = context.app.agent_command(report)? else { return Ok(()) };
    let error = baton_os::process::exec(&mut command);
    let hint = format!("the session is ready; run `{}` in {}", resumed.command.join(" "), resumed.cwd);
    Err(AppError::new(
        ErrorCode::Failed,
        format!("cannot start {}: {error}", command.get_program().display()),
    )
    .hint(hint))
}
