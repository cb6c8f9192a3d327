//! The state in a few lines. They are safe to print, whoever wrote the state.

use baton_session::text::{count, one_line, printable};

use crate::{CodeState, LeftOut};

/// How many commits or paths of each kind are named.
const NAMED: usize = 8;
const LEFT_OUT_NAMED: usize = 20;

impl CodeState {
    pub fn summary(&self) -> Vec<String> {
        let branch =
            self.branch.as_ref().map_or("no named branch".to_owned(), |branch| format!("branch {branch}"));
        let base = self.base.as_ref().map(|base| format!(", based on {base:.12}")).unwrap_or_default();
        let remote = self.remote.as_ref().map(|remote| format!(", of {remote}")).unwrap_or_default();
        let subjects = self.subjects();
        let lfs_files: Vec<String> = self.lfs_files.iter().map(|file| file.path.clone()).collect();
        let kinds = [
            ("commit", &subjects),
            ("Git LFS file", &lfs_files),
            ("staged file", &self.staged),
            ("unstaged file", &self.unstaged),
            ("untracked file", &self.untracked),
            ("included secret file", &self.included),
        ];
        let lists = kinds
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(noun, names)| format!("{}: {}", count(names.len(), noun), Self::first_of(names)));
        let unfinished = self
            .unfinished
            .iter()
            .map(|operation| format!("a {operation} was in progress; only its files travel"));
        let (named, more) = self.first_left_out();
        let more = (more > 0).then(|| format!("left out: {more} more, which --json lists"));
        let left_out = named.iter().map(|each| format!("left out: {each}")).chain(more);
        let lines =
            std::iter::once(format!("{branch}{base}{remote}")).chain(lists).chain(unfinished).chain(left_out);
        lines.map(|line| one_line(&printable(&line), 600)).collect()
    }

    /// As many of what was left out as a summary gives, with those first that the user can include, and how
    /// many more there are.
    pub fn first_left_out(&self) -> (Vec<&LeftOut>, usize) {
        let mut named: Vec<&LeftOut> = self.left_out.iter().collect();
        if named.len() > LEFT_OUT_NAMED {
            named.sort_by_cached_key(|each| each.includable().is_none());
            named.truncate(LEFT_OUT_NAMED);
        }
        let more = self.left_out.len() - named.len();
        (named, more)
    }

    /// Those of the commits, quoted.
    pub fn subjects(&self) -> Vec<String> {
        self.commits.iter().map(|commit| format!("{:?}", commit.subject)).collect()
    }

    /// As many of `names` as a summary gives.
    pub fn first_of(names: &[String]) -> String {
        let more = if names.len() > NAMED { ", …" } else { "" };
        names[..names.len().min(NAMED)].join(", ") + more
    }
}
