//! One task, moved between agents many times.

use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::{TestEnv, column, texts};

const FIRST: &str = "11111111-0000-4000-8000-000000000001";
const WAKING: &str = "Your claude.ai usage limit has reset. Continue the task.";

/// A repository with one Claude Code session, of an hour ago.
fn with_task() -> TestEnv {
    let env = TestEnv::empty();
    env.write("kiln/.git/HEAD", "");
    start(&env, FIRST, "Fix the rounding", json!({}));
    env
}

fn start(env: &TestEnv, id: &str, prompt: &str, fields: Value) {
    let line = |(role, text): (&str, &str)| {
        let mut record = json!({
            "type": role, "uuid": role, "cwd": env.project, "timestamp": "2026-03-05T11:00:00Z",
            "message": { "content": text },
        });
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{record}\n")
    };
    let turns = [("user", prompt), ("assistant", "Started.")];
    env.write(&format!(".claude/projects/-kiln/{id}.jsonl"), turns.map(line).concat());
}

/// Adds a turn to a session of Claude Code's or Pi's, at this minute past eleven.
fn work(env: &TestEnv, id: &str, minute: u32, prompt: &str) {
    let session = env.json(&format!("show {id}"))["session"].take();
    let at = format!("2026-03-05T11:{minute:02}:00Z");
    let line = |(role, text): (&str, &str)| {
        let (kind, id) = (if session["agent"] == "pi" { "message" } else { role }, format!("{role}{minute}"));
        let message = json!({ "role": role, "content": [{ "type": "text", "text": text }] });
        format!("{}\n", json!({ "type": kind, "id": id, "uuid": id, "timestamp": at, "message": message }))
    };
    let path = session["path"].as_str().unwrap();
    env.write(path, env.read(path) + &[("user", prompt), ("assistant", "Done.")].map(line).concat());
}

fn resume(env: &TestEnv, arguments: &str) -> String {
    env.json(&format!("resume {arguments}"))["id"].as_str().unwrap().to_owned()
}

fn default_id(env: &TestEnv) -> Value {
    env.json("brief")["session"]["id"].take()
}

fn rows(env: &TestEnv, arguments: &str) -> Vec<String> {
    let row = |line: &str| Some(line.split_once("kiln  ")?.1.to_owned());
    env.run(arguments).stdout.lines().filter_map(row).collect()
}

fn prompt_hook(env: &TestEnv, id: &str, prompt: &str) -> Value {
    let answer = hook(
        env,
        "claude",
        &json!({ "hook_event_name": "UserPromptSubmit", "session_id": id, "prompt": prompt }),
    );
    env.run("service stop");
    answer
}

#[test]
fn the_last_copy_has_every_turn_once_and_credits_each_to_its_agent() {
    let env = with_task();
    let mut last = String::new();
    for (minute, agent) in (1..).zip(["pi", "claude", "pi"]) {
        last = resume(&env, &format!("--in {agent}"));
        work(&env, &last, minute, &format!("Step {minute}"));
        let again = env.json(&format!("resume --in {agent}"));
        assert_eq!((&again["id"], &again["how"]), (&json!(last), &json!("original")));
        // The closing notes say all that a task needs.
        std::fs::remove_dir_all(env.home.join(".local/state")).unwrap();
    }
    let shown = env.json("show");
    assert_eq!(texts(&shown, "prompt"), ["Fix the rounding", "Step 1", "Step 2", "Step 3"]);
    let replies: Value =
        shown["events"].as_array().unwrap().iter().filter(|it| it["kind"] == "reply").cloned().collect();
    assert_eq!(column(&replies, "agent"), ["claude", "pi", "claude", "pi"]);

    let listed = env.json("list")["sessions"].take();
    assert_eq!(column(&listed, "task"), vec![format!("claude:{FIRST}"); 4]);
    let heads: Value =
        listed.as_array().unwrap().iter().filter(|it| it["is_head"] == true).cloned().collect();
    assert_eq!(column(&heads, "id"), [last]);
    assert_eq!(rows(&env, "list"), ["[claude, pi] Fix the rounding"]);
    assert_eq!(
        rows(&env, "list --copies")[1..],
        ["└ from Pi, copy 2", "└ from Claude Code", "└ Fix the rounding"]
    );
    assert_eq!(rows(&env, "search rounding"), ["[claude, pi] Fix the rounding"]);
    assert_eq!(env.json("search rounding")["hits"][0]["session"]["id"], FIRST);
    assert_eq!(rows(&env, "search rounding --copies").len(), 4);
}

