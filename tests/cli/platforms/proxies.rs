use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use iroh_relay::server::{RelayConfig, Server, ServerConfig};

use super::checked;
use crate::link::{Machine, until};
use crate::support::TestEnv;

/// Speaks SOCKS 5 and HTTP. Whatever it is asked for, it connects to `server`, or hangs up if there is none.
struct Proxy {
    address: SocketAddr,
    /// Each as `PROTOCOL HOST:PORT`.
    asked: Receiver<String>,
}

impl Proxy {
    fn to(server: Option<SocketAddr>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let (address, (tell, asked)) = (listener.local_addr().unwrap(), mpsc::channel());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let tell = tell.clone();
                thread::spawn(move || {
                    drop(tell.send(Self::greet(&mut client)?));
                    let mut server = TcpStream::connect(server.ok_or(io::ErrorKind::NotConnected)?)?;
                    let (mut from, mut to) = (server.try_clone()?, client.try_clone()?);
                    thread::spawn(move || io::copy(&mut from, &mut to));
                    io::copy(&mut client, &mut server)
                });
            }
        });
        Self { address, asked }
    }

    fn greet(client: &mut TcpStream) -> io::Result<String> {
        let mut first = [0];
        client.peek(&mut first)?;
        if first != [5] {
            let lines = BufReader::with_capacity(1, &*client).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return Ok(format!("http {}", head[0].split(' ').nth(1).unwrap()));
        }
        let take = |length: u8| {
            let mut bytes = vec![0; length.into()];
            (&*client).read_exact(&mut bytes).map(|()| bytes)
        };
        take(take(2)?[1])?;
        (&*client).write_all(&[5, 0])?;
        let (name, port) = (take(take(5)?[4])?, take(2)?);
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        Ok(format!("socks {}:{}", String::from_utf8_lossy(&name), u16::from_be_bytes([port[0], port[1]])))
    }
}

#[test]
fn github_is_asked_through_the_proxy_that_the_variables_choose() {
    let (mut env, proxy) = (TestEnv::empty(), Proxy::to(None));
    env.vars.insert("BATON_GITHUB_API_URL", "https://hub.invalid/api/v3".into());
    env.vars.insert("GH_ENTERPRISE_TOKEN", "token".into());
    for (name, scheme, protocol) in [("all_proxy", "socks5h", "socks"), ("https_proxy", "http", "http")] {
        env.vars.insert(name, format!("{scheme}://al:secret@{}", proxy.address));
        let run = env.run("trust add gh:bob");
        assert_eq!(proxy.asked.try_iter().next(), Some(format!("{protocol} hub.invalid:443")), "{run}");
        assert_eq!(checked(&env, "proxy")["detail"], format!("{scheme}://{}", proxy.address));
    }
    env.vars.insert("https_proxy", "ftp://proxy".into());
    assert!(env.run("trust add gh:bob").stderr.contains("https_proxy is not the address of"));
    assert_eq!(checked(&env, "proxy")["ok"], false);
}

#[test]
fn hosts_link_by_a_relay_that_only_a_socks_proxy_can_reach() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let mut config = ServerConfig::default();
    config.relay = Some(RelayConfig::new((Ipv4Addr::LOCALHOST, 0)));
    let relay = runtime.block_on(Server::spawn(config)).unwrap();
    let proxy = Proxy::to(relay.http_addr());
    let [desk, laptop] = ["desk", "laptop"].map(|name| {
        let mut test = TestEnv::empty();
        test.vars.insert("ALL_PROXY", format!("socks5h://{}", proxy.address));
        let network = "mode = \"relay\"\nrelay = \"http://relay.invalid:3340/\"\nlisten = \"127.0.0.1:0\"\n";
        let mut machine = Machine::stopped(test, name, network);
        machine.start();
        machine
    });
    until("both have reached the relay", || relay.metrics().server.accepts.get() >= 2);
    desk.pair(&laptop, "--mine", "--mine");
    assert!(proxy.asked.try_iter().all(|asked| asked == "socks relay.invalid:3340"));
}
