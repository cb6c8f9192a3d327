//! The tools that go through the daemon.

mod results;

use baton_app::tools::{LiveCaller, UnreadMessages};
use baton_live::Loan;
use baton_live::protocol::MAX_NAME;

use super::{ID, SESSION};
use crate::arguments::{Arguments, Parameter, Shape, optional, required};
use crate::render::{answer, quoted};
use crate::tool::{Answer, Effect, Run, Tool};
use results::{Accepted, MessageList, NameResult, OwnStatus, Published, SessionList, VisibilityResult};

/// Agents cut a tool's result at about 10,000 tokens.
const FETCH_BYTES: usize = 24 << 10;
/// The daemon redacts a long text before it cuts it.
const TEXT: Parameter = required("text", Shape::Text(256 << 10), "Cut at 7 KiB");
const REPLY_TO: Parameter = optional("reply_to", ID, "Id of the message that this answers");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_sessions",
        about: "List the coding sessions running on this machine and linked ones, with your own identity, \
                subscriptions and unread count.",
        parameters: &[],
        effect: Effect::Reads,
        run: Run::Live(list_sessions),
        fails_with: "DAEMON_UNAVAILABLE",
    },
    Tool {
        name: "send",
        about: "Send a direct message to another session. It wakes an idle one and waits for a closed one. \
                Accepted means stored, not read. An answer arrives by itself: do not poll, and do not send \
                acknowledgements.",
        parameters: &[SESSION, TEXT, REPLY_TO],
        effect: Effect::Adds,
        run: Run::Live(send),
        fails_with: "DAEMON_UNAVAILABLE",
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
        run: Run::Delivery(read_messages),
        fails_with: "DAEMON_UNAVAILABLE",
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
        run: Run::Live(subscribe),
        fails_with: "DAEMON_UNAVAILABLE",
    },
    Tool {
        name: "unsubscribe",
        about: "Stop following a session, and drop its unread feed events.",
        parameters: &[SESSION],
        effect: Effect::Adds,
        run: Run::Live(unsubscribe),
        fails_with: "DAEMON_UNAVAILABLE",
    },
    Tool {
        name: "publish",
        about: "Announce something to the sessions that follow you. It wakes no one.",
        parameters: &[TEXT, REPLY_TO],
        effect: Effect::Adds,
        run: Run::Live(publish),
        fails_with: "DAEMON_UNAVAILABLE",
    },
    Tool {
        name: "set_session_name",
        about: "Give this session a short label that others see.",
        parameters: &[required("name", Shape::Text(4 * MAX_NAME), "At most 96 bytes. Empty clears it")],
        effect: Effect::Adds,
        run: Run::Live(set_session_name),
        fails_with: "DAEMON_UNAVAILABLE",
    },
    Tool {
        name: "set_session_visibility",
        about: "Hide this session from other sessions' lists, feeds and history, or show it again.",
        parameters: &[required("visibility", Shape::Word(&["public", "private"]), "")],
        effect: Effect::Adds,
        run: Run::Live(set_session_visibility),
        fails_with: "DAEMON_UNAVAILABLE",
    },
];

fn list_sessions(caller: &LiveCaller<'_>, _: &Arguments) -> Answer {
    let sessions = caller.other_sessions()?;
    quoted(SessionList::new(&caller.status()?, &sessions))
}

fn send(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    let (to, text) = (arguments.required("session_id"), arguments.required("text"));
    answer(Accepted::new(&caller.send(to, text, arguments.text("reply_to"))?))
}

fn read_messages(caller: &LiveCaller<'_>, arguments: &Arguments, pending: &mut Option<Loan>) -> Answer {
    let sent = caller.receipts(arguments.text("message_id"))?;
    let UnreadMessages { fetched, loan } = caller.unread(FETCH_BYTES)?;
    *pending = loan;
    answer(MessageList::new(&fetched, &sent))
}

fn subscribe(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    answer(OwnStatus::new(&caller.subscribe(arguments.required("session_id"), arguments.parse()?)?))
}

fn unsubscribe(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    answer(OwnStatus::new(&caller.unsubscribe(arguments.required("session_id"))?))
}

fn publish(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    let subscribers = caller.publish(arguments.required("text"), arguments.text("reply_to"))?;
    answer(Published { status: "published", subscribers })
}

fn set_session_name(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    let session = caller.set_name(arguments.required("name"))?;
    answer(NameResult { session_id: session.key.id, session_name: session.name, source: session.name_source })
}

fn set_session_visibility(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    let session = caller.set_private(arguments.required("visibility") == "private")?;
    answer(VisibilityResult { visibility: results::visibility(&session), session_id: session.key.id })
}
