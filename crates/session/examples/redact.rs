//! Prints each line that redaction would change in the files whose paths are on the standard input, and
//! then how many files that is. `docs/reference/performance.md` gives the figure for real repositories.

use std::io::{self, BufRead, Write};

use baton_session::Redactor;

fn main() -> io::Result<()> {
    let (mut out, mut files, mut changed) = (io::stdout().lock(), 0, 0);
    for path in io::stdin().lock().lines() {
        let path = path?;
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let found = Redactor::default().find(&text);
        (files, changed) = (files + 1, changed + usize::from(!found.is_empty()));
        for (secret, kind) in found {
            let start = text.ceil_char_boundary(secret.start.saturating_sub(50));
            let before = text[start..secret.start].rsplit('\n').next().unwrap_or_default();
            writeln!(out, "{path}\t{kind}\t{before}«{:.60}»", text[secret].escape_debug().to_string())?;
        }
    }
    writeln!(out, "{changed} of {files} files")
}
