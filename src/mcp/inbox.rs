//! The tools of the git inbox. Nothing that a model passes can make one send: only the user's own answer does.

use baton_agents::Transcript;
use baton_app::{App, AppError};
use baton_history::shared::shorten_brief;
use baton_inbox::{InboxClient, Packing, ReceivedItems, SendInput};
use baton_session::text::printable;
use baton_session::{Brief, SessionKey};
use serde_json::{Value, json};

use super::arguments::Shape;
use super::tools::{Effect, ID, OWN_SESSION, Run, Tool, optional, required};
use super::{
    Answer, Arguments, Confirm, Failure, Server, history, joined, quoting, sparse, with_frames_escaped,
};
use crate::Context;
use crate::commands::send;
use crate::language::{self, t};
use crate::ui::{Ui, parcels};

const ASK_THE_USER: &str = "Nothing was sent. Show the user the preview. If they want to send it, they run the \
    command in a terminal of their own. Do not run it yourself.";
const RESUME: &str =
    "Call again with an id to read one. To continue it, the user runs `baton resume inbox:ID`.";

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "check_inbox",
        about: "Receive and verify the sessions that teammates have sent to the user. With id, read where one \
                of them stands.",
        parameters: &[optional("id", ID, "Of a received item")],
        effect: Effect::Adds,
        run: Run::Inbox(check_inbox),
    },
    Tool {
        name: "send_handoff",
        about: "Offer to send a session and its uncommitted work to a teammate or a linked host, without secrets. \
                Only the user can confirm: they are asked, or you get a preview and a command to show them.",
        parameters: &[
            required("to", ID, "A contact, gh:LOGIN or a host, as the user named them"),
            optional("note", Shape::Text(4 << 10), "For the receiver"),
            OWN_SESSION,
            optional("include_code", Shape::Boolean, "Default: true"),
            optional("url", Shape::Text(256), "The user's own OpenCode share link, to send instead"),
        ],
        effect: Effect::Adds,
        run: Run::Inbox(send_handoff),
    },
];

fn check_inbox(server: &Server, _: Option<&SessionKey>, arguments: &Arguments, _: Confirm<'_>) -> Answer {
    let context = context(server);
    match arguments.text("id") {
        Some(id) => read(&context, id),
        None => check(&context),
    }
    .map_err(failure("INBOX_FAILED"))
}

fn check(Context { app: App { env, settings, .. }, .. }: &Context) -> Result<Value, AppError> {
    let checked = InboxClient::new(env, settings)?.check(&mut |_| None)?;
    let mut result = crate::commands::inbox::to_json(&checked);
    let has_news = !checked.items.is_empty();
    let mut failures: Vec<AppError> = checked.announce()?.into_iter().map(Into::into).collect();
    if !has_news && let Some(failure) = failures.pop() {
        return Err(failure);
    }
    for list in ["received", "waiting", "rejected"] {
        result[list].as_array_mut().into_iter().flatten().for_each(|item| *item = sparse(item.take()));
    }
    let errors = (!failures.is_empty())
        .then(|| failures.iter().map(|failure| failure.to_text(language::chosen())).collect::<Value>());
    let result = joined(result, sparse(json!({ "errors": errors, "next": has_news.then_some(RESUME) })));
    Ok(if has_news { quoting(result) } else { with_frames_escaped(result) })
}

/// The brief, between two trust notices.
fn read(context: &Context, id: &str) -> Result<Value, AppError> {
    let shelf = ReceivedItems(&context.app.env);
    let item = shelf.find(id)?;
    let named = context.app.open_bundle(&shelf.bundle(&item)?, context)?;
    let Transcript { summary, outline, mut bodies } = named.source.open()?;
    let changes = named.bundle.as_ref().map_or(&[][..], |bundle| &bundle.manifest.subagent_changes);
    let mut brief = Brief::of(&outline, summary.session.cwd.as_deref(), changes, &mut bodies)?;
    shorten_brief(&mut brief);
    let quoted = with_frames_escaped(json!({ "item": sparse(item.to_json()), "brief": brief }));
    let provenance = named.bundle.as_ref().and_then(|bundle| bundle.verdict.provenance());
    let [opening, closing] = provenance
        .map(|it| baton_app::language::provenance(language::chosen(), it).notices())
        .unwrap_or_default();
    let commands = json!({
        "closing_notice": closing,
        "whole_session": format!("baton inbox show {}", item.short_id()),
        "command_for_the_user": format!("baton resume {}", item.reference()),
    });
    Ok(joined(joined(json!({ "notice": opening }), quoted), commands))
}

fn send_handoff(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
    confirm: Confirm<'_>,
) -> Answer {
    let (context, to) = (context(server), arguments.required("to"));
    let (what, mut words) = what(server, caller, arguments)?;
    words.push(format!("--to={to}"));
    let command = shlex::try_join(["baton", "send"].into_iter().chain(words.iter().map(String::as_str)));
    let command = command.ok().filter(|command| printable(command) == command.as_str());
    let command = command.ok_or_else(|| Failure::invalid("an argument has a control character"))?;

    let mut parcel = send::prepare(&context, to, what).map_err(failure("SEND_FAILED"))?;
    let fields = parcels::fields(&parcel)
        .into_iter()
        .flat_map(|(name, lines)| lines.into_iter().map(move |line| format!("{name}: {line}")));
    let lines: Vec<String> =
        [parcels::title(&parcel)].into_iter().chain(fields).chain(parcels::warnings(&parcel)).collect();
    let preview = printable(&lines.join("\n")).into_owned();
    let question = t!("send-question", name = parcel.recipient());
    let result = match confirm(&format!("{preview}\n\n{question}"), &question) {
        Some(true) => {
            let sent = send::deliver(&context, &mut parcel).and_then(|sent| Ok(sent.finish(&server.env)?));
            sent.map_err(failure("SEND_FAILED"))?;
            json!({ "status": "sent", "preview": preview })
        }
        answer => {
            let status = if answer.is_some() { "declined" } else { "needs_confirmation" };
            json!({ "status": status, "preview": preview, "command": command, "next": ASK_THE_USER })
        }
    };
    Ok(with_frames_escaped(result))
}

/// With the arguments of `baton send` that mean the same.
fn what(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
) -> Result<(SendInput, Vec<String>), Failure> {
    let (note, id) = (arguments.text("note").map(str::to_owned), arguments.text("session_id"));
    match arguments.text("url") {
        Some(url) if note.is_none() && id.is_none() => {
            return Ok((SendInput::Link(url.to_owned()), vec![url.to_owned()]));
        }
        Some(_) => return Err(Failure::invalid("a url goes alone, with no note or session_id")),
        None => {}
    }
    let (_, visible) = history::session(server, caller, arguments)?;
    let with_code = arguments.boolean("include_code").unwrap_or(true);
    let flags =
        note.iter().map(|note| format!("--note={note}")).chain((!with_code).then(|| "--no-code".to_owned()));
    let words = [visible.profile.session.reference()].into_iter().chain(flags).collect();
    Ok((
        SendInput::Session(Packing {
            source: Box::new(visible.source),
            note,
            with_code,
            include: Vec::new(),
            directory: None,
        }),
        words,
    ))
}

fn context(Server { env, settings, .. }: &Server) -> Context {
    Context { app: App::new(env.clone(), settings.clone()), ui: Ui::plain(), json: true }
}

fn failure(code: &'static str) -> impl FnOnce(AppError) -> Failure {
    move |error| Failure::new(code, error.to_text(language::chosen()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size < 1_536, "{size} bytes");
    }
}
