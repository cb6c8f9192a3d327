//! What tokens cost through each provider's API: a table that comes with baton, and the user's own on top of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use baton_agents::ModelCall;
use baton_os::{FileError, fs};
use baton_session::text;
use baton_state::Env;
use serde::Deserialize;

const BUILT_IN: &str = include_str!("prices.toml");
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PricesError {
    #[error("{} is not a table of prices: {reason}", path.display())]
    Invalid { path: PathBuf, reason: String },
    #[error(transparent)]
    File(#[from] FileError),
}

/// By the model's name.
#[derive(Debug)]
pub struct Prices(BTreeMap<String, Price>);

/// In US dollars for a million tokens. A cache with no price of its own costs as much as input.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Price {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    /// The prices of a call with more input than `above`.
    long: Option<Box<Price>>,
    #[serde(default)]
    above: u64,
}

impl Prices {
    /// When the built-in table was last checked.
    pub const DATE: &str = "2026-12-25";

    pub fn user_file(env: &Env) -> PathBuf {
        env.config_file().with_file_name("prices.toml")
    }

    pub fn load(env: &Env) -> Result<Self, PricesError> {
        let path = Self::user_file(env);
        let bytes = match fs::read_at_most(&path, MAX_FILE_BYTES) {
            Err(error) if fs::is_absent(&error) => Vec::new(),
            read => read.map_err(FileError::at("read", &path))?,
        };
        let own = text::decode_exactly(&bytes).map_err(FileError::at("read", &path))?;
        let invalid = |reason| PricesError::Invalid { path: path.clone(), reason };
        let mut prices = parse(BUILT_IN).map_err(invalid)?;
        prices.append(&mut parse(&own).map_err(invalid)?);
        Ok(Self(prices))
    }

    /// A provider before the name and a date after it make no difference, unless the table has that very name.
    pub(super) fn of(&self, model: &str) -> Option<&Price> {
        let model = model.to_lowercase();
        let bare = model.rsplit('/').next()?.rsplit("anthropic.").next()?.trim_end_matches("-v1:0");
        let is_date = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
        let undated =
            bare.rsplit_once(['-', '@']).filter(|(_, end)| is_date(end)).map_or(bare, |(name, _)| name);
        // Copilot writes `claude-sonnet-4.5` for `claude-sonnet-4-5`.
        [&model, bare, undated, &undated.replace('.', "-")].into_iter().find_map(|name| self.0.get(name))
    }
}

fn parse(source: &str) -> Result<BTreeMap<String, Price>, String> {
    let prices: BTreeMap<String, Price> = toml::from_str(source).map_err(|error| {
        let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
        let advice =
            if before.ends_with('.') { "; a model's name with a dot in it needs quotes" } else { "" };
        format!("line {}: {}{advice}", before.matches('\n').count() + 1, error.message())
    })?;
    match prices.iter().find(|(_, price)| !price.is_valid()) {
        Some((model, _)) => Err(format!("a price of {model} is not a number from 0 upwards")),
        None => Ok(prices.into_iter().map(|(model, price)| (model.to_lowercase(), price)).collect()),
    }
}

impl Price {
    pub fn cost_of(&self, call: &ModelCall) -> f64 {
        let tokens = call.tokens;
        let price = self.long.as_deref().filter(|long| tokens.all_input() > long.above).unwrap_or(self);
        let for_an_hour = call.hour_cache_write.min(tokens.cache_write);
        let parts = [
            (tokens.input, price.input),
            (tokens.output, price.output),
            (tokens.cache_read, price.cache_read.unwrap_or(price.input)),
            (tokens.cache_write - for_an_hour, price.cache_write.unwrap_or(price.input)),
            // Only Anthropic has this cache, and charges twice the input for it.
            (for_an_hour, 2.0 * price.input),
        ];
        parts.into_iter().map(|(count, price)| count as f64 * price).sum::<f64>() / 1e6
    }

    fn is_valid(&self) -> bool {
        let mut all = [self.input, self.output].into_iter().chain(self.cache_read).chain(self.cache_write);
        all.all(|price| price.is_finite() && price >= 0.0) && self.long.as_deref().is_none_or(Self::is_valid)
    }
}
