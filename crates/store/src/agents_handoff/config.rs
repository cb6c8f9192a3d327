//! Where the store is, and `handoff.config.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_session::text::decode_exactly;
use baton_state::Env;
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::format::disk;

const FILE: &str = "handoff.config.json";
const MAX_PARENTS: usize = 10;
const DEFAULT_BRIEF_TOKENS: usize = 8_000;
/// Of a file that a person writes.
const MAX_FILE: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Config {
    #[serde(serialize_with = "lossy")]
    #[schemars(with = "String")]
    pub root: PathBuf,
    pub source: RootSource,
    /// The `handoff.config.json` that was read.
    pub file: Option<String>,
    pub project_name: Option<String>,
    pub linking: bool,
    pub max_brief_tokens: usize,
    /// The project whose files have chosen the root. A clone brings those with it, so they are not the
    /// user's word.
    #[serde(skip)]
    pub(crate) project: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RootSource {
    Env,
    Config,
    Discover,
    Default,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    handoff_dir: Option<PathBuf>,
    storage: Storage,
    project_name: Option<String>,
    linking: Linking,
    max_brief_tokens: Option<std::num::NonZeroUsize>,
    // The rest have no effect.
    #[serde(rename = "$schema")]
    schema: IgnoredAny,
    version: IgnoredAny,
    auto_capture: IgnoredAny,
    exclude_from_handoff: IgnoredAny,
    capture: BTreeMap<String, IgnoredAny>,
    integrity: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Storage {
    path: Option<PathBuf>,
    #[serde(rename = "type")]
    _kind: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Linking {
    enabled: Option<bool>,
    #[serde(rename = "min_overlap_score")]
    _score: IgnoredAny,
}

impl Config {
    pub(crate) fn find(env: &Env) -> Result<Self, Error> {
        let mut config = Self {
            root: env.data_dir().join("store"),
            source: RootSource::Default,
            file: None,
            project_name: None,
            linking: true,
            max_brief_tokens: DEFAULT_BRIEF_TOKENS,
            project: None,
        };
        if let Some(root) = env.path_var("HANDOFFS_ROOT") {
            return Ok(Self { root, source: RootSource::Env, ..config });
        }
        for dir in env.cwd().ancestors().take(1 + MAX_PARENTS) {
            let path = dir.join(FILE);
            let file: Option<File> = path.exists().then(|| read_json(&path)).transpose()?;
            let named = file.as_ref().and_then(|file| {
                let paths = [&file.storage.path, &file.handoff_dir].into_iter().flatten();
                paths.into_iter().find(|path| !path.as_os_str().is_empty()).map(|path| beside(env, dir, path))
            });
            // The nearest file's settings hold, wherever the root turns out to be.
            if let Some(file) = file.filter(|_| config.file.is_none()) {
                config.file = Some(path.to_string_lossy().into_owned());
                config.project_name = file.project_name.filter(|name| !name.is_empty());
                config.linking = file.linking.enabled != Some(false);
                config.max_brief_tokens = file.max_brief_tokens.map_or(DEFAULT_BRIEF_TOKENS, Into::into);
            }
            let project =
                (!env.home().starts_with(dir)).then(|| env.checkout_of(dir).unwrap_or(dir).to_owned());
            if let Some(root) = named {
                return Ok(Self { root, source: RootSource::Config, project, ..config });
            }
            if dir.join("handoffs").is_dir() {
                return Ok(Self {
                    root: dir.join("handoffs"),
                    source: RootSource::Discover,
                    project,
                    ..config
                });
            }
        }
        Ok(config)
    }

    /// The same settings, with the store in baton's data directory.
    pub(crate) fn with_own_root(self, env: &Env) -> Self {
        Self { root: env.data_dir().join("store"), source: RootSource::Default, project: None, ..self }
    }
}

impl RootSource {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A path that a file in `dir` names.
pub(crate) fn beside(env: &Env, dir: &Path, path: &Path) -> PathBuf {
    let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home).ok());
    in_home.map_or_else(|| dir.join(path), |rest| env.home().join(rest)).components().collect()
}

/// Reads a JSON object that a person wrote.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bad = |reason: String| Error::BadFile { path: path.to_owned(), reason };
    let real = path.real_path().map_err(|error| bad(error.to_string()))?;
    let bytes = disk::read_up_to(&real, MAX_FILE)?.unwrap_or_default();
    let text = decode_exactly(&bytes).map_err(|error| bad(error.to_string()))?;
    if !text.trim_start().starts_with('{') {
        return Err(bad("it is not a JSON object".to_owned()));
    }
    serde_json::from_str(&text).map_err(|error| bad(error.to_string()))
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
