//! The examples in the README and the guides work as written, and the manual names only what exists.
//! CONTRIBUTING.md says how to write an example. `UPDATE_DOCS=1` rewrites the output that they show.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use regex::{Captures, Regex};

use crate::bundles::with_git;
use crate::inbox::Team;
use crate::live::until;
use crate::support::{ROOT, TestEnv};

pub const SAMPLE_ID: &str = "7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6";

/// Ids, keys, sizes, ports and the reset of a limit, which differ from run to run.
const VARIES: &str = concat!(
    r"(SHA256:|AAAAC3|age1|baton1_|bm_)[\w+/=…-]+|\b[0-9a-f]{8,}(-[0-9a-f]{4,})*\b…?",
    r"|about [\d,]+ tokens|[\d.]+ [kM]?B\b|127\.0\.0\.1:\d+|usage limit until .*",
);
/// In a command, `baton1_…` and the like stand for the last such text that was printed.
const PASTED: [(&str, &str); 3] =
    [("baton1_…", r"baton1_\S+"), ("inbox:…", r"inbox:[0-9a-f]+"), ("baton-card …", r"baton-card .*sum:\w+")];
/// These have the sample session and its uncommitted edit. Anyone else has a clean clone.
const AUTHORS: [&str; 4] = ["you", "ana", "cleo", "laptop"];
const MAKE_PROJECT: &str = r#"
    git init -q -b main && git remote add origin git@git.example.com:tides.git
    printf 'def local(moment):\n    return moment.astimezone(timezone(timedelta(hours=0)))\n' >table.py
    export GIT_AUTHOR_DATE=$BATON_TEST_NOW GIT_COMMITTER_DATE=$BATON_TEST_NOW
    git add . && git -c user.name=ana -c user.email=ana@example.com commit -qm 'Add the table'
    git update-ref refs/remotes/origin/main HEAD"#;
/// For the agents and pytest. As Codex's app server, it agrees to every request and records a thread's name.
const STAND_IN: &str = r#"#!/bin/sh
field() { printf '%s\n' "$line" | sed -n "s/.*\"$1\":\($2\).*/\1/p"; }
[ "$1" != --version ] || echo 1.0.0
if [ "${0##*/}" = claude ] && [ -e "$HOME/limit" ]; then
    session=$(echo "$HOME"/.claude/projects/*/7c1e5a90-*.jsonl)
    echo "{\"sessionId\":\"$(basename "$session" .jsonl)\"}" >"$HOME/.claude/sessions/$$.json"
    sed "s/NOW/$(date -u +%FT%T.999Z)/" "$HOME/limit" >>"$session" && rm "$HOME/limit" && exec sleep 60
fi
[ "$1" != app-server ] || while read -r line; do
    thread=$(field threadId '"[^"]*"') name=$(field name '"[^"]*"') id=$(field id '[0-9]*')
    [ -z "$thread" ] || echo "{\"id\":$thread,\"thread_name\":$name}" >>"$HOME/.codex/session_index.jsonl"
    [ -z "$id" ] || echo "{\"id\":$id,\"result\":{}}"
done
"#;
/// What the examples' hidden steps call, to play an agent.
const FUNCTIONS: &str = r#"
    session_file() { echo "$HOME"/.claude/projects/*/7c1e5a90-*.jsonl; }
    record() {
        printf '{"type":"%s","uuid":"r%s","parentUuid":"r%s","timestamp":"2026-03-02T09:20:00Z","cwd":"%s",' \
            "$2" "$1" "$(($1 - 1))" "$PWD"
        printf '"message":{"role":"%s","content":[%s]}}\n' "$2" "$3"
    }
    claude_passes_the_tests() {
        { record 13 assistant '{"type":"tool_use","id":"t","name":"Bash","input":{"command":"pytest -q"}}'
          record 14 user '{"type":"tool_result","tool_use_id":"t","content":"12 passed"}'
          record 15 assistant '{"type":"text","text":"All 12 tests pass."}'; } >>"$(session_file)"
    }
    claude_will_meet_its_limit() {
        mkdir "$HOME/.claude/sessions"
        sed -n 's/"r12"/"r13"/; s/"r11"/"r12"/; s/2026-03-02T09:11:00.000Z/NOW/p' "$(session_file)" >"$HOME/limit"
    }
    claude_has_room_again() {
        sed 's/resets 3pm/resets 9:20am/' "$(session_file)" >"$HOME/session" && cp "$HOME/session" "$(session_file)"
    }
    forget_the_run() {
        sed '$d' "$(session_file)" >"$HOME/session" && cp "$HOME/session" "$(session_file)"
        rm -r "$HOME/.cache/baton"
    }
    claude_is_open() {
        printf '{"hook_event_name":"SessionStart","session_id":"%s","cwd":"%s"}' \
            "$(basename "$(session_file)" .jsonl)" "$PWD" | baton hook --agent claude
    }
    codex_replies() {
        printf '{"timestamp":"2026-03-02T09:30:00Z","type":"response_item","payload":{"type":"message",%s}}\n' \
            '"role":"assistant","content":[{"type":"output_text","text":"All 12 tests pass."}]' \
            >>"$(find "$HOME/.codex/sessions" -name '*.jsonl')"
    }
