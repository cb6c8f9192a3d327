//! Rewrites paths when a session continues in another directory.

use baton_session::{Action, path};

pub(super) struct Relocation<'a> {
    /// The directory that the session had, against which its calls' paths are resolved.
    cwd: &'a str,
    /// Each way in which the old directory is spelt.
    from: Vec<String>,
    pub to: &'a str,
}

impl<'a> Relocation<'a> {
    /// `subdirectory` is that of the session within its repository. If the work continues in the same
    /// one, paths move with the repository's root.
    pub fn new(cwd: &'a str, to: &'a str, subdirectory: &str) -> Self {
        let old =
            if path::is_windows(cwd) { path::absolute(None, cwd).replace('\\', "/") } else { cwd.to_owned() };
        let suffix = format!("/{subdirectory}");
        let new_root = to.strip_suffix(&suffix).or_else(|| to.strip_suffix(&suffix.replace('/', r"\")));
        let (old, to) = old.strip_suffix(&suffix).zip(new_root).unwrap_or((&old, to));
        Self { cwd, from: spellings(old.trim_end_matches('/'), path::is_windows(cwd)), to }
    }

    /// A relative path of Windows would be one odd name here, so it is made whole before it is moved.
    pub fn prepare(&self, action: &mut Action) {
        if path::is_windows(self.cwd) {
            action.edit_paths(&mut |path| {
                *path = path::absolute(Some(self.cwd), path);
                self.path(path);
            });
        }
    }

    /// Replaces the old directory wherever it is a whole path or the start of one.
    ///
    /// On Windows a path keeps the separator that it had. Every shell and program there takes `/`, whereas a new
    /// backslash would need escaping in code and in bash.
    pub fn text(&self, text: &mut String) {
        for from in &self.from {
            if path::is_windows(self.to) {
                let separator =
                    [r"\\", r"\"].into_iter().find(|sign| from.trim_start_matches('\\').contains(sign));
                replace(text, from, &self.to.replace('\\', separator.unwrap_or("/")), false);
            } else {
                replace(text, from, self.to, path::is_windows(self.cwd));
            }
        }
    }

    /// Readies a text that is one path for [`Self::text`], which would stop at a space in it.
    pub fn path(&self, path: &mut String) {
        if path::is_windows(path) && !path::is_windows(self.to) && path::inside(self.cwd, path).is_some() {
            *path = path.replace('\\', "/");
        }
    }
}

/// `directory` has `/` between its names.
fn spellings(directory: &str, is_windows: bool) -> Vec<String> {
    if !is_windows {
        // A log may give `.` or a bare name for its directory, and those are also ordinary text.
        return Vec::from_iter(path::is_absolute(directory).then(|| directory.to_owned()));
    }
    let (drive, rest) = directory.split_at(1);
    let in_git_bash = rest.strip_prefix(':').map(|rest| format!("/{}{rest}", drive.to_lowercase()));
    let cases = [directory.to_owned(), format!("{}{rest}", drive.to_lowercase())];
    let with_separators =
        cases.iter().flat_map(|path| ["/", r"\\", r"\"].map(|sign| path.replace('/', sign)));
    with_separators.chain(in_git_bash).collect()
}

fn replace(text: &mut String, from: &str, to: &str, is_windows: bool) {
    if !text.contains(from) {
        return;
    }
    let mut moved = String::with_capacity(text.len());
    let mut done = 0;
    for (at, _) in text.match_indices(from) {
        let (before, after) = (&text[..at], &text[at + from.len()..]);
        if at >= done && starts_path(before) && ends_name(after) {
            let is_in_path = |c: char| is_windows && (c.is_alphanumeric() || r"\/._-".contains(c));
            let rest = &after[..after.len() - after.trim_start_matches(is_in_path).len()];
            let rest = rest.trim_end_matches('\\');
            let separator = if rest.starts_with(r"\\") { r"\\" } else { r"\" };
            moved.extend([&text[done..at], to, &rest.replace(separator, "/")]);
            done = at + from.len() + rest.len();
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

    fn relocate(text: &mut String, from: &str, to: &str) {
        Relocation::new(from, to, "").text(text);
    }

    #[test]
    fn a_directory_of_windows_moves_in_each_of_its_spellings() {
        let mut text =
            r#"C:\al\shop\src\a.py c:/al/shop/b.py "C:\\al\\shop\\c.py" cd /c/al/shop; C:\al\shop2"#
                .to_owned();
        relocate(&mut text, r"C:\al\shop", "/w");
        assert_eq!(text, r#"/w/src/a.py /w/b.py "/w/c.py" cd /w; C:\al\shop2"#);
    }

    #[test]
    fn a_path_that_comes_to_windows_needs_no_new_escapes() {
        let mut text = r#"cd /w/shop && cat "/w/shop/new.py""#.to_owned();
        relocate(&mut text, "/w/shop", r"C:\al\new");
        assert_eq!(text, r#"cd C:/al/new && cat "C:/al/new/new.py""#);

        let mut text = r#"D:\shop\src\a.py d:/shop/b.py "D:\\shop\\c.py""#.to_owned();
        relocate(&mut text, r"D:\shop", r"C:\al\new");
        assert_eq!(text, r#"C:\al\new\src\a.py C:/al/new/b.py "C:\\al\\new\\c.py""#);
    }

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
