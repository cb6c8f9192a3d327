//! The proxy that the usual variables choose for an address, by curl's rules.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::{Env, Error};

const HTTPS: [&str; 2] = ["https_proxy", "HTTPS_PROXY"];
const HTTP: [&str; 2] = ["http_proxy", "HTTP_PROXY"];
const ALL: [&str; 2] = ["all_proxy", "ALL_PROXY"];
const NONE: [&str; 2] = ["no_proxy", "NO_PROXY"];
pub const PROXY_VARIABLES: &[&str] = [HTTPS, HTTP, ALL, NONE].as_flattened();
const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

impl Env {
    /// `None` if `target` is reached directly, as loopback always is. A proxy that cannot be used is an error, and is
    /// never gone round.
    pub fn proxy_for(&self, target: &Url) -> Result<Option<Url>, Error> {
        match target.host().is_none_or(|host| is_loopback(&host) || self.is_exempt(&host)) {
            true => Ok(None),
            false => self.proxy(target.scheme() != "http"),
        }
    }

    /// The proxy for hosts in general, by HTTPS or by plain HTTP.
    pub fn proxy(&self, is_https: bool) -> Result<Option<Url>, Error> {
        let mut names = if is_https { HTTPS } else { HTTP }.into_iter().chain(ALL);
        names.find_map(|name| Some(parse(name, self.var(name)?.trim()))).transpose()
    }

    fn is_exempt(&self, host: &Host<&str>) -> bool {
        let list = NONE.iter().find_map(|name| self.var(name)).unwrap_or_default();
        let covers = |entry: &str, address: IpAddr| {
            let range = entry.parse::<IpNet>().ok();
            range.map_or(entry.trim_matches(['[', ']']).parse() == Ok(address), |range| {
                range.contains(&address)
            })
        };
        list.split([',', ' ']).filter(|entry| !entry.is_empty()).any(|entry| match host {
            _ if entry == "*" => true,
            Host::Domain(name) => {
                let domain = entry.trim_start_matches('*').trim_matches('.').to_ascii_lowercase();
                name.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            Host::Ipv4(address) => covers(entry, (*address).into()),
            Host::Ipv6(address) => covers(entry, (*address).into()),
        })
    }
}

pub fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

/// Desktops write `socks://` for version 5.
fn parse(variable: &'static str, value: &str) -> Result<Url, Error> {
    let whole = match value.split_once("://") {
        None => format!("http://{value}"),
        Some(("socks", rest)) => format!("socks5h://{rest}"),
        Some(_) => value.to_owned(),
    };
    let url = Url::parse(&whole).ok().filter(|url| url.has_host() && SCHEMES.contains(&url.scheme()));
    url.ok_or(Error::BadProxy { variable })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(variables: &[(&str, &str)], target: &str) -> Option<String> {
        let env = variables
            .iter()
            .fold(Env::isolated("/h".as_ref()), |env, (name, value)| env.with_var(name, value));
        env.proxy_for(&target.parse().unwrap()).unwrap().map(String::from)
    }

    #[test]
    fn the_schemes_own_proxy_comes_before_the_general_one() {
        let both = [("ALL_PROXY", "socks://s:1080"), ("https_proxy", "p:3128")];
        assert_eq!(proxy(&both, "https://api.github.com").unwrap(), "http://p:3128/");
        assert_eq!(proxy(&both, "http://relay.test").unwrap(), "socks5h://s:1080");
        assert_eq!(proxy(&[("http_proxy", "p")], "https://relay.test"), None);
        assert_eq!(proxy(&both, "https://127.0.0.1:8443"), None);
    }

    #[test]
    fn no_proxy_names_domains_addresses_and_ranges() {
        let variables = [("all_proxy", "p"), ("NO_PROXY", ".Corp.test, 10.0.0.0/8,[fd00::1]")];
        for exempt in ["corp.test", "git.corp.test", "10.1.2.3", "[fd00::1]"] {
            assert_eq!(proxy(&variables, &format!("https://{exempt}")), None, "{exempt}");
        }
        for other in ["mycorp.test", "11.0.0.1"] {
            assert!(proxy(&variables, &format!("https://{other}")).is_some(), "{other}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_named_without_its_password() {
        let env = Env::isolated("/h".as_ref()).with_var("https_proxy", "ftp://al:pw@p");
        let said = env.proxy_for(&"https://a.test".parse().unwrap()).unwrap_err().to_string();
        assert!(said.starts_with("https_proxy ") && !said.contains("pw"), "{said}");
    }
}
