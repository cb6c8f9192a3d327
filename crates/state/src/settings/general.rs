//! The settings of reading, handing over and live sessions.

use std::path::Path;

use toml::Value;

use super::spec::{Shape, Spec};
use super::{Color, Settings};
use crate::{DEFAULT_BUDGET, MAX_BUDGET};

pub const SPECS: &[Spec] = &[
    Spec { key: "archive.before_cleanup", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "archive.enabled", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "args.claude", shape: Shape::Words, default: || Value::Array(Vec::new()) },
    Spec { key: "args.codex", shape: Shape::Words, default: || Value::Array(Vec::new()) },
    Spec { key: "args.gemini", shape: Shape::Words, default: || Value::Array(Vec::new()) },
    Spec { key: "args.opencode", shape: Shape::Words, default: || Value::Array(Vec::new()) },
    Spec { key: "args.pi", shape: Shape::Words, default: || Value::Array(Vec::new()) },
    Spec { key: "claude.channel", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "identity.name", shape: Shape::Text, default: || "".into() },
    Spec { key: "identity.ssh_key", shape: Shape::Path, default: || "".into() },
    Spec { key: "live.messages_per_minute", shape: Shape::Count { most: 1_000_000 }, default: || 10.into() },
    Spec { key: "live.reply_depth", shape: Shape::Count { most: 1_000_000 }, default: || 8.into() },
    Spec {
        key: "resume.budget",
        shape: Shape::Count { most: MAX_BUDGET },
        default: || Value::Integer(DEFAULT_BUDGET as i64),
    },
    Spec {
        key: "security.agent_history",
        shape: Shape::InFileOnly(&Shape::OneOf(&["project", "all"])),
        default: || "project".into(),
    },
    Spec {
        key: "security.allow_in_agents",
        shape: Shape::InFileOnly(&Shape::Boolean),
        default: || false.into(),
    },
    Spec { key: "store.auto_build", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "ui.color", shape: Shape::OneOf(&["auto", "always", "never"]), default: || "auto".into() },
    Spec { key: "ui.pager", shape: Shape::Text, default: || "auto".into() },
];

impl Settings {
    /// Whether commands that look at the history archive it first.
    pub fn archive_enabled(&self) -> bool {
        self.is_on("archive.enabled")
    }

    /// Whether the sessions that an agent would delete for their age are archived.
    pub fn archive_before_cleanup(&self) -> bool {
        self.is_on("archive.before_cleanup")
    }

    /// What this agent is started with, after the arguments that resume a session.
    pub fn arguments(&self, agent: &str) -> Vec<String> {
        let words = self.get(&format!("args.{agent}")).and_then(Value::as_array).into_iter().flatten();
        words.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// Whether messages reach this agent as notifications from its MCP server.
    pub fn uses_channel(&self, agent: &str) -> bool {
        self.is_on(&format!("{agent}.channel"))
    }

    /// The size of a hand-off, in tokens.
    pub fn budget(&self) -> usize {
        self.count("resume.budget")
    }

    /// How often one session can send or publish.
    pub fn messages_per_minute(&self) -> usize {
        self.count("live.messages_per_minute")
    }

    /// How many messages can follow each other with no word from a person.
    pub fn reply_depth(&self) -> usize {
        self.count("live.reply_depth")
    }

    /// The name on the user's card, if they chose one.
    pub fn identity_name(&self) -> Option<&str> {
        self.given("identity.name")
    }

    /// The SSH key to sign with, if the user named one. It may start with `~`.
    pub fn ssh_key(&self) -> Option<&Path> {
        self.given("identity.ssh_key").map(Path::new)
    }

    /// Whether an agent may read the history of projects other than its own.
    pub fn agents_read_all_projects(&self) -> bool {
        self.text("security.agent_history") == "all"
    }

    /// Whether an agent may run the commands that send data away or grant trust.
    pub fn allow_in_agents(&self) -> bool {
        self.is_on("security.allow_in_agents")
    }

    /// Whether a session is built into the store when it compacts or ends.
    pub fn store_auto_build(&self) -> bool {
        self.is_on("store.auto_build")
    }

    pub fn color(&self) -> Color {
        match self.text("ui.color") {
            "always" => Color::Always,
            "never" => Color::Never,
            _ => Color::Auto,
        }
    }

    /// A command, `auto` or `never`.
    pub fn pager(&self) -> &str {
        self.text("ui.pager")
    }
}
