//! The programs and variables that baton relies on, and how it was installed itself.

use std::path::Path;

use baton_agents::install::Launch;
use baton_git::Version;
use baton_os::fs::RealPath;
use baton_state::Env;

use super::Check;
use crate::Describe;

pub(super) fn check(env: &Env, launch: &Launch) -> Vec<Check> {
    [version(Path::new(&launch.program)), git(env)].into_iter().chain(proxy(env)).collect()
}

fn version(program: &Path) -> Check {
    let real = program.real_path().unwrap_or_else(|_| program.to_owned());
    let is_below = |name: &str| real.iter().any(|folder| folder == name);
    let is_cargos = real.ancestors().nth(2).is_some_and(|root| root.join(".crates.toml").exists());
    let upgrade = match () {
        () if is_below("_npx") => {
            let problem = "npx runs baton from a cache, where the agents would lose it";
            return Check::note(
                "version",
                format!("{problem}; install it with `npm install -g agent-baton`"),
            );
        }
        () if is_below("node_modules") => "run `npm install -g agent-baton@latest`",
        () if is_cargos => "repeat your `cargo install` or `cargo binstall`",
        () => "run the installer of the new release",
    };
    Check::ok("version", format!("{}; to upgrade, {upgrade}", env!("CARGO_PKG_VERSION")))
}

fn git(env: &Env) -> Check {
    match Version::require(env) {
        Ok(version) => Check::ok("git", format!("version {version}")),
        Err(baton_git::Error::NoGit) => {
            Check::note("git", "not installed, so bundles carry no code and there is no inbox")
        }
        Err(error) => {
            Check::fault("git", error.describe(), format!("install git {} or later", Version::OLDEST))
        }
    }
}

/// Its address is shown without the password that it may hold.
fn proxy(env: &Env) -> Option<Check> {
    match env.proxy(false).and_then(|plain| Ok(env.proxy(true)?.or(plain))) {
        Ok(proxy) => proxy.map(|url| {
            Check::ok(
                "proxy",
                format!("{}://{}", url.scheme(), url.authority().rsplit('@').next().unwrap_or_default()),
            )
        }),
        Err(error) => Some(Check::fault("proxy", error.describe(), "correct or unset that variable")),
    }
}
