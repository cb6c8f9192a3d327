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
    script: Arc<Mutex<Vec<(String, Step)>>>,
}

/// What the model does in place of saying [`REPLY`].
pub enum Step {
    /// A tool's name, after its namespace and a dot where the API has those, and its arguments.
    Call(&'static str, Value),
    /// With the seconds after which to try again.
    RateLimit(Option<u64>),
    /// A plan that is spent for this many seconds, in the words of Anthropic and of OpenAI.
    Spent(u64),
    /// A balance that is spent, with a long wait before the next attempt. Unlike the others, it lasts.
    OutOfQuota,
}

impl MockModel {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model = Self {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            requests: Arc::default(),
            script: Arc::default(),
        };
        let (requests, script) = (model.requests.clone(), model.script.clone());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let faults = History::of_request(&body).faults();
                let step = next_step(&mut script.lock().unwrap(), &body);
                let response = match stream(request.url(), step.as_ref()) {
                    _ if let Some(Step::RateLimit(seconds)) = step => rate_limit(seconds),
                    _ if let Some(Step::Spent(seconds)) = step => spent(seconds),
                    _ if let Some(Step::OutOfQuota) = step => out_of_quota(),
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

    /// Takes `step` once, in the first turn whose request holds `text`.
    pub fn on(&self, text: &str, step: Step) {
        self.script.lock().unwrap().push((text.to_owned(), step));
    }

    pub fn steps_left(&self) -> usize {
        self.script.lock().unwrap().len()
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

/// Whether a request is the session's own, and not one on the side, such as that for a title.
pub fn is_turn(body: &Value) -> bool {
    let has_tools = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    // Codex lists its tools among the input, and asks for a title as JSON.
    if body["input"].is_array() { body["text"]["format"].is_null() } else { has_tools }
}

/// The details are those by which Gemini CLI knows a spent quota.
fn rate_limit(seconds: Option<u64>) -> Response<std::io::Cursor<Vec<u8>>> {
    let quota = json!({ "@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{ "quotaId": "PerDay" }] });
    let error =
        json!({ "type": "rate_limit_error", "code": 429, "message": "slow down", "details": [quota] });
    let mut response = Response::from_string(json!({ "error": error }).to_string()).with_status_code(429);
    seconds
        .iter()
        .for_each(|it| response.add_header(Header::from_bytes("retry-after", it.to_string()).unwrap()));
    response
}

fn out_of_quota() -> Response<std::io::Cursor<Vec<u8>>> {
    let body =
        json!({ "error": { "code": "insufficient_quota", "message": "You exceeded your current quota." } });
    let wait = Header::from_bytes("retry-after", "7200").unwrap();
    Response::from_string(body.to_string()).with_status_code(429).with_header(wait)
}

fn spent(seconds: u64) -> Response<std::io::Cursor<Vec<u8>>> {
    let reset = (jiff::Timestamp::now().as_second().unsigned_abs() + seconds).to_string();
    let headers = [
        ("anthropic-ratelimit-unified-status", "rejected"),
        ("anthropic-ratelimit-unified-representative-claim", "five_hour"),
        ("anthropic-ratelimit-unified-reset", &reset),
        ("x-should-retry", "false"),
        ("x-codex-primary-used-percent", "100"),
        ("x-codex-primary-window-minutes", "300"),
        ("x-codex-primary-reset-at", &reset),
    ];
    let body = json!({ "error": { "type": "usage_limit_reached", "message": "spent" } });
    let response = Response::from_string(body.to_string()).with_status_code(429);
    headers
        .into_iter()
        .fold(response, |it, (name, value)| it.with_header(Header::from_bytes(name, value).unwrap()))
}

fn next_step(script: &mut Vec<(String, Step)>, body: &Value) -> Option<Step> {
    let heard = is_turn(body).then(|| body.to_string())?;
    let index = script.iter().position(|(text, _)| heard.contains(text))?;
    Some(if let Step::OutOfQuota = script[index].1 { Step::OutOfQuota } else { script.remove(index).1 })
}

/// The server-sent events that make a call, or else say [`REPLY`], in the API at `url`.
fn stream(url: &str, step: Option<&Step>) -> Option<String> {
    let id = format!("call_{}", fastrand::u64(..));
    let usage = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
    let message = |block: Value, delta: Value, stop: &str| {
        json!([
            { "type": "message_start", "message": { "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage } },
            { "type": "content_block_start", "index": 0, "content_block": block },
            { "type": "content_block_delta", "index": 0, "delta": delta },
            { "type": "content_block_stop", "index": 0 },
            { "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage },
            { "type": "message_stop" },
        ])
    };
    let response = |item: Value| {
        json!([
            { "type": "response.output_item.done", "item": item },
            { "type": "response.completed", "response": { "id": "resp_1", "usage": usage } },
        ])
    };
    let candidate = |part: Value| json!([{ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }]);
    let choice = |delta: Value, finish: &str| json!([{ "id": "1", "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }] }]);
    let events = match (url.split('?').next()?.rsplit(['/', ':']).next()?, step) {
        ("messages", Some(Step::Call(name, input))) => message(
            json!({ "type": "tool_use", "id": id, "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        ("messages", _) => message(
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": REPLY }),
            "end_turn",
        ),
        ("responses", Some(Step::Call(name, input))) => {
            let (namespace, name) =
                name.split_once('.').map_or((None, *name), |(namespace, name)| (Some(namespace), name));
            response(
                json!({ "type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": input.to_string() }),
            )
        }
        ("responses", _) => response(
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": REPLY }] }),
        ),
        ("streamGenerateContent", Some(Step::Call(name, input))) => {
            candidate(json!({ "functionCall": { "name": name, "args": input } }))
        }
        ("streamGenerateContent", _) => candidate(json!({ "text": REPLY })),
        ("completions", Some(Step::Call(name, input))) => {
            let call = json!({ "index": 0, "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } });
            choice(json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
        ("completions", _) => choice(json!({ "role": "assistant", "content": REPLY }), "stop"),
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
