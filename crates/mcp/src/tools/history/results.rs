//! What the history tools return.

use baton_app::resume::{Carried, ResumeKind, ResumeReport};
use baton_app::sessions::{BlameMatch, BlameReport, BlamedCommit, Evidence, WrittenLines};
use baton_app::tools::HistoryOrigin;
use baton_history::shared::{Briefing, ClippedEvent, Findings, FoundSession, Page, SessionProfile};
use baton_history::{Field, Match};
use baton_session::text::clip_middle;
use baton_session::{Brief, Kind, NoticeKind, Omitted, Outcome};
use jiff::Timestamp;
use serde::Serialize;

use super::origin::{CatalogState, SessionRow, content_policy};
use crate::render::{Escaped, Sparse};

#[derive(Serialize)]
pub struct SearchResult<'a> {
    sessions: Vec<SearchRow<'a>>,
    next_cursor: Option<&'a str>,
    catalog: CatalogState,
}

#[derive(Serialize)]
struct SearchRow<'a> {
    #[serde(flatten)]
    session: SessionRow<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matches: Vec<SearchMatch<'a>>,
}

#[derive(Serialize)]
struct SearchMatch<'a> {
    position: usize,
    field: Field,
    snippet: &'a str,
}

impl<'a> SearchResult<'a> {
    pub fn new(origin: &'a HistoryOrigin, found: &'a Findings) -> Self {
        let of_match = |each: &'a Match| SearchMatch {
            position: each.position,
            field: each.field,
            snippet: &each.snippet.text,
        };
        let row = |FoundSession { profile, matches }: &'a FoundSession| SearchRow {
            session: SessionRow::new(origin, profile, &[]),
            matches: matches.iter().map(of_match).collect(),
        };
        Self {
            sessions: found.rows.iter().map(row).collect(),
            next_cursor: found.next_cursor.as_deref(),
            catalog: CatalogState::new(origin, found.warnings.clone()),
        }
    }
}

#[derive(Serialize)]
pub struct HistoryPage<'a> {
    session: SessionRow<'a>,
    events: Vec<HistoryEvent<'a>>,
    next_cursor: Option<&'a str>,
    total_events: usize,
    snapshot: Snapshot,
    coverage: Coverage,
    catalog: CatalogState,
}

#[derive(Serialize)]
struct Snapshot {
    id: String,
    captured_at: Timestamp,
}

#[derive(Serialize)]
struct Coverage {
    state: &'static str,
    gaps: Vec<Gap>,
    skipped_records: usize,
    secrets_redacted: usize,
    content_policy: &'static str,
}

#[derive(Serialize)]
struct Gap {
    code: &'static str,
    count: usize,
}

impl<'a> HistoryPage<'a> {
    pub fn new(origin: &'a HistoryOrigin, profile: &'a SessionProfile, page: &'a Page) -> Self {
        let mut gaps = vec![
            Gap {
                code: "event_too_large",
                count: page.events.iter().filter(|event| event.is_clipped).count(),
            },
            Gap { code: "read_error", count: page.warnings.len() },
            Gap { code: "outside_lookback", count: page.outside_lookback },
            Gap { code: "undated_excluded", count: page.undated },
        ];
        gaps.retain(|gap| gap.count > 0);
        Self {
            session: SessionRow::new(origin, profile, &page.warnings),
            events: page.events.iter().map(HistoryEvent::new).collect(),
            next_cursor: page.next_cursor.as_deref(),
            total_events: page.total_events,
            snapshot: Snapshot { id: format!("{:016x}", page.snapshot), captured_at: page.captured_at },
            coverage: Coverage {
                state: if gaps.is_empty() { "complete" } else { "partial" },
                gaps,
                skipped_records: page.withheld,
                secrets_redacted: page.secrets,
                content_policy: content_policy(origin),
            },
            catalog: CatalogState::new(origin, Vec::new()),
        }
    }
}

#[derive(Serialize)]
struct HistoryEvent<'a> {
    event_id: String,
    position: usize,
    timestamp: Option<Timestamp>,
    kind: &'static str,
    text: &'a str,
    #[serde(flatten)]
    details: Sparse<EventDetails<'a>>,
}

