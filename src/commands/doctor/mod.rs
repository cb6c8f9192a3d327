//! Each check gives one line, and a fault comes with its remedy.

mod agents;
mod own;

use baton_agents::Agent;
use baton_app::{App, AppError, ErrorCode};
use baton_session::text::count;
use serde::Serialize;
use serde_json::json;

use crate::Context;
use crate::args::agent_parser;
use crate::ui::style;

/// Check the agents, the index and the daemon, and say how to mend each fault
///
/// It changes nothing and does not start the daemon. It exits with 1 if there is a fault.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these agents, separated by commas, which must be set up
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = agent_parser())]
    agents: Vec<Agent>,
}

#[derive(Serialize)]
struct Check {
    /// An agent, or `baton`.
    subject: &'static str,
    check: &'static str,
    ok: bool,
    detail: String,
    remedy: Option<String>,
}

impl Check {
    fn ok(check: &'static str, detail: impl Into<String>) -> Self {
        Self { subject: "baton", check, ok: true, detail: detail.into(), remedy: None }
    }

    fn fault(check: &'static str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { ok: false, remedy: Some(remedy.into()), ..Self::ok(check, detail) }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let launch = super::setup::launch(env)?;
    let named = Agent::ALL.iter().filter(|agent| args.agents.is_empty() || args.agents.contains(agent));
    let mut checks: Vec<Check> =
        named.flat_map(|agent| agents::check(context, *agent, &launch, !args.agents.is_empty())).collect();
    checks.extend(own::check(context, &launch));
    checks.extend(own::network(context));
    let faults = checks.iter().filter(|check| !check.ok).count();
    let printed = match context.json {
        true => ui.print_json(&json!({ "ok": faults == 0, "checks": checks })),
        false => print(context, &checks),
    };
    if !context.json && !Agent::ALL.iter().any(|agent| agent.is_present(env)) {
        ui.hint("no agent was found on PATH or in your home; `baton demo` needs none");
    }
    match faults {
        0 => Ok(printed?),
        _ => Err(AppError::new(ErrorCode::Failed, format!("found {}", count(faults, "fault")))),
    }
}

fn print(context: &Context, checks: &[Check]) -> std::io::Result<()> {
    let mut out = context.ui.stdout();
    for group in checks.chunk_by(|one, next| one.subject == next.subject) {
        let subject = group[0].subject;
        out.spans(&[(style::HEADING, Agent::named(subject).map_or(subject, Agent::label))])?;
        for Check { check, ok, detail, remedy, .. } in group {
            let mark = if *ok { (style::DIM, "  ok     ") } else { (style::FAILURE, "  fault  ") };
            out.hanging(&[mark, (style::PLAIN, &format!("{check:10}  "))], style::PLAIN, detail)?;
            if let Some(remedy) = remedy {
                out.hanging(&[(style::ACCENT, &format!("{:21}fix: ", ""))], style::PLAIN, remedy)?;
            }
        }
    }
    out.finish()
}
