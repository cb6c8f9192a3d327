//! The programs that a script needs on the machine that runs it.

use super::program::{Program, SHELLS};
use super::script::{MAX_DEPTH, simple_commands};

const BUILTINS: &str = "alias bg bind break builtin caller cd command compgen complete continue declare dirs \
    disown done echo enable esac eval exit export false fc fg fi for getopts hash help history jobs kill let \
    local logout mapfile popd print printf pushd pwd read readarray readonly rehash return select set setopt \
    shift shopt source test times trap true type typeset ulimit umask unalias unset unsetopt wait whence";
/// The shell's own words that a command follows.
const KEYWORDS: &[&str] = &["if", "then", "elif", "else", "while", "until", "do", "time", "exec", "!", "{"];
/// Programs that run another from `PATH`, each with its options that take a value. What `uv run`,
/// `npx`, `docker` or `ssh` runs need not be installed here.
const LAUNCHERS: &[(&str, &[&str])] = &[
    ("env", &["-u", "-C"]),
    ("nice", &["-n"]),
    ("nohup", &[]),
    ("sudo", &["-u", "-g"]),
    ("timeout", &["-s", "-k"]),
    ("xargs", &["-I", "-n", "-P", "-d", "-L", "-a"]),
];
const SYSTEM_FOLDERS: &[&str] =
    &["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/// Their names in order, without the shell's builtins, the script's functions and the project's scripts.
pub fn programs(script: &str) -> Vec<&str> {
    let mut found = Vec::new();
    collect(script, 0, &mut found);
    found
}

fn collect<'a>(script: &'a str, depth: usize, found: &mut Vec<&'a str>) {
    let mut functions = std::collections::HashSet::new();
    // The patterns of a `case` and the items of an array look like commands.
    let mut skip_to = None;
    for text in simple_commands(script) {
        if let Some(end) = skip_to {
            skip_to = skip_to.filter(|_| !text.contains(end));
            continue;
        }
        if text.contains("=(") && !text.contains(')') {
            skip_to = Some(")");
        }
        // The rest of `[[ a && b ]]`.
        if text.ends_with("]]") {
            continue;
        }
        let mut words = words(text.trim_start_matches(['(', ' '])).peekable();
        let mut options: Option<&[&str]> = None;
        while let Some(word) = words.next() {
            let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            match word {
                "case" => skip_to = Some("esac"),
                "function" => functions.extend(words.next().map(|name| name.trim_end_matches("()"))),
                _ if word.ends_with("()") || words.peek() == Some(&"()") => {
                    functions.insert(word.trim_end_matches("()"));
                }
                _ if options.is_some_and(|options| options.contains(&word)) => {
                    words.next();
                    continue;
                }
                _ if KEYWORDS.contains(&word) || word.contains('=') || (is_option && options.is_some()) => {
                    continue;
                }
                _ => {
                    let Some(name) = installed(word).filter(|name| !functions.contains(name)) else { break };
                    found.push(name);
                    options = LAUNCHERS.iter().find(|(launcher, _)| *launcher == name).map(|(_, its)| *its);
                    if options.is_some() {
                        continue;
                    }
                    if let (true, Program::Script(inner)) =
                        (SHELLS.contains(&name) && depth < MAX_DEPTH, Program::of(text))
                    {
                        collect(inner, depth + 1, found);
                    }
                }
            }
            break;
        }
    }
}

/// The name by which `PATH` would find the program that `word` names.
fn installed(word: &str) -> Option<&str> {
    let word = word.trim_matches(['(', ')', '"', '\'', '\\']);
    let name = match word.rsplit_once('/') {
        Some((folder, name)) => SYSTEM_FOLDERS.contains(&folder).then_some(name)?,
        None => word,
    };
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.contains(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    (is_name && !BUILTINS.split(' ').any(|builtin| builtin == name)).then_some(name)
}

/// Splits at spaces that are outside quotes and brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut depth, mut is_escaped) = (None, 0_usize, false);
    let is_gap = move |c: char| {
        match (std::mem::take(&mut is_escaped), quote, c) {
            (true, ..) => return c == '\n' && quote.is_none() && depth == 0,
            (_, Some(open), _) if c == open => quote = None,
            (_, Some('\''), _) => {}
            (_, _, '\\') => is_escaped = true,
            (_, None, '"' | '\'' | '`') => quote = Some(c),
            (_, None, '(') => depth += 1,
            (_, None, ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        c.is_whitespace() && quote.is_none() && depth == 0
    };
    text.split(is_gap).filter(|word| !["", "\\"].contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_must_be_installed_is_named() {
        for (script, expected) in [
            ("cd web && npm test 2>&1 | tail -5; echo done", "npm tail"),
            ("FLAGS='-a b' REV=$(git rev-parse HEAD) \\\n cargo build", "cargo"),
            ("sudo -u deploy timeout -s KILL 60s /usr/bin/psql -c 'a; b'", "sudo timeout psql"),
            ("./gradlew build; scripts/lint; /home/ada/shop/run; $CC x.c; source env.sh", ""),
            ("bash -lc 'make && (cd x; go vet)'", "bash make go"),
            ("uv run pytest; docker exec web sh -c 'rspec'; ssh host 'make'", "uv docker ssh"),
            ("for f in a b; do if [[ -f $f && x == y ]]; then jq . $f; fi; done", "jq"),
            ("case $x in\n a|b) true;;\nesac\nlist=(\n one\n two\n)\nls", "ls"),
            ("greet() {\n curl x\n}\ngreet; command -v rg", "curl"),
            ("python3 - <<EOF\nimport os\nEOF\n# rm it", "python3"),
        ] {
            assert_eq!(programs(script).join(" "), expected, "{script}");
        }
    }
}
