//! Finds hosts on the LAN by their ids. What it hears is only a hint of where to dial.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use baton_live::{log, with_causes};
use iroh::address_lookup::AddressLookup;
use iroh_mdns_address_lookup::{DiscoveryEvent, MdnsAddressLookup};
use n0_future::StreamExt;

use super::Station;

const SERVICE: &str = "baton";
const CADENCE: Duration = Duration::from_secs(3);
/// Of hosts that are not trusted, which may yet join the team.
const MAX_SIGHTINGS: usize = 1_024;

impl Station {
    /// iroh is not given this lookup, since it would dial whatever it heard, allowed or not.
    pub(super) async fn discover(self: Arc<Self>) {
        let builder = MdnsAddressLookup::builder().service_name(SERVICE).discovery_cadence(CADENCE);
        let mdns = match builder.build(self.endpoint.id()) {
            Ok(mdns) => mdns,
            Err(error) => return log(format_args!("cannot use mDNS: {}", with_causes(&error))),
        };
        let mut events = mdns.subscribe().await;
        mdns.publish(&self.addresses().into_iter().collect::<BTreeSet<SocketAddr>>().into());
        while let Some(event) = events.next().await {
            let DiscoveryEvent::Discovered { endpoint_info, .. } = event else { continue };
            let addresses: Vec<SocketAddr> = endpoint_info.ip_addrs().copied().collect();
            let id = endpoint_info.endpoint_id.to_string();
            let (peer, mut sightings) = (self.peer(&id), self.sightings.lock());
            if peer.is_some() || sightings.len() < MAX_SIGHTINGS {
                sightings.insert(id, self.plan.allowed(&addresses));
            }
            peer.iter().for_each(|peer| peer.wanted.notify_one());
        }
    }
}
