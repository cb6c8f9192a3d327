//! The programs whose whole job is to change files, and which of their arguments those are.

/// With any of these, nothing is changed.
const REHEARSALS: [&str; 7] =
    ["--check", "--dry-run", "--diff", "--stat", "--numstat", "--help", "--version"];
/// The directory that it runs in, for a command that does not say which files.
const HERE: &str = ".";

/// What `program` writes, moves or removes.
pub(super) fn changed_by<'a>(program: &str, arguments: &[&'a str]) -> Vec<&'a str> {
    let has = |words: &[&str]| arguments.iter().any(|it| words.contains(it));
    let has_letter = |letter: char| {
        let mut clusters = arguments.iter().filter_map(|it| it.strip_prefix('-')?.split('.').next());
        // Perl's `-Ilib` and `-Mstrict` are not clusters.
        clusters.any(|it| !it.starts_with(['-', 'I', 'M']) && it.contains(letter))
    };
    let here_if = |changes: bool| if changes { vec![HERE] } else { Vec::new() };
    match program {
        _ if has(&REHEARSALS) => Vec::new(),
        "rm" | "unlink" | "mv" | "tee" => operands(arguments, &[]),
        "truncate" => operands(arguments, &["-s", "-r"]),
        "cp" | "ln" => match arguments.iter().position(|it| *it == "-t") {
            Some(at) => arguments.get(at + 1).copied().into_iter().collect(),
            None => operands(arguments, &[]).pop().into_iter().collect(),
        },
        "sed" | "gsed" | "perl"
            if has_letter('i') || arguments.iter().any(|it| it.starts_with("--in-place")) =>
        {
            let options = ["-e", "-f", "--expression", "--file"];
            let mut files = operands(arguments, &options);
            files.drain(..usize::from(!has(&options)).min(files.len()));
            // `xargs` or `find` names them.
            files.retain(|file| *file != "{}");
            if files.is_empty() { vec![HERE] } else { files }
        }
        "find" => {
            let run = arguments.iter().position(|it| *it == "-exec").map(|at| &arguments[at + 1..]);
            let edits = run.and_then(<[_]>::split_first).is_some_and(|(name, rest)| {
                ["sed", "perl"].contains(name) && !changed_by(name, rest).is_empty()
            });
            here_if(edits)
        }
        "git" => match operands(arguments, &["-C", "-c"])[..] {
            ["apply" | "rm", ..] if has(&["--cached"]) => Vec::new(),
            ["restore", ..] if has(&["--staged", "-S"]) && !has(&["--worktree", "-W"]) => Vec::new(),
            ["rm" | "mv" | "restore", ref paths @ ..] => paths.to_vec(),
            ["checkout" | "switch", ref rest @ ..] => {
                let is_new_branch =
                    has(&["-b", "-B", "-c", "-C"]) && rest.len() <= usize::from(!has(&["-c", "-C"]));
                here_if(!is_new_branch)
            }
            ["reset", ..] => here_if(has(&["--hard"])),
            ["stash", ..] => here_if(!has(&["list", "show", "drop", "clear"])),
            ["apply" | "am" | "cherry-pick" | "revert" | "merge" | "rebase" | "pull", ..] => vec![HERE],
            _ => Vec::new(),
        },
        "patch" | "apply_patch" | "black" | "isort" | "rustfmt" => vec![HERE],
        "cargo" | "go" | "ruff" | "eslint" | "prettier" | "gofmt" => {
            let formats = arguments.first().is_some_and(|verb| ["fmt", "format", "fix"].contains(verb));
            here_if(formats || has(&["--fix", "--write"]) || (program == "gofmt" && has(&["-w"])))
        }
        _ => Vec::new(),
    }
}

/// Those that are neither an option nor the value of one of `options`.
fn operands<'a>(arguments: &[&'a str], options: &[&str]) -> Vec<&'a str> {
    let is_value = |at: usize| at > 0 && options.contains(&arguments[at - 1]);
    let places = (0..arguments.len()).filter(|at| !arguments[*at].starts_with('-') && !is_value(*at));
    places.map(|at| arguments[at]).collect()
}
