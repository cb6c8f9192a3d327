//! OpenCode loads `run.ts` as a plugin for this one start. 2.x gets a server of its own, which ends with its window.

use baton_state::Env;
use serde_json::{Value, json};

use super::{AGENT, OpenCode, Version, import};
use crate::Error;
use crate::read::side_file;
use crate::run::{Flags, Invocation, PluginReports, Runner, Start};

const FLAGS: Flags = Flags {
    switches: "--auto --mdns --mini --no-replay --print-logs --pure --standalone",
    lists: "--cors",
    first_only: "-c --continue -s --session --fork --prompt --title -f --file",
};
/// Settings on top of those in OpenCode's files.
const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";

impl Runner for OpenCode {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        let version = import::version(env.command(AGENT.program(env)?).arg("--version"))?;
        // 1.x ignores `--prompt` when it resumes a session.
        let for_plugin = start.typed_prompt().filter(|_| version == Version::One && start.session.is_some());
        let prompt =
            start.typed_prompt().filter(|_| for_plugin.is_none()).map(|text| format!("--prompt={text}"));
        let plugin = start.folder.join("baton-run");
        let reports =
            PluginReports::install(start, &plugin.join("index.ts"), include_str!("run.ts"), for_plugin)?;

        let mut after = start.session.map(|id| vec!["--session", id]).unwrap_or_default();
        let needs_server = version == Version::Two && !start.has_flag(&["--standalone", "--server"]);
        after.extend(needs_server.then_some("--standalone").into_iter().chain(prompt.as_deref()));
        let arguments = start.between(&Vec::from_iter(start.is_headless.then_some("run")), &after);

        let mut config =
            side_file::parse(env.var(CONFIG).unwrap_or_default()).as_object().cloned().unwrap_or_default();
        let mut plugins = config.get("plugin").and_then(Value::as_array).cloned().unwrap_or_default();
        plugins.push(json!(plugin.to_string_lossy()));
        config.insert("plugin".to_owned(), plugins.into());
        let warning =
            "baton cannot see when OpenCode meets its limit, because it runs without baton's plugin";
        Ok(Invocation {
            variables: vec![(CONFIG, Value::from(config).to_string().into())],
            warning: start.has_flag(&["--pure", "--server"]).then(|| warning.to_owned()),
            ..Invocation::new(arguments, reports)
        })
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}
