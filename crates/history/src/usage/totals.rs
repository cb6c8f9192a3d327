//! Sums of tokens and cost.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use baton_session::{Session, Tokens};
use baton_state::Env;
use foldhash::{HashMap, HashMapExt};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, civil::Date};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Account, Ledger, Prices};
use crate::project_name;

/// The key of a row for calls whose model or project is not recorded.
const UNKNOWN: &str = "unknown";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Grouping {
    Day,
    Week,
    Month,
    Project,
    Task,
    Agent,
    Model,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct UsageRow {
    /// A local date, the date of a week's Monday, `YYYY-MM`, a task's id, or a name.
    pub key: String,
    /// A task's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub tokens: Tokens,
    /// An estimate at API prices. Null if any of the row's models has no price.
    pub cost_usd: Option<f64>,
    /// The same for only those models that have a price.
    pub priced_cost_usd: f64,
    pub unpriced_models: BTreeSet<String>,
}

impl UsageRow {
    /// Such as `$1.20`, `unpriced` or `$1.20 + unpriced`.
    pub fn describe_cost(&self) -> String {
        let dollars = match self.priced_cost_usd {
            cost if cost > 0.0 && cost < 0.005 => "<$0.01".to_owned(),
            cost => format!("${cost:.2}"),
        };
        match (self.unpriced_models.is_empty(), self.priced_cost_usd > 0.0) {
            (true, _) => dollars,
            (false, true) => format!("{dollars} + unpriced"),
            (false, false) => "unpriced".to_owned(),
        }
    }

    pub fn total<'a>(rows: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut total = Self { key: "total".to_owned(), ..Self::default() };
        for row in rows {
            total.tokens += row.tokens;
            total.priced_cost_usd += row.priced_cost_usd;
            total.unpriced_models.extend(row.unpriced_models.iter().cloned());
        }
        Self { cost_usd: total.unpriced_models.is_empty().then_some(total.priced_cost_usd), ..total }
    }
}

impl Grouping {
    pub fn is_by_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }

    fn key_of(self, day: Date) -> String {
        match self {
            Self::Week => {
                day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days()).to_string()
            }
            Self::Month => day.strftime("%Y-%m").to_string(),
            _ => day.to_string(),
        }
    }
}

impl Ledger {
    /// The calls of `accounts` that were made in `period`. Rows of time are in order, and others largest first.
    pub fn rows(
        &self,
        env: &Env,
        accounts: &[&Account],
        period: &RangeInclusive<Timestamp>,
        by: Grouping,
        prices: &Prices,
    ) -> Vec<UsageRow> {
        let (zone, mut projects) = (TimeZone::system(), HashMap::new());
        let mut rows: HashMap<String, UsageRow> = HashMap::new();
        for account in accounts {
            let session = &self.top_level(account).summary.session;
            for ((day, model), (tokens, cost)) in by_day_and_model(account, period, &zone, prices) {
                let model = Some(model).filter(|name| !name.is_empty()).unwrap_or(UNKNOWN);
                let key = match by {
                    Grouping::Day | Grouping::Week | Grouping::Month => by.key_of(day),
                    Grouping::Project => {
                        projects.entry(&session.cwd).or_insert_with(|| project(env, session)).clone()
                    }
                    Grouping::Task => session.task.clone(),
                    Grouping::Agent => session.agent.clone(),
                    Grouping::Model => model.to_owned(),
                };
                let row = rows.entry(key).or_default();
                row.tokens += tokens;
                row.priced_cost_usd += cost.unwrap_or_default();
                row.unpriced_models.extend(cost.is_none().then(|| model.to_owned()));
                if by == Grouping::Task && row.title.is_none() {
                    row.title = Some(session.task_label().to_owned());
                }
            }
        }
        let finish = |(key, row): (String, UsageRow)| {
            // Sums of floats would otherwise differ in their last digits from one run to the next.
            let priced_cost_usd = (row.priced_cost_usd * 1e9).round() / 1e9;
            let cost_usd = row.unpriced_models.is_empty().then_some(priced_cost_usd);
            UsageRow { key, cost_usd, priced_cost_usd, ..row }
        };
        let mut rows: Vec<UsageRow> = rows.into_iter().map(finish).collect();
        rows.sort_by_cached_key(|row| {
            ((!by.is_by_time()).then(|| Reverse(row.tokens.total())), row.key.clone())
        });
        rows
    }
}

/// The cost is `None` for a model that has no price.
fn by_day_and_model<'a>(
    account: &'a Account,
    period: &RangeInclusive<Timestamp>,
    zone: &TimeZone,
    prices: &Prices,
) -> HashMap<(Date, &'a str), (Tokens, Option<f64>)> {
    let model_prices: Vec<_> = account.calls.models.iter().map(|model| prices.of(model)).collect();
    let mut sums: HashMap<_, (Tokens, Option<f64>)> = HashMap::new();
    for call in &account.calls.calls {
        let at = call.second.and_then(|second| Timestamp::from_second(second).ok());
        let at = at.unwrap_or(account.listed.source.modified);
        if period.contains(&at) {
            let (tokens, cost) =
                sums.entry((zone.to_datetime(at).date(), account.calls.model_of(call))).or_default();
            *tokens += call.tokens;
            let price = model_prices.get(call.model).copied().flatten();
            *cost = price.map(|price| cost.unwrap_or_default() + price.cost_of(call));
        }
    }
    sums
}

fn project(env: &Env, session: &Session) -> String {
    let repository = session.cwd.as_ref().and_then(|cwd| project_name(env, Path::new(cwd)));
    repository.or_else(|| session.project.clone()).unwrap_or_else(|| UNKNOWN.to_owned())
}
