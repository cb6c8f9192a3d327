use super::Pi;
use crate::live::Live;

impl Live for Pi {
    fn location_variables(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"]
    }
}
