//! Puts a real agent in a test's home, with a dummy key, a mock model, and no question to ask at its start.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::json;

use super::mock::MockModel;
use crate::support::TestEnv;

/// `program` is the agent's name in the folder that the script installs into. Returns baton's name for it.
pub fn agent(env: &mut TestEnv, model: &MockModel, program: &'static str) -> &'static str {
    let installed = installed();
    let (agent, bin) = (program.trim_end_matches(['1', '2']), env.home.join("bin"));
    if !bin.exists() {
        fs::create_dir(&bin).unwrap();
        symlink(installed.join("node"), bin.join("node")).unwrap();
    }
    symlink(installed.join(program), bin.join(agent)).unwrap();
    env.vars.remove("BATON_TEST_NOW");
    env.vars.insert("PATH", format!("{}:/usr/bin:/bin", bin.display()));
    let configure = match agent {
        "claude" => claude,
        "codex" => codex,
        "copilot" => copilot,
        "gemini" => gemini,
        "qwen" => qwen,
        "opencode" => opencode,
        _ => pi,
    };
    configure(env, &model.url);
    agent
}

fn installed() -> PathBuf {
    std::env::var_os("REAL_AGENTS").unwrap_or_else(|| panic!("run scripts/real-agents")).into()
}

fn set(env: &mut TestEnv, vars: &[(&'static str, &str)]) {
    env.vars.extend(vars.iter().map(|(name, value)| (*name, (*value).to_owned())));
}

fn claude(env: &mut TestEnv, url: &str) {
    set(env, &[("ANTHROPIC_API_KEY", "dummy"), ("ANTHROPIC_BASE_URL", url)]);
    set(env, &[("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("CLAUDE_CODE_MAX_RETRIES", "0")]);
    let state = json!({
        "hasCompletedOnboarding": true,
        "theme": "dark",
        "customApiKeyResponses": { "approved": ["dummy"], "rejected": [] },
        "projects": { env.project.to_str().unwrap(): { "hasTrustDialogAccepted": true } },
    });
    env.write(".claude.json", state.to_string());
}

fn codex(env: &mut TestEnv, url: &str) {
    set(env, &[("MOCK_KEY", "dummy")]);
    let config = format!(
        "model_provider = 'mock'\ncheck_for_update_on_startup = false\n\
         [features]\nplugins = false\ndaemon_updates = false\n[analytics]\nenabled = false\n\
         [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\nenv_key = 'MOCK_KEY'\nwire_api = 'responses'\n\
         [projects.'{}']\ntrust_level = 'trusted'\n",
        env.project.display()
    );
    env.write(".codex/config.toml", config);
}

fn copilot(env: &mut TestEnv, url: &str) {
    // It unpacks 235 MB at its first start.
    let cache = installed().join("../cache");
    set(
        env,
        &[
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_CACHE_HOME", cache.to_str().unwrap()),
        ],
    );
    set(env, &[("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1")), ("COPILOT_PROVIDER_API_KEY", "dummy")]);
    set(env, &[("COPILOT_MODEL", "claude-sonnet-4.5")]);
    env.write(".copilot/config.json", json!({ "trustedFolders": [env.project] }).to_string());
}

fn qwen(env: &mut TestEnv, url: &str) {
    set(
        env,
        &[
            ("OPENAI_BASE_URL", &format!("{url}/v1")),
            ("OPENAI_API_KEY", "dummy"),
            ("OPENAI_MODEL", "qwen3-vl-plus"),
        ],
    );
    let settings = json!({
        "security": { "auth": { "selectedType": "openai" } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false },
        "memory": { "enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false },
    });
    env.write(".qwen/settings.json", settings.to_string());
}

fn gemini(env: &mut TestEnv, url: &str) {
    set(env, &[("GEMINI_API_KEY", "dummy"), ("GOOGLE_GEMINI_BASE_URL", url)]);
    set(env, &[("GEMINI_CLI_TRUST_WORKSPACE", "true"), ("GEMINI_CLI_NO_RELAUNCH", "true")]);
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false },
    });
    env.write(".gemini/settings.json", settings.to_string());
}

fn pi(env: &mut TestEnv, url: &str) {
    set(env, &[("ANTHROPIC_API_KEY", "dummy"), ("PI_OFFLINE", "1")]);
    env.write(
        ".pi/agent/models.json",
        json!({ "providers": { "anthropic": { "baseUrl": url } } }).to_string(),
    );
}

fn opencode(env: &mut TestEnv, url: &str) {
    set(env, &[("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("OPENCODE_DISABLE_AUTOUPDATE", "1")]);
    let model = json!({ "limit": { "context": 200_000, "output": 8_000 }, "modalities": { "input": ["text", "image"], "output": ["text"] } });
    let options = json!({ "baseURL": format!("{url}/v1"), "apiKey": "dummy" });
    let provider =
        json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "model": model } });
    let config = json!({ "model": "mock/model", "provider": { "mock": provider } });
    env.write(".config/opencode/opencode.json", config.to_string());
    // Given any plugin, 1.x would wait for npm to install this.
    let package = json!({ "dependencies": { "@opencode-ai/plugin": "*" } });
    env.write(".config/opencode/package.json", package.to_string());
    env.write(".config/opencode/package-lock.json", json!({ "packages": { "": package } }).to_string());
    fs::create_dir(env.home.join(".config/opencode/node_modules")).unwrap();
}
