//! Remotes and their addresses.

use crate::Error;
use crate::repo::Repo;

/// The names of the remotes: first the branch's own, then `origin`.
pub(crate) fn names(repo: &Repo<'_>) -> Result<Vec<String>, Error> {
    let own = match &repo.branch {
        Some(branch) => repo.git.ask(&["config", "--get", &format!("branch.{branch}.remote")])?,
        None => None,
    };
    let mut names: Vec<_> = repo.git.text(&["remote"], b"")?.lines().map(str::to_owned).collect();
    names.sort_by_key(|name| (Some(name) != own.as_ref(), name != "origin"));
    Ok(names)
}

pub(crate) fn url(repo: &Repo<'_>, name: &str) -> Result<Option<String>, Error> {
    Ok(without_credentials(&repo.git.text(&["remote", "get-url", "--", name], b"")?))
}

/// None for a helper's address that is not a URL, which may hold anything.
pub fn without_credentials(url: &str) -> Option<String> {
    if url.contains("::") && (url.contains(' ') || !url.contains("://") && !url.contains('[')) {
        return None;
    }
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, rest)) => (format!("{scheme}://"), rest),
        None if url.contains(':') && !url.starts_with(['/', '.']) => (String::new(), url),
        None => return Some(url.to_owned()),
    };
    // A password may hold a `/` that nobody escaped, so the last `@` counts.
    let (user, rest) = rest.rsplit_once('@').filter(|_| scheme != "file://").unwrap_or(("", rest));
    // Any other user may be a token, and is not the receiver's anyway.
    let user = if user == "git" { "git@" } else { "" };
    Some(format!("{scheme}{user}{}", rest.split(['?', '#']).next().unwrap_or(rest)))
}

/// Whether two addresses name one repository, by whichever protocol.
pub fn is_same(a: &str, b: &str) -> bool {
    location(a) == location(b)
}

fn location(url: &str) -> (String, &str) {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = host.rsplit_once('@').map_or(host, |(_, host)| host);
    let host = host.rsplit_once(':').map_or(host, |(host, _)| host);
    let path = path.trim_matches('/');
    (host.to_ascii_lowercase(), path.strip_suffix(".git").unwrap_or(path))
}
