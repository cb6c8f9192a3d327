//! The rules that the model APIs put on a replayed history, all applied at once. Breaking one fails
//! every later turn of a session.

use std::collections::HashSet;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Text(String),
    Image,
    Reasoning,
    Call { id: String, name: String, input: Value },
    Result { id: String, is_empty: bool },
}

/// Each block, and whether it is on the user's side.
#[derive(Clone, Debug, Default)]
pub struct History(pub Vec<(bool, Block)>);

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn call(id: &Value, name: &Value, input: &Value) -> Block {
    Block::Call { id: text(id), name: text(name), input: input.clone() }
}

pub fn result(id: &Value, content: &Value) -> Block {
    let is_empty = content.is_null() || content.as_str().is_some_and(|text| text.trim().is_empty());
    Block::Result { id: text(id), is_empty }
}

fn parsed(arguments: &Value) -> Value {
    serde_json::from_str(&text(arguments)).unwrap_or_default()
}

impl History {
    /// A string, or blocks in the style of Anthropic, OpenAI, Pi or Gemini.
    pub fn push_content(&mut self, is_user: bool, content: &Value) {
        self.0.extend(content.as_str().map(|text| (is_user, Block::Text(text.to_owned()))));
        for block in items(content) {
            let (function, response) = (&block["functionCall"], &block["functionResponse"]);
            self.0.push((
                is_user,
                match block["type"].as_str().unwrap_or_default() {
                    "tool_use" => call(&block["id"], &block["name"], &block["input"]),
                    "toolCall" => call(&block["id"], &block["name"], &block["arguments"]),
                    "tool_result" => result(&block["tool_use_id"], &block["content"]),
                    "thinking" | "redacted_thinking" => Block::Reasoning,
                    "input_text" if !is_user => panic!("the assistant's text must be output_text"),
                    _ if function.is_object() => call(&function["id"], &function["name"], &function["args"]),
                    _ if response.is_object() => result(&response["id"], &response["response"]),
                    _ if block["thought"] == true => Block::Reasoning,
                    _ if block["text"].is_string() => Block::Text(text(&block["text"])),
                    _ => Block::Image,
                },
            ));
        }
    }

    /// One message or item of any of the four APIs.
    pub fn push(&mut self, message: &Value) {
        let id = &message["call_id"];
        match (message["type"].as_str().unwrap_or_default(), message["role"].as_str().unwrap_or_default()) {
            ("function_call", _) => {
                self.0.push((false, call(id, &message["name"], &parsed(&message["arguments"]))))
            }
            ("custom_tool_call", _) => self.0.push((false, call(id, &message["name"], message))),
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.0.push((true, result(id, &message["output"])))
            }
            ("reasoning" | "compaction", _) => self.0.push((false, Block::Reasoning)),
            (_, "tool") => self.0.push((true, result(&message["tool_call_id"], &message["content"]))),
            (_, role @ ("user" | "assistant" | "model")) => {
                let calls = items(&message["tool_calls"]);
                if calls.is_empty() || message["content"] != "" {
                    self.push_content(role == "user", message.get("parts").unwrap_or(&message["content"]));
                }
                let each = |each: &Value| {
                    call(&each["id"], &each["function"]["name"], &parsed(&each["function"]["arguments"]))
                };
                self.0.extend(calls.iter().map(|call| (false, each(call))));
            }
            _ => {}
        }
    }

    pub fn of_request(body: &Value) -> Self {
        let mut history = Self::default();
        ["messages", "input", "contents"]
            .iter()
            .flat_map(|key| items(&body[key]))
            .for_each(|message| history.push(message));
        history
    }

    pub fn call_names(&self) -> Vec<&str> {
        self.0
            .iter()
            .filter_map(
                |(_, block)| if let Block::Call { name, .. } = block { Some(name.as_str()) } else { None },
            )
            .collect()
    }

    pub fn faults(&self) -> Vec<String> {
        let is_safe = |word: &str| {
            (1..=64).contains(&word.len())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        };
        let mut faults = Vec::new();
        let mut require = |holds: bool, rule: &str| faults.extend((!holds).then(|| rule.to_owned()));
        require(self.0.first().is_some_and(|(is_user, _)| *is_user), "the user speaks first");
        require(self.0.last().is_some_and(|(is_user, _)| *is_user), "the user speaks last");
        require(self.0.len() <= 16_384, "at most 16,384 items");
        let (mut ids, mut waiting, mut is_answering) = (HashSet::new(), HashSet::new(), false);
        for (is_user, block) in &self.0 {
            let is_result = matches!(block, Block::Result { .. });
            require(
                waiting.is_empty() || is_result || !(*is_user || is_answering),
                "results come straight after their calls",
            );
            is_answering = is_result;
            match block {
                Block::Text(text) => require(!text.trim().is_empty(), "no text is blank"),
                Block::Reasoning => require(false, "reasoning is not replayed"),
                Block::Call { id, name, input } => {
                    require(is_safe(id) && is_safe(name), "names and ids are safe");
                    require(
                        input.is_object() && input.to_string().len() <= 1 << 20,
                        "arguments are an object of at most 1 MiB",
                    );
                    require(ids.insert(id) && waiting.insert(id), "call ids are unique");
                }
                Block::Result { id, is_empty } => {
                    require(waiting.remove(id), "each result has a call");
                    require(!is_empty, "no result is empty");
                }
                Block::Image => {}
            }
        }
        require(waiting.is_empty(), "each call has a result");
        faults
    }
}

#[test]
fn the_rules_catch_a_broken_history() {
    let body = serde_json::json!({ "messages": [
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "a.1", "name": "run", "input": {} }] },
        { "role": "user", "content": [{ "type": "text", "text": " " }, { "type": "tool_result", "tool_use_id": "b", "content": "x" }] },
    ]});
    assert_eq!(
        History::of_request(&body).faults(),
        [
            "the user speaks first",
            "names and ids are safe",
            "results come straight after their calls",
            "no text is blank",
            "each result has a call",
            "each call has a result",
        ]
    );
}
