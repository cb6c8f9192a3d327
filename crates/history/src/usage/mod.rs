//! Where the tokens went, and which agents have room.

mod ledger;
mod limits;
mod one_session;
mod prices;
mod totals;

pub use ledger::{Account, Ledger};
pub use limits::{limit_of, record_limit};
pub use one_session::own_tokens;
pub use prices::{Prices, PricesError};
pub use totals::{Grouping, UsageRow};
