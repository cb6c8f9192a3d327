//! Acknowledges the messages in a tool's answer once that answer has been written to the agent.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_live::Loan;
use rmcp::RoleServer;
use rmcp::model::{JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;

/// The answer to a call that was cancelled is never written, and its messages then wait again.
const MAX_LOAN: Duration = Duration::from_secs(5);

/// By the call that each is for.
#[derive(Clone, Default)]
pub struct Loans(Arc<Mutex<HashMap<RequestId, Loan>>>);

pub struct Acknowledging<T> {
    pub transport: T,
    pub loans: Loans,
}

impl Loans {
    pub fn keep(&self, call: RequestId, loan: Loan) {
        if let Ok(mut loans) = self.0.lock() {
            loans.insert(call.clone(), loan);
        }
        let loans = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(MAX_LOAN).await;
            loans.take(&call);
        });
    }

    fn take(&self, call: &RequestId) -> Option<Loan> {
        self.0.lock().ok()?.remove(call)
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Acknowledging<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let loan =
            if let JsonRpcMessage::Response(response) = &item { self.loans.take(&response.id) } else { None };
        let sent = self.transport.send(item);
        async move {
            sent.await?;
            if let Some(loan) = loan {
                // If the daemon cannot be told, the messages are given once more.
                drop(tokio::task::spawn_blocking(|| loan.acknowledge()).await);
            }
            Ok(())
        }
    }

    fn receive(&mut self) -> impl Future<Output = Option<RxJsonRpcMessage<RoleServer>>> + Send {
        self.transport.receive()
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.transport.close()
    }
}
