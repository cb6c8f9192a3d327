//! The web view's server. It listens on loopback, and only answers.

mod browser;
mod guard;
mod indexer;
mod routes;

use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use baton_app::sessions::Viewer;
use baton_app::{App, AppError, ErrorCode};
use baton_history::Cancellation;
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use indexer::Indexer;

use crate::links::Links;

/// How many requests are worked on at once.
const WORKERS: usize = 8;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WebAddress {
    /// It holds the token, without which nothing is served.
    pub url: String,
}

pub struct WebServer {
    listener: TcpListener,
    site: Arc<Site>,
    pub address: WebAddress,
}

/// What every request is answered from.
pub(crate) struct Site {
    pub app: App,
    pub viewer: Viewer,
    pub indexer: Indexer,
    pub links: Links,
    token: String,
    /// It holds the page that takes the browser here, until the browser has come.
    launch_folder: Mutex<Option<baton_os::temp::Folder>>,
}

/// Ends a search when its request is dropped, as it is at the next key.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl WebServer {
    /// Port 0 is any free one. The address is that of the session `start`, or else of the list of tasks.
    pub fn listen(app: &App, port: u16, start: Option<&str>) -> Result<Self, AppError> {
        let viewer = app.viewer()?;
        let start = start.map(|reference| viewer.key_of(reference)).transpose()?;
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|it| Ok((it.local_addr()?, it)));
        let (local, listener) = bound.map_err(|error| {
            AppError::new(ErrorCode::Failed, format!("cannot listen on port {port}: {error}"))
                .hint("leave out --port, and baton takes a free one")
        })?;
        let token = uuid::Uuid::new_v4().simple().to_string();
        let links = Links::new(&token);
        let path = start.map_or_else(|| links.to("", &[]), |key| links.session(&key, false).page);
        let indexer = Indexer::new(app);
        let site = Site { app: app.clone(), viewer, indexer, links, token, launch_folder: Mutex::default() };
        Ok(Self {
            listener,
            site: Arc::new(site),
            address: WebAddress { url: format!("http://{local}{path}") },
        })
    }

    pub fn open_browser(&self) -> Result<(), AppError> {
        *self.site.launch_folder.lock() = Some(browser::open(&self.site.app.env, &self.address.url)?);
        Ok(())
    }

    /// It returns only if it cannot start.
    pub fn serve(self) -> Result<Infallible, AppError> {
        let failed = |error| AppError::new(ErrorCode::Failed, format!("cannot start the server: {error}"));
        self.site.indexer.start();
        self.listener.set_nonblocking(true).map_err(failed)?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(WORKERS).build();
        runtime.map_err(failed)?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(failed)?;
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => drop(tokio::spawn(converse(self.site.clone(), stream))),
                    // There may be no file descriptor left just now.
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                }
            }
        })
    }
}

async fn converse(site: Arc<Site>, stream: tokio::net::TcpStream) {
    drop(stream.set_nodelay(true));
    let service = hyper::service::service_fn(|request| respond(site.clone(), request));
    // The timer ends a connection that sends no request.
    let mut http = hyper::server::conn::http1::Builder::new();
    if let Err(error) = http.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!(%error, "a connection to the web view ended");
    }
}

async fn respond(site: Arc<Site>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let reply = match guard::admit(&request, &site.token) {
        Err(refusal) => refusal,
        Ok(path) => {
            let (query, guard) =
                (request.uri().query().unwrap_or_default().to_owned(), CancelOnDrop(Cancellation::default()));
            let cancellation = guard.0.clone();
            let answered = tokio::task::spawn_blocking(move || {
                site.launch_folder.lock().take();
                routes::answer(&site, &path, &query, cancellation)
            });
            let crashed =
                |_| routes::Reply::text(StatusCode::INTERNAL_SERVER_ERROR, "baton could not make this page.");
            answered.await.unwrap_or_else(crashed)
        }
    };
    Ok(guard::protect(reply))
}
