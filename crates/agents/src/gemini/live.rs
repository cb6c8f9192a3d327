//! Gemini CLI says which session is open only to hooks, and nothing wakes it.

use baton_session::Action;

use super::Gemini;
use crate::live::{HookPhase, HookSpec, Messenger};
use crate::read::json::Json;

const HOOKS: &[HookSpec] = &[
    HookSpec::on("SessionStart", HookPhase::Opened),
    HookSpec::on("BeforeAgent", HookPhase::TurnStart),
    HookSpec::on("AfterTool", HookPhase::WithinTurn),
    HookSpec::on("AfterAgent", HookPhase::TurnEnd),
    HookSpec::on("PreCompress", HookPhase::MayCompact),
    HookSpec::on("SessionEnd", HookPhase::Ending),
];

impl Messenger for Gemini {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        super::tools::read(tool, input)
    }

    fn is_exclusive(&self) -> bool {
        true
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    /// Gemini escapes `<` and not `&`, so a tag that was escaped would read the same as the frame's own.
    fn guard_context(&self, context: &mut String) {
        *context = context.replace('&', "&amp;");
    }
}
