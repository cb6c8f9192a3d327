//! What a shell command is for, judged from its words alone.

mod editors;
mod edits;
mod names;
mod needs;
mod powershell;
mod powershell_split;
mod program;
mod script;
mod split;
mod wrappers;

pub(crate) use edits::Edits;
pub use needs::programs;
pub use powershell::as_posix;
use program::Program;
pub(crate) use program::Purpose;
pub use program::script_of;
pub use script::MAX_SHELLS;
use script::Stage;
pub use split::{SimpleCommand, split_script};
pub use wrappers::is_wrapper;

use crate::Outcome;
use crate::text::{fingerprint, hash};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub(crate) purpose: Purpose,
    /// One for each check in it, or else one for the whole. None if it only looks.
    pub(crate) keys: Box<[Key]>,
    /// It can exit 0 although its check failed, as `cargo test | tail` does.
    pub(crate) hides_status: bool,
    /// It can exit 1 although nothing failed, as `cargo build | grep error` does.
    pub(crate) ends_in_search: bool,
    /// `None` if it changes no file.
    pub(crate) edits: Option<Box<Edits>>,
}

/// The same for two runs that differ only in how they are set up and how their output is trimmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub words: u64,
    /// Where it ran, if it says. Only the last name counts, since one `cd` builds on another.
    pub directory: Option<u64>,
}

impl Command {
    pub(crate) fn of(command: &str, workdir: Option<&str>) -> Self {
        let command = &*as_posix(command);
        let commands = split_script(command);
        let stages = script::stages(&commands);
        let purpose = purpose(&stages);
        let mut directory = workdir.and_then(directory_key);
        let (mut keys, mut words) = (Vec::new(), Vec::new());
        for stage in essential(&stages, purpose) {
            if let Program::Enter(path) = &stage.program {
                directory = directory_key(path);
                continue;
            }
            words.extend(stage.words());
            if purpose == Purpose::Check {
                keys.push(Key { words: fingerprint(&words), directory });
                words.clear();
            }
        }
        if purpose == Purpose::Other {
            keys.push(Key { words: fingerprint(&words), directory });
        }
        let ends_in_search = matches!(&stages[..], [.., before, last]
            if last.program == Program::Search && !["&&", "||"].contains(&before.operator));
        let edits = Some(Edits::of_split(command, &commands, workdir))
            .filter(|edits| !edits.is_empty())
            .map(Box::new);
        let hides_status = hides_status(&stages, command);
        Self { purpose, keys: keys.into(), hides_status, ends_in_search, edits }
    }

    /// See [`Edits::untested`].
    pub(crate) fn untested(&self, project: Option<&str>, outcome: Option<Outcome>) -> Vec<String> {
        self.edits.as_ref().map(|edits| edits.untested(project, outcome)).unwrap_or_default()
    }

    /// See [`Edits::written`].
    pub(crate) fn written(&self, project: Option<&str>, outcome: Option<Outcome>) -> Vec<String> {
        self.edits.as_ref().map(|edits| edits.written(project, outcome)).unwrap_or_default()
    }

    pub(crate) fn patched(&self) -> &[String] {
        self.edits.as_ref().map_or(&[], |edits| &edits.patched)
    }
}

/// A shorter command that the brief still takes for a run of the same one.
pub fn essential_command(command: &str) -> String {
    let stages = script::stages(&split_script(&as_posix(command)));
    essential(&stages, purpose(&stages)).map(|stage| &*stage.text).collect::<Vec<_>>().join("; ")
}

fn purpose(stages: &[Stage]) -> Purpose {
    stages.iter().map(|stage| stage.program.purpose()).max().unwrap_or(Purpose::Look)
}

/// The stages that a command is run for, and those that say where.
fn essential(stages: &[Stage], purpose: Purpose) -> impl Iterator<Item = &Stage> {
    stages.iter().filter(move |stage| {
        purpose != Purpose::Look
            && (stage.program.purpose() == purpose || matches!(stage.program, Program::Enter(_)))
    })
}

fn directory_key(path: &str) -> Option<u64> {
    let name = path.rsplit(['/', '\\']).find(|name| !name.is_empty())?;
    (!["", ".", "..", "-"].contains(&name) && !name.contains('$')).then(|| hash(name))
}

