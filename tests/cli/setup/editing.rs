//! The user's files keep everything that is the user's.

use std::fs::{self, Permissions};
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;
use serde_json::json;

use super::{install_in, json_in, succeed, user_files};
use crate::support::{TestEnv, column};

const GEMINI: &str = "{\n\t// Mine.\n\t\"theme\": \"caf\\u00e9 \\/\",\n\t\"big\": 1.50e3,\n\t\"hooks\": {\n\t\t\"AfterTool\": [\n\t\t\t{ \"hooks\": [{ \"command\": \"other hook --agent gemini\" }] }\n\t\t]\n\t}\n}\n";
const CODEX: &str = "# Mine.\ntui.theme = 'a'\nmodel   = \"caf\\u00e9\" # why\ntui.bell = true\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n# About features.\n[features]\nplugins = false\n";
const OPENCODE: &str = "{\n  \"theme\": \"a\", /* mine */\n  \"mcp\": {\n    \"servers\": {\n      \"docs\": { \"type\": \"local\" },\n    },\n  },\n}\n";
const CLAUDE: &str = "{\n  \"history\": \"cut \\ud83d\",\n  \"theme\": \"dark\"\n}";
const FILES: [(&str, &str); 4] = [
    (".gemini/settings.json", GEMINI),
    (".codex/config.toml", CODEX),
    (".config/opencode/opencode.jsonc", OPENCODE),
    (".claude.json", CLAUDE),
];

#[test]
fn removal_gives_back_the_bytes_even_after_other_edits() {
    let spellings: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}")];
    for spell in spellings {
        let env = TestEnv::empty();
        FILES.iter().for_each(|(file, text)| env.write(file, spell(text)));
        succeed(&env, "setup --yes");
        for (file, text) in FILES {
            let edited = env.read(file);
            assert!(edited.contains("XDG_STATE_HOME"), "{edited}");
            let crlf = if spell(text).contains('\r') { edited.matches('\n').count() } else { 0 };
            assert_eq!(edited.matches("\r\n").count(), crlf, "{file}");
            env.write(file, edited.replace("theme", "style"));
        }
        succeed(&env, "setup --yes --remove");
        for (file, text) in FILES {
            assert_eq!(env.read(file), spell(text).replace("theme", "style"));
        }
    }
}

#[test]
fn a_file_that_nobody_touched_is_restored_whatever_its_layout() {
    let mut env = TestEnv::empty();
    env.write(".claude.json", r#"{"mcpServers":{},"a":[1,2]}"#);
    env.write(".codex/config.toml", "mcp_servers = { docs = { command = 'docs' } }");
    let before = user_files(&env);
    succeed(&env, "setup --yes");
    let link = install_in(&mut env, "moved");
    succeed(&env, "setup --yes");
    succeed(&env, "setup --yes --remove");
    fs::remove_file(link).unwrap();
    assert_eq!(user_files(&env), before);
}

#[test]
#[cfg(unix)]
fn links_and_modes_stay_and_the_old_file_is_backed_up() {
    let env = TestEnv::empty();
    let (link, real) = (env.home.join(".claude.json"), env.home.join("dotfiles/claude.json"));
    env.write("dotfiles/claude.json", "{ }");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", &link).unwrap();

    let done = env.json("setup --yes --agents claude");
    assert!(link.is_symlink() && json_in(&env, "dotfiles/claude.json")["mcpServers"]["baton"].is_object());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_to_string(done["backups"][0].as_str().unwrap()).unwrap(), "{ }");
}

