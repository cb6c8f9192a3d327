//! HTTP with the system's certificates. Nothing here is set up before the first request.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

use crate::Error;

/// A status is never an error. `timeout` is for a whole request, with its body.
#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is the provider that iroh brings"
)]
pub(crate) fn agent(timeout: Duration, redirects: u32) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .max_redirects(redirects)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .user_agent(concat!("baton/", env!("CARGO_PKG_VERSION")));
    config.build().new_agent()
}

/// A setting's URL. Plain HTTP would show a token or a transcript to the network, so it is only for loopback.
pub(crate) fn setting(key: &'static str, value: &str) -> Result<Url, Error> {
    let is_local = |host: Host<&str>| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    let url =
        Url::parse(value).ok().filter(|url| url.scheme() == "https" || url.host().is_some_and(is_local));
    url.ok_or_else(|| Error::BadSetting { key, value: value.to_owned(), expected: "https://HOST" })
}
