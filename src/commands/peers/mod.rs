pub mod list;
pub mod sharing;

use baton_app::{AppError, ErrorCode};
use baton_link::control::{ControlCommand as Control, HostStatus};
use baton_link::{GrantChange, find_host};
use baton_live::protocol::short_host;
use serde_json::json;

use super::network::{control, overview};
use crate::Context;

/// List the linked hosts and open invitations, say what each host may do, or revoke one
///
/// HOST is a host's id, a start of that, or its name. A name is only a label: the id is its key.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List them, as `baton peers` alone does
    List,
    /// Let hosts do more. What is not named stays as it is
    Allow(Change),
    /// Take something back, at once. With --mine, or with no flag, everything
    Deny(Change),
    /// Give a host another label here
    Rename { host: String, name: String },
    /// Stop trusting a host, or withdraw an invitation
    ///
    /// The link closes, and what was queued in either direction is dropped. Only a new invitation
    /// links the host again.
    Revoke {
        /// A host, or an invitation's id
        id: String,
    },
}

#[derive(Debug, clap::Args)]
struct Change {
    /// Each by its id, a start of that, or its name
    #[arg(value_name = "HOST", required_unless_present = "team")]
    hosts: Vec<String>,

    /// Each host that is in the team now
    #[arg(long)]
    team: bool,

    #[command(flatten)]
    sharing: sharing::Args,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let env = &context.app.env;
    let command = match &args.command {
        None | Some(Command::List) => return list::run(context),
        Some(Command::Revoke { id }) => return revoke(context, id),
        Some(Command::Allow(change)) => {
            context.app.refuse_inside_agent("peers allow")?;
            let sharing = change.sharing.to_grant(env)?;
            if sharing == GrantChange::default() {
                return Err(AppError::usage("nothing to allow")
                    .hint("give --project DIR, --wake, --history or --mine"));
            }
            Control::Allow { host_ids: change.host_ids(context)?, sharing }
        }
        Some(Command::Deny(change)) => {
            let sharing = change.sharing.to_take(env)?;
            let mine = sharing.mine || sharing == GrantChange::default();
            Control::Deny { host_ids: change.host_ids(context)?, sharing: GrantChange { mine, ..sharing } }
        }
        Some(Command::Rename { host, name }) => {
            // A label decides where `send --to` goes, and is how a person chooses whom to allow.
            context.app.refuse_inside_agent("peers rename")?;
            Control::Rename { host_id: find_host(env, host)?.id, name: name.clone() }
        }
    };
    let peers: Vec<HostStatus> = control(context, &command)?;
    if context.json {
        return Ok(context.ui.print_json(&json!({ "peers": peers }))?);
    }
    let mut out = context.ui.stdout();
    peers.iter().try_for_each(|peer| list::print(&context.ui, &mut out, peer))?;
    Ok(out.finish()?)
}

impl Change {
    fn host_ids(&self, context: &Context) -> Result<Vec<String>, AppError> {
        let named = self.hosts.iter().map(|named| Ok(find_host(&context.app.env, named)?.id));
        let mut ids = named.collect::<Result<Vec<_>, AppError>>()?;
        if self.team {
            ids.extend(
                overview(context)?
                    .peers
                    .into_iter()
                    .filter(|peer| peer.role.is_some())
                    .map(|peer| peer.host_id),
            );
        }
        if ids.is_empty() {
            Err(AppError::new(ErrorCode::NotFound, "this host has no teammate"))
        } else {
            Ok(ids)
        }
    }
}

fn revoke(context: &Context, id: &str) -> Result<(), AppError> {
    let before = overview(context)?;
    let (revoked, line) = if before.invitations.iter().any(|invitation| invitation.id == id) {
        control::<()>(context, &Control::RevokeInvitation { id: id.to_owned() })?;
        (json!({ "invitation": id }), format!("Revoked the invitation {id}"))
    } else {
        let host = find_host(&context.app.env, id)?;
        control::<()>(context, &Control::Revoke { host_id: host.id.clone() })?;
        if before.peers.iter().any(|peer| peer.host_id == host.id && peer.role.is_some()) {
            context.ui.warn(&[
                "the rest of the team still trusts it; an admin can `baton team remove` it".to_owned()
            ]);
        }
        let line = format!("Revoked {} ({})", host.name, short_host(&host.id));
        (json!({ "host_id": host.id, "name": host.name }), line)
    };
    if context.json {
        return Ok(context.ui.print_json(&json!({ "revoked": revoked }))?);
    }
    let mut out = context.ui.stdout();
    out.line(&line)?;
    Ok(out.finish()?)
}
