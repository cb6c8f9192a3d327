//! The tools of the git inbox. Nothing that a model passes can make one send: only the user's own answer does.

use std::cell::Cell;

use baton_app::share::{CompletedSend, ItemBrief, PackingOptions, Preview, SendRequest, SendSubject};
use baton_app::{App, AppError, Language, Message, NoPrompts, Prompter};
use baton_session::SessionKey;
use baton_session::text::printable;
use serde_json::{Value, json};

use super::arguments::Shape;
use super::tools::{Effect, ID, OWN_SESSION, Run, Tool, optional, required};
use super::{
    Answer, Arguments, Confirm, Failure, Server, history, joined, quoting, sparse, with_frames_escaped,
};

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

/// Asks the user in the agent's form, below the preview.
struct Form<'a> {
    confirm: Confirm<'a>,
    preview: &'a str,
    language: Language,
    /// `None` if the user was not asked.
    answer: Cell<Option<bool>>,
}

impl Prompter for Form<'_> {
    fn confirm(&self, question: Message, flag: &str) -> Result<bool, AppError> {
        let text = question.render(self.language);
        self.answer.set((self.confirm)(&format!("{}\n\n{text}", self.preview), &text));
        self.answer.get().map_or_else(|| NoPrompts.confirm(question, flag), Ok)
    }
}

fn check_inbox(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
    _: Confirm<'_>,
) -> Answer {
    let app = app_for(server, caller);
    arguments
        .text("id")
        .map_or_else(|| check(&app), |id| read(&app, id))
        .map_err(failure(&app, "INBOX_FAILED"))
}

fn check(app: &App) -> Result<Value, AppError> {
    let check = app.check_inbox(&NoPrompts)?;
    let (mut result, has_news) = (json!(check.news()), check.has_news());
    let mut failures = check.acknowledge()?;
    if !has_news && let Some(failure) = failures.pop() {
        return Err(failure);
    }
    for list in ["received", "waiting", "rejected"] {
        result[list].as_array_mut().into_iter().flatten().for_each(|item| *item = sparse(item.take()));
    }
    let errors = (!failures.is_empty())
        .then(|| failures.iter().map(|failure| failure.to_text(app.language())).collect::<Value>());
    let result = joined(result, sparse(json!({ "errors": errors, "next": has_news.then_some(RESUME) })));
    Ok(if has_news { quoting(result) } else { with_frames_escaped(result) })
}

/// The brief, between two trust notices.
fn read(app: &App, id: &str) -> Result<Value, AppError> {
    let ItemBrief { item, brief, notices: [opening, closing] } = app.inbox_item_brief(id, &NoPrompts)?;
    Ok(json!({
        "notice": opening,
        "item": with_frames_escaped(sparse(json!(item))),
        "brief": with_frames_escaped(json!(brief)),
        "closing_notice": closing,
        "whole_session": format!("baton inbox show {}", item.short_id),
        "command_for_the_user": format!("baton resume {}", item.reference),
    }))
}

fn send_handoff(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
    confirm: Confirm<'_>,
) -> Answer {
    let (app, request) = (app_for(server, caller), send_request(server, caller, arguments)?);
    let command =
        command_line(&request).ok_or_else(|| Failure::invalid("an argument has a control character"))?;
    let plan = app.plan_send(request, &NoPrompts).map_err(failure(&app, "SEND_FAILED"))?;
    let preview = preview_text(&plan.preview(), app.language());
    let form = Form { confirm, preview: &preview, language: app.language(), answer: Cell::new(None) };
    let sent = app.run_send(plan, &form).and_then(CompletedSend::acknowledge);
    let unsent = |status: &str| json!({ "status": status, "preview": preview, "command": command, "next": ASK_THE_USER });
    Ok(with_frames_escaped(match (sent, form.answer.get()) {
        (Ok(()), _) => json!({ "status": "sent", "preview": preview }),
        (Err(error), Some(true)) => return Err(failure(&app, "SEND_FAILED")(error)),
        (Err(_), Some(false)) => unsent("declined"),
        (Err(_), None) => unsent("needs_confirmation"),
    }))
}

fn send_request(
    server: &Server,
    caller: Option<&SessionKey>,
    arguments: &Arguments,
) -> Result<SendRequest, Failure> {
    let note = arguments.text("note").map(str::to_owned);
    let (subject, packing) = match arguments.text("url") {
        Some(_) if note.is_some() || arguments.text("session_id").is_some() => {
            return Err(Failure::invalid("a url goes alone, with no note or session_id"));
        }
        Some(url) => (SendSubject::ShareLink(url.to_owned()), PackingOptions::default()),
        None => {
            let (_, session) = history::session(server, caller, arguments)?;
            let no_code = arguments.boolean("include_code") == Some(false);
            (SendSubject::Session(Box::new(session)), PackingOptions { note, no_code, ..Default::default() })
        }
    };
    Ok(SendRequest { subject, to: arguments.required("to").to_owned(), packing, dry_run: false, yes: false })
}

/// The `baton send` that means the same. `None` if it would hide a control character from the user.
fn command_line(SendRequest { subject, to, packing, .. }: &SendRequest) -> Option<String> {
    let words = [
        match subject {
            SendSubject::Session(session) => Some(session.profile.session.reference()),
            SendSubject::ShareLink(url) => Some(url.clone()),
            SendSubject::Reference(reference) => reference.clone(),
        },
        packing.note.as_ref().map(|note| format!("--note={note}")),
        packing.no_code.then(|| "--no-code".to_owned()),
        Some(format!("--to={to}")),
    ];
    let line =
        shlex::try_join(["baton", "send"].into_iter().chain(words.iter().flatten().map(String::as_str)));
    line.ok().filter(|line| printable(line) == line.as_str())
}

fn preview_text(preview: &Preview, language: Language) -> String {
    let mut lines = vec![preview.title.render(language)];
    for field in &preview.fields {
        let name = field.name.render(language);
        lines.extend(field.lines.iter().map(|line| format!("{name}: {}", line.render(language))));
    }
    lines.extend(preview.warnings.iter().map(|warning| warning.render(language)));
    printable(&lines.join("\n")).into_owned()
}

pub(super) fn app_for(server: &Server, caller: Option<&SessionKey>) -> App {
    App::new(server.env.clone(), server.settings.clone()).for_tool_call(caller.cloned())
}

fn failure(app: &App, code: &'static str) -> impl FnOnce(AppError) -> Failure {
    move |error| Failure::new(code, error.to_text(app.language()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size < 1_536, "{size} bytes");
    }
}
