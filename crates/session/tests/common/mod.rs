use baton_session::{Action, Body, InMemory, ToolCall, ToolResult};

pub fn session(bodies: impl IntoIterator<Item = Body>) -> InMemory {
    InMemory(bodies.into_iter().map(Into::into).collect())
}

pub fn call(action: Action, output: &str, exit_code: i64) -> Body {
    let result = Some(ToolResult::new(output.to_owned().into(), false, Some(exit_code)));
    let mut call = ToolCall { name: action.name().into(), input: serde_json::Value::Null, action, result };
    call.input = serde_json::json!({ "subject": call.subject() });
    Body::Tool(Box::new(call))
}

pub fn shell(command: &str, output: &str, exit_code: i64) -> Body {
    call(Action::Shell { command: command.into(), workdir: None }, output, exit_code)
}
