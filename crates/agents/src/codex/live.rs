use super::Codex;
use crate::live::{HookSpec, Live, Moment};

/// `SessionStart` would add nothing: it waits for the first prompt.
const HOOKS: &[HookSpec] = &[
    HookSpec::on("UserPromptSubmit", Moment::TurnStart),
    HookSpec::on("PostToolUse", Moment::WithinTurn),
    HookSpec::on("SessionEnd", Moment::Closed),
];

impl Live for Codex {
    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CODEX_HOME"]
    }
}
