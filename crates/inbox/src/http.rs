//! HTTP with the system's certificates. Nothing here is set up before the first request.

use std::sync::Arc;
use std::time::Duration;

use baton_state::{Env, is_loopback};
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::Url;

use crate::Error;

/// For requests to the host of `target`, through the proxy that the variables choose for it.
///
/// A status is never an error. `timeout` is for a whole request, with its body.
#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is the provider that iroh brings"
)]
pub(crate) fn agent(
    env: &Env,
    target: &Url,
    timeout: Duration,
    redirects: u32,
) -> Result<Agent, baton_state::Error> {
    let unusable = |_| baton_state::Error::BadProxy { variable: "the proxy's variable" };
    let proxy = env.proxy_for(target)?.map(|url| Proxy::new(url.as_str()).map_err(unusable)).transpose()?;
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .max_redirects(redirects)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .user_agent(concat!("baton/", env!("CARGO_PKG_VERSION")));
    Ok(config.build().new_agent())
}

/// A setting's URL. Plain HTTP would show a token or a transcript to the network, so it is only for loopback.
pub(crate) fn setting(key: &'static str, value: &str) -> Result<Url, Error> {
    let url = Url::parse(value)
        .ok()
        .filter(|url| url.scheme() == "https" || url.host().is_some_and(|host| is_loopback(&host)));
    url.ok_or_else(|| Error::BadSetting { key, value: value.to_owned(), expected: "https://HOST" })
}
