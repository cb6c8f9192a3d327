//! Respells a PowerShell script as a POSIX one, so that one analysis serves both.
//!
//! Agents do not record which shell ran a command, so it is told from the script. The result is only ever judged, and
//! never run.

use std::borrow::Cow;

use super::powershell_split::{Statement, statements};
use super::script::MAX_SHELLS;
use super::split::{SimpleCommand, split_script};
use crate::path;

const VERBS: &str = "Add Clear ConvertFrom ConvertTo Copy ForEach Format Get Import Invoke Join Measure Move New Out \
    Pop Push Remove Rename Resolve Select Set Sort Split Start Stop Tee Test Where Write";
/// Cmdlets with these verbs change nothing.
const LOOKING_VERBS: &str = "ConvertFrom ConvertTo ForEach Format Get Join Measure Out Pop Resolve Select Sort Split Test Where Write";
const SHELLS: [&str; 3] = ["cmd", "powershell", "pwsh"];
const ENDINGS: [&str; 3] = [".exe", ".cmd", ".bat"];
/// What stands in the place of a command, and runs none.
const KEYWORDS: &str = "if elseif else foreach for while do try catch finally exit throw return param";
/// Of the cmdlets that change files. Any other parameter takes a value.
const SWITCHES: &str = "-append -force -nonewline -passthru -recurse -confirm:$false";
/// A cmdlet is spelt as the program in this folder that does the same. Nobody needs that to be installed.
const BUILT_IN: &str = "cmdlet/";

/// `script` itself, unless it is for PowerShell or cmd.
pub fn as_posix(script: &str) -> Cow<'_, str> {
    let has_hint =
        |pair: &[u8]| matches!(pair, [b'\\' | b'$', _] | [b'-', b'A'..=b'Z'] | [b'.', b'e' | b'c' | b'b']);
    let may_be =
        script.as_bytes().windows(2).any(has_hint) || SHELLS.iter().any(|name| script.starts_with(name));
    let has_here_string = || script.contains("\n'@ |") || script.contains("\n\"@ |");
    let is_windows = script.starts_with(['@', '$']) && has_here_string()
        || may_be && split_script(script).iter().any(is_for_windows);
    if is_windows { respell(script, 0).into() } else { script.into() }
}

fn is_for_windows(command: &SimpleCommand<'_>) -> bool {
    let is_path = |word: &str| {
        word.starts_with(r".\")
            || word.starts_with(r"..\")
            || word.get(1..3) == Some(r":\") && path::is_windows(word)
    };
    let mut written = command.text.split_whitespace();
    let (first, program) =
        (written.next().unwrap_or_default(), command.words.first().map_or("", String::as_str));
    first
        .split_once('-')
        .is_some_and(|(verb, noun)| is_in(VERBS, verb) && noun.starts_with(char::is_uppercase))
        || SHELLS.contains(&first)
        || without_ending(program) != program && !program.contains('=')
        || first.starts_with("$env:")
        || first.starts_with('$') && written.clone().next() == Some("=")
        || is_path(first)
        || !command.text.contains(['\'', '"']) && written.any(is_path)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

fn without_ending(program: &str) -> &str {
    let (stem, ending) = program.split_at(program.rfind('.').unwrap_or(program.len()));
    if ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) { stem } else { program }
}

fn respell(script: &str, shells: usize) -> String {
    let (mut posix, mut before) = (String::new(), "");
    for Statement { words, outputs, is_call, operator } in statements(script) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let call = words
            .split_first()
            .filter(|_| is_call)
            .and_then(|(program, rest)| command(program, rest, shells));
        if let Some(call) = call.or_else(|| (!outputs.is_empty()).then(|| "echo".to_owned())) {
            posix.extend([if posix.is_empty() { "" } else { before }, &call]);
            posix.extend(outputs.iter().map(|file| format!(" > {}", quote(file))));
            before = operator;
        }
    }
    posix
}

fn command(program: &str, arguments: &[&str], shells: usize) -> Option<String> {
    let program = without_ending(program);
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_ascii_lowercase();
    let same = |tool: &str, operands: &[&str]| Some(format!("{BUILT_IN}{}", join(tool, operands)));
    let has = |wanted: &str| arguments.iter().any(|word| word.eq_ignore_ascii_case(wanted));
    let files = files_in(arguments);
    let first = &files[..files.len().min(1)];
    match name.as_str() {
        _ if is_in(KEYWORDS, &name) || program.starts_with(['$', '[', '@', '-']) => None,
        _ if SHELLS.contains(&name.as_str()) && shells < MAX_SHELLS => {
            let starts_script = |word: &&str| is_in("/c -c -command -file", &word.to_ascii_lowercase());
            let script = arguments[arguments.iter().position(starts_script)? + 1..].join(" ");
            Some(respell(&script, shells + 1)).filter(|inner| !inner.is_empty())
        }
        _ if has("-WhatIf") => Some("echo".into()),
        "cd" | "chdir" | "sl" | "set-location" | "pushd" | "push-location" => Some(join("cd", first)),
        "del" | "erase" | "rd" | "ri" | "rm" | "rmdir" | "remove-item" => same("rm", &files),
        "mi" | "move" | "mv" | "move-item" => same("mv", &files),
        "ren" | "rni" | "rename-item" => same("mv", first),
        "copy" | "cp" | "cpi" | "copy-item" => same("cp", &files),
        "ni" | "new-item" if has("Directory") => same("mkdir", &[]),
        "add-content" | "clear-content" | "new-item" | "ni" | "out-file" | "set-content" | "tee"
        | "tee-object" => same("tee", first),
        "findstr" | "select-string" | "sls" => same("grep", &[]),
        "cat" | "dir" | "gc" | "gci" | "ls" | "select" | "sort" | "type" | "where" | "%" | "?" => {
            Some("echo".into())
        }
        _ => match program.split_once('-').filter(|(verb, _)| is_in(VERBS, verb)) {
            Some((verb, _)) if is_in(LOOKING_VERBS, verb) => Some("echo".into()),
            Some(_) => same(program, arguments),
            None => Some(join(program, arguments)),
        },
    }
}

/// The files that a cmdlet is given, by name or by position, with its destination last.
fn files_in<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let (mut named, mut bare, mut destination) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        match word.to_ascii_lowercase().as_str() {
            "-path" | "-literalpath" | "-filepath" | "-name" => named.extend(words.next()),
            "-destination" => destination.extend(words.next()),
            // An option of cmd's, or one that is cut short.
            name if is_in(SWITCHES, name) || name.len() <= 3 && name.starts_with(['-', '/']) => {}
            name if name.starts_with('-') => drop(words.next()),
            _ => bare.push(word),
        }
    }
    [named, bare, destination].concat()
}

