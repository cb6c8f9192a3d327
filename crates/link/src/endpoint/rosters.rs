//! Passing the team's roster on to the members that are linked.

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::Connection;
use tokio::time::{sleep, timeout};

use super::Endpoint;
use super::links::close;

/// How long a roster that another host brought is held, since its author usually tells everyone itself.
const GOSSIP_PAUSE: Duration = Duration::from_secs(3);
/// How long a person waits for the team to be told.
const SEND_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a change to the roster waits for members that are not linked.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(3);

impl Endpoint {
    /// Gives the roster to each linked member, and waits a little for them to take it.
    pub fn publish_roster(self: &Arc<Self>) {
        // Whoever is slower gets it all the same.
        drop(self.runtime.block_on(async { timeout(SEND_TIMEOUT, self.send_rosters()).await }));
    }

    /// Takes in the rosters of the members that can be reached. Returns whether there was any.
    pub fn catch_up(self: &Arc<Self>, members: &[String]) -> bool {
        let host_links: Vec<_> = members.iter().filter_map(|id| self.link(id)).collect();
        self.runtime.block_on(async {
            let linking = host_links.iter().map(|link| async {
                link.wanted.notify_one();
                drop(link.connections.subscribe().wait_for(|connections| !connections.is_empty()).await);
            });
            drop(timeout(CATCH_UP_TIMEOUT, n0_future::join_all(linking)).await);
            drop(timeout(SEND_TIMEOUT, self.send_rosters()).await);
        });
        // A member that has left since says so without a link.
        host_links.iter().any(|link| link.connection().is_some() || self.link(&link.id).is_none())
    }

    pub(super) async fn pass_on_rosters(self: Arc<Self>) {
        loop {
            self.team_changed.notified().await;
            sleep(GOSSIP_PAUSE).await;
            drop(timeout(SEND_TIMEOUT, self.send_rosters()).await);
        }
    }

    pub(super) async fn send_rosters(self: &Arc<Self>) {
        let connections: Vec<Connection> =
            self.host_links.lock().values().filter_map(|link| link.connection()).collect();
        let send = |connection: Connection| {
            let (endpoint, id) = (self.clone(), connection.remote_id().to_string());
            self.spawn(async move {
                let hello = endpoint.run_blocking(move |endpoint| endpoint.hello_for(&id, None)).await;
                // The next link begins with the roster, so a host cannot stay linked without it.
                if let Some(hello) = hello.ok().filter(|hello| hello.roster.is_some())
                    && endpoint.exchange(&connection, hello).await.is_err()
                {
                    close(&connection);
                }
            })
        };
        n0_future::join_all(connections.into_iter().map(send)).await;
    }
}
