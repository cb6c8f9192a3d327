use super::Codex;
use crate::live::Live;

impl Live for Codex {
    fn location_variables(&self) -> &'static [&'static str] {
        &["CODEX_HOME"]
    }
}
