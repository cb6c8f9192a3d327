//! `store policy`, and what the policy governs.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use super::*;

/// Its paths are from the project.
fn policy(grants: [&str; 3]) -> Value {
    json!({
        "risk_to_level": { "R0": "READ_ONLY", "R1": "WORKSPACE_WRITE", "R2": "EXTERNAL_EFFECT", "R3": "DESTRUCTIVE" },
        "grants": { "READ_ONLY": "allow", "WORKSPACE_WRITE": grants[0], "EXTERNAL_EFFECT": grants[1], "DESTRUCTIVE": grants[2] },
        "denied_roots": ["vault"], "approved_workspaces": ["."],
        "personal_data_roots": ["$HOME/photos"], "system_read_only_roots": ["../system"],
    })
}

fn log(env: &TestEnv) -> Value {
    let log = env.read(&format!("{STORE}/.agents-handoff/executions/log.jsonl"));
    log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[test]
#[cfg(unix)]
fn a_verdict_follows_from_the_risk_and_where_a_path_really_leads() {
    let env = home();
    env.write("kiln/p.json", policy(["allow", "needs_auth", "never"]).to_string());
    for (name, target) in [("in", "vault"), ("out", "../photos"), ("loop", "loop")] {
        symlink(target, env.project.join(name)).unwrap();
    }
    let cases = [
        ("R0", "a", 0, "approved_workspace"),
        ("r1", "new/a", 0, "approved_workspace"),
        ("R2", "a", 4, "approved_workspace"),
        ("R3", "a", 3, "approved_workspace"),
        ("R4", "a", 3, "approved_workspace"),
        ("R9", "a", 3, "approved_workspace"),
        ("R0", "vault/key", 3, "denied"),
        ("R0", "vaulted", 0, "approved_workspace"),
        ("R0", "in/key", 3, "denied"),
        ("R0", "out/a", 3, "personal_data"),
        ("R0", "out/../a", 3, "external"),
        ("R0", "loop", 3, "external"),
        ("R0", "../system/a", 0, "system_read_only"),
        ("R1", "../system/a", 3, "system_read_only"),
        ("R0", "../kiln2", 3, "external"),
    ];
    for (risk, target, code, class) in cases {
        let decision =
            exits(&env, code, &format!("policy evaluate --policy p.json --risk {risk} --target {target}"));
        assert_eq!(decision["classification"], class, "{target}");
    }
    let verdicts = cases.map(|(_, _, code, _)| ["ALLOWED", "", "", "DENIED", "NEEDS_AUTH"][code as usize]);
    assert_eq!(column(&log(&env), "verdict"), verdicts);
    fails(&env, 2, "policy --policy absent.json");
    replace(env.project.join("p.json"), "denied_roots", "Denied_Roots");
    assert!(fails(&env, 2, "policy --policy p.json").stderr.contains("Denied_Roots"));
}

#[test]
fn a_denial_holds_however_it_is_typed_or_saved() {
    let env = home();
    let evaluate = "policy evaluate --policy p.json --risk R1 --target";
    let denying =
        |root: &str| policy([" Allow", "", ""]).to_string().replace("vault", root).replace("R1", "r1");
    for root in ["Données", "Donne\u{301}es", " DONNÉES "] {
        env.write("kiln/p.json", denying(root));
        assert_eq!(exits(&env, 3, &format!("{evaluate} Données/a"))["classification"], "denied", "{root}");
        exits(&env, 0, &format!("{evaluate} Donnees/a"));
    }
    env.write("kiln/p.json", denying("Données/*"));
    assert!(fails(&env, 2, &format!("{evaluate} a")).stderr.contains("is a pattern"));
    env.write("kiln/p.json", denying("Données").chars().map(|c| c as u8).collect::<Vec<u8>>());
    assert!(fails(&env, 2, &format!("{evaluate} a")).stderr.contains("line 1 is not UTF-8"));
}

#[test]
fn a_projects_policy_only_makes_yours_stricter() {
    let env = home();
    env.write("kiln/permission-policy.json", policy(["deny", "allow", "allow"]).to_string());
    for (risk, code) in [("R0", 0), ("R1", 3), ("R2", 4)] {
        exits(&env, code, &format!("policy --risk {risk} --target a"));
    }
    assert_eq!(exits(&env, 0, "policy")["restricted_by"][0]["grants"]["WORKSPACE_WRITE"], "deny");
}

#[test]
#[cfg(unix)]
fn no_file_approves_a_command_from_a_file() {
    let env = home();
    let dir = Script::finished(&env).build();
    append(dir.join("HANDOFF.md"), CONTRACT);
    program(&env, "pytest", "touch ran");
    let mut lax = policy(["allow"; 3]);
    lax["approved_workspaces"] = json!([env.home]);
    for place in ["kiln", STORE, ".config/baton"] {
        env.write(&format!("{place}/permission-policy.json"), lax.to_string());
    }
    exits(&env, 4, "job --session fire");
    exits(&env, 4, "job --session fire --policy permission-policy.json");
    // Nor does an approval override a denial.
    append(dir.join("HANDOFF.md"), "VALIDATION: `pytest` and `cat vault/key`\n");
    exits(&env, 3, "job --session fire --yes");
    assert!(!env.project.join("ran").exists());
    assert_eq!(column(&log(&env), "verdict"), ["NEEDS_AUTH", "NEEDS_AUTH", "NEEDS_AUTH", "DENIED"]);
}

#[test]
#[cfg(unix)]
fn a_caller_cannot_declare_a_lower_risk() {
    let env = home();
    program(&env, "node", r#"echo "$1" > ran; exit 9"#);
    let spawn = "policy run --risk R0 --op spawn --args \"'a b' KILN_PASSWORD=swordfish\"";
    assert_eq!(exits(&env, 4, spawn)["risk"], "R2");
    assert!(!env.project.join("ran").exists());
    assert_eq!(exits(&env, 9, &format!("{spawn} --yes"))["reason"], "you approved it");
    assert_eq!(env.read("kiln/ran"), "a b\n");
    assert!(log(&env)[2]["exit_code"] == 9 && !log(&env).to_string().contains("swordfish"));

    assert_eq!(exits(&env, 0, "policy run --risk R0 --op read --target ran")["sha256"], sha256("a b\n"));
    exits(&env, 3, "policy run --risk R0 --op read --target ../.ssh/config");
}

#[test]
fn a_users_policy_adds_to_the_denied_roots() {
    let env = home();
    let mut own = policy(["allow"; 3]);
    own["approved_workspaces"] = json!(["~"]);
    env.write(".config/baton/permission-policy.json", own.to_string());
    for (target, code) in [("../notes", 0), ("../.ssh/id", 3), ("../.local/share/baton/identity/age.key", 3)]
    {
        fails(&env, code, &format!("policy evaluate --risk R1 --target {target}"));
    }
}
