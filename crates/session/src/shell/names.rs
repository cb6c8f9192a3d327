//! The programs, verbs and options that are known by name.

/// Programs that are a check whatever their arguments.
pub(super) const CHECKERS: &[&str] = &[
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
    "msbuild",
    "Invoke-Pester",
    "golangci-lint",
];
/// Programs that are a check when they are given one of [`CHECK_VERBS`].
pub(super) const RUNNERS: &[&str] = &[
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
pub(super) const CHECK_VERBS: &[&str] = &[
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
pub(super) const READ_ONLY_PROGRAMS: &[&str] = &[
    "cd", "pushd", "ls", "cat", "head", "tail", "find", "fd", "sed", "nl", "wc", "which", "test", "[",
    "stat", "diff", "echo", "pwd", "sort", "pgrep", "type",
];

/// They exit 1 when nothing matches.
pub(super) const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag"];
pub(super) const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash"];
pub(super) const CONTAINER_TOOLS: &[&str] =
    &["docker", "docker-compose", "podman", "podman-compose", "nerdctl"];
/// Options whose value is the next word: of wrappers, of container tools, of `ssh` and of `make`.
pub(super) const WRAPPER_OPTIONS: &[&str] =
    &["--with", "--extra", "--group", "--project", "--directory", "--package", "-n"];
pub(super) const CONTAINER_OPTIONS: &[&str] = &[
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
pub(super) const SSH_OPTIONS: &[&str] = &["-F", "-J", "-i", "-l", "-o", "-p"];
pub(super) const MAKE_OPTIONS: &[&str] = &["-C", "-f", "-I", "--directory", "--file"];
