use baton_app::AppError;
use baton_app::hosts::{HostList, HostSelection, Revocation, Revoked};
use baton_link::control::Invitation;
use baton_live::protocol::short_host;

use super::grants::GrantArgs;
use crate::Context;
use crate::dashboard::{self, Panel};
use crate::ui::hosts::{local_time, outbox, print_grants, print_heading, print_host, role_name};
use crate::ui::{Output, Ui};

/// List the linked hosts, change what they may do, or unlink one
///
/// A host is another computer that runs baton. Give a HOST by its name, its id or the start of its id.
/// The name is only your label for the host; baton recognises a host by its id.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Open the dashboard of `baton live --watch` at its hosts
    #[arg(long, global = true)]
    tui: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the linked hosts and the open invitations. This is the default
    List,
    /// List only the invitations that can still be used
    Invitations,
    /// Give hosts more permissions. They keep the permissions that they already have
    Allow(Change),
    /// Take permissions away from hosts at once. With --mine or with no flag, take them all
    Deny(Change),
    /// Change the name that a host has on this computer
    Rename {
        /// The host's name, its id or the start of its id
        host: String,
        /// The new name
        name: String,
    },
    /// Stop trusting a host, or withdraw an invitation
    ///
    /// The link closes, and undelivered messages to and from the host are dropped. The host needs a new
    /// invitation to link again.
    Revoke {
        /// A host, or an invitation's id
        id: String,
    },
    /// Withdraw an invitation. A host that has already used it stays linked
    RevokeInvite {
        /// An id from `baton peers invitations`
        id: String,
    },
}

#[derive(Debug, clap::Args)]
struct Change {
    /// Each host's name, its id or the start of its id
    #[arg(value_name = "HOST", required_unless_present = "team")]
    hosts: Vec<String>,

    /// Every host that is in the team now, but none that joins later
    #[arg(long)]
    team: bool,

    #[command(flatten)]
    grants: GrantArgs,
}

impl Change {
    fn selection(&self) -> HostSelection<'_> {
        HostSelection { named: &self.hosts, whole_team: self.team }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let changed = match &args.command {
        None | Some(Command::List) if args.tui => return dashboard::run(context, Panel::Hosts),
        None | Some(Command::List) => return list(context),
        Some(Command::Invitations) => return invitations(context),
        Some(Command::Revoke { id }) => return print_revocation(context, &app.revoke(id)?),
        Some(Command::RevokeInvite { id }) => return print_revocation(context, &app.revoke_invitation(id)?),
        Some(Command::Allow(change)) => app.allow_hosts(&change.selection(), &change.grants.to_request()?)?,
        Some(Command::Deny(change)) => app.deny_hosts(&change.selection(), &change.grants.to_request()?)?,
        Some(Command::Rename { host, name }) => app.rename_host(host, name)?,
    };
    if *json {
        return Ok(ui.print_json(&changed)?);
    }
    let mut out = ui.stdout();
    changed.peers.iter().try_for_each(|host| print_host(ui, &mut out, host))?;
    Ok(out.finish()?)
}

fn list(Context { app, ui, json }: &Context) -> Result<(), AppError> {
    let list = app.linked_hosts()?;
    if *json {
        return Ok(ui.print_json(&list)?);
    }
    let (HostList { host, peers, invitations }, mut out) = (list, ui.stdout());
    let addresses: String = host.addresses.iter().map(|address| format!(", {address}")).collect();
    let state = format!("this host, in {} mode{addresses}", host.mode.name());
    print_heading(&mut out, &host.name, &host.host_id, &state)?;
    host.problem.iter().try_for_each(|problem| out.field("problem", problem))?;
    for peer in &peers {
        print_host(ui, &mut out, &peer.status)?;
        outbox(peer).iter().try_for_each(|waiting| out.field("outbox", waiting))?;
        for bundle in &peer.queued_bundles {
            let line = |why| format!("the bundle {:?} was not sent: {why}", bundle.title);
            bundle.failure.iter().try_for_each(|why| out.field("failed", &line(why)))?;
        }
    }
    print_invitations(ui, &mut out, &invitations)?;
    out.finish()?;
    if peers.is_empty() {
        ui.note("No host is linked yet. Run `baton invite` to link one.");
    }
    Ok(())
}

fn invitations(Context { app, ui, json }: &Context) -> Result<(), AppError> {
    let list = app.invitations()?;
    if *json {
        return Ok(ui.print_json(&list)?);
    }
    if list.invitations.is_empty() {
        ui.note("No invitation is open.");
    }
    let mut out = ui.stdout();
    print_invitations(ui, &mut out, &list.invitations)?;
    Ok(out.finish()?)
}

fn print_invitations(ui: &Ui, out: &mut Output, invitations: &[Invitation]) -> std::io::Result<()> {
    invitations.iter().try_for_each(|Invitation { id, expires_at, grants, role }| {
        let role = role.map(|role| format!("to join the team as {}, ", role_name(role))).unwrap_or_default();
        print_heading(out, "invitation", id, &format!("{role}valid until {}", local_time(*expires_at)))?;
        print_grants(ui, out, grants)
    })
}

fn print_revocation(Context { ui, json, .. }: &Context, revocation: &Revocation) -> Result<(), AppError> {
    ui.warn(revocation.warning.as_slice());
    if *json {
        return Ok(ui.print_json(revocation)?);
    }
    let mut out = ui.stdout();
    out.line(&match &revocation.revoked {
        Revoked::Invitation { invitation } => format!("Revoked the invitation {invitation}"),
        Revoked::Host { host_id, name } => format!("Revoked {name} ({})", short_host(host_id)),
    })?;
    Ok(out.finish()?)
}
