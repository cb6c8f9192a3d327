//! Rewrites paths when a session continues in another directory.

/// Replaces `from` with `to` wherever it is a whole path or the start of one.
pub(super) fn relocate(text: &mut String, from: &str, to: &str) {
    let from = from.trim_end_matches('/');
    if from.is_empty() || !text.contains(from) {
        return;
    }
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let mut moved = String::with_capacity(text.len());
    let mut done = 0;
    for (at, _) in text.match_indices(from) {
        let (before, after) = (&text[..at], &text[at + from.len()..]);
        let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
        let starts_path = follows_escape || !before.ends_with(|c| in_name(c) || c == '.' || c == '~');
        // A dot goes on with the name in `shop.bak`, and ends a sentence in `shop.`.
        let ends_name = !after.strip_prefix('.').unwrap_or(after).starts_with(in_name);
        if starts_path && ends_name {
            moved.extend([&text[done..at], to]);
            done = at + from.len();
        }
    }
    moved.push_str(&text[done..]);
    *text = moved;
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

    #[test]
    fn the_root_is_not_a_project() {
        let mut text = "/etc/hosts".to_owned();
        relocate(&mut text, "/", "/w");
        assert_eq!(text, "/etc/hosts");
    }
}
