//! For an agent that has no hooks: one TypeScript file, made of `bridge.ts` and the agent's own part.

use serde_json::{Map, Value, json};

use crate::Agent;

const BRIDGE: &str = include_str!("bridge.ts");
/// The line of the bridge that says how to start baton.
const LAUNCH: &str = "declare const BATON: Launch;";
const IMPORT_END: &str = "from \"../live/bridge.ts\";";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plugin {
    /// Below the agent's configuration folder.
    pub path: &'static str,
    pub text: String,
}

#[derive(Clone, Copy)]
pub(crate) struct PluginSource {
    pub path: &'static str,
    pub text: &'static str,
}

impl Agent {
    /// `baton` is the program and its leading arguments. It is started with `variables` added.
    pub(crate) fn plugin(self, baton: &[String], variables: &[(String, String)]) -> Option<Plugin> {
        let PluginSource { path, text } = self.0.plugin()?;
        let variables: Map<_, _> =
            variables.iter().map(|(name, value)| (name.clone(), Value::from(value.as_str()))).collect();
        let launch = json!({ "command": baton, "variables": variables, "agent": self.name() });
        // An agent may take every export for a plugin.
        let bridge = BRIDGE.replace("\nexport ", "\n");
        let bridge = bridge.replacen(LAUNCH, &format!("const BATON: Launch = {launch};"), 1);
        let own: Vec<&str> = text.lines().filter(|line| !line.ends_with(IMPORT_END)).collect();
        Some(Plugin { path, text: format!("{bridge}\n{}\n", own.join("\n")) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_stands_alone_and_holds_its_paths_as_text() {
        let variables = [("XDG_STATE_HOME".to_owned(), "/a\nexport b".to_owned())];
        let plugins = Agent::ALL.iter().filter_map(|agent| agent.plugin(&["/my \"baton".into()], &variables));
        let texts: Vec<String> = plugins.map(|plugin| plugin.text).collect();
        assert_eq!(texts.len(), 2);
        for text in texts {
            assert!(text.contains(r#"["/my \"baton"],"variables":{"XDG_STATE_HOME":"/a\nexport b"}"#));
            assert!(!text.contains("bridge.ts\"") && !text.contains(LAUNCH));
            assert_eq!(text.matches("\nexport ").count(), 1);
        }
    }
}
