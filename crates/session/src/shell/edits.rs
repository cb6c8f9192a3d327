//! Which of a project's files a shell command plainly changes, judged from its words alone.

use super::editors::changed_by;
use super::program::{Program, Purpose, is_prefix, script_of};
use super::script::{MAX_SHELLS, stages};
use super::split::{SimpleCommand, split_script};
use super::wrappers::is_wrapper;
use crate::{Outcome, path};

const PATCH_START: &str = "*** Begin Patch";
const PATCH_END: &str = "*** End Patch";
const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// The store's contract. To write it is no change to the work.
const CONTRACT: &str = "HANDOFF.md";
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

/// Paths are relative to the session's directory, unless the script says otherwise. A directory stands
/// for files that the script does not name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edits {
    /// The files that its `apply_patch` commands name.
    pub patched: Vec<String>,
    /// All that it changes, in order.
    pub changed: Vec<String>,
    /// How many of those come before its last test or build.
    tested: usize,
    /// It is one command, so it has changed nothing if it failed.
    is_alone: bool,
}

impl Edits {
    pub fn of(script: &str, workdir: Option<&str>) -> Self {
        Self::of_split(script, &split_script(script), workdir)
    }

    /// `commands` are those of `script`.
    pub(super) fn of_split(script: &str, commands: &[SimpleCommand<'_>], workdir: Option<&str>) -> Self {
        let working = commands.iter().filter(|it| it.words.first().is_none_or(|word| word != "cd"));
        let mut edits = Self { is_alone: working.count() == 1, ..Self::default() };
        let mut patches = std::iter::once(script).flat_map(|script| script.split(PATCH_START).skip(1));
        edits.follow(commands, workdir.unwrap_or_default().to_owned(), 0, &mut patches);
        edits
    }

    pub fn is_empty(&self) -> bool {
        self.patched.is_empty() && self.changed.is_empty()
    }

    /// The work that no test or build in the script has seen, as absolute paths. `outcome` is `None`
    /// while there is no result.
    pub fn untested(&self, project: Option<&str>, outcome: Option<Outcome>) -> Vec<String> {
        let mut paths = self.written(project, outcome);
        paths.drain(..self.tested.min(paths.len()));
        paths.retain(|path| is_work(path, project));
        paths
    }

    /// Like [`Self::untested`], with what was tested and what is no work.
    pub fn written(&self, project: Option<&str>, outcome: Option<Outcome>) -> Vec<String> {
        let has_run = match outcome {
            Some(Outcome::Ok | Outcome::Running | Outcome::Unrecorded) => true,
            Some(Outcome::Failed) => !self.is_alone,
            Some(Outcome::Interrupted) | None => false,
        };
        self.changed.iter().filter(|_| has_run).map(|path| resolve(project, path)).collect()
    }

    fn follow(
        &mut self,
        commands: &[SimpleCommand<'_>],
        start: String,
        shells: usize,
        patches: &mut dyn Iterator<Item = &str>,
    ) {
        let (mut directories, mut follows_check) = (vec![start], false);
        for SimpleCommand { words, outputs, depth, is_piped, .. } in commands {
            if directories.len() != depth + 1 {
                directories.resize(depth + 1, directories.last().cloned().unwrap_or_default());
            }
            let directory = &mut directories[*depth];
            let comes_first =
                |word: &&str| is_prefix(word) || is_wrapper(word) || ["command", "{}"].contains(word);
            let mut rest = words.iter().map(String::as_str).skip_while(comes_first);
            let program = rest.next().and_then(|word| word.rsplit('/').next()).unwrap_or_default();
            let arguments: Vec<&str> = rest.collect();
            match (program, arguments.last(), script_of(program, &arguments)) {
                // Its `>` compares.
                ("[[", ..) => continue,
                ("cd" | "pushd", Some(path), _) => *directory = resolve(Some(directory), path),
                (.., Some(script)) if shells < MAX_SHELLS => {
                    let inner = split_script(script);
                    self.follow(&inner, directory.clone(), shells + 1, patches);
                    follows_check = has_check(&inner);
                }
                _ if is_check(words) => {
                    self.tested = self.changed.len();
                    follows_check = true;
                }
                _ => follows_check &= is_piped,
            }
            // Where a check's output goes is its log.
            if follows_check {
                continue;
            }
            let resolve = |path: &str| resolve(Some(directory), path);
            let named = match (program == "apply_patch").then(|| patches.next()).flatten() {
                Some(patch) => {
                    self.patched.extend(files_in(patch).map(resolve));
                    files_in(patch).collect()
                }
                None => changed_by(program, &arguments),
            };
            // A variable may name any file, but only one of the project is edited in place.
            let is_editor = ["sed", "gsed", "perl"].contains(&program);
            let named = named.into_iter().map(|path| {
                if is_editor && path.starts_with('$') {
                    path.split_once('/').map_or(".", |(_, rest)| rest)
                } else {
                    path
                }
            });
            self.changed.extend(named.chain(outputs.iter().map(String::as_str)).map(resolve));
        }
    }
}

fn files_in(patch: &str) -> impl Iterator<Item = &str> {
    let lines = patch.lines().take_while(|line| !line.starts_with(PATCH_END));
    lines
        .filter_map(|line| PATCH_HEADINGS.iter().find_map(|heading| line.strip_prefix(heading)))
        .map(str::trim)
}

fn is_check(words: &[String]) -> bool {
    match Program::of(words) {
        Program::Script(script) => has_check(&split_script(&script)),
        program => program.purpose() == Purpose::Check,
    }
}

fn has_check(commands: &[SimpleCommand<'_>]) -> bool {
    stages(commands).iter().any(|stage| stage.program.purpose() == Purpose::Check)
}

fn resolve(directory: Option<&str>, path: &str) -> String {
    path::absolute(directory.filter(|_| !path.starts_with('$')), path)
}

fn is_work(path: &str, project: Option<&str>) -> bool {
    let inside = project.and_then(|project| path::inside(project, path));
    let is_leftover =
        |name: &str| LEFTOVERS.contains(&name) || LEFTOVER_ENDINGS.iter().any(|it| name.ends_with(it));
    let is_elsewhere = path.starts_with(['$', '~'])
        || path.contains(r"\AppData\Local\Temp\")
        || SCRATCH.iter().any(|it| path::inside(it, path).is_some());
    path::names(path).next_back() != Some(CONTRACT)
        && (inside.is_some() || !is_elsewhere)
        && !path::names(inside.as_deref().unwrap_or(path)).any(is_leftover)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(script: &str, has_failed: bool) -> String {
        let outcome = if has_failed { Outcome::Failed } else { Outcome::Ok };
        Edits::of(script, None).untested(Some("/tmp/p"), Some(outcome)).join(" ").replace("/tmp/p", ".")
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
    fn each_patch_in_a_script_names_its_files() {
        let patch =
            |name| format!("apply_patch <<'EOF'\n{PATCH_START}\n*** Update File: {name}\n{PATCH_END}\nEOF\n");
        let script = format!("mkdir -p b && {}pytest\ncd src\n{}", patch("a.py"), patch("b.py"));
        assert_eq!(Edits::of(&script, Some("web")).patched, ["web/a.py", "web/src/b.py"]);
        assert_eq!(changed(&script, false), "./src/b.py");
        assert_eq!(Edits::of(&patch("a.py").replace("apply_patch", "cat"), None).patched, [""; 0]);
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
