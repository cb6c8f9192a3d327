//! What the daemon needs from a transport to other hosts, and what it offers through one.

use std::io;
use std::sync::Arc;

use baton_os::ipc;
use serde_json::Value;

use crate::protocol::DaemonRefusal;

/// Answers the streams that linked hosts open by its name.
pub trait Service: Send + Sync {
    fn name(&self) -> &'static str;

    /// Runs on a thread of its own. `host_id` is authenticated, and is a paired host or a team's member.
    /// The stream ends when the link breaks or the host is revoked.
    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()>;

    /// A link, a grant, a setting or a session's privacy may have changed. It must not block.
    fn wake(&self) {}
}

/// Hears of changes to links. It is also the service for live sessions, which every host has.
pub trait LinkObserver: Service {
    /// Hosts or their grants have changed. Once this returns, nothing is left of one that is not trusted.
    fn hosts_changed(&self);

    /// A host has said that it does not trust this one.
    fn distrusted_by(&self, host_id: &str);

    /// A link has been made.
    fn linked(&self, host_id: &str);
}

/// Copies between a socket and a stream to another host, in the background, until either ends.
pub type Splice = Box<dyn FnOnce(ipc::Stream) + Send>;

pub trait Transport: Send + Sync {
    /// Comes before all else, once this process is known to be the only daemon.
    fn start(self: Arc<Self>, daemon: Arc<dyn LinkObserver>);

    /// Just after the start, waits a moment for the first attempt to reach each host.
    fn await_first_attempts(&self) {}

    fn is_linked(&self, host_id: &str) -> bool;

    /// Whether the host's latest reply was that it does not trust this one.
    fn is_distrusted_by(&self, _host_id: &str) -> bool {
        false
    }

    /// Waits a few seconds for a link that is being made.
    fn open(&self, host_id: &str, service: &str) -> Result<Splice, DaemonRefusal>;

    /// Carries out a person's command, such as an invitation. The daemon does not look into it.
    fn control(&self, command: Value) -> Result<Value, DaemonRefusal>;

    /// See [`Service::wake`].
    fn wake_services(&self) {}

    /// Tells the linked hosts that this one is going.
    fn stop(&self);
}
