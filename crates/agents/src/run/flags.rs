//! Enough of an agent's command line to tell its options from its prompt.

/// Each list has names with spaces between them. A flag that is in neither of the first two takes one value, if
/// one follows. So an unknown flag is kept, which matters because it may limit what the agent can do.
pub(crate) struct Flags {
    /// These take no value.
    pub switches: &'static str,
    /// These take every word up to the next flag.
    pub lists: &'static str,
    /// These choose a session or give a prompt, so they apply to the first start only.
    pub first_only: &'static str,
}

impl Flags {
    pub fn lasting(&self, arguments: &[String]) -> Vec<String> {
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        let mut lasting = Vec::new();
        for words in arguments[..end].chunk_by(|_, next| !next.starts_with('-')) {
            let is_in = |names: &str| names.split_whitespace().any(|name| name == name_of(&words[0]));
            let length = match &words[0] {
                word if !word.starts_with('-') || is_in(self.first_only) => 0,
                word if word.contains('=') || is_in(self.switches) => 1,
                _ if is_in(self.lists) => words.len(),
                _ => 2,
            };
            lasting.extend(words.iter().take(length).cloned());
        }
        lasting
    }
}

pub(super) fn name_of(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use crate::Agent;

    #[test]
    fn options_last_and_the_prompt_and_the_session_do_not() {
        let cases = [
            ("claude", "'fix it' --model opus --resume 7c1e --new-flag x", "--model opus --new-flag x"),
            (
                "claude",
                "-c --verbose 'fix it' --disallowedTools Bash Edit",
                "--verbose --disallowedTools Bash Edit",
            ),
            ("claude", "--permission-mode=plan 'fix it' -- -x", "--permission-mode=plan"),
            ("codex", "resume --last -s read-only -c a=1 'fix it'", "-s read-only -c a=1"),
            ("gemini", "-y -i 'fix it' --resume latest", "-y"),
            ("opencode", "--agent plan --prompt 'fix it' -c", "--agent plan"),
            ("pi", "-nt @notes.md 'fix it' --fork 12", "-nt"),
        ];
        for (agent, given, lasting) in cases {
            let given = shlex::split(given).unwrap();
            assert_eq!(Agent::named(agent).unwrap().lasting_arguments(&given).join(" "), lasting);
        }
    }
}
