//! A progress bar on stderr, for work that turns out not to be instant.

use std::time::{Duration, Instant};

use baton_history::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::inline;

const DELAY: Duration = Duration::from_millis(150);

/// It shows only on a terminal, and clears itself when it is dropped.
#[derive(Default)]
pub struct IndexBar {
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl IndexBar {
    pub fn show(&mut self, progress: Progress) {
        if self.started.get_or_insert_with(Instant::now).elapsed() < DELAY {
            return;
        }
        let bar =
            self.bar.get_or_insert_with(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let template = match progress {
            Progress::Waiting => "{spinner} Waiting for another baton to finish indexing{msg}",
            Progress::Reading { done, total } => {
                bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
                "Indexing, newest first {wide_bar} {percent:>3}% of {decimal_total_bytes}{msg}"
            }
            Progress::Stored => return,
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.tick();
    }

    pub fn is_visible(&self) -> bool {
        self.bar.as_ref().is_some_and(|bar| !bar.is_hidden())
    }

    /// The lines go when the bar does.
    pub fn show_below(&self, lines: &[String]) {
        let text: String = lines.iter().map(|line| format!("\n{}", inline(line))).collect();
        self.bar.iter().for_each(|bar| bar.set_message(text.clone()));
    }
}
