//! Which git is installed.

use std::fmt;

use baton_state::Env;

use super::Git;
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// Older ones ignore some of the settings with which baton keeps a repository's hooks from running, or lack
    /// commands that it uses.
    pub const OLDEST: Self = Self(2, 34);

    /// Fails unless there is a git that baton can use.
    pub fn require(env: &Env) -> Result<Self, Error> {
        let said = match Git::new(env, env.top_dir()).text(&["--version"], b"") {
            // What macOS has in the place of git, until the developer tools are installed, always fails.
            Err(Error::Git { .. }) => return Err(Error::NoGit),
            said => said?,
        };
        match Self::parse(&said).ok_or_else(|| Error::unreadable("--version"))? {
            found if found < Self::OLDEST => Err(Error::OldGit { found }),
            found => Ok(found),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.strip_prefix("git version ")?.split(|c: char| !c.is_ascii_digit());
        Some(Self(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_makers_version_is_read() {
        for text in
            ["git version 2.39.5 (Apple Git-154)", "git version 2.39.1.windows.1", "git version 2.39.GIT"]
        {
            assert_eq!(Version::parse(text), Some(Version(2, 39)));
        }
        assert!(Version(2, 9) < Version::OLDEST && Version(3, 0) > Version::OLDEST);
    }
}