"#;

/// A home with the session of `baton demo`, in `~/tides`.
pub fn with_sample() -> TestEnv {
    let env = with_project();
    let project = env.project.to_str().unwrap();
    let folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let sample =
        include_str!("../../crates/agents/src/claude/sample.jsonl").replace("/home/you/tides", project);
    env.write(&format!(".claude/projects/{folder}/{SAMPLE_ID}.jsonl"), sample);
    env
}

fn with_project() -> TestEnv {
    let mut env = with_git(TestEnv::empty());
    env.project = env.home.join("tides");
    fs::create_dir(&env.project).unwrap();
    env
}

/// The homes of one page, by the names in its prompts.
struct Homes {
    homes: BTreeMap<String, TestEnv>,
    /// Its mock of GitHub and its git server serve these homes too.
    team: Team,
    printed: String,
    /// A daemon that starts on demand has the real time, so a page that needs daemons gets its own.
    daemons: Option<Vec<Child>>,
}

impl Homes {
    fn add(&mut self, name: &str) {
        let is_author = AUTHORS.contains(&name);
        let mut env = if is_author { with_sample() } else { with_project() };
        let (bin, github) = (env.home.join("bin"), &self.team.alice.vars);
        env.write("bin/stand-in", STAND_IN);
        fs::set_permissions(bin.join("stand-in"), fs::Permissions::from_mode(0o755)).unwrap();
        for program in ["claude", "codex", "pytest"] {
            symlink("stand-in", bin.join(program)).unwrap();
        }
        symlink(env!("CARGO_BIN_EXE_baton"), bin.join("baton")).unwrap();
        // Only these, so that no agent of this machine is on PATH.
        for tool in ["basename", "cat", "cp", "date", "find", "git", "mkdir", "rm", "sed", "sh", "sleep"] {
            let mut paths = std::env::split_paths(&env.vars["PATH"]).map(|folder| folder.join(tool));
            symlink(paths.find(|path| path.exists()).unwrap(), bin.join(tool)).unwrap();
        }
        for key in ["BATON_GITHUB_API_URL", "GIT_CONFIG_NOSYSTEM", "GIT_SSL_CAINFO"] {
            env.vars.insert(key, github[key].clone());
        }
        let text = |path: &Path| path.display().to_string();
        env.vars.extend([
            ("BATON_TEST_NOW", "2026-03-02T09:30:00Z".to_owned()),
            ("BATON_UI_PAGER", "never".to_owned()),
            ("GH_ENTERPRISE_TOKEN", format!("token-{name}")),
            ("NO_COLOR", "1".to_owned()),
            ("PATH", format!("{}:{ROOT}/tests/cli/inbox/bin", text(&bin))),
            ("REPOSITORIES", text(self.team.server())),
            ("TERM", "dumb".to_owned()),
            ("USER", if ["laptop", "desk"].contains(&name) { "you" } else { name }.to_owned()),
        ]);
        env.write(".gitconfig", format!("[user]\nname={name}\nemail={name}@example.com\n"));
        env.write(".config/baton/config.toml", format!("[network]\nname = '{name}'\n"));
        assert_eq!(run_in_terminal(&env, MAKE_PROJECT), (String::new(), Some(0)));
        if is_author {
            let edited = "def local(moment):\n    return moment.astimezone(ZoneInfo(\"Europe/London\"))\n";
            env.write("tides/table.py", edited);
        }
        if let Some(daemons) = &mut self.daemons {
            daemons.push(env.baton("service run").stderr(Stdio::null()).spawn().unwrap());
            until("the daemon answers", || env.json("service status")["running"] == true);
        }
        self.homes.insert(name.to_owned(), env);
    }

