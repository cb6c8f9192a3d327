//! The tools that read sessions. They need no daemon, and start none.

use baton_agents::Agent;
use baton_history::Match;
use baton_history::view::{Criteria, Row, Shown, Start, View, Visible};
use baton_live::protocol::{Presence, Who};
use baton_session::{Kind, Session};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Answer, Arguments, Failure, Server, joined, quoting, sparse};

const RECENT: SignedDuration = SignedDuration::from_mins(10);
const POLICY: &str = "redacted; no reasoning, images or received messages";

/// Which sessions are open, by the daemon if it runs and otherwise by their agents.
struct Open {
    /// Each with whether a message wakes it.
    sessions: Vec<(Who, bool)>,
    has_daemon: bool,
    now: Timestamp,
}

pub fn search_sessions(server: &Server, caller: Option<&Who>, arguments: &Arguments) -> Answer {
    let text = |name| arguments.text(name).map(str::to_owned);
    let criteria = Criteria {
        query: text("query"),
        id: text("session_id"),
        agent: arguments.agent("agent_type"),
        directory: arguments.path("project_path"),
        name_contains: text("name_contains"),
        updated_after: arguments.time("updated_after"),
        updated_before: arguments.time("updated_before"),
    };
    let mut view = view(server, caller)?;
    let limit = arguments.integer("limit").unwrap_or(20);
    let found = view.find(&server.searches, &criteria, arguments.text("cursor"), limit)?;
    let open = Open::find(server, caller, found.rows.iter().map(|row| &row.visible.session));
    let place = |Match { position, field, snippet }: &Match| json!({ "position": position, "field": field, "snippet": snippet.text });
    let row = |Row { visible, matches }: &Row| {
        let matches = (!matches.is_empty()).then(|| matches.iter().map(place).collect::<Value>());
        joined(open.row(visible, &[]), sparse(json!({ "matches": matches })))
    };
    Ok(quoting(json!({
        "sessions": found.rows.iter().map(row).collect::<Value>(),
        "next_cursor": found.next_cursor,
        "catalog": open.catalog(&view, found.warnings),
    })))
}

pub fn read_session_history(server: &Server, caller: Option<&Who>, arguments: &Arguments) -> Answer {
    let (view, visible) = session(server, caller, arguments)?;
    let position = Start::Position(arguments.integer("position").unwrap_or(1));
    let start = arguments.text("cursor").map_or(position, Start::Cursor);
    let page = visible.page(start, arguments.integer("limit").unwrap_or(50), server.env.now())?;
    let clipped = page.events.iter().filter(|event| event.is_clipped).count();
    let gaps = [("event_too_large", clipped), ("read_error", page.warnings.len())];
    let gaps = gaps.iter().filter(|(_, count)| *count > 0);
    let gaps: Vec<Value> = gaps.map(|(code, count)| json!({ "code": code, "count": count })).collect();
    let open = Open::find(server, caller, [&visible.session]);
    Ok(quoting(json!({
        "session": open.row(&visible, &page.warnings),
        "events": page.events.iter().map(event).collect::<Value>(),
        "next_cursor": page.next_cursor,
        "total_events": page.total_events,
        "snapshot": { "id": format!("{:016x}", page.snapshot), "captured_at": page.captured_at },
        "coverage": {
            "state": if gaps.is_empty() { "complete" } else { "partial" },
            "gaps": gaps,
            "skipped_records": page.withheld,
            "secrets_redacted": page.secrets,
            "content_policy": POLICY,
        },
        "catalog": open.catalog(&view, Vec::new()),
    })))
}

pub fn get_brief(server: &Server, caller: Option<&Who>, arguments: &Arguments) -> Answer {
    let (view, visible) = session(server, caller, arguments)?;
    let briefing = view.brief(&visible)?;
    let session = Open::find(server, caller, [&visible.session]).row(&visible, &briefing.warnings);
    let counts = json!({
        "total_events": briefing.total_events,
        "secrets_redacted": briefing.secrets,
        "texts_clipped": briefing.clipped,
    });
    Ok(quoting(joined(joined(json!({ "session": session }), json!(briefing.brief)), counts)))
}

pub fn hand_off(server: &Server, caller: Option<&Who>, arguments: &Arguments) -> Answer {
    let (_, visible) = session(server, caller, arguments)?;
    let request = baton_handoff::Request {
        target: arguments.agent("agent"),
        cwd: arguments.path("cwd"),
        budget: arguments.integer("budget").unwrap_or(server.settings.budget()),
        redact: true,
        dry_run: false,
        will_launch: false,
    };
    let resumed = baton_handoff::resume(&server.env, &visible.source, &request)?;
    let words = shlex::try_join(resumed.command.iter().map(String::as_str));
    let line = shlex::try_quote(&resumed.cwd).and_then(|cwd| Ok(format!("cd {cwd} && {}", words?)));
    Ok(json!({
        "id": resumed.id,
        "agent": resumed.agent,
        "cwd": resumed.cwd,
        "command": resumed.command,
        "shell_command": line.ok(),
        "how": resumed.how,
        "source": visible.session.reference(),
        "carried": resumed.carried,
        "omitted": resumed.omitted,
        "warnings": resumed.warnings,
    }))
}

