use serde_json::Value;

use super::table;

const INTRODUCTION: &str = "\
# MCP tools

These are the tools that `baton mcp` gives an agent, in the words that its model reads. [MCP results and errors](mcp.md)
describes what they return.

";

pub fn page() -> String {
    let section = |tool: Value| {
        let schema = &tool["inputSchema"];
        let row = |(name, parameter): (&String, &Value)| {
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
            let name = format!("`{name}`{}", if is_required { " (required)" } else { "" });
            [name, values(parameter), parameter["description"].as_str().unwrap_or_default().to_owned()]
        };
        let parameters = table(
            ["Argument", "Takes", "Meaning"],
            schema["properties"].as_object().unwrap().iter().map(row),
        );
        format!(
            "## {}\n\n{}\n\n{parameters}",
            tool["name"].as_str().unwrap(),
            tool["description"].as_str().unwrap()
        )
    };
    INTRODUCTION.to_owned() + &baton_mcp::tool_definitions().map(section).collect::<String>()
}

fn values(schema: &Value) -> String {
    if let Some(words) = schema["enum"].as_array() {
        return words
            .iter()
            .map(|word| format!("`{}`", word.as_str().unwrap()))
            .collect::<Vec<_>>()
            .join(", ");
    }
    match schema["type"].as_str().unwrap() {
        "array" => format!("a list of {}", values(&schema["items"])),
        "integer" => format!("{} to {}", schema["minimum"], schema["maximum"]),
        "boolean" => "true or false".to_owned(),
        _ => "text".to_owned(),
    }
}
