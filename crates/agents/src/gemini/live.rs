//! Gemini CLI says which session is open only to hooks, and nothing wakes it.

use super::Gemini;
use crate::live::{HookSpec, Live, Moment};

const HOOKS: &[HookSpec] = &[
    HookSpec::on("SessionStart", Moment::Opened),
    HookSpec::on("BeforeAgent", Moment::TurnStart),
    HookSpec::on("AfterTool", Moment::WithinTurn),
    HookSpec::on("AfterAgent", Moment::TurnEnd),
    HookSpec::on("PreCompress", Moment::MayCompact),
    HookSpec::on("SessionEnd", Moment::Ending),
];

impl Live for Gemini {
    fn is_exclusive(&self) -> bool {
        true
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    /// Gemini escapes `<` and not `&`, so a tag that was disarmed would read the same as the frame's own.
    fn guard_context(&self, context: &mut String) {
        *context = context.replace('&', "&amp;");
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["GEMINI_CLI_HOME"]
    }
}
