use insta::assert_snapshot;

use crate::support::TestEnv;

const FILE: &str = ".config/baton/config.toml";

#[test]
fn each_value_is_printed_with_its_source() {
    let mut env = TestEnv::empty();
    env.write(FILE, "[resume]\nbudget = 5000\n[ui]\ncolor = 'always'\nlanguage = 'en'\n");
    env.vars.extend([
        ("BATON_UI_COLOR", "auto".into()),
        ("BATON_UI_LANGUAGE", "ZH-cn".into()),
        ("BATON_BIN", "x".into()),
    ]);
    assert_snapshot!(env.run("config --color never"));
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let env = TestEnv::empty();
    let text = "\u{feff}# réglages\r\n[resume]\r\nbudget = 5_000\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        env.write(FILE, bytes);
        assert!(env.run("config").stdout.contains("resume.budget = 5000 "));
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let mut env = TestEnv::empty();
    let mut all = String::new();
    for text in
        ["[resume]\nbugdet = 1", "[resume]\nbudget = -1", "[network]\nmode = 'wan'", "ui.color = 'auto'\n[ui"]
    {
        env.write(FILE, text);
        all += &env.run("list").to_string();
    }
    env.write(FILE, "");
    all += &env.run("resume --budget lots").to_string();
    env.vars.insert("BATON_UI_COLOUR", "never".into());
    assert_snapshot!(all + &env.run("list").to_string());
}

#[test]
fn version_needs_nothing_and_touches_nothing() {
    let mut env = TestEnv::empty();
    env.write(FILE, "not toml");
    let before = env.files();
    assert_eq!(env.run("--version").to_string(), format!("baton {}\n", env!("CARGO_PKG_VERSION")));
    assert_eq!(env.files(), before);
    env.vars.clear();
    assert_eq!(env.run("--version").code, Some(0));
}

#[test]
fn help_describes_every_command() {
    let env = TestEnv::empty();
    assert_snapshot!(env.run("-h"));
    assert!(env.run("search --help").stdout.starts_with("Find sessions by what was said"));
    assert!(env.run("help trust add").stdout.contains("Usage: baton trust add"));
}

#[test]
fn set_and_unset_check_the_value_and_keep_the_comments() {
    let env = TestEnv::empty();
    let text = "# Mine\n[resume]\nbudget = 5000 # for now\n\n[ui]\n# Typo\ncolour = 'never'\n";
    env.write(FILE, text);
    for wrong in
        ["set resume.budget lots", "set resume.bugdet 9000", "unset resume.bugdet", "set network.mode wifi"]
    {
        assert_eq!(
            (env.run(&format!("config {wrong}")).code, env.read(FILE)),
            (Some(2), text.to_owned()),
            "{wrong}"
        );
    }
    for wrong in ["identity.name 'Ana María'", "identity.ssh_key /nope", "run.then nobody", "args.nobody x"]
    {
        assert!(env.run(&format!("config set {wrong}")).code != Some(0) && env.read(FILE) == text, "{wrong}");
    }
    for change in
        ["unset ui.colour", "set resume.budget 9000", "set args.codex -- --model o3", "set network.mdns true"]
    {
        env.json(&format!("config {change}"));
    }
    assert_snapshot!(env.read(FILE));
    env.json("config unset resume.budget");
    assert!(!env.run("config").stdout.contains("9000"));
    env.write(FILE, "# Mine\nui.color = 'never'\nresume.budget = 5000\n");
    env.json("config unset ui.color");
    assert_eq!(env.read(FILE), "# Mine\nresume.budget = 5000\n");
}

#[test]
fn another_file_can_hold_the_settings() {
    let mut env = TestEnv::empty();
    assert!(env.run("--config other.toml list").stderr.contains("other.toml"));
    env.json("--config other.toml config set resume.budget 9000");
    assert!(env.run("config --config other.toml").stdout.contains("resume.budget = 9000"));
    assert!(!env.home.join(FILE).exists());
    env.vars.insert("CLAUDECODE", "1".into());
    assert_eq!(env.run("--config other.toml list").code, Some(2));
}
