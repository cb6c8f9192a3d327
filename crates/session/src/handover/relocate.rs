//! Rewrites paths when a session continues in another directory.

/// Replaces `from` with `to` wherever it is a whole path or the start of one.
pub(super) fn relocate(text: &mut String, from: &str, to: &str) {
    let from = from.trim_end_matches('/');
    // A log may give `.` or a bare name for its directory, and those are also ordinary text.
    let is_absolute = from.starts_with(['/', '\\']) || from.starts_with("~/") || from.get(1..2) == Some(":");
    if !is_absolute || !text.contains(from) {
        return;
    }
    let mut moved = String::with_capacity(text.len());
    let mut done = 0;
    for (at, _) in text.match_indices(from) {
        let (before, after) = (&text[..at], &text[at + from.len()..]);
        if starts_path(before) && ends_name(after) {
            moved.extend([&text[done..at], to]);
            done = at + from.len();
        }
    }
    moved.push_str(&text[done..]);
    *text = moved;
}

fn starts_path(before: &str) -> bool {
    let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|escape| before.ends_with(escape));
    follows_escape
        || ends_in_option(before)
        || ends_in_colour(before)
        || !before.ends_with(|c| in_name(c) || c == '.' || c == '~')
            // `c++/old` is another directory, and `+/old` a line of a diff.
            && !before.trim_end_matches(JOINERS).ends_with(in_name)
}

fn ends_name(after: &str) -> bool {
    // A dot goes on with the name in `shop.bak`, and ends a sentence in `shop.`.
    let joined = after.trim_start_matches(|c| c == '.' || JOINERS.contains(&c));
    let has_suffix = after.starts_with(JOINERS) && joined.starts_with('/');
    !joined.starts_with(in_name) && !has_suffix && !goes_on_to_slash(after)
}

/// `/old副本/x` is a path, where `/old目录` may be a path and a word.
fn goes_on_to_slash(after: &str) -> bool {
    let rest = after.trim_start_matches(char::is_alphanumeric);
    rest.len() < after.len() && rest.starts_with('/')
}

/// Part of a name when they stand inside one.
const JOINERS: [char; 5] = ['+', '@', '~', '%', '#'];

/// Chinese, Japanese and Thai put no space between a path and the words around it.
fn in_name(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{d7ff}');
    let is_accent = matches!(c, '\u{300}'..='\u{36f}');
    c.is_alphanumeric() && !is_unspaced || is_accent || matches!(c, '_' | '-')
}

/// An option that takes a path with no space between, as `-I` and `-isystem` do.
fn ends_in_option(before: &str) -> bool {
    let stem = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let option = &before[stem.len()..];
    let takes_path =
        option.len() == 1 || ["isystem", "iquote", "idirafter", "isysroot", "include"].contains(&option);
    takes_path && stem.strip_suffix('-').is_some_and(|rest| !rest.ends_with(|c| in_name(c) || c == '/'))
}

/// A colour code, real or as source code and JSON spell one.
fn ends_in_colour(before: &str) -> bool {
    let Some(code) = before.strip_suffix(['m', 'K']) else { return false };
    let opening = code.trim_end_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':');
    ["\x1b[", "\\e[", "\\033[", "\\x1b[", "\\u001b["].iter().any(|escape| opening.ends_with(escape))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_directory_itself_moves() {
        let mut text = "/w/shop/a.py, file:///w/shop. Not /w/shop2, /w/shop.bak or /mnt/w/shop".to_owned();
        relocate(&mut text, "/w/shop", "/w/shop/v2");
        assert_eq!(text, "/w/shop/v2/a.py, file:///w/shop/v2. Not /w/shop2, /w/shop.bak or /mnt/w/shop");
    }

    fn moved(text: &str) -> String {
        let mut text = text.to_owned();
        relocate(&mut text, "/old", "/new");
        text
    }

    #[test]
    fn a_path_may_follow_an_option_a_colour_or_unspaced_words() {
        for text in [
            "cc -I/old/inc -L/old -isystem/old/sys",
            "CFLAGS=-I/old/inc",
            "\x1b[1m/old/a.rs\x1b[0m \x1b[01;31m\x1b[K/old \\u001b[1m/old",
            "+/old/a\n@/old/args",
            "在/old目录里",
            "see /old... or /old.",
        ] {
            assert_eq!(moved(text), text.replace("/old", "/new"));
        }
    }

    #[test]
    fn a_longer_name_is_another_directory() {
        for text in [
            "/oldé/x /olde\u{301} /old+x/y /old++/y /old@2/x /old~/x /old%20copy /old副本/x",
            "café/old c++/old plan-B/old /x/-I/old 1m/old",
        ] {
            assert_eq!(moved(text), text);
        }
    }

    #[test]
    fn neither_the_root_nor_a_relative_name_is_a_project() {
        for from in ["/", ".", "shop"] {
            let mut text = "git add . /etc/hosts shop".to_owned();
            relocate(&mut text, from, "/w");
            assert_eq!(text, "git add . /etc/hosts shop");
        }
    }
}
