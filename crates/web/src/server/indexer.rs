//! Brings the index up to date in the background, so that no page waits long for it.

use std::sync::Arc;
use std::time::Duration;

use baton_app::App;
use baton_history::Progress;
use parking_lot::{Condvar, Mutex};

/// How long a page waits for an update, before it says that one is going on.
const TIMEOUT: Duration = Duration::from_millis(400);

pub(crate) struct Indexer {
    app: App,
    /// How far the update is, in percent, while there is one.
    state: Arc<(Mutex<Option<u64>>, Condvar)>,
}

impl Indexer {
    pub(super) fn new(app: &App) -> Self {
        Self { app: app.clone(), state: Arc::default() }
    }

    /// It does nothing while an update is going on.
    pub(super) fn start(&self) {
        let mut percent = self.state.0.lock();
        if percent.is_some() {
            return;
        }
        *percent = Some(0);
        let (app, state) = (self.app.clone(), self.state.clone());
        std::thread::spawn(move || {
            let mut note = |progress| {
                if let Progress::Reading { done, total } = progress {
                    *state.0.lock() = Some(done * 100 / total.max(1));
                }
            };
            // A search gives the same warnings.
            drop(app.browser().map(|browser| browser.update_index(&mut note)));
            *state.0.lock() = None;
            state.1.notify_all();
        });
    }

    /// Waits a moment for an update. Returns how far it is, unless it is done.
    pub fn catch_up(&self) -> Option<u64> {
        self.start();
        let mut percent = self.state.0.lock();
        self.state.1.wait_while_for(&mut percent, |percent| percent.is_some(), TIMEOUT);
        *percent
    }
}
