//! A progress bar on stderr, for work that turns out not to be instant.

use std::time::{Duration, Instant};

use baton_history::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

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
            Progress::Waiting => "{spinner} Waiting for another baton to finish indexing",
            Progress::Reading { done, total } => {
                bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
                "Indexing, newest first {wide_bar} {percent:>3}% of {decimal_total_bytes}"
            }
            Progress::Stored => return,
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.tick();
    }
}
