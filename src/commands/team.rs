use baton_app::{AppError, ErrorCode};
use baton_link::control::{ControlCommand as Control, Team};
use baton_live::protocol::short_host;
use baton_session::text::count;
use baton_state::hosts::Role;
use serde_json::json;

use super::network::{control, overview};
use super::peers::list::{heading, role_name};
use crate::Context;

/// Show or change the team, whose hosts all link with each other
///
/// Each host needs one invitation. The roster is signed by the admins. A member sees nothing here until
/// `baton peers allow` says so.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Start a team, with this host as its admin
    Create {
        #[arg(default_value = "team")]
        name: String,
    },
    /// Print a code with which one host joins the team
    Invite {
        /// Make it an admin, who can invite and remove. This also works for a member
        #[arg(long)]
        admin: bool,

        #[command(flatten)]
        invitation: super::invite::Args,
    },
    /// Take a host off the roster. Members that are offline learn it from any other member
    Remove {
        /// Its id, a start of that, or its name
        host: String,

        #[command(flatten)]
        force: Force,
    },
    /// Take this host off the roster
    Leave(Force),
}

#[derive(Debug, clap::Args)]
struct Force {
    /// Remove an admin even if no other member can be reached to give the newest roster
    #[arg(long = "force")]
    is_given: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let (team, note): (Option<Team>, _) = match &args.command {
        None => (overview(context)?.team, None),
        Some(Command::Create { name }) => {
            context.app.refuse_inside_agent("team create")?;
            (control(context, &Control::CreateTeam { name: name.clone() })?, None)
        }
        Some(Command::Invite { admin, invitation }) => {
            context.app.refuse_inside_agent("team invite")?;
            return super::invite::invite(
                context,
                invitation,
                Some(if *admin { Role::Admin } else { Role::Member }),
            );
        }
        Some(Command::Remove { host, force }) => remove(context, Some(host), force)?,
        Some(Command::Leave(force)) => remove(context, None, force)?,
    };
    if context.json {
        return Ok(context.ui.print_json(&json!({ "team": team }))?);
    }
    let mut out = context.ui.stdout();
    note.iter().try_for_each(|note| out.line(note))?;
    match &team {
        Some(Team { id, name, version, members }) => {
            heading(
                &mut out,
                name,
                id,
                &format!("{}, roster version {version}", count(members.len(), "host")),
            )?;
            for member in members {
                out.field(
                    role_name(member.role),
                    &format!("{}  {}", short_host(&member.host_id), member.name),
                )?;
            }
        }
        None if note.is_none() => context.ui.note(
            "This host is in no team. `baton team create NAME` starts one, and `baton join CODE` joins one.",
        ),
        None => {}
    }
    out.finish()?;
    if matches!(args.command, Some(Command::Create { .. })) {
        context.ui.hint("`baton team invite` makes a code for one more host");
    }
    Ok(())
}

/// With no name, this host. Returns the team if this host is still in it, and what to say.
fn remove(
    context: &Context,
    named: Option<&str>,
    force: &Force,
) -> Result<(Option<Team>, Option<String>), AppError> {
    let before = overview(context)?;
    let team = before.team.ok_or_else(|| AppError::new(ErrorCode::NotFound, "this host is in no team"))?;
    let member = team.find(named.unwrap_or(&before.host.host_id))?;
    let after: Team = control(
        context,
        &Control::RemoveMember { host_id: member.host_id.clone(), is_forced: force.is_given },
    )?;
    let is_alone = || {
        Ok::<_, AppError>(overview(context)?.peers.iter().all(|peer| peer.role.is_none() || !peer.connected))
    };
    if member.host_id != before.host.host_id && after.members.len() > 1 && is_alone()? {
        context.ui.warn(&[
            "no other member is connected; they learn this when one next reaches this host".to_owned()
        ]);
    }
    if before.peers.iter().any(|peer| peer.host_id == member.host_id && peer.is_paired) {
        context.ui.warn(&["it is still paired with this host; `baton peers revoke` ends that".to_owned()]);
    }
    Ok(if member.host_id == before.host.host_id {
        (None, Some(format!("Left the team {}", team.name)))
    } else {
        (Some(after), Some(format!("Removed {} ({})", member.name, short_host(&member.host_id))))
    })
}
