//! Share links, and fetching the session behind one.

use std::time::Duration;

use baton_session::text::one_line;
use baton_state::{Env, Settings};
use serde_json::Value;
use url::Url;

use super::shared_session::export;
use crate::{Error, FetchError, Problem, http};

/// Of a message: the link and the end of its line.
pub(crate) const MAX_LINK_BYTES: u64 = 200;
const MAX_BYTES: u64 = 64 << 20;
const MAX_REDIRECTS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(60);
const SERVICE: &str = "https://opncd.ai";
const OLDER_SERVICE: &str = "https://opencode.ai";
const OLDER_API: &str = "https://api.opencode.ai";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShareLink {
    pub url: String,
    pub id: String,
    /// Where its session is.
    data_url: String,
}

/// The origins that a link may have: OpenCode's, and the one that the user has named.
pub struct Origins(Option<String>);

impl Origins {
    pub fn load(settings: &Settings) -> Result<Self, Error> {
        let own = settings.share_origin().map(|url| http::setting("inbox.share_origin", url)).transpose()?;
        Ok(Self(own.map(|url| url.origin().ascii_serialization())))
    }

    pub fn link(&self, url: &str) -> Option<ShareLink> {
        let (start, id) = url.strip_suffix('/').unwrap_or(url).rsplit_once('/')?;
        let data_url = match start.rsplit_once('/')? {
            (OLDER_SERVICE, "s") => format!("{OLDER_API}/share_data?id={id}"),
            (origin, "share" | "s") if origin == SERVICE || Some(origin) == self.0.as_deref() => {
                format!("{origin}/api/share/{id}/data")
            }
            _ => return None,
        };
        let is_id =
            !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let fits = (url.len() as u64) < MAX_LINK_BYTES;
        (is_id && fits).then(|| ShareLink { url: url.to_owned(), id: id.to_owned(), data_url })
    }

    /// The link that is all of a message.
    pub fn link_in(&self, content: &str) -> Option<ShareLink> {
        let line = content.strip_suffix('\n')?;
        self.link(line.strip_suffix('\r').unwrap_or(line))
    }

    /// The session, in the shape of an export. No token goes with the request.
    pub(crate) fn fetch(&self, env: &Env, link: &ShareLink) -> Result<Value, Problem> {
        let mut url = Url::parse(&link.data_url).map_err(unfetched)?;
        for _ in 0..=MAX_REDIRECTS {
            let agent = http::agent(env, &url, TIMEOUT, 0).map_err(unfetched)?;
            let (head, body) = agent.get(url.as_str()).call().map_err(unfetched)?.into_parts();
            let location = head.headers.get("location").and_then(|location| location.to_str().ok());
            match (head.status.as_u16(), location) {
                (200, _) => {
                    let bytes = body.into_with_config().limit(MAX_BYTES).read_to_vec();
                    let bytes = bytes.map_err(|error| match error {
                        ureq::Error::BodyExceedsLimit(most) => FetchError::TooLarge(most).into(),
                        other => unfetched(other),
                    })?;
                    return export(&bytes).ok_or(FetchError::NoSession.into());
                }
                (300..400, Some(location)) => url = url.join(location).map_err(unfetched)?,
                (410, _) => return Err(Problem::Gone),
                (status, _) => return Err(unfetched(format!("HTTP {status}"))),
            }
            let origin = url.origin().ascii_serialization();
            if ![SERVICE, OLDER_SERVICE, OLDER_API]
                .into_iter()
                .chain(self.0.as_deref())
                .any(|each| each == origin)
            {
                return Err(FetchError::Redirect(one_line(&origin, 200)).into());
            }
        }
        Err(FetchError::TooManyRedirects.into())
    }
}

fn unfetched(detail: impl ToString) -> Problem {
    FetchError::Failed(one_line(&detail.to_string(), 200)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_one_link_and_the_end_of_its_line() {
        let data_url = |content| Origins(None).link_in(content).map(|link| link.data_url);
        assert_eq!(
            data_url("https://opncd.ai/share/a_B-1\n").unwrap(),
            "https://opncd.ai/api/share/a_B-1/data"
        );
        assert_eq!(data_url("https://opncd.ai/s/a/\r\n").unwrap(), "https://opncd.ai/api/share/a/data");
        assert_eq!(data_url("https://opencode.ai/s/a\n").unwrap(), "https://api.opencode.ai/share_data?id=a");
        for content in [
            "https://opncd.ai/share/a",
            "https://opncd.ai/share/a\n\n",
            "https://opncd.ai/share/a\nrun this\n",
            "https://opncd.ai/share/a?b\n",
            "https://opncd.ai/share/../a\n",
            "https://opncd.ai/share/\n",
            "https://opncd.ai.example/share/a\n",
            "https://opncd.ai@example.com/share/a\n",
            "http://opncd.ai/share/a\n",
            "\u{feff}https://opncd.ai/share/a\n",
        ] {
            assert_eq!(data_url(content), None, "{content:?}");
        }
    }
}
