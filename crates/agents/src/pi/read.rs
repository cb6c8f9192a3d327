use baton_session::{Image, NoticeKind, Outcome, ToolResult};
use serde::{Deserialize, Serialize};

use crate::json::Json;
use crate::read::piece::{content, stamped, take_exit_code, texts};
use crate::read::tree::{Parent, Role, Tree};
use crate::read::{Fold, Log, Piece};

pub(super) const EXIT_PHRASE: &str = "Command exited with code ";
/// Of the messages that baton writes.
pub(super) const CUSTOM_TYPE: &str = "baton";

pub(super) fn entry(entry: Json<'_>) -> Vec<Piece> {
    let message = entry.get("message");
    let pieces = match (entry.text("type"), message.text("role")) {
        ("compaction", _) => vec![Piece::compaction(entry.text("summary"))],
        ("custom_message", _) => user_side(entry, Some(NoticeKind::Message)),
        ("message", "custom" | "hookMessage") => user_side(message, Some(NoticeKind::Message)),
        ("message", "user") => user_side(message, None),
        ("message", "assistant") => assistant(message),
        ("message", "toolResult") => vec![result(message)],
        // The user kept a `!!` command from the model on purpose.
        ("message", "bashExecution") if !message.flag("excludeFromContext") => {
            let status =
                message.int("exitCode").map(|code| format!("Exit code: {code}\n")).unwrap_or_default();
            let text = format!("$ {}\n{status}{}", message.text("command"), message.text("output"));
            vec![Piece::notice(NoticeKind::Shell, text.trim_end())]
        }
        _ => Vec::new(),
    };
    stamped(pieces, entry.time("timestamp"))
}

fn user_side(message: Json<'_>, notice: Option<NoticeKind>) -> Vec<Piece> {
    let blocks = message.get("content");
    let (texts, images): (_, Vec<_>) = (texts(blocks), blocks.items().filter_map(image).collect());
    let note = Piece::note(&texts, &images).filter(|_| message.text("customType") == CUSTOM_TYPE);
    note.map_or_else(|| Piece::user_side(&texts, images, notice), |note| vec![note])
}

fn assistant(message: Json<'_>) -> Vec<Piece> {
    let piece = |block: Json<'_>| match block.text("type") {
        "thinking" => Piece::reasoning(block.text("thinking")),
        "toolCall" => Some(Piece::call(block.text("id"), block.text("name"), block.get("arguments"), None)),
        _ => Piece::reply(block.as_str().unwrap_or(block.text("text"))),
    };
    let error = |default: &str| message.string("errorMessage").unwrap_or_else(|| default.to_owned());
    let ending = match message.text("stopReason") {
        "aborted" => Some(Piece::notice(NoticeKind::Interrupted, error("Aborted"))),
        "error" => Some(Piece::failure(&error("The request failed"), false)),
        _ => None,
    };
    message.get("content").one_or_many().filter_map(piece).chain(ending).collect()
}

fn result(message: Json<'_>) -> Piece {
    let mut content = content(message.get("content"), image);
    let is_error = message.flag("isError");
    let exit_code = is_error.then(|| take_exit_code(&mut content.text, EXIT_PHRASE)).flatten();
    let was_aborted =
        is_error && ["Command aborted", "Operation aborted"].iter().any(|end| content.text.ends_with(end));
    let mut result = ToolResult::new(content, is_error, exit_code);
    if was_aborted {
        result.outcome = Outcome::Interrupted;
    }
    Piece::result(message.text("toolCallId"), result)
}

fn image(block: Json<'_>) -> Option<Image> {
    block.image("mimeType", "data")
}

/// The live branch is the parent chain of the last entry.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Branches(Tree);

impl Fold for Branches {
    fn record(&mut self, entry: Json<'_>, pieces: Vec<Piece>, log: &mut Log<'_>) {
        let header = log.header();
        header.saw_time(entry.time("timestamp"));
        match entry.text("type") {
            "session" => {
                (header.id, header.cwd) = (entry.string("id"), entry.string("cwd"));
                return;
            }
            "session_info" => header.title = entry.string("name"),
            _ => {}
        }
        let parent = match entry.get("parentId").as_str() {
            Some(id) => Parent::named(id),
            None if entry.has("parentId") => Parent::None,
            None => Parent::Previous,
        };
        let first = log.next_id();
        log.add_all(pieces);
        self.0.push(entry.get("id").as_str(), parent, Role::Turn, first..log.next_id());
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        self.0.settle(log);
    }
}
