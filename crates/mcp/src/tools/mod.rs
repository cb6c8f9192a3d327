//! The tools, as the model reads of them. Every word of a definition is paid for in each session's context.

mod files;
mod history;
mod inbox;
mod live;

use baton_app::tools::SessionSelector;
use baton_live::protocol::MAX_ID;

use crate::arguments::{Arguments, Parameter, Shape, optional, required};
use crate::tool::Tool;

const ID: Shape = Shape::Text(MAX_ID);
const SESSION: Parameter = required("session_id", ID, "Exact id, or AGENT:ID. Not a name");
const OWN_SESSION: Parameter = optional("session_id", ID, "Exact id. Default: this session");

pub fn all() -> impl Iterator<Item = &'static Tool> {
    [live::TOOLS, history::TOOLS, inbox::TOOLS, files::TOOLS].into_iter().flatten()
}

fn selector(arguments: &Arguments) -> SessionSelector<'_> {
    SessionSelector { id: arguments.text("session_id"), agent: arguments.agent("agent_type") }
}
