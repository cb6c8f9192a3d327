//! The user's approval of commands, which no file can give.

use std::path::PathBuf;

use baton_handoff::store::runtime::Decision;
use baton_session::text::is_unprintable;

use crate::Context;
use crate::commands::refuse_inside_agent;
use crate::ui::ask;

#[derive(Debug, clap::Args)]
pub struct Approval {
    /// Use this policy, and no other [default: your own, made stricter by the project's]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Approve the commands without being asked. It does not override a denial
    #[arg(long, short)]
    yes: bool,
}

impl Approval {
    /// Shows what is to run, whoever answers.
    pub fn ask(&self, context: &Context, decisions: &[Decision]) -> bool {
        let ui = &context.ui;
        for Decision { risk, action, target, .. } in decisions {
            // Nothing that the shell gets may be hidden from the person who approves it.
            let shown = |c: char| {
                if is_unprintable(c) || c == '\n' { c.escape_default().collect() } else { c.to_string() }
            };
            let place = target.as_ref().map(|target| format!("  ({})", ui.tilde(target))).unwrap_or_default();
            let line: String = format!("{action}{place}").chars().map(shown).collect();
            ui.note(&format!("  {}  {line}", risk.map_or("", |risk| risk.name())));
        }
        if let Err(refusal) = refuse_inside_agent(context, "store") {
            refusal.report(ui);
            return false;
        }
        self.yes
            || (ask::is_possible()
                && ask::confirm("Run this, with all your permissions?", "--yes").is_ok_and(|yes| yes))
    }
}