#[test]
fn one_file_that_cannot_be_edited_stops_them_all() {
    let cases: [(&str, &[u8]); 11] = [
        (".gemini/settings.json", b"{\n\"a\": 1,\n}"),
        (".gemini/settings.json", b""),
        (".gemini/settings.json", b"[]"),
        (".gemini/settings.json", b"{\"a\": \"caf\xe9\"}"),
        (".gemini/settings.json", br#"{"hooks": {"AfterTool": {}}}"#),
        (".gemini/settings.json", br#"{"hooks": {}, "hooks": {}}"#),
        (".gemini/settings.json", br#"{"mcpServers": {"baton": {"command": "conductor"}}}"#),
        (".codex/hooks.json", b"// no comments here\n{}"),
        (".codex/config.toml", b"a = 1\n[b"),
        (".codex/config.toml", b"mcp_servers = []"),
        (".pi/agent/skills/baton/SKILL.md", b"My own."),
    ];
    let refusal = |(file, bytes)| {
        let env = TestEnv::empty();
        env.write(file, bytes);
        let before = env.files();
        let run = env.run("setup --yes --agents claude,codex,gemini,pi");
        assert_eq!((run.code, env.files()), (Some(1), before), "{run}");
        run.to_string()
    };
    assert_snapshot!(cases.map(refusal).concat());
}

#[test]
fn the_hint_for_batons_own_settings_does_not_suggest_leaving_an_agent_out() {
    let env = TestEnv::empty();
    let utf16: Vec<u8> =
        "\u{feff}[ui]\ncolor = 'never'\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    env.write(".config/baton/config.toml", utf16);
    let run = env.run("setup --yes --agents claude");
    assert!(run.code == Some(1) && run.stderr.ends_with("hint: save the file as UTF-8\n"), "{run}");

    env.write(".config/baton/config.toml", "[ui]\ncolor = 'never'\n");
    succeed(&env, "setup --yes --agents claude");
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let env = TestEnv::empty();
    env.write(".claude/settings.json", "{}");
    let mut permissions = env.home.join(".claude/settings.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(env.home.join(".claude/settings.json"), permissions).unwrap();
    assert!(env.run("setup --yes --agents claude").stderr.contains("settings.json: it is read-only"));
    assert_eq!(env.files().len(), 1);
}

#[test]
#[cfg(unix)]
fn a_moved_baton_updates_its_entries_and_keeps_the_users_fields() {
    let mut env = TestEnv::empty();
    env.vars.insert("OPENCODE_DB", "other.db".to_owned());
    succeed(&env, "setup --yes --agents gemini");
    let mut settings = json_in(&env, ".gemini/settings.json");
    let server = &mut settings["mcpServers"]["baton"];
    (server["trust"], server["env"]["MINE"]) = (json!(true), json!("1"));
    server["args"].as_array_mut().unwrap().push(json!("--no-pager"));
    settings["hooks"]["AfterTool"].as_array_mut().unwrap().push(json!({ "hooks": [{ "command": "mine" }] }));
    env.write(".gemini/settings.json", settings.to_string());

    env.vars.remove("OPENCODE_DB");
    let link = install_in(&mut env, "moved");
    succeed(&env, "setup --yes --agents gemini");
    settings["mcpServers"]["baton"]["env"].as_object_mut().unwrap().shift_remove("OPENCODE_DB");
    let expected = settings.to_string().replace("OPENCODE_DB=other.db ", "");
    let expected = regex::Regex::new(&format!("'?{}'?", regex::escape(super::BATON)))
        .unwrap()
        .replace_all(&expected, link.to_str().unwrap());
    assert_eq!(json_in(&env, ".gemini/settings.json").to_string(), expected);
}

#[test]
fn the_users_codex_hooks_keep_the_positions_that_they_are_trusted_by() {
    let env = TestEnv::empty();
    let group = |command| json!({ "hooks": [{ "type": "command", "command": command }] });
    env.write(".codex/hooks.json", json!({ "hooks": { "PostToolUse": [group("first")] } }).to_string());
    succeed(&env, "setup --yes --agents codex");
    let mut hooks = json_in(&env, ".codex/hooks.json");
    assert!(column(&hooks["hooks"]["PostToolUse"], "hooks/0/command")[1].ends_with("hook --agent codex"));
    hooks["hooks"]["PostToolUse"].as_array_mut().unwrap().push(group("third"));
    env.write(".codex/hooks.json", hooks.to_string());

    succeed(&env, "setup --yes --remove");
    let groups = json!([group("first"), { "hooks": [] }, group("third")]);
    assert_eq!(json_in(&env, ".codex/hooks.json"), json!({ "hooks": { "PostToolUse": groups } }));
}

#[test]
fn a_comment_above_batons_table_outlasts_it() {
    let env = TestEnv::empty();
    let entry = "[mcp_servers.baton]\ncommand = 'baton'\nargs = ['mcp', '--agent', 'codex']\n";
    env.write(".codex/config.toml", format!("[tui]\n# bell = true\n\n{entry}\n[features]\n"));
    succeed(&env, "setup --yes --remove");
    assert_eq!(env.read(".codex/config.toml"), "[tui]\n# bell = true\n\n[features]\n");
}