fn join(program: &str, arguments: &[&str]) -> String {
    [&[program], arguments].concat().into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn quote(word: &str) -> String {
    let is_nothing = ["$null", "nul"].iter().any(|name| word.eq_ignore_ascii_case(name));
    let word = if is_nothing { "/dev/null".to_owned() } else { word.replace('\\', "/") };
    match !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-:=+@,".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_respelt_with_the_programs_that_do_the_same() {
        for (script, posix) in [
            (
                r"Set-Location C:\shop\web; npm.cmd test 2>&1 | Select-Object -Last 5",
                "cd C:/shop/web; npm test | echo",
            ),
            (
                r"$env:CI='1'; & 'C:\Program Files\py\python.exe' -m pytest -q",
                "'C:/Program Files/py/python' -m pytest -q",
            ),
            (r".\gradlew.bat build; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", "./gradlew build"),
            ("$out = cargo test `\n  -p shop # it's slow\nWrite-Host $out", "cargo test -p shop; echo"),
            (r#"pwsh -NoProfile -Command "cd web && dotnet test""#, "cd web && dotnet test"),
            (r"cmd /c del /q a.txt & type b.txt", "cmdlet/rm a.txt; echo"),
            (
                r"Remove-Item -Recurse -Force src\old, 'it''s.py' -ErrorAction Stop",
                r"cmdlet/rm src/old 'it'\''s.py'",
            ),
            ("@'\npytest\n'@ | Set-Content -Encoding utf8 -Path src\\a.py", "cmdlet/tee src/a.py"),
            ("@'\nit's\n'@ | Set-Content a.py", "cmdlet/tee a.py"),
            (r"(Get-Content a.py) -replace 'a', 'b' | Out-File a.py", "echo; cmdlet/tee a.py"),
            (
                r"Copy-Item -Destination b.py -Path a.py; 'x' >> .\c.txt 2>$null",
                "cmdlet/cp a.py b.py; echo > ./c.txt > /dev/null",
            ),
            (r"Get-ChildItem -Recurse | Select-String 'cargo test' <# pytest #>", "echo | cmdlet/grep"),
            ("Invoke-Pester -Path tests; Remove-Item a -WhatIf", "cmdlet/Invoke-Pester -Path tests; echo"),
        ] {
            assert_eq!(as_posix(script), posix, "{script}");
        }
    }

    #[test]
    fn a_posix_script_that_mentions_windows_stays_as_it_is() {
        for script in [
            "cat > a.ps1 <<'EOF'\nGet-Item .\\a\nEOF",
            r"grep -F 'C:\Users' notes && echo Get-Item",
            r"find . -name '*.exe' -exec rm {} \; ; x=a.exe; $cmd a",
            "cargo build --target x86_64-pc-windows-gnu && wine target/a.exe",
        ] {
            assert!(matches!(as_posix(script), Cow::Borrowed(_)), "{script}");
        }
    }

    #[test]
    fn a_script_that_is_cut_anywhere_or_nested_without_end_is_read() {
        let script = "Remove-Item é; $a = @\"\nx\n\"@ <# c #> 'b''' \"`\"\" 2>&1 `\n & ( { , = $=";
        for (at, _) in script.char_indices().skip("Remove-Item é;".chars().count()) {
            assert!(as_posix(&script[..at]).starts_with("cmdlet/rm é"));
        }
        assert!(as_posix(&format!("{}pytest", "pwsh -c ".repeat(10_000))).ends_with("pytest"));
    }
}
