//! The tools, as the model reads of them. Every word here is paid for in each session's context.

use baton_live::protocol::{MAX_ID, MAX_NAME};
use baton_session::SessionKey;
use baton_state::MAX_BUDGET;
use serde_json::{Value, json};

use super::arguments::{Parameter, Shape};
use super::{Answer, Arguments, Confirm, Object, Server, files, history, inbox, live, sparse};

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub effect: Effect,
    pub run: Run,
}

/// An agent may go by this in deciding whether to ask its user.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    Adds,
    Deletes,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// It needs the daemon, and to know who is calling.
    Live(fn(&Server, &SessionKey, &Arguments) -> Answer),
    /// A live tool that gives messages, which are seen once its answer has been written.
    Delivery(fn(&Server, &SessionKey, &Arguments, &mut Option<baton_live::Loan>) -> Answer),
    History(fn(&Server, Option<&SessionKey>, &Arguments) -> Answer),
    /// It may wait for the network or for the user, and does without knowing who is calling.
    Inbox(fn(&Server, Option<&SessionKey>, &Arguments, Confirm<'_>) -> Answer),
}

pub const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: false }
}

pub const fn required(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: true }
}

pub const ID: Shape = Shape::Text(MAX_ID);
pub const SESSION: Parameter = required("session_id", ID, "Exact id, or AGENT:ID. Not a name");
pub const OWN_SESSION: Parameter = optional("session_id", ID, "Exact id. Default: this session");
const AGENT: Parameter = optional("agent_type", Shape::Agent, "");
const CURSOR: Parameter =
    optional("cursor", Shape::Text(256), "next_cursor of the last page; keep the other arguments");
const HOST: Parameter = optional("host_id", ID, "A linked host's, from list_sessions. Default: this machine");
/// The daemon redacts a long text before it cuts it.
const TEXT: Parameter = required("text", Shape::Text(256 << 10), "Cut at 7 KiB");
const REPLY_TO: Parameter = optional("reply_to", ID, "Id of the message that this answers");
const MAX_EVENTS: i64 = i32::MAX as i64;

pub fn all() -> impl Iterator<Item = &'static Tool> {
    [SESSIONS, inbox::TOOLS, files::TOOLS].into_iter().flatten()
}

const SESSIONS: &[Tool] = &[
    Tool {
        name: "list_sessions",
        about: "List the coding sessions running on this machine and linked ones, with your own identity, \
                subscriptions and unread count.",
        parameters: &[],
        effect: Effect::Reads,
        run: Run::Live(live::list_sessions),
    },
    Tool {
        name: "send",
        about: "Send a direct message to another session. It wakes an idle one and waits for a closed one. \
                Accepted means stored, not read. An answer arrives by itself: do not poll, and do not send \
                acknowledgements.",
        parameters: &[SESSION, TEXT, REPLY_TO],
        effect: Effect::Adds,
        run: Run::Live(live::send),
    },
    Tool {
        name: "read_messages",
        about: "Take your unread direct messages and feed events, and see whether those that you sent are \
                queued, pushed, unconfirmed or seen.",
        parameters: &[optional(
            "message_id",
            ID,
            "Give the state of this sent message. Default: the latest 20",
        )],
        effect: Effect::Adds,
        run: Run::Delivery(live::read_messages),
    },
    Tool {
        name: "subscribe",
        about: "Follow another session's replies, tool summaries and announcements from now on. A feed never \
                wakes you; read it with read_messages. Call again to change the filter.",
        parameters: &[
            SESSION,
            optional(
                "mode",
                Shape::Word(&["full", "markers", "tools", "text", "digest"]),
                "markers: announcements and the end; tools, text: those and tool summaries or replies; digest: \
                 counts. Default: full",
            ),
            optional(
                "kinds",
                Shape::List(&["activity", "tool", "announcement", "session-ended", "gap"]),
                "Only these; activity is a reply",
            ),
            optional("tools", Shape::List(&[]), "Only these tools' events"),
            optional("include_text", Shape::Boolean, "false gives only a reply's length"),
            optional("max_per_minute", Shape::Integer(1, 600), ""),
            optional("window", Shape::Integer(1, 3600), "Seconds to gather events into one"),
        ],
        effect: Effect::Adds,
        run: Run::Live(live::subscribe),
    },
    Tool {
        name: "unsubscribe",
        about: "Stop following a session, and drop its unread feed events.",
        parameters: &[SESSION],
        effect: Effect::Adds,
        run: Run::Live(live::unsubscribe),
    },
    Tool {
        name: "publish",
        about: "Announce something to the sessions that follow you. It wakes no one.",
        parameters: &[TEXT, REPLY_TO],
        effect: Effect::Adds,
        run: Run::Live(live::publish),
    },
    Tool {
        name: "set_session_name",
        about: "Give this session a short label that others see.",
        parameters: &[required("name", Shape::Text(4 * MAX_NAME), "At most 96 bytes. Empty clears it")],
        effect: Effect::Adds,
        run: Run::Live(live::set_session_name),
    },
    Tool {
        name: "set_session_visibility",
        about: "Hide this session from other sessions' lists, feeds and history, or show it again.",
        parameters: &[required("visibility", Shape::Word(&["public", "private"]), "")],
        effect: Effect::Adds,
        run: Run::Live(live::set_session_visibility),
    },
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
        run: Run::History(history::search_sessions),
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
        run: Run::History(history::read_session_history),
    },
    Tool {
        name: "get_brief",
        about: "Say where a session stands: objective, latest request, last reply, open plan items, files \
                changed, failing commands and how it ended. Cheaper than reading its history.",
        parameters: &[OWN_SESSION, AGENT, HOST],
        effect: Effect::Reads,
        run: Run::History(history::get_brief),
    },
    Tool {
        name: "hand_off",
        about: "Copy a session into another agent on this machine, without secrets. It starts nothing: give the \
                user the command that it returns.",
        parameters: &[
            required("agent", Shape::Agent, "The agent to continue in"),
            OWN_SESSION,
            optional("agent_type", Shape::Agent, "The agent that has session_id"),
            optional("cwd", Shape::Path, "Absolute directory to continue in. Default: the session's"),
            optional("budget", Shape::Integer(1, MAX_BUDGET as i64), "The most tokens to carry"),
        ],
        effect: Effect::Adds,
        run: Run::History(history::hand_off),
    },
];

impl Tool {
    pub fn definition(&self) -> Value {
        let properties: Object =
            self.parameters.iter().map(|each| (each.name.to_owned(), each.schema())).collect();
        let required: Vec<&str> =
            self.parameters.iter().filter(|each| each.is_required).map(|each| each.name).collect();
        let schema = json!({ "type": "object", "properties": properties, "required": (!required.is_empty()).then_some(required) });
        let annotations = match self.effect {
            Effect::Reads => json!({ "readOnlyHint": true }),
            Effect::Adds => json!({ "destructiveHint": false }),
            Effect::Deletes => json!({ "destructiveHint": true }),
        };
        json!({ "name": self.name, "description": self.about, "inputSchema": sparse(schema), "annotations": annotations })
    }
}
