//! Where a path really leads.

use std::path::{Component, Path, PathBuf};

use baton_os::fs::RealPath;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Follows every link, also one whose target does not exist yet. `None` for a loop.
pub(crate) fn real(path: &Path) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    follow(&mut real, path, &mut 0)?;
    Some(real)
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut usize) -> Option<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => match real.join(name).read_link() {
                Ok(_) if *links == MAX_LINKS => return None,
                Ok(target) => {
                    *links += 1;
                    follow(real, &target, links)?;
                }
                // Where case makes no difference, this gives the one spelling.
                Err(_) => *real = real.join(name).real_path().unwrap_or_else(|_| real.join(name)),
            },
        }
    }
    Some(())
}