#[test]
fn a_copy_that_nobody_worked_in_is_not_the_head() {
    let env = with_task();
    let unused = resume(&env, "--in pi");
    assert_eq!((default_id(&env), resume(&env, "--in pi")), (json!(FIRST), unused.clone()));
    assert_eq!(env.json(&format!("brief {unused}"))["warnings"], json!([]));
    work(&env, FIRST, 1, "More");
    assert!(env.run(&format!("brief {unused}")).stderr.contains("later work in claude:11111111"));
    assert_ne!(resume(&env, "--in pi"), unused);
}

#[test]
fn an_older_session_and_a_second_end_are_named() {
    let env = with_task();
    let copy = resume(&env, "--in pi");
    work(&env, &copy, 1, "In Pi");
    let in_pi = format!("pi:{}", &copy[copy.len() - 8..]);
    for command in ["brief", "show", "resume", "resume --in codex --dry-run", "pack --no-code --dry-run"] {
        let run = env.run(&format!("{command} {FIRST}"));
        assert!(run.code == Some(0) && run.stderr.contains(&format!("later work in {in_pi}")), "{run}");
    }
    work(&env, FIRST, 2, "In Claude Code");
    let resumed = env.json("resume --in codex --dry-run");
    assert_eq!(resumed["source"]["id"], FIRST);
    assert!(resumed["warnings"][0].as_str().unwrap().contains(&format!("also went on in {in_pi}")));
    // Once the user has gone on without that work, it is not named again.
    work(&env, &resume(&env, "--in pi"), 3, "Onward");
    assert_eq!(env.json("brief")["warnings"], json!([]));
}

#[test]
#[cfg(unix)]
fn on_a_terminal_an_older_session_is_questioned() {
    let env = with_task();
    let copy = resume(&env, "--in pi");
    work(&env, &copy, 1, "In Pi");
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    let command = pty_process::blocking::Command::new(env!("CARGO_BIN_EXE_baton"))
        .args(["resume", FIRST, "--in", "claude"]);
    let mut child = command.env_clear().envs(&env.vars).current_dir(&env.project).spawn(pts).unwrap();
    std::io::Write::write_all(&mut pty, b"\n").unwrap();
    let mut shown = Vec::new();
    drop(std::io::Read::read_to_end(&mut pty, &mut shown));
    child.wait().unwrap();
    let shown = String::from_utf8_lossy(&shown);
    assert!(shown.contains("Go on from there instead?") && shown.contains(&format!("pi:{copy}")), "{shown}");
}

#[test]
fn asking_for_a_hand_off_from_inside_an_agent_is_no_work() {
    let call = json!([{ "type": "tool_use", "id": "t", "name": "mcp__baton__hand_off", "input": {} }]);
    for (role, content) in
        [("user", json!("<bash-input>baton resume --in pi</bash-input>")), ("assistant", call)]
    {
        let env = with_task();
        let (copy, path) = (resume(&env, "--in pi"), format!(".claude/projects/-kiln/{FIRST}.jsonl"));
        work(&env, &copy, 1, "In Pi");
        let line = |role: &str, content: Value| {
            format!(
                "{}\n",
                json!({ "type": role, "uuid": content.to_string(), "timestamp": "2026-03-05T11:02:00Z", "message": { "content": content } })
            )
        };
        env.write(
            &path,
            env.read(&path) + &line(role, content) + &line("assistant", json!("Run that command.")),
        );
        assert_eq!((default_id(&env), env.json("brief")["warnings"].take()), (json!(copy), json!([])));
    }
}

#[test]
fn the_hint_at_a_limit_can_be_repeated() {
    let env = with_task();
    let input = json!({ "hook_event_name": "StopFailure", "error": "rate_limit", "session_id": FIRST, "cwd": env.project });
    assert_eq!(
        hook(&env, "claude", &input)["systemMessage"],
        "To go on in OpenCode, run: baton resume --in opencode"
    );
}