fn hides_status(stages: &[Stage], command: &str) -> bool {
    let mut after_check =
        (1..).zip(stages).skip_while(|(_, stage)| stage.program.purpose() != Purpose::Check);
    after_check.any(|(number, stage)| match stage.operator {
        "&" => true,
        "&&" => false,
        "|" | "|&" => !command.contains("pipefail"),
        _ => number < stages.len(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn purpose(command: &str) -> Purpose {
        Command::of(command, None).purpose
    }

    fn key(command: &str) -> Box<[Key]> {
        Command::of(command, None).keys
    }

    fn hides_status(command: &str) -> bool {
        Command::of(command, None).hides_status
    }

    #[test]
    fn checks_are_found_behind_wrappers_and_in_chains() {
        for command in [
            "cargo test -p shop",
            "cd web && npm run test:unit 2>&1 | tail -5",
            "PYTHONPATH=/src uv run python3 -B -m pytest -q",
            "timeout 60 ./gradlew build",
            "make",
            "bash scripts/run_tests.sh",
            "node --test",
            "bash -lc \"cargo test\"",
            "/bin/zsh -euo pipefail -c 'cd web; sh -c \"npm test\"' 2>&1 | tail",
            "docker compose exec web pytest",
            "docker compose -f ci.yml run --rm -w /app web sh -c 'go vet ./...'",
            "docker run --rm -v $PWD:/src rust:1 \\\n  cargo build",
            "kubectl exec -n shop web -- pytest",
            "ssh -p 22 builder 'cd shop && make'",
            "uv run --extra dev pytest",
            "make all",
            "make -C src -j 4 CC=clang > log",
            "make clean all",
            "for seed in 1 2; do pytest; done",
            "cat > f <<EOF\nit's\nEOF\npytest",
            "cat <<-'A B' - <<\\C | tee f\n\tx\n\tA B\n\"\nC\npytest",
            "git commit -m \"$(cat <<'EOF'\nA 5\" nail :)\nEOF\n)\" && pytest",
            "grep x <<< word\npytest",
            "echo $((1 << 2)) '<<EOF'\npytest",
            "# let's see\npytest",
            "./serve & pytest",
            "RUSTFLAGS='-D warnings' cargo test",
            "case $1 in unit) pytest;; esac",
            "((cd web && npm test) | tail)",
            r"Set-Location web; .\node_modules\.bin\jest.cmd 2>&1 | Select-Object -Last 20",
            r"& 'C:\Program Files\dotnet\dotnet.exe' test",
            r"powershell -File .\scripts\build.ps1",
            "Invoke-Pester",
        ] {
            assert_eq!(purpose(command), Purpose::Check, "{command}");
        }
    }

    #[test]
    fn a_mention_of_a_check_is_not_one() {
        for (command, expected) in [
            ("rg -n 'cargo test|pytest' docs", Purpose::Look),
            ("cat test_cart.py", Purpose::Look),
            ("pytest --version", Purpose::Look),
            ("git commit -m \"fix; make test pass\"", Purpose::Other),
            ("npm install jest", Purpose::Other),
            ("tee notes <<EOF\npytest\nEOF", Purpose::Other),
            ("cat <<EOF\n EOF\npytest\nEOF\nls", Purpose::Look),
            ("cat <<EOF\npytest", Purpose::Look),
            ("bash -c 'grep pytest notes'", Purpose::Look),
            ("docker compose exec pytest ./seed", Purpose::Other),
            ("docker logs pytest", Purpose::Other),
            ("make -C build clean", Purpose::Other),
            (r"Get-Content .\tests\test_cart.py | Select-String pytest", Purpose::Look),
        ] {
            assert_eq!(purpose(command), expected, "{command}");
        }
    }

    #[test]
    fn trimming_the_output_does_not_make_another_command() {
        assert_eq!(key("cargo test"), key("cargo  test 2>&1 | tail -20"));
        assert_eq!(key("cargo test"), key("bash -lc 'cargo test > log 2>&1' |& tail"));
        assert_ne!(key("cargo test"), key("cargo test cart"));
    }

    #[test]
    fn a_pipe_or_a_later_command_hides_the_status() {
        assert!(hides_status("cargo test | tail"));
        assert!(hides_status("pytest || true"));
        assert!(hides_status("pytest; echo done"));
        assert!(hides_status("pytest &"));
        assert!(hides_status("(cd shop; pytest) 2>&1 | tail"));
        assert!(!hides_status("time (cd shop; pytest;) > log"));
        assert!(!hides_status("cd shop; pytest && echo done\n"));
        assert!(!hides_status("set -o pipefail; pytest | tail"));
    }
}
