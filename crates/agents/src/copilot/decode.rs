use baton_session::{Body, Content, Image, NoticeKind, Outcome, ToolResult, frame};

use crate::read::item::{number_after, stamped};
use crate::read::json::Json;
use crate::read::{DecodedItem, Format, request, unknown};

/// The `source` of the messages that baton writes.
pub(super) const OWN_SOURCE: &str = "baton";
pub(super) const EXIT_PHRASE: &str = "with exit code ";

/// `own` is the format of the file, since VS Code writes the same events with tools of its own.
pub(crate) fn event(own: &dyn Format, event: Json<'_>) -> Vec<DecodedItem> {
    let data = event.get("data");
    let notice = |kind, text: &str| vec![DecodedItem::notice(kind, text.trim())];
    let items = match event.text("type") {
        "user.message" => user(data, event.has("agentId")),
        "assistant.message" => assistant(own, data),
        "assistant.reasoning" => Vec::from_iter(DecodedItem::reasoning(data.text("content"))),
        "tool.user_requested" => {
            notice(NoticeKind::Shell, &format!("$ {}", data.get("arguments").text("command")))
        }
        "tool.execution_complete" if data.flag("isUserRequested") => {
            let ToolResult { content, exit_code, .. } = result(data);
            let status = exit_code.map(|code| format!("Exit code: {code}\n")).unwrap_or_default();
            notice(NoticeKind::Shell, &format!("{status}{}", content.text))
        }
        "tool.execution_complete" => vec![DecodedItem::result(data.text("toolCallId"), result(data))],
        "permission.completed" => {
            Vec::from_iter(request::typed(data.get("result").text("feedback"), Vec::new()))
        }
        "session.compaction_complete" if data.flag("success") => {
            vec![DecodedItem::compaction(data.text("summaryContent"))]
        }
        // A prompt or a result has only the id of its image.
        "session.binary_asset" => Vec::from_iter(image(data).map(|image| {
            let content = Content { text: "An image".to_owned(), images: vec![image] };
            Body::Notice { notice: NoticeKind::Attachment, content }.into()
        })),
        "system.notification" => notice(NoticeKind::Message, data.text("content")),
        "abort" => notice(NoticeKind::Interrupted, "Aborted"),
        "session.error" => {
            vec![DecodedItem::failure(
                data.text("message"),
                matches!(data.text("errorType"), "rate_limit" | "quota"),
            )]
        }
        _ => Vec::new(),
    };
    stamped(items, event.time("timestamp"))
}

fn user(message: Json<'_>, is_to_subagent: bool) -> Vec<DecodedItem> {
    let texts = [message.text("content")];
    let images: Vec<Image> = message.get("attachments").items().filter_map(image).collect();
    let notice = match message.text("source") {
        OWN_SOURCE if let Some(note) = DecodedItem::note(&texts, &images) => return vec![note],
        source if source.starts_with("skill-") => return Vec::from_iter(request::command_text(texts[0])),
        _ if message.flag("isAutopilotContinuation") => Some(NoticeKind::Info),
        "" | "user" => None,
        _ if is_to_subagent => Some(NoticeKind::Task),
        _ => Some(NoticeKind::Message),
    };
    // Hooks are its only way to get a message, and their context follows what was typed.
    let added = message.text("transformedContent").split_once(texts[0]).map_or("", |(_, added)| added);
    DecodedItem::user_side(
        &texts.into_iter().chain(frame::direct_messages(added)).collect::<Vec<_>>(),
        images,
        notice,
    )
}

fn assistant(own: &dyn Format, message: Json<'_>) -> Vec<DecodedItem> {
    let call = |request: Json<'_>| {
        DecodedItem::encoded_call(
            own,
            request.text("toolCallId"),
            request.text("name"),
            request.get("arguments"),
        )
    };
    let said =
        [DecodedItem::reasoning(message.text("reasoningText")), DecodedItem::reply(message.text("content"))];
    said.into_iter().flatten().chain(message.get("toolRequests").items().map(call)).collect()
}

/// A command that fails is still a call that succeeded.
fn result(call: Json<'_>) -> ToolResult {
    let (output, error) = (call.get("result"), call.get("error"));
    if call.flag("success") && !output.exists() {
        return ToolResult::unrecorded();
    }
    let text = error.get("message").as_str().unwrap_or(output.text("content"));
    let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_status = last_line.starts_with('<') && last_line.ends_with('>');
    let stated = number_after(last_line, EXIT_PHRASE).filter(|_| is_status);
    let content = Content {
        text: if stated.is_some() { before } else { text }.to_owned(),
        images: output.get("binaryResultsForLlm").items().filter_map(image).collect(),
    };
    let result = ToolResult::new(
        content,
        !call.flag("success"),
        call.get("shellExecution").int("exitCode").or(stated),
    );
    let was_refused = matches!(error.text("code"), "rejected" | "denied");
    ToolResult { outcome: if was_refused { Outcome::Interrupted } else { result.outcome }, ..result }
}

fn image(attachment: Json<'_>) -> Option<Image> {
    attachment.image("mimeType", "data")
}

pub(crate) fn unknown_kinds(event: Json<'_>) -> Vec<String> {
    /// No event in these groups is conversation, other than those that are read.
    const GROUPS: [&str; 10] = [
        "hook.",
        "model.",
        "mcp.",
        "permission.",
        "skill.",
        "subagent.",
        "assistant.fusion_",
        "session.fusion_",
        "session.canvas.",
        "session.schedule_",
    ];
    const KINDS: &str = "abort user.message assistant.message assistant.reasoning assistant.turn_start \
        assistant.turn_end system.message system.notification tool.execution_start tool.execution_complete \
        tool.user_requested tool_search.activated external_tool.requested human_response.recorded session.start \
        session.resume session.shutdown session.error session.info session.warning session.binary_asset \
        session.compaction_start session.compaction_complete session.truncation session.context_changed \
        session.context_cleared session.model_change session.model_deselected session.mode_changed \
        session.mode_notice_delivered session.auto_mode_resolved session.autopilot_objective_changed \
        session.completion_receipt session.handoff session.permission_recovery session.permissions_changed \
        session.plan_changed session.remote_steerable_changed session.request_body_compression_disabled \
        session.session_limits_changed session.task_complete session.usage_checkpoint session.usage_record \
        session.workspace_file_changed";
    let kind = Some(event.text("type")).filter(|kind| !GROUPS.iter().any(|group| kind.starts_with(group)));
    unknown(kind, KINDS)
}