#[test]
fn neither_a_script_nor_a_wrong_clock_displaces_the_work() {
    let env = with_task();
    start(
        &env,
        "script",
        "Write a message",
        json!({ "entrypoint": "sdk-cli", "timestamp": "2026-03-05T11:50:00Z" }),
    );
    start(&env, "future", "From next year", json!({ "timestamp": "2027-03-05T11:00:00Z" }));
    let path = env.home.join(".claude/projects/-kiln/future.jsonl");
    baton_os::fs::set_modified(&path, std::time::UNIX_EPOCH).unwrap();
    assert_eq!(default_id(&env), FIRST);

    // The copy is worked in with a clock that is behind.
    let copy = resume(&env, "--in pi");
    work(&env, FIRST, 30, "Later");
    let later = resume(&env, "--in pi");
    work(&env, &later, 5, "Latest");
    assert!(default_id(&env) == later && later != copy);
}

#[test]
fn a_subfolder_and_a_worktree_belong_to_the_repository() {
    let mut env = with_task();
    env.write("kiln/docs/a", "");
    env.write("kiln/.git/worktrees/side/commondir", "../..");
    env.write("kiln/.git/worktrees/side/gitdir", format!("{}/side/.git", env.home.display()));
    env.write("side/.git", "gitdir: ../kiln/.git/worktrees/side");
    env.project = env.home.join("side");
    assert_eq!(default_id(&env), FIRST, "a new worktree has no task of its own");
    start(&env, "side", "In the worktree", json!({ "timestamp": "2026-03-05T11:30:00Z" }));
    assert_eq!(default_id(&env), "side");
    env.project = env.home.join("kiln").join("docs");
    assert_eq!(default_id(&env), FIRST);
    assert_eq!(rows(&env, "list --project kiln"), ["In the worktree", "Fix the rounding"]);

    work(&env, &resume(&env, "--in pi --cwd ../../side"), 40, "Over there");
    assert!(env.run("resume").stderr.contains("`--cwd .` brings it here"));
    std::fs::remove_dir_all(env.home.join("side")).unwrap();
    assert_eq!(env.json("resume")["cwd"], json!(env.project));
    assert_eq!(rows(&env, "list"), ["[claude → pi] Fix the rounding"]);
}

#[test]
fn prune_asks_and_removes_only_the_unused_copies() {
    let env = with_task();
    let [used, with_command] =
        ["pi", "claude --budget 5000"].map(|agent| resume(&env, &format!("{FIRST} --in {agent}")));
    let unused = ["codex", "gemini"].map(|agent| resume(&env, &format!("{FIRST} --in {agent}")));
    work(&env, &used, 1, "More");
    let path = env.json(&format!("show {with_command}"))["session"]["path"].as_str().unwrap().to_owned();
    let command =
        json!({ "type": "user", "uuid": "c", "message": { "content": "<bash-input>make</bash-input>" } });
    env.write(&path, format!("{}{command}\n", env.read(&path)));
    env.json("archive");

    let before = env.files();
    let (refused, listed) = (env.run("prune"), env.json("prune --dry-run"));
    assert!(refused.code == Some(2) && refused.stderr.contains("--yes"), "{refused}");
    assert_eq!(column(&listed["removed"], "id"), [unused[1].as_str(), &unused[0]]);
    assert!(
        before
            .iter()
            .all(|(path, bytes)| path.starts_with(env.home.join(".cache")) || env.files()[path] == *bytes)
    );

    assert_eq!(env.json("prune --yes")["removed"], listed["removed"]);
    let mut left = column(&env.json("list")["sessions"], "id");
    left.retain(|id| ![FIRST, &used, &with_command].contains(&id.as_str()));
    assert_eq!((left.len(), rows(&env, "list --copies").len()), (0, 3));
}

#[test]
fn a_copy_whose_source_is_gone_is_kept() {
    let env = with_task();
    let copy = resume(&env, "--in pi");
    std::fs::remove_dir_all(env.home.join(".claude")).unwrap();
    assert_eq!((env.json("prune --yes")["removed"].take(), default_id(&env)), (json!([]), json!(copy)));
}

#[test]
fn the_source_does_not_wake_once_the_task_has_moved() {
    let env = with_task();
    let copy = resume(&env, "--in pi");
    assert_eq!(prompt_hook(&env, FIRST, WAKING), Value::Null, "nobody has taken the copy up");
    work(&env, &copy, 1, "More");
    let line = format!(
        "moved on to Pi. To go on with its latest work, quit and run: baton resume {} --in claude",
        &copy[copy.len() - 8..]
    );
    let (woken, typed) = (prompt_hook(&env, FIRST, WAKING), prompt_hook(&env, FIRST, "Where were we?"));
    assert!(woken["decision"] == "block" && woken["reason"].as_str().unwrap().ends_with(&line), "{woken}");
    assert_eq!(typed, json!({ "systemMessage": format!("This task has {line}") }));
    let retry = json!({ "hook_event_name": "Retry", "session_id": copy });
    assert_eq!(hook(&env, "pi", &retry), Value::Null);

    work(&env, FIRST, 2, "Here after all");
    assert_eq!(prompt_hook(&env, FIRST, WAKING), Value::Null);
    assert_eq!(hook(&env, "pi", &retry)["decision"], "block");
}