fn view(server: &Server, caller: Option<&Who>) -> Result<View, Failure> {
    Ok(View::new(&server.env, &server.settings, caller.map(|who| (who.agent.clone(), who.id.clone())))?)
}

/// The one that was named, or else the caller's own.
fn session(server: &Server, caller: Option<&Who>, arguments: &Arguments) -> Result<(View, Visible), Failure> {
    let (id, agent) = match (arguments.text("session_id"), caller) {
        (Some(id), _) => (id, arguments.agent("agent_type")),
        (None, Some(caller)) => (caller.id.as_str(), Some(server.agent)),
        (None, None) => {
            return Err(Failure::unverified("it is not known which session this is; give session_id"));
        }
    };
    let mut view = view(server, caller)?;
    let visible = view.session(id, agent)?;
    Ok((view, visible))
}

fn event(event: &Shown) -> Value {
    let kind = match event.kind {
        Kind::Reply => "assistant_text",
        Kind::Tool => "tool_summary",
        Kind::Prompt | Kind::Reasoning | Kind::Compaction | Kind::Notice => event.kind.name(),
    };
    let details = sparse(json!({
        "notice": event.notice,
        "input": event.input,
        "output": event.output,
        "outcome": event.outcome,
        "images": (event.images > 0).then_some(event.images),
        "clipped": event.is_clipped.then_some(true),
    }));
    let (position, id) = (event.position, event.position.to_string());
    joined(
        json!({ "event_id": id, "position": position, "timestamp": event.at, "kind": kind, "text": event.text }),
        details,
    )
}

impl Open {
    fn find<'a>(server: &Server, caller: Option<&Who>, among: impl IntoIterator<Item = &'a Session>) -> Self {
        let now = server.env.now();
        if let Ok(known) = server.daemon_if_running().sessions(caller) {
            let open = known.into_iter().filter(|session| session.presence != Presence::Observed);
            return Self {
                sessions: open.map(|each| (each.who, each.can_wake)).collect(),
                has_daemon: true,
                now,
            };
        }
        let names: Vec<&str> = among.into_iter().map(|session| session.agent.as_str()).collect();
        let of_agent = |agent: &Agent| {
            let (running, agent) = (agent.running(&server.env).into_iter(), agent.name());
            running.map(move |each| (Who { agent: agent.to_owned(), id: each.id }, each.route.is_some()))
        };
        let agents = Agent::ALL.iter().filter(|agent| names.contains(&agent.name()));
        Self { sessions: agents.flat_map(of_agent).collect(), has_daemon: false, now }
    }

    /// `warnings` are those of reading it.
    fn row(&self, visible: &Visible, warnings: &[String]) -> Value {
        let session = &visible.session;
        let open = self.sessions.iter().find(|(who, _)| who.agent == session.agent && who.id == session.id);
        let is_recent = session.updated_at.is_some_and(|at| self.now.duration_since(at) < RECENT);
        let row = json!({
            "session_id": session.id,
            "agent_type": session.agent,
            "project_path": session.cwd,
            "display_name": visible.folder,
            "session_name": visible.name,
            "name_source": visible.name_source,
            "started_at": session.started_at,
            "last_activity_at": session.updated_at,
            "history_availability": if warnings.is_empty() { "available" } else { "partial" },
            "availability_reasons": warnings,
            "live_status": if open.is_some() { "live" } else if is_recent { "recent" } else { "not_discovered" },
            "delivery_capable": open.is_some_and(|(_, can_wake)| *can_wake),
        });
        joined(row, sparse(json!({ "git_branch": session.branch, "parent_session_id": session.parent })))
    }

    fn catalog(&self, view: &View, mut warnings: Vec<String>) -> Value {
        if let unreadable @ 1.. = view.unreadable() {
            let sources = baton_session::text::count(unreadable, "source");
            warnings.push(format!("{sources} could not be read; `baton index` says which"));
        }
        json!({
            "state": if warnings.is_empty() { "ready" } else { "degraded" },
            "service_running": self.has_daemon,
            "indexed_at": self.now,
            "coverage_complete": warnings.is_empty(),
            "warnings": warnings,
        })
    }
}
