//! Who may ask, and what a browser may do with the answer.
//!
//! The token is in the path, and not in a cookie, since a browser sends a cookie to every port of loopback.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use subtle::ConstantTimeEq;

use super::routes::Reply;

const HEADERS: [(&str, &str); 8] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    // A transcript must not end up in the browser's cache on disk.
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("x-frame-options", "DENY"),
];

/// Returns the path after the token.
pub(super) fn admit<B>(request: &Request<B>, token: &str) -> Result<String, Reply> {
    let refuse = |reason| Err(Reply::text(StatusCode::FORBIDDEN, reason));
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // Any port will do, so that it can be forwarded.
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        return refuse("baton web answers only to the names 127.0.0.1 and localhost.");
    }
    if request.headers().get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return refuse("baton web does not answer other sites.");
    }
    let path = request.uri().path().trim_start_matches('/');
    let (given, rest) = path.split_once('/').unwrap_or((path, ""));
    if !bool::from(given.as_bytes().ct_eq(token.as_bytes())) {
        return refuse(
            "Open the address that `baton web` printed. It has a new one each time that it starts.",
        );
    }
    match *request.method() {
        Method::GET | Method::HEAD => Ok(rest.to_owned()),
        _ => Err(Reply::text(StatusCode::METHOD_NOT_ALLOWED, "baton web changes nothing.")),
    }
}

pub(super) fn protect(Reply { status, media_type, body }: Reply) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    HEADERS.into_iter().for_each(|(name, value)| drop(headers.insert(name, HeaderValue::from_static(value))));
    headers.extend(HeaderValue::try_from(media_type).map(|value| (header::CONTENT_TYPE, value)));
    response
}
