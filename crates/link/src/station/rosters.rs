//! Passing the team's roster on to the members that are linked.

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::Connection;
use tokio::time::{sleep, timeout};

use super::Station;
use super::links::close;

/// How long a roster that another host brought is held, since its author usually tells everyone itself.
const GOSSIP_PAUSE: Duration = Duration::from_secs(3);
/// How long a person waits for the team to be told.
const TELLING: Duration = Duration::from_secs(3);

impl Station {
    /// Gives the roster to each linked member, and waits a little for them to take it.
    pub fn tell_team(self: &Arc<Self>) {
        // Whoever is slower gets it all the same.
        drop(self.runtime.block_on(async { timeout(TELLING, self.send_rosters()).await }));
    }

    pub(super) async fn pass_on_rosters(self: Arc<Self>) {
        loop {
            self.team_changed.notified().await;
            sleep(GOSSIP_PAUSE).await;
            drop(timeout(TELLING, self.send_rosters()).await);
        }
    }

    pub(super) async fn send_rosters(self: &Arc<Self>) {
        let connections: Vec<Connection> =
            self.peers.lock().values().filter_map(|peer| peer.connection()).collect();
        let send = |connection: Connection| {
            let (station, id) = (self.clone(), connection.remote_id().to_string());
            self.spawn(async move {
                let hello = station.aside(move |station| station.hello_for(&id, None)).await;
                // The next link begins with the roster, so a host cannot stay linked without it.
                if let Some(hello) = hello.ok().filter(|hello| hello.roster.is_some())
                    && station.exchange(&connection, hello).await.is_err()
                {
                    close(&connection);
                }
            })
        };
        n0_future::join_all(connections.into_iter().map(send)).await;
    }
}
