//! Whether a shell command plainly changes a project's files, judged from its words alone.

mod programs;

use std::path::Path;

use baton_session::text::absolute_path;
use baton_session::{Action, MAX_SHELLS, Ran, SimpleCommand, ToolCall, ToolResult, script_of, split_script};

use super::layout::BRIEF;

/// Words that come before the program that matters.
const PREFIXES: [&str; 23] = [
    "sudo", "env", "time", "timeout", "command", "xargs", "npx", "uv", "uvx", "run", "if", "then", "else",
    "do", "elif", "while", "until", "exec", "nice", "nohup", "!", "{", "{}",
];
const SCRATCH: [&str; 7] =
    ["/dev", "/proc", "/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var"];
/// What a test or a build leaves behind, and an agent clears away.
const LEFTOVERS: [&str; 10] = [
    ".git",
    ".coverage",
    ".venv",
    "__pycache__",
    "build",
    "coverage",
    "dist",
    "node_modules",
    "target",
    "tmp",
];
const LEFTOVER_ENDINGS: [&str; 9] =
    ["_cache", ".egg-info", ".bak", ".log", ".orig", ".out", ".pyc", ".rej", ".tmp"];

/// A command as the brief would judge it in a session.
pub(super) fn ran(command: &str, result: Option<ToolResult>) -> Option<Ran> {
    let action = Action::Shell { command: command.to_owned(), workdir: None };
    Ran::of(&ToolCall { name: String::new(), input: serde_json::Value::Null, action, result })
}

/// Whether it tests, builds, lints or type-checks.
pub(super) fn is_check(command: &str) -> bool {
    ran(command, None).is_some_and(|ran| ran.is_check())
}

/// Where a script runs.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub project: Option<&'a str>,
    pub directory: Option<&'a str>,
}

/// The files that `script` changes after its last test or build, or in all if it has none. A directory
/// stands for files that it does not name.
pub(super) fn changes(script: &str, setting: Setting<'_>, has_failed: bool) -> Vec<String> {
    let commands = split_script(script);
    // A command that failed by itself has changed nothing, but one of several may have.
    if has_failed
        && commands.iter().filter(|it| it.words.first().is_none_or(|word| word != "cd")).count() == 1
    {
        return Vec::new();
    }
    let mut changed = Vec::new();
    follow(&commands, absolute_path(setting.project, setting.directory.unwrap_or(".")), 0, &mut changed);
    changed.retain(|path| is_work(Path::new(path), setting.project));
    changed
}

