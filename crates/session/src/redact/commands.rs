//! Secrets that a program takes in a short option, or by their place among its arguments. Long options
//! such as `--password` are found by their names.

use std::ops::Range;

use Takes::{After, Attached, Next, Part};

use super::rule::starts_word;
use super::{Find, values};

enum Takes {
    /// `-p secret` or `-psecret`.
    Next(&'static str),
    /// Only `-psecret`, since with a space the program asks for it.
    Attached(&'static str),
    /// What follows the separator in `-u user:secret`.
    Part(&'static str, char),
    /// The argument that comes so many places after this word.
    After(&'static str, usize),
}

/// How the programs' names start, a word that the command must have, and how it takes the secret.
const PROGRAMS: &[(&[&str], &str, &[Takes])] = &[
    (
        &["docker", "podman", "nerdctl", "buildah", "skopeo", "oras", "helm", "crane", "az ", "oc ", "cf "],
        "login",
        &[Next("-p")],
    ),
    (&["mysql", "mariadb", "7z", "unrar", "rar "], "", &[Attached("-p")]),
    (
        &[
            "sshpass",
            "mongo",
            "cqlsh",
            "rdesktop",
            "psexec",
            "twine",
            "cypher-shell",
            "evil-winrm",
            "beeline",
        ],
        "",
        &[Next("-p")],
    ),
    (&["redis-cli", "valkey-cli"], "", &[Next("-a")]),
    (&["sqlcmd", "bcp ", "osql", "ipmitool", "mosquitto_pub", "mosquitto_sub", "zip "], "", &[Next("-P")]),
    (&["unzip "], "", &[Next("-P")]),
    (&["ldap"], "", &[Next("-w")]),
    (&["security "], "-a", &[Next("-w")]),
    (&["ssh-keygen"], "", &[Next("-N"), Next("-P")]),
    (&["snmp"], "", &[Next("-c"), Next("-A"), Next("-X")]),
    (&["openssl"], "", &[After("-k", 1), Attached("pass:")]),
    (&["nuget"], "push", &[Next("-k")]),
    (&["xfreerdp"], "", &[Attached("/p:")]),
    (&["curl"], "", &[Part("-u", ':'), Part("--user", ':'), Part("-U", ':'), Part("--proxy-user", ':')]),
    (&["http ", "https "], "", &[Part("-a", ':'), Part("--auth", ':')]),
    (&["smbclient", "rpcclient"], "", &[Part("-U", '%')]),
    (&["lftp"], "", &[Part("-u", ',')]),
    (
        &["htpasswd", "mosquitto_passwd"],
        "",
        &[
            After("-b", 3),
            After("-bc", 3),
            After("-cb", 3),
            After("-Bb", 3),
            After("-nb", 2),
            After("-nbB", 2),
            After("-Bbn", 2),
        ],
    ),
    (&["rabbitmqctl"], "", &[After("add_user", 2), After("change_password", 2)]),
    (&["vault "], "", &[After("login", 1), After("unseal", 1)]),
    (&["wpa_passphrase"], "", &[After("wpa_passphrase", 2)]),
    (&["net user"], "", &[After("user", 2)]),
    (&["gh secret"], "", &[Next("--body"), Next("-b")]),
    (&["convertto-securestring"], "", &[After("ConvertTo-SecureString", 1), After("-String", 1)]),
];
const MAX_COMMAND_BYTES: usize = 1_000;

pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    PROGRAMS.iter().flat_map(|(names, ..)| names.iter().copied())
}

/// `hits` are the places of keywords, in order.
pub(super) fn find(text: &str, hits: &[(usize, &'static str)], found: &mut Vec<Find>) {
    let mut done = 0;
    for &(start, keyword) in hits {
        let program = PROGRAMS.iter().find(|(names, ..)| names.contains(&keyword));
        let Some((_, needed, ways)) = program.filter(|_| start >= done && starts_word(text, start)) else {
            continue;
        };
        let words = words(text, start);
        let word = |index: usize| words.get(index).map_or("", |range| &text[range.clone()]);
        // `--name mysql` and `mysql:8` are no commands.
        let is_program = !word(0).contains([':', '=', '/']) && !text[..start].trim_end().ends_with("--name");
        if !is_program || !needed.is_empty() && !(1..words.len()).any(|index| word(index) == *needed) {
            continue;
        }
        for way in *ways {
            let secret = (0..words.len()).find_map(|index| way.secret_at(text, &words[index..]));
            if let Some(secret) = secret.filter(|secret| is_argument(&text[secret.clone()])) {
                done = done.max(secret.end);
                found.push((secret, "password"));
            }
        }
    }
}

impl Takes {
    fn secret_at(&self, text: &str, words: &[Range<usize>]) -> Option<Range<usize>> {
        let (first, word) = (words[0].clone(), &text[words[0].clone()]);
        let attached = |flag: &str| {
            let rest =
                word.strip_prefix(flag)?.trim_start_matches(['=', '"', '\'']).trim_end_matches(['"', '\'']);
            let start = first.start + word.rfind(rest)?;
            (!rest.is_empty()).then(|| start..start + rest.len())
        };
        let value = |flag: &str| if word == flag { words.get(1).cloned() } else { attached(flag) };
        match *self {
            Next(flag) => value(flag),
            Attached(flag) => attached(flag),
            Part(flag, separator) => {
                let both = value(flag)?;
                let (user, secret) = text[both.clone()].split_once(separator)?;
                // With no password, the user's name is the key.
                let is_key = secret.len() <= 1 && super::random::is_random(user);
                Some(if is_key {
                    both.start..both.start + user.len()
                } else {
                    both.end - secret.len()..both.end
                })
            }
            After(before, places) if word == before => words
                .iter()
                .skip(1)
                .filter(|it| !text[(*it).clone()].starts_with('-'))
                .nth(places - 1)
                .cloned(),
            After(..) => None,
        }
    }
}

/// The words of the command that starts at `start`, without their quotes. It may also be a list of strings.
fn words(text: &str, start: usize) -> Vec<Range<usize>> {
    let text = &text[..text.floor_char_boundary(start + MAX_COMMAND_BYTES)];
    let is_list = text[..start].ends_with(['"', '\''])
        && text[start..].split([' ', '\n']).next().is_some_and(|it| it.contains(['"', '\'']));
    let (mut words, mut at) = (Vec::new(), start);
    loop {
        let rest = text[at..].trim_start_matches([' ', '\t']);
        at = text.len() - rest.len();
        let word = match rest.chars().next() {
            Some('\\') if rest[1..].starts_with('\n') => {
                at += 2;
                continue;
            }
            Some(',' | '\n') if is_list => {
                at += 1;
                continue;
            }
            None | Some('\n' | '\r' | '|' | ';' | '&' | ']' | ')' | '`') => return words,
            Some(quote @ ('"' | '\'')) => {
                match rest[1..].find([quote, '\n']).filter(|len| rest[1 + len..].starts_with(quote)) {
                    Some(len) => at + 1..at + 1 + len,
                    None => return words,
                }
            }
            Some(_) => {
                let ends =
                    |c: char| c.is_whitespace() || c == '`' || c == ';' || is_list && "\"'".contains(c);
                at..at + rest.find(ends).unwrap_or(rest.len())
            }
        };
        at = (word.end + usize::from(text[word.end..].starts_with(['"', '\''])))
            .max(text.ceil_char_boundary(at + 1));
        // The quote may be that of a string which holds the whole command.
        let trimmed = text[word.clone()].trim_end_matches([',', ')']).trim_end_matches(['"', '\'', '\\']);
        words.push(if text[..word.start].ends_with(['"', '\'']) && word.start > start {
            word
        } else {
            word.start..word.start + trimmed.len()
        });
    }
}

/// Whether this follows an option as its value, and not as the rest of a sentence about the option.
fn is_argument(value: &str) -> bool {
    value.len() >= 4
        && !values::is_placeholder(value)
        && !value.starts_with(['-', '/'])
        && !value.bytes().all(|byte| byte.is_ascii_digit() && value.len() <= 5 || byte == b':')
        && !value.split(':').all(|port| port.parse::<u16>().is_ok())
        && !values::is_ordinary_name(value)
        && !["flag", "option", "argument", "with", "instead"].contains(&value)
}
