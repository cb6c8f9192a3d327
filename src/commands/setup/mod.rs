//! Asks, shows the plan, and writes only after one confirmation.

mod list;
mod mode;
mod plan;
mod purge;

use baton_agents::Agent;
use baton_agents::install::{ConfigChange, ConfigEntry, Launch, SetupDirection};
use baton_app::{App, AppError, ErrorCode};
use baton_live::service::LoginService;
use baton_state::{Env, Settings};

use super::network;
use crate::Context;
use crate::args::agent_parser;
use crate::ui::ask;
use plan::{Plan, Step};

const OPENING: &str = "Set-up gives an agent baton's tools, to search your sessions, message other agents and \
    hand off. Nothing is written until you have seen the changes and said yes.\n";

/// Connect your agents, so that they can search, message each other and hand off
///
/// Each agent gets baton's MCP server, the hooks or plugin that it needs, and one skill. Nothing is
/// written until you confirm. Only baton's own entries are edited, each file is backed up first, and
/// no tool or hook is approved on your behalf. Run it again after moving baton.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// These agents, separated by commas [default: those that are installed]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = agent_parser())]
    agents: Vec<Agent>,
    /// Ask nothing. By itself it turns on neither the service nor the network
    #[arg(long, short)]
    yes: bool,
    /// Show which agents are installed and set up
    #[arg(long, conflicts_with_all = ["remove", "dry_run", "archive", "service", "store"])]
    list: bool,
    /// Take baton's entries out again; without --agents, the service too
    #[arg(long, conflicts_with_all = ["archive", "service", "store"])]
    remove: bool,
    /// Remove baton's entries, and delete baton's own folders: settings, keys, archive and messages
    #[arg(long, conflicts_with_all = ["agents", "list", "archive", "service", "store"])]
    purge: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// Keep a copy of every session, even of one that you delete
    #[arg(long, conflicts_with = "no_archive")]
    archive: bool,
    /// Do not keep the sessions that some agents delete after 30 days
    #[arg(long)]
    no_archive: bool,
    /// Let agents read the history of every project, and not only of their own
    #[arg(long, conflicts_with_all = ["list", "remove"])]
    all_history: bool,
    /// Build a session into the handoff store whenever it compacts or ends
    #[arg(long, conflicts_with = "no_store")]
    store: bool,
    /// Turn that off again
    #[arg(long)]
    no_store: bool,
    /// Run the daemon from login on, and not only on demand
    #[arg(long, conflicts_with = "no_service")]
    service: bool,
    /// Do not offer the service
    #[arg(long)]
    no_service: bool,
    #[command(flatten)]
    network: mode::Args,
}

/// How others are to start this baton.
pub fn launch(env: &Env) -> Result<Launch, AppError> {
    Ok(Launch::new(env, &super::daemon::own_program()?)?)
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let launch = launch(env)?;
    let is_named = |agent: &Agent| args.agents.is_empty() || args.agents.contains(agent);
    let agents: Vec<Agent> = Agent::ALL.iter().copied().filter(is_named).collect();
    if args.list {
        return list::run(context, &agents, &launch);
    }
    let mut plan = if args.remove || args.purge {
        removal(env, args, &agents, launch)?
    } else {
        addition(context, args, agents, launch)?
    };
    if args.purge {
        return purge::run(context, plan, args.yes, args.dry_run);
    }
    let will_write = !args.dry_run && !plan.is_empty();
    if !context.json || (will_write && !args.yes) {
        let mut out = if context.json { ui.stderr() } else { ui.stdout() };
        plan.show(ui, &mut out)?;
        out.finish()?;
    }
    if will_write {
        if !args.yes && !ask::confirm("Make these changes?", "--yes")? {
            return Err(AppError::declined("nothing was changed"));
        }
        plan.apply(env)?;
        network::tell_daemon(context);
        if plan.direction == SetupDirection::Add {
            first_archive(context)?;
        }
    }
    plan.report(context, args.dry_run)
}

/// A session that is due would otherwise be deleted as its agent starts, before any hook has run.
fn first_archive(Context { app: App { env, .. }, ui, .. }: &Context) -> Result<(), AppError> {
    if Settings::resolve(env, &[])?.archive_before_cleanup() {
        let report = baton_history::archive::before_cleanup(env);
        ui.warn(&report.map_or_else(
            |error| vec![format!("nothing was archived: {}", error.describe())],
            |it| it.warnings,
        ));
    }
    Ok(())
}

