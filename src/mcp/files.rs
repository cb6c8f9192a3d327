use super::tools::Tool;

pub const TOOLS: &[Tool] = &[];