#[derive(Serialize)]
struct EventDetails<'a> {
    agent_type: Option<&'a str>,
    notice: Option<NoticeKind>,
    input: Option<&'a str>,
    output: Option<&'a str>,
    outcome: Option<Outcome>,
    images: Option<usize>,
    clipped: Option<bool>,
}

impl<'a> HistoryEvent<'a> {
    fn new(event: &'a ClippedEvent) -> Self {
        Self {
            event_id: event.position.to_string(),
            position: event.position,
            timestamp: event.at,
            kind: match event.kind {
                Kind::Reply => "assistant_text",
                Kind::Tool => "tool_summary",
                Kind::Prompt | Kind::Reasoning | Kind::Compaction | Kind::Notice => event.kind.name(),
            },
            text: &event.text,
            details: Sparse(EventDetails {
                agent_type: event.agent.as_deref(),
                notice: event.notice,
                input: event.input.as_deref(),
                output: event.output.as_deref(),
                outcome: event.outcome,
                images: (event.images > 0).then_some(event.images),
                clipped: event.is_clipped.then_some(true),
            }),
        }
    }
}

#[derive(Serialize)]
pub struct BriefResult<'a> {
    session: SessionRow<'a>,
    #[serde(flatten)]
    brief: &'a Brief,
    total_events: usize,
    secrets_redacted: usize,
    texts_clipped: usize,
}

impl<'a> BriefResult<'a> {
    pub fn new(origin: &'a HistoryOrigin, profile: &'a SessionProfile, briefing: &'a Briefing) -> Self {
        Self {
            session: SessionRow::new(origin, profile, &briefing.warnings),
            brief: &briefing.brief,
            total_events: briefing.total_events,
            secrets_redacted: briefing.secrets,
            texts_clipped: briefing.clipped,
        }
    }
}

#[derive(Serialize)]
pub struct BlameResult<'a> {
    matches: Vec<BlameRow<'a>>,
    has_more: bool,
    commit: Option<&'a BlamedCommit>,
    lines: usize,
    lines_credited: usize,
}

#[derive(Serialize)]
struct BlameRow<'a> {
    session_id: &'a str,
    agent_type: &'a str,
    position: usize,
    evidence: Evidence,
    prompt: Option<String>,
    prompt_position: Option<usize>,
    at: Option<Timestamp>,
    lines: &'a [WrittenLines],
    commits: &'a [String],
}

impl<'a> BlameResult<'a> {
    pub fn new(report: &'a BlameReport) -> Self {
        const PROMPT_BYTES: usize = 2 << 10;
        const PASSAGES: usize = 50;
        let row = |each: &'a BlameMatch| {
            let mut prompt = each.prompt.clone();
            prompt.iter_mut().for_each(|prompt| _ = clip_middle(prompt, PROMPT_BYTES));
            BlameRow {
                session_id: &each.session.id,
                agent_type: &each.session.agent,
                position: each.position,
                evidence: each.evidence,
                prompt,
                prompt_position: each.prompt_position,
                at: each.at,
                lines: &each.lines[..each.lines.len().min(PASSAGES)],
                commits: &each.commits,
            }
        };
        Self {
            matches: report.matches.iter().map(row).collect(),
            has_more: report.has_more,
            commit: report.commit.as_ref(),
            lines: report.lines,
            lines_credited: report.lines_credited,
        }
    }
}

#[derive(Serialize)]
pub struct HandoffResult<'a> {
    id: Option<&'a str>,
    agent: &'static str,
    cwd: &'a str,
    command: &'a [String],
    shell_command: Option<String>,
    how: ResumeKind,
    source: String,
    carried: &'a Carried,
    omitted: &'a Omitted,
    warnings: Escaped<&'a [String]>,
}

impl<'a> HandoffResult<'a> {
    pub fn new(report: &'a ResumeReport) -> Self {
        let resumed = &report.resumed;
        Self {
            id: resumed.id.as_deref(),
            agent: resumed.agent,
            cwd: &resumed.cwd,
            command: &resumed.command,
            shell_command: report.shell_command(None),
            how: resumed.how,
            source: resumed.source.reference(),
            carried: &resumed.carried,
            omitted: &resumed.omitted,
            warnings: Escaped(&resumed.warnings),
        }
    }
}
