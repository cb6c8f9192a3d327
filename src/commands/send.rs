use baton_app::AppError;
use baton_app::share::{Preview, SendPlan, SendRequest, SendSubject};

use crate::Context;
use crate::args::{PackingArgs, SessionArg};
use crate::language::t;
use crate::ui::{preview, style};

/// Send a session to a teammate's git inbox, or to a linked host
///
/// It shows who will get what, and asks before it sends. The session and its uncommitted work go as a
/// bundle that is redacted, signed, and encrypted to the recipient, who runs `baton inbox` at any later
/// time. Trust them first, with `baton trust add gh:LOGIN`.
///
/// SESSION may also be an OpenCode share link of your own, which goes in opencode-handoff's format.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// A contact, gh:LOGIN, or a linked host
    #[arg(long, alias = "for", value_name = "WHO")]
    to: String,

    #[command(flatten)]
    packing: PackingArgs,

    /// Print the exact content, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Take back the bundles that wait for this host, which was offline when they were sent
    #[arg(long, conflicts_with_all = ["reference", "dry_run"])]
    withdraw: bool,

    /// Send without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    if args.withdraw {
        return withdraw(context, &args.to);
    }
    let request = SendRequest {
        subject: SendSubject::Reference(args.session.reference().map(str::to_owned)),
        to: args.to.clone(),
        packing: args.packing.options(),
        dry_run: args.dry_run,
        yes: args.yes,
    };
    let plan = app.plan_send(request, context)?;
    let shown = plan.preview();
    preview::print_warnings(ui, &shown);
    if args.dry_run {
        return print_dry_run(context, &plan, &shown);
    }
    if !context.json || !args.yes {
        let mut out = if context.json { ui.stderr() } else { ui.stdout() };
        preview::print(&mut out, &t!("send-heading"), &shown)?;
        out.finish()?;
    }
    let sent = app.run_send(plan, context)?;
    if context.json {
        ui.print_json(&sent.report)?;
    } else {
        let mut out = ui.stdout();
        let outcome = match sent.report.queued {
            true => t!("send-queued", name = sent.report.to),
            false => t!("sent", name = sent.report.to, earlier = sent.report.already_sent),
        };
        out.spans(&[(style::HEADING, &outcome)])?;
        out.finish()?;
    }
    sent.acknowledge()
}

fn withdraw(Context { app, ui, json }: &Context, host: &str) -> Result<(), AppError> {
    let report = app.withdraw_bundles(host)?;
    if *json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.stdout();
    out.line(&t!("send-withdrawn", count = report.withdrawn.len(), name = host))?;
    Ok(out.finish()?)
}

fn print_dry_run(context: &Context, plan: &SendPlan<'_>, shown: &Preview) -> Result<(), AppError> {
    let contents = plan.contents()?;
    let mut out = if context.json { context.ui.stdout() } else { context.ui.paged(&context.app.env) };
    if context.json {
        preview::print_json(&mut out, &plan.report(), &contents)?;
    } else {
        preview::print(&mut out, &t!("send-dry-heading"), shown)?;
        preview::print_contents(&mut out, &contents)?;
    }
    Ok(out.finish()?)
}