#[test]
#[cfg(unix)]
fn a_copy_that_is_open_has_taken_the_task_over_and_is_not_pruned() {
    let mut env = with_task();
    env.write("bin/pi", "#!/bin/sh\necho ready; read line\n");
    let program = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(env.home.join("bin/pi"), program).unwrap();
    env.vars.insert("PATH", env.home.join("bin").display().to_string());
    let (pipe, mut command) = (std::process::Stdio::piped, env.baton("resume --in pi -- --verbose"));
    let mut pi = command.stdin(pipe()).stdout(pipe()).spawn().unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(pi.stdout.take().unwrap()));
    assert!(lines.any(|line| line.unwrap() == "ready"));
    assert_eq!(prompt_hook(&env, FIRST, WAKING)["decision"], "block");
    assert_eq!(env.json("prune --dry-run")["removed"], json!([]));
    pi.wait().unwrap();
    assert_eq!(prompt_hook(&env, FIRST, WAKING), Value::Null);
}

#[test]
fn without_hooks_an_open_source_is_warned_of() {
    let env = with_task();
    assert_eq!(env.run("resume --in pi").stderr, "");
    env.write(
        &format!(".claude/sessions/{}.json", std::process::id()),
        json!({ "sessionId": FIRST }).to_string(),
    );
    assert!(env.run("resume --in pi").stderr.contains("claude:11111111 is still open in Claude Code"));
    env.json("setup --agents claude --yes");
    assert_eq!(env.run("resume --in pi").stderr, "");
}

#[test]
#[cfg(unix)]
fn arguments_go_to_the_agent_and_with_none_it_needs_a_terminal() {
    let mut env = with_task();
    let arguments = |run: crate::support::Run| -> Vec<String> {
        run.stdout
            .lines()
            .filter_map(|line| line.strip_prefix("argument: "))
            .skip(2)
            .map(str::to_owned)
            .collect()
    };
    env.write(".config/baton/config.toml", "[args]\nclaude = ['--model', 'big one']\n");
    assert!(env.run("resume").stdout.ends_with(&format!("claude --resume {FIRST} --model 'big one'\n")));
    assert_eq!(arguments(env.run_in_terminal("resume")), ["--model", "big one"]);
    assert_eq!(arguments(env.run("resume -- -p '$(go) on'")), ["-p", "$(go) on"]);
    env.write(".config/baton/config.toml", "[args]\nclaude = ['--model big']\n");
    assert!(env.run("resume").stderr.contains("one string for each word"));
    env.write(".config/baton/config.toml", "");
    env.vars.insert("BATON_ARGS_CLAUDE", "--add-dir 'a b'".into());
    assert_eq!(arguments(env.run_in_terminal("resume")), ["--add-dir", "a b"]);
}

#[test]
fn the_note_names_the_instructions_that_the_target_will_not_read() {
    let env = with_task();
    let note = |agent: &str| {
        texts(&env.json(&format!("show {}", resume(&env, &format!("--in {agent}")))), "notice").concat()
    };
    env.write("kiln/CLAUDE.md", "Use tabs.\n");
    assert!(note("codex").contains("CLAUDE.md") && !note("pi").contains("CLAUDE.md"));
    env.write("kiln/AGENTS.md", "Use tabs.\n");
    assert!(!note("codex").contains("CLAUDE.md"));
}

#[test]
fn a_directory_of_another_system_is_named_as_it_was_recorded() {
    let env = TestEnv::empty();
    start(&env, FIRST, r"See C:\Users\al\kiln\src\a.py", json!({ "cwd": r"C:\Users\al\kiln" }));
    assert_eq!(rows(&env, "list --project kiln").len(), 1);
    assert!(env.run(&format!("resume {FIRST} --in pi")).stderr.contains(r"no directory at C:\Users\al\kiln"));
    let copy = env.json(&format!("show {}", resume(&env, &format!("{FIRST} --in pi --cwd ."))));
    assert_eq!(texts(&copy, "prompt"), [format!("See {}", env.project.join("src").join("a.py").display())]);
}
