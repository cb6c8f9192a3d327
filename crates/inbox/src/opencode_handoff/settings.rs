//! opencode-handoff's settings, read where its two skills keep them. No project folder is looked at.

use baton_identity::Contacts;
use baton_os::{FileError, fs};
use baton_session::text::{decode, one_line};
use baton_state::Env;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Login};

const SKILLS: [&str; 2] = ["opencode-handoff", "opencode-handoff-p2p"];
const MAX_BYTES: u64 = 1 << 20;

/// Of both skills' values, the first that is given.
#[derive(Default, Deserialize)]
pub(crate) struct OldConfig {
    pub shared_repo: Option<String>,
    pub repo_name: Option<String>,
    pub private: Option<bool>,
    p2p_repo_name: Option<String>,
    p2p_private: Option<bool>,
}

#[derive(Deserialize)]
struct OldTrust {
    #[serde(default, deserialize_with = "logins")]
    trusted_senders: Vec<String>,
    #[serde(default = "yes")]
    require_signed_commits: bool,
}

/// Whose links are taken: those in either `trust.json`, and contacts that have a GitHub account.
pub struct Trust {
    pub logins: Vec<String>,
    /// Unless every `trust.json` says otherwise.
    pub requires_signature: bool,
    pub has_file: bool,
}

impl OldConfig {
    pub fn load(env: &Env) -> Result<Self, Error> {
        let given =
            |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(read::<Self>(env, "config.json")?.into_iter().fold(Self::default(), |first, next| Self {
            shared_repo: first.shared_repo.or(given(next.shared_repo)),
            repo_name: first.repo_name.or(given(next.p2p_repo_name)).or(given(next.repo_name)),
            private: first.private.or(next.p2p_private).or(next.private),
            ..first
        }))
    }
}

impl Trust {
    pub fn load(env: &Env) -> Result<Self, Error> {
        let (files, contacts) = (read::<OldTrust>(env, "trust.json")?, Contacts::load(env)?);
        let listed = files.iter().flat_map(|file| &file.trusted_senders);
        let pinned = contacts.all().iter().filter_map(|contact| Some(&contact.account.as_ref()?.login));
        Ok(Self {
            logins: listed.chain(pinned).map(|login| login.to_ascii_lowercase()).collect(),
            requires_signature: files.is_empty() || files.iter().any(|file| file.require_signed_commits),
            has_file: !files.is_empty(),
        })
    }
}

fn read<T: DeserializeOwned>(env: &Env, name: &str) -> Result<Vec<T>, Error> {
    let mut found = Vec::new();
    for skill in SKILLS {
        let path = env.xdg_config().join("opencode/skills").join(skill).join(name);
        let bytes = match fs::read_at_most(&path, MAX_BYTES) {
            Err(error) if fs::is_absent(&error) => continue,
            read => read.map_err(FileError::at("read", &path))?,
        };
        baton_session::text::refuse_unmarked_utf16(&bytes).map_err(FileError::at("read", &path))?;
        let detail = |error: serde_json::Error| one_line(&error.to_string(), 200);
        let json: Value = serde_json::from_str(&decode(&bytes))
            .map_err(|error| Error::OldSyntax { path: path.clone(), detail: detail(error) })?;
        // serde would take an array for the fields in their order.
        let object = serde_json::from_value::<serde_json::Map<_, _>>(json);
        let folded = |(key, value): (String, Value)| (key.to_ascii_lowercase(), value);
        let parsed =
            object.and_then(|object| serde_json::from_value(object.into_iter().map(folded).collect()));
        found.push(parsed.map_err(|error| Error::OldValue { path, detail: detail(error) })?);
    }
    Ok(found)
}

/// An entry that can be nobody's would have the links of whoever was meant deleted.
fn logins<'de, D: serde::Deserializer<'de>>(list: D) -> Result<Vec<String>, D::Error> {
    let entries = Vec::<String>::deserialize(list)?;
    let given = entries.iter().map(|entry| entry.trim().trim_start_matches('@')).filter(|it| !it.is_empty());
    given.map(|entry| Ok(Login::parse(entry).map_err(serde::de::Error::custom)?.to_string())).collect()
}

fn yes() -> bool {
    true
}
