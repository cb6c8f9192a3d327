//! A home with a daemon of its own.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};

use baton_live::Client;
use baton_state::Env;
use serde_json::Value;
use wait4::Wait4;

use crate::Result;

pub struct Host {
    env: Env,
    baton: OsString,
    pub client: Client,
}

impl Host {
    pub fn new(folder: &Path, name: &str, port: u16) -> Result<Self> {
        let home = folder.join(name);
        let env = Env::isolated(&home).with_var("XDG_RUNTIME_DIR", &home);
        fs::create_dir_all(home.join(".config/baton"))?;
        let network = format!("[network]\nmode = 'lan'\nname = '{name}'\nlisten = '127.0.0.1:{port}'\n");
        fs::write(env.config_file(), network + "[live]\nmessages_per_minute = 1000\n")?;
        let baton = std::env::var_os("BENCH_BATON").unwrap_or_else(|| env!("CARGO_BIN_EXE_baton").into());
        Ok(Self { client: Client::if_running(&env), env, baton })
    }

    pub fn start(&self, arguments: &[&str]) -> Result<Child> {
        let mut command = self.env.command_in(&self.baton, self.env.home());
        Ok(command.arg("--json").args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<(Value, u64)> {
        finish(self.start(arguments)?)
    }

    /// The most bytes that have been resident.
    pub fn daemon_peak(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.client.health()?.pid))?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no resident size")?;
        Ok(size.trim_end_matches("kB").trim().parse::<u64>()? << 10)
    }
}

/// A command's result, and the most bytes that it had resident.
pub fn finish(mut child: Child) -> Result<(Value, u64)> {
    let result = serde_json::from_reader(child.stdout.take().ok_or("no output")?);
    let ended = child.wait4()?;
    if ended.status.success() { Ok((result?, ended.rusage.maxrss)) } else { Err("a command failed".into()) }
}
