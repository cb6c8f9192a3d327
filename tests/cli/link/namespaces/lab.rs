//! A network that belongs to one test: a switch with no way out, and hosts on it.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use iroh_relay::server::{RelayConfig, Server, ServerConfig};
use serde_json::Value;

use crate::link::Machine;
use crate::support::TestEnv;

const INSIDE: &str = "BATON_TEST_ISOLATED";
const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
/// The switch's own address, where a test can run a relay.
pub const RELAY: &str = "198.51.100.1";
/// `sent` gathers where each packet goes that a host tries to send, before anything can drop it.
const RULES: &str = "table inet lab {
    set sent { type ipv4_addr . inet_service; flags dynamic; }
    set sent6 { type ipv6_addr . inet_service; flags dynamic; }
    chain trace {
        type filter hook output priority -400;
        meta l4proto { tcp, udp } add @sent { ip daddr . th dport }
        meta l4proto { tcp, udp } add @sent6 { ip6 daddr . th dport }
    }
    chain incoming { type filter hook input priority 0; }
    chain leaving { type nat hook postrouting priority 100; }
}";

/// Runs the calling test again in network and process namespaces of its own, and `test` only there.
pub fn isolated(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        shell(
            &[],
            &format!(
                "ip link set lo up; ip link add switch up type bridge; ip address add {RELAY}/24 dev switch"
            ),
        );
        return test();
    }
    let mut command = Command::new("unshare");
    command.env_clear().env("PATH", PATH).env(INSIDE, "1");
    command.envs(["REAL_AGENTS", "TMPDIR"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"));
    command.args([
        "--net",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
        "sh",
        "-c",
        "\"$@\" || exit",
        "sh",
    ]);
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact"]);
    let output = command.arg(std::thread::current().name().unwrap()).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}");
}

fn shell(wrapper: &[String], script: &str) -> String {
    assert!(std::env::var_os(INSIDE).is_some(), "the machine's own network is not the test's");
    let output = Command::new("env").args(wrapper).args(["sh", "-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A network namespace with one interface on the switch. Every address is routed there, so whatever a host
/// tries to send shows in its trace.
pub struct Host(Child);

impl Host {
    /// `address` has a prefix length.
    pub fn new(address: &str) -> Self {
        let mut holder = Command::new("unshare");
        holder.args(["--net", "sh", "-c", "echo; read _"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut host = Self(holder.spawn().unwrap());
        BufReader::new(host.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let pid = host.0.id();
        shell(
            &[],
            &format!(
                "ip link add port{pid} type veth peer name eth0 netns {pid}; ip link set port{pid} master switch up"
            ),
        );
        host.run(&format!("ip link set lo up; ip link set eth0 up; echo '{RULES}' | nft -f -"));
        host.move_to(address);
        host
    }

    /// What a command starts with, to run on this host.
    pub fn wrapper(&self) -> Vec<String> {
        let program =
            std::env::split_paths(PATH).map(|folder| folder.join("nsenter")).find(|path| path.exists());
        vec![program.unwrap().to_str().unwrap().to_owned(), format!("--net=/proc/{}/ns/net", self.0.id())]
    }

    pub fn run(&self, script: &str) -> String {
        shell(&self.wrapper(), script)
    }

    pub fn move_to(&self, address: &str) {
        self.run(&format!(
            "ip -4 address flush dev eth0; ip address add {address} dev eth0
             ip route replace default dev eth0; ip -6 route replace default dev eth0 || true"
        ));
    }

    /// `chain` is `incoming` or `leaving`. Its earlier rules go.
    pub fn set_rules(&self, chain: &str, rules: &[&str]) {
        let additions: String =
            rules.iter().map(|rule| format!("; add rule inet lab {chain} {rule}")).collect();
        self.run(&format!("nft 'flush chain inet lab {chain}{additions}'"));
    }

    /// Each address and port that it has sent TCP or UDP to, loopback included.
    pub fn trace(&self) -> BTreeSet<(String, u64)> {
        let listed: Value = serde_json::from_str(&self.run("nft -j list table inet lab")).unwrap();
        let sets =
            listed["nftables"].as_array().unwrap().iter().filter_map(|it| it["set"]["elem"].as_array());
        let pair =
            |it: &Value| (it["concat"][0].as_str().unwrap().to_owned(), it["concat"][1].as_u64().unwrap());
        sets.flatten().map(pair).collect()
    }

    pub fn has_sent_to(&self, address: &str) -> bool {
        self.trace().iter().any(|(to, _)| to == address)
    }

    /// The local address of each TCP and UDP socket.
    pub fn sockets(&self) -> Vec<String> {
        self.run("ss -Htuan").lines().map(|line| line.split_whitespace().nth(4).unwrap().to_owned()).collect()
    }

    /// A running daemon on this host. `network` is the rest of its `[network]` table.
    pub fn machine(&self, test: TestEnv, name: &str, network: &str) -> Machine {
        let mut machine = Machine::stopped(test, name, network);
        machine.wrapper = self.wrapper();
        machine.start();
        machine
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.0.stdin = None;
        self.0.wait().unwrap();
    }
}

/// iroh-relay's own server, on the switch. It ends when this is dropped.
pub struct Relay {
    pub url: String,
    _running: (Server, tokio::runtime::Runtime),
}

impl Relay {
    pub fn start() -> Self {
        shell(&[], "ip route add default dev switch");
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let mut config = ServerConfig::default();
        config.relay = Some(RelayConfig::new((RELAY.parse::<std::net::IpAddr>().unwrap(), 3340)));
        let server = runtime.block_on(Server::spawn(config)).unwrap();
        Self { url: format!("http://{RELAY}:3340/"), _running: (server, runtime) }
    }

    pub fn network(&self) -> String {
        format!("mode = \"relay\"\nrelay = \"{}\"\n", self.url)
    }
}
