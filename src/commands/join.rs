use baton_app::AppError;
use baton_app::hosts::JoinRequest;
use baton_link::invitation::MAX_CODE;
use baton_session::text::count;
use baton_state::hosts::Grants;

use super::grants::GrantArgs;
use crate::Context;
use crate::ui::hosts::print_host;
use crate::ui::stdin;

/// Link this host with the host that printed a code, or with its team
///
/// Both hosts must have the same network mode, which `baton setup --network` sets. The other host sees
/// none of your sessions unless you share them, with the flags below or later with `baton peers allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The code from `baton invite` or `baton team invite`, or - to read it from standard input
    #[arg(required_unless_present = "stdin")]
    code: Option<String>,

    /// Read the code from standard input, where other users cannot see it
    #[arg(long, conflicts_with = "code")]
    stdin: bool,

    /// Your name for the inviting host [default: the name that it gives itself]
    #[arg(long)]
    name: Option<String>,

    #[command(flatten)]
    grants: GrantArgs,
}

pub fn run(Context { app, ui, json }: &Context, args: &Args) -> Result<(), AppError> {
    let request = JoinRequest { name: args.name.clone(), grants: args.grants.to_request()? };
    let joined = app.join(request, || match args.code.as_deref().unwrap_or("-") {
        "-" => stdin::read(MAX_CODE as u64),
        code => Ok(code.into()),
    })?;
    if *json {
        return Ok(ui.print_json(&joined)?);
    }
    let mut out = ui.stdout();
    out.line(&match &joined.team {
        Some(team) => {
            format!(
                "Joined the team {}, which has {}. Invited by:",
                team.name,
                count(team.members.len(), "host")
            )
        }
        None => "Linked with".to_owned(),
    })?;
    print_host(ui, &mut out, &joined.peer)?;
    out.finish()?;
    if joined.peer.grants == Grants::default() {
        let whom = if joined.team.is_some() { "--team" } else { &joined.peer.name };
        ui.hint(&format!(
            "share a project's sessions with `baton peers allow {whom} --project DIR`, or everything with --mine"
        ));
    }
    Ok(())
}
