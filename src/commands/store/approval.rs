//! The user's approval of commands, which no file can give.

use std::path::PathBuf;

use baton_app::AppError;
use baton_session::text::is_unprintable;
use baton_store::Error;
use baton_store::runtime::{Decision, PolicyVerdict, RunOptions};

use super::report;
use crate::Context;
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
    /// Lends `run` the user's terminal, for the question and for progress.
    pub fn with<T>(
        &self,
        context: &Context,
        cwd: Option<PathBuf>,
        run: impl FnOnce(RunOptions<'_>) -> T,
    ) -> T {
        run(RunOptions {
            policy: self.policy.clone(),
            cwd,
            approve: &|decisions| self.ask(context, decisions),
            announce: &|what| context.ui.note(&format!("running {what}")),
        })
    }

    /// Shows what is to run, whoever answers.
    pub fn ask(&self, context: &Context, decisions: &[Decision]) -> bool {
        let ui = &context.ui;
        for Decision { risk, level, action, target, .. } in decisions {
            // Nothing that the shell gets may be hidden from the person who approves it.
            let shown = |c: char| {
                if is_unprintable(c) || c == '\n' { c.escape_default().collect() } else { c.to_string() }
            };
            let place =
                target.as_ref().map(|target| format!("  (in {})", ui.tilde(target))).unwrap_or_default();
            let (risk, level) = (risk.map_or("", |risk| risk.name()), level.as_deref().unwrap_or_default());
            ui.verbatim(
                &format!("  {risk} {level:<15}  {action}{place}").chars().map(shown).collect::<String>(),
            );
        }
        if let Err(refusal) = context.app.refuse_inside_agent("store") {
            crate::ui::errors::report(ui, &refusal);
            return false;
        }
        self.yes
            || (ask::is_possible()
                && ask::confirm("Run this, with all your permissions?", "--yes").is_ok_and(|yes| yes))
    }
}

/// A refusal is a result too, so its decision is printed.
pub fn refusal(context: &Context, error: Error, convert: fn(Error) -> AppError) -> AppError {
    let Error::Refused(decision) = &error else { return convert(error) };
    let was_not_asked = decision.verdict == PolicyVerdict::NeedsAuth && !ask::is_possible();
    match report(context, false, decision) {
        Err(unprinted) => unprinted,
        Ok(()) if was_not_asked => convert(error).hint("approve it on a terminal, or with --yes"),
        Ok(()) => convert(error),
    }
}
