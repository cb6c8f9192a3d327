//! An iroh endpoint that contacts no outside service: no public relay, no address lookup, no fallback
//! name server and no port mapping.

use std::net::{SocketAddr, UdpSocket};
use std::ops::Range;
use std::time::Duration;

use baton_state::describe;
use iroh::dns::DnsResolver;
use iroh::endpoint::{BindOpts, QuicTransportConfig, VarInt, presets};
use iroh::{Endpoint, NetReportConfig, RelayMode};

use super::socks::SocksAdapter;
use crate::host::random;
use crate::listen_plan::ListenPlan;
use crate::trust::Trust;
use crate::wire::{self, MAX_FRAME};

/// Below the ports that systems hand out by themselves.
const PORTS: Range<u16> = 20_000..32_000;
/// The sockets of the endpoint before this one may take a moment to close.
const BIND_TRIES: u32 = 20;
const BIND_PAUSE: Duration = Duration::from_millis(50);
/// How long a silent link lasts. Each side sends something every five seconds.
const IDLE_MILLISECONDS: u32 = 20_000;
/// With less, the two ends of a fast path take turns to wait for each other.
const STREAM_WINDOW: u32 = 16 << 20;
/// Several streams' worth, so that a file leaves room for messages.
const SEND_WINDOW: u64 = 64 << 20;

pub(super) async fn bind(plan: &ListenPlan, trust: &Trust) -> Result<Endpoint, String> {
    let file = trust.env.state_dir().join("host.port");
    let remembered = std::fs::read_to_string(&file).ok().and_then(|text| text.trim().parse().ok());
    let is_taken = |port: u16| {
        let in_use = |address| {
            UdpSocket::bind((address, port)).is_err_and(|it| it.kind() == std::io::ErrorKind::AddrInUse)
        };
        plan.binds.iter().any(|bind| in_use(bind.address))
    };
    let wanted = plan.port.or(remembered);
    for _ in (0..BIND_TRIES).take_while(|_| wanted.is_some_and(is_taken)) {
        tokio::time::sleep(BIND_PAUSE).await;
    }
    let any = || PORTS.start + u16::from_le_bytes(random()) % PORTS.len() as u16;
    let mut candidates = remembered.into_iter().chain((0..BIND_TRIES).map(|_| any()));
    let port =
        plan.port.or_else(|| candidates.find(|port| !is_taken(*port))).ok_or("cannot find a free port")?;
    let endpoint = bind_to(plan, trust, port).await?;
    if plan.port.is_none() && remembered != Some(port) {
        // Other hosts look for this one where it was.
        let kept = baton_os::fs::replace(&file, format!("{port}\n").as_bytes());
        kept.map_err(|error| describe(&error))?;
    }
    Ok(endpoint)
}

async fn bind_to(plan: &ListenPlan, trust: &Trust, port: u16) -> Result<Endpoint, String> {
    // These are for a stranger. A trusted host is given more.
    let limits = QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(VarInt::from_u32(1))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .datagram_receive_buffer_size(None)
        .receive_window(VarInt::from_u32(MAX_FRAME as u32 / 4))
        .stream_receive_window(VarInt::from_u32(STREAM_WINDOW))
        .send_window(SEND_WINDOW)
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_MILLISECONDS).into()));
    let (mut probes, mut resolver) = (NetReportConfig::minimal(), DnsResolver::builder().disable_fallback());
    if plan.relay.is_some() {
        // Where UDP is blocked, only this finds the relay.
        probes.https_probes = true;
        resolver = resolver.with_system_defaults();
    }
    let mut builder = Endpoint::builder(presets::Minimal)
        .secret_key(trust.key.clone())
        .alpns(vec![wire::protocol(plan.mode)])
        .relay_mode(plan.relay.clone().map_or(RelayMode::Disabled, |url| RelayMode::custom([url])))
        .dns_resolver(resolver.build())
        .net_report_config(probes)
        .transport_config(limits.build())
        .clear_ip_transports();
    let mut adapter = None;
    if let Some(relay) = &plan.relay
        && let Some(mut proxy) = trust.env.proxy_for(relay).map_err(|error| error.to_string())?
    {
        if proxy.scheme().starts_with("socks") {
            let failed = |error| format!("cannot use the SOCKS proxy: {error}");
            let bound = SocksAdapter::bind(proxy, (**relay).clone()).await.map_err(failed)?;
            proxy = adapter.insert(bound).url().map_err(failed)?;
        }
        builder = builder.proxy_url(proxy);
    }
    // iroh takes no socket after the default one of its family.
    let mut binds = plan.binds.clone();
    binds.sort();
    let has_ipv4 = binds.iter().any(|bind| bind.address.is_ipv4() && !bind.address.is_loopback());
    for bind in &binds {
        let options = BindOpts::default()
            .set_prefix_len(bind.prefix)
            .set_is_default_route(bind.is_default_route)
            .set_is_required(bind.address.is_ipv4() || !has_ipv4);
        builder = builder
            .bind_addr_with_opts(SocketAddr::new(bind.address, port), options)
            .map_err(|it| it.to_string())?;
    }
    let endpoint = builder.bind().await.map_err(|error| {
        let all: Vec<String> =
            binds.iter().map(|bind| SocketAddr::new(bind.address, port).to_string()).collect();
        let cause =
            std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
        format!("cannot listen on {}: {}", all.join(", "), cause.map(ToString::to_string).unwrap_or_default())
    })?;
    if let Some(adapter) = adapter {
        tokio::spawn(endpoint.closed().run_until(adapter.serve()));
    }
    Ok(endpoint)
}
