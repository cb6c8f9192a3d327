//! Which program a simple command runs, and what for.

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
    "hatch", "bundle", "run", "py", "conda", "pixi", "coverage", "xvfb-run", "pipefail", "if", "then",
    "else", "do",
];
const LOOKERS: &[&str] = &[
    "cd", "pushd", "ls", "cat", "head", "tail", "find", "fd", "sed", "nl", "wc", "which", "test", "[",
    "stat", "diff", "echo", "pwd", "sort", "pgrep", "type",
];

/// They exit 1 when nothing matches.
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag"];
pub(super) const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash"];
const CONTAINER_TOOLS: &[&str] = &["docker", "docker-compose", "podman", "podman-compose", "nerdctl"];
/// Options whose value is the next word: of wrappers, of container tools, of `ssh` and of `make`.
const WRAPPER_OPTIONS: &[&str] =
    &["--with", "--extra", "--group", "--project", "--directory", "--package", "-n"];
const CONTAINER_OPTIONS: &[&str] = &[
    "-e",
    "-p",
    "-u",
    "-v",
    "-w",
    "--env",
    "--env-file",
    "--mount",
    "--name",
    "--network",
    "--platform",
    "--user",
    "--volume",
    "--workdir",
];
const SSH_OPTIONS: &[&str] = &["-F", "-J", "-i", "-l", "-o", "-p"];
const MAKE_OPTIONS: &[&str] = &["-C", "-f", "-I", "--directory", "--file"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Program<'a> {
    /// A shell that was given this script, as in `bash -c SCRIPT`.
    Script(&'a str),
    /// `cd`, with its argument.
    Enter(&'a str),
    Search,
    Plain(Purpose),
}

impl<'a> Program<'a> {
    pub fn of(stage: &'a str) -> Self {
        let mut words = stage.split_whitespace().filter(|word| *word != "\\");
        let mut is_shell = false;
        while let Some(word) = words.next() {
            let name = base_name(word.trim_matches(['(', ')', '{', '"', '\'']));
            let script = match name {
                "--version" | "--help" => return Self::Plain(Purpose::Look),
                _ if is_shell && name.starts_with('-') && !name.starts_with("--") && name.contains('c') => {
                    words.next()
                }
                "ssh" => operand(&mut words, SSH_OPTIONS).and_then(|_host| words.next()),
                _ if CONTAINER_TOOLS.contains(&name) => {
                    if words.any(|word| ["exec", "run"].contains(&word)) {
                        operand(&mut words, CONTAINER_OPTIONS);
                    }
                    continue;
                }
                "kubectl" => {
                    words.find(|word| *word == "--");
                    continue;
                }
                _ if WRAPPER_OPTIONS.contains(&name) && !is_shell => {
                    words.next();
                    continue;
                }
                _ if SHELLS.contains(&name) => {
                    is_shell = true;
                    continue;
                }
                _ if is_prefix(name) => continue,
                _ if stage.contains("--version") || stage.contains("--help") => {
                    return Self::Plain(Purpose::Look);
                }
                "cd" | "pushd" => {
                    return Self::Enter(
                        words.take_while(|word| !word.contains('>')).last().unwrap_or_default(),
                    );
                }
                _ if SEARCHERS.contains(&name) => return Self::Search,
                _ => return Self::Plain(purpose(name, words)),
            };
            // `word` is a slice of `stage`, so the script is all from there on.
            let start = script.map(|word| word.as_ptr().addr() - stage.as_ptr().addr());
            return start
                .map_or(Self::Plain(Purpose::Other), |start| Self::Script(unquoted(&stage[start..])));
        }
        Self::Plain(Purpose::Other)
    }

    pub fn purpose(self) -> Purpose {
        match self {
            Self::Script(_) => Purpose::Other,
            Self::Enter(_) | Self::Search => Purpose::Look,
            Self::Plain(purpose) => purpose,
        }
    }
}

fn is_prefix(word: &str) -> bool {
    word.is_empty()
        || WRAPPERS.contains(&word)
        || word.starts_with("python")
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
}

/// The next word that is neither an option nor the value of one of `options`.
fn operand<'a>(words: &mut impl Iterator<Item = &'a str>, options: &[&str]) -> Option<&'a str> {
    loop {
        match words.next()? {
            word if options.contains(&word) => drop(words.next()),
            word if word.starts_with('-') => {}
            word => return Some(word),
        }
    }
}

/// What is inside the quotes that `text` opens with, if it does.
fn unquoted(text: &str) -> &str {
    let inside = |quote| Some(text.strip_prefix(quote)?.rsplit_once(quote)?.0);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

fn purpose<'a>(program: &str, arguments: impl Iterator<Item = &'a str>) -> Purpose {
    let arguments = arguments.map(|word| word.trim_matches(['(', ')']));
    let is_check = match program {
        "make" | "gmake" => makes_a_check(arguments),
        _ if RUNNERS.contains(&program) => is_check_task(arguments.take(4)),
        _ => {
            CHECKERS.contains(&program)
                || ([".sh", ".py"].iter().any(|ending| program.ends_with(ending))
                    && program.split(['_', '-', '.']).any(|word| ["test", "tests", "build"].contains(&word)))
        }
    };
    match (is_check, LOOKERS.contains(&program)) {
        (true, _) => Purpose::Check,
        (false, true) => Purpose::Look,
        (false, false) => Purpose::Other,
    }
}

/// The default target is a build.
fn makes_a_check<'a>(arguments: impl Iterator<Item = &'a str>) -> bool {
    let mut arguments = arguments.take_while(|word| !word.contains('>'));
    let is_target = |word: &&str| !word.contains(['=', '$']) && word.parse::<u32>().is_err();
    let mut targets =
        std::iter::from_fn(|| operand(&mut arguments, MAKE_OPTIONS)).filter(is_target).peekable();
    targets.peek().is_none() || targets.any(|target| target == "all" || is_check_task([target].into_iter()))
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
