//! One module for each command: its arguments, and how its result is printed.

mod archive;
mod brief;
mod completions;
mod config;
mod daemon;
mod demo;
mod doctor;
mod files;
mod follow;
pub mod hook;
mod id;
pub mod inbox;
mod including;
mod index;
mod invite;
mod join;
mod list;
mod listen;
mod live;
mod mcp;
mod network;
mod pack;
mod peers;
mod prune;
mod receive;
pub mod remote;
pub mod resume;
mod search;
pub mod send;
mod service;
mod setup;
mod show;
pub mod store;
mod team;
mod tell;
mod trust;
mod verify;

use baton_agents::{Agent, AgentShell, Source, Transcript};
use baton_history::Catalog;
use baton_session::Redactor;
use clap::Subcommand;

use crate::Context;
use crate::error::{CliError, Kind};
use crate::language::t;
use crate::picker;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    List(list::Args),
    Show(show::Args),
    Search(search::Args),
    Index(index::Args),
    Archive(archive::Args),
    Brief(brief::Args),
    Resume(resume::Args),
    Prune(prune::Args),
    Pack(pack::Args),
    Verify(verify::Args),
    /// Print your card: one line with your name and public keys
    ///
    /// Give it to whoever you exchange sessions with, for their `baton trust add`. It holds no secret.
    /// The keys are made on first use. Set identity.ssh_key to sign with an SSH key of your own.
    Id,
    Trust(trust::Args),
    Send(send::Args),
    Inbox(inbox::Args),
    Store(store::Args),
    Live(live::Args),
    Follow(follow::Args),
    Tell(tell::Args),
    Invite(invite::Args),
    Join(join::Args),
    Peers(peers::Args),
    Team(team::Args),
    Files(files::Args),
    Setup(setup::Args),
    Doctor(doctor::Args),
    Service(service::Args),
    Hook(hook::Args),
    Listen(listen::Args),
    Mcp(mcp::Args),
    /// Watch a sample session move from Claude Code to Codex
    ///
    /// Needs no agent. Everything happens in a temporary folder, which is then removed.
    Demo,
    /// Print each setting, its value and where that came from
    ///
    /// A flag wins over BATON_<TABLE>_<KEY>, which wins over config.toml, which wins over the default.
    /// To change a setting, write its line in config.toml, whose path is printed last.
    Config,
    Completions(completions::Args),
}

impl Command {
    pub fn budget(&self) -> Option<String> {
        match self {
            Self::Resume(args) => args.budget.clone(),
            _ => None,
        }
    }

    /// Such a command cleans up after a signal, and finishes its work even if nobody reads its output.
    pub fn writes_files(&self) -> bool {
        // A new command is taken to write, which is the safe mistake.
        !matches!(
            self,
            Self::List(_)
                | Self::Show(_)
                | Self::Search(_)
                | Self::Brief(_)
                | Self::Verify(_)
                | Self::Live(_)
                | Self::Follow(_)
                | Self::Doctor(_)
                | Self::Hook(_)
                | Self::Listen(_)
                | Self::Mcp(_)
                | Self::Config
                | Self::Completions(_)
        )
    }
}

pub fn run(context: &Context, command: Option<Command>) -> Result<(), CliError> {
    match command {
        None if picker::suits(context) => picker::run(context),
        None => list::run(context, &list::Args::default()),
        Some(Command::List(args)) => list::run(context, &args),
        Some(Command::Show(args)) => show::run(context, &args),
        Some(Command::Search(args)) => search::run(context, &args),
        Some(Command::Index(args)) => index::run(context, &args),
        Some(Command::Archive(args)) => archive::run(context, &args),
        Some(Command::Brief(args)) => brief::run(context, &args),
        Some(Command::Resume(args)) => resume::run(context, &args),
        Some(Command::Prune(args)) => prune::run(context, &args),
        Some(Command::Pack(args)) => pack::run(context, &args),
        Some(Command::Verify(args)) => verify::run(context, &args),
        Some(Command::Id) => id::run(context),
        Some(Command::Trust(args)) => trust::run(context, &args),
        Some(Command::Hook(args)) => {
            hook::run(&args);
            Ok(())
        }
        Some(Command::Listen(args)) => listen::run(&context.env, &args),
        Some(Command::Live(args)) => live::run(context, &args),
        Some(Command::Follow(args)) => follow::run(context, &args),
        Some(Command::Tell(args)) => tell::run(context, &args),
        Some(Command::Service(args)) => service::run(context, &args),
        Some(Command::Setup(args)) => setup::run(context, &args),
        Some(Command::Mcp(args)) => mcp::run(context, &args),
        Some(Command::Doctor(args)) => doctor::run(context, &args),
        Some(Command::Send(args)) => send::run(context, &args),
        Some(Command::Inbox(args)) => inbox::run(context, &args),
        Some(Command::Store(args)) => store::run(context, &args),
        Some(Command::Invite(args)) => invite::run(context, &args),
        Some(Command::Join(args)) => join::run(context, &args),
        Some(Command::Peers(args)) => peers::run(context, &args),
        Some(Command::Team(args)) => team::run(context, &args),
        Some(Command::Files(args)) => files::run(context, &args),
        Some(Command::Completions(args)) => completions::run(&args),
        Some(Command::Demo) => demo::run(context),
        Some(Command::Config) => config::run(context),
    }
}

/// For commands that send data away, grant trust or run a hand-off's commands. A model with a shell
/// can run anything, so this stops accidents, and not an agent that hides its variables.
fn refuse_inside_agent(context: &Context, command: &str) -> Result<(), CliError> {
    let Context { env, ui, settings, .. } = context;
    let Some(agent) = AgentShell::of(env).filter(|_| !settings.allow_in_agents()) else { return Ok(()) };
    let config = ui.tilde(&env.config_file().to_string_lossy());
    Err(CliError::new(Kind::Failed, t!("inside-agent", command = command, agent = agent.label))
        .hint(t!("hint-consent"))
        .hint(t!("hint-allow-agents", path = config)))
}

/// Looks at the history, and archives it if the user has asked for that. An empty `agents` is all.
///
/// The catalog is never freed: that would be a twentieth of the command's time, just before it ends.
fn catalog(context: &Context, agents: &[Agent]) -> &'static mut Catalog {
    let catalog = Box::leak(Box::new(Catalog::discover(&context.env, agents)));
    baton_history::archive::refresh(&context.env, &context.settings, catalog);
    catalog
}

/// Reads a session, and refuses a file that has nothing but metadata. There is a redactor if one is asked
/// for, and always for an agent.
fn open(
    context: &Context,
    source: &Source,
    redact: bool,
) -> Result<(Transcript, Option<Redactor>), CliError> {
    let env = &context.env;
    let (mut transcript, redactor) = match redact || context.is_inside_agent() {
        true => {
            baton_history::open_with_secrets(env, source).map(|(read, redactor)| (read, Some(redactor)))?
        }
        false => (source.open()?, None),
    };
    baton_history::place_in_task(env, source, &mut transcript.summary);
    if !transcript.summary.has_conversation && transcript.outline.entries.is_empty() {
        return Err(baton_handoff::Error::Empty { path: transcript.summary.session.path }.into());
    }
    Ok((transcript, redactor))
}
