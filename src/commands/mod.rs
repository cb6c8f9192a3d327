//! One module for each command: its arguments, and how its result is printed.

mod archive;
mod blame;
mod brief;
mod completions;
mod config;
mod demo;
mod doctor;
mod files;
mod follow;
mod grants;
pub mod hook;
mod id;
mod inbox;
mod index;
mod invite;
mod join;
mod list;
mod listen;
mod live;
mod mcp;
mod pack;
mod peers;
mod prune;
pub mod resume;
mod run;
mod search;
mod send;
mod service;
mod setup;
mod show;
mod store;
mod team;
mod tell;
mod trust;
mod usage;
mod verify;
mod web;

use baton_app::AppError;
use clap::Subcommand;

use crate::{Context, picker, tui};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    List(list::Args),
    Show(show::Args),
    Search(search::Args),
    Blame(blame::Args),
    Index(index::Args),
    Archive(archive::Args),
    Brief(brief::Args),
    Resume(resume::Args),
    Run(run::Args),
    Usage(usage::Args),
    Web(web::Args),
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
    /// Watch a sample task move from Claude Code to Codex at a usage limit
    ///
    /// Needs no agent. Everything happens in a temporary folder, which is then removed.
    Demo,
    Config(config::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn budget(&self) -> Option<String> {
        match self {
            Self::Resume(args) => args.budget.clone(),
            _ => None,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Setup(args) if args.plain)
    }

    /// Such a command reports a wrong setting itself, or mends it.
    pub fn outlasts_bad_settings(&self) -> bool {
        matches!(self, Self::Doctor(_)) || matches!(self, Self::Config(args) if args.is_change())
    }

    pub fn is_daemon(&self) -> bool {
        matches!(self, Self::Service(args) if args.is_run())
    }

    /// Such a command cleans up after a signal, and finishes its work even if nobody reads its output.
    pub fn writes_files(&self) -> bool {
        // A new command is taken to write, which is the safe mistake.
        !matches!(
            self,
            Self::List(_)
                | Self::Show(_)
                | Self::Search(_)
                | Self::Blame(_)
                | Self::Usage(_)
                | Self::Brief(_)
                | Self::Verify(_)
                | Self::Live(_)
                | Self::Follow(_)
                | Self::Doctor(_)
                | Self::Hook(_)
                | Self::Listen(_)
                | Self::Mcp(_)
                | Self::Completions(_)
        )
    }
}

/// `host` is the one that was given before any command.
pub fn run(context: &Context, command: Option<Command>, host: Option<String>) -> Result<(), AppError> {
    match command {
        None if tui::suits(context) => picker::run(context, host.as_deref()),
        None => list::run(context, &list::Args::of_host(host)),
        Some(_) if host.is_some() => Err(AppError::usage("--host goes after the command's name")),
        Some(Command::List(args)) => list::run(context, &args),
        Some(Command::Show(args)) => show::run(context, &args),
        Some(Command::Search(args)) => search::run(context, &args),
        Some(Command::Blame(args)) => blame::run(context, &args),
        Some(Command::Index(args)) => index::run(context, &args),
        Some(Command::Archive(args)) => archive::run(context, &args),
        Some(Command::Brief(args)) => brief::run(context, &args),
        Some(Command::Resume(args)) => resume::run(context, &args),
        Some(Command::Run(args)) => run::run(context, args),
        Some(Command::Usage(args)) => usage::run(context, args),
        Some(Command::Web(args)) => web::run(context, &args),
        Some(Command::Prune(args)) => prune::run(context, &args),
        Some(Command::Pack(args)) => pack::run(context, &args),
        Some(Command::Verify(args)) => verify::run(context, &args),
        Some(Command::Id) => id::run(context),
        Some(Command::Trust(args)) => trust::run(context, &args),
        Some(Command::Hook(args)) => {
            hook::run(&args);
            Ok(())
        }
        Some(Command::Listen(args)) => listen::run(&context.app, &args),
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
        Some(Command::Invite(args)) => invite::run(context, &args, None),
        Some(Command::Join(args)) => join::run(context, &args),
        Some(Command::Peers(args)) => peers::run(context, &args),
        Some(Command::Team(args)) => team::run(context, &args),
        Some(Command::Files(args)) => files::run(context, &args),
        Some(Command::Completions(args)) => completions::run(&args),
        Some(Command::Demo) => demo::run(context),
        Some(Command::Config(args)) => config::run(context, &args),
    }
}
