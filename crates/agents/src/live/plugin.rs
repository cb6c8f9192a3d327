//! The files of baton's plugin for an agent. Each stands alone, so one that imports `bridge.ts` gets its text.

use serde_json::{Map, Value, json};

use crate::Agent;

const BRIDGE: &str = include_str!("bridge.ts");
/// The line that says how to start baton.
const LAUNCH: &str = "declare const BATON: Launch;";

#[derive(Clone, Copy)]
pub(crate) struct PluginFile {
    /// Below the agent's configuration folder.
    pub path: &'static str,
    pub source: &'static str,
}

impl PluginFile {
    /// `baton` is the program and its leading arguments. It is started with `variables` added.
    pub fn text(&self, agent: Agent, baton: &[String], variables: &[(String, String)]) -> String {
        let variables: Map<_, _> =
            variables.iter().map(|(name, value)| (name.clone(), Value::from(value.as_str()))).collect();
        let launch = json!({ "command": baton, "variables": variables, "agent": agent.name() });
        let text = standalone(self.source, "../live/bridge.ts", BRIDGE);
        text.replacen(LAUNCH, &format!("const BATON: Launch = {launch};"), 1)
    }
}

/// `source` with the text of `module` in the place of the line that imports it from `path`.
pub(crate) fn standalone(source: &str, path: &str, module: &str) -> String {
    // An agent may take every export for a plugin.
    let inline = |line: &str| match line.ends_with(&format!("from \"{path}\";")) {
        true => module.replace("\nexport ", "\n"),
        false => format!("{line}\n"),
    };
    source.lines().map(inline).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_stands_alone_and_holds_its_paths_as_text() {
        let variables = [("XDG_STATE_HOME".to_owned(), "/a\nexport b".to_owned())];
        let files =
            Agent::ALL.iter().flat_map(|agent| agent.messenger().plugin().iter().map(|file| (*agent, file)));
        let scripts = files.filter(|(_, file)| file.path.ends_with(".ts"));
        let texts: Vec<String> =
            scripts.map(|(agent, file)| file.text(agent, &["/my \"baton".into()], &variables)).collect();
        assert_eq!(texts.len(), 4);
        for text in texts {
            assert!(text.contains(r#"["/my \"baton"],"variables":{"XDG_STATE_HOME":"/a\nexport b"}"#));
            assert!(!text.contains("bridge.ts\"") && !text.contains(LAUNCH));
            assert_eq!(text.matches("\nexport ").count(), 1);
        }
    }
}
