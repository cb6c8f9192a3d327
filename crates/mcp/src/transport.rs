//! MCP over stdin and stdout. rmcp's API moves quickly, so little else uses it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use baton_app::tools::AgentTools;
use baton_app::{AppError, ErrorCode};
use baton_live::protocol::Message;
use baton_session::frame::MCP_INSTRUCTIONS;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomNotification, DiscoverRequestMethod,
    DiscoverResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerConfig,
    ServerNotification,
};
use rmcp::service::{ElicitationMode, RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit, SetOnce};

use crate::acknowledging::{Acknowledging, Loans};
use crate::failure::Failure;
use crate::render::Sparse;
use crate::tool::Run;
use crate::tools;

/// So many history calls run at once, since each may hold a session's outline. Others wait their turn.
const READERS: usize = 4;
/// One request, as a line of JSON. The rest of a longer one is read and dropped.
const MAX_LINE_BYTES: usize = 16 << 20;
const READER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a question waits for the user.
const QUESTION_TIMEOUT: Duration = Duration::from_mins(10);
/// For a handoff that is being written when the agent leaves.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

struct Handler {
    tools: Arc<AgentTools>,
    info: ServerConfig,
    readers: Semaphore,
    loans: Loans,
    /// Set once the channel has been started.
    channel: SetOnce<()>,
}

/// Returns when the agent closes stdin.
pub fn serve(tools: AgentTools) -> io::Result<()> {
    let mut info = json!({
        "protocolVersion": ProtocolVersion::V_2025_11_25,
        "capabilities": { "tools": {} },
        "serverInfo": { "name": "baton", "version": env!("CARGO_PKG_VERSION") },
        "instructions": MCP_INSTRUCTIONS,
    });
    if let Some(channel) = tools.channel() {
        info["capabilities"]["experimental"] = json!({ channel: {} });
    }
    let loans = Loans::default();
    let handler = Handler {
        loans: loans.clone(),
        tools: Arc::new(tools),
        info: serde_json::from_value(info)?,
        readers: Semaphore::new(READERS),
        channel: SetOnce::new(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let (input, output) = rmcp::transport::stdio();
        let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_LINE_BYTES);
        match handler.serve(Acknowledging { transport, loans }).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error.to_string())),
        }
    });
    runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
    served
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.info.clone()
    }

    /// Claude Code turns channels off on a connection that accepts this probe.
    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        Err(ErrorData::method_not_found::<DiscoverRequestMethod>())
    }

    async fn on_initialized(&self, context: rmcp::service::NotificationContext<RoleServer>) {
        let tools = Arc::clone(&self.tools);
        match self.tools.channel() {
            _ if self.channel.set(()).is_err() => {}
            Some(channel) => start_channel(tools, format!("notifications/{channel}"), context.peer),
            None => drop(std::thread::spawn(move || tools.forward_to_inbox())),
        }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        typed(json!({ "tools": crate::tool_definitions().collect::<Value>() }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::all().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None));
        };
        let _permit = match tool.run {
            Run::Live(_) | Run::Delivery(_) | Run::Inbox(_) => None,
            Run::History(_) => match reader_permit(&self.readers, READER_TIMEOUT).await {
                Ok(permit) => Some(permit),
                Err(busy) => return response(&Err(busy)),
            },
        };
        let (tools, meta) = (Arc::clone(&self.tools), context.meta.0.0);
        let (runtime, peer, cancellation) = (tokio::runtime::Handle::current(), context.peer, context.ct);
        let confirm = move |text: &str, question: &str| {
            runtime
                .block_on(elicit(&peer, text, question))
                .map(|is_yes| is_yes && !cancellation.is_cancelled())
        };
        let call = move || {
            let mut loan = None;
            (tool.call(&tools, &meta, request.arguments.unwrap_or_default(), &confirm, &mut loan), loan)
        };
        let called = tokio::task::spawn_blocking(call).await;
        let (answer, loan) =
            called.unwrap_or_else(|error| (Err(failure(ErrorCode::Internal, &error.to_string())), None));
        loan.into_iter().for_each(|loan| self.loans.keep(context.id.clone(), loan));
        response(&answer)
    }
}

