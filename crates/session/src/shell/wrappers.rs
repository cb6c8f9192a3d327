//! The words that stand before the program that a command is really about, as `sudo` and `uv run` do.

enum Wrapper {
    /// It runs a program from `PATH`. These options of its own take a value.
    Local(&'static [&'static str]),
    /// The same, but the command is not one plain run of that program: `xargs` repeats it, and `nohup`
    /// takes its output away.
    Indirect(&'static [&'static str]),
    /// It belongs to a tool that supplies the program, which need not be installed here.
    Supplying,
}

fn wrapper(word: &str) -> Option<Wrapper> {
    Some(match word {
        "env" => Wrapper::Local(&["-u", "-C"]),
        "nice" => Wrapper::Local(&["-n"]),
        "sudo" => Wrapper::Local(&["-u", "-g"]),
        "timeout" => Wrapper::Local(&["-s", "-k"]),
        "nohup" => Wrapper::Indirect(&[]),
        "xargs" => Wrapper::Indirect(&["-I", "-n", "-P", "-d", "-L", "-a"]),
        "npx" | "bunx" | "uv" | "uvx" | "poetry" | "pipenv" | "pdm" | "hatch" | "bundle" | "run" | "py"
        | "conda" | "pixi" | "coverage" | "xvfb-run" | "pipefail" => Wrapper::Supplying,
        _ => return None,
    })
}

/// Whether `word` only leads up to the program that a command runs.
pub fn is_wrapper(word: &str) -> bool {
    wrapper(word).is_some()
}

/// Whether a command with `word` in front still counts as a run of the same program.
pub(super) fn is_transparent(word: &str) -> bool {
    matches!(wrapper(word), Some(Wrapper::Local(_) | Wrapper::Supplying))
}

/// The options that take a value, if `word` runs another program from `PATH`.
pub(super) fn options_if_local(word: &str) -> Option<&'static [&'static str]> {
    match wrapper(word)? {
        Wrapper::Local(options) | Wrapper::Indirect(options) => Some(options),
        Wrapper::Supplying => None,
    }
}