    /// Returns the output as a page shows it, and the exit code.
    fn run(&mut self, name: &str, command: &str) -> (String, Option<i32>) {
        if !self.homes.contains_key(name) {
            self.add(name);
        }
        let mut command = command.to_owned();
        for (short, pattern) in PASTED {
            if let Some(found) = Regex::new(pattern).unwrap().find_iter(&self.printed).last() {
                command = command.replace(short, found.as_str());
            }
        }
        for (name, env) in &self.homes {
            command = command.replace(&format!("~{name}/"), &format!("{}/", env.home.display()));
        }
        let (mut output, code) = run_in_terminal(&self.homes[name], &format!("{FUNCTIONS}{command}"));
        self.printed += &output;
        for (name, env) in &self.homes {
            output = output.replace(env.home.to_str().unwrap(), &format!("/home/{name}"));
        }
        let keys =
            Regex::new(r"(SHA256:[\w+/]{8}|AAAAC3\w{2}|age1\w{4}|baton1_\S{6}|\b[0-9a-f]{12})[\w+/=-]{30,}");
        let output = keys.unwrap().replace_all(&output, "$1…");
        (output.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect(), code)
    }

    /// Makes `text` every home's `config.toml`, and has baton read it.
    fn configure(&mut self, text: &str) {
        let env = TestEnv::empty();
        for env in self.homes.values().chain([&env]) {
            env.write(".config/baton/config.toml", text);
        }
        env.json("config");
    }
}

impl Drop for Homes {
    fn drop(&mut self) {
        for env in self.homes.values() {
            env.run("service stop");
        }
        for daemon in self.daemons.iter_mut().flatten() {
            drop(daemon.kill().and_then(|()| daemon.wait()));
        }
    }
}

/// Runs a script as a person would who says yes to every question.
fn run_in_terminal(env: &TestEnv, script: &str) -> (String, Option<i32>) {
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    pty.resize(pty_process::Size::new(50, 110)).unwrap();
    let shell = pty_process::blocking::Command::new("/bin/sh").args(["-ec", script]);
    let mut child = shell.env_clear().envs(&env.vars).current_dir(&env.project).spawn(pts).unwrap();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut output, mut byte) = (Vec::new(), [0]);
        // Linux reports the end of a terminal as an error.
        while pty.read_exact(&mut byte).is_ok() {
            output.push(byte[0]);
            if output.ends_with(b"[y/N] ") || output.ends_with(b"[Y/n] ") {
                pty.write_all(b"y\n").unwrap();
            }
        }
        drop(sender.send((String::from_utf8(output).unwrap().replace("\r\n", "\n"), pty)));
    });
    let Ok((output, _pty)) = receiver.recv_timeout(Duration::from_secs(120)) else {
        child.kill().and_then(|()| child.wait()).unwrap();
        panic!("this did not end, as when it asks another kind of question: {script}");
    };
    // A line that was erased, and any other control sequence.
    let unseen = Regex::new(r"[^\n]*\x1b\[2K|\x1b\[999;1H\r*\n|\x1b\[[^a-zA-Z]*[a-zA-Z]").unwrap();
    (unseen.replace_all(&output, "").into_owned(), child.wait().unwrap().code())
}

/// Runs a page's examples in order. Returns the page with the output that they printed.
fn run_page(text: &str) -> String {
    let example = Regex::new(r"(?ms)^```(console|sh|toml)\n(.*?)^```$|^<!-- (\w*\$ [^\n]*) -->$").unwrap();
    let step = Regex::new(r"(?m)^(\w*)\$ (.*)\n?").unwrap();
    let daemons = (links_hosts(text) || text.contains("$ baton live")).then(Vec::new);
    let mut homes = Homes { homes: BTreeMap::new(), team: Team::new(), printed: String::new(), daemons };
    let run = |homes: &mut Homes, name: &str, command: &str| {
        let (output, code) = homes.run(if name.is_empty() { "you" } else { name }, command);
        let wanted = command.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
        assert_eq!(code, Some(wanted), "{name}$ {command}\n{output}");
        output
    };
    let replace = |found: &Captures<'_>| {
        let body = found.get(2).or(found.get(3)).unwrap().as_str();
        match found.get(1).map(|language| language.as_str()) {
            Some("toml") => homes.configure(body),
            // This binary stands for `cargo run`, and no other cargo command is run.
            Some("sh") => {
                run(&mut homes, "", &format!("cargo() {{ :; }}\n{}", body.replace("cargo run --", "baton")));
            }
            language => {
                let mut block = String::new();
                for (line, shown) in step.captures_iter(body).zip(step.split(body).skip(1)) {
                    let output = run(&mut homes, &line[1], &line[2]);
                    block += &line[0];
                    if shown.ends_with("\n…\n") {
                        block.extend(output.split_inclusive('\n').take(shown.lines().count() - 1));
                        block += "…\n";
                    } else if !shown.is_empty() {
                        block += &output;
                    }
                }
                if language.is_some() {
                    return format!("```console\n{block}```");
                }
            }
        }
        found[0].to_owned()
    };
    example.replace_all(text, replace).into_owned()
}

