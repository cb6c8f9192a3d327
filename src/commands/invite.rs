use baton_app::AppError;
use baton_app::hosts::{InviteRequest, MAX_INVITATION_LIFETIME};
use baton_link::control::Invited;
use baton_state::hosts::Role;
use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::grants::GrantArgs;
use crate::Context;
use crate::ui::hosts::{local_time, print_grants, role_name};
use crate::ui::style;

/// Print a code that links another host (a computer that runs baton) with this one
///
/// Run `baton join CODE` on the other host. The code works once; keep it secret until it is used. The
/// other host sees none of your sessions unless you share them, with the flags below or later with
/// `baton peers allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long the code works, such as 90s, 2h or 7d
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = seconds)]
    expires: u32,

    /// Your name for the host that joins [default: the name that it gives itself]
    #[arg(long)]
    name: Option<String>,

    #[command(flatten)]
    grants: GrantArgs,
}

/// With a role, the invitation is to the team.
pub fn run(Context { app, ui, json }: &Context, args: &Args, role: Option<Role>) -> Result<(), AppError> {
    let (name, grants) = (args.name.clone(), args.grants.to_request()?);
    let result = app.invite(InviteRequest { name, role, expires_in_seconds: args.expires, grants })?;
    if *json {
        return Ok(ui.print_json(&result)?);
    }
    let (Invited { code, invitation, .. }, mut out) = (&result.invited, ui.stdout());
    let until = local_time(invitation.expires_at);
    out.line(&format!("Run this on the other host. The code works once, until {until} local time."))?;
    out.line("")?;
    let mine = if invitation.grants.mine { "--mine " } else { "" };
    out.spans(&[(style::ACCENT, &format!("  baton join {mine}{code}"))])?;
    out.line("")?;
    let role = role.map(|role| format!(", as {} of the team,", role_name(role))).unwrap_or_default();
    out.line(&format!("The host that joins{role}"))?;
    print_grants(ui, &mut out, &invitation.grants)?;
    out.finish()?;
    ui.warn(result.warning.as_slice());
    Ok(())
}

fn seconds(text: &str) -> Result<u32, String> {
    let time = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let time =
        time.ok().filter(|time| (SignedDuration::from_secs(1)..=MAX_INVITATION_LIFETIME).contains(time));
    time.map(|time| time.as_secs() as u32).ok_or_else(|| "give a time from 1s to 7d".to_owned())
}
