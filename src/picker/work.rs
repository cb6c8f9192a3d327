//! The threads that do the slow things. They sleep when there are none, and nobody waits for them.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use baton_app::sessions::{BrowseQuery, Browser, TaskRow, TaskRows};
use baton_app::{App, AppError};
use baton_history::{Cancellation, Filter, Progress, Query};
use baton_session::text::clip_middle;
use parking_lot::Mutex;

use super::message::{Choice, Indexing, Message, Reading, Search, Sections};
use super::reader;
use crate::args::FilterArgs;
use crate::language::say;

/// Work that ends sooner shows no intermediate state, which would only flicker.
const INSTANT: Duration = Duration::from_millis(120);
/// Other hosts are asked once no key has come for this long.
const TYPING_PAUSE: Duration = Duration::from_millis(250);
/// How many sessions are shown while the rest are being listed.
const NEWEST: usize = 48;
/// A reading cannot be interrupted, so other threads take the next job while a slow one runs out.
const THREADS: usize = 4;
/// So that one long request does not bury the rest of a brief.
const SECTION_BYTES: usize = 1_200;

pub struct Workers {
    shared: Arc<Shared>,
    searches: Sender<(Search, Cancellation)>,
    /// Of the searches for the current text.
    cancellation: Cancellation,
    readings: Sender<Reading>,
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
            let (newest, _) = shared.browser.list(&Filter::default(), Some(NEWEST));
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
        let searches =
            serve_latest(&shared, |shared, (search, cancellation)| shared.search(&search, &cancellation));
        let readings = serve_latest(&shared, |shared, reading: Reading| shared.read(&reading));
        let briefs = serve_latest(&shared, |shared, row: Arc<TaskRow>| {
            let sections = shared.sections(&row);
            shared.send(Message::Brief { reference: row.session.reference(), sections });
        });
        Self { shared, searches, cancellation: Cancellation::default(), readings, briefs }
    }

    pub fn search(&self, search: Search) {
        // The threads that listen end only after `self`.
        drop(self.searches.send((search, self.cancellation.clone())));
    }

    pub fn cancel_search(&mut self) {
        std::mem::take(&mut self.cancellation).cancel();
    }

    pub fn read(&self, reading: Reading) {
        drop(self.readings.send(reading));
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

    fn search(self: &Arc<Self>, &Search { serial, ref text, limit }: &Search, cancellation: &Cancellation) {
        let answer = || -> Result<_, AppError> {
            let (filters, text) = FilterArgs::take_from(text)?;
            let filter = filters.resolve(&self.app.env, "", false)?;
            let query = BrowseQuery {
                text: text.clone(),
                filter: filter.clone(),
                limit,
                cancellation: cancellation.clone(),
            };
            Ok((self.browser.search(query), text, filter))
        };
        match answer() {
            _ if cancellation.is_cancelled() => {}
            Ok(((answer, warnings), text, filter)) => {
                self.send(Message::Warnings(warnings));
                self.send(Message::Found { serial, answer: answer.clone() });
                let cancellation = cancellation.clone();
                self.for_hosts(move |shared| {
                    thread::sleep(TYPING_PAUSE);
                    let is_wanted = !cancellation.is_cancelled();
                    let answer =
                        is_wanted.then(|| shared.add_hosts(answer, &text, filter, Some(limit))).flatten();
                    answer.into_iter().for_each(|answer| shared.send(Message::Found { serial, answer }));
                });
            }
            Err(error) => self.send(Message::Invalid { serial, reason: say(&error.message) }),
        }
    }

    fn read(&self, Reading { serial, row, text, columns, is_full }: &Reading) {
        let query = FilterArgs::take_from(text).ok().and_then(|(_, words)| Query::words(&words));
        let lines =
            self.browser.read(row).and_then(|it| reader::lines_of(it, query.as_ref(), *columns, *is_full));
        self.send(Message::Lines { serial: *serial, lines: lines.map_err(|error| say(&error.message)) });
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

    fn list(self: &Arc<Self>, newest: TaskRows) {
        let (running, ended) = mpsc::channel::<()>();
        let (all, warnings) = thread::scope(|scope| {
            scope.spawn(move || {
                if ended.recv_timeout(INSTANT) == Err(RecvTimeoutError::Timeout) {
                    self.send(Message::Listed(newest));
                }
            });
            let listed = self.browser.list(&Filter::default(), None);
            drop(running);
            listed
        });
        self.send(Message::Warnings(warnings));
        self.send(Message::Listed(all.clone()));
        self.for_hosts(|shared| {
            shared
                .add_hosts(all, "", Filter::default(), None)
                .into_iter()
                .for_each(|all| shared.send(Message::Listed(all)));
        });
    }

    /// On a thread of its own, so that no answer from this host waits for another.
    fn for_hosts(self: &Arc<Self>, work: impl FnOnce(&Arc<Self>) + Send + 'static) {
        if self.browser.has_hosts() {
            spawn(self, work);
        }
    }

    fn add_hosts(&self, own: TaskRows, text: &str, filter: Filter, limit: Option<usize>) -> Option<TaskRows> {
        let (rows, warnings) = match self.browser.add_hosts(own, text, filter, limit) {
            Ok((rows, warnings)) => (Some(rows), warnings),
            Err(error) => (None, vec![say(&error.message)]),
        };
        self.send(Message::Warnings(warnings));
        rows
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

fn spawn(shared: &Arc<Shared>, work: impl FnOnce(&Arc<Shared>) + Send + 'static) {
    let shared = shared.clone();
    thread::spawn(move || work(&shared));
}

/// Does the jobs that are sent, but not one that is followed by another before it starts.
fn serve_latest<Job: Send + 'static>(shared: &Arc<Shared>, work: fn(&Arc<Shared>, Job)) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    for jobs in std::iter::repeat_n(Arc::new(Mutex::new(jobs)), THREADS) {
        let latest = move || {
            let jobs = jobs.lock();
            let first = jobs.recv().ok()?;
            jobs.try_iter().last().or(Some(first))
        };
        spawn(shared, move |shared| std::iter::from_fn(latest).for_each(|job| work(shared, job)));
    }
    sender
}
