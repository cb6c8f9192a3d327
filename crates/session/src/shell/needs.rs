//! The programs that a script needs on the machine that runs it.

use std::collections::HashSet;

use super::program::script_of;
use super::script::MAX_SHELLS;
use super::split::{KEYWORDS, split_script};
use super::wrappers;

const BUILTINS: &str = "alias bg bind break builtin caller case cd command compgen complete continue declare \
    dirs disown done echo enable esac eval exit export false fc fg fi for getopts hash help history jobs \
    kill let local logout mapfile popd print printf pushd pwd read readarray readonly rehash return select \
    set setopt shift shopt source test times trap true type typeset ulimit umask unalias unset unsetopt wait \
    whence";
const SYSTEM_FOLDERS: &[&str] =
    &["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/// Their names in order, without the shell's builtins, the script's functions and the project's scripts.
pub fn programs(script: &str) -> Vec<String> {
    let mut found = Vec::new();
    collect(script, 0, &mut found);
    found
}

fn collect(script: &str, shells: usize, found: &mut Vec<String>) {
    let commands = split_script(script);
    let mut functions = HashSet::new();
    // The depth of a `[[ a && b ]]` that has not ended. Its later parts look like commands.
    let mut test = None;
    for command in &commands {
        let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
        let first = words.iter().find(|word| !KEYWORDS.contains(word));
        if test == Some(command.depth) || first == Some(&"[[") {
            let goes_on = !words.contains(&"]]") && ["&&", "||"].contains(&command.operator);
            test = goes_on.then_some(command.depth);
            continue;
        }
        let mut options: Option<&[&str]> = None;
        let (mut rest, mut inner) = (&words[..], None);
        while let [word, after @ ..] = rest {
            let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            rest = match (*word, after) {
                ("function", [name, body @ ..]) => {
                    functions.insert(*name);
                    body
                }
                (name, []) if command.defines_function() => {
                    functions.insert(name);
                    break;
                }
                ("command", [next, ..]) if !next.starts_with('-') => after,
                ("eval", _) => {
                    inner = Some(after.join(" "));
                    break;
                }
                (_, [_value, after @ ..]) if options.is_some_and(|options| options.contains(word)) => after,
                _ if KEYWORDS.contains(word) || word.contains('=') || (is_option && options.is_some()) => {
                    after
                }
                _ => {
                    let Some(name) = installed(word).filter(|name| !functions.contains(name)) else { break };
                    found.push(name.to_owned());
                    inner = script_of(name, after).map(str::to_owned);
                    options = wrappers::options_if_local(name);
                    if options.is_some() { after } else { break }
                }
            };
        }
        if let Some(script) = inner.filter(|_| shells < MAX_SHELLS) {
            collect(&script, shells + 1, found);
        }
    }
}

/// The name by which `PATH` would find the program that `word` names.
fn installed(word: &str) -> Option<&str> {
    let name = match word.rsplit_once('/') {
        Some((folder, name)) => SYSTEM_FOLDERS.contains(&folder).then_some(name)?,
        None => word,
    };
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.contains(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    (is_name && !BUILTINS.split(' ').any(|builtin| builtin == name)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_must_be_installed_is_named() {
        for (script, expected) in [
            ("cd web && npm test 2>&1 | tail -5; echo done", "npm tail"),
            ("FLAGS='-a b' REV=$(git rev-parse HEAD) \\\n cargo build", "git cargo"),
            ("sudo -u deploy timeout -s KILL 60s /usr/bin/psql -c 'a; b'", "sudo timeout psql"),
            ("./gradlew build; scripts/lint; /home/ada/shop/run; $CC x.c; source env.sh", ""),
            ("bash -lc 'make && (cd x; go vet)'", "bash make go"),
            ("uv run pytest; docker exec web sh -c 'rspec'; ssh host 'make'", "uv docker ssh"),
            ("for f in a b; do if [[ -f $f && x == y ]]; then jq . $f; fi; done", "jq"),
            ("case $x in\n a|b) true;;\nesac\nlist=(\n one\n two\n)\nls", "ls"),
            ("greet() {\n curl x\n}\ngreet; command -v rg", "curl"),
            ("make & git push; echo `id` \"$(curl x)\" <(sort a)", "make git id curl sort"),
            ("case $x in (a) rm b;; *) wget c;; esac; command cp a b; eval 'mv a b'", "rm wget cp mv"),
            ("coproc git push; coproc { curl x; }", "git curl"),
            ("if !(rm a); then function f { !(wget b); }; fi", "rm wget"),
            ("function f { r''m x ]]; }; f", "rm"),
            ("[[ $x =~ ^((a|b)|c)$ ]] && ls !(d|e)", "ls"),
            ("python3 - <<EOF\nimport os\nEOF\n# rm it", "python3"),
        ] {
            assert_eq!(programs(script).join(" "), expected, "{script}");
        }
    }
}
