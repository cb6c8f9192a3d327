//! iroh reaches a relay through an HTTP proxy only. For a SOCKS proxy, this stands in as one, on loopback.
//!
//! It connects to the relay whatever it is asked for, so it is of no use to another user of this machine.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_socks::TargetAddr;
use tokio_socks::tcp::{Socks4Stream, Socks5Stream};
use url::Url;

const DEFAULT_PORT: u16 = 1080;
const MAX_HEAD_BYTES: u64 = 16 << 10;
const MAX_CONNECTIONS: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(20);

pub(super) struct SocksAdapter {
    listener: TcpListener,
    proxy: Url,
    relay: Url,
}

impl SocksAdapter {
    pub async fn bind(proxy: Url, relay: Url) -> io::Result<Self> {
        Ok(Self { listener: TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, proxy, relay })
    }

    /// The HTTP proxy to give to iroh.
    pub fn url(&self) -> io::Result<Url> {
        format!("http://{}", self.listener.local_addr()?).parse().map_err(io::Error::other)
    }

    /// Its connections end when this is dropped.
    pub async fn serve(self) {
        let mut connections = JoinSet::new();
        loop {
            let Ok((client, _)) = self.listener.accept().await else {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let (proxy, relay) = (self.proxy.clone(), self.relay.clone());
            if connections.len() < MAX_CONNECTIONS {
                connections.spawn(async move {
                    if let Err(error) = pass_on(client, &proxy, &relay).await {
                        tracing::debug!("a connection through the SOCKS proxy ended: {error}");
                    }
                });
            }
        }
    }
}

/// A request for a tunnel is answered here. Any other, as iroh makes to a relay with no TLS, goes to the relay.
async fn pass_on(client: TcpStream, proxy: &Url, relay: &Url) -> io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), Vec::new());
    let mut start = (&mut client).take(MAX_HEAD_BYTES);
    while !head.ends_with(b"\r\n\r\n") {
        if timeout(TIMEOUT, start.read_until(b'\n', &mut head)).await?? == 0 {
            return Ok(());
        }
    }
    let mut server = timeout(TIMEOUT, connect(proxy, relay)).await??;
    match head.starts_with(b"CONNECT ") {
        true => client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?,
        false => server.write_all(&head).await?,
    }
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

async fn connect(proxy: &Url, relay: &Url) -> io::Result<TcpStream> {
    let host = |url: &Url| url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let socket = TcpStream::connect((host(proxy), proxy.port().unwrap_or(DEFAULT_PORT))).await?;
    let (name, port) = (host(relay), relay.port_or_known_default().unwrap_or_default());
    // The last letter of `socks4a` and `socks5h` asks the proxy to look the name up.
    let target = match relay.domain().is_some() && proxy.scheme().ends_with(['a', 'h']) {
        true => TargetAddr::Domain(name.into(), port),
        false => {
            let address = lookup_host((name, port)).await?.min_by_key(SocketAddr::is_ipv6);
            TargetAddr::Ip(address.ok_or(io::ErrorKind::NotFound)?)
        }
    };
    let [user, password] = [proxy.username(), proxy.password().unwrap_or_default()]
        .map(|it| percent_decode_str(it).decode_utf8_lossy());
    let connected = match (proxy.scheme().starts_with("socks4"), user.is_empty()) {
        (true, true) => Socks4Stream::connect_with_socket(socket, target).await.map(Socks4Stream::into_inner),
        (true, false) => Socks4Stream::connect_with_userid_and_socket(socket, target, &user)
            .await
            .map(Socks4Stream::into_inner),
        (false, true) => {
            Socks5Stream::connect_with_socket(socket, target).await.map(Socks5Stream::into_inner)
        }
        (false, false) => Socks5Stream::connect_with_password_and_socket(socket, target, &user, &password)
            .await
            .map(Socks5Stream::into_inner),
    };
    connected.map_err(io::Error::other)
}
