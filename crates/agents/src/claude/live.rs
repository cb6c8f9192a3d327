use super::Claude;
use crate::live::Live;

impl Live for Claude {
    fn location_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_CONFIG_DIR"]
    }
}
