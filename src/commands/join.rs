use std::io::{self, Read};

use baton_app::{App, AppError};
use baton_link::control::{ControlCommand, Joined};
use baton_link::invitation::{InvitationCode, MAX_CODE};
use baton_session::text::count;
use baton_state::hosts::Grants;

use super::network::control;
use super::peers::{list, sharing};
use crate::Context;

/// Link this machine with the one that printed a code, or with its team
///
/// Both must have the same network.mode. The other host sees nothing here unless you say so, now or
/// later with `baton peers allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// From `baton invite` or `baton team invite`, or - to read it from standard input
    code: String,

    /// Your label for the inviting host [default: the one that it gives]
    #[arg(long)]
    name: Option<String>,

    #[command(flatten)]
    sharing: sharing::Args,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    context.app.refuse_inside_agent("join")?;
    let mut bytes = args.code.clone().into_bytes();
    if args.code == "-" {
        bytes.clear();
        let read = io::stdin().take(MAX_CODE as u64).read_to_end(&mut bytes);
        read.map_err(baton_state::Error::io("read", "standard input"))?;
    }
    let code = InvitationCode::decode(&bytes).map_err(baton_link::Error::from)?.encode();
    let command =
        ControlCommand::Join { code, sharing: args.sharing.to_grant(env)?, name: args.name.clone() };
    let joined: Joined = control(context, &command)?;
    if context.json {
        return Ok(ui.print_json(&joined)?);
    }
    let mut out = ui.stdout();
    match &joined.team {
        Some(team) => out.line(&format!(
            "Joined the team {}, of {}, through",
            team.name,
            count(team.members.len(), "host")
        ))?,
        None => out.line("Linked with")?,
    }
    list::print(ui, &mut out, &joined.peer)?;
    out.finish()?;
    if joined.peer.grants == Grants::default() {
        let whom = if joined.team.is_some() { "--team" } else { &joined.peer.name };
        ui.hint(&format!(
            "`baton peers allow {whom} --project DIR` shares a project's sessions, and --mine everything"
        ));
    }
    Ok(())
}
