//! The MCP server: it checks a call's arguments, calls [`baton_app::tools::AgentTools`], and renders the result for a model.
//!
//! A call is JSON in and JSON out, and blocks. Only `transport` and `acknowledging` know rmcp or are async.

mod acknowledging;
mod arguments;
mod failure;
mod render;
mod tool;
mod tools;
mod transport;

pub use transport::serve;

/// Each tool's name, description and schema, as an agent is given them.
pub fn tool_definitions() -> impl Iterator<Item = serde_json::Value> {
    tools::all().map(tool::Tool::definition)
}
