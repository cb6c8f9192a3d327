use super::Gemini;
use crate::live::Live;

impl Live for Gemini {
    fn location_variables(&self) -> &'static [&'static str] {
        &["GEMINI_CLI_HOME"]
    }
}
