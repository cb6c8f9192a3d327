//! Paths as a session records them. The machine that recorded one may have been another, with another
//! system, so they are handled by their spelling alone and never through `std::path`.

/// Whether it starts with a drive or a network share.
pub fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [b'\\', b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/") || is_windows(path)
}

/// `path` resolved against `cwd`, in one spelling for each file.
pub fn absolute(cwd: Option<&str>, path: &str) -> String {
    let from_git_bash = cwd.filter(|cwd| is_windows(cwd)).and_then(|_| drive_in_git_bash(path));
    let path = from_git_bash.as_deref().unwrap_or(path);
    match cwd.filter(|cwd| !cwd.is_empty()) {
        Some(cwd) if !is_absolute(path) => normalise(&format!("{cwd}/{path}")),
        // Windows ignores case, so the directory's own spelling is taken.
        Some(cwd) if is_windows(path) => match inside(cwd, path) {
            Some(rest) => normalise(&format!("{cwd}/{rest}")),
            None => normalise(path),
        },
        _ => normalise(path),
    }
}

/// The way from `directory` down to `path`, with `/` between the names. Empty for the directory itself.
pub fn inside(directory: &str, path: &str) -> Option<String> {
    let (directory, path) = (normalise(directory), normalise(path));
    let is_same =
        |a: &str, b: &str| a == b || (is_windows(&directory) && a.to_lowercase() == b.to_lowercase());
    let mut below = names(&path);
    let is_inside = directory.starts_with('/') == path.starts_with('/')
        && names(&directory).all(|name| below.next().is_some_and(|other| is_same(name, other)));
    is_inside.then(|| below.collect::<Vec<_>>().join("/"))
}

/// The names of its folders and of its file. A drive counts as one.
pub fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_windows = is_windows(path);
    path.split(move |c| c == '/' || (is_windows && c == '\\')).filter(|name| !name.is_empty())
}

fn normalise(path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").filter(|rest| is_windows(rest)).unwrap_or(path);
    let mut kept = Vec::new();
    for name in names(path).filter(|name| *name != ".") {
        let has_parent = kept.len() > usize::from(is_windows(path)) && kept.last() != Some(&"..");
        if name == ".." && has_parent { kept.truncate(kept.len() - 1) } else { kept.push(name) }
    }
    match path.chars().next() {
        Some('\\') if is_windows(path) => format!(r"\\{}", kept.join(r"\")),
        Some(drive) if is_windows(path) => {
            format!(r"{}:\{}", drive.to_ascii_uppercase(), kept[1..].join(r"\"))
        }
        Some('/') => format!("/{}", kept.join("/")),
        _ => kept.join("/"),
    }
}

/// `/c/Users` as `c:/Users`.
fn drive_in_git_bash(path: &str) -> Option<String> {
    let (drive, rest) = path.strip_prefix('/')?.split_once('/')?;
    Some(format!("{drive}:/{rest}")).filter(|path| is_windows(path))
}

/// `path` with `~` for the home.
pub fn with_tilde(path: &str, home: &str) -> String {
    if is_windows(home) && is_windows(path) {
        let short = inside(home, path).map(|rest| format!("~/{rest}").trim_end_matches('/').to_owned());
        return short.as_deref().unwrap_or(path).replace('/', r"\");
    }
    match path.strip_prefix(home).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) if home.len() > 1 => format!("~{rest}"),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_by_spelling() {
        assert_eq!(absolute(Some("/a/b"), "./c/../d.rs"), "/a/b/d.rs");
        assert_eq!(absolute(Some("/a/b"), "/x/y"), "/x/y");
        assert_eq!(absolute(Some("/a"), r"b\c"), r"/a/b\c");
        assert_eq!(absolute(None, "../../d.rs"), "../../d.rs");
    }

    #[test]
    fn a_file_on_windows_has_one_spelling() {
        for path in [
            r"src\a.py",
            "./src/a.py",
            r"C:\Users\al\shop\src\a.py",
            "c:/users/AL/shop/docs/../src/a.py",
            r"\\?\C:\Users\al\shop\src\a.py",
            "/c/Users/al/shop/src/a.py",
        ] {
            assert_eq!(absolute(Some(r"C:\Users\al\shop"), path), r"C:\Users\al\shop\src\a.py", "{path}");
        }
        assert_eq!(absolute(Some(r"\\nas\code"), "a.py"), r"\\nas\code\a.py");
        assert_eq!(absolute(Some(r"C:\shop"), "/dev/null"), "/dev/null");
    }

    #[test]
    fn a_home_on_windows_is_a_tilde_too() {
        let short = |path| with_tilde(path, r"C:\Users\al");
        assert_eq!([short(r"c:\users\al\.claude/a"), short(r"C:\Users\al")], [r"~\.claude\a", "~"]);
        assert_eq!([short(r"D:\a/b"), short("/home/al")], [r"D:\a\b", "/home/al"]);
    }

    #[test]
    fn only_whole_names_lead_inside() {
        assert_eq!(inside("/w/shop/", "/w/shop/src/a.py").as_deref(), Some("src/a.py"));
        assert_eq!(inside(r"C:\Shop", r"c:\shop\src\a.py").as_deref(), Some("src/a.py"));
        assert_eq!(inside("/w/shop", "/w/shop").as_deref(), Some(""));
        for path in ["/w/shop2/a.py", "/w/Shop/a.py", "w/shop/a.py", "/w"] {
            assert_eq!(inside("/w/shop", path), None, "{path}");
        }
    }
}
