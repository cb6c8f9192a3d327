//! Pi is reached only through baton's extension, which names the session in each call.

use baton_state::Env;

use super::Pi;
use crate::live::{CallerHints, CallingSession, Live, PluginFile};

impl Live for Pi {
    fn caller(&self, _env: &Env, evidence: &mut CallerHints<'_>) -> CallingSession {
        match evidence.meta_text("baton/sessionID") {
            Some(id) => evidence.session(id),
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

    fn location_variables(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"]
    }
}
