//! What Tab offers in a shell.

use std::path::Path;

use baton_testkit::CLAUDE;
use serde_json::json;

use crate::bundles::with_git;
use crate::support::TestEnv;

/// What bash is offered for the last word of `line`.
fn complete(env: &TestEnv, line: &str) -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_baton")).parent().unwrap().display();
    let (words, replaced) =
        (line.replace(':', " : ").replace('=', " = "), line.rsplit([' ', ':', '=']).next().unwrap());
    let script = format!(
        "PATH={folder}:$PATH; source <(baton completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
         COMP_LINE=\"{line}\"; COMP_POINT=${{#COMP_LINE}}; registered=$(complete -p baton); call=${{registered#* -F }}
         $call \"\"{replaced}; echo -n \"${{COMPREPLY[@]}}\""
    );
    String::from_utf8(env.command("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
}

#[test]
fn commands_flags_and_their_values_are_completed() {
    let env = with_git(TestEnv::empty());
    assert_eq!(complete(&env, "baton res"), "resume");
    assert_eq!(complete(&env, "baton archive forg"), "forget");
    assert_eq!(complete(&env, "baton search kiln --lim"), "--limit");
    assert_eq!(complete(&env, "baton resume --in cod"), "codex");
    assert_eq!(complete(&env, "baton resume --in=cod"), "codex");
}

#[test]
fn sessions_are_offered_and_then_files() {
    let env = with_git(TestEnv::with_sessions());
    env.write("kiln/fix.baton", "");
    assert_eq!(complete(&env, "baton show 3f2a9"), CLAUDE[..8]);
    assert_eq!(complete(&env, &format!("baton archive forget {}", &CLAUDE[..10])), CLAUDE);
    assert!(complete(&env, "baton resume ''").contains(&CLAUDE[..8]));
    assert_eq!(complete(&env, "baton show claude:3f2a9"), CLAUDE[..8]);
    assert!(complete(&env, "baton show claude:").split(' ').any(|id| id == &CLAUDE[..8]));
    assert_eq!(complete(&env, "baton resume fi"), "fix.baton");
}

#[test]
fn an_id_that_a_shell_would_run_is_not_offered() {
    let env = with_git(TestEnv::empty());
    for id in ["a1;ls", "a1-ok"] {
        let record = json!({ "type": "user", "uuid": "a", "message": { "content": "Hello." } });
        env.write(&format!(".claude/projects/p/{id}.jsonl"), format!("{record}\n"));
    }
    assert_eq!(complete(&env, "baton show a1"), "a1-ok");
}

#[test]
fn contacts_are_offered() {
    let (env, ana) = (with_git(TestEnv::empty()), TestEnv::empty());
    env.json(&format!("trust add ana {}", ana.json("id")["card"]));
    for line in ["baton send --to a", "baton pack --for a", "baton trust remove a"] {
        assert_eq!(complete(&env, line), "ana", "{line}");
    }
}
