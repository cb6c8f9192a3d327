//! The tools that read sessions. For this machine's they need no daemon, and start none.

mod origin;

use baton_history::shared::{
    Briefing, ClippedEvent, Criteria, Findings, FoundSession, OwnProject, Page, SessionProfile,
    SharedSession, Start, View,
};
use baton_history::{Match, Project};
use baton_remote::RemoteHost;
use baton_remote::history::Target;
use baton_session::{Kind, SessionKey};
use serde_json::{Value, json};

use super::{Answer, Arguments, Failure, Server, joined, sparse, with_frames_escaped};
use origin::Origin;

pub fn search_sessions(server: &Server, caller: Option<&SessionKey>, arguments: &Arguments) -> Answer {
    let text = |name| arguments.text(name).map(str::to_owned);
    let criteria = Criteria {
        query: text("query"),
        id: text("session_id"),
        agents: text("agent_type").into_iter().collect(),
        project: arguments.path("project_path").as_deref().map(Project::at),
        name_contains: text("name_contains"),
        updated_after: arguments.time("updated_after"),
        updated_before: arguments.time("updated_before"),
        ..Criteria::default()
    };
    let (cursor, limit) = (arguments.text("cursor"), arguments.integer("limit").unwrap_or(20));
    let (origin, Findings { rows, next_cursor, warnings }) =
        if let Some(peer) = peer(server, caller, arguments)? {
            let answer = peer.find(&criteria, cursor, limit)?;
            (Origin::Linked(peer.host, answer.terms), answer.content)
        } else {
            let mut view = view(server, caller)?;
            let found = view.find(&server.searches, &criteria, cursor, limit)?;
            (Origin::here(server, caller, &view, found.rows.iter().map(|row| &row.profile)), found)
        };
    let place = |Match { position, field, snippet, .. }: &Match| json!({ "position": position, "field": field, "snippet": snippet.text });
    let row = |FoundSession { profile, matches }: &FoundSession| {
        let matches = (!matches.is_empty()).then(|| matches.iter().map(place).collect::<Value>());
        joined(origin.row(profile, &[]), sparse(json!({ "matches": matches })))
    };
    Ok(origin.quote(json!({
        "sessions": rows.iter().map(row).collect::<Value>(),
        "next_cursor": next_cursor,
        "catalog": origin.catalog(warnings),
    })))
}

pub fn read_session_history(server: &Server, caller: Option<&SessionKey>, arguments: &Arguments) -> Answer {
    let position = Start::Position(arguments.integer("position").unwrap_or(1));
    let start = arguments.text("cursor").map_or(position, |cursor| Start::Cursor(cursor.to_owned()));
    let limit = arguments.integer("limit").unwrap_or(50);
    let (origin, (profile, page)): (_, (SessionProfile, Page)) =
        if let Some(peer) = peer(server, caller, arguments)? {
            let answer = peer.read(target(arguments)?, start, limit)?;
            (Origin::Linked(peer.host, answer.terms), answer.content)
        } else {
            let (view, visible) = session(server, caller, arguments)?;
            let page = visible.page(&start, limit, server.env.now())?;
            (Origin::here(server, caller, &view, [&visible.profile]), (visible.profile, page))
        };
    let gaps = [
        ("event_too_large", page.events.iter().filter(|event| event.is_clipped).count()),
        ("read_error", page.warnings.len()),
        ("outside_lookback", page.outside_lookback),
        ("undated_excluded", page.undated),
    ];
    let gaps = gaps.iter().filter(|(_, count)| *count > 0);
    let gaps: Vec<Value> = gaps.map(|(code, count)| json!({ "code": code, "count": count })).collect();
    Ok(origin.quote(json!({
        "session": origin.row(&profile, &page.warnings),
        "events": page.events.iter().map(event).collect::<Value>(),
        "next_cursor": page.next_cursor,
        "total_events": page.total_events,
        "snapshot": { "id": format!("{:016x}", page.snapshot), "captured_at": page.captured_at },
        "coverage": {
            "state": if gaps.is_empty() { "complete" } else { "partial" },
            "gaps": gaps,
            "skipped_records": page.withheld,
            "secrets_redacted": page.secrets,
            "content_policy": origin.content_policy(),
        },
        "catalog": origin.catalog(Vec::new()),
    })))
}

pub fn get_brief(server: &Server, caller: Option<&SessionKey>, arguments: &Arguments) -> Answer {
    let (origin, (profile, briefing)): (_, (SessionProfile, Briefing)) =
        if let Some(peer) = peer(server, caller, arguments)? {
            let answer = peer.brief(target(arguments)?)?;
            (Origin::Linked(peer.host, answer.terms), answer.content)
        } else {
            let (view, visible) = session(server, caller, arguments)?;
            let briefing = view.brief(&visible)?;
            (Origin::here(server, caller, &view, [&visible.profile]), (visible.profile, briefing))
        };
    let session = origin.row(&profile, &briefing.warnings);
    let counts = json!({
        "total_events": briefing.total_events,
        "secrets_redacted": briefing.secrets,
        "texts_clipped": briefing.clipped,
    });
    Ok(origin.quote(joined(joined(json!({ "session": session }), json!(briefing.brief)), counts)))
}

pub fn hand_off(server: &Server, caller: Option<&SessionKey>, arguments: &Arguments) -> Answer {
    let (_, visible) = session(server, caller, arguments)?;
    let request = baton_handoff::ResumeOptions {
        must_copy: true,
        cwd: arguments.path("cwd"),
        budget: arguments.integer("budget").unwrap_or(server.settings.budget()),
        ..baton_handoff::ResumeOptions::new(&server.settings, arguments.agent("agent"))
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
        "source": visible.profile.session.reference(),
        "carried": resumed.carried,
        "omitted": resumed.omitted,
        "warnings": with_frames_escaped(resumed.warnings.into()),
    }))
}

fn view(server: &Server, caller: Option<&SessionKey>) -> Result<View, Failure> {
    Ok(View::for_agent(&server.env, &server.settings, caller.cloned().as_slice())?)
}

/// The one that was named, or else the caller's own.
pub fn session(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
) -> Result<(View, SharedSession), Failure> {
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

fn peer<'a>(
    server: &'a Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
) -> Result<Option<RemoteHost<'a>>, Failure> {
    let Some(id) = arguments.text("host_id") else { return Ok(None) };
    let mut peer = RemoteHost::with_id(&server.env, &server.daemon, id)?;
    peer.project = OwnProject::of(&server.env, &server.settings, caller.cloned().as_slice());
    Ok(Some(peer))
}

fn target(arguments: &Arguments) -> Result<Target, Failure> {
    let id = arguments
        .text("session_id")
        .ok_or_else(|| Failure::invalid("with host_id, session_id is required"))?;
    Ok(Target { id: id.to_owned(), agent: arguments.text("agent_type").map(str::to_owned) })
}

fn event(event: &ClippedEvent) -> Value {
    let kind = match event.kind {
        Kind::Reply => "assistant_text",
        Kind::Tool => "tool_summary",
        Kind::Prompt | Kind::Reasoning | Kind::Compaction | Kind::Notice => event.kind.name(),
    };
    let details = sparse(json!({
        "agent_type": event.agent,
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
