//! From any text to the name of one folder.

use crate::Error;
use crate::agents_handoff::hashing::sha256;

const MAX_SLUG: usize = 48;
const MAX_FOLDER: usize = 160;
pub(crate) const UNSORTED: &str = "unsorted";

/// For a project or a title.
pub(crate) fn slug(name: &str) -> Result<String, Error> {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").trim_start_matches(['-', '.']).to_owned();
    slug.truncate(MAX_SLUG);
    match slug.trim_end_matches('-') {
        "" => Err(Error::BadName { name: name.to_owned() }),
        slug => Ok(slug.to_owned()),
    }
}

/// For a session.
pub(crate) fn folder(id: &str) -> String {
    let plain = |(at, c): (usize, char)| if is_plain(c) && (at, c) != (0, '.') { c } else { '_' };
    fitted(id.chars().enumerate().map(plain).collect())
}

/// Short enough for any file system, and never empty.
pub(crate) fn fitted(name: String) -> String {
    if (1..=MAX_FOLDER).contains(&name.len()) { name } else { distinct(&name, &name) }
}

/// A name for `id` that no other id has.
pub(crate) fn distinct(name: &str, id: &str) -> String {
    format!("{}_{}", &name[..name.floor_char_boundary(MAX_FOLDER - 9)], &sha256(id)[..8])
}

/// Whether it names a folder inside another.
pub(super) fn is_one_name(name: &str) -> bool {
    baton_os::fs::can_be_name(name)
}

/// The last word of a `--a-b--` tag, which is how some tools spell a directory.
pub(crate) fn tagged(text: &str) -> Option<&str> {
    text.split_once("--")?.1.rsplit_once("--")?.0.rsplit('-').find(|word| !word.is_empty())
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_one_folder_each() {
        assert_eq!(slug(" Glaze & Fire/2 ").unwrap(), "glaze-fire-2");
        assert_eq!(slug("../../etc").unwrap(), "etc");
        assert_eq!(slug(&"ab ".repeat(40)).unwrap().len(), 47);
        assert!(slug("..").is_err() && slug("窑").is_err());
        assert_eq!([folder(".."), folder("../a b"), folder("x.1")], ["_.", "_._a_b", "x.1"]);
        assert!(is_one_name(&folder("")));
        assert_ne!(folder(&"a".repeat(300)), folder(&"a".repeat(301)));
        assert_eq!([tagged("--work-kiln--"), tagged("-work-kiln")], [Some("kiln"), None]);
    }
}
