use baton_app::{App, AppError};
use baton_link::control::{ControlCommand, Invited};
use baton_state::hosts::Role;
use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::network::control;
use super::peers::{list, sharing};
use crate::Context;
use crate::ui::style;

const LONGEST: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Print a code that links one other machine with this one
///
/// Run `baton join CODE` there. The code works once, and is a secret until then. The other host sees
/// nothing here unless you say so, now or later with `baton peers allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long the code works, such as 90s, 2h or 7d
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = seconds)]
    expires: u32,

    /// Your label for the host that joins [default: the one that it gives]
    #[arg(long)]
    name: Option<String>,

    #[command(flatten)]
    sharing: sharing::Args,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    context.app.refuse_inside_agent("invite")?;
    invite(context, args, None)
}

/// With a role, to the team.
pub fn invite(context: &Context, args: &Args, role: Option<Role>) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let (sharing, name) = (args.sharing.to_grant(env)?, args.name.clone());
    let invited: Invited =
        control(context, &ControlCommand::Invite { sharing, name, role, seconds: args.expires })?;
    if context.json {
        return Ok(ui.print_json(&invited)?);
    }
    let mut out = ui.stdout();
    out.line(&format!(
        "Run this on the other machine. It works once, until {} here.",
        list::clock(invited.invitation.expires_at)
    ))?;
    out.line("")?;
    let mine = if invited.invitation.grants.mine { "--mine " } else { "" };
    out.spans(&[(style::ACCENT, &format!("  baton join {mine}{}", invited.code))])?;
    out.line("")?;
    out.line(&role.map_or("The host that joins".to_owned(), |role| {
        format!("The host that joins, as {} of the team,", list::role_name(role))
    }))?;
    out.fields("may", &sharing::describe(ui, &invited.invitation.grants))?;
    out.finish()?;
    if invited.addresses.iter().all(|address| address.ip().is_loopback())
        && context.app.settings.relay_url().is_none()
    {
        ui.warn(&["this host listens only on loopback, so no other machine can reach it".to_owned()]);
    }
    Ok(())
}

fn seconds(text: &str) -> Result<u32, String> {
    let time = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let time = time.ok().filter(|time| (SignedDuration::from_secs(1)..=LONGEST).contains(time));
    time.map(|time| time.as_secs() as u32).ok_or_else(|| "give a time from 1s to 7d".to_owned())
}
