//! `timeline.jsonl` and the two JSON payloads.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{EntryView, head};
use crate::format::kept_turn::KeptTurn;
use crate::format::turn::Class;
use crate::format::{PAYLOAD, TIMELINE, TOOLS};

const SUMMARY_STATE_CHARS: usize = 600;

#[derive(Serialize)]
struct Full<'a> {
    #[serde(flatten)]
    head: Value,
    timeline: Vec<Bare<'a>>,
    tool_calls: Vec<Bare<'a>>,
}

#[derive(Serialize)]
struct Bare<'a> {
    seq: i64,
    ts: &'a str,
    #[serde(serialize_with = "text_of")]
    text: &'a KeptTurn,
    class: Class,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rewound: bool,
}

pub(crate) fn timeline(view: &EntryView<'_>, _hash: &str, out: &mut dyn Write) -> io::Result<()> {
    view.entry.turns.iter().try_for_each(|turn| {
        serde_json::to_writer(&mut *out, &turn.load().map_err(io::Error::other)?)?;
        out.write_all(b"\n")
    })
}

pub(crate) fn summary(view: &EntryView<'_>, hash: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{:#}", common(view, "2.0.0-summary", head(&view.state, SUMMARY_STATE_CHARS), hash))
}

pub(super) fn full(view: &EntryView<'_>, hash: &str, out: &mut dyn Write) -> io::Result<()> {
    let full = Full {
        head: common(view, "2.0.0", &view.state, hash),
        timeline: view.entry.turns.iter().map(bare).collect(),
        tool_calls: view.tool_turns().map(bare).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &full)?;
    out.write_all(b"\n")
}

fn bare(turn: &KeptTurn) -> Bare<'_> {
    Bare { seq: turn.seq, ts: &turn.ts, text: turn, class: turn.class, rewound: turn.rewound }
}

fn text_of<S: Serializer>(turn: &&KeptTurn, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&turn.text().map_err(serde::ser::Error::custom)?)
}

fn common(view: &EntryView<'_>, version: &str, state: &str, hash: &str) -> Value {
    let (manifest, place) = (&view.entry.manifest, &view.entry.place);
    let text = |key| manifest.text(key);
    let mut session = json!({ "id": text("session"), "harness": text("harness"), "model": text("model") });
    if !manifest.list("titled_from").is_empty() {
        session["title"] = place.folder.as_str().into();
    }
    json!({
        "schema_version": version,
        "session": session,
        "project": place.project,
        "generated_at": text("updated_at"),
        "objective": view.objective,
        "state_now": state,
        "open_loops": view.open_loops,
        "evidence_class": "OBSERVED",
        "counts": manifest.get("counts"),
        "artifacts": { "full_payload": PAYLOAD, "timeline": TIMELINE, "tool_calls": TOOLS },
        "provenance": {
            "sources": manifest.list("source_paths"),
            "raw_sha256": text("raw_sha256"),
            "manifest_sha256": hash,
            "revision": manifest.number("revisions"),
            "watermark": manifest.number("watermark"),
            "total_turns": manifest.number("turn_count"),
        },
        "needs": view.needs,
    })
}
