use super::OpenCode;
use crate::live::Live;

impl Live for OpenCode {
    fn location_variables(&self) -> &'static [&'static str] {
        &["OPENCODE_DB"]
    }
}