fn follow(commands: &[SimpleCommand<'_>], start: String, shells: usize, changed: &mut Vec<String>) {
    let (mut directories, mut follows_check) = (vec![start], false);
    for SimpleCommand { text, words, outputs, depth, is_piped, .. } in commands {
        directories.resize(depth + 1, directories.last().cloned().unwrap_or_default());
        let directory = &mut directories[*depth];
        let is_prefix = |word: &&str| {
            PREFIXES.contains(word)
                || word.contains('=')
                || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        };
        let mut rest = words.iter().map(String::as_str).skip_while(is_prefix);
        let program = rest.next().and_then(|word| word.rsplit('/').next()).unwrap_or_default();
        let arguments: Vec<&str> = rest.collect();
        match (program, arguments.last(), script_of(program, &arguments)) {
            // Its `>` compares.
            ("[[", ..) => continue,
            ("cd" | "pushd", Some(path), _) => *directory = resolve(directory, path),
            (.., Some(script)) if shells < MAX_SHELLS => {
                follow(&split_script(script), directory.clone(), shells + 1, changed);
                follows_check = is_check(script);
            }
            _ if is_check(text) => {
                changed.clear();
                follows_check = true;
            }
            _ => follows_check &= is_piped,
        }
        // Where a check's output goes is its log.
        if !follows_check {
            let named = programs::changed_by(program, &arguments);
            // A variable may name any file, but only one of the project is edited in place.
            let is_editor = ["sed", "gsed", "perl"].contains(&program);
            let named = named.into_iter().map(|path| {
                if is_editor && path.starts_with('$') {
                    path.split_once('/').map_or(".", |(_, rest)| rest)
                } else {
                    path
                }
            });
            changed
                .extend(named.chain(outputs.iter().map(String::as_str)).map(|path| resolve(directory, path)));
        }
    }
}

fn resolve(directory: &str, path: &str) -> String {
    absolute_path(Some(directory).filter(|_| !path.starts_with('$')), path)
}

fn is_work(path: &Path, project: Option<&str>) -> bool {
    let inside = project.and_then(|project| path.strip_prefix(project).ok());
    let is_leftover =
        |name: &str| LEFTOVERS.contains(&name) || LEFTOVER_ENDINGS.iter().any(|it| name.ends_with(it));
    let is_elsewhere =
        path.to_string_lossy().starts_with(['$', '~']) || SCRATCH.iter().any(|it| path.starts_with(it));
    // Writing the contract is not a change to the work, however its path is spelt.
    !path.ends_with(BRIEF)
        && (inside.is_some() || !is_elsewhere)
        && !inside.unwrap_or(path).iter().any(|name| is_leftover(&name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(script: &str, has_failed: bool) -> String {
        changes(script, Setting { project: Some("/tmp/p"), directory: None }, has_failed)
            .join(" ")
            .replace("/tmp/p", ".")
    }

    #[test]
    fn a_plain_change_names_its_files() {
        for (script, files) in [
            ("sed -i 's/a > b/c/' a.py b.py", "./a.py ./b.py"),
            ("sed -i '' -e s/a/b/ a.py; perl -pi.bak -e 's/a/b/' b.py", "./a.py ./b.py"),
            ("for f in *.py; do sed -Ei s/a/b/ \"$f\"; done", "."),
            ("rg -l a | xargs -I {} sed --in-place s/a/b/ {}", "."),
            ("find src -name '*.py' -exec sed -i s/a/b/ {} +", "."),
            ("cd src && cat >'a b.py' <<'EOF'\nrm x > y\nit's\nEOF\necho 1 2>&1 >>../c", "./src/a b.py ./c"),
            ("(cd /tmp && rm x); sudo /bin/rm -rf old", "./old"),
            ("echo x | tee -a a.py; cp /tmp/b b.py; cp b.py /tmp/; mv c d", "./a.py ./b.py ./c ./d"),
            ("bash -lc 'git apply /tmp/fix.diff'", "."),
            ("git -C . rm -q a.py && git checkout -- b.py", "./a.py ."),
            ("patch -p1 < fix.diff; cargo fmt; git reset --hard", ". . ."),
            ("rm a.py; pytest && rm b.py", "./b.py"),
            ("rm a.py; git commit -m 'fix; make test pass'", "./a.py"),
            ("bash -euc 'sh -c \"pytest; rm a.py\"' name", "./a.py"),
            ("echo `rm a.py`; nohup rm b.py & ls >& c", "./a.py ./b.py ./c"),
            ("case $x in a) rm a.py;; esac; f() { rm b.py; }; ((rm c; ls) | cat)", "./a.py ./b.py ./c"),
            ("echo x > ../../srv/other.py", "/srv/other.py"),
        ] {
            assert_eq!(changed(script, false), files, "{script}");
        }
    }

    #[test]
    fn looking_committing_and_clearing_up_change_nothing() {
        for script in [
            "sed -n 1,5p a.py 2>/dev/null; grep -i '>' a.py >&2; perl -Ilib x.pl a # rm a.py",
            "git add -A && git commit -m \"$(cat <<'EOF'\nrm a 5\" nail :) > b\nEOF\n)\" && git push",
            "git checkout -b fix; git switch -c fix; git stash list; git restore --staged a; git reset",
            "git apply --check x.diff; cargo fmt -- --check; git diff > /tmp/x.diff",
            "rm -rf __pycache__ .pytest_cache target/debug run.log \"$scratch\"; cd /tmp; rm x",
            "sed -i s/a/b/ a.py && pytest 2>&1 | tail -5 | tee results.txt",
            "bash -c 'rm a.py; pytest' &> results.txt",
            "[[ a > b ]]; echo $((2 > 1)); ((3 > 2)); cat <<< 'a > b'; diff <(ls) <(ls a)",
            "cat >> \"$dir/HANDOFF.md\" <<EOF\nRESULT: DONE\nEOF\nsed -i s/a/b/ $dir/HANDOFF.md",
        ] {
            assert_eq!(changed(script, false), "", "{script}");
        }
    }

    #[test]
    fn a_failure_clears_only_a_command_that_ran_alone() {
        assert_eq!(changed("cd src && git apply x.diff", true), "");
        assert_eq!(changed("rm a.py; false", true), "./a.py");
    }

    #[test]
    fn a_script_that_is_cut_anywhere_or_nested_without_end_is_read() {
        let script = "rm a; x \"$(cat <<-'E'\né\nE\n)\" $((1)) \\\n 2>&1 | (y) <";
        for (at, _) in script.char_indices().skip("rm a".len()) {
            assert_eq!(changed(&script[..at], false), "./a");
        }
        assert_eq!(changed(&format!("{}; rm a", "( ".repeat(100_000)), false), "./a");
    }
}
