mod print;

use baton_agents::Agent;
use baton_app::AppError;
use baton_app::setup::{AddOptions, SetupAction, SetupPrompter, SetupRequest};
use baton_link::NetworkMode;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Context;
use crate::args::agent_parser;
use crate::ui::ask;

/// Add baton to your agents, so that they can search sessions and message each other
///
/// Each agent gets baton's MCP server, the hooks or plugin that it needs, and one skill. Nothing is
/// written until you confirm. Only baton's own entries are edited, each file is backed up first, and
/// no tool or hook is approved on your behalf. Run this again if you move the baton program.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these agents, separated by commas [default: those that are installed]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = agent_parser(Agent::installable()))]
    agents: Vec<Agent>,
    /// Ask no questions. The service and the network stay off unless you give their flags
    #[arg(long, short)]
    yes: bool,
    /// Show which agents are installed and set up
    #[arg(long, conflicts_with_all = ["remove", "dry_run", "archive", "service", "store"])]
    list: bool,
    /// Remove baton from the agents. Without --agents, also remove the service
    #[arg(long, conflicts_with_all = ["archive", "service", "store"])]
    remove: bool,
    /// Remove baton from the agents, and delete its own folders: settings, keys, archive and messages
    #[arg(long, conflicts_with_all = ["agents", "list", "archive", "service", "store"])]
    purge: bool,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
    /// Keep a copy of every session, even after you delete the session
    #[arg(long, conflicts_with = "no_archive")]
    archive: bool,
    /// Do not keep the sessions that some agents delete after 30 days
    #[arg(long)]
    no_archive: bool,
    /// Let agents read the sessions of every project, and not only those of their own project
    #[arg(long, conflicts_with_all = ["list", "remove"])]
    all_history: bool,
    /// Save a session as a store entry (see `baton store`) whenever it is compacted or ends
    #[arg(long, conflicts_with = "no_store")]
    store: bool,
    /// Stop saving sessions as store entries automatically
    #[arg(long)]
    no_store: bool,
    /// Start baton's daemon at each login, and not only when a command needs it
    #[arg(long, conflicts_with = "no_service")]
    service: bool,
    /// Leave the login service as it is, and do not ask about it
    #[arg(long)]
    no_service: bool,
    /// How to link with other hosts; `local` turns linking off. Given alone, it sets up no agent
    #[arg(long, value_name = "MODE", ignore_case = true, conflicts_with_all = ["list", "remove"], value_parser = mode_parser())]
    network: Option<NetworkMode>,
    /// The iroh-relay server to link through. This implies --network relay
    #[arg(long, value_name = "URL", conflicts_with_all = ["list", "remove"])]
    relay: Option<String>,
}

fn mode_parser() -> impl TypedValueParser<Value = NetworkMode> {
    let names = PossibleValuesParser::new(NetworkMode::ALL.map(NetworkMode::name));
    names.map(|name| NetworkMode::named(&name).unwrap_or(NetworkMode::Local))
}

impl Args {
    fn to_request(&self) -> SetupRequest {
        let action = if self.purge {
            SetupAction::Purge
        } else if self.remove {
            SetupAction::Remove
        } else {
            SetupAction::Add(AddOptions {
                archive_all: self.archive,
                no_archive: self.no_archive,
                all_history: self.all_history,
                auto_build: (self.store || self.no_store).then_some(self.store),
                service: self.service,
                network: self.network,
                relay: self.relay.clone(),
            })
        };
        SetupRequest {
            action,
            agents: self.agents.clone(),
            skip_service: self.no_service,
            is_agreed: self.yes,
            is_dry_run: self.dry_run,
        }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    if args.list {
        let status = app.setup_status(&args.agents)?;
        return Ok(if *json { ui.print_json(&status) } else { print::status(ui, &status) }?);
    }
    let plan = app.plan_setup(args.to_request(), ask::is_possible().then_some(context))?;
    if !json {
        print::plan(ui, ui.stdout(), &plan)?;
    } else if args.purge || plan.needs_confirmation() {
        print::plan(ui, ui.stderr(), &plan)?;
    }
    let report = app.run_setup(&plan, context)?;
    if *json {
        ui.print_json(&report)?;
    } else if args.purge {
        print::purge_outcome(ui, &report, args.dry_run);
    } else {
        print::outcome(ui, &plan, &report)?;
    }
    Ok(())
}

impl SetupPrompter for Context {
    fn explain(&self, text: &str) {
        self.ui.note(text);
    }

    fn ask_text(&self, question: &str) -> Result<Option<String>, AppError> {
        ask::line(question)
    }
}