fn addition(
    context: &Context,
    args: &Args,
    mut agents: Vec<Agent>,
    launch: Launch,
) -> Result<Plan, AppError> {
    let Context { app: App { env, settings, .. }, .. } = context;
    // Whoever wants to link two machines has not asked for their agents' files to be edited.
    let is_network_alone =
        args.network.is_given() && args.agents.is_empty() && !args.archive && !args.service && !args.store;
    agents.retain(|agent| !args.agents.is_empty() || (agent.is_present(env) && !is_network_alone));
    if agents.is_empty() && !args.archive && !args.service && !args.all_history && !args.network.is_given() {
        let names: Vec<_> = Agent::ALL.iter().map(|agent| agent.name()).collect();
        return Err(AppError::new(ErrorCode::NotFound, "no agent is installed")
            .hint(format!("install one of {}, or name it with --agents", names.join(", "))));
    }
    let can_ask = !args.yes && !args.dry_run && ask::is_possible();
    if can_ask && !is_network_alone {
        context.ui.note(OPENING);
    }
    let builds = args.store || (settings.store_auto_build() && !args.no_store);
    let mut steps = Vec::new();
    for agent in agents {
        let step = Step::new(env, agent, &agent.entries_for(env, &launch, builds), SetupDirection::Add);
        let is_open = can_ask && args.agents.is_empty() && !step.as_ref().is_ok_and(Step::is_empty);
        if !is_open || ask::suggest(&format!("Set up {}?", agent.label()))? {
            steps.push(step?);
        }
    }

    let is_unset = |key| !is_network_alone && !settings.is_given(key);
    let mut own = Vec::from_iter(args.archive.then(|| ConfigEntry::setting(env, "archive.enabled", true)));
    let sets_up_an_agent = steps.iter().any(|step| step.agent.is_some());
    if args.no_archive && settings.archive_before_cleanup() {
        own.push(ConfigEntry::setting(env, "archive.before_cleanup", false));
    } else if sets_up_an_agent
        && is_unset("archive.before_cleanup")
        && !args.no_archive
        && !args.archive
        && !settings.archive_enabled()
    {
        let question = "Keep the sessions that Claude Code and Gemini CLI delete after 30 days?";
        own.push(ConfigEntry::setting(env, "archive.before_cleanup", !can_ask || ask::suggest(question)?));
    }
    if args.all_history {
        context.app.refuse_inside_agent("setup --all-history")?;
        own.push(ConfigEntry::setting(env, "security.agent_history", "all"));
    } else if can_ask && sets_up_an_agent && is_unset("security.agent_history") {
        let question = "An agent reads the history of its own project. Let it read every project's?";
        let scope = if ask::confirm(question, "--all-history")? { "all" } else { "project" };
        own.push(ConfigEntry::setting(env, "security.agent_history", scope));
    }
    let network = args.network.choose(context, can_ask)?;
    own.extend(network.into_iter().map(|(key, value)| ConfigEntry::setting(env, key, value)));
    if args.store || builds != settings.store_auto_build() {
        own.push(ConfigEntry::setting(env, "store.auto_build", builds));
    }
    steps.push(Step { agent: None, changes: ConfigChange::plan(env, &own, SetupDirection::Add)? });

    let service = LoginService::new(env);
    let wants_service = if args.no_service || service.is_current(&launch) {
        false
    } else if args.service || service.is_installed() {
        service.check(&launch).map(|()| true)?
    } else {
        let question = "Run baton's daemon from login on, and not only on demand?";
        can_ask && service.check(&launch).is_ok() && ask::confirm(question, "--service")?
    };
    Ok(Plan::new(SetupDirection::Add, launch, steps, wants_service.then_some(service)))
}

fn removal(env: &Env, args: &Args, agents: &[Agent], launch: Launch) -> Result<Plan, AppError> {
    let steps = agents
        .iter()
        .map(|agent| Step::new(env, *agent, &agent.entries(env, &launch), SetupDirection::Remove));
    let steps = steps.collect::<Result<_, _>>()?;
    let service = Some(LoginService::new(env))
        .filter(|it| args.agents.is_empty() && !args.no_service && it.is_installed());
    Ok(Plan::new(SetupDirection::Remove, launch, steps, service))
}
