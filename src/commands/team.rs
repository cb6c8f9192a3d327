use std::io;

use baton_app::AppError;
use baton_app::hosts::{Departure, TeamStatus};
use baton_link::control::Team;
use baton_live::protocol::short_host;
use baton_session::text::count;
use baton_state::hosts::Role;

use super::invite;
use crate::Context;
use crate::ui::Output;
use crate::ui::hosts::{print_heading, role_name};

/// Show or change your team: a group of hosts that are all linked with each other
///
/// A host needs only one invitation to link with the whole team. The admins sign the list of members.
/// A member sees none of your sessions until you share them with `baton peers allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Start a team, with this host as its admin
    Create {
        /// The team's name
        #[arg(default_value = "team")]
        name: String,
    },
    /// Print a code with which one host joins the team
    Invite {
        /// Make the host an admin, who can invite and remove members. This also promotes a member
        #[arg(long)]
        admin: bool,

        #[command(flatten)]
        invitation: invite::Args,
    },
    /// Remove a host from the team. Members that are offline learn of it when they next connect
    Remove {
        /// The host's name, its id or the start of its id
        host: String,

        #[command(flatten)]
        force: Force,
    },
    /// Remove this host from the team
    Leave(Force),
}

#[derive(Debug, clap::Args)]
struct Force {
    /// Remove an admin even if no other member can be reached to confirm the current list of members
    #[arg(long = "force")]
    is_given: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    match &args.command {
        None => show(context, &context.app.team()?),
        Some(Command::Create { name }) => {
            show(context, &context.app.create_team(name)?)?;
            if !context.json {
                context.ui.hint("run `baton team invite` once for each host that is to join");
            }
            Ok(())
        }
        Some(Command::Invite { admin, invitation }) => {
            invite::run(context, invitation, Some(if *admin { Role::Admin } else { Role::Member }))
        }
        Some(Command::Remove { host, force }) => remove(context, Some(host), force),
        Some(Command::Leave(force)) => remove(context, None, force),
    }
}

fn show(Context { ui, json, .. }: &Context, status: &TeamStatus) -> Result<(), AppError> {
    if *json {
        return Ok(ui.print_json(status)?);
    }
    let mut out = ui.stdout();
    match &status.team {
        Some(team) => print(&mut out, team)?,
        None => ui.note(
            "This host is in no team. `baton team create NAME` starts one, and `baton join CODE` joins one.",
        ),
    }
    Ok(out.finish()?)
}

fn remove(Context { app, ui, json }: &Context, host: Option<&str>, force: &Force) -> Result<(), AppError> {
    let removal = app.remove_from_team(host, force.is_given)?;
    ui.warn(&removal.warnings);
    if *json {
        return Ok(ui.print_json(&removal)?);
    }
    let mut out = ui.stdout();
    out.line(&match &removal.departure {
        Departure::ThisHost { team_name } => format!("Left the team {team_name}"),
        Departure::OtherHost(member) => format!("Removed {} ({})", member.name, short_host(&member.host_id)),
    })?;
    removal.team.iter().try_for_each(|team| print(&mut out, team))?;
    Ok(out.finish()?)
}

fn print(out: &mut Output, Team { id, name, version, members }: &Team) -> io::Result<()> {
    print_heading(
        out,
        name,
        id,
        &format!("{}, member list version {version}", count(members.len(), "host")),
    )?;
    members.iter().try_for_each(|member| {
        out.field(role_name(member.role), &format!("{}  {}", short_host(&member.host_id), member.name))
    })
}