async fn reader_permit(readers: &Semaphore, timeout: Duration) -> Result<SemaphorePermit<'_>, Failure> {
    let busy = || failure(ErrorCode::ResourceLimit, "too many history calls are running at once");
    tokio::time::timeout(timeout, readers.acquire()).await.ok().and_then(Result::ok).ok_or_else(busy)
}

/// Accepting the form is not enough, since a client may do that by itself: the user must tick its one box.
async fn elicit(peer: &Peer<RoleServer>, text: &str, question: &str) -> Option<bool> {
    if !peer.supported_elicitation_modes().contains(&ElicitationMode::Form) {
        return None;
    }
    let fields = json!({ "confirm": { "type": "boolean", "title": question, "default": false } });
    let schema = json!({ "type": "object", "properties": fields, "required": ["confirm"] });
    let form = typed(json!({ "mode": "form", "message": text, "requestedSchema": schema })).ok()?;
    let answer = json!(peer.create_elicitation_with_timeout(form, Some(QUESTION_TIMEOUT)).await.ok()?);
    Some(answer["action"] == "accept" && answer["content"]["confirm"] == true)
}

/// On a thread of its own, which ends with the process.
fn start_channel(tools: Arc<AgentTools>, method: String, peer: Peer<RoleServer>) {
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        tools.forward_messages(&|_, message| {
            let notification = CustomNotification::new(
                &method,
                serde_json::to_value(ChannelNotification::new(message)).ok(),
            );
            runtime
                .block_on(peer.send_notification(ServerNotification::CustomNotification(notification)))
                .is_ok()
        });
    });
}

#[derive(Serialize)]
struct ChannelNotification<'a> {
    content: String,
    meta: Sparse<ChannelMeta<'a>>,
}

/// The agent makes attributes of these, outside the frame, so they hold nothing that the sender wrote.
#[derive(Serialize)]
struct ChannelMeta<'a> {
    kind: &'static str,
    message_id: &'a str,
    session_id: Option<&'a str>,
    agent_type: Option<&'a str>,
}

impl<'a> ChannelNotification<'a> {
    fn new(message: &'a Message) -> Self {
        let (session_id, agent_type) = message.from.as_ref().map(|from| (&*from.id, &*from.agent)).unzip();
        let meta = ChannelMeta { kind: message.kind.name(), message_id: &message.id, session_id, agent_type };
        Self { content: message.framed(), meta: Sparse(meta) }
    }
}

fn failure(code: ErrorCode, message: &str) -> Failure {
    Failure::of(&AppError::new(code, message), "INTERNAL")
}

fn response(answer: &Result<Value, Failure>) -> Result<CallToolResponse, ErrorData> {
    let text = answer.as_ref().map_or_else(Failure::render, Value::to_string);
    let result = json!({ "content": [{ "type": "text", "text": text }], "isError": answer.is_err() });
    typed::<CallToolResult>(result).map(Into::into)
}

/// The wire format holds still, where rmcp's constructors do not.
fn typed<T: DeserializeOwned>(json: Value) -> Result<T, ErrorData> {
    serde_json::from_value(json).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fifth_history_call_is_refused_unless_a_turn_comes_free() {
        let readers = Semaphore::new(READERS);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let next = || runtime.block_on(reader_permit(&readers, Duration::ZERO));
        let mut running: Vec<_> = (0..4).map(|_| next().unwrap()).collect();
        let busy: Value = serde_json::from_str(&next().unwrap_err().render()).unwrap();
        assert_eq!(
            [&busy["error"]["code"], &busy["error"]["retryable"]],
            [&json!("RESOURCE_LIMIT"), &json!(true)]
        );
        running.pop();
        assert!(next().is_ok());
    }
}
