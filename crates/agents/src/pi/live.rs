//! Pi is reached only through baton's extension, which names the session in each call.

use baton_session::Action;
use baton_state::Env;

use super::Pi;
use crate::live::{CallerHints, CallingSession, Messenger, PluginFile};
use crate::read::json::Json;

impl Messenger for Pi {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        super::tools::read(tool, input)
    }

    fn caller(&self, _env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        match hints.meta_text("baton/sessionID") {
            Some(id) => hints.session(id),
            None => {
                CallingSession::Unknown("the call did not come through baton's extension for Pi".to_owned())
            }
        }
    }

    fn is_exclusive(&self) -> bool {
        true
    }

    fn plugin(&self) -> &'static [PluginFile] {
        &[PluginFile { path: "extensions/baton.ts", source: include_str!("extension.ts") }]
    }
}
