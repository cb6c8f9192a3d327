//! How hosts and invitations are printed.

use std::io;

use baton_app::AppError;
use baton_link::control::{HostStatus, Invitation, Overview};
use baton_live::protocol::short_host;
use baton_session::text::count;
use baton_state::hosts::Role;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::sharing::describe;
use crate::Context;
use crate::commands::{daemon, network};
use crate::ui::{Output, Ui, style};

pub fn run(context: &Context) -> Result<(), AppError> {
    let (Overview { host, peers, invitations, .. }, ui) = (network::overview(context)?, &context.ui);
    let outbox = daemon::client(context)?.health()?.outbox;
    let waiting = |peer: &HostStatus| outbox.get(&peer.host_id).copied().unwrap_or_default();
    if context.json {
        let row = |peer: &HostStatus| {
            let mut row = json!(peer);
            row["outbox"] = waiting(peer).into();
            row
        };
        let peers: Vec<_> = peers.iter().map(row).collect();
        return Ok(ui.print_json(&json!({ "host": host, "peers": peers, "invitations": invitations }))?);
    }
    let mut out = ui.stdout();
    let addresses: String = host.addresses.iter().map(|address| format!(", {address}")).collect();
    let state = format!("this host, in {} mode{addresses}", host.mode.name());
    heading(&mut out, &host.name, &host.host_id, &state)?;
    host.problem.iter().try_for_each(|problem| out.field("problem", problem))?;
    for peer in &peers {
        print(ui, &mut out, peer)?;
        if waiting(peer) > 0 {
            out.field("outbox", &count(waiting(peer), "message"))?;
        }
    }
    for Invitation { id, expires_at, grants, role } in &invitations {
        let to = role.map(|role| format!("as {} of the team, ", role_name(role))).unwrap_or_default();
        heading(&mut out, "invitation", id, &format!("{to}until {}", clock(*expires_at)))?;
        out.fields("may", &describe(ui, grants))?;
    }
    out.finish()?;
    if peers.is_empty() {
        ui.note("No host is linked yet. `baton invite` makes a code for one.");
    }
    Ok(())
}

pub fn print(ui: &Ui, out: &mut Output, peer: &HostStatus) -> io::Result<()> {
    let link = match (peer.connected, &peer.path, &peer.problem) {
        (true, Some(path), _) => format!("connected through {path}"),
        (true, None, _) => "connected".to_owned(),
        (false, _, Some(problem)) => format!("not connected: {problem}"),
        (false, _, None) => "not connected".to_owned(),
    };
    let role = peer.role.map(|role| format!("{} of the team, ", role_name(role))).unwrap_or_default();
    heading(out, &peer.name, &peer.host_id, &format!("{role}{link}"))?;
    out.fields("may", &describe(ui, &peer.grants))
}

pub fn heading(out: &mut Output, name: &str, id: &str, state: &str) -> io::Result<()> {
    let gap = (style::PLAIN, "  ");
    out.spans(&[(style::HEADING, name), gap, (style::ID, short_host(id)), gap, (style::DIM, state)])
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Member => "member",
        Role::Admin => "admin",
    }
}

pub fn clock(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
