//! Shows a line to the user when no turn is running.
//!
//! Claude Code ignores what a `StopFailure` hook prints, and draws the reason for which a prompt was
//! blocked. So the line is sent to the session's own inbox, and the prompt hook then blocks it. No
//! model is asked, and nothing joins the conversation.

use std::io::Write;
use std::path::PathBuf;

use baton_session::{NoticeKind, frame, text};
use baton_state::Env;
use serde_json::{Value, json};

use super::{Claude, live};
use crate::Error;
use crate::live::{HookCall, Live, Push};

pub(super) fn show(env: &Env, call: &HookCall, line: &str) -> Result<(), Error> {
    let path = pending(env, call);
    // Without the prompt hook, the line would reach the model, fail again, and be sent for ever.
    if path.exists() {
        return Ok(());
    }
    let mut open = Claude.running(env).into_iter();
    let Some(session) = open.find(|open| open.id == call.session && live::has_screen(env, open)) else {
        return Ok(());
    };
    let mut file = baton_state::fs::open_private(&path)?;
    file.write_all(line.as_bytes()).map_err(baton_state::Error::io("write", &path))?;
    let sent = Claude.push(env, &session, push(&note(line)));
    sent.map_err(|_| Error::Command { command: "claude".into(), reason: "its inbox does not answer".into() })
}

/// The answer to a prompt hook, if the prompt is a line that was sent to be shown.
pub(super) fn intercept(env: &Env, call: &HookCall) -> Option<Value> {
    let (prompt, path) = (call.prompt.as_deref()?, pending(env, call));
    let line = std::fs::read_to_string(&path).ok()?;
    let is_ours = prompt == live::wrapped(push(&note(&line)));
    // A peer's message may have got in first.
    if is_ours || frame::message_ids(prompt).next().is_none() {
        std::fs::remove_file(&path).ok()?;
    }
    let output = json!({ "hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": true });
    is_ours.then(|| json!({ "decision": "block", "reason": line, "hookSpecificOutput": output }))
}

fn pending(env: &Env, call: &HookCall) -> PathBuf {
    env.state_dir().join(format!("notices/{:016x}", text::hash(&call.session)))
}

fn note(line: &str) -> String {
    frame::wrap(NoticeKind::Handoff, line)
}

fn push(text: &str) -> Push<'_> {
    Push { id: "", sender: "baton", text }
}
