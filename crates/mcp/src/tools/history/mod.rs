//! The tools that read sessions, or copy one.

mod origin;
mod results;

use baton_app::tools::HistoryCaller;
use baton_history::Project;
use baton_history::shared::{Criteria, Start};
use baton_state::MAX_BUDGET;

use super::{ID, OWN_SESSION, SESSION, selector};
use crate::arguments::{Arguments, Parameter, Shape, optional, required};
use crate::render::{answer, quoted};
use crate::tool::{Answer, Effect, Run, Tool};
use results::{BlameResult, BriefResult, HandoffResult, HistoryPage, SearchResult};

const AGENT: Parameter = optional("agent_type", Shape::Agent, "");
const CURSOR: Parameter =
    optional("cursor", Shape::Text(256), "next_cursor of the last page; keep the other arguments");
const HOST: Parameter = optional("host_id", ID, "A linked host's, from list_sessions. Default: this machine");
const BLAMED_SESSIONS: usize = 10;
const MAX_EVENTS: i64 = i32::MAX as i64;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "search_sessions",
        about: "Find past and present sessions of every agent. With a query: best first, with snippets and the \
                positions that read_session_history takes. Without: newest first. All filters must match.",
        parameters: &[
            optional(
                "query",
                Shape::Text(4 << 10),
                "Words or \"phrases\" in prompts, replies, tool calls and output. All must occur",
            ),
            optional("session_id", ID, ""),
            AGENT,
            optional("project_path", Shape::Path, "Absolute directory that it started in"),
            optional("name_contains", Shape::Text(256), ""),
            optional("updated_after", Shape::Time, "RFC 3339, inclusive"),
            optional("updated_before", Shape::Time, "RFC 3339, exclusive"),
            optional("limit", Shape::Integer(1, 100), "Default: 20"),
            CURSOR,
            HOST,
        ],
        effect: Effect::Reads,
        run: Run::History(search_sessions),
        fails_with: "CATALOG_UNAVAILABLE",
    },
    Tool {
        name: "read_session_history",
        about: "Read a page of a session's prompts, replies and tool calls, oldest first, without secrets. Long \
                events are clipped; limit 1 shows more of one.",
        parameters: &[
            SESSION,
            AGENT,
            optional(
                "position",
                Shape::Integer(-MAX_EVENTS, MAX_EVENTS),
                "First event, from 1. -10 gives the last ten",
            ),
            optional("limit", Shape::Integer(1, 200), "Default: 50"),
            CURSOR,
            HOST,
        ],
        effect: Effect::Reads,
        run: Run::History(read_session_history),
        fails_with: "CATALOG_UNAVAILABLE",
    },
    Tool {
        name: "get_brief",
        about: "Say where a session stands: objective, latest request, last reply, open plan items, files \
                changed, commits, failing commands and how it ended. Cheaper than reading its history.",
        parameters: &[OWN_SESSION, AGENT, HOST],
        effect: Effect::Reads,
        run: Run::History(get_brief),
        fails_with: "CATALOG_UNAVAILABLE",
    },
    Tool {
        name: "blame",
        about: "Find the sessions that wrote some lines or a commit, and the prompts that asked for it. Evidence: \
                committed, wrote, or only touched the file.",
        parameters: &[required(
            "target",
            Shape::Text(4 << 10),
            "PATH, PATH:LINE, PATH:FIRST-LAST or a commit",
        )],
        effect: Effect::Reads,
        run: Run::History(blame),
        fails_with: "CATALOG_UNAVAILABLE",
    },
    Tool {
        name: "hand_off",
        about: "Copy a session into another agent on this machine, without secrets. It starts nothing: give the \
                user the command that it returns.",
        parameters: &[
            required("agent", Shape::WritableAgent, "The agent to continue in"),
            OWN_SESSION,
            optional("agent_type", Shape::Agent, "The agent that has session_id"),
            optional("cwd", Shape::Path, "Absolute directory to continue in. Default: the session's"),
            optional("budget", Shape::Integer(1, MAX_BUDGET as i64), "The most tokens to carry"),
        ],
        effect: Effect::Adds,
        run: Run::History(hand_off),
        fails_with: "HANDOFF_FAILED",
    },
];

fn search_sessions(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Answer {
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
    let (origin, found) = caller.search(arguments.text("host_id"), &criteria, cursor, limit)?;
    origin::quoted_from(&origin, SearchResult::new(&origin, &found))
}

fn read_session_history(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Answer {
    let position = Start::Position(arguments.integer("position").unwrap_or(1));
    let start = arguments.text("cursor").map_or(position, |cursor| Start::Cursor(cursor.to_owned()));
    let limit = arguments.integer("limit").unwrap_or(50);
    let (origin, (profile, page)) =
        caller.read(arguments.text("host_id"), selector(arguments), start, limit)?;
    origin::quoted_from(&origin, HistoryPage::new(&origin, &profile, &page))
}

fn get_brief(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Answer {
    let (origin, (profile, briefing)) = caller.brief(arguments.text("host_id"), selector(arguments))?;
    origin::quoted_from(&origin, BriefResult::new(&origin, &profile, &briefing))
}

fn blame(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Answer {
    let report =
        caller.app.blame(arguments.text("target").unwrap_or_default(), BLAMED_SESSIONS, &mut |_| {})?;
    quoted(BlameResult::new(&report))
}

fn hand_off(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Answer {
    let (target, cwd, budget) =
        (arguments.agent("agent"), arguments.path("cwd"), arguments.integer("budget"));
    answer(HandoffResult::new(&caller.hand_off(selector(arguments), target, cwd, budget)?))
}
