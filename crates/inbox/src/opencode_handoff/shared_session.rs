//! Turns what the share service answers into an export, which the agents' readers know.

use std::collections::HashMap;

use serde_json::{Value, json};

/// The service gives a flat list of `{type, data}`. The older one gave messages by id, with their parts inside.
pub fn export(answer: &[u8]) -> Option<Value> {
    let (mut info, mut messages, mut parts) = (Value::Null, Vec::new(), HashMap::<String, Vec<Value>>::new());
    match serde_json::from_slice(answer).ok()? {
        Value::Array(items) => {
            for mut item in items.into_iter().filter(|item| item["data"].is_object()) {
                let data = item["data"].take();
                match item["type"].as_str() {
                    Some("session") => info = data,
                    Some("message") => messages.push(data),
                    Some("part") => parts.entry(data["messageID"].to_string()).or_default().push(data),
                    _ => {}
                }
            }
        }
        Value::Object(mut fields) => {
            info = fields.remove("info")?;
            messages.extend(std::mem::take(fields.get_mut("messages")?.as_object_mut()?).into_values());
        }
        _ => return None,
    }
    messages.sort_by_cached_key(|message| (message["time"]["created"].as_i64(), message["id"].to_string()));
    let whole = |mut message: Value| {
        let mut apart = parts.remove(&message["id"].to_string()).unwrap_or_default();
        apart.sort_by_cached_key(|part| part["id"].to_string());
        let inside = message.as_object_mut().and_then(|fields| fields.remove("parts"));
        json!({ "info": message, "parts": inside.unwrap_or(apart.into()) })
    };
    info.is_object()
        .then(|| json!({ "info": info, "messages": messages.into_iter().map(whole).collect::<Value>() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_services_answers_become_one_export() {
        let export = |answer: Value| export(answer.to_string().as_bytes());
        let (info, part) = (json!({ "id": "ses_1" }), json!({ "id": "p", "messageID": "b" }));
        let (first, second) =
            (json!({ "id": "b", "time": { "created": 1 } }), json!({ "id": "a", "time": { "created": 2 } }));
        let expected = json!({
            "info": info,
            "messages": [{ "info": first, "parts": [part] }, { "info": second, "parts": [] }],
        });
        let items = [("message", &second), ("message", &first), ("part", &part), ("session", &info)];
        let flat = items.iter().map(|(kind, data)| json!({ "type": kind, "data": data })).collect();
        assert_eq!(export(flat).unwrap(), expected);

        let mut nested = json!({ "info": info, "messages": { "a": second, "b": first } });
        nested["messages"]["b"]["parts"] = json!([part]);
        assert_eq!(export(nested).unwrap(), expected);
        assert_eq!(export(json!([1, "a", { "type": "session", "data": [] }])), None);
    }
}
