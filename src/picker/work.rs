//! The threads that do the slow things. They sleep when there are none, and nobody waits for them.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use baton_app::App;
use baton_app::sessions::{Browser, TaskRow, TaskRows};
use baton_history::Progress;
use baton_session::text::clip_middle;
use parking_lot::Mutex;

use super::message::{Choice, Indexing, Message, Search, Sections};
use crate::language::say;

/// Work that ends sooner shows no intermediate state, which would only flicker.
const INSTANT: Duration = Duration::from_millis(120);
/// How many sessions are shown while the rest are being listed.
const NEWEST: usize = 48;
/// How long typing must stop before a search that the index can hardly narrow.
const BEFORE_SCAN: Duration = Duration::from_millis(500);
/// A job cannot be interrupted, so other threads take the next while a slow one runs out.
const THREADS: usize = 4;
/// So that one long request does not bury the rest of a brief.
const SECTION_BYTES: usize = 1_200;

pub struct Workers {
    shared: Arc<Shared>,
    searches: Sender<Search>,
    briefs: Sender<Arc<TaskRow>>,
}

struct Shared {
    app: App,
    browser: Browser,
    messages: Sender<Message>,
}

impl Workers {
    pub fn start(app: &App, browser: Browser, messages: Sender<Message>) -> Self {
        let shared = Arc::new(Shared { app: app.clone(), browser, messages });
        spawn(&shared, |shared| {
            // The first screen has the cores to itself. A long listing must not hold up the index.
            let (newest, _) = shared.browser.list(Some(NEWEST));
            thread::scope(|scope| {
                scope.spawn(|| shared.index());
                shared.list(newest);
            });
            shared.send(Message::Warnings(shared.browser.refresh_archive()));
        });
        spawn(&shared, |shared| {
            shared.send(Message::Missing(shared.app.missing_agents()));
            shared.send(Message::Limited(shared.app.limited_agents()));
        });
        let searches = serve_latest(&shared, pause, |shared, search| {
            let (answer, warnings) = shared.browser.search(&search.text, search.limit);
            shared.send(Message::Warnings(warnings));
            shared.send(Message::Found { serial: search.serial, answer });
        });
        let briefs = serve_latest(
            &shared,
            |_| Duration::ZERO,
            |shared, row: Arc<TaskRow>| {
                let sections = shared.sections(&row);
                shared.send(Message::Brief { reference: row.session.reference(), sections });
            },
        );
        Self { shared, searches, briefs }
    }

    pub fn search(&self, search: Search) {
        // The threads that listen end only after `self`.
        drop(self.searches.send(search));
    }

    pub fn brief(&self, row: Arc<TaskRow>) {
        drop(self.briefs.send(row));
    }

    pub fn check(&self, choice: Choice) {
        spawn(&self.shared, move |shared| {
            let check = Box::new(shared.app.check_choice(&choice.row, choice.agent));
            shared.send(Message::Checked { serial: choice.serial, check });
        });
    }
}

impl Shared {
    fn send(&self, message: Message) {
        // If nobody listens, the picker has closed.
        drop(self.messages.send(message));
    }

    fn sections(&self, row: &TaskRow) -> Sections {
        let report = self.browser.brief(row).map_err(|error| say(&error.message))?;
        let mut sections = report.brief.sections();
        sections.extend((!report.warnings.is_empty()).then(|| ("Warnings", report.warnings.join("\n"))));
        for (_, text) in &mut sections {
            clip_middle(text, SECTION_BYTES);
            text.shrink_to_fit();
        }
        Ok(sections)
    }

    fn list(&self, newest: TaskRows) {
        let (running, ended) = mpsc::channel::<()>();
        let (all, warnings) = thread::scope(|scope| {
            scope.spawn(move || {
                if ended.recv_timeout(INSTANT) == Err(RecvTimeoutError::Timeout) {
                    self.send(Message::Listed(newest));
                }
            });
            let listed = self.browser.list(None);
            drop(running);
            listed
        });
        self.send(Message::Warnings(warnings));
        self.send(Message::Listed(all));
    }

    fn index(&self) {
        let (started, mut shown) = (Instant::now(), Indexing::Starting);
        let warnings = self.browser.update_index(&mut |progress| {
            let indexing = match progress {
                Progress::Stored => return self.send(Message::Stored),
                Progress::Waiting => Indexing::Waiting,
                Progress::Reading { done, total } => {
                    Indexing::Percent((done * 100 / total.max(1)).min(100) as u8)
                }
            };
            if started.elapsed() > INSTANT && std::mem::replace(&mut shown, indexing) != indexing {
                self.send(Message::Indexing(indexing));
            }
        });
        self.send(Message::Warnings(warnings));
        self.send(Message::Indexing(Indexing::Ended));
    }
}

/// The index has no punctuation, so `--f` reads most of the history. It is seldom more than the start
/// of a query like `--force`, which is quick.
fn pause(Search { text, .. }: &Search) -> Duration {
    let has_punctuation = text.contains(|c: char| !c.is_alphanumeric() && !c.is_whitespace());
    let has_word = text.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() >= 3);
    if has_punctuation && !has_word { BEFORE_SCAN } else { Duration::ZERO }
}

fn spawn(shared: &Arc<Shared>, work: impl FnOnce(&Shared) + Send + 'static) {
    let shared = shared.clone();
    thread::spawn(move || work(&shared));
}

/// Does the jobs that are sent, but not one that is followed by another before it starts. A job waits
/// for its `pause` to see whether it is.
fn serve_latest<Job: Send + 'static>(
    shared: &Arc<Shared>,
    pause: fn(&Job) -> Duration,
    work: fn(&Shared, Job),
) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    for jobs in std::iter::repeat_n(Arc::new(Mutex::new(jobs)), THREADS) {
        let latest = move || {
            let jobs = jobs.lock();
            let mut job = jobs.recv().ok()?;
            loop {
                match jobs.recv_timeout(pause(&job)) {
                    Ok(newer) => job = newer,
                    Err(RecvTimeoutError::Timeout) => return Some(job),
                    Err(RecvTimeoutError::Disconnected) => return None,
                }
            }
        };
        spawn(shared, move |shared| std::iter::from_fn(latest).for_each(|job| work(shared, job)));
    }
    sender
}
