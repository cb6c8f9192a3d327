//! Finds hosts on the LAN by their ids. What it hears is only a hint of where to dial.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use baton_state::describe;
use iroh::address_lookup::AddressLookup;
use iroh_mdns_address_lookup::{DiscoveryEvent, MdnsAddressLookup};
use n0_future::StreamExt;

use super::Endpoint;

const SERVICE: &str = "baton";
const CADENCE: Duration = Duration::from_secs(3);
/// The most untrusted hosts whose addresses are kept, since they may yet join the team.
const MAX_DISCOVERED: usize = 1_024;

impl Endpoint {
    /// iroh is not given this lookup, since it would dial whatever it heard, allowed or not.
    pub(super) async fn discover(self: Arc<Self>) {
        let builder = MdnsAddressLookup::builder().service_name(SERVICE).discovery_cadence(CADENCE);
        let mdns = match builder.build(self.quic.id()) {
            Ok(mdns) => mdns,
            Err(error) => return tracing::warn!("cannot use mDNS: {}", describe(&error)),
        };
        let mut events = mdns.subscribe().await;
        mdns.publish(&self.addresses().into_iter().collect::<BTreeSet<SocketAddr>>().into());
        while let Some(event) = events.next().await {
            let DiscoveryEvent::Discovered { endpoint_info, .. } = event else { continue };
            let addresses: Vec<SocketAddr> = endpoint_info.ip_addrs().copied().collect();
            let id = endpoint_info.endpoint_id.to_string();
            let (link, mut discovered) = (self.link(&id), self.discovered.lock());
            if link.is_some() || discovered.len() < MAX_DISCOVERED {
                discovered.insert(id, self.plan.allowed(&addresses));
            }
            link.iter().for_each(|link| link.wanted.notify_one());
        }
    }
}
