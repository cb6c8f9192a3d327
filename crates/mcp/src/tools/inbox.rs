//! The tools of the git inbox. Nothing that a model passes can make one send: only the user's own answer does.

use std::cell::Cell;

use baton_app::share::{InboxItem, InboxNews, ItemBrief, PackingOptions, Preview, SendRequest, SendSubject};
use baton_app::tools::HistoryCaller;
use baton_app::{App, AppError, ErrorCode, Language, Message, NoPrompts, Prompter};
use baton_os::shell::Shell;
use baton_session::Brief;
use baton_session::text::printable;
use serde::Serialize;

use super::{ID, OWN_SESSION, selector};
use crate::arguments::{Arguments, Shape, optional, required};
use crate::render::{Escaped, Sparse, answer, quoted};
use crate::tool::{Answer, Confirm, Effect, Run, Tool};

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
        fails_with: "INBOX_FAILED",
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
        fails_with: "SEND_FAILED",
    },
];

#[derive(Serialize)]
struct CheckResult {
    received: Vec<Sparse<InboxItem>>,
    waiting: Vec<Sparse<InboxItem>>,
    rejected: Vec<Sparse<InboxItem>>,
    held: usize,
    repeated: usize,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

/// An item's brief, between two trust notices.
#[derive(Serialize)]
struct ItemResult {
    notice: String,
    item: Escaped<Sparse<InboxItem>>,
    brief: Escaped<Brief>,
    closing_notice: String,
    whole_session: String,
    command_for_the_user: String,
}

#[derive(Serialize)]
struct SendResult<'a> {
    status: &'static str,
    preview: &'a str,
    command: Option<String>,
    next: Option<&'static str>,
}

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

fn check_inbox(caller: &HistoryCaller<'_>, arguments: &Arguments, _: Confirm<'_>) -> Answer {
    let app = &caller.app;
    arguments.text("id").map_or_else(|| check(app), |id| read(app, id)).map_err(for_the_user(app))
}

fn check(app: &App) -> Answer {
    let check = app.check_inbox(&NoPrompts)?;
    let (InboxNews { received, waiting, rejected, held, repeated, warnings, .. }, has_news) =
        (check.news(), check.has_news());
    let mut failures = check.acknowledge()?;
    if !has_news && let Some(failure) = failures.pop() {
        return Err(failure);
    }
    let [received, waiting, rejected] =
        [received, waiting, rejected].map(|items| items.into_iter().map(Sparse).collect());
    let errors = failures.iter().map(|failure| failure.to_text(app.language())).collect();
    let next = has_news.then_some(RESUME);
    let result = CheckResult { received, waiting, rejected, held, repeated, warnings, errors, next };
    if has_news { quoted(result) } else { answer(Escaped(result)) }
}

fn read(app: &App, id: &str) -> Answer {
    let ItemBrief { item, brief, notices: [notice, closing_notice] } =
        app.inbox_item_brief(id, &NoPrompts)?;
    answer(ItemResult {
        notice,
        closing_notice,
        whole_session: format!("baton inbox show {}", item.short_id),
        command_for_the_user: format!("baton resume {}", item.reference),
        item: Escaped(Sparse(item)),
        brief: Escaped(brief),
    })
}

fn send_handoff(caller: &HistoryCaller<'_>, arguments: &Arguments, confirm: Confirm<'_>) -> Answer {
    let (app, request) = (&caller.app, send_request(caller, arguments)?);
    let command =
        command_line(&request).ok_or_else(|| AppError::usage("an argument has a control character"))?;
    let plan = app.plan_send(request, &NoPrompts).map_err(for_the_user(app))?;
    let preview = &preview_text(&plan.preview(), app.language());
    let form = Form { confirm, preview, language: app.language(), answer: Cell::new(None) };
    let sent = app.run_send(plan, &form).and_then(|sent| {
        let status = if sent.report.queued { "queued" } else { "sent" };
        sent.acknowledge().map(|()| status)
    });
    let unsent = |status| SendResult { status, preview, command: Some(command), next: Some(ASK_THE_USER) };
    answer(Escaped(Sparse(match (sent, form.answer.get()) {
        (Ok(status), _) => SendResult { status, preview, command: None, next: None },
        (Err(error), Some(true)) => return Err(for_the_user(app)(error)),
        (Err(_), Some(false)) => unsent("declined"),
        (Err(_), None) => unsent("needs_confirmation"),
    })))
}

fn send_request(caller: &HistoryCaller<'_>, arguments: &Arguments) -> Result<SendRequest, AppError> {
    let note = arguments.text("note").map(str::to_owned);
    let (subject, packing) = match arguments.text("url") {
        Some(_) if note.is_some() || arguments.text("session_id").is_some() => {
            return Err(AppError::usage("a url goes alone, with no note or session_id"));
        }
        Some(url) => (SendSubject::ShareLink(url.to_owned()), PackingOptions::default()),
        None => {
            let session = caller.session(selector(arguments))?;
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
        Shell::USERS.join(["baton", "send"].into_iter().chain(words.iter().flatten().map(String::as_str)));
    Some(line).filter(|line| printable(line) == line.as_str())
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

/// The model passes such a failure on, so it keeps its hints and is in the user's language.
fn for_the_user(app: &App) -> impl FnOnce(AppError) -> AppError {
    move |error| AppError::new(ErrorCode::Failed, error.to_text(app.language()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size < 1_536, "{size} bytes");
    }
}
