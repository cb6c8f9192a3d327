//! From an address to its page.

use baton_app::{AppError, ErrorCode};
use baton_history::Cancellation;
use baton_session::SessionKey;
use hyper::StatusCode;
use maud::Markup;
use percent_encoding::percent_decode_str;

use super::Site;
use crate::pages::{self, Parameters, SessionPages};
use crate::render::{STYLES, image_bytes};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE_SHEET: &str = "text/css; charset=utf-8";
const ASSETS: [(&str, &str, &str); 8] = [
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
    ("common.js", SCRIPT, include_str!("../../assets/common.js")),
    ("lists.js", SCRIPT, include_str!("../../assets/lists.js")),
    ("place.js", SCRIPT, include_str!("../../assets/place.js")),
    ("events.js", SCRIPT, include_str!("../../assets/events.js")),
    ("session.js", SCRIPT, include_str!("../../assets/session.js")),
    ("session.css", STYLE_SHEET, STYLES),
    ("site.css", STYLE_SHEET, include_str!("../../assets/site.css")),
];

pub(super) struct Reply {
    pub status: StatusCode,
    pub media_type: String,
    pub body: Vec<u8>,
}

impl Reply {
    fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, media_type: media_type.to_owned(), body: body.into() }
    }

    pub fn text(status: StatusCode, text: &str) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", text) }
    }
}

impl From<Markup> for Reply {
    fn from(markup: Markup) -> Self {
        Self::new("text/html; charset=utf-8", markup.0)
    }
}

/// `path` is what follows the token.
pub(super) fn answer(site: &Site, path: &str, query: &str, cancellation: Cancellation) -> Reply {
    let parts: Vec<_> = path.split('/').map(|part| percent_decode_str(part).decode_utf8_lossy()).collect();
    let (parts, parameters) = (Vec::from_iter(parts.iter().map(AsRef::as_ref)), Parameters::parse(query));
    route(site, &parts, &parameters, cancellation).unwrap_or_else(|error| {
        let status = match error.code {
            _ if error.is_not_found() => StatusCode::NOT_FOUND,
            ErrorCode::Usage => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Reply { status, ..pages::failure(site, &error).into() }
    })
}

fn route(
    site: &Site,
    parts: &[&str],
    parameters: &Parameters,
    cancellation: Cancellation,
) -> Result<Reply, AppError> {
    let missing = || AppError::new(ErrorCode::NotFound, "there is no such page");
    let number = |text: &str| text.parse::<usize>().map_err(|_| missing());
    match parts {
        [""] => Ok(pages::tasks(site, parameters, cancellation)?.into()),
        ["usage"] => Ok(pages::usage(site, parameters)?.into()),
        ["assets", name] => {
            let (_, media_type, text) =
                ASSETS.iter().find(|(known, ..)| known == name).ok_or_else(missing)?;
            Ok(Reply::new(media_type, *text))
        }
        [kind @ ("session" | "off-branch"), agent, id, rest @ ..] => {
            let session = SessionPages::new(site, SessionKey::new(*agent, *id), *kind == "off-branch");
            Ok(match rest {
                [] => session.page(parameters.number("at").unwrap_or(1))?.into(),
                ["events", page] => session.events(number(page)?)?.into(),
                ["changes", version] => match session.changes_since(version)? {
                    Some(changes) => changes.into(),
                    None => Reply::text(StatusCode::NO_CONTENT, ""),
                },
                ["event", position] => session.whole_event(number(position)?)?.into(),
                ["image", position, index] => {
                    let event = session.event(number(position)?)?.1.event;
                    let image = event.body.images().get(number(index)?).ok_or_else(missing)?;
                    Reply::new(&image.media_type, image_bytes(image).ok_or_else(missing)?)
                }
                _ => return Err(missing()),
            })
        }
        _ => Err(missing()),
    }
}
