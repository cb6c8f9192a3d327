//! What a shell command is for, judged from its words alone.

use crate::text::fingerprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It only looks, so a failure is an answer ("no match") and not a problem.
    Look,
    Other,
    /// It tests, builds, lints or type-checks.
    Check,
}

/// Programs that are a check whatever their arguments.
const CHECKERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "tox",
    "nox",
    "mypy",
    "pyright",
    "flake8",
    "pylint",
    "jest",
    "vitest",
    "mocha",
    "tsc",
    "tsgo",
    "eslint",
    "rspec",
    "phpunit",
    "ctest",
    "ninja",
    "xcodebuild",
    "golangci-lint",
];
/// Programs that are a check when they are given one of [`CHECK_VERBS`].
const RUNNERS: &[&str] = &[
    "cargo",
    "go",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "node",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "dotnet",
    "swift",
    "mix",
    "rake",
    "rails",
    "make",
    "just",
    "task",
    "bazel",
    "cmake",
    "meson",
    "zig",
    "sbt",
    "stack",
    "cabal",
    "flutter",
    "dart",
    "ruff",
    "biome",
    "playwright",
    "vite",
    "next",
    "turbo",
    "nx",
    "manage.py",
];
const CHECK_VERBS: &[&str] = &[
    "test",
    "tests",
    "nextest",
    "build",
    "check",
    "clippy",
    "vet",
    "lint",
    "typecheck",
    "verify",
    "compile",
    "package",
    "assemble",
    "spec",
];
/// Words that come before the program that matters.
const WRAPPERS: &[&str] = &[
    "sudo", "env", "time", "timeout", "nice", "exec", "npx", "bunx", "uv", "uvx", "poetry", "pipenv", "pdm",
    "hatch", "bundle", "run", "bash", "sh", "py",
];
const LOOKERS: &[&str] = &[
    "cd", "ls", "cat", "head", "tail", "grep", "rg", "find", "fd", "sed", "nl", "wc", "which", "test", "[",
    "stat", "diff", "echo", "pwd", "sort", "pgrep", "type",
];

pub(crate) fn purpose(command: &str) -> Purpose {
    stages(command).map(|(stage, _)| stage_purpose(stage)).max().unwrap_or(Purpose::Look)
}

/// The same for two runs of a command that differ only in how their output is trimmed.
pub(crate) fn key(command: &str) -> u64 {
    let mut words = Vec::new();
    let mut is_piped_into = false;
    for (stage, separator) in stages(command) {
        if !(is_piped_into && stage_purpose(stage) == Purpose::Look) {
            words.extend(stage.split_whitespace().filter(|word| *word != "2>&1"));
        }
        is_piped_into = separator == "|";
    }
    fingerprint(&words)
}

/// Whether the command can exit 0 although its check failed, as `cargo test | tail` does.
pub(crate) fn hides_status(command: &str) -> bool {
    let stages: Vec<_> = stages(command).collect();
    let before_last = &stages[..stages.len().saturating_sub(1)];
    let mut after_check = before_last.iter().skip_while(|(stage, _)| stage_purpose(stage) != Purpose::Check);
    after_check
        .any(|(_, separator)| *separator != "&&" && !(*separator == "|" && command.contains("pipefail")))
}

/// The simple commands of a script, each with the operator after it. A here-document ends the script.
fn stages(command: &str) -> impl Iterator<Item = (&str, &str)> {
    let body_start = command.find("<<").and_then(|at| command[at..].find('\n').map(|line_end| at + line_end));
    let mut rest = &command[..body_start.unwrap_or(command.len())];
    let next = move || {
        if rest.is_empty() {
            return None;
        }
        let (start, end) = find_operator(rest.as_bytes()).unwrap_or((rest.len(), rest.len()));
        let stage = (rest[..start].trim(), &rest[start..end]);
        rest = &rest[end..];
        Some(stage)
    };
    std::iter::from_fn(next).filter(|(stage, _)| !stage.is_empty())
}

fn find_operator(script: &[u8]) -> Option<(usize, usize)> {
    let (mut quote, mut at) = (None, 0);
    while let Some(&byte) = script.get(at) {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => at += 1,
            (Some(open), _) if open == byte => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'&' | b'|') if script.get(at + 1) == Some(&byte) => return Some((at, at + 2)),
            (None, b'|' | b';' | b'\n') => return Some((at, at + 1)),
            _ => {}
        }
        at += 1;
    }
    None
}

fn stage_purpose(stage: &str) -> Purpose {
    if stage.contains("--version") || stage.contains("--help") {
        return Purpose::Look;
    }
    let mut words = stage.split_whitespace().map(|word| word.trim_matches(['(', ')']));
    let is_prefix = |word: &str| {
        WRAPPERS.contains(&word)
            || word.starts_with("python")
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || word.contains('=')
    };
    let Some(program) = words.by_ref().map(base_name).find(|word| !is_prefix(word)) else {
        return Purpose::Other;
    };
    let mut arguments = words.take(4).peekable();
    let is_check = CHECKERS.contains(&program)
        || (program == "make"
            && arguments.peek().is_none_or(|word| word.starts_with("-j") || *word == "2>&1"))
        || (RUNNERS.contains(&program) && is_check_task(arguments))
        || ([".sh", ".py"].iter().any(|ending| program.ends_with(ending))
            && program.split(['_', '-', '.']).any(|word| ["test", "tests", "build"].contains(&word)));
    match (is_check, LOOKERS.contains(&program)) {
        (true, _) => Purpose::Check,
        (false, true) => Purpose::Look,
        (false, false) => Purpose::Other,
    }
}

fn is_check_task<'a>(arguments: impl Iterator<Item = &'a str>) -> bool {
    let mut before_install = arguments.take_while(|word| !["install", "i", "add", "remove"].contains(word));
    before_install.any(|word| {
        CHECKERS.contains(&word) || word.split([':', '-']).any(|part| CHECK_VERBS.contains(&part))
    })
}

fn base_name(word: &str) -> &str {
    if word.contains('=') { word } else { word.rsplit('/').next().unwrap_or(word) }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        ] {
            assert_eq!(purpose(command), expected, "{command}");
        }
    }

    #[test]
    fn trimming_the_output_does_not_make_another_command() {
        assert_eq!(key("cargo test"), key("cargo  test 2>&1 | tail -20"));
        assert_ne!(key("cargo test"), key("cargo test cart"));
    }

    #[test]
    fn a_pipe_or_a_later_command_hides_the_status() {
        assert!(hides_status("cargo test | tail"));
        assert!(hides_status("pytest || true"));
        assert!(hides_status("pytest; echo done"));
        assert!(!hides_status("cd shop; pytest && echo done\n"));
        assert!(!hides_status("set -o pipefail; pytest | tail"));
    }
}