fn check_examples(is_chosen: impl Fn(&str) -> bool) {
    let varies = Regex::new(VARIES).unwrap();
    let mut checked = 0;
    for (path, text) in pages(&["docs"], &["README.md"]).into_iter().filter(|(_, text)| is_chosen(text)) {
        let actual = run_page(&text);
        let [shown, printed] = [&text, &actual].map(|page| varies.replace_all(page, "…"));
        checked += 1;
        if shown == printed {
            continue;
        }
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(path, actual).unwrap();
            continue;
        }
        let (shown, printed) = shown.lines().zip(printed.lines()).find(|(a, b)| a != b).unwrap_or_default();
        panic!("{} shows\n{shown}\nbut baton prints\n{printed}\nUPDATE_DOCS=1 rewrites it.", path.display());
    }
    assert!(checked > 0);
}

fn links_hosts(page: &str) -> bool {
    page.contains("$ baton join ")
}

#[test]
fn the_examples_work_as_written() {
    check_examples(|page| !links_hosts(page));
}

#[test]
fn the_examples_that_link_hosts_work_as_written() {
    // They listen on every private address, so they need the namespace of `scripts/isolate`, which has no route.
    if fs::read_to_string("/proc/net/route").is_ok_and(|routes| routes.lines().count() <= 1) {
        check_examples(links_hosts);
    } else {
        writeln!(std::io::stderr(), "skipped: linking examples run only under scripts/isolate").unwrap();
    }
}

/// The Markdown files in `folders`, and `files`.
fn pages(folders: &[&str], files: &[&str]) -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT);
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path()).chain(files.iter().map(|file| root.join(file)));
    let paths: BTreeSet<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "md")).collect();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn all_pages() -> Vec<(PathBuf, String)> {
    pages(&["docs", "docs/reference"], &["README.md", "CHANGELOG.md", "CONTRIBUTING.md"])
}

#[test]
fn every_flag_in_the_manual_exists() {
    let env = TestEnv::empty();
    let mention = Regex::new(r"(?m)(?:`|^|^\$ )baton ([a-z][^`#|\n]*)").unwrap();
    let is_name = Regex::new("^[a-z][a-z-]*$").unwrap();
    let mut wrong = BTreeSet::new();
    for (path, text) in all_pages() {
        let code: String =
            text.split("```").enumerate().map(|(at, part)| code_in(part, at % 2 == 1)).collect();
        for line in mention.captures_iter(&code).map(|found| found[1].to_owned()) {
            let words = line.split_whitespace().take_while(|word| *word != "--");
            let words = words.map(|word| word.trim_matches(['[', ']', ',']));
            let names = words.clone().take_while(|word| is_name.is_match(word));
            let names: Vec<_> = names.take(3).collect();
            let helps =
                (1..=names.len()).rev().map(|len| env.run(&format!("help {}", names[..len].join(" "))));
            let help = helps.into_iter().find(|run| run.code == Some(0)).map(|run| run.stdout);
            let mut flags =
                words.filter(|word| word.starts_with("--")).map(|flag| flag.split('=').next().unwrap());
            if !help.is_some_and(|help| flags.all(|flag| help.contains(flag))) {
                wrong.insert(format!("{}: baton {line}", path.display()));
            }
        }
    }
    assert_eq!(wrong, BTreeSet::new());
}

/// The commands of a fenced block, or the spans of code in prose.
fn code_in(part: &str, is_fenced: bool) -> String {
    match is_fenced {
        true if part.starts_with("sh\n") => part.to_owned(),
        true => part.lines().filter(|line| line.starts_with("$ ")).map(|line| format!("{line}\n")).collect(),
        false => part.split('`').skip(1).step_by(2).map(|span| span.replace('\n', " ") + "\n").collect(),
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (path, text) in all_pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                let page = fs::read_to_string(&target).unwrap();
                page.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
