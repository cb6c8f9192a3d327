//! A model on loopback that speaks the four APIs, and refuses a history that breaks their rules.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::support::api_rules::History;

pub const REPLY: &str = "Carrying on.";

pub struct MockModel {
    pub url: String,
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl MockModel {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model = Self {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            requests: Arc::default(),
        };
        let requests = model.requests.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let faults = History::of_request(&body).faults();
                let response = match stream(request.url()) {
                    None => Response::from_string("{}").with_status_code(404),
                    Some(events) => {
                        requests.lock().unwrap().push(body);
                        let refusal = json!({ "error": { "type": "invalid_request_error", "message": faults.join("; ") } });
                        match faults[..] {
                            [] => Response::from_string(events).with_header(
                                Header::from_bytes("content-type", "text/event-stream").unwrap(),
                            ),
                            _ => Response::from_string(refusal.to_string()).with_status_code(400),
                        }
                    }
                };
                // An agent may hang up on a side request, such as that for a title.
                drop(request.respond(response));
            }
        });
        model
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    pub fn refusals(&self) -> Vec<String> {
        self.requests().iter().flat_map(|body| History::of_request(body).faults()).collect()
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// The server-sent events that say [`REPLY`] in the API at `url`.
fn stream(url: &str) -> Option<String> {
    let usage = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
    let events = match url.split('?').next()?.rsplit(['/', ':']).next()? {
        "messages" => json!([
            { "type": "message_start", "message": { "id": "msg_1", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage } },
            { "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } },
            { "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": REPLY } },
            { "type": "content_block_stop", "index": 0 },
            { "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": usage },
            { "type": "message_stop" },
        ]),
        "responses" => json!([
            { "type": "response.output_item.done", "item": { "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": REPLY }] } },
            { "type": "response.completed", "response": { "id": "resp_1", "usage": usage } },
        ]),
        "streamGenerateContent" => {
            json!([{ "candidates": [{ "content": { "role": "model", "parts": [{ "text": REPLY }] }, "finishReason": "STOP" }] }])
        }
        "completions" => {
            json!([{ "id": "1", "choices": [{ "index": 0, "delta": { "role": "assistant", "content": REPLY }, "finish_reason": "stop" }] }])
        }
        _ => return None,
    };
    let event = |data: &Value| {
        format!(
            "{}data: {data}\n\n",
            data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default()
        )
    };
    Some(events.as_array()?.iter().map(event).collect())
}
