//! `links/`: for each project, the entries of other projects whose objective is like its own.

use std::collections::HashSet;

use crate::format::catalog::{OBJECTIVE_CHARS, project_file, set_line};
use crate::format::disk::{self, Lock, read_text};
use crate::format::place::EntryPlace;
use crate::format::render::inline;
use crate::format::{PROJECTS, layout};
use crate::{Error, Store};

const MIN_OVERLAP: f64 = 0.06;
const MIN_WORD_CHARS: usize = 4;

impl Store<'_> {
    /// Links an entry that was just saved from each related project. Returns how many links are new.
    pub(crate) fn write_links(
        &self,
        _lock: &Lock,
        place: &EntryPlace,
        from: Option<&EntryPlace>,
        objective: &str,
    ) -> Result<usize, Error> {
        let (root, objective_line) = (self.root(), inline(objective, OBJECTIVE_CHARS));
        let (own_words, mut links) = (words(objective), 0);
        let marker = |place: &EntryPlace| format!("<!-- xlink:{place} -->");
        for project in layout::folders(&root.join(PROJECTS))?.into_iter().filter(|_| self.config.linking) {
            let theirs = words(&read_text(&project_file(root, &project))?);
            let overlap =
                own_words.intersection(&theirs).count() as f64 / own_words.union(&theirs).count() as f64;
            let name = format!("{project}.md");
            let old = read_text(&root.join("links").join(&name))?;
            let is_link =
                |line: &str| [Some(place), from].into_iter().flatten().any(|it| line.ends_with(&marker(it)));
            let is_related = project != place.project && overlap >= MIN_OVERLAP;
            let is_new = is_related && !old.contains(&marker(place));
            if is_new || (from.is_some() && old.lines().any(is_link)) {
                let line = format!(
                    "- [{}] related: {PROJECTS}/{place} (overlap={overlap:.2}) :: {objective_line} {}",
                    self.now(),
                    marker(place)
                );
                let opening = format!("# Cross-links: {project}\n\n");
                set_line(
                    &disk::folder(root, &["links"])?.join(name),
                    &opening,
                    is_link,
                    is_related.then_some(line),
                )?;
                links += usize::from(is_new);
            }
        }
        Ok(links)
    }
}

fn words(text: &str) -> HashSet<String> {
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() >= MIN_WORD_CHARS);
    words.map(str::to_lowercase).collect()
}
