//! Every setting, in the order of the keys.

use std::net::SocketAddr;
use std::path::Path;

use super::Settings;
use super::spec::Kind::{self, *};
use super::spec::SettingSpec;
use crate::{DEFAULT_BUDGET, MAX_BUDGET};

/// Each entry is `"key": kind, default value => fn getter -> type;` under the description that users read.
/// The getter is generated from the entry, so it cannot ask for a key that does not exist.
macro_rules! settings {
    ($(
        $(#[doc = $doc:literal])+
        $key:literal: $kind:expr, default $default:expr $(=> $vis:vis fn $getter:ident -> $type:ty)?;
    )*) => {
        pub(super) const SPECS: &[SettingSpec] = &[$(SettingSpec {
            key: $key,
            description: concat!($($doc),+).trim_ascii(),
            kind: $kind,
            default: || $default.into(),
        }),*];

        impl Settings {
            $($(
                #[doc = concat!("The setting `", $key, "`.")]
                $vis fn $getter(&self) -> $type {
                    self.get($key)
                }
            )?)*
        }
    };
}

const NO_WORDS: Vec<String> = Vec::new();
const MESSAGE_COUNT: Kind = Count { max: 1_000_000 };

settings! {
    /// Copy sessions into baton's archive before their agent deletes them for their age.
    "archive.before_cleanup": Boolean, default false => pub fn archive_before_cleanup -> bool;
    /// Copy every new or changed session into baton's archive whenever baton looks at the history.
    "archive.enabled": Boolean, default false => pub fn archive_enabled -> bool;

    /// Extra arguments for that agent whenever baton starts it.
    "args.AGENT": Words, default NO_WORDS;

    /// Deliver messages to Claude Code as channel notifications from baton's MCP server.
    "claude.channel": Boolean, default false;

    /// The address of GitHub's API, which you change only to use a GitHub Enterprise server.
    "github.api_url": Url, default "https://api.github.com" => pub fn github_api_url -> &str;

    /// The name that people see on what you send them, in place of your login name.
    "identity.name": Text, default "" => pub fn identity_name -> Option<&str>;
    /// An SSH key of yours that signs your bundles, in place of the key that baton makes.
    "identity.ssh_key": FilePath, default "" => pub fn ssh_key -> Option<&Path>;

    /// Reject an inbox message that is more than this many days old when it arrives.
    "inbox.expire_days": Count { max: 36_500 }, default 365 => pub fn inbox_expire_days -> usize;
    /// Where each person's own inbox is: a repository name on GitHub, or a git URL with `{user}` in it.
    "inbox.personal": FileOnly(&Text), default "" => pub fn personal_inbox -> Option<&str>;
    /// The address of your own OpenCode share server, whose links baton then accepts.
    "inbox.share_origin": FileOnly(&Url), default "" => pub fn share_origin -> Option<&str>;
    /// The inbox that your team shares: `OWNER/REPO` on GitHub, a git URL, or the absolute path of a repository.
    "inbox.shared": FileOnly(&Text), default "" => pub fn shared_inbox -> Option<&str>;

    /// How many messages one session may send or publish in a minute, from the daemon's next start.
    "live.messages_per_minute": MESSAGE_COUNT, default 10 => pub fn messages_per_minute -> usize;
    /// How many messages agents may exchange in a row with no prompt from you, from the daemon's next start.
    "live.reply_depth": MESSAGE_COUNT, default 8 => pub fn reply_depth -> usize;

    /// The one address to listen on for other hosts, in place of every address that the mode allows;
    /// `0.0.0.0:PORT` fixes only the port, and port 0 fixes only the address.
    "network.listen": Address, default "" => pub fn network_listen -> Option<SocketAddr>;
    /// In `lan` mode, use mDNS to announce this host and to find linked hosts whose addresses have changed.
    "network.mdns": Boolean, default false => pub fn uses_mdns -> bool;
    /// How this host reaches other hosts: not at all, on the local network, over Tailscale or through a relay.
    "network.mode": OneOf(&["local", "lan", "tailscale", "relay"]), default "local"
        => pub fn network_mode -> &str;
    /// The name that this host gives to a host that it links with, in place of the machine's name.
    "network.name": Text, default "" => pub fn host_name -> Option<&str>;
    /// The address of the relay server that `relay` mode uses.
    "network.relay": Url, default "" => pub fn relay_url -> Option<&str>;
    /// Give your own hosts a copy of each recent task and its code, so that they can resume it while this one is off.
    "network.share_tasks": Boolean, default true => pub fn shares_tasks -> bool;

    /// The most tokens of a session that a handoff copies into another agent.
    "resume.budget": Count { max: MAX_BUDGET }, default DEFAULT_BUDGET as i64 => pub fn budget -> usize;

    /// Further folders with that agent's sessions, such as another account's `CLAUDE_CONFIG_DIR`.
    "roots.AGENT": Folders, default NO_WORDS;

    /// The agents that `baton run` may move a task to at a usage limit, best first.
    "run.then": Words, default NO_WORDS => pub fn run_then -> Vec<String>;

    /// Whether an agent may read the past sessions of only its own project, or of all your projects.
    "security.agent_history": FileOnly(&OneOf(&["project", "all"])), default "project"
        => pub(super) fn agent_history -> &str;
    /// Let agents run the commands that send data away or grant trust, which otherwise only you may run.
    "security.allow_in_agents": FileOnly(&Boolean), default false => pub fn allow_in_agents -> bool;

    /// Build a store entry from a session whenever its agent compacts or ends the session.
    "store.auto_build": Boolean, default false => pub fn store_auto_build -> bool;

    /// When to colour the output; `auto` colours it in a terminal unless `NO_COLOR` is set.
    "ui.color": OneOf(&["auto", "always", "never"]), default "auto" => pub(super) fn color_name -> &str;
    /// The language of the messages that are translated; `auto` follows your locale.
    "ui.language": OneOf(&["auto", "en", "zh", "zh-CN"]), default "auto"
        => pub(super) fn language_name -> &str;
    /// The command that shows long output, or `never`, or `auto` to use `$PAGER` and then `less`.
    "ui.pager": Text, default "auto" => pub fn pager -> &str;
}
