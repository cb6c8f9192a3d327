mod print;

use baton_agents::Agent;
use baton_app::AppError;
use baton_app::setup::{AddOptions, SetupAction, SetupPrompter, SetupRequest};
use baton_link::{MAX_LABEL, NetworkMode};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::Context;
use crate::ui::ask;

/// Add baton to your agents, so that they can search sessions and message each other
///
/// Each agent gets baton's MCP server, the hooks or plugin that it needs, and one skill. Nothing is
/// written until you confirm. Only baton's own entries are edited, each file is backed up first, and
/// no tool or hook is approved on your behalf. Run this again if you move the baton program.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these agents, separated by commas, or `all` for those that are installed [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = agents_parser())]
    agents: Vec<Option<Agent>>,
    /// Ask no questions
    #[arg(long, short)]
    yes: bool,
    /// Print no colour
    #[arg(long)]
    pub plain: bool,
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
    /// Leave the login service as it is
    #[arg(long)]
    no_service: bool,
    /// How to link with other hosts; `local` turns linking off. Given alone, it sets up no agent
    #[arg(long, visible_alias = "gateway-mode", value_name = "MODE", ignore_case = true, conflicts_with_all = ["list", "remove"], value_parser = mode_parser())]
    network: Option<NetworkMode>,
    /// The iroh-relay server to link through. This implies --network relay
    #[arg(long, value_name = "URL", conflicts_with_all = ["list", "remove"])]
    relay: Option<String>,
    /// The name that this host gives to the hosts that it links with [default: the machine's name]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["list", "remove"], value_parser = host_name)]
    hostname: Option<String>,
}

/// `None` is `all`.
fn agents_parser() -> impl TypedValueParser<Value = Option<Agent>> {
    PossibleValuesParser::new(Agent::installable().map(Agent::name).chain(["all"]))
        .map(|name| Agent::named(&name))
}

fn host_name(name: &str) -> Result<String, String> {
    let fits = (1..=MAX_LABEL).contains(&name.trim().len());
    fits.then(|| name.trim().to_owned()).ok_or_else(|| format!("give a name of 1 to {MAX_LABEL} bytes"))
}

fn mode_parser() -> impl TypedValueParser<Value = NetworkMode> {
    let names =
        PossibleValuesParser::new(NetworkMode::ALL.map(|mode| {
            PossibleValue::new(mode.name()).aliases((mode == NetworkMode::Local).then_some("off"))
        }));
    names.map(|name| NetworkMode::named(&name).unwrap_or(NetworkMode::Local))
}

impl Args {
    /// Empty for all.
    fn agents(&self) -> Vec<Agent> {
        self.agents.iter().copied().collect::<Option<_>>().unwrap_or_default()
    }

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
                host_name: self.hostname.clone(),
            })
        };
        SetupRequest {
            action,
            agents: self.agents(),
            skip_service: self.no_service,
            is_agreed: self.yes,
            is_dry_run: self.dry_run,
        }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    if args.list {
        let status = app.setup_status(&args.agents())?;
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
}
