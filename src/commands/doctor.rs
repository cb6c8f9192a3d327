use baton_agents::Agent;
use baton_app::AppError;
use baton_app::setup::Check;

use crate::Context;
use crate::args::agent_parser;
use crate::language::say;
use crate::ui::{Ui, style};

/// Check the agents, the index and the daemon, and say how to fix each fault
///
/// This changes nothing and does not start the daemon. The exit code is 1 if there is a fault.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Check only these agents, separated by commas. It is a fault if one of them is not set up
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = agent_parser(Agent::ALL.to_vec()))]
    agents: Vec<Agent>,
}

pub fn run(Context { app, ui, json }: &Context, args: &Args) -> Result<(), AppError> {
    let report = app.doctor(&args.agents)?;
    let printed = if *json { ui.print_json(&report) } else { print(ui, &report.checks) };
    // A fault decides the exit code even if the output was closed early.
    report.check()?;
    Ok(printed?)
}

fn print(ui: &Ui, checks: &[Check]) -> std::io::Result<()> {
    let mut out = ui.stdout();
    for group in checks.chunk_by(|one, next| one.subject == next.subject) {
        let subject = group[0].subject;
        out.spans(&[(style::HEADING, Agent::named(subject).map_or(subject, Agent::label))])?;
        for Check { check, ok, detail, remedy, is_note, .. } in group {
            let mark = match (ok, is_note) {
                (false, _) => (style::FAILURE, "  fault  "),
                (true, true) => (style::ACCENT, "  note   "),
                (true, false) => (style::DIM, "  ok     "),
            };
            out.hanging(&[mark, (style::PLAIN, &format!("{check:10}  "))], style::PLAIN, &say(detail))?;
            if let Some(remedy) = remedy {
                out.hanging(&[(style::ACCENT, &format!("{:21}fix: ", ""))], style::PLAIN, remedy)?;
            }
        }
    }
    out.finish()
}
